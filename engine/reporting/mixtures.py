"""Mixture rules and their counts, in tables and as JSON."""

from collections.abc import Iterator
from typing import Any

from ..base.words import counted
from ..evaluation.run import Finding, Run
from ..raman.rules.details import RuleDetails
from ..raman.rules.predictor import RulePredictor
from ..targets.mixture import Counts, MixtureMetrics

COUNT_TITLES = ("True positives", "False negatives", "False positives", "True negatives")


def limit_text(limit: float | None) -> str:
    return "not reached" if limit is None else f"{limit:.1%}" if limit >= 0.01 else f"{limit:.2%}"


def mixture_findings(run: Run) -> Iterator[Finding]:
    predictor, metrics, details = run.model.predictor, run.figures, run.details
    if not isinstance(predictor, RulePredictor):
        return
    if predictor.rules:
        yield Finding(
            key="formulas",
            title="Rules",
            text="A component is present when its formula holds. I(a..b) is the mean intensity from a to b cm⁻¹"
            + (
                "."
                if predictor.on_raw_spectra
                else ", without the background and at the references' strength."
            ),
            columns=("Component", "Rule"),
            rows=tuple(
                (rule.component, rule.formula() + " (by hand)" * rule.by_hand) for rule in predictor.rules
            ),
        )
    if isinstance(metrics, MixtureMetrics) and run.held_out:
        scores, accuracy = (
            zip(run.classes, metrics.counts, metrics.amount_errors, strict=True),
            metrics.accuracy,
        )
        yield Finding(
            key="measured_counts",
            title="Counts on measured mixtures",
            text=f"{accuracy} of the decisions on {counted(len(run.held_out.samples), 'measured mixture')} were right.",
            columns=("Component", *COUNT_TITLES, "Not judged", "Amount error (RMS)"),
            rows=tuple(
                (name, *counts.cells, counts.total - sum(counts.cells), error and round(error, 4))
                for name, counts, error in scores
                if counts.total
            ),
            values={"accuracy": accuracy.value, "low": accuracy.low, "high": accuracy.high},
        )
    if isinstance(details, RuleDetails):
        how = "with other amounts, noise, gain, shifts and backgrounds"
        if predictor.on_raw_spectra:
            how = "on another grid of concentrations and without noise"
        limits = zip(run.classes, details.synthetic, details.detection_limits, strict=True)
        yield Finding(
            key="synthetic_counts",
            title="Counts on synthetic mixtures",
            text=f"On {details.synthetic[0].total:,} test mixtures that were computed from the references, {how}. "
            "They are no accuracy on measured data. The detection limit is the amount, as a share of the pure "
            "reference, that is found in 95% of them.",
            columns=("Component", *COUNT_TITLES, "Detection limit"),
            rows=tuple((name, *counts.cells, limit_text(limit)) for name, counts, limit in limits),
        )


def mixture_json(run: Run) -> dict[str, Any]:
    """Rules that were edited with the measured counts in view have no held-out accuracy."""
    predictor, metrics, details = run.model.predictor, run.figures, run.details
    if not isinstance(predictor, RulePredictor):
        return {}
    rules: dict[str, dict[str, Any]] = {
        name: {"measured": None, "amount_error": None} for name in run.classes
    }
    summary: dict[str, Any] = {"rules": rules}
    for rule in predictor.rules:
        rules[rule.component] |= {"formula": rule.formula()} | rule.model_dump(
            include={"terms", "threshold", "by_hand"}
        )
    if isinstance(details, RuleDetails):
        for own, counts, limit in zip(
            rules.values(), details.synthetic, details.detection_limits, strict=True
        ):
            own |= {"synthetic": counts.model_dump(), "detection_limit": limit}
        summary |= _pooled("synthetic", Counts.pooled(details.synthetic))
    if isinstance(metrics, MixtureMetrics):
        for own, counts, error in zip(rules.values(), metrics.counts, metrics.amount_errors, strict=True):
            own |= {"measured": counts.model_dump() if counts.total else None, "amount_error": error}
        summary |= _pooled("measured", Counts.pooled(metrics.counts))
        if not run.evaluation.has("edited_rules"):
            summary |= {"accuracy": metrics.figure, "balanced_accuracy": metrics.merit}
    return summary


def _pooled(name: str, counts: Counts) -> dict[str, Any]:
    return {f"{name}_accuracy": counts.right / counts.total, f"{name}_confusion": counts.confusion}
