"""Which columns of the training tables become a model's features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.words import listed
from ..data.dataset import Dataset, Sample
from ..data.labels import class_of_label
from ..data.quantities import parse_quantity
from ..evaluation.plan import Plan, Prepared
from ..pipeline.caveat import caveat
from ..pipeline.novelty import NoveltyCheck
from ..targets.classification import Classes
from .extractor import ALWAYS_TOLERATED, TableExtractor
from .gaps import GapCheck
from .leaks import class_leaks, quantity_leaks
from .matrix import Matrix, TableRows, without_features

_MAX_COMPARED_CLASSES = 100
_BLOCK_VALUES = 2**18
# A copy of the label shows in a part of a large table as well.
_MIN_PROBED_ROWS, _MAX_PROBED_VALUES = 200, 2**21


def prepare_tables(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    """With the features that all the tables have and that are not empty, constant or a copy of the label."""
    samples = dataset.samples
    names, notes = _varying_features(samples, monitor)
    wanted = {name for matrix in _matrices(samples) for name in matrix.reading.kept}
    leaks = tuple(name for name in _leaks(dataset, names, plan, monitor) if name not in wanted)
    caveats = ()
    if len(leaks) == len(names):
        raise InputError(
            f"Its only features nearly repeat the label: {listed(leaks)}. If they are real measurements, "
            "name them in the setting keep."
        )
    if leaks:
        caveats = (caveat("label_leak", columns=leaks),)
        # They leave the samples too, or their blanks would still count as a way of measuring.
        samples, names = without_features(samples, leaks), [name for name in names if name not in leaks]
    most_missing = ALWAYS_TOLERATED
    for block in _blocks(samples, names, monitor):
        missing = np.isnan(block).mean(axis=1)
        most_missing = float(missing[missing < 1].max(initial=most_missing))
    matrix = samples[0].content.matrix
    width = len(matrix.features) + matrix.set_aside
    extractor = TableExtractor(names=tuple(names), most_missing=most_missing, width=width)
    dataset, checks = replace(dataset, samples=samples), (NoveltyCheck, GapCheck)
    return Prepared(dataset, extractor, notes=tuple(notes), caveats=caveats, checks=checks)


def _matrices(samples: Sequence[Sample]) -> list[Matrix]:
    return list(dict.fromkeys(sample.content.matrix for sample in samples))


def _varying_features(samples: Sequence[Sample], monitor: Monitor) -> tuple[list[str], list[str]]:
    """With notes on the rest."""
    matrices = _matrices(samples)
    first = matrices[0].features
    shared = np.logical_and.reduce([matrix.positions(first) >= 0 for matrix in matrices])
    if not shared.any():
        raise InputError("The tables have no column of numbers in common. Train on one table at a time.")
    notes = []
    if any(len(matrix.features) > shared.sum() for matrix in matrices):
        notes.append(f"Only the {shared.sum():,} features that all {len(matrices)} tables have were used.")
    names = [name for name, kept in zip(first, shared, strict=True) if kept]
    low, high = np.full((2, len(names)), np.nan)
    for block in _blocks(samples, names, monitor):
        low, high = np.fmin(low, np.fmin.reduce(block)), np.fmax(high, np.fmax.reduce(block))
    varies = low < high
    if not varies.any():
        raise InputError("Every feature is the same in all samples, so there is nothing to learn from.")
    if not varies.all():
        idle = [name for name, kept in zip(names, varies, strict=True) if not kept]
        notes.append(f"Left out for being empty or the same in all samples: {listed(idle)}.")
    return [name for name, kept in zip(names, varies, strict=True) if kept], notes


def _leaks(dataset: Dataset, names: Sequence[str], plan: Plan, monitor: Monitor) -> list[str]:
    """Judged by one row of each sample, since replicates are no further evidence."""
    labels, for_classes = list(dataset.label_counts()), plan.target == Classes.name
    if for_classes:
        truth = class_of_label(plan.request.classes, labels)
    else:
        truth = {label: parsed[0] for label in labels if (parsed := parse_quantity(label))}
    samples = [sample for sample in dataset.samples if sample.label in truth]
    if not samples or (for_classes and len(set(truth.values())) > _MAX_COMPARED_CLASSES):
        return []
    most = max(_MIN_PROBED_ROWS, _MAX_PROBED_VALUES // len(names))
    if len(samples) > most:
        samples = [samples[at] for at in np.random.default_rng(0).choice(len(samples), most, replace=False)]
    by_matrix: dict[Matrix, list[Sample]] = {}
    for sample in samples:
        by_matrix.setdefault(sample.content.matrix, []).append(sample)
    X = np.vstack(
        [
            TableRows(matrix, [sample.content.rows[0] for sample in own]).values(matrix.positions(names))
            for matrix, own in by_matrix.items()
        ]
    )
    y = np.array([truth[sample.label or ""] for own in by_matrix.values() for sample in own])
    monitor.check()
    with np.errstate(all="ignore"):  # a table may hold numbers whose squares overflow
        found = class_leaks(X, np.unique(y, return_inverse=True)[1]) if for_classes else quantity_leaks(X, y)
    return [names[at] for at in found]


def _blocks(samples: Sequence[Sample], names: Sequence[str], monitor: Monitor) -> Iterator[np.ndarray]:
    """The named columns, a few rows at a time."""
    rows: dict[Matrix, list[int]] = {}
    for sample in samples:
        rows.setdefault(sample.content.matrix, []).extend(sample.content.rows)
    step = max(1, _BLOCK_VALUES // len(names))
    for matrix, own in rows.items():
        for start in range(0, len(own), step):
            monitor.check()
            yield TableRows(matrix, own[start : start + step]).values(matrix.positions(names))
