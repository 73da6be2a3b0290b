"""A run's plots: ROC and calibration, the learning curve and permutation test, and learned synapses."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSpinBox, QStackedWidget, QWidget

from ...engine.estimators.predictors.base import Classifier
from ...engine.estimators.predictors.synapse import SynapseNet
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.record import LearningCurve
from ...engine.evaluation.run import Run
from ...engine.pipeline.model import Target
from ...engine.reporting.findings import BASELINE_TITLES, all_findings
from ...engine.targets.classification import Classes, ClassMetrics, roc_points
from ...engine.targets.regression import Quantity
from ..controls import Chooser, button
from ..labels import describe, label, paragraph, say
from ..layout import GAP, card, column, row
from ..notices import EmptyState
from ..plots import Plot
from ..theme import colours, series_colour, translucent

_MAX_NAMED = 9
_USUAL_SHUFFLES = 19  # the fewest that can give p = 0.05


def _plot(x_title: str, y_title: str) -> Plot:
    plot = Plot(x_title, y_title)
    plot.legend_offset = (-10, -6)
    return plot


class _MeasurePlot(Plot):
    """An RMSE falls where an accuracy rises, so no corner is free for the legend, and its ticks may be long."""

    legend_offset = None

    def __init__(self) -> None:
        super().__init__()
        self.axis("left").setWidth(self.fontMetrics().averageCharWidth() * 11)


def _measure(target: Target, of_classes: str) -> tuple[str, int]:
    """The axis title of a held-out figure, and the factor to its unit."""
    if isinstance(target, Quantity):
        return f"Held-out RMSE of {target.title}" + f" ({target.unit})" * bool(target.unit), 1
    return f"Held-out {of_classes} (%)", 100


def _findings(run: Run) -> dict[str, str]:
    return {each.key: each.text for each in all_findings(run)}


class Probabilities(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.roc = _plot("False alarms (%)", "Found (%)")
        self.calibration = _plot("Stated probability (%)", "Right (%)")
        self._remark = paragraph(role="muted")
        hint = "The nearer the top left corner, the better. The diagonal is guessing, with an area of 0.5."
        roc = card(
            label("Finds against false alarms (ROC)", "heading"), paragraph(hint, "muted"), (self.roc, 1)
        )
        stated = card(
            label("Can its probabilities be believed?", "heading"), self._remark, (self.calibration, 1)
        )
        row((roc, 1), (stated, 1), gap=GAP, on=self)

    def show_run(self, run: Run) -> None:
        target = run.model.target
        assert run.held_out and isinstance(run.figures, ClassMetrics) and isinstance(target, Classes)
        answered, classes = ~np.isnan(run.held_out.outputs[:, 0]), run.classes
        truth, outputs = run.held_out.truth[answered], run.held_out.outputs[answered]
        for plot, name in ((self.roc, "Guessing"), (self.calibration, "As stated")):
            plot.reset()
            plot.line([0, 100], [0, 100], colours().muted, name, dashed=True)
            plot.box.setRange(xRange=(0, 100), yRange=(0, 100), padding=0.03)
        codes = [code for code in run.reported_codes if code in truth]
        for code in codes:
            false, found = roc_points(truth == code, target.balanced(outputs)[:, code])
            name = f"{classes[code]}: area {run.figures.auc[code]:.3f}" if len(codes) <= _MAX_NAMED else ""
            self.roc.line(100 * false, 100 * found, series_colour(code), name, 2 if len(false) < 500 else 1)
        stated, observed, share = target.reliability(truth, outputs)
        self.calibration.line(100 * stated, 100 * observed, colours().accent, "This model")
        self.calibration.points(100 * stated, 100 * observed, colours().accent).setSize(
            6 + 16 * np.sqrt(share)
        )
        self._remark.setText(f"On the diagonal they can. {_findings(run).get('calibration', '')}")


class Checks(QWidget):
    """Two slow questions about a run, asked on request."""

    asked = Signal(bool, int)  # a learning curve, and how many permutations

    def __init__(self) -> None:
        super().__init__()
        self.learning, self.luck = _MeasurePlot(), _MeasurePlot()
        self.shuffles = QSpinBox()
        self.shuffles.setRange(1, 9999)
        self.shuffles.setValue(_USUAL_SHUFFLES)
        self.shuffles.setSuffix(" shuffles")
        describe(
            self.shuffles,
            "Number of shuffles",
            "More shuffles can show a smaller chance of luck; 19 is the fewest that reach 5%.",
        )
        self.ask_learning = button("Draw the learning curve", lambda: self.asked.emit(True, 0))
        self.ask_luck = button("Test against luck", lambda: self.asked.emit(False, self.shuffles.value()))
        self._stacks, self._remarks = (QStackedWidget(), QStackedWidget()), (paragraph(), paragraph())
        self._state = paragraph(role="muted")
        more = "Trains again on parts of the data, to see whether the result is still improving."
        luck = "Repeats the whole test on shuffled labels. Each shuffle takes about as long as the run did."
        cards = (
            self._card(
                0, EmptyState("compare", "Would more data help?", more, self.ask_learning), self.learning
            ),
            self._card(
                1, EmptyState("results", "Could it be luck?", luck, self.shuffles, self.ask_luck), self.luck
            ),
        )
        column(self._state, (row(*((each, 1) for each in cards), gap=GAP), 1), on=self)

    def show_run(self, run: Run, obstacle: str) -> None:
        """`obstacle` says why nothing can be asked now, if so."""
        say(self._state, obstacle)
        for each in (self.ask_learning, self.ask_luck):
            each.setEnabled(not obstacle)
        findings = _findings(run)
        for stack, remark, key in zip(
            self._stacks, self._remarks, ("learning_curve", "permutation_test"), strict=True
        ):
            stack.setCurrentIndex(key in findings)
            say(remark, findings.get(key, ""))
        if curve := run.evaluation.learning_curve:
            self._draw_learning(run, curve)
        if (test := run.evaluation.permutation_test) and run.figures:
            self._draw_luck(run.model.target, test.shuffled, run.figures.merit)

    def _draw_learning(self, run: Run, curve: LearningCurve) -> None:
        title, scale = _measure(run.model.target, "accuracy")
        self.learning.reset()
        self.learning.set_titles("Samples trained on", title)
        baseline = BASELINE_TITLES.get(next(iter(run.evaluation.baselines), ""), "")
        for values, colour, name in (
            (curve.tuned, colours().accent, "This method"),
            (curve.untuned, colours().muted, baseline),
        ):
            if values:
                self.learning.line(curve.sizes, scale * np.array(values), colour, name, 2)
                self.learning.points(curve.sizes, scale * np.array(values), colour)

    def _draw_luck(self, target: Target, shuffled: Sequence[float], own: float) -> None:
        title, scale = ("R²", 1) if isinstance(target, Quantity) else ("Balanced accuracy (%)", 100)
        values = scale * np.array(shuffled)
        values = values[np.isfinite(values)]
        counts, edges = np.histogram(values, bins=50, range=(values.min(initial=0), scale))
        self.luck.reset()
        self.luck.set_titles(title, "Runs")
        self.luck.set_ticks(
            "left", ((at, str(at)) for at in range(0, counts.max() + 1, counts.max() // 6 + 1))
        )
        width = 0.9 * (edges[1] - edges[0])
        self.luck.bars(
            translucent(colours().muted, 170), "Shuffled", x0=edges[:-1], width=width, height=counts
        )
        self.luck.line([scale * own] * 2, [0, counts.max() * 1.1], colours().accent, "This run", 2)

    def _card(self, place: int, question: QWidget, plot: Plot) -> QFrame:
        self._stacks[place].addWidget(question)
        self._stacks[place].addWidget(plot)
        return card(self._remarks[place], (self._stacks[place], 1))


class MethodScores(_MeasurePlot):
    """Each method's balanced accuracy or RMSE: a dot for each seed, and a bar at their mean."""

    def show_comparison(self, comparison: Comparison) -> None:
        self.reset()
        title, scale = _measure(comparison.target, "balanced accuracy")
        self.set_titles("Method", title)
        for place, each in enumerate(comparison.contenders):
            values = scale * np.array(each.values["balanced_accuracy" if comparison.classes else "rmse"])
            across = place + np.linspace(-0.15, 0.15, len(values) + 2)[1:-1]
            self.line([place - 0.2, place + 0.2], [values.mean()] * 2, colours().ink, "Mean" * (not place), 2)
            self.points(across, values, colours().accent, "One seed" * (not place), 10)
        self.set_tick_names("bottom", [each.method for each in comparison.contenders])
        self.box.setXRange(-0.5, len(comparison.contenders) - 0.5)


def synapse_net(run: Run) -> SynapseNet | None:
    predictor = run.model.predictor.predictor if isinstance(run.model.predictor, Classifier) else None
    return predictor if isinstance(predictor, SynapseNet) else None


class Synapses(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self.feature, self.plot = Chooser("Feature", 30), Plot()
        self.feature.on_choice(lambda _: self._draw())
        text = "The curve that each neuron learned for one feature. The most influential features come first."
        column(card(row((paragraph(text, "muted"), 1), self.feature), (self.plot, 1)), on=self)

    def show_run(self, run: Run) -> None:
        self._run = run
        self.feature.offer(list(zip(run.selected_names, run.selected, strict=True)), self.feature.value())
        self._draw()

    def _draw(self) -> None:
        if self._run and (net := synapse_net(self._run)):
            values, curves = net.synapse_functions(self.feature.value())
            self.plot.reset()
            self.plot.set_titles(self.feature.currentText(), "Added to the neuron")
            for place, curve in enumerate(curves):
                name = f"Neuron {place + 1}" if len(curves) <= _MAX_NAMED else ""
                self.plot.line(values, curve, series_colour(place), name, 2)
