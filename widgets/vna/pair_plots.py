"""One antenna pair's sweep beside a chart of all pairs, as a run and a verdict both show them."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from ...engine.pipeline.model import Model
from ...engine.vna.display import MAGNITUDE
from ...engine.vna.features import SweepExtractor
from ...engine.vna.responses import GIGA
from ...engine.vna.summary import SweepSummary
from ..controls import Chooser
from ..labels import paragraph
from ..layout import column, row
from ..plots import Plot
from ..theme import colours, series_colour

_MAX_TICKS = 26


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
        self.chooser.offer_or_hide([(f"Pair {pair}", at) for at, pair in enumerate(pairs)], chosen)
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


def name_rows(plot: Plot, pairs: Sequence[str]) -> None:
    """From the top down."""
    plot.set_tick_names("left", pairs, 0.5, _MAX_TICKS)
    plot.box.invertY(True)


def sweeps_of(model: Model) -> SweepExtractor:
    assert isinstance(model.extractor, SweepExtractor)
    return model.extractor


def draw_classes(plot: Plot, model: Model, pair: int) -> None:
    """Start afresh with the mean and standard deviation of each class, or of all sweeps, on one pair."""
    plot.reset()
    extractor, summary = sweeps_of(model), model.summary(SweepSummary)
    assert summary
    subtracted = extractor.reference is not None
    plot.set_titles(MAGNITUDE.x_title, "Less the reference (dB)" if subtracted else MAGNITUDE.y_title)
    for code, (name, (mean, spread)) in enumerate(summary.on_pair(model, pair).items()):
        plot.ribbon(extractor.frequency / GIGA, mean, spread, series_colour(code), name)


def ribbons_sentence(model: Model) -> str:
    return (
        "Ribbons are class means ± SD." if model.classes else "The ribbon is the training sweeps' mean ± SD."
    )


def lay_out(view: QWidget, pairs: PairChart, *below: Plot) -> tuple[QLabel, Plot]:
    """Fill a view, and return its sentence and the plot of its sweep."""
    sentence, sweep = paragraph(), Plot(MAGNITUDE.x_title, MAGNITUDE.y_title)
    plots = column((sweep, 3), *((plot, 2) for plot in below), gap=4)
    column(row((sentence, 1), pairs.chooser), (row((plots, 3), (pairs, 2)), 1), on=view)
    return sentence, sweep
