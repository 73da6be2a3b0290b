"""From the samples' labels to a target: classes, or a quantity."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.settings import build_settings
from ..base.words import listed
from ..data.dataset import Dataset, LeftOut, ReadOptions
from ..data.labels import class_named, class_of_label, holds_classes
from ..data.quantities import is_continuous, parse_quantity, same_unit
from ..evaluation.plan import Plan, Prepared, Truth
from ..evaluation.settings import RunSettings
from ..io.columns import BATCH_NAMES, GROUP_NAMES, find_column, split_unit
from ..kind import kind_named
from ..pipeline.model import Model, Target
from ..targets.classification import NO_ANSWER, Classes
from ..targets.regression import Quantity
from .labelling import plain_labels, with_plain_labels

MAX_CLASSES = 100


def keep_classes(dataset: Dataset, plan: Plan) -> Dataset:
    """Without the samples whose label the request drops, and with a quantity's values as plain numbers."""
    if plan.target == Quantity.name:
        dataset = with_plain_labels(dataset)
    if not plan.request.classes:
        return dataset
    labels = list(kind_named(dataset.kind).labels(dataset))
    dropped = set(labels) - set(class_of_label(plan.request.classes, labels))
    return replace(
        dataset, samples=tuple(sample for sample in dataset.samples if sample.label not in dropped)
    )


def label_classes(dataset: Dataset, prepared: Prepared, plan: Plan) -> dict[str, str]:
    """The class of each label that the request keeps."""
    labels = sorted({*kind_named(dataset.kind).labels(dataset), *prepared.dataset.label_counts()})
    return class_of_label(plan.request.classes, labels)


def require_labels(dataset: Dataset) -> None:
    kind = kind_named(dataset.kind)
    if not kind.labels(dataset):
        raise InputError(
            f"No {kind.noun} has a label. Put the files of each class in a subfolder, add a labels.csv with the "
            f"columns file and label, or name the column that holds the classes.{_other_labels(dataset)}"
        )


def make_target(dataset: Dataset, prepared: Prepared, plan: Plan) -> Target:
    require_labels(dataset)
    target = _quantity(dataset, plan) if plan.target == Quantity.name else _classes(dataset, prepared, plan)
    return at_prevalence(target, plan.run_settings.prevalence)


def at_prevalence(target: Target, prevalence: float | None) -> Target:
    if prevalence is None:
        return target
    if not isinstance(target, Classes):
        raise InputError(f"A {target.name} has no probabilities, so prevalence cannot be set.")
    return target.at_prevalence(prevalence)


def take_prevalence(model: Model, options: Any, answers: dict[str, Any]) -> tuple[Model, Any, dict[str, Any]]:
    """The model at the prevalence that these arguments give, and the rest of them, which are for reading."""
    answers, given = dict(answers), None
    if isinstance(options, ReadOptions):
        settings = dict(options.settings)
        given = settings.pop("prevalence", None)
        options = options.replace(settings=settings)
    prevalence = build_settings(RunSettings, {"prevalence": answers.pop("prevalence", given)}).prevalence
    return model.replace(target=at_prevalence(model.target, prevalence)), options, answers


def truth_of(target: Target, dataset: Dataset) -> tuple[Truth, list[LeftOut]]:
    """What the labels say in the target's terms, and the samples whose label says nothing."""
    assert isinstance(target, Classes | Quantity)
    labels = [sample.label for sample in dataset.samples]
    if isinstance(target, Classes):
        y, problem = target.codes(labels), "is none of the model's classes"
        if (y == NO_ANSWER).any():  # a class such as "1,000" may have been learned as "1000"
            with suppress(InputError):
                y = np.where(y == NO_ANSWER, target.codes(plain_labels(dataset)), y)
        usable = y != NO_ANSWER
    else:
        try:
            labels = plain_labels(dataset)
        except InputError as error:  # new samples still get their verdicts
            return Truth(target, {}), [LeftOut(name=each.name, reason=str(error)) for each in dataset.samples]
        # Under the heading that the model was trained on, brackets say nothing new.
        unit, column = unit_of(target), dataset.label_column * (dataset.label_column != target.column)
        value = {label: _value(label, unit, column) for label in set(labels)}
        y = np.array([value[label] for label in labels], dtype=float)
        problem = f"is not a number{f' in {unit}' * bool(unit)}"
        usable = ~np.isnan(y)
    known, left_out = {}, []
    for sample, own, use in zip(dataset.samples, y.tolist(), usable.tolist(), strict=True):
        if use:
            known[sample] = own
        else:
            reason = f"Its label, {sample.label}, {problem}." if sample.label else "It has no label."
            left_out.append(LeftOut(name=sample.name, reason=reason))
    return Truth(target, known), left_out


