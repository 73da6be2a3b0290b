"""A run on spectra: its rules, or the bands that a classifier chose."""

import numpy as np
from PySide6.QtWidgets import QFileDialog, QStackedLayout

from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Dataset
from ...engine.data.spectrum import SHIFT
from ...engine.evaluation.run import Run
from ...engine.pipeline.model import Model
from ...engine.raman import display
from ...engine.raman.display import Trace
from ...engine.raman.preparation import Preparation, SpectrumRows
from ...engine.raman.rules.predictor import RulePredictor
from ...engine.reporting.sentences import features_sentence
from ...engine.targets.display import Legend, training_median
from ...engine.targets.profile import Profile
from ...engine.workflow.editing import edit_rule
from ..controls import Chooser
from ..kind_view import RunView
from ..labels import paragraph
from ..layout import panel, row
from ..legends import run_legend
from ..run_features import centre_if_alone, uses_all_alike, why_not_drawn
from ..theme import colours, series_colour
from .rules_panel import RulesPanel
from .spectrum_plot import INTENSITY, PREPARED, SpectrumPlot

_MAX_BANDS = 25
_NAMED_BANDS = 6
_BAND_REACH = 0.004  # of the axis, on each side of a centre


class SpectrumRunView(RunView):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._dataset: Dataset | None = None
        self._legend = Legend()
        self.rules, self.plot, self.sentence = RulesPanel(), SpectrumPlot(), paragraph()
        self.shown = Chooser("Which spectra to show", 12)
        self.shown.offer([("As measured", False), ("As prepared", True)])
        self.importance = SpectrumPlot()
        self.importance.box.setXLink(self.plot.box)
        self.importance.setMinimumHeight(130)
        self._bands = panel(row((self.sentence, 1), self.shown), (self.plot, 3), (self.importance, 2), gap=4)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.rules)
        self._pages.addWidget(self._bands)
        self.rules.edit_requested.connect(self._edit)
        self.rules.check.clicked.connect(self._check)
        self.shown.currentIndexChanged.connect(self._show_bands)

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        self._run, self._dataset, self._legend = run, dataset, run_legend(run, dataset)
        self._pages.setCurrentWidget(
            self.rules if isinstance(run.model.predictor, RulePredictor) else self._bands
        )
        if isinstance(run.model.predictor, RulePredictor):
            self.rules.show_rules(run)
            self.rules.check.setEnabled(dataset is not None)
            self.rules.check.setVisible(run.evaluation.design != "outside")
        else:
            self._show_bands()

    def _edit(self, component: str, formula: str) -> None:
        run = self._run
        assert run is not None
        self.request(
            "edit",
            lambda monitor: edit_rule(run, component, formula, monitor),
            self.run_edited.emit,
            self.rules.refuse,
        )

    def _check(self) -> None:
        assert self._run is not None and self._dataset is not None
        request, beside = self._run.provenance.request, str(self._dataset.sources[0].parent)
        if path := QFileDialog.getOpenFileName(self, "Measured mixtures", beside)[0]:
            self.training_requested.emit(request.replace(settings=request.settings | {"mixtures": path}))

    def _show_bands(self) -> None:
        run, dataset, legend = self._run, self._dataset, self._legend
        assert run is not None
        steps = _preparation(run.model)
        self.shown.setVisible(bool(legend.name_of and steps))
        steps = steps if self.shown.value() else None
        self._draw(run, [], bool(steps))
        # Asked for even with nothing to average, so that it replaces the means of an earlier run.
        self.request(
            "means",
            lambda monitor: _means(run, dataset, legend, steps, monitor),
            lambda traces: self._draw(run, traces, bool(steps)),
            self.sentence.setText,
        )

    def _draw(self, run: Run, traces: list[Trace], prepared: bool) -> None:
        model, legend = run.model, self._legend
        why_not = why_not_drawn(run, model.derived_features is None)
        weighed = run.importance is not None and not why_not
        prepared = prepared if legend.name_of else bool(model.steps)
        self.plot.start(y_title=PREPARED if prepared else INTENSITY, x_title=not weighed)
        self.importance.setVisible(weighed)
        self.plot.means(traces, legend)
        if not legend.name_of:
            shown = self._draw_from_model(model)
        elif legend.values:
            shown = f"Curves are means ± SD over ranges of {legend.title}."
        else:
            shown = "Curves are class means ± SD."
        self.plot.setVisible(bool(shown))
        centre_if_alone(self.sentence, not shown)
        chosen = why_not or (self._draw_importance(run) if weighed else self._shade_chosen(run))
        steps = ", ".join(step.describe() for step in model.steps)
        self.sentence.setText(f"{chosen} {shown}" + f" Preparation: {steps}." * bool(steps))
        if shown:
            axis = _rows(model).axis
            self.plot.box.setXRange(axis[0], axis[-1], padding=0.01)

    def _draw_from_model(self, model: Model) -> str:
        """What the model keeps of its training spectra, and a sentence on it."""
        axis, median, profile = _rows(model).axis, training_median(model), model.summary(Profile)
        if median is None:
            return ""
        self.plot.trace(Trace("", axis, median), colours().muted, "Training median")
        if profile is None:
            return "The curve is the median of the training spectra."
        for index, name in enumerate(model.classes[: display.MAX_CLASSES]):
            self.plot.points(axis[profile.columns], profile.means[index], series_colour(index), name)
        return "Points are the classes' means."

    def _draw_importance(self, run: Run) -> str:
        """`selected` holds the centre of each band."""
        assert run.importance is not None
        axis, centres = _rows(run.model).axis, list(run.selected[:_NAMED_BANDS])
        weights = Trace("Importance", axis, 100 * run.importance)
        self.importance.start(y_title="Weight (%)")
        self.importance.trace(weights, colours().accent)
        self.importance.label_peaks(weights, display.apart(axis, centres, _NAMED_BANDS))
        self.importance.setToolTip("Each point's share in moving the predicted value.")
        reach = _BAND_REACH * np.ptp(axis)
        for centre in axis[centres]:
            for plot in (self.plot, self.importance):
                plot.chosen_shade(centre - reach, centre + reach, 0.4)
        return f"The shaded bands weigh most: {', '.join(f'{each:.0f}' for each in axis[centres])} {SHIFT}."

    def _shade_chosen(self, run: Run) -> str:
        axis, features = _rows(run.model).axis, run.features
        assert features.low is not None and features.high is not None
        if uses_all_alike(run) or len(run.selected) == len(axis):
            return "The model uses the whole spectrum."
        bands = display.stretches(run.selected)[:_MAX_BANDS]
        for first, last in bands:
            stability = 1.0 if run.frequency is None else float(np.max(run.frequency[first : last + 1]))
            self.plot.chosen_shade(features.low[first], features.high[last], stability)
        named = ", ".join(f"{(axis[first] + axis[last]) / 2:.0f}" for first, last in bands[:_NAMED_BANDS])
        folds = "; the stronger the shade, the more folds chose them too" * (run.frequency is not None)
        return f"{features_sentence(run)} The shaded bands weigh most, above all {named} {SHIFT}{folds}."


def _rows(model: Model) -> SpectrumRows:
    assert isinstance(model.extractor, SpectrumRows)
    return model.extractor


def _preparation(model: Model) -> Preparation | None:
    """A model of a quantity has none of its own, since its predictor averages over several."""
    return next((step for step in model.steps if isinstance(step, Preparation)), None)


def _means(
    run: Run, dataset: Dataset | None, legend: Legend, steps: Preparation | None, monitor: Monitor
) -> list[Trace]:
    members = display.by_class(dataset.samples if dataset else (), SHIFT, legend.name_of)
    return display.class_means(members, monitor, _rows(run.model).settings if steps else None, steps)
