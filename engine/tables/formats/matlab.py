"""MATLAB files: the largest matrix is the data, and vectors of a matching length describe it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.words import listed
from ...data.labels import holds_classes
from ...io.columns import LABEL_NAMES, column_key, find_column
from ...io.limits import MAX_VALUES, refuse_oversize
from ...io.matlab import read_variables
from ..matrix import RawTable, number_text, numbered_features, raw_table
from ..orientation import FEATURE_HEADING
from ..roles import likely_label
from ..settings import TableSettings

_LABEL_VARIABLES = ("y", "gnd", *LABEL_NAMES, "classes", "grp", "group")


def read_matlab(path: Path, settings: TableSettings) -> RawTable:
    variables = dict(_flattened(read_variables(path, MAX_VALUES)))
    matrices = {
        name: value for name, value in variables.items() if value.ndim == 2 and value.dtype.kind in "biuf"
    }
    if not matrices:
        raise InputError("It holds no matrix of numbers. A MATLAB table must first be saved with writetable.")
    chosen = settings.sheet or max(matrices, key=lambda name: matrices[name].size)
    if chosen not in matrices:
        raise InputError(f"There is no matrix {chosen!r}. The matrices are: {listed(list(matrices))}.")
    refuse_oversize(*matrices[chosen].shape)  # one inside a struct has not been counted
    values = matrices[chosen].astype(float)
    vectors = {
        name.rpartition(".")[2]: _cells(value)
        for name, value in variables.items()
        if value.ndim == 1 and len(value) in values.shape
    }
    label = find_column(vectors, _LABEL_VARIABLES) or likely_label(vectors, any_will_do=False)
    features = next((name for name in vectors if FEATURE_HEADING.match(column_key(name))), None)
    if settings.samples_in:
        in_columns = settings.samples_in == "columns"
    elif label:
        in_columns = len(vectors[label]) != len(values)
    else:
        in_columns = features is not None and len(vectors[features]) != values.shape[1]
    values = values.T if in_columns else values

    across = [name for name, cells in vectors.items() if len(cells) == values.shape[1] != len(values)]
    features = features or next((name for name in across if not holds_classes(vectors[name])), None)
    names = (
        vectors[features]
        if features and len(vectors[features]) == values.shape[1]
        else numbered_features(values.shape[1])
    )
    text = {name: cells for name, cells in vectors.items() if len(cells) == len(values) and name != features}
    table = raw_table("MATLAB", "columns" if in_columns else "rows", text, names, values)
    return replace(
        table, label=label if label in text else None, choices={"sheet": chosen}, sheets=list(matrices)
    )


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, value in variables.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif hasattr(value, "toarray"):
            refuse_oversize(*value.shape)
            try:
                value.check_format(full_check=True)  # a wrong index would be written past the array's end
            except ValueError:
                raise InputError(f"The sparse matrix {name} is damaged.") from None
            yield prefix + name, value.toarray()
        elif isinstance(value, np.ndarray) or (isinstance(value, list) and all(map(np.isscalar, value))):
            yield prefix + name, np.asarray(value)


def _cells(vector: np.ndarray) -> list[str]:
    numeric = vector.dtype.kind in "biuf"
    return [number_text(item) if numeric else str(item).strip() for item in vector.tolist()]
