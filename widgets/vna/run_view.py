"""The frequency bands and antenna pairs that a run chose, drawn on the sweep."""

import numpy as np

from ...engine.data.dataset import Dataset
from ...engine.evaluation.run import Run
from ...engine.pipeline.model import Model
from ...engine.reporting.sentences import features_sentence
from ...engine.vna.display import MAGNITUDE, band_importance, band_weights, stretches
from ...engine.vna.features import SweepExtractor
from ..kind_view import RunView
from ..plots import Plot
from ..run_features import uses_all_alike, why_not_drawn
from ..theme import colours, translucent
from .pair_plots import PairChart, draw_classes, lay_out, ribbons_sentence, sweeps_of

_SHADES = 3
_NAMED_PAIRS = 5
_TELLING_SHARE = 0.05


class SweepRunView(RunView):
    def __init__(self) -> None:
        super().__init__()
        self._model: Model | None = None
        self._weights = np.zeros((1, 1))
        self.map = PairChart(MAGNITUDE.x_title)
        self.pair = self.map.chooser
        self._shares: np.ndarray | None = None
        self.importance = Plot(MAGNITUDE.x_title, "Weight (%)")
        self.sentence, self.plot = lay_out(self, self.map, self.importance)
        self.importance.box.setXLink(self.plot.box)
        self.importance.setMinimumHeight(130)
        for plot in (self.plot, self.importance):
            plot.axis("left").setWidth(56)
        self.map.pair_chosen.connect(self._draw_sweep)

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        self._model, extractor = run.model, sweeps_of(run.model)
        why_not, self._shares = why_not_drawn(run, run.model.derived_features is None), None
        everything = uses_all_alike(run) or len(run.selected) == len(run.features.names)
        chosen = np.array(() if why_not or everything else run.selected, dtype=np.intp)
        if run.importance is None or why_not:
            stability = np.ones(len(chosen)) if run.frequency is None else run.frequency[chosen]
            self._weights = band_weights(extractor, chosen, np.ceil(stability * _SHADES).clip(1) / _SHADES)
            pairs = list(dict.fromkeys(extractor.places(chosen)[0].tolist()))
        else:
            shares = self._shares = band_importance(extractor, run.importance)
            self._weights = np.rint(_SHADES * shares / (shares[:, :-1].max() or 1)).clip(0, _SHADES) / _SHADES
            pairs = [at for at in np.argsort(-shares.sum(axis=1)).tolist() if shares[at].any()]
        self.importance.setVisible(self._shares is not None and bool(self._shares[:, :-1].any()))
        self.map.start(
            extractor.pairs, pairs[0] if pairs else 0, len(self._weights) > 1 and bool(self._weights.any())
        )
        self.sentence.setText(
            f"{why_not or self._describe(run, extractor, pairs)} {ribbons_sentence(run.model)}"
        )
        self._draw_map(extractor)
        self._draw_sweep()

    def _describe(self, run: Run, extractor: SweepExtractor, pairs: list[int]) -> str:
        if not pairs:
            return f"The model uses all of {extractor.expects()}."
        text = features_sentence(run)
        if len(self._weights) > 1:
            first = ", ".join(extractor.pairs[at] for at in pairs[:_NAMED_PAIRS])
            text += f" They come from {len(pairs)} of {len(extractor.pairs)} antenna pairs, led by {first}."
        if self._shares is None:
            folds = ": the stronger, the more folds chose them too" * (run.frequency is not None)
            return f"{text} Their bands are shaded{folds}."
        if (whole := self._shares[:, -1].sum()) >= _TELLING_SHARE:
            text += (
                f" Features of the whole sweep, such as its echoes in time, carry {whole:.0%} of the weight."
            )
        return text + " The bands that weigh most are shaded." * bool(self._shares[:, :-1].any())

    def _draw_sweep(self) -> None:
        if self._model is None:
            return
        pair, edges = self.pair.currentIndex(), sweeps_of(self._model).band_edges()
        draw_classes(self.plot, self._model, pair)
        for start, stop, level in stretches(edges, self._weights[pair % len(self._weights), :-1]):
            self.plot.chosen_shade(start, stop, level)
        self.importance.reset()
        if self._shares is not None:
            heights = 100 * self._shares[pair % len(self._shares), :-1]
            self.importance.bars(colours().accent, x0=edges[:-1], x1=edges[1:], height=heights)
            self.importance.box.enableAutoRange(x=False)
        self.plot.box.setXRange(edges[0], edges[-1], padding=0.01)

    def _draw_map(self, extractor: SweepExtractor) -> None:
        if self.map.isHidden():
            return
        edges = extractor.band_edges()
        in_time = edges[-1] + np.ptp(edges) * np.array([0.04, 0.16])
        starts, stops = np.append(edges[:-1], in_time[0]), np.append(edges[1:], in_time[1])
        for level in np.unique(self._weights[self._weights > 0]):
            pairs, bands = np.nonzero(self._weights == level)
            brush = translucent(colours().accent, int(255 * level))
            self.map.bars(brush, x0=starts[bands], x1=stops[bands], y0=pairs, height=0.9)
        ticks = [(tick, f"{tick:.3g}") for tick in np.linspace(edges[0], edges[-1], 5)]
        has_time = "time" in extractor.measures
        self.map.set_ticks("bottom", ticks + [(in_time.mean(), "time")] * has_time)
        self.map.box.setXRange(edges[0], stops[-1 if has_time else -2])
