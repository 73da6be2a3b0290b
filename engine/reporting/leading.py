"""The few figures that a result leads with. The first is the one to expect on new data."""

import math
from typing import NamedTuple

from ..base.words import plural
from ..eeg.description import describe_length
from ..evaluation.expectation import Expectation, expectation
from ..evaluation.run import Run
from ..kind import kind_named
from ..pipeline.metrics import Estimate, Metrics
from ..targets.classification import ClassMetrics
from ..targets.events import EventScore
from ..targets.mixture import MixtureMetrics
from ..targets.regression import Quantity, QuantityMetrics, rounded
from .caveats import factor_noun
from .findings import BASELINE_TITLES, TELLING_SECONDS
from .sentences import figure_text

MAX_FIGURES = 6


class Figure(NamedTuple):
    key: str
    title: str
    value: str
    interval: str
    meaning: str
    leads: bool = False


def leading_figures(run: Run) -> list[Figure]:
    """Empty if the run was not tested."""
    metrics, target, expected = run.figures, run.model.target, expectation(run.evaluation)
    if metrics is None or expected is None or (isinstance(metrics, QuantityMetrics) and not metrics.count):
        return []
    if scan := run.evaluation.scan:
        first = [*_events(scan.total), _plain(run, "Accuracy on windows", "Not a count of events")]
    else:
        first = _expected(run, expected) + _by_group(run)
    if isinstance(metrics, QuantityMetrics) and isinstance(target, Quantity):
        return (first + _of_quantity(target, metrics))[:MAX_FIGURES]
    assert isinstance(metrics, ClassMetrics | MixtureMetrics)
    each = "Every class" if isinstance(metrics, ClassMetrics) else "Present and absent"
    balanced = _share("balanced", "Balanced accuracy", metrics.balanced_accuracy, f"{each} counting equally")
    rest = (
        _of_classes(run, metrics, MAX_FIGURES - len(first) - 1) if isinstance(metrics, ClassMetrics) else []
    )
    return [*first, balanced, *rest][:MAX_FIGURES]


def expected_text(run: Run) -> str:
    """The leading figures in one cell of a table."""
    lead = [each for each in leading_figures(run) if each.leads]
    return "; ".join(
        f"{each.title}: {each.value}" + f" ({each.interval})" * bool(each.interval) for each in lead
    )


def _expected(run: Run, expected: Expectation) -> list[Figure]:
    evaluation, name = run.evaluation, factor_noun(expected.factor)
    measure = "Accuracy" if run.classes else "Typical error (RMSE)"
    if expected.basis == "unseen":
        lead = _plain(run, measure, _plain_meaning(run))._replace(key="expected", leads=True)
        assert run.figures
        title = "If it had to answer" if evaluation.unusable is None else "Of those measured"
        lenient = _of(
            run,
            "plain",
            title,
            run.figures,
            "With a guess where it would not judge" * bool(evaluation.refused),
        )
        return [lead, *[lenient] * (lenient.value != lead.value)]
    if expected.basis == "within":
        assert expected.share
        meaning = "The figure to expect, with classes counting equally"
        lead = _share("expected", f"Accuracy within one {name}", expected.share, meaning)
    else:
        across = evaluation.across[expected.factor]
        assert across
        meaning = "The figure to expect on new data"
        lead = _of(run, "expected", f"{measure} on a new {name}", across.pooled, meaning)
    return [
        lead._replace(leads=True),
        _plain(run, f"Every {name} mixed", "Too hopeful, as are those that follow"),
    ]


def _plain_meaning(run: Run) -> str:
    evaluation, target = run.evaluation, run.model.target
    if confounds := [each.values["column"] for each in evaluation.caveats if each.code == "confounded"]:
        return f"It may only have learned the {factor_noun(str(confounds[0]))}"
    if evaluation.design == "outside":
        own = run.model.card.metrics
        return f"Its own validation: {figure_text(target, own)}" if own else "On these files"
    if not run.classes:
        for name, own in evaluation.baselines.items():
            return f"The figure to expect. {BASELINE_TITLES[name]}: {figure_text(target, own)}"
    if evaluation.has("no_groups"):
        return f"The figure to expect, if no {kind_named(run.model.card.kind).group_noun} was measured twice"
    return f"The figure to expect on new {plural(evaluation.noun)}"


