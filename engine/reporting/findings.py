"""The titled sentences and tables that follow a run's headline."""

import math
from collections.abc import Iterator

from ..base.settings import Value
from ..base.words import counted, plural
from ..eeg.alpha.types import AlphaTypes
from ..eeg.description import describe_length
from ..evaluation.record import LearningCurve, PermutationTest
from ..evaluation.run import Finding, Run
from ..pipeline.metrics import Metrics
from ..pipeline.simple_models import SIMPLE_MODELS
from ..tables.simulate import PlantedGenes
from ..targets.classification import Classes, ClassMetrics
from ..targets.events import EventScore, ScanMetrics
from ..targets.regression import Quantity, QuantityMetrics
from .caveats import across_text, factor_noun, within_text
from .mixtures import mixture_findings
from .summaries import probability_basis

_MUCH_FLAGGED = 0.1  # of the time judged
TELLING_SECONDS = 3600  # a rate per day from less is a guess
_SCORE_TITLES = {
    "true_events": "Marked events",
    "events_found": "Found",
    "false_alarms": "False alarms",
    "false_alarms_per_24h": "False alarms per 24 h",
    "onset_error_seconds": "Onset error (s)",
    "hours_judged": "Hours judged",
}
BASELINE_TITLES = {
    "svm": "Untuned SVM",
    "pls": "Plain PLS",
    "linear-svm": "Linear SVM",
    "lda": "Linear discriminant",
    "threshold": "A threshold on the posterior alpha index",
    "auto": "The automatic method, on its own features",
}


def findings(run: Run) -> tuple[Finding, ...]:
    """Those that are kept with the run."""
    evaluation, found = run.evaluation, []
    if evaluation.scan:
        found.append(_scan(evaluation.scan))
    if len(evaluation.baselines.keys() - SIMPLE_MODELS) > 1:
        found.append(_rivals(run))
    found += [*mixture_findings(run), *_across(run), *_confounds(run)]
    if run.held_out:
        found.append(_refusals(run))
    if isinstance(run.details, AlphaTypes):
        found.append(_alpha_types(run, run.details))
    if isinstance(run.details, PlantedGenes):
        found.append(_planted(run, run.details))
    return tuple(found)


def all_findings(run: Run) -> list[Finding]:
    """The run's own, then its calibration, learning curve and permutation test in words."""
    found, metrics, evaluation = list(run.findings), run.figures, run.evaluation
    if (
        isinstance(metrics, ClassMetrics)
        and isinstance(run.model.target, Classes)
        and metrics.brier is not None
        and metrics.calibration_error is not None
    ):
        text = (
            f"On held-out data, stated probabilities were off by {100 * metrics.calibration_error:.1f} points on "
            f"average (Brier score {metrics.brier:.3f}). {probability_basis(run.model.target)}"
        )
        found.append(Finding(key="calibration", title="Probabilities", text=text))
    if isinstance(metrics, QuantityMetrics) and math.isfinite(metrics.coverage):
        text = f"The 95% prediction intervals held {metrics.coverage:.0%} of the held-out reference values."
        found.append(Finding(key="calibration", title="Prediction intervals", text=text))
    if evaluation.learning_curve:
        found.append(_learning_curve(run, evaluation.learning_curve))
    if evaluation.permutation_test:
        found.append(_permutation_test(evaluation.permutation_test))
    return found


def scan_text(scan: ScanMetrics) -> str:
    score = scan.total
    text = (
        f"Scanning what it had not seen, it found {score.found} of {counted(score.events, 'marked event')}, with "
        f"{counted(score.false_alarms, 'false alarm')} in {describe_length(score.judged_seconds)}"
    )
    if score.judged_seconds >= TELLING_SECONDS:
        text += f" ({score.false_alarms_per_day:.1f} per 24 h)"
    if score.wrongly_flagged_seconds > _MUCH_FLAGGED * score.judged_seconds:
        text += f", but {describe_length(score.wrongly_flagged_seconds)} of what it flagged held no event"
    if (error := score.onset_error) is None:
        return f"{text}."
    if score.found > 1:
        return f"{text}; onsets were off by a median of {error:.1f} s."
    return f"{text}; the onset was {abs(error):.1f} s {'early' if error < 0 else 'late'}."


def _scan(scan: ScanMetrics) -> Finding:
    def cells(score: EventScore) -> list[Value]:
        values = [score.values()[key] for key in _SCORE_TITLES]
        return [round(value, 2) if isinstance(value, float) else value for value in values]

    left = f" To save time, {counted(scan.unscanned, 'more recording')} went unscanned."
    return Finding(
        key="scan",
        title="Events found",
        text=scan_text(scan) + left * (scan.unscanned > 0),
        columns=("Recording", *_SCORE_TITLES.values()),
        rows=tuple((name, *cells(score)) for name, score in scan.recordings.items()),
        values=scan.total.values(),
    )


def _rivals(run: Run) -> Finding:
    """The first baseline stands in the table of figures; these are the method's own."""
    method = run.model.card.method
    rivals = {method: run.figures} | dict(list(run.evaluation.baselines.items())[1:])
    rivals = {
        name: metrics
        for name, metrics in rivals.items()
        if isinstance(metrics, ClassMetrics) and name not in SIMPLE_MODELS
    }
    rows = [
        (BASELINE_TITLES.get(name, "This method"), own.right, str(own.accuracy))
        for name, own in rivals.items()
    ]
    return Finding(
        key="alpha_rivals",
        title="Beside simpler ways",
        text=f"All were tested on the same {plural(run.evaluation.noun)}, in the same folds.",
        columns=("Method", "Right", "Held-out accuracy"),
        rows=tuple(rows),
        values={name: metrics.figure for name, metrics in rivals.items()},
    )


