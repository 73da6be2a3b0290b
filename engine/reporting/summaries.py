"""Verdicts as tables and text: the one form that the window, the command line and reports all show."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..data.table import Table
from ..evaluation.run import Run
from ..pipeline.verdict import CANNOT_JUDGE, Verdict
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
    return verdict.reason or _named_values(verdict.brief_cells(), "; ")


def _named_values(values: Mapping[str, Any], separator: str) -> str:
    texts = {key: f"{value:.4g}" if isinstance(value, float) else value for key, value in values.items()}
    return separator.join(f"{key} {text}" for key, text in texts.items() if text not in (None, ""))
