"""A run on spectra: its rules, or the bands that a classifier chose."""

import numpy as np
from PySide6.QtWidgets import QFileDialog, QStackedLayout

from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Dataset
from ...engine.data.labels import class_of_label
from ...engine.data.spectrum import SHIFT
from ...engine.evaluation.run import Run
from ...engine.raman import display
from ...engine.raman.display import Trace
from ...engine.raman.preparation import Preparation, SpectrumRows
from ...engine.raman.rules.predictor import RulePredictor
from ...engine.reporting.sentences import features_sentence
from ...engine.targets.profile import Profile
from ...engine.workflow.editing import edit_rule
from ..controls import Chooser
from ..kind_view import RunView
from ..labels import paragraph
from ..layout import panel, row
from ..theme import series_colour
from .rules_panel import RulesPanel
from .spectrum_plot import INTENSITY, SpectrumPlot

_MAX_BANDS = 25
_NAMED_BANDS = 6


class SpectrumRunView(RunView):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._dataset: Dataset | None = None
        self.rules, self.plot, self.sentence = RulesPanel(), SpectrumPlot(), paragraph()
        self.shown = Chooser("Which spectra to show", 12)
        self.shown.offer([("As measured", False), ("As prepared", True)])
        self._bands = panel(row((self.sentence, 1), self.shown), (self.plot, 1))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.rules)
        self._pages.addWidget(self._bands)
        self.rules.edit_requested.connect(self._edit)
        self.rules.check.clicked.connect(self._check)
        self.shown.currentIndexChanged.connect(self._show_bands)

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        self._run, self._dataset = run, dataset
        self._pages.setCurrentWidget(
            self.rules if isinstance(run.model.predictor, RulePredictor) else self._bands
        )
        if isinstance(run.model.predictor, RulePredictor):
            self.rules.show_rules(run)
            self.rules.check.setEnabled(dataset is not None)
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
        run, dataset, prepared = self._run, self._dataset, self.shown.value()
        assert run is not None
        self.shown.setVisible(dataset is not None)
        self._draw(run, [], prepared)
        if dataset is not None:
            self.request(
                "means",
                lambda monitor: _means(run, dataset, prepared, monitor),
                lambda traces: self._draw(run, traces, prepared),
                self.sentence.setText,
            )

    def _draw(self, run: Run, traces: list[Trace], prepared: bool) -> None:
        model, features = run.model, run.features
        assert isinstance(model.extractor, SpectrumRows)
        assert features.low is not None and features.high is not None
        self.plot.start(y_title="Prepared intensity" if prepared or self._dataset is None else INTENSITY)
        self.plot.means(traces, run.classes)
        axis = model.extractor.axis
        if self._dataset is None and (profile := model.summary(Profile)):
            for index, name in enumerate(run.classes[: display.MAX_CLASSES]):
                self.plot.points(axis[profile.columns], profile.means[index], series_colour(index), name)
            self.plot.box.setXRange(axis[0], axis[-1])
        bands = display.stretches(run.selected)[:_MAX_BANDS] if len(run.selected) < len(axis) else []
        for first, last in bands:
            stability = 1.0 if run.frequency is None else float(np.max(run.frequency[first : last + 1]))
            self.plot.chosen_shade(features.low[first], features.high[last], stability)
        named = ", ".join(f"{(axis[first] + axis[last]) / 2:.0f}" for first, last in bands[:_NAMED_BANDS])
        chosen = (
            f"{features_sentence(run)} The shaded bands weigh most, above all {named} {SHIFT}; "
            "the stronger the shade, the more folds chose them too."
            if bands
            else "The model uses the whole spectrum."
        )
        shown = "Points are the classes' means" if self._dataset is None else "Curves are class means ± SD"
        self.sentence.setText(f"{chosen} {shown}. Preparation: {model.steps[0].describe()}.")


def _means(run: Run, dataset: Dataset, prepared: bool, monitor: Monitor) -> list[Trace]:
    model = run.model
    assert isinstance(model.extractor, SpectrumRows) and isinstance(model.steps[0], Preparation)
    class_of = class_of_label(run.provenance.request.classes, list(dataset.label_counts()))
    members = display.by_class(dataset.samples, SHIFT, class_of)
    return display.class_means(
        members, monitor, model.extractor.settings if prepared else None, model.steps[0]
    )
