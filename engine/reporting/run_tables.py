"""A run's and a comparison's tables: the one form that the window, the command line and reports all show."""

import math
from collections.abc import Sequence
from typing import Any

from ..base.settings import Value
from ..data.table import Table
from ..evaluation.comparison import Comparison
from ..evaluation.run import Run
from ..pipeline.metrics import Estimate, Metrics
from ..pipeline.verdict import CANNOT_JUDGE
from ..targets.classification import NO_ANSWER, ClassMetrics
from ..targets.mixture import UNSTATED, Mixture, MixtureMetrics
from ..targets.regression import Quantity, QuantityMetrics, rounded
from .findings import BASELINE_TITLES, best_simple

_MEASURES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "rmse": "RMSE",
    "r2": "R²",
    "bias": "Bias",
    "coverage": "Coverage",
    "refused": "Not judged",
    "features": "Features",
    "seconds": "Seconds",
    "search_score": "Search score",
}
_SHARES = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "coverage")


def figures_table(run: Run) -> Table:
    """Held-out figures with their intervals, beside the baselines or beside the model's own validation."""
    metrics, evaluation = run.figures, run.evaluation
    if metrics is None or math.isnan(metrics.figure):
        return Table(["Held out"], [])
    own = "On this data" if evaluation.design == "outside" else "This model"
    columns = {f"{own} (95% interval)": _cells(run, metrics)}
    if evaluation.design == "outside" and run.model.card.metrics:
        columns["Its own validation"] = _cells(run, run.model.card.metrics)
    for name, baseline in list(evaluation.baselines.items())[:1]:
        columns[BASELINE_TITLES[name]] = _cells(run, baseline)
    if simple := best_simple(run):
        columns[f"Best simple model: {BASELINE_TITLES[simple[0]]}"] = _cells(run, simple[1])
    if isinstance(metrics, ClassMetrics):
        chance = 1 / sum(map(bool, metrics.counts))
        columns["Commonest class"] = {
            "Accuracy": f"{metrics.majority_rate:.1%}",
            "Balanced accuracy": f"{chance:.1%}",
        }
    if isinstance(metrics, QuantityMetrics) and isinstance(target := run.model.target, Quantity):
        columns["Always the mean"] = {"RMSE": target.error_text(metrics.spread), "R²": "0"}
    rows = [[title, *(cells.get(title, "") for cells in columns.values())] for title in _cells(run, metrics)]
    return Table(["Held out", *columns], rows)


def _cells(run: Run, metrics: Metrics) -> dict[str, str]:
    target = run.model.target
    if isinstance(metrics, QuantityMetrics) and isinstance(target, Quantity):
        rmse = " to ".join(rounded(end, metrics.rmse / 10) for end in metrics.rmse_interval)
        r2 = " to ".join(f"{end:.3f}" for end in metrics.r2_interval)
        known = math.isfinite(metrics.rmse_interval[0])
        cells = {
            "RMSE": (metrics.rmse, target.error_text(metrics.rmse) + f" ({rmse})" * known),
            "R²": (metrics.r2, f"{metrics.r2:.3f}" + f" ({r2})" * known),
            "Bias": (metrics.bias, target.text(metrics.bias, metrics.rmse / 10)),
            "Within their 95% interval": (metrics.coverage, f"{metrics.coverage:.1%}"),
        }
        return {title: text if math.isfinite(value) else "" for title, (value, text) in cells.items()}
    assert isinstance(metrics, ClassMetrics | MixtureMetrics)
    shares: dict[str, Estimate] = {
        "Accuracy": metrics.accuracy,
        "Balanced accuracy": metrics.balanced_accuracy,
    }
    if isinstance(metrics, ClassMetrics):
        recall_only = len(run.classes) == 2 and not run.positive  # one's specificity is the other's recall
        found = "Sensitivity" if run.positive else "Recall"
        for code in run.reported_codes:
            name, members = run.classes[code], metrics.counts[code]
            if members:
                shares[f"{found} ({name})"] = metrics.sensitivity[code]
            if members < sum(metrics.counts) and not recall_only:
                shares[f"Specificity ({name})"] = metrics.specificity[code]
    return {title: str(share) for title, share in shares.items()}


