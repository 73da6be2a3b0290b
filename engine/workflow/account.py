"""What a run says in words: its headline, how it was validated, and what must go with every verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..base.words import counted, plural
from ..evaluation.questions import Across
from ..kind import Kind
from ..results.figures import Figures, Finding
from .problems import Posed

# A drop in balanced accuracy smaller than this is the ordinary scatter between two sets of folds.
_NOTABLY_WORSE = 0.01


@dataclass(frozen=True)
class Account:
    headline: str
    validation: str
    warnings: tuple[str, ...]
    findings: tuple[Finding, ...]


def give_account(
    posed: Posed, kind: Kind, figures: Figures | None, folds: int, across: Mapping[str, Across | None]
) -> Account:
    noun = posed.prepared.noun or kind.noun
    grouping = _grouping(posed)
    warnings = [posed.prepared.caveat] if posed.prepared.caveat else []
    if figures is None:
        problem = posed.problem
        lone = [
            n
            for code, n in enumerate(problem.classes)
            if len(np.unique(problem.groups[problem.y == code])) < 2
        ]
        unit = f"group (by {grouping})" if grouping else noun
        cause = (
            f"there is only one {unit} for {' and for '.join(lone[:4])}"
            if lone
            else "no split leaves every class on both sides"
        )
        headline = (
            f"Too few groups to validate, so there is no accuracy: {cause}. Add data or drop the class."
        )
        return Account(
            headline, "Not validated.", (*warnings, "This model was never tested on unseen data."), ()
        )

    right, total = int(np.trace(figures.confusion)), int(figures.confusion.sum())
    headline = [f"Right on {right:,} of {counted(total, noun)} it had not seen."]
    if not figures.beats_chance:
        headline.append("That is no better than chance could do.")
        warnings.append("This model was no better than chance on unseen data. Do not rely on its verdicts.")
    findings = []
    for column, other in across.items():
        findings.append(_across_finding(column, other))
        if (
            other is None
            or other.pooled.balanced_accuracy.value < figures.balanced_accuracy.value - _NOTABLY_WORSE
        ):
            warnings.append(findings[-1].text)
            headline.append(findings[-1].text)
    headline.append(posed.prepared.caveat)
    if not grouping:
        headline.append(f"The data has no ids, so one {kind.group_noun} may be on both sides of the test.")

    validation = [
        f"Nested {folds}-fold validation: each {noun} was judged by a model whose preparation, scaling, "
        "selection, tuning and calibration never saw it."
    ]
    if grouping:
        validation.append(
            f"{plural(noun).capitalize()} were grouped by {grouping}, and each group kept in one fold."
        )
    if len(posed.problem.rows.X) > total:
        validation.append(f"The parts of each {noun} stayed together.")
    if posed.copies:
        validation.append(f"{counted(posed.copies, 'exact duplicate')} stayed with the original.")
    validation.append(f"Intervals are 95% and count {counted(figures.groups, 'group')}.")
    return Account(" ".join(filter(None, headline)), " ".join(validation), tuple(warnings), tuple(findings))


def _grouping(posed: Posed) -> str:
    if not any(sample.group for sample in posed.problem.rows.samples):
        return ""
    return posed.prepared.dataset.grouping or "the groups given by hand"


def _across_finding(column: str, across: Across | None) -> Finding:
    name = column.casefold()
    key, title = f"across_{name}", f"Across {plural(name)}"
    if across is None:
        text = f"A class lies in a single {name}, so the model may have learned the {name}, not the class."
        return Finding(key=key, title=title, text=text)
    pooled, worst = across.pooled, across.worst
    text = f"On a {name} it had not seen, it was right on {pooled.accuracy.value:.0%}"
    if not pooled.beats_chance:
        text += ", no better than chance"
    elif worst.accuracy.value < pooled.accuracy.value - _NOTABLY_WORSE:
        chance = worst.accuracy.low <= 1 / len(worst.confusion)
        text += f" ({worst.accuracy.value:.0%} at worst{', no better than chance' * chance})"
    values = {"accuracy": pooled.accuracy.value, "balanced_accuracy": pooled.balanced_accuracy.value}
    return Finding(
        key=key, title=title, text=text + ".", values={**values, "worst_accuracy": worst.accuracy.value}
    )
