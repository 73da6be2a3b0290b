"""A verdict's evidence: what each antenna pair says, and where on its sweep."""

from dataclasses import dataclass

import numpy as np

from ...engine.base.errors import CannotJudgeError
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Sample
from ...engine.data.sweep import decibels
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ...engine.vna.display import MAGNITUDE, verdict_bands
from ...engine.vna.responses import GIGA
from ...engine.vna.summary import ScanVerdict
from ..kind_view import VerdictView
from ..plots import signed_bands_sentence
from ..theme import colours, sign_colour
from .pair_plots import PairChart, draw_classes, lay_out, ribbons_sentence, sweeps_of


@dataclass(frozen=True)
class _Shown:
    verdict: Verdict
    model: Model
    fits: bool  # if not, the sample is shown as it was read
    pairs: list[str]
    curves: list[tuple[np.ndarray, np.ndarray]]  # GHz and dB, of each pair
    bands: list[list[tuple[float, float, float]]]  # of each pair; none without a verdict


class SweepVerdictView(VerdictView):
    def __init__(self) -> None:
        super().__init__()
        self._shown: _Shown | None = None
        self.bars = PairChart("Share of the evidence (%)")
        self.pair = self.bars.chooser
        self.sentence, self.plot = lay_out(self, self.bars)
        self.bars.pair_chosen.connect(self._draw_sweep)

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        def compute(monitor: Monitor) -> _Shown:
            scan, extractor = sample.content, sweeps_of(model)
            try:
                curves = [(extractor.frequency / GIGA, level) for level in decibels(extractor.values(scan))]
                bands = verdict_bands(model, sample, verdict)
                return _Shown(verdict, model, True, list(extractor.pairs), curves, bands)
            except CannotJudgeError:
                sweeps = scan.choose()
                curves = [(sweep.frequency / GIGA, decibels(sweep.values)) for sweep in sweeps]
                return _Shown(verdict, model, False, [sweep.pair for sweep in sweeps], curves, [])

        self.request("evidence", compute, self._show)

    def _show(self, shown: _Shown) -> None:
        self._shown, verdict = shown, shown.verdict
        evidence = np.array(list(verdict.pair_evidence.values()) if isinstance(verdict, ScanVerdict) else [])
        self.bars.start(shown.pairs, int(evidence.argmax()) if len(evidence) else 0, len(evidence) > 0)
        if len(evidence):
            brushes, rows = [sign_colour(share) for share in evidence], np.arange(len(evidence)) + 0.5
            self.bars.bars(brushes, x0=0, width=100 * evidence, y=rows, height=0.7)
        self._draw_sweep()

    def _draw_sweep(self) -> None:
        if self._shown is None:
            return
        shown, pair = self._shown, self.pair.currentIndex()
        if shown.fits:
            draw_classes(self.plot, shown.model, pair)
        else:
            self.plot.reset()
            self.plot.set_titles(MAGNITUDE.x_title, MAGNITUDE.y_title)
        self.plot.line(*shown.curves[pair], colours().ink, "This sweep")
        bands = shown.bands[pair] if shown.bands else []
        for start, stop, side in bands:
            self.plot.signed_shade(start, stop, side, 45)
        self.sentence.setText(_explain(shown.verdict, shown.model, bool(bands)))


def _explain(verdict: Verdict, model: Model, has_bands: bool) -> str:
    if verdict.verdict is None:
        return f"The model expects {model.expects()}."
    sentences = []
    if isinstance(verdict, ScanVerdict):
        agreeing = sum(share > 0 for share in verdict.pair_evidence.values())
        sentences.append(
            f"{agreeing} of {len(verdict.pair_evidence)} antenna pairs speak for {verdict.verdict}."
        )
    if has_bands:
        sentences.append(signed_bands_sentence(verdict.verdict))
    elif model.derived_features:
        sentences.append("The model's features have no place on the sweep, so no band is marked.")
    return " ".join([*sentences, ribbons_sentence(model)])
