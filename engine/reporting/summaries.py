"""Results as tables and sentences: the one form that the window, the command line and reports all show."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..data.table import Table
from ..evaluation.comparison import MEASURES, Comparison
from ..results.figures import Estimate, Figures, Finding
from ..evaluation.run import Run
from ..pipeline.verdict import CANNOT_JUDGE, Verdict

DISCLAIMER = "Swarmscope is a research tool, not a medical device."
_NOT_REVIEWED = "not reviewed"


def figures_table(run: Run) -> Table:
    """Held-out figures with their intervals, beside the two baselines."""
    if run.figures is None:
        return Table(["Held out"], [])

    def column(figures: Figures | None) -> list[Estimate | str]:
        if figures is None:
            return [""] * len(titles)
        by_class = [part for code in codes for part in (figures.sensitivity[code], figures.specificity[code])]
        return [figures.accuracy, figures.balanced_accuracy, *by_class]

    codes = run.reported_codes
    titles = ["Accuracy", "Balanced accuracy"]
    titles += [f"{title} ({run.classes[code]})" for code in codes for title in ("Sensitivity", "Specificity")]
    majority = [f"{run.figures.majority_rate:.1%}", f"{1 / len(run.classes):.1%}", *[""] * (len(titles) - 2)]
    rows = zip(titles, map(str, column(run.figures)), map(str, column(run.untuned)), majority, strict=True)
    return Table(["Held out", "This model (95% interval)", "Untuned SVM", "Commonest class"], list(rows))


def confusion_table(classes: Sequence[str], figures: Figures) -> Table:
    rows = [[name, *counts] for name, counts in zip(classes, figures.confusion.tolist(), strict=True)]
    return Table(["True class \\ verdict", *classes], rows)


def features_table(run: Run) -> Table:
    """The final model's features, most important first, with how steadily the folds chose them."""
    if run.frequency is None:
        return Table(["Feature"], [[name] for name in run.selected_names])
    rows = [[run.features.names[column], f"{run.frequency[column]:.0%}"] for column in run.selected]
    return Table(["Feature", "Chosen in folds"], rows)


def held_out_table(run: Run) -> Table:
    columns = ["sample", "class", "verdict", "fold", *(f"probability of {name}" for name in run.classes)]
    if (held := run.held_out) is None:
        return Table(columns, [])
    answers = zip(
        held.samples,
        held.truth,
        held.predicted,
        held.folds.tolist(),
        held.probabilities.tolist(),
        strict=True,
    )
    return Table(
        columns,
        [
            [name, run.classes[truth], run.classes[said], fold + 1, *odds]
            for name, truth, said, fold, odds in answers
        ],
    )


def parameters_text(run: Run) -> str:
    return _named_values(run.parameters, ", ")


def all_findings(run: Run) -> list[Finding]:
    """The run's own, then its calibration, learning curve and permutation test in words."""
    findings = list(run.findings)
    if run.figures and run.figures.brier is not None and run.figures.calibration_error is not None:
        text = (
            f"On held-out data, stated probabilities were off by {100 * run.figures.calibration_error:.1f} points on "
            f"average (Brier score {run.figures.brier:.3f}). They assume that all classes are equally common."
        )
        findings.append(Finding(key="calibration", title="Probabilities", text=text))
    if curve := run.learning_curve:
        points = list(zip(curve.sizes, curve.untuned, curve.tuned, strict=True))
        gain = 100 * sum(tuned - untuned for _, untuned, tuned in points) / len(points)
        findings.append(
            Finding(
                key="learning_curve",
                title="Learning curve",
                text=f"Held-out accuracy as the training set grows. Tuning made {gain:+.1f} points on average.",
                columns=("Training size", "Untuned SVM", "This method"),
                rows=tuple((size, f"{untuned:.1%}", f"{tuned:.1%}") for size, untuned, tuned in points),
                values={"mean_gain": gain / 100},
            )
        )
    if test := run.permutation_test:
        as_good = round(test.p_value * (len(test.shuffled) + 1)) - 1
        text = (
            f"{as_good} of {len(test.shuffled)} runs on shuffled labels did as well (p = {test.p_value:.3g})."
        )
        findings.append(
            Finding(
                key="permutation_test", title="Could it be luck?", text=text, values={"p_value": test.p_value}
            )
        )
    return findings


