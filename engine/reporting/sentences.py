"""A run's and a comparison's headline, and how they were validated."""

import math

from ..base.settings import Value
from ..base.words import counted, joined, plural
from ..data.simulated import SIMULATED
from ..eeg.alpha.types import MIN_GRADIENT, AlphaTypes
from ..evaluation.comparison import Comparison
from ..evaluation.expectation import expectation
from ..evaluation.run import Run
from ..kind import kind_named
from ..pipeline.metrics import Metrics
from ..pipeline.model import Target
from ..raman.rules.details import RuleDetails
from ..targets.classification import ClassMetrics
from ..targets.mixture import Counts, MixtureMetrics
from ..targets.regression import Quantity, QuantityMetrics
from .caveats import across_text, factor_noun, headline_caveats, verdict_warnings, within_text
from .findings import findings, scan_text


def worded(run: Run) -> Run:
    """The run with its sentences made anew. A trained model's card repeats them."""
    evaluation = run.evaluation
    run = run.replace(headline=_headline(run), validation=_validation(run), findings=findings(run))
    if evaluation.design == "outside":
        return run.replace(warnings=run.model.card.warnings)
    card = run.model.card.replace(
        headline=run.headline,
        warnings=verdict_warnings(run),
        metrics=run.figures,
        by_group=None if evaluation.scan else evaluation.by_group,
    )
    return run.replace(model=run.model.replace(card=card), warnings=card.warnings)


def figure_text(target: Target, metrics: Metrics) -> str:
    """The figure that a user reads first, with no name."""
    return target.error_text(metrics.figure) if isinstance(target, Quantity) else f"{metrics.figure:.1%}"


def features_sentence(run: Run) -> str:
    total, listed = len(run.features.names), len(run.selected)
    if run.evaluation.design == "outside":
        return f"The model leans most on these {listed:,} of {counted(total, 'feature')}."
    share = "all" if run.feature_count == total else f"{run.feature_count:,} of"
    those = f"these {listed:,}" if listed > 1 else "this one"
    leading = f", above all {those}" if listed < run.feature_count else ""
    return f"The model uses {share} {counted(total, 'feature')}{leading}."


def _headline(run: Run) -> str:
    """It opens with what to expect tomorrow: events found, or the figure across or within batches if that is lower."""
    evaluation, expected, outcome = run.evaluation, expectation(run.evaluation), _outcome(run)
    caveats, lead = headline_caveats(run), []
    if evaluation.scan:
        lead = [scan_text(evaluation.scan)]
    elif expected and expected.basis != "unseen":
        lead = [(across_text if expected.basis == "across" else within_text)(run, expected.factor)]
        lead += [text for each, text in caveats if each.code == "confounded"]
        outcome = f"With every {factor_noun(expected.factor)} mixed: {outcome[0].lower()}{outcome[1:]}"
    counts = [text for each, text in caveats if each.code in ("refused", "unusable")]
    parts = [
        SIMULATED * evaluation.has("simulated"),
        *lead,
        outcome,
        _own_result(run),
        *counts,
        _by_group(run),
    ]
    return " ".join(dict.fromkeys(filter(None, (*parts, *(text for _, text in caveats)))))


def _outcome(run: Run) -> str:
    metrics, target, details = run.figures, run.model.target, run.details
    samples = counted(len(run.held_out.samples) if run.held_out else 0, run.evaluation.noun)
    if isinstance(strict := run.evaluation.strict, ClassMetrics):
        return f"Right on {strict.right:,} of {counted(sum(strict.counts), run.evaluation.noun)} it had not seen."
    if isinstance(metrics, QuantityMetrics) and isinstance(target, Quantity):
        if not metrics.count:
            return f"None of the {samples} could be judged."
        fit = f" and R² {metrics.r2:.3f}" if math.isfinite(metrics.r2) else ""
        return (
            f"Predicts {target.title} with a typical error (RMSE) of {target.error_text(metrics.rmse)}{fit}, on "
            f"{counted(metrics.count, run.evaluation.noun)} it had not seen."
        )
    if isinstance(metrics, MixtureMetrics):
        counts, unseen = (
            Counts.pooled(metrics.counts),
            " it had not seen" * (not run.evaluation.has("edited_rules")),
        )
        return (
            f"Right on {counts.right:,} of {counts.total:,} present-or-absent decisions in {samples}{unseen}."
        )
    if isinstance(details, RuleDetails):
        counts = Counts.pooled(details.synthetic)
        return (
            f"Right on {counts.right:,} of {counts.total:,} present-or-absent decisions in "
            f"{details.synthetic[0].total:,} synthetic mixtures."
        )
    if isinstance(details, AlphaTypes):
        tally = [f"{count} {name}" for name, count in zip(run.classes, run.class_counts, strict=True)]
        return f"Sorted {counted(len(details.names), 'recording')} without labels: {joined(tally[::-1])}."
    return ""


