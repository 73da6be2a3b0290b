"""One antenna pair's sweep beside a chart of all pairs, as a run and a verdict both show them."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from ...engine.vna.display import MAGNITUDE
from ..controls import Chooser, column, paragraph, row
from ..plots import Plot
from ..theme import colours
from .parts import name_rows, offer


class PairChart(Plot):
    """A row for each pair. The chosen pair's row is outlined, and a click on another chooses that."""

    pair_chosen = Signal()

    def __init__(self, x_title: str) -> None:
        super().__init__(x_title, "Antenna pair")
        self.chooser = Chooser("Antenna pair", 9, "The antenna pair whose sweep is shown.")
        self._outline = pg.LinearRegionItem(orientation="horizontal", brush=pg.mkBrush(None), movable=False)
        self.chooser.currentIndexChanged.connect(self._chosen)
        self.clicked.connect(self._clicked)

    def start(self, pairs: Sequence[str], chosen: int, shown: bool) -> None:
        """Clear it for these pairs, without emitting `pair_chosen`."""
        offer(self.chooser, [(f"Pair {pair}", at) for at, pair in enumerate(pairs)], chosen)
        self.reset()
        self.setVisible(shown)
        name_rows(self, pairs)
        self.box.setYRange(0, len(pairs), padding=0.01)
        for line in self._outline.lines:
            line.setPen(colours().muted)
        self._outline.setRegion((chosen, chosen + 1))
        self.overlay(self._outline)

    def _chosen(self, pair: int) -> None:
        self._outline.setRegion((pair, pair + 1))
        self.pair_chosen.emit()

    def _clicked(self, _: float, y: float) -> None:
        pair = math.floor(y)
        if 0 <= pair < self.chooser.count():
            self.chooser.setCurrentIndex(pair)


def lay_out(view: QWidget, pairs: PairChart) -> tuple[QLabel, Plot]:
    """Fill a view, and return its sentence and the plot of its sweep."""
    sentence, sweep = paragraph(), Plot(MAGNITUDE.x_title, MAGNITUDE.y_title)
    column(row((sentence, 1), pairs.chooser), (row((sweep, 3), (pairs, 2)), 1), on=view)
    return sentence, sweep