def unit_of(target: Quantity) -> str:
    """From its training values, or else from the heading above them."""
    return target.unit or split_unit(target.column)[1]


def label_unit(label: str, column: str) -> str:
    """Its own, or else that of its column. Empty if it is no number."""
    parsed = parse_quantity(label)
    return (parsed[1] or split_unit(column)[1]) if parsed else ""


def _value(label: str | None, unit: str, column: str) -> float:
    """NaN if it is no number, or in another unit. A number without one is in the model's."""
    if not (label and (parsed := parse_quantity(label))):
        return math.nan
    own = label_unit(label, column)
    return parsed[0] if not (own and unit) or same_unit(own, unit) else math.nan


def _classes(dataset: Dataset, prepared: Prepared, plan: Plan) -> Classes:
    class_of, labels = label_classes(dataset, prepared, plan), prepared.dataset.label_counts()
    present = {class_of[label] for label in labels if label in class_of}
    classes = tuple(name for name in dict.fromkeys(class_of.values()) if name in present)
    _check_classes(sorted(classes), len(prepared.dataset.samples), dataset)
    chosen, cost = plan.request.positive, plan.run_settings.miss_cost
    positive = kind_named(dataset.kind).positive(classes) if chosen is None else class_named(chosen, classes)
    if cost != 1 and positive is None:
        raise InputError(
            f"A cost of a miss needs the class to detect. Name it with --positive, or beside Train: {listed(classes)}."
        )
    target = Classes(
        classes=classes,
        column=dataset.label_column,
        costs=np.array([cost if name == positive else 1.0 for name in classes]),
        positive=positive,
        merged={label: name for label, name in class_of.items() if plan.request.classes and name in present},
    )
    return prepared.classes_target(target) if prepared.classes_target else target


def _quantity(dataset: Dataset, plan: Plan) -> Quantity:
    request, title = plan.request, dataset.label_column or "the label"
    if request.classes or request.positive or plan.run_settings.miss_cost != 1:
        raise InputError(
            "A quantity has no classes to merge, to detect or to give a cost. Leave those options out, or set "
            "predict=classes."
        )
    counts = dataset.label_counts()
    parsed = {label: own for label in counts if (own := parse_quantity(label))}
    if 2 * sum(counts[label] for label in parsed) < sum(counts.values()):
        raise InputError(
            f"A quantity needs labels that are numbers, but these are {listed(list(counts), 5)}."
        )
    units = list(dict.fromkeys(unit for _, unit in parsed.values() if unit))
    if len(units) > 1:
        raise InputError(
            f"The values of {title} are in several units: {listed(units)}. Give them all in one."
        )
    if len({value for value, _ in parsed.values()}) < 2:
        raise InputError(f"All values of {title} are the same, so there is nothing to learn.")
    if not all(math.isfinite(value * value) for value, _ in parsed.values()):
        raise InputError(f"Some values of {title} are too large to compute with. Give them in a larger unit.")
    return Quantity(column=dataset.label_column, unit="".join(units))


def _other_labels(dataset: Dataset) -> str:
    columns: dict[str, list[str]] = {}
    for sample in dataset.samples:
        for name, cell in sample.columns.items():
            columns.setdefault(name, []).append(cell)
    free = {
        name: own for name, own in columns.items() if not find_column([name], (*GROUP_NAMES, *BATCH_NAMES))
    }
    numbers = [name for name, cells in free.items() if is_continuous(Counter(filter(None, cells)))]
    names = [name for name, cells in free.items() if holds_classes(cells) and name not in numbers]
    hint = f" These could be the label column: {listed(names, 6)}." * bool(names)
    return hint + f" These could be predicted as a quantity, with --target: {listed(numbers, 6)}." * bool(
        numbers
    )


def _check_classes(classes: list[str], samples: int, dataset: Dataset) -> None:
    if len(classes) < 2:
        hint = _other_labels(dataset) if len(dataset.label_counts()) < 2 else ""
        raise InputError(
            f"Training needs at least two classes, but there is only one: {listed(classes)}.{hint}"
        )
    if len(classes) > MAX_CLASSES or (samples > 20 and len(classes) > 0.8 * samples):
        raise InputError(
            f"There are {len(classes):,} different labels for {samples:,} samples ({listed(classes, 4)}), so they "
            f"look like names or measurements. Choose a column of at most {MAX_CLASSES} classes, or merge labels."
        )