def _by_group(run: Run) -> str:
    pooled, target, who = (
        run.evaluation.by_group,
        run.model.target,
        kind_named(run.model.card.kind).group_noun,
    )
    if isinstance(pooled, ClassMetrics) and run.evaluation.scan is None:
        return f"With one verdict for each {who}, it was right on {pooled.right:,} of {sum(pooled.counts):,}."
    if isinstance(pooled, QuantityMetrics) and pooled.count:
        return f"With the mean for each {who}, the RMSE was {figure_text(target, pooled)}."
    return ""


def _own_result(run: Run) -> str:
    """On outside data, the figure that the model came with."""
    target, own = run.model.target, run.model.card.metrics
    if run.evaluation.design != "outside" or own is None or run.figures is None:
        return ""
    if isinstance(target, Quantity):
        return f"Its own validation gave an RMSE of {figure_text(target, own)}."
    return f"That is {figure_text(target, run.figures)}; its own validation gave {figure_text(target, own)}."


def _validation(run: Run) -> str:
    evaluation, noun, held = run.evaluation, run.evaluation.noun, run.held_out
    if isinstance(run.details, AlphaTypes):
        return (
            f"Not validated. A recording is called organised when its alpha index is {MIN_GRADIENT} points or more "
            "higher at the back than at the front."
        )
    if held is None or evaluation.metrics is None:
        synthetic = " Counts on synthetic mixtures are no accuracy on measured data."
        return "Not validated." + synthetic * isinstance(run.details, RuleDetails)
    if evaluation.design == "folds":
        sentences = [
            f"Nested {held.folds.max() + 1}-fold validation: each {noun} was judged by a model whose preparation, "
            "scaling, selection, tuning, calibration and checks never saw it."
        ]
    else:
        sentences = [
            f"The {plural(noun)} took no part in training, and the saved model judged each as it does in use."
        ]
    if evaluation.grouping:
        whole = ", and each group kept in one fold" * (evaluation.design == "folds")
        sentences.append(f"{plural(noun).capitalize()} were grouped by {evaluation.grouping}{whole}.")
    if evaluation.design == "folds":
        sentences += [f"The parts of each {noun} stayed together."] * evaluation.has_parts
        if evaluation.copies:
            sentences.append(f"{counted(evaluation.copies, 'exact duplicate')} stayed with the original.")
    return " ".join(
        [*sentences, f"Intervals are 95% and count {counted(evaluation.metrics.groups, 'group')}."]
    )


def worded_comparison(comparison: Comparison, leading: Run, budget: Value) -> Comparison:
    """`leading` is one of the leader's runs."""
    best, target = comparison.leader, comparison.target
    others = [each for each in comparison.contenders if each is not best]
    if isinstance(target, Quantity):
        sentences = [f"{best.method} has the lowest held-out RMSE, {target.error_text(best.mean('rmse'))}."]
    else:
        sentences = [
            f"{best.method} has the highest held-out balanced accuracy, {best.mean('balanced_accuracy'):.1%}."
        ]
    if close := [each.method for each in others if each.within_noise]:
        sentences.append(f"Its lead over {joined(close)} is within noise.")
    if behind := [each.method for each in others if not each.within_noise]:
        sentences.append(f"It is clearly ahead of {joined(behind)}.")
    limit = f", and searches at most {budget} candidates" * bool(budget)
    return comparison.replace(
        headline=" ".join([SIMULATED] * leading.model.card.simulated + sentences),
        validation=f"{leading.validation} All methods had the same folds{limit}. Figures are the mean ± SD over "
        f"{counted(len(comparison.seeds), 'seed')}. Differences get a sign-flip test over groups.",
    )
