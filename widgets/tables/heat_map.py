"""Features against samples, with a coloured band for each class."""

from collections.abc import Collection

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from ...engine.tables.overview import HeatMap
from ..legends import ColourBar, legend_colour
from ..plots import Plot, shortened
from ..theme import colours

_LIMIT = 2.5  # standard deviations at the ends of the colour scale
LONGEST_NAME = 22
_MAX_MARKS = 200


class HeatMapPlot(Plot):
    """Row `n` spans y from n − 0.5 to n + 0.5, from the top down, so that other plots can line up with it."""

    def __init__(self) -> None:
        super().__init__("Samples by class")
        self.colour_bar = ColourBar(self)
        self.shown: HeatMap | None = None
        self._marks = pg.ScatterPlotItem()
        self.box.invertY(True)
        self.box.setMouseEnabled(y=False)
        self.box.sigResized.connect(self._name_classes)
        self.show_readout(self._under_mouse)

    def show_map(self, heat_map: HeatMap) -> None:
        self.reset()
        self.shown = heat_map
        height, width = heat_map.scores.shape
        area = QRectF(0, -0.5, width, height)
        image = self.image(heat_map.scores, area, (-_LIMIT, _LIMIT), diverging=True)
        self.colour_bar.show_image(image, "SD from the feature's mean")
        legend = heat_map.legend
        self.set_titles(f"Samples by {shortened(legend.title, LONGEST_NAME) or 'class'}", "")
        band = height / 40
        for code, name in enumerate(heat_map.classes):
            own = np.flatnonzero(heat_map.codes == code)
            if own.size:
                edges = {"x0": [own[0]], "x1": [own[-1] + 1], "y0": [height - 0.5 + band / 4], "height": band}
                self.bars(legend_colour(legend, name), **edges)
                if own[0]:
                    self.line([own[0]] * 2, [-0.5, height - 0.5], colours().surface, width=2)
        self._name_classes()
        self.set_tick_names("left", [shortened(name, LONGEST_NAME) for name in heat_map.features])
        self._marks = self.points([], [], colours().ink, size=9, symbol="t")
        self.box.setLimits(xMin=0, xMax=width)
        self.box.setRange(xRange=(0, width), yRange=(-0.5 - 1.2 * band, height - 0.5 + 1.4 * band), padding=0)

    def mark(self, samples: Collection[str]) -> None:
        """Point at some samples from above."""
        if self.shown is not None:
            places = [at + 0.5 for at, name in enumerate(self.shown.samples) if name in samples]
            places = places if len(places) < min(len(self.shown.samples), _MAX_MARKS) else []
            self._marks.setData(places, [-0.5 - len(self.shown.features) / 70] * len(places))

    def _name_classes(self) -> None:
        """Each name is cut to the width of its band."""
        if self.shown is not None:
            codes, elided = self.shown.codes, self.fontMetrics().elidedText
            ticks, legend = [], self.shown.legend
            for code, name in enumerate(self.shown.classes):
                if (own := np.flatnonzero(codes == code)).size:
                    room = int(self.box.width() * own.size / len(codes))
                    if self.fontMetrics().horizontalAdvance(name) > room:
                        name = legend.short_name(name)
                    ticks.append((own.mean() + 0.5, elided(name, Qt.TextElideMode.ElideRight, room)))
            self.set_ticks("bottom", ticks)

    def _under_mouse(self, x: float, y: float) -> str:
        row, column = round(y), int(np.floor(x))
        if self.shown is None or not (
            0 <= row < len(self.shown.features) and 0 <= column < len(self.shown.samples)
        ):
            return ""
        score = self.shown.scores[row, column]
        value = "missing" if np.isnan(score) else f"{score:+.1f} SD"
        sample, label = self.shown.samples[column], self.shown.classes[self.shown.codes[column]]
        return f"{self.shown.features[row]}: {value}\n{sample} ({label})"