def confusion_table(classes: Sequence[str], metrics: ClassMetrics) -> Table:
    unanswered = (metrics.counts - metrics.confusion.sum(axis=1)).tolist()
    extra = any(unanswered)
    lines = zip(classes, metrics.confusion.tolist(), unanswered, strict=True)
    rows = [[name, *counts, *[refused] * extra] for name, counts, refused in lines]
    return Table(["True class \\ verdict", *classes, *[CANNOT_JUDGE] * extra], rows)


def features_table(run: Run) -> Table:
    """The final model's features, most important first, with their weight or how steadily the folds chose them."""
    if not run.classes and run.importance is not None:
        weights = run.importance / (run.importance.max() or 1)
        columns = sorted(run.selected, key=lambda at: -weights[at])
        return Table(
            ["Feature", "Importance"], [[run.features.names[at], f"{weights[at]:.2f}"] for at in columns]
        )
    if run.frequency is None:
        return Table(["Feature"], [[name] for name in run.selected_names])
    rows = [[run.features.names[column], f"{run.frequency[column]:.0%}"] for column in run.selected]
    return Table(["Feature", "Chosen in folds"], rows)


def held_out_table(run: Run) -> Table:
    """Each tested sample's truth and answer. One that the model would not judge has its reason."""
    target, held = run.model.target, run.held_out
    if isinstance(target, Quantity):
        columns = ["reference", "predicted", "fold", "residual", "95% from", "95% to"]
    elif isinstance(target, Mixture):
        columns = [
            "fold",
            *(f"{name} {part}" for name in run.classes for part in ("truth", "verdict", "amount")),
        ]
    else:
        columns = ["class", "verdict", "fold", *(f"probability of {name}" for name in run.classes)]

    def cells(truth: Any, predicted: Any, outputs: list[float], fold: int) -> list[Value]:
        if isinstance(target, Quantity):
            return [truth, predicted, fold, predicted - truth, *outputs[1:]]
        if isinstance(target, Mixture):
            stated = ["present" if math.isnan(own) else None if own == UNSTATED else own for own in truth]
            said = [CANNOT_JUDGE if math.isnan(own) else "present" if own else "absent" for own in predicted]
            return [fold, *(c for part in zip(stated, said, outputs[len(said) :], strict=True) for c in part)]
        return [
            run.classes[truth],
            CANNOT_JUDGE if predicted == NO_ANSWER else run.classes[predicted],
            fold,
            *outputs[-len(run.classes) :],  # the stated probabilities
        ]

    if held is None:
        return Table(["sample", *columns], [])
    parts = (held.truth, held.predicted, held.outputs, held.folds + 1)
    lines = zip(held.samples, *(part.tolist() for part in parts), strict=True)
    refusals = [CANNOT_JUDGE] * bool(held.reasons)
    rows = [[name, *cells(*own), *[held.reasons.get(name)] * len(refusals)] for name, *own in lines]
    return Table(["sample", *columns, *refusals], rows)


def comparison_measures(comparison: Comparison) -> dict[str, str]:
    """The title of each measure that tells anything here."""
    whose = comparison.positive or "mean of classes"
    return {
        key: f"{title} ({whose})" if key in ("sensitivity", "specificity") else title
        for key, title in _MEASURES.items()
        if any(key in each.values and (key != "refused" or each.mean(key)) for each in comparison.contenders)
    }


def comparison_table(comparison: Comparison) -> Table:
    """Mean ± SD over the seeds. The search score is there to be held against the held-out figures."""

    def cell(key: str, mean: float, deviation: float) -> str:
        if key in ("rmse", "bias"):
            digit = comparison.leader.mean("rmse") / 10
            return f"{rounded(mean, digit)} ± {rounded(deviation, digit)}"
        form = ".1%" if key in _SHARES else ".3f" if key in ("r2", "search_score") else ".1f"
        return f"{mean:{form}} ± {deviation:{form}}"

    measures, rows = comparison_measures(comparison), []
    for each in comparison.contenders:
        cells = [
            cell(key, each.mean(key), each.deviation(key)) if key in each.values else "" for key in measures
        ]
        standing = "within noise" if each.within_noise else "behind"
        rows.append(
            [each.method, *cells, "best" if each.p_value is None else f"{standing} (p = {each.p_value:.2g})"]
        )
    return Table(["Method", *measures.values(), "Against the best"], rows)
