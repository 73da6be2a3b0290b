"""Columns of whole numbers that were read as features, but may number people."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..data.candidates import Candidate, is_named_like_id
from ..data.dataset import Sample
from ..data.joining import MIN_GROUPS
from ..data.thinning import thinned
from .matrix import Matrix, TableRows, number_text

_MAX_COLUMNS = 4000
_AT_EACH_EDGE = 16  # columns; nobody puts an id amid hundreds of measurements


def table_signatures(samples: Sequence[Sample], without: Collection[str]) -> np.ndarray:
    names = [name for name in samples[0].content.matrix.features if name not in without]
    return _first_rows(samples, thinned(names, _MAX_COLUMNS))


def numbered_columns(samples: Sequence[Sample]) -> list[Candidate]:
    """Those with many values, most of which repeat and none of which is common."""
    matrix: Matrix = samples[0].content.matrix
    features = matrix.features
    outer = sorted(range(len(features)), key=lambda at: min(at, len(features) - 0.5 - at))
    names = [features[at] for at in outer[: 2 * _AT_EACH_EDGE] if features[at] not in matrix.reading.kept]
    found = []
    for name, column in zip(names, _first_rows(samples, names).T, strict=True):
        known = column[~np.isnan(column)]
        if (known % 1).any() or 2 * len(known) < len(column):
            continue
        counts = np.unique(known, return_counts=True)[1]
        if len(counts) >= MIN_GROUPS and counts[counts > 1].sum() >= len(known) / 4 >= counts.max():
            values = [number_text(value) or None for value in column.tolist()]
            found.append(Candidate(name, f"the column '{name}'", values, is_column=True, is_feature=True))
    # The test needs other columns to go by.
    return sorted(found, key=lambda each: not is_named_like_id(each.source))[: (len(features) + 1) // 3]


def without_features(samples: Sequence[Sample], names: Sequence[str]) -> list[Sample]:
    rest = {matrix: matrix for matrix in {sample.content.matrix for sample in samples}}
    for name in names:
        rest = {matrix: own.without(name) for matrix, own in rest.items()}
    return [
        replace(each, content=TableRows(rest[each.content.matrix], each.content.rows)) for each in samples
    ]


def _first_rows(samples: Sequence[Sample], names: Sequence[str]) -> np.ndarray:
    places: dict[Matrix, list[int]] = {}
    for at, sample in enumerate(samples):
        places.setdefault(sample.content.matrix, []).append(at)
    X = np.empty((len(samples), len(names)))
    for matrix, own in places.items():
        columns = matrix.positions(names)
        values = matrix.values[np.ix_([samples[at].content.rows[0] for at in own], columns)]
        X[own] = np.where((columns >= 0) & np.isfinite(values), values, np.nan)
    return X
