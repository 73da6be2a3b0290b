"""One sample's most important features against what is typical of each class, or of all training samples."""

from collections.abc import Sequence

import numpy as np

from ...engine.data.dataset import Sample
from ...engine.data.thinning import thinned
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ...engine.tables.chosen import against_training, profile_scale
from ...engine.targets.profile import Profile
from ..kind_view import VerdictView
from ..labels import paragraph
from ..layout import column, row
from ..plots import Plot, shortened
from ..theme import colours, series_colour, sign_colour

_MAX_FEATURES = 12
_MAX_POINTS, _NAMED_OF_MANY = 5000, 1
_FARTHEST = 6  # standard deviations


class TableVerdictView(VerdictView):
    def __init__(self) -> None:
        super().__init__()
        self.caption = paragraph()
        self.values, self.evidence = Plot("Standard deviations from the middle of the classes"), Plot()
        self.values.legend_offset = None
        self.evidence.axis("left").hide()
        for plot in (self.values, self.evidence):
            plot.box.invertY(True)
            plot.lock()
        self.medians = Plot("Median of the training samples (the table's units)", "This sample")
        self.medians.legend_offset = (-10, -6)
        column(self.caption, (row((self.values, 5), (self.evidence, 2), (self.medians, 5)), 1), on=self)

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        self.values.reset()
        self.evidence.reset()
        drawn = verdict.values is not None and verdict.values.size > 0
        self.values.setVisible(drawn)
        self.evidence.setVisible(drawn and verdict.evidence is not None)
        both = None if drawn else against_training(sample, model)
        self.medians.setVisible(both is not None)
        if both:
            self._draw_medians(model.features().names, *both)
            return
        if verdict.values is None or not drawn:
            why = f"The model expects {model.expects()}."
            why = "The model keeps no training values of the table's columns." if verdict.verdict else why
            self.caption.setText(f"There is nothing to draw. {why}")
            return
        count = min(len(verdict.values), _MAX_FEATURES)
        rows = np.arange(count)
        self._draw_values(verdict, model, count)
        text = f"The model's {count} most important features: this sample against each class's mean ± 1 SD."
        if verdict.evidence is not None:
            weights = verdict.evidence[:count]
            brushes = [sign_colour(weight) for weight in weights]
            self.evidence.bars(brushes, x0=np.minimum(weights, 0), width=np.abs(weights), y=rows, height=0.6)
            self.evidence.line([0, 0], [-0.5, count - 0.5], colours().muted)
            self.evidence.set_titles("← against the verdict · for it →", "")
            reach = 1.1 * max(float(np.abs(weights).max()), 1)
            self.evidence.box.setRange(xRange=(-reach, reach), yRange=(-0.7, count - 0.3), padding=0)
            text += f" {(weights > 0).sum()} of them speak for {verdict.verdict}."
        self.caption.setText(text)

    def _draw_medians(self, names: Sequence[str], own: np.ndarray, medians: np.ndarray) -> None:
        plot, known = self.medians, thinned(np.flatnonzero(np.isfinite(own)), _MAX_POINTS)
        x, y, few = medians[known], own[known], len(known) <= _MAX_FEATURES
        plot.reset()
        ends = [medians.min(), medians.max()]
        plot.line(ends, ends, colours().muted, "Equal to the median", dashed=True)
        plot.points(x, y, series_colour(0, 255 if few else 130), "A feature", size=9 if few else 5)
        for at in np.argsort(-np.abs(y - x))[: _MAX_FEATURES if few else _NAMED_OF_MANY].tolist():
            plot.text(x.item(at), y.item(at), shortened(names[int(known[at])]), anchor=(0, 0.5))
        shown = f"{len(known):,} of the" if len(known) < len(names) else "Each of the"
        self.caption.setText(
            f"{shown} {len(names):,} features in this sample, against the median of the training samples. "
            "A sample like those lies along the line."
        )

    def _draw_values(self, verdict: Verdict, model: Model, count: int) -> None:
        profile = model.summary(Profile)
        assert verdict.values is not None and profile
        means, spreads = profile.means[:, :count], profile.spreads[:, :count]
        middle, unit = (part[:count] for part in profile_scale(profile))
        rows, thickness = np.arange(count), 0.7 / len(means)
        for code, name in enumerate(model.classes):
            bars = {
                "x": (means[code] - middle) / unit,
                "width": np.maximum(2 * spreads[code] / unit, 0.04),
                "y": rows - 0.35 + thickness * (code + 0.5),
                "height": 0.85 * thickness,
            }
            self.values.bars(series_colour(code, 200), name, **bars)
        own = np.clip((verdict.values[:count] - middle) / unit, -_FARTHEST, _FARTHEST)
        self.values.points(own, rows, colours().ink, "this sample", size=13, symbol="d")
        names = model.features().names
        self.values.set_tick_names("left", [shortened(names[at]) for at in profile.columns[:count]])
        low = min(own.min(), ((means - spreads - middle) / unit).min()) - 0.3
        high = max(own.max(), ((means + spreads - middle) / unit).max())
        self.values.box.setRange(xRange=(low, high + 0.3), yRange=(-0.7, count - 0.3), padding=0)