def verdicts_table(verdicts: Sequence[Verdict]) -> Table:
    extras = [verdict.cells() for verdict in verdicts]
    titles = list(dict.fromkeys(title for cells in extras for title in cells))
    reviewed = any(verdict.review_state for verdict in verdicts)

    def beside(verdict: Verdict) -> list[Any]:
        model = verdict.unreviewed()
        return [verdict.review_state or _NOT_REVIEWED, model.verdict or CANNOT_JUDGE, model.probability]

    rows = [
        [
            v.path,
            v.sample,
            v.verdict or CANNOT_JUDGE,
            v.probability,
            *(beside(v) if reviewed else ()),
            v.reason,
            *map(cells.get, titles),
            " ".join(v.warnings),
        ]
        for v, cells in zip(verdicts, extras, strict=True)
    ]
    review = ["review state", "model verdict", "model probability"] * reviewed
    return Table(["path", "sample", "verdict", "probability", *review, "reason", *titles, "warnings"], rows)


def brief_verdicts_table(verdicts: Sequence[Verdict]) -> Table:
    """For reading rather than for computing with. Show `shared_warnings` beside it."""
    shared, reviewed = shared_warnings(verdicts), any(each.review_state for each in verdicts)
    rows = []
    for each in verdicts:
        said = " · ".join(filter(None, (remarks(each), *(own for own in each.warnings if own not in shared))))
        beside = [probability_text(each.probability)]
        if reviewed:
            beside = [each.review_state or _NOT_REVIEWED, model_text(each)]
        rows.append([each.sample, each.verdict or CANNOT_JUDGE, *beside, said])
    return Table(
        ["Sample", "Verdict", *(["Review", "Model"] if reviewed else ["Probability"]), "Remarks"], rows
    )


def model_text(verdict: Verdict) -> str:
    """The model's own result, to stand beside a reviewed one."""
    model = verdict.unreviewed()
    return f"{model.verdict or CANNOT_JUDGE} {probability_text(model.probability)}".strip()


def shared_warnings(verdicts: Sequence[Verdict]) -> list[str]:
    """Those that go with every verdict given, such as the model's own. The others belong beside their sample."""
    given = [each.warnings for each in verdicts if each.verdict is not None]
    return [warning for warning in given[0] if all(warning in own for own in given)] if given else []


def comparison_table(comparison: Comparison) -> Table:
    """Mean ± SD over the seeds. The search score is there to be held against the accuracy."""
    formats = {"features": "{:.1f} ± {:.1f}", "seconds": "{:.1f} ± {:.1f}", "search_score": "{:.3f} ± {:.3f}"}
    target = comparison.positive or "mean of classes"
    titles = [
        f"{title} ({target})" if key in ("sensitivity", "specificity") else title
        for key, title in MEASURES.items()
    ]
    rows = []
    for each in comparison.contenders:
        cells = [
            formats.get(key, "{:.1%} ± {:.1%}").format(each.mean(key), each.deviation(key))
            if key in each.values
            else ""
            for key in MEASURES
        ]
        standing = "within noise" if each.within_noise else "behind"
        rows.append(
            [each.method, *cells, "best" if each.p_value is None else f"{standing} (p = {each.p_value:.2g})"]
        )
    return Table(["Method", *titles, "Against the best"], rows)


def probability_text(probability: float | None) -> str:
    """Rounding never claims certainty."""
    if probability is None:
        return ""
    return ">99%" if probability >= 0.995 else "<1%" if probability < 0.005 else f"{probability:.0%}"


def remarks(verdict: Verdict) -> str:
    """Why it cannot be judged, or else what it holds beyond its class, such as amounts."""
    return verdict.reason or _named_values(verdict.brief_cells(), "; ")


def _named_values(values: Mapping[str, Any], separator: str) -> str:
    texts = {key: f"{value:.4g}" if isinstance(value, float) else value for key, value in values.items()}
    return separator.join(f"{key} {text}" for key, text in texts.items() if text not in (None, ""))
