"""Which columns of the training tables become a model's features."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.words import listed
from ..data.dataset import Sample
from .extractor import ALWAYS_TOLERATED, TableExtractor
from .matrix import Matrix, TableRows

_MOST_COMPARED_CLASSES = 100
_BLOCK_VALUES = 2**18


def common_extractor(samples: Sequence[Sample], monitor: Monitor) -> tuple[TableExtractor, list[str]]:
    """The features that all the tables have and that are not empty or constant, and notes on the rest."""
    matrices: list[Matrix] = list(dict.fromkeys(sample.content.matrix for sample in samples))
    first = matrices[0].features
    shared = np.logical_and.reduce([matrix.positions(first) >= 0 for matrix in matrices])
    if not shared.any():
        raise InputError("The tables have no column of numbers in common. Train on one table at a time.")
    notes = []
    if any(len(matrix.features) > shared.sum() for matrix in matrices):
        notes.append(f"Only the {shared.sum():,} features that all {len(matrices)} tables have were used.")
    names = [name for name, kept in zip(first, shared, strict=True) if kept]

    # Row 0 is for samples without a class.
    classes = [label for label in dict.fromkeys(sample.label for sample in samples) if label]
    code = {label: at for at, label in enumerate(classes, 1) if len(classes) <= _MOST_COMPARED_CLASSES}
    low, high = np.full((2, 1 + len(code), len(names)), np.nan)
    counts = np.zeros(low.shape, np.intp)
    for at, block in _blocks(samples, code, names, monitor):
        low[at], high[at] = np.fmin(low[at], np.fmin.reduce(block)), np.fmax(high[at], np.fmax.reduce(block))
        counts[at] += len(block) - np.isnan(block).sum(axis=0)

    varies = np.fmin.reduce(low) < np.fmax.reduce(high)
    if not varies.any():
        raise InputError("Every feature is the same in all samples, so there is nothing to learn from.")
    if not varies.all():
        idle = [name for name, kept in zip(names, varies, strict=True) if not kept]
        notes.append(f"Left out for being empty or the same in all samples: {listed(idle)}.")
    wanted = {name for matrix in matrices for name in matrix.reading.kept}
    copies = [
        at
        for at in _copies_of_labels(low[1:], high[1:], counts[1:])
        if varies[at] and names[at] not in wanted
    ]
    if 0 < len(copies) < varies.sum():
        varies[copies] = False
        notes.append(
            f"Left out for only repeating the classes: {listed([names[at] for at in copies])}. "
            "The setting keep brings back a real measurement."
        )
    features = tuple(name for name, kept in zip(names, varies, strict=True) if kept)
    most_missing = ALWAYS_TOLERATED
    if counts.sum(axis=0)[varies].min() < sum(len(sample.content.rows) for sample in samples):
        for _, block in _blocks(samples, {}, features, monitor):
            missing = np.isnan(block).mean(axis=1)
            most_missing = float(missing[missing < 1].max(initial=most_missing))
    return TableExtractor(names=features, most_missing=most_missing, width=len(names)), notes


def _blocks(
    samples: Sequence[Sample], code: dict[str, int], names: Sequence[str], monitor: Monitor
) -> Iterator[tuple[int, np.ndarray]]:
    """The named columns, a few rows of one class at a time, each block with the class's code or 0."""
    rows: dict[tuple[Matrix, int], list[int]] = {}
    for sample in samples:
        rows.setdefault((sample.content.matrix, code.get(sample.label or "", 0)), []).extend(
            sample.content.rows
        )
    step = max(1, _BLOCK_VALUES // len(names))
    for (matrix, at), own in rows.items():
        for start in range(0, len(own), step):
            monitor.check()
            yield at, TableRows(matrix, own[start : start + step]).values(matrix.positions(names))


def _copies_of_labels(low: np.ndarray, high: np.ndarray, counts: np.ndarray) -> list[int]:
    """Columns with one value in each class, such as a code for the diagnosis, unless chance could do that.

    The arrays are classes x columns.
    """
    # A yes/no column agrees by chance half of the time; allow that once in a hundred tables.
    beyond_chance = (counts - 1).sum(axis=0) > np.log2(100 * low.shape[1])
    return np.flatnonzero((low == high).all(axis=0) & beyond_chance).tolist() if len(low) > 1 else []
