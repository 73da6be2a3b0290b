"""A run at a glance: its figures beside the baselines, its confusion counts, and what it found."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from ...engine.data.dataset import LeftOut
from ...engine.data.table import Table
from ...engine.results.figures import Estimate, Finding
from ...engine.evaluation.run import Run
from ...engine.reporting import run_tables
from ...engine.reporting.findings import all_findings
from ...engine.reporting import summaries
from ..grid import Grid
from ..labels import Line, label, paragraph, plain_tip
from ..layout import GAP, card, column, empty, panel, row, scrolled
from ..wording import READING_MENU, in_window_words
from .confusion import Confusion

_TILES = 4


class Tile(QFrame):
    """One figure, large, with its interval and what it means."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._title, self._value = Line(role="heading"), label(role="display")
        self._interval, self._meaning = Line(role="muted"), Line(role="muted")
        layout = column(self._title, row(self._value, (self._interval, 1)), self._meaning, gap=0, on=self)
        layout.setContentsMargins(12, 8, 12, 8)

    def show_estimate(self, title: str, estimate: Estimate, meaning: str) -> None:
        self._title.setText(title)
        self._value.setText(f"{estimate.value:.1%}")
        self._interval.setText(f"{estimate.low:.1%} to {estimate.high:.1%}")
        self._interval.setToolTip(
            plain_tip("The 95% interval: the true figure is likely to lie in this range.")
        )
        self._meaning.setText(meaning)
        self.setAccessibleName(f"{title}: {estimate}")


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles = [Tile() for _ in range(_TILES)]
        self.confusion, self.figures = Confusion(), Grid("Held-out figures", bare=True)
        counts = card(
            label("What it said", "heading"),
            paragraph("Rows are the truth, columns the verdict. Click a count to see its samples.", "muted"),
            (self.confusion, 1),
        )
        figures = card(
            label("Beside two baselines", "heading"),
            paragraph("A good model beats an untuned one, and always naming the commonest class.", "muted"),
            self.figures,
            None,
        )
        tiles = row(*((tile, 1) for tile in self.tiles), gap=GAP)
        self._measured = panel(tiles, row((counts, 2), (figures, 3), gap=GAP), gap=GAP)
        self._findings = column(gap=GAP)
        area = scrolled(self._measured, self._findings, None)
        area.setAccessibleName("Summary")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        column(area, on=self)

    def show_run(self, run: Run) -> None:
        self._measured.setVisible(run.figures is not None)
        if figures := run.figures:
            shown = [
                ("Accuracy", figures.accuracy, "Share of all verdicts that were right"),
                (
                    "Balanced accuracy",
                    figures.balanced_accuracy,
                    "The same, with every class counting equally",
                ),
            ]
            if run.positive:
                code = run.classes.index(run.positive)
                shown += [
                    ("Sensitivity", figures.sensitivity[code], f"Share of {run.positive} that it found"),
                    (
                        "Specificity",
                        figures.specificity[code],
                        f"Share of the rest not called {run.positive}",
                    ),
                ]
            for place, tile in enumerate(self.tiles):
                tile.setVisible(place < len(shown))
                if place < len(shown):
                    tile.show_estimate(*shown[place])
            self.confusion.show_counts(run.classes, figures.confusion)
            self.confusion.setMinimumHeight(max(130, 30 * min(len(run.classes), 10) + 32))
            self.figures.show_table(run_tables.figures_table(run))
            self.figures.fit_height()
        empty(self._findings)
        findings = [*all_findings(run), *_about(run)]
        for finding in (each for each in findings if each.rows):
            self._findings.addWidget(card(*_parts(finding)))
        plain = [part for each in findings if not each.rows for part in _parts(each)]
        self._findings.insertWidget(0 if run.figures else -1, card(*plain, gap=3))


def _about(run: Run) -> list[Finding]:
    """How it was tested, what to note and what was left out, in the shape of findings."""
    about = [Finding(key="validation", title="How it was tested", text=run.validation)]
    if run.notes:
        about.append(
            Finding(
                key="notes",
                title="Notes",
                text="\n".join(in_window_words(note, READING_MENU) for note in run.notes),
            )
        )
    left_out: Sequence[LeftOut] = (*run.excluded, *run.provenance.unreadable)
    if left_out:
        rows = tuple((each.name, in_window_words(each.reason)) for each in left_out)
        text = f"{len(rows):,} could not be used."
        about.append(
            Finding(key="left_out", title="Left out", text=text, columns=("Name", "Reason"), rows=rows)
        )
    return about


def _parts(finding: Finding) -> list[QWidget]:
    text = paragraph(finding.text)
    text.setContentsMargins(0, 0, 0, 6)
    parts: list[QWidget] = [label(finding.title, "heading"), text]
    if finding.rows:
        grid = Grid(finding.title, bare=True)
        grid.show_table(Table(finding.columns, finding.rows))
        grid.fit_height()
        parts.append(grid)
    return parts
