"""Columns of whole numbers that were read as features, but may number people."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..data.candidates import Candidate, is_named_like_id
from ..data.dataset import Sample
from ..data.joining import MIN_GROUPS, MIN_IN_CLASS
from ..data.names import MAX_ENDINGS
from ..data.thinning import thinned
from .matrix import Matrix, TableRows, number_text

_MAX_COLUMNS = 4000
_MAX_LOOKED_AT = 32  # columns, from the edges inward; nobody puts an id amid hundreds of counts
_PROBED_ROWS = 20


def table_signatures(samples: Sequence[Sample], without: Collection[str]) -> np.ndarray:
    names = [name for name in samples[0].content.matrix.features if name not in without]
    return _first_rows(samples, thinned(names, _MAX_COLUMNS))


def numbered_columns(samples: Sequence[Sample]) -> list[Candidate]:
    """Those whose values mostly repeat while none is common, as they are or without a last digit that counts takes."""
    matrix: Matrix = samples[0].content.matrix
    features, probed = matrix.features, matrix.values[:: max(1, len(matrix.values) // _PROBED_ROWS)]
    is_short = _is_whole(10 * np.nan_to_num(probed, posinf=0, neginf=0)).all(axis=0)
    outer = sorted(np.flatnonzero(is_short).tolist(), key=lambda at: min(at, len(features) - 0.5 - at))
    names = [features[at] for at in outer[:_MAX_LOOKED_AT] if features[at] not in matrix.reading.kept]
    labels, found = [each.label for each in samples], []
    for name, column in zip(names, _first_rows(samples, names).T, strict=True):
        known = column[~np.isnan(column)]
        if 2 * len(known) < len(column):
            continue
        digits = known if _is_whole(known).all() else 10 * known
        if not _is_whole(digits).all():
            continue
        is_part = len(set(known)) == len(known) and len(set(digits.round() % 10)) <= MAX_ENDINGS
        if is_part:
            column = column // (10 if digits is known else 1)
        elif digits is not known:
            continue
        counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
        values = [number_text(value) or None for value in column.tolist()]
        # A person's age also repeats, but then people of different classes share it.
        is_pure = len({pair for pair in zip(values, labels, strict=True) if pair[0]}) == len(counts)
        fewest = 2 * MIN_IN_CLASS if is_pure else MIN_GROUPS
        if len(counts) >= fewest and counts[counts > 1].sum() >= len(known) / 4 >= counts.max():
            found.append(
                Candidate(
                    name,
                    "all but the last digit of " * is_part + f"the column '{name}'",
                    values,
                    is_column=True,
                    is_part=is_part,
                    is_number=True,
                    names_people=is_pure or is_part or name.casefold().endswith("id"),
                )
            )
    # The test needs other columns to go by.
    found.sort(key=lambda each: (not is_named_like_id(each.source), not each.names_people))
    return found[: (len(features) + 1) // 3]


def _is_whole(values: np.ndarray) -> np.ndarray:
    return np.abs(values - values.round()) < 1e-6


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
