"""From a data set and a plan to rows with classes and groups."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.words import listed
from ..data.columns import BATCH_NAMES, GROUP_NAMES, find_column
from ..data.dataset import Dataset, LeftOut
from ..data.groups import number_groups
from ..data.labels import class_of_label, holds_classes, positive_class
from ..data.rows import Rows, extract_rows
from ..evaluation.nested import Problem
from ..evaluation.recipes import Kitchen
from ..kind import Plan, Prepared, kind_named

if TYPE_CHECKING:
    from ..estimators.base import Learner

MOST_CLASSES = 100


@dataclass(frozen=True)
class Posed:
    problem: Problem
    prepared: Prepared
    positive: str | None
    copies: int  # samples that repeat another exactly
    excluded: tuple[LeftOut, ...]


def keep_classes(dataset: Dataset, plan: Plan) -> Dataset:
    """Without the samples whose label the request drops."""
    if not plan.request.classes:
        return dataset
    labels = list(kind_named(dataset.kind).labels(dataset))
    dropped = set(labels) - set(class_of_label(plan.request.classes, labels))
    return replace(
        dataset, samples=tuple(sample for sample in dataset.samples if sample.label not in dropped)
    )


def prepare(dataset: Dataset, plan: Plan, monitor: Monitor) -> tuple[Prepared, dict[str, str]]:
    """The samples in their kind's common form, and the class of each label that the request keeps."""
    kind = kind_named(dataset.kind)
    prepared = kind.prepare(keep_classes(dataset, plan), plan, monitor)
    labels = sorted({*kind.labels(dataset), *prepared.dataset.label_counts()})
    return prepared, class_of_label(plan.request.classes, labels)


def pose(dataset: Dataset, plan: Plan, monitor: Monitor) -> Posed:
    kind = kind_named(dataset.kind)
    if not kind.labels(dataset):
        raise InputError(
            f"No {kind.noun} has a label. Put the files of each class in a subfolder, add a labels.csv with the "
            f"columns file and label, or name the column that holds the classes.{_other_labels(dataset)}"
        )
    preparing, extracting = monitor.split(1, 3)
    prepared, class_of = prepare(dataset, plan, preparing)
    samples = prepared.dataset.samples
    present = {class_of[sample.label] for sample in samples if sample.label in class_of}
    _check_classes(sorted(present), len(samples), dataset)
    rows = extract_rows(
        prepared.extractor, [s for s in samples if s.label in class_of], plan.jobs, extracting
    )
    names = [class_of[sample.label or ""] for sample in rows.samples]
    classes = tuple(name for name in dict.fromkeys(class_of.values()) if name in present)
    _check_rows(rows, classes, Counter(names), class_of)

    positive = positive_class(classes, plan.request.positive)
    if plan.run_settings.miss_cost != 1 and positive is None:
        raise InputError("With more than two classes, a cost of a miss needs a positive class to be named.")
    monitor.check()
    groups, copies = number_groups([sample.group for sample in rows.samples], rows.X, rows.sample_of)
    monitor.check()
    code = {name: index for index, name in enumerate(classes)}
    problem = Problem(
        rows=rows,
        y=np.array([code[name] for name in names]),
        groups=groups,
        classes=classes,
        costs=np.array([plan.run_settings.miss_cost if name == positive else 1.0 for name in classes]),
        extractor=prepared.extractor,
        kitchen=Kitchen(rows.X, prepared.extractor.preprocessors(), groups[rows.sample_of]),
        learner=lambda seed, jobs: _learner(plan, seed, jobs),
        seed=plan.request.seed,
        jobs=plan.jobs,
    )
    excluded = (
        *prepared.excluded,
        *(LeftOut(name=sample.name, reason="It has no label.") for sample in samples if sample.label is None),
        *rows.left_out,
    )
    return Posed(problem, prepared, positive, copies, excluded)


def _learner(plan: Plan, seed: int, jobs: int) -> "Learner":
    if plan.method.learner is None:
        raise InputError(f"The method {plan.method.name!r} cannot be used on this data.")
    return plan.method.learner()(plan.method_settings, seed, jobs)


def _other_labels(dataset: Dataset) -> str:
    columns: dict[str, list[str]] = {}
    for sample in dataset.samples:
        for name, cell in sample.columns.items():
            columns.setdefault(name, []).append(cell)
    names = [name for name, cells in columns.items() if holds_classes(cells)]
    names = [name for name in names if not find_column([name], (*GROUP_NAMES, *BATCH_NAMES))]
    return f" These could be the label column: {listed(names, 6)}." if names else ""


def _check_classes(classes: list[str], samples: int, dataset: Dataset) -> None:
    if len(classes) < 2:
        hint = _other_labels(dataset) if len(dataset.label_counts()) < 2 else ""
        raise InputError(
            f"Training needs at least two classes, but there is only one: {listed(classes)}.{hint}"
        )
    if len(classes) > MOST_CLASSES or (samples > 20 and len(classes) > 0.8 * samples):
        raise InputError(
            f"There are {len(classes):,} different labels for {samples:,} samples ({listed(classes, 4)}), so they "
            f"look like names or measurements. Choose a column of at most {MOST_CLASSES} classes, or merge labels."
        )


def _check_rows(rows: Rows, classes: tuple[str, ...], counts: Counter[str], class_of: dict[str, str]) -> None:
    for name in classes:
        if not counts[name]:
            sample, reason = next(pair for pair in rows.refused if class_of[pair[0].label or ""] == name)
            raise InputError(f"No sample of the class {name!r} can be used. {sample.name}: {reason}")
    if not (_varies(rows.X[:100]) or _varies(rows.X)):
        raise InputError("Every feature is constant or missing, so nothing tells the classes apart.")


def _varies(X: np.ndarray) -> bool:
    finite = np.isfinite(X)
    return bool(
        (X.max(axis=0, where=finite, initial=-np.inf) > X.min(axis=0, where=finite, initial=np.inf)).any()
    )
