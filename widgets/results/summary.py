"""A run at a glance: its figures beside the baselines, its confusion counts or predictions, and what it found."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ...engine.data.dataset import LeftOut
from ...engine.data.table import Table
from ...engine.evaluation.run import Finding, Run
from ...engine.reporting import run_tables
from ...engine.reporting.findings import all_findings
from ...engine.reporting.leading import MAX_FIGURES, leading_figures
from ...engine.targets.classification import ClassMetrics
from ...engine.targets.regression import Quantity
from ..grid import Grid
from ..labels import label, paragraph
from ..layout import GAP, card, column, empty, row, scrolled
from ..wording import READING_MENU, in_window_words
from .confusion import Confusion
from .predictions import Predictions
from .tiles import Tile

_MIN_PLOTS_HEIGHT = 280


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles = [Tile() for _ in range(MAX_FIGURES)]
        self._tiles = row(*self.tiles, gap=GAP)
        self.confusion, self.predictions = Confusion(), Predictions()
        self.figures, self._beside = Grid("Held-out figures", bare=True), label(role="heading")
        self._counts = card(
            label("What it said", "heading"),
            paragraph("Rows are the truth, columns the verdict. Click a count to see its samples.", "muted"),
            (self.confusion, 1),
        )
        self._advice = paragraph(role="muted")
        self._table = card(self._beside, self._advice, self.figures, None)
        self._findings = column(gap=GAP)
        area = scrolled(
            self._tiles,
            self.predictions,
            row((self._counts, 1), (self._table, 2), gap=GAP),
            self._findings,
            None,
        )
        area.setAccessibleName("Summary")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        column(area, on=self)

    def show_run(self, run: Run) -> None:
        metrics, target, figures = run.figures, run.model.target, leading_figures(run)
        for place, tile in enumerate(self.tiles):
            tile.setVisible(place < len(figures))
            if place < len(figures):
                tile.show_figure(figures[place])
                self._tiles.setStretch(place, 3 if figures[place].key == "expected" else 2)
        self._counts.setVisible(isinstance(metrics, ClassMetrics))
        if isinstance(metrics, ClassMetrics):
            self.confusion.show_counts(run.classes, metrics)
            self.confusion.setMinimumHeight(max(130, 30 * min(len(run.classes), 10) + 32))
        self.predictions.setVisible(isinstance(target, Quantity) and bool(figures))
        if isinstance(target, Quantity) and run.held_out and figures:
            self.predictions.show_held_out(target, run.held_out)
        self._show_table(run)
        empty(self._findings)
        findings = [*all_findings(run), *_about(run)]
        for finding in (each for each in findings if each.rows):
            self._findings.addWidget(card(*_parts(finding)))
        plain = [part for each in findings if not each.rows for part in _parts(each)]
        is_drawn = isinstance(metrics, ClassMetrics) or isinstance(target, Quantity)
        self._findings.insertWidget(0 if is_drawn else -1, card(*plain, gap=3))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The plots end with the first screen, so that their axes show without scrolling."""
        room = self.height() - self.tiles[0].sizeHint().height() - 2 * GAP
        self.predictions.setFixedHeight(max(room, _MIN_PLOTS_HEIGHT))

    def _show_table(self, run: Run) -> None:
        """Only where there is something to hold the figures against."""
        table = run_tables.figures_table(run)
        self._table.setVisible(len(table.columns) > 2 and bool(leading_figures(run)))
        if run.evaluation.design == "outside":
            title, advice = "Beside its own validation", "A model often does worse on data from elsewhere."
        elif run.classes:
            title = "Beside the baselines"
            advice = "A good model beats an untuned one, a simple one, and always naming the commonest class."
        else:
            title, advice = (
                "Beside the baselines",
                "A good model beats plain PLS, and always giving the mean.",
            )
        self._beside.setText(title)
        if run.evaluation.design == "folds" and run.evaluation.refused:
            advice += " Here its best guess counts where it would not judge."
        if run.evaluation.unusable is not None:
            advice += " What could not be measured is left out."
        self._advice.setText(advice)
        self.figures.show_table(Table([each.replace(": ", ":\n") for each in table.columns], table.rows))
        self.figures.fit_height()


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
        text = (
            f"{len(rows):,} {'not counted' if run.evaluation.design == 'outside' else 'could not be used'}."
        )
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
