"""Verdicts as tables and text: the one form that the window, the command line and reports all show."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..data.table import Table
from ..evaluation.batch import Batch
from ..evaluation.run import Run
from ..pipeline.model import Target
from ..pipeline.verdict import CANNOT_JUDGE, Verdict
from ..targets.classification import Classes
from ..targets.regression import QuantityVerdict

DISCLAIMER = "Swarmscope is a research tool, not a medical device."
_NOT_REVIEWED = "not reviewed"


def parameters_text(run: Run) -> str:
    return _named_values(run.parameters, ", ")


def verdicts_table(verdicts: Sequence[Verdict]) -> Table:
    """After the columns that every verdict has come the truth, where known, and each class's probability."""
    extras = [
        ({} if each.truth is None else {"truth": each.truth})
        | {f"probability of {name}": share for name, share in each.probabilities.items()}
        | each.cells()
        | (
            {"group": own.group, "group verdict": own.verdict or CANNOT_JUDGE}
            if (own := each.of_group)
            else {}
        )
        for each in verdicts
    ]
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
    if verdicts and isinstance(verdicts[0], QuantityVerdict):
        return Table(["Sample", "Value", "Remarks"], [[name, value, said] for name, value, _, said in rows])
    return Table(
        ["Sample", "Verdict", *(["Review", "Model"] if reviewed else ["Probability"]), "Remarks"], rows
    )


def group_verdicts_table(batch: Batch) -> Table:
    """One row for each person or specimen. The probability is the mean of their samples'."""
    rows = [
        [
            each.group,
            each.verdict or CANNOT_JUDGE,
            probability_text(each.probability),
            f"{each.judged} of {each.samples}",
        ]
        for each in batch.by_group
    ]
    if not batch.classes:
        return Table(
            ["Group", "Mean value", "Samples judged"], [[name, value, n] for name, value, _, n in rows]
        )
    return Table(["Group", "Verdict", "Mean probability", "Samples judged"], rows)


def model_text(verdict: Verdict) -> str:
    """The model's own result, to stand beside a reviewed one."""
    model = verdict.unreviewed()
    return f"{model.verdict or CANNOT_JUDGE} {probability_text(model.probability)}".strip()


def shared_warnings(verdicts: Sequence[Verdict]) -> list[str]:
    """Those that go with every verdict given, such as the model's own. The others belong beside their sample."""
    given = [each.warnings for each in verdicts if each.verdict is not None]
    return [warning for warning in given[0] if all(warning in own for own in given)] if given else []


def probability_text(probability: float | None) -> str:
    """Rounding never claims certainty."""
    if probability is None:
        return ""
    return ">99%" if probability >= 0.995 else "<1%" if probability < 0.005 else f"{probability:.0%}"


def remarks(verdict: Verdict) -> str:
    """Why it cannot be judged, or else what it holds beyond its class, such as amounts."""
    said = _named_values(verdict.brief_cells(), "; "), _threshold_remark(verdict)
    return verdict.reason or "; ".join(filter(None, said))


def probability_basis(target: Classes) -> str:
    """How common the stated probabilities take the classes to be, as a sentence."""
    if target.prevalence is not None:
        return f"Probabilities assume that {100 * target.prevalence:.4g}% of samples are {target.positive}."
    if target.shares is None:
        return "Probabilities assume that all classes are equally common."
    share = dict(zip(target.classes, target.shares.tolist(), strict=True)).get(target.positive or "")
    example = "" if share is None else f" ({100 * share:.3g}% {target.positive})"
    return f"Probabilities assume that each class is as common as in training{example}."


def prevalence_notes(target: Target) -> list[str]:
    """For verdicts, where the user gave a prevalence."""
    return [probability_basis(target)] if isinstance(target, Classes) and target.prevalence else []


def _threshold_remark(verdict: Verdict) -> str:
    """Why the verdict is not the likeliest class, where the percentages show that."""
    shares = verdict.probabilities
    likeliest = max(shares, key=shares.__getitem__, default="")
    if verdict.verdict not in shares or shares[likeliest] - shares[verdict.verdict] < 0.01:
        return ""
    return f"{likeliest} is likelier, but verdicts go by the cost of a miss, not by how common a class is"


def _named_values(values: Mapping[str, Any], separator: str) -> str:
    texts = {key: f"{value:.4g}" if isinstance(value, float) else value for key, value in values.items()}
    return separator.join(f"{key} {text}" for key, text in texts.items() if text not in (None, ""))
