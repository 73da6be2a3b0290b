"""A list of verdicts: with the truth where it is known, and a count of each outcome under it."""

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from ..engine.base.words import listed
from ..engine.pipeline.verdict import CANNOT_JUDGE, Verdict
from ..engine.reporting.summaries import model_text, probability_text
from ..engine.targets.regression import QuantityVerdict, rounded
from .grid import Grid
from .theme import colours, series_colour

type Columns = list[tuple[str, Callable[[Verdict], str]]]

_MAX_FITTED_COLUMNS = 5


class VerdictList(Grid):
    def __init__(self) -> None:
        super().__init__("Verdicts", stretch=0)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verdicts: Sequence[Verdict] = ()

    def show_verdicts(self, verdicts: Sequence[Verdict], classes: Sequence[str]) -> None:
        self.verdicts, codes = verdicts, {name: code for code, name in enumerate(classes)}
        is_quantity = bool(verdicts) and isinstance(verdicts[0], QuantityVerdict)
        columns: Columns = [
            ("Sample", lambda each: each.sample),
            ("Value" if is_quantity else "Verdict", lambda each: each.verdict or CANNOT_JUDGE),
        ]
        has_truth = any(each.truth is not None for each in verdicts)
        if is_quantity:
            columns += [("95% interval", interval_text), *[("Reference", truth_text)] * has_truth]
        else:
            columns += [*[("Truth", truth_text)] * has_truth, *_odds_columns(verdicts, classes, has_truth)]

        def dot(at: int, place: int) -> QColor | None:
            if place == 1 and _is_outside(verdicts[at]):
                return QColor(colours().caution)
            name = verdicts[at].verdict if place == 1 else verdicts[at].truth if place == 2 else None
            return series_colour(codes[name]) if isinstance(name, str) and name in codes else None

        titles, fits = [title for title, _ in columns], len(columns) <= _MAX_FITTED_COLUMNS
        self.set_stretch(0 if fits else None)

        def cells(at: int) -> list[str]:
            return [text(verdicts[at]) for _, text in columns]

        if is_quantity or _are_classes(verdicts, classes):
            self.show_rows(titles, len(verdicts), cells, dot)
        else:  # mixtures, which are long
            self.show_rows(titles, len(verdicts), cells, wrapped=1)

    def chosen_verdict(self) -> Verdict | None:
        rows = self.selected_rows()
        return self.verdicts[rows[0]] if rows else None


def tally(verdicts: Sequence[Verdict], classes: Sequence[str]) -> str:
    """Values and mixtures are too many to count one by one."""
    if _are_classes(verdicts, classes):
        counts = Counter(each.verdict or CANNOT_JUDGE for each in verdicts)
    else:
        counts = Counter("Judged" if each.verdict else CANNOT_JUDGE for each in verdicts)
        counts.update("outside the calibrated range" for each in verdicts if _is_outside(each))
    return listed([f"{name}: {count:,}" for name, count in counts.most_common()], 6)


def interval_text(verdict: Verdict) -> str:
    return "".join(verdict.brief_cells().values())


def truth_text(verdict: Verdict) -> str:
    return rounded(truth) if isinstance(truth := verdict.truth, int | float) else truth or ""


def _odds_columns(verdicts: Sequence[Verdict], classes: Sequence[str], has_truth: bool) -> Columns:
    if any(each.review_state for each in verdicts):
        return [("Model", model_text)]
    if has_truth and any(each.probabilities for each in verdicts):
        return [
            (f"P({name})", lambda each, own=name: probability_text(each.probabilities.get(own)))
            for name in classes
        ]
    return [("Probability", lambda each: probability_text(each.probability))]


def _are_classes(verdicts: Sequence[Verdict], classes: Sequence[str]) -> bool:
    outcomes = {name for of in set(map(type, verdicts)) for name in of.other_outcomes}
    return {each.verdict for each in verdicts} <= {*classes, *outcomes, None}


def _is_outside(verdict: Verdict) -> bool:
    return isinstance(verdict, QuantityVerdict) and verdict.outside_range
