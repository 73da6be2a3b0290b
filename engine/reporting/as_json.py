"""Runs and comparisons as JSON, for programs."""

import math
from typing import Any

from ..evaluation.comparison import Comparison
from ..results.figures import Figures
from ..evaluation.run import Run
from .summaries import all_findings


def run_json(run: Run) -> dict[str, Any]:
    origin = run.provenance
    summary = {
        "headline": run.headline,
        "kind": run.model.card.kind,
        "method": origin.request.method,
        "classes": run.classes,
        "positive": run.positive,
        **_figures_json(run, run.figures),
        "majority_rate": run.figures and run.figures.majority_rate,
        "untuned_svm": run.untuned and _figures_json(run, run.untuned),
        "selected": run.selected_names,
        "features_used": run.feature_count,
        "selected_frequency": None if run.frequency is None else run.frequency[list(run.selected)].tolist(),
        "parameters": run.parameters,
        "search_score": run.search_score,
        "validation": run.validation,
        "simulated": run.model.card.simulated,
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
    return plain_json(summary | run.details())


def _figures_json(run: Run, figures: Figures | None) -> dict[str, Any]:
    """With two classes, sensitivity and specificity are the positive class's; with more, one for each class."""
    if figures is None:
        return dict.fromkeys(
            ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "confusion", "intervals")
        )

    def shown(of: Any) -> dict[str, Any]:
        whole = {"accuracy": of(figures.accuracy), "balanced_accuracy": of(figures.balanced_accuracy)}
        for key, parts in (("sensitivity", figures.sensitivity), ("specificity", figures.specificity)):
            by_class = dict(zip(run.classes, map(of, parts), strict=True))
            whole[key] = by_class[run.positive] if len(run.classes) == 2 and run.positive else by_class
        return whole

    return shown(lambda part: part.value) | {
        "confusion": figures.confusion.tolist(),
        "intervals": shown(lambda part: [part.low, part.high]),
        "groups": figures.groups,
        "auc": dict(zip(run.classes, figures.auc, strict=False)),
        "brier": figures.brier,
        "calibration_error": figures.calibration_error,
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
    whole = comparison.model_dump(include={"headline", "validation", "classes", "positive", "seeds", "notes"})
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