def _plain(run: Run, title: str, meaning: str) -> Figure:
    """Held out, with a sample that got no answer as not right."""
    metrics = run.evaluation.strict or run.figures
    assert metrics
    return _of(run, "plain", title, metrics, meaning)


def _by_group(run: Run) -> list[Figure]:
    pooled, who = run.evaluation.by_group, kind_named(run.model.card.kind).group_noun
    if isinstance(pooled, ClassMetrics):
        meaning = f"One verdict each: {pooled.right:,} of {sum(pooled.counts):,} right"
        return [_of(run, "by_group", f"Accuracy per {who}", pooled, meaning)]
    if isinstance(pooled, QuantityMetrics) and pooled.count:
        return [_of(run, "by_group", f"RMSE per {who}", pooled, f"From the mean for each {who}")]
    return []


def _events(score: EventScore) -> list[Figure]:
    judged = f"In {describe_length(score.judged_seconds)}"
    if score.judged_seconds >= TELLING_SECONDS:
        judged += f", or {score.false_alarms_per_day:.1f} per 24 h"
    found = f"{score.found:,} of {score.events:,}"
    return [
        Figure("events_found", "Events found", found, "", "In signal that it had not seen", True),
        Figure("false_alarms", "False alarms", f"{score.false_alarms:,}", "", judged, True),
    ]


def _of_classes(run: Run, metrics: ClassMetrics, room: int) -> list[Figure]:
    figures = []
    if positive := run.positive:
        code = run.classes.index(positive)
        if metrics.counts[code]:
            meaning = f"Share of {positive} that it found"
            figures.append(_share("sensitivity", "Sensitivity", metrics.sensitivity[code], meaning))
        if metrics.counts[code] < sum(metrics.counts):
            meaning = f"Share of the rest not called {positive}"
            figures.append(_share("specificity", "Specificity", metrics.specificity[code], meaning))
        return figures
    recalls = {name: metrics.sensitivity[at] for at, name in enumerate(run.classes) if metrics.counts[at]}
    if len(recalls) > room:
        worst = min(recalls, key=lambda name: recalls[name].value)
        return [_share("recall", f"Lowest recall: {worst}", recalls[worst], "The table has each class's")]
    return [
        _share("recall", f"Recall: {name}", own, f"Share of {name} that it found")
        for name, own in recalls.items()
    ]


def _of_quantity(target: Quantity, metrics: QuantityMetrics) -> list[Figure]:
    r2 = " to ".join(f"{end:.3f}" for end in metrics.r2_interval) * math.isfinite(metrics.rmse_interval[0])
    bias = target.text(metrics.bias, metrics.rmse / 10)
    figures = [
        Figure("r2", "R²", f"{metrics.r2:.3f}", r2, "1 is perfect; 0 is always the mean"),
        Figure("bias", "Bias", bias, "", "Mean of predicted less reference"),
        Figure("coverage", "Coverage", f"{metrics.coverage:.0%}", "", "References within their 95% interval"),
    ]
    return [each for each in figures if math.isfinite(getattr(metrics, each.key))]


def _of(run: Run, key: str, title: str, metrics: Metrics, meaning: str) -> Figure:
    """The accuracy or the RMSE."""
    if isinstance(metrics, QuantityMetrics):
        ends = [rounded(end, metrics.rmse / 10) for end in metrics.rmse_interval if math.isfinite(end)]
        return Figure(key, title, figure_text(run.model.target, metrics), " to ".join(ends), meaning)
    if isinstance(metrics, ClassMetrics | MixtureMetrics):
        return _share(key, title, metrics.accuracy, meaning)
    return Figure(
        key, title, figure_text(run.model.target, metrics), "", meaning
    )  # an old run kept no interval


def _share(key: str, title: str, estimate: Estimate, meaning: str) -> Figure:
    return Figure(key, title, f"{estimate.value:.1%}", f"{estimate.low:.1%} to {estimate.high:.1%}", meaning)
