"""Runs and comparisons as JSON, for programs."""

import math
from collections.abc import Callable
from typing import Any

from ..evaluation.comparison import Comparison
from ..evaluation.expectation import expectation
from ..evaluation.run import Run
from ..pipeline.metrics import Estimate, Metrics
from ..targets.classification import ClassMetrics
from ..targets.regression import Quantity, QuantityMetrics
from .caveats import caveat_text
from .findings import all_findings, best_simple
from .mixtures import mixture_json

_CLASS_KEYS = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "confusion", "intervals")
_QUANTITY_KEYS = ("rmse", "r2", "bias", "coverage")


def run_json(run: Run) -> dict[str, Any]:
    origin, evaluation, card = run.provenance, run.evaluation, run.model.card
    expected = expectation(evaluation)
    summary = {
        "headline": run.headline,
        "kind": card.kind,
        "method": origin.request.method,
        "design": evaluation.design,
        **_target_json(run),
        "expected": expected
        and {"basis": expected.basis, "factor": expected.factor or None, "figure": expected.figure},
        "by_group": evaluation.by_group and _metrics_json(run, evaluation.by_group),
        "unusable": 0 if evaluation.unusable is None else len(evaluation.unusable),
        "refused": evaluation.refused,
        "groups": run.figures and run.figures.groups,
        "caveats": [
            {"code": each.code, "text": caveat_text(run, each), **each.values} for each in evaluation.caveats
        ],
        "selected": run.selected_names,
        "features_used": run.feature_count,
        "selected_frequency": None if run.frequency is None else run.frequency[list(run.selected)].tolist(),
        "parameters": run.parameters,
        "search_score": run.search_score,
        "validation": run.validation,
        "simulated": card.simulated or evaluation.has("simulated"),
        "warnings": run.warnings,
        "notes": run.notes,
        "findings": {
            each.key: {"text": each.text, **each.values}
            | ({"columns": each.columns, "rows": each.rows} if each.rows else {})
            for each in all_findings(run)
        },
        "excluded": [each.model_dump() for each in run.excluded],
        "unreadable": [each.model_dump() for each in origin.unreadable],
        "seed": origin.request.seed,
        "settings": origin.settings,
        "seconds": origin.seconds,
    }
    if evaluation.design == "outside":
        summary["cross_validated"] = card.metrics and _metrics_json(run, card.metrics)
    return plain_json(summary | mixture_json(run))


def _target_json(run: Run) -> dict[str, Any]:
    target, metrics, evaluation = run.model.target, run.figures, run.evaluation
    baseline = next((_metrics_json(run, each) for each in evaluation.baselines.values()), None)
    own = _metrics_json(run, metrics) if isinstance(metrics, ClassMetrics | QuantityMetrics) else {}
    if isinstance(target, Quantity):
        facts = {"target": target.title, "unit": target.unit, "range": [target.low, target.high]}
        return facts | dict.fromkeys(_QUANTITY_KEYS) | own | {"plain_pls": baseline}
    return {
        "classes": run.classes,
        "positive": run.positive,
        **dict.fromkeys(_CLASS_KEYS) | own,
        "strict_accuracy": evaluation.strict and evaluation.strict.figure,
        "majority_rate": metrics.majority_rate if isinstance(metrics, ClassMetrics) else None,
        "untuned_svm": baseline,
        "best_simple": (simple := best_simple(run)) and {"model": simple[0]} | _metrics_json(run, simple[1]),
    }


def _metrics_json(run: Run, metrics: Metrics) -> dict[str, Any]:
    """Sensitivity and specificity are those of the positive one of two classes, or else one for each class."""
    if isinstance(metrics, QuantityMetrics):
        intervals = {"rmse": metrics.rmse_interval, "r2": metrics.r2_interval}
        return metrics.model_dump(include={*_QUANTITY_KEYS, "groups"}) | {"intervals": intervals}
    if not isinstance(metrics, ClassMetrics):
        return {"accuracy": metrics.figure, "balanced_accuracy": metrics.merit, "groups": metrics.groups}

    def shown(of: Callable[[Estimate], Any]) -> dict[str, Any]:
        whole = {"accuracy": of(metrics.accuracy), "balanced_accuracy": of(metrics.balanced_accuracy)}
        for key, parts in (("sensitivity", metrics.sensitivity), ("specificity", metrics.specificity)):
            by_class = dict(zip(run.classes, map(of, parts), strict=True))
            whole[key] = by_class[run.positive] if len(run.classes) == 2 and run.positive else by_class
        return whole

    return shown(lambda part: part.value) | {
        "confusion": metrics.confusion.tolist(),
        "intervals": shown(lambda part: [part.low, part.high]),
        "groups": metrics.groups,
        "auc": dict(zip(run.classes, metrics.auc, strict=False)),
        "brier": metrics.brier,
        "calibration_error": metrics.calibration_error,
    }


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    methods = [
        {"method": each.method, "p_value": each.p_value, "within_noise": each.within_noise}
        | {
            key: {"mean": each.mean(key), "sd": each.deviation(key), "values": values}
            for key, values in each.values.items()
        }
        for each in comparison.contenders
    ]
    target = comparison.target
    whole = comparison.model_dump(include={"headline", "validation", "seeds", "notes"})
    whole |= {"classes": comparison.classes, "positive": comparison.positive}
    whole |= {"target": target.title} if isinstance(target, Quantity) else {}
    return plain_json(whole | {"methods": methods, "seconds": comparison.provenance.seconds})


def plain_json(value: Any) -> Any:
    """With lists for tuples and arrays, and null for the numbers that JSON lacks."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain_json(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
