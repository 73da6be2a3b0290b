"""A plot of spectra with a cursor, peak labels and shaded bands."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor

from ...engine.data.spectrum import SHIFT
from ...engine.raman.contents import AXIS_TITLES
from ...engine.raman.display import Trace
from ...engine.raman.rules.formula import Rule
from ...engine.targets.display import Legend
from ..legends import mean_colour
from ..plots import Plot
from ..theme import colours, translucent

INTENSITY, PREPARED = "Intensity (a.u.)", "Prepared intensity"
_LABEL_REACH, _LABEL_RISE = 0.02, 0.02  # shares of the width and the height


class SpectrumPlot(Plot):
    def __init__(self, y_title: str = INTENSITY) -> None:
        super().__init__(AXIS_TITLES[SHIFT], y_title)
        self._unit = SHIFT
        self._followed: Trace | None = None
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.hide()
        self.box.addItem(self.cursor_line, ignoreBounds=True)
        self.axis("left").setWidth(62)
        self.show_readout(self._describe_point)
        self.hovered.connect(self._move_cursor)

    def start(self, unit: str = SHIFT, y_title: str = INTENSITY, x_title: bool = True) -> None:
        """Clear it for spectra on an axis in this unit."""
        self.reset()
        self._unit, self._followed = unit, None
        self.set_titles(AXIS_TITLES[unit] if x_title else "", y_title)
        self.cursor_line.setPen(pg.mkPen(colours().muted))

    def trace(self, trace: Trace, colour: str | QColor, name: str = "") -> None:
        """The cursor reads the first one."""
        self._followed = self._followed or trace
        if trace.spread is None:
            self.line(trace.axis, trace.values, colour, name)
        else:
            self.ribbon(trace.axis, trace.values, trace.spread, colour, name)
        if name:
            self._place_legend(self._followed)

    def means(self, traces: Sequence[Trace], legend: Legend) -> None:
        for trace in traces:
            self.trace(trace, mean_colour(legend, trace.name), trace.name)

    def label_peaks(self, trace: Trace, points: list[int]) -> None:
        """Each stands above all of the curve that lies under it, with a line down to its peak."""
        span, rise = np.ptp(trace.axis), _LABEL_RISE * (np.nanmax(trace.values) - np.nanmin(trace.values))
        places = trace.axis[points]
        heights = [
            np.nanmax(trace.values[np.abs(trace.axis - x) <= _LABEL_REACH * span]) + rise for x in places
        ]
        self.strokes(places, trace.values[points], places, heights, translucent(colours().muted, 130))
        for x, height in zip(places, heights, strict=True):
            self.text(x, height, f"{x:.{0 if span > 150 else 1}f}", anchor=(0.5, 0.9))
        # An unseen point above the spectrum leaves room for the labels.
        top = np.nanmax(trace.values) + 5 * rise
        self.points([trace.axis[0]], [top], "#00000000")

    def signed_bands(self, rule: Rule) -> None:
        for term in rule.terms:
            self.signed_shade(term.low, term.high, term.weight, 55 if term.low < term.high else 200)

    def leaveEvent(self, ev: QEvent) -> None:
        self.cursor_line.hide()
        super().leaveEvent(ev)

    def _place_legend(self, trace: Trace) -> None:
        """At the top right, unless the spectrum stands there, as water's band does. Then where it is lowest."""
        values = np.nan_to_num(trace.values, nan=np.nanmin(trace.values, initial=1e300))
        tops = [part.max(initial=values.min()) - values.min() for part in np.array_split(values, 3)]
        side = 1.0 if tops[2] <= max(tops) / 2 else int(np.argmin(tops)) / 2
        self._legend.anchor((side, 0), (side, 0), (10 - 20 * side, 6))

    def _move_cursor(self, x: float, _: float) -> None:
        self.cursor_line.setPos(x)
        self.cursor_line.show()

    def _describe_point(self, x: float, _: float) -> str:
        trace = self._followed
        if trace is None or not trace.axis[0] <= x <= trace.axis[-1]:
            return f"{x:.1f} {self._unit}"
        at = int(np.abs(trace.axis - x).argmin())
        return f"{trace.axis[at]:.1f} {self._unit}: {trace.values[at]:.5g}"
