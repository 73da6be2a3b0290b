"""How a search improved: its best and mean score, the features it kept and the swarms it had."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from ..engine.base.monitor import Step
from ..engine.evaluation.run import FINAL_CURVE
from .controls import Chooser
from .labels import paragraph
from .layout import column, row
from .plots import Plot
from .theme import colours, series_colour, translucent

Curves = Mapping[str, Sequence[Step]]

_SEPARATOR = " · "
_MAX_POINTS = 300
_MAX_NAMED = 9
_SCORE_CAPTION = (
    "The search score guides the search. It is measured on the data being searched, so it is not an accuracy."
)


class Convergence(QWidget):
    """Curves are named "fit" or "fit · search". One fit is drawn in full, and the others' best faintly behind it.

    With `overlaid`, the fits are methods: all are drawn alike, each in its own colour.
    """

    def __init__(self) -> None:
        super().__init__()
        self._curves: Curves = {}
        self._overlaid = False
        self._picked: str | None = None
        self._drawn: tuple[Any, ...] = ()
        self._items: dict[tuple[str | None, str], Any] = {}  # by curve and field; None: the other fits
        self.caption = paragraph(role="muted")
        self.fit = Chooser("Which search to show")
        self.fit.on_choice(self._pick)
        self.score, self.kept, self.swarms = Plot(), Plot(), Plot()
        self.score.legend_offset = (-10, -6)
        for plot in (self.score, self.kept):
            plot.axis("left").setWidth(self.fontMetrics().averageCharWidth() * 10)
        self._below = row(self.kept, self.swarms)
        self._parts = column(row((self.caption, 1), self.fit), (self.score, 3), self._below, on=self)

    def show_curves(self, curves: Curves, overlaid: bool = False) -> None:
        """Quick enough to call several times a second while the curves grow."""
        self._curves, self._overlaid = {name: steps for name, steps in curves.items() if steps}, overlaid
        fits = list(dict.fromkeys(map(_fit_of, self._curves)))
        fits.sort(key=lambda fit: fit != FINAL_CURVE and not overlaid)
        self.fit.offer([(fit, fit) for fit in fits], self._picked)
        self.fit.setVisible(len(fits) > 1 and not overlaid)
        shown = [name for name in self._curves if overlaid or _fit_of(name) == self.fit.value()]
        firsts = [self._curves[name][0] for name in shown]
        layout = (
            shown,
            overlaid,
            colours().dark,
            [(s.measure, s.size is None, s.swarms is None) for s in firsts],
        )
        if layout != self._drawn:
            self._drawn = layout
            self._lay_out(shown, fits, firsts)
        for (name, field), item in self._items.items():
            names = [each for each in self._curves if each not in shown] if name is None else [name]
            x, y = _joined([self._curves[each] for each in names], field)
            if not (np.array_equal(x, item.xData) and np.array_equal(y, item.yData, equal_nan=True)):
                item.setData(x, y, connect="finite")

    def _pick(self, fit: str) -> None:
        self._picked = fit
        self.show_curves(self._curves, self._overlaid)

    def _lay_out(self, shown: list[str], fits: list[str], firsts: list[Step]) -> None:
        measure = firsts[0].measure if firsts else "search score"
        learning = measure == "loss"
        along = "Epoch" if learning else "Candidates tried"
        self.caption.setText(
            "The error on the training data: lower is better." if learning else _SCORE_CAPTION
        )
        plots = {"best": self.score, "size": self.kept, "swarms": self.swarms}
        for plot, title in zip(
            plots.values(), (measure.capitalize(), "Features kept", "Swarms"), strict=True
        ):
            plot.reset()
            plot.set_titles(along, title)
        self._items = {(None, "best"): self.score.line([], [], translucent(colours().muted, 60))}
        named: set[str] = set()
        for place, (name, first) in enumerate(zip(shown, firsts, strict=True)):
            search = name.partition(_SEPARATOR)[2]
            title = _fit_of(name) if self._overlaid else f"Best, {search}" if search else "Best"
            colour = series_colour(fits.index(_fit_of(name)) if self._overlaid else place)
            listed = title not in named and len(named) < _MAX_NAMED
            named.add(title)
            for field, plot in plots.items():
                if getattr(first, field) is not None and first.measure == measure:
                    legend = title if listed and field == "best" else ""
                    self._items[name, field] = plot.line([], [], colour, legend, 2 if field == "best" else 1)
            if not self._overlaid:
                legend = "Mean" if name == shown[-1] else ""
                self._items[name, "mean"] = self.score.line(
                    [], [], translucent(colour, 170), legend, dashed=True
                )
        for field in ("size", "swarms"):
            plots[field].setVisible(any(field == own for _, own in self._items))
        self._parts.setStretchFactor(self._below, 0 if self.kept.isHidden() and self.swarms.isHidden() else 2)


def _fit_of(name: str) -> str:
    return name.partition(_SEPARATOR)[0]


def _joined(curves: Sequence[Sequence[Step]], field: str) -> tuple[np.ndarray, np.ndarray]:
    """The curves' points in one pair of arrays, with a gap after each curve."""
    points: list[tuple[Any, Any]] = []
    for steps in curves:
        count = len(steps)
        for at in (*range(0, count - 1, -(-count // _MAX_POINTS)), count - 1):
            points.append((steps[at].evaluations or at + 1, getattr(steps[at], field)))
        points.append((points[-1][0], None))
    x, y = np.array(points, dtype=float).reshape(-1, 2).T
    return x, y
