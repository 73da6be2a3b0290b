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
from ..controls import Chooser, column, paragraph, row
from ..kind_view import VerdictView
from ..plots import Plot
from ..theme import colours
from .parts import clicked_row, draw_classes, name_rows, offer, row_outline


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
        self.sentence = paragraph()
        self.pair = Chooser("Antenna pair", 9)
        self.plot = Plot(MAGNITUDE.x_title, MAGNITUDE.y_title)
        self.bars = Plot("Share of the evidence (%)", "Antenna pair")
        column(row((self.sentence, 1), self.pair), (row((self.plot, 3), (self.bars, 2)), 1), on=self)
        self.pair.currentIndexChanged.connect(self._draw_sweep)
        self.bars.chart.scene().sigMouseClicked.connect(self._bar_clicked)

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        assert isinstance(model, SweepModel)

        def compute(monitor: Monitor) -> _Shown:
            scan, extractor = sample.content, model.extractor
            try:
                curves = [(extractor.frequency / GIGA, level) for level in decibels(extractor.values(scan))]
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
        offer(self.pair, items, int(evidence.argmax()) if len(evidence) else 0)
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
        bands = []
        if shown.verdict.evidence is not None:
            table = band_weights(extractor, shown.model.profile.columns, shown.verdict.evidence)
            bands = stretches(extractor.band_edges(), np.sign(table[pair % len(table), :-1]))
        for start, stop, side in bands:
            self.plot.shade(start, stop, colours().good if side > 0 else colours().bad, 45)
        self.sentence.setText(_explain(shown.verdict, shown.model, bool(bands)))

    def _bar_clicked(self, event: Any) -> None:
        if 0 <= (pair := clicked_row(self.bars, event)) < self.pair.count():
            self.pair.setCurrentIndex(pair)


def _explain(verdict: Verdict, model: SweepModel, has_bands: bool) -> str:
    if verdict.verdict is None:
        return f"The model expects {model.expects()}."
    sentences = []
    if isinstance(verdict, ScanVerdict):
        agreeing = sum(share > 0 for share in verdict.pair_evidence.values())
        sentences.append(
            f"{agreeing} of {len(verdict.pair_evidence)} antenna pairs speak for {verdict.verdict}."
        )
    if has_bands:
        sentences.append(
            f"Of the model's key bands, green ones speak for {verdict.verdict} and red ones against."
        )
    return " ".join([*sentences, "Ribbons are class means ± SD."])
