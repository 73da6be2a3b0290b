"""One sample's most important features against what is typical of each class."""

import numpy as np

from ...engine.data.dataset import Sample
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ...engine.tables.chosen import profile_scale
from ...engine.targets.profile import Profile
from ..kind_view import VerdictView
from ..labels import paragraph
from ..layout import column, row
from ..plots import Plot, shortened
from ..theme import colours, series_colour, sign_colour

_MAX_FEATURES = 12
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
        column(self.caption, (row((self.values, 5), (self.evidence, 2)), 1), on=self)

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        self.values.reset()
        self.evidence.reset()
        drawn = verdict.values is not None and verdict.values.size > 0
        self.values.setVisible(drawn)
        self.evidence.setVisible(drawn and verdict.evidence is not None)
        if verdict.values is None or not drawn or model.summary(Profile) is None:
            self.caption.setText(f"There is nothing to draw. The model expects {model.expects()}.")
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
