"""A quantity's held-out predictions against their references, and the residuals. A point opens its sample."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ...engine.evaluation.record import HeldOut
from ...engine.reporting.columns import axis_title
from ...engine.targets.regression import Quantity
from ..labels import label, paragraph
from ..layout import GAP, card, row
from ..plots import Plot
from ..theme import colours, translucent

_REACH = 9  # pixels from a point within which the mouse is on it
_MANY_POINTS = 1000


class SamplePlot(Plot):
    """A point for each sample."""

    sample_chosen = Signal(str)
    legend_offset = None

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self.xy = np.empty((0, 2))
        self.show_readout(self._name_at)
        self.clicked.connect(self._choose)

    def show_samples(self, held: HeldOut, y: np.ndarray, refused: np.ndarray) -> None:
        """One that has no value at all cannot be drawn."""
        self._names, self.xy = held.samples, np.column_stack([held.truth, y])
        known, many = np.isfinite(y), len(y) > _MANY_POINTS
        plain, marked = known & ~refused, known & refused
        colour = translucent(colours().accent, 110 if many else 170)
        self.points(held.truth[plain], y[plain], colour, "Sample", 4 if many else 8)
        if marked.any():
            self.points(held.truth[marked], y[marked], colours().bad, "Cannot judge", 11, "x")

    def _name_at(self, x: float, y: float) -> str:
        distance = np.hypot(*((self.xy - (x, y)) / self.box.viewPixelSize()).T)
        near = np.flatnonzero(distance <= _REACH)
        return self._names[int(near[distance[near].argmin()])] if len(near) else ""

    def _choose(self, x: float, y: float) -> None:
        if name := self._name_at(x, y):
            self.sample_chosen.emit(name)


class Predictions(QWidget):
    sample_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.fit, self.residuals, self._hint = SamplePlot(), SamplePlot(), paragraph(role="muted")
        # In one turn, two plots of 10,000 points would be a stall.
        self._later = QTimer(self, singleShot=True, interval=1)
        self._later.timeout.connect(self._draw_residuals)
        for plot in (self.fit, self.residuals):
            plot.sample_chosen.connect(self.sample_chosen)
        hint = paragraph("A slope, a curve or a funnel means that the error depends on the value.", "muted")
        fit = card(label("Predicted against reference", "heading"), self._hint, (self.fit, 1))
        row((fit, 1), (card(label("Residuals", "heading"), hint, (self.residuals, 1)), 1), gap=GAP, on=self)

    def show_held_out(self, target: Quantity, held: HeldOut) -> None:
        lacking, refused = int(np.isnan(held.predicted).sum()), held.refused
        undrawn = f" {lacking:,} that it cannot judge {'has' if lacking == 1 else 'have'} no point."
        guessed = " A cross is its best guess for one that it cannot judge."
        self._hint.setText(
            "Click a point to see its sample."
            + guessed * bool(refused.sum() > lacking)
            + undrawn * bool(lacking)
        )
        self._shown = target, held
        self.residuals.reset()
        self._draw(self.fit, axis_title(target, "Predicted"), 0)
        self._later.start()

    def _draw_residuals(self) -> None:
        unit = self._shown[0].unit
        self._draw(self.residuals, "Predicted − reference" + f" ({unit})" * bool(unit), 1)

    def _draw(self, plot: SamplePlot, title: str, slope: int) -> None:
        """The predictions, less `slope` times their references."""
        target, held = self._shown
        ends = np.array([held.truth.min(), held.truth.max()])
        plot.reset()
        plot.set_titles(axis_title(target, "Reference"), title)
        plot.show_samples(held, held.predicted - slope * held.truth, held.refused)
        plot.line(ends, (1 - slope) * ends, colours().ink, "No error", dashed=True)
