"""A verdict's evidence: what each antenna pair says, and where on its sweep."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg

from ...engine.base.errors import CannotJudgeError
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Sample
from ...engine.data.sweep import decibels
from ...engine.results.model import Model
from ...engine.results.verdict import Verdict
from ...engine.vna.display import MAGNITUDE, band_weights, stretches
from ...engine.vna.model import ScanVerdict, SweepModel
from ...engine.vna.responses import GIGA
from ..kind_view import VerdictView
from ..plots import Plot
from ..theme import colours
from .parts import (
    arrange,
    chooser,
    clicked_row,
    draw_classes,
    fill_chooser,
    name_rows,
    plain_label,
    row_outline,
)


@dataclass(frozen=True)
class _Shown:
    verdict: Verdict
    model: SweepModel
    fits: bool  # if not, the sample is shown as it was read
    pairs: list[str]
    curves: list[tuple[np.ndarray, np.ndarray]]  # GHz and dB, of each pair


class SweepVerdictView(VerdictView):
    def __init__(self) -> None:
        super().__init__()
        self._shown: _Shown | None = None
        self._outline: Any = None
        self.sentence = plain_label(wrap=True)
        self.pair = chooser("Antenna pair")
        self.plot = Plot(MAGNITUDE.x_title, MAGNITUDE.y_title)
        self.bars = Plot("Share of the evidence (%)", "Antenna pair")
        arrange(self, self.sentence, self.pair, self.plot, self.bars)
        self.pair.currentIndexChanged.connect(self._draw_sweep)
        self.bars.chart.scene().sigMouseClicked.connect(self._bar_clicked)

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        assert isinstance(model, SweepModel)

        def compute(monitor: Monitor) -> _Shown:
            scan, extractor = sample.content, model.extractor
            try:
                curves = [(extractor.frequency / GIGA, row) for row in decibels(extractor.values(scan))]
                return _Shown(verdict, model, True, list(extractor.pairs), curves)
            except CannotJudgeError:
                sweeps = scan.choose()
                curves = [(sweep.frequency / GIGA, decibels(sweep.values)) for sweep in sweeps]
                return _Shown(verdict, model, False, [sweep.pair for sweep in sweeps], curves)

        self.request("evidence", compute, self._show)

    def _show(self, shown: _Shown) -> None:
        self._shown, verdict = shown, shown.verdict
        evidence = np.array(list(verdict.pair_evidence.values()) if isinstance(verdict, ScanVerdict) else [])
        items = [(f"Pair {pair}", at) for at, pair in enumerate(shown.pairs)]
        fill_chooser(self.pair, items, int(evidence.argmax()) if len(evidence) else 0)
        if verdict.verdict is None:
            self.sentence.setText(f"The model expects {shown.model.expects()}.")
        else:
            count = f"{(evidence > 0).sum()} of {len(evidence)} antenna pairs speak for {verdict.verdict}. "
            self.sentence.setText(
                count * bool(len(evidence))
                + f"Green bands are nearer to {verdict.verdict} than to the next likeliest class; red ones are not."
            )
        self._draw_bars(evidence, shown.pairs)
        self._draw_sweep()

    def _draw_bars(self, evidence: np.ndarray, pairs: list[str]) -> None:
        self.bars.reset()
        self._outline = None
        self.bars.setVisible(len(evidence) > 0)
        if not len(evidence):
            return
        for side, colour in ((evidence > 0, colours().good), (evidence < 0, colours().bad)):
            if side.any():
                rows = np.flatnonzero(side) + 0.5
                self.bars.add(
                    pg.BarGraphItem(
                        x0=0, width=100 * evidence[side], y=rows, height=0.7, brush=colour, pen=pg.mkPen(None)
                    )
                )
        name_rows(self.bars, pairs)
        self.bars.box.setYRange(0, len(pairs), padding=0.01)
        self._outline = row_outline(self.bars)

    def _draw_sweep(self) -> None:
        if self._shown is None:
            return
        shown, pair = self._shown, self.pair.currentIndex()
        extractor = shown.model.extractor
        if shown.fits:
            draw_classes(self.plot, shown.model, pair)
        else:
            self.plot.reset()
            self.plot.set_titles(MAGNITUDE.x_title, MAGNITUDE.y_title)
        self.plot.line(*shown.curves[pair], colours().ink, "This sweep")
        if self._outline is not None:
            self._outline.setRegion((pair, pair + 1))
        if shown.verdict.evidence is not None:
            table = band_weights(extractor, shown.model.profile.columns, shown.verdict.evidence)
            for start, stop, side in stretches(
                extractor.band_edges(), np.sign(table[pair % len(table), :-1])
            ):
                self.plot.shade(start, stop, colours().good if side > 0 else colours().bad, 45)

    def _bar_clicked(self, event: Any) -> None:
        if 0 <= (row := clicked_row(self.bars, event)) < self.pair.count():
            self.pair.setCurrentIndex(row)
