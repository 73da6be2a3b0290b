"""The few figures that a result leads with, each in a tile."""

import math
from typing import NamedTuple

from PySide6.QtWidgets import QFrame

from ...engine.evaluation.run import Run
from ...engine.pipeline.metrics import Estimate
from ...engine.reporting.findings import BASELINE_TITLES
from ...engine.reporting.sentences import figure_text
from ...engine.targets.classification import ClassMetrics
from ...engine.targets.mixture import MixtureMetrics
from ...engine.targets.regression import Quantity, QuantityMetrics, rounded
from ..labels import Line, label, plain_tip
from ..layout import column, row

MAX_TILES = 5


class Figure(NamedTuple):
    title: str
    value: str
    interval: str
    meaning: str


class Tile(QFrame):
    """One figure, large, with its interval and what it means."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self.value = Line(role="heading"), label(role="display")
        self.interval, self.meaning = Line(role="muted"), Line(role="muted")
        layout = column(self.title, row(self.value, (self.interval, 1)), self.meaning, gap=0, on=self)
        layout.setContentsMargins(12, 8, 12, 8)

    def show_figure(self, figure: Figure) -> None:
        for part, text in zip((self.title, self.value, self.interval, self.meaning), figure, strict=True):
            part.setText(text)
        self.interval.setToolTip(
            plain_tip("The 95% interval: the true figure is likely to lie in this range.")
        )
        self.setAccessibleName(
            f"{figure.title}: {figure.value}" + f" ({figure.interval})" * bool(figure.interval)
        )


def leading_figures(run: Run) -> list[Figure]:
    metrics, target = run.figures, run.model.target
    if isinstance(metrics, QuantityMetrics) and isinstance(target, Quantity):
        return _of_quantity(run, target, metrics) if metrics.count else []
    if isinstance(metrics, MixtureMetrics):
        return [
            _share("Accuracy", metrics.accuracy, _beside(run) or "Share of the decisions that were right"),
            _share("Balanced accuracy", metrics.balanced_accuracy, "Present and absent counting equally"),
        ]
    return _of_classes(run, metrics) if isinstance(metrics, ClassMetrics) else []


def _of_classes(run: Run, metrics: ClassMetrics) -> list[Figure]:
    own = _beside(run) if run.evaluation.design == "outside" else ""
    figures = [
        _share("Accuracy", metrics.accuracy, own or "Share of all verdicts that were right"),
        _share("Balanced accuracy", metrics.balanced_accuracy, "Every class counting equally"),
    ]
    if positive := run.positive:
        code = run.classes.index(positive)
        if metrics.counts[code]:
            figures.append(
                _share("Sensitivity", metrics.sensitivity[code], f"Share of {positive} that it found")
            )
        if metrics.counts[code] < sum(metrics.counts):
            figures.append(
                _share("Specificity", metrics.specificity[code], f"Share of the rest not called {positive}")
            )
        return figures
    recalls = {name: metrics.sensitivity[at] for at, name in enumerate(run.classes) if metrics.counts[at]}
    if len(figures) + len(recalls) > MAX_TILES:
        worst = min(recalls, key=lambda name: recalls[name].value)
        return [
            *figures,
            _share(f"Lowest recall: {worst}", recalls[worst], "The table has each class's"),
        ]
    return figures + [
        _share(f"Recall: {name}", own, f"Share of {name} that it found") for name, own in recalls.items()
    ]


def _of_quantity(run: Run, target: Quantity, metrics: QuantityMetrics) -> list[Figure]:
    digit, known = metrics.rmse / 10, math.isfinite(metrics.rmse_interval[0])
    rmse = " to ".join(rounded(end, digit) for end in metrics.rmse_interval) * known
    r2 = " to ".join(f"{end:.3f}" for end in metrics.r2_interval) * known
    figures = [
        Figure("Typical error (RMSE)", target.error_text(metrics.rmse), rmse, _beside(run)),
        Figure("R²", f"{metrics.r2:.3f}", r2, "1 is perfect; 0 is always giving the mean"),
        Figure("Bias", target.text(metrics.bias, digit), "", "Mean of predicted less reference"),
        Figure("Coverage", f"{metrics.coverage:.0%}", "", "References within their 95% interval"),
    ]
    values = metrics.rmse, metrics.r2, metrics.bias, metrics.coverage
    return [figure for figure, value in zip(figures, values, strict=True) if math.isfinite(value)]


def _beside(run: Run) -> str:
    """What the main figure is to be held against."""
    others = {BASELINE_TITLES[name]: own for name, own in run.evaluation.baselines.items()}
    if run.evaluation.design == "outside" and run.model.card.metrics:
        others = {"Its own validation": run.model.card.metrics}
    return next((f"{name}: {figure_text(run.model.target, own)}" for name, own in others.items()), "")


def _share(title: str, estimate: Estimate, meaning: str) -> Figure:
    return Figure(title, f"{estimate.value:.1%}", f"{estimate.low:.1%} to {estimate.high:.1%}", meaning)