def _across(run: Run) -> Iterator[Finding]:
    for column, other in run.evaluation.across.items():
        name, text = column.casefold(), across_text(run, column)
        values: dict[str, Value] = {}
        if other:
            figure, merit = ("accuracy", "balanced_accuracy") if run.classes else ("rmse", "r2")
            values = {
                figure: other.pooled.figure,
                merit: other.pooled.merit,
                f"worst_{figure}": other.worst.figure,
            }
            values["refused"] = other.refused
        yield Finding(key=f"across_{name}", title=f"On a new {factor_noun(column)}", text=text, values=values)


def _confounds(run: Run) -> Iterator[Finding]:
    for column, found in run.evaluation.confounds.items():
        name, values = (
            factor_noun(column),
            {"alone": found.alone, "within": found.within and found.within.value},
        )
        alone = f"a balanced accuracy of {found.alone:.0%}" if run.classes else f"an R² of {found.alone:.2f}"
        text = f"Knowing only the {name} gives {alone}. "
        if found.within:
            text += within_text(run, column)
        elif run.classes:
            text += f"No {name} holds every class, so measure all classes in the same way."
        yield Finding(
            key=f"confound_{column.casefold()}", title=f"The {name} alone", text=text.strip(), values=values
        )


def best_simple(run: Run) -> tuple[str, Metrics] | None:
    """It is picked by its held-out figure, which flatters it a little."""
    tried = [(name, metrics) for name, metrics in run.evaluation.baselines.items() if name in SIMPLE_MODELS]
    return max(tried, key=lambda each: each[1].merit, default=None)


def _refusals(run: Run) -> Finding:
    assert run.held_out
    count, total = run.evaluation.refused, len(run.held_out.samples)
    samples = counted(total, f"held-out {run.evaluation.noun}")
    return Finding(
        key="unfamiliar",
        title="Cannot judge",
        text=f'The model answers "cannot judge" for {count:,} of {samples}.',
        columns=("Sample", "Reason") if count else (),
        rows=tuple(run.held_out.reasons.items()),
        values={"share": count / total},
    )


def _alpha_types(run: Run, types: AlphaTypes) -> Finding:
    cells = zip(types.names, types.types.tolist(), types.back.tolist(), types.front.tolist(), strict=True)
    return Finding(
        key="alpha_types",
        title="Alpha type of each recording",
        text="The types come from each recording's back-to-front alpha gradient.",
        columns=("Recording", "Type", "Alpha index at the back (%)", "At the front (%)"),
        rows=tuple((name, run.classes[code], back, front) for name, code, back, front in cells),
        values=dict(zip(run.classes, run.class_counts, strict=True)),
    )


def _learning_curve(run: Run, curve: LearningCurve) -> Finding:
    target = run.model.target
    shown = target.error_text if isinstance(target, Quantity) else "{:.1%}".format
    text = f"Held-out {'accuracy' if run.classes else 'RMSE'} as the training set grows."
    columns, values = {"This method": curve.tuned}, {}
    if curve.untuned:
        columns = {BASELINE_TITLES[next(iter(run.evaluation.baselines))]: curve.untuned} | columns
    if curve.untuned and run.classes:
        values["mean_gain"] = gain = (sum(curve.tuned) - sum(curve.untuned)) / len(curve.sizes)
        text += f" Tuning made {100 * gain:+.1f} points on average."
    if len(curve.sizes) == 1:
        text += " There is too little data to train on less."
    return Finding(
        key="learning_curve",
        title="Learning curve",
        text=text,
        columns=("Training size", *columns),
        rows=tuple(
            (size, *map(shown, own)) for size, *own in zip(curve.sizes, *columns.values(), strict=True)
        ),
        values=values,
    )


def _permutation_test(test: PermutationTest) -> Finding:
    as_good = round(test.p_value * (len(test.shuffled) + 1)) - 1
    text = f"{as_good} of {len(test.shuffled)} runs on shuffled labels did as well (p = {test.p_value:.3g})."
    return Finding(
        key="permutation_test", title="Could it be luck?", text=text, values={"p_value": test.p_value}
    )


def _planted(run: Run, genes: PlantedGenes) -> Finding:
    """A model that keeps every gene is judged by its most important ones."""
    planted, selected, names = genes.names, run.selected_names, run.features.names
    features, ranked = len(names), list(selected) != list(names)
    rank = {name: place for place, name in enumerate(selected, 1)}
    found = sum(name in rank for name in planted)
    leading = sum(rank.get(name, features + 1) <= len(planted) for name in planted)
    if not planted:
        text = "Nothing was planted in this simulated noise: whatever genes were chosen fit by chance alone."
    elif not ranked:
        found, rank = 0, {}
        text = (
            f"This method uses all {features:,} simulated genes alike, so it names none of the planted ones."
        )
    elif len(selected) == features:
        found = leading
        text = (
            f"This method keeps all {features:,} simulated genes. Its {len(planted)} most important include "
            f"{found} of the {len(planted)} planted ones."
        )
    else:
        text = (
            f"Found {found} of the {len(planted)} planted genes, among {len(selected):,} chosen from "
            f"{features:,} simulated ones."
        )
    in_order = sorted(planted, key=lambda name: rank.get(name, features + 1))
    return Finding(
        key="planted_genes",
        title="Planted genes",
        text=text,
        columns=("Planted gene", "Place among the chosen") if planted else (),
        rows=tuple((name, rank.get(name, "not chosen")) for name in in_order),
        values={"planted": len(planted), "found": found, "chosen": len(selected)},
    )
