"""What each caveat's code says, and where it is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..base.words import counted, listed, plural
from ..data.simulated import SIMULATED
from ..evaluation.control import is_worse
from ..evaluation.run import Run
from ..kind import kind_named
from ..pipeline.caveat import Caveat
from ..pipeline.metrics import Metrics
from ..pipeline.model import Target
from ..targets.classification import ClassMetrics
from ..targets.regression import Quantity

type Text = Callable[..., str] | str  # a function gets the run and the caveat's values


@dataclass(frozen=True)
class _Wording:
    text: Text
    in_headline: bool = True
    warning: Text | bool = False  # what the model repeats with every verdict; True for the same text


def across_text(run: Run, column: str) -> str:
    name, target, other = factor_noun(column), run.model.target, run.evaluation.across[column]
    if other is None:
        return _confounded(run, column)
    pooled, worst = other.pooled, other.worst
    if isinstance(target, Quantity):
        text = f"On a new {name}, its RMSE was {_figure(target, pooled)}"
    else:
        text = f"On a new {name}, it was right on {pooled.figure:.0%}"
    if not pooled.beats_chance:
        text += ", no better than chance"
    elif isinstance(worst, ClassMetrics) and is_worse(worst, pooled):
        chance = worst.accuracy.low <= 1 / len(worst.confusion)
        text += f" ({worst.figure:.0%} at worst{', no better than chance' * chance})"
    if other.control:
        text += f", against {_figure(target, other.control)} when trained on as little from every {name}"
    if other.refused > run.evaluation.refused:
        text += f", counting its best guess for {counted(other.refused, run.evaluation.noun)} that it would not judge"
    return text + "."


def factor_noun(title: str) -> str:
    """A column such as "recorded_on" is no noun, so it is quoted. Nor is "the second word of the name"."""
    if title.startswith("the "):
        return noun if (noun := title.removeprefix("the ")).isalpha() else f"batch ({title})"
    return title.casefold() if all(map(str.isalpha, title.split())) else f"'{title}'"


def _figure(target: Target, metrics: Metrics) -> str:
    return target.error_text(metrics.figure) if isinstance(target, Quantity) else f"{metrics.figure:.0%}"


def within_text(run: Run, column: str) -> str:
    within = run.evaluation.confounds[column].within
    assert within
    chance = ", no better than chance" * (within.low <= 1 / len(run.classes))
    samples = plural(run.evaluation.noun)
    return f"Among {samples} of the same {factor_noun(column)}, it was right on {within.value:.0%}{chance}."


def _confounded(run: Run, column: str) -> str:
    name, found = factor_noun(column), run.evaluation.confounds.get(column)
    what = "the class" if run.classes else "the value"
    if found is None:
        return f"A class lies in a single {name}, so {what} and the {name} cannot be told apart."
    alone = f"{found.alone:.0%} right" if run.classes else f"R² {found.alone:.2f}"
    return f"The {name} alone predicts {what} ({alone}), so the two cannot be told apart."


def _refused(run: Run, count: int) -> str:
    how = "counted as not right"
    if not run.classes:
        how = (
            "counted here by its best guess"
            if run.evaluation.design == "folds"
            else "left out of these figures"
        )
    return f"It would not judge {count:,}, {how}."


def _no_groups(run: Run, count: int = 0) -> str:
    who, held = kind_named(run.model.card.kind).group_noun, run.held_out
    if held and 0 < count < len(held.samples):
        samples = counted(count, run.evaluation.noun)
        return f"The {who} is not known for {samples}, so one may be on both sides of the test."
    return f"The data has no ids, so one {who} may be on both sides of the test."


def _too_few_groups(run: Run, classes: tuple[str, ...]) -> str:
    evaluation = run.evaluation
    unit = f"group (by {evaluation.grouping})" if evaluation.grouping else evaluation.noun
    if not run.classes:
        more = f"groups (by {evaluation.grouping})" if evaluation.grouping else plural(evaluation.noun)
        return f"Too few groups to validate, so its error is not known. Add more {more}."
    cause = "no split leaves every class on both sides"
    if classes:
        cause = f"there is only one {unit} for {' and for '.join(classes[:4])}"
    return f"Too few groups to validate, so there is no accuracy: {cause}. Add data or drop the class."


_WORDINGS = {
    "simulated": _Wording(SIMULATED, False, "This model was trained on simulated data."),
    "refused": _Wording(_refused),
    "chance": _Wording(
        lambda run: (
            "That is no better than chance could do."
            if run.classes
            else "That is not clearly better than always giving the mean."
        ),
        warning=lambda run: (
            "This model was no better than chance on unseen data. Do not rely on its verdicts."
            if run.classes
            else "On unseen data, this model was not clearly better than always giving the mean."
        ),
    ),
    "confounded": _Wording(_confounded, warning=True),
    "worse_across": _Wording(across_text, warning=True),
    "no_groups": _Wording(_no_groups),
    "unusable": _Wording(
        lambda run, count: f"{count:,} could not be measured{', counted as not right' * bool(run.classes)}."
    ),
    "label_leak": _Wording(
        lambda run, columns: (
            f"Set aside for nearly repeating the answer: {listed(columns)}. The setting keep brings back a real "
            "measurement."
        )
    ),
    "too_few_groups": _Wording(_too_few_groups, warning="This model was never tested on unseen data."),
    "seen_in_training": _Wording(
        lambda run, count: f"Not counted: {count:,} more that the model was trained on.",
    ),
    "training_unknown": _Wording("This model cannot recognise its training samples, so some may be counted."),
    "unlabelled": _Wording(lambda run, count: f"Not counted: {count:,} with no label that the model knows."),
    "one_patient": _Wording("The result holds for this patient only.", warning=True),
    "few_patients": _Wording(
        "Too few people have events to hold one out, so the result holds for these patients only.",
        warning=True,
    ),
    "event_on_both_sides": _Wording(
        "With so few events, parts of one event were on both sides of the test.", warning=True
    ),
    "no_labels": _Wording(
        "With no labels there is no accuracy.",
        warning="The types come from each recording's back-to-front alpha gradient, and were never checked "
        "against labels.",
    ),
    "one_substance": _Wording(
        "This model names one substance for each spectrum: for mixtures, choose the method 'rules'.",
        warning=True,
    ),
    "no_measured_mixtures": _Wording("It has not been tested on measured mixtures."),
    "edited_rules": _Wording("Some rules were written by hand, perhaps with these counts in view."),
    "redundant_reference": _Wording(
        lambda run, names: (
            f"The amounts are unreliable, since other references repeat or add up to: {listed(names)}. "
            "Give repeats one name, and leave mixtures out."
        ),
        in_headline=False,
        warning=True,
    ),
    "missing_solvent": _Wording(
        "The pure spectra have most of their bands in common. If these are a solvent's, add its spectrum too, "
        "or it will be taken for the components.",
        in_headline=False,
        warning=True,
    ),
}


def caveat_text(run: Run, caveat: Caveat) -> str:
    return _said(_WORDINGS[caveat.code].text, run, caveat.values)


def headline_caveats(run: Run) -> list[tuple[Caveat, str]]:
    return [
        (each, caveat_text(run, each)) for each in run.evaluation.caveats if _WORDINGS[each.code].in_headline
    ]


def verdict_warnings(run: Run) -> tuple[str, ...]:
    """What a trained model repeats with every verdict."""
    wordings = [(_WORDINGS[each.code], each.values) for each in run.evaluation.caveats]
    return tuple(
        _said(own.text if own.warning is True else own.warning, run, values)
        for own, values in wordings
        if own.warning
    )


def _said(text: Text, run: Run, values: dict[str, Any]) -> str:
    return text if isinstance(text, str) else text(run, **values)
