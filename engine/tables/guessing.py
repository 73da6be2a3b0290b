"""Classes for tables that have no label column, label sheet or class folders."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..data.dataset import Dataset, Sample
from ..data.labels import could_name_class, uniform_labels
from ..io.columns import find_column, fold_text
from .matrix import TableRows
from .recognition import stem_of
from .roles import CLASS_LIKE_NAMES

_NUMBERED_CLASS = re.compile(r"class|stage|grade|type")


def with_guessed_labels(dataset: Dataset) -> Dataset:
    """From a column named like classes, else from the file names, else from the one column that could be."""
    readings = [sample.content.matrix.reading for sample in dataset.samples]
    if len(dataset.label_counts()) > 1 or not all(each.label_guessed for each in readings):
        return dataset
    columns = {each.label_column or "" for each in readings}
    is_named = all(find_column([column], CLASS_LIKE_NAMES) for column in columns)
    if not is_named and (names := _file_classes(dataset)):
        note = "The classes were taken from the file names, since no column is named like a label."
        return _labelled(dataset, (names[sample.path] for sample in dataset.samples), note)
    if "" in columns:
        return dataset
    labels = [
        sample.columns[each.label_column] for sample, each in zip(dataset.samples, readings, strict=True)
    ]
    note = f"The classes were taken from {readings[0].label_column!r}, since nothing is named like a label."
    return _labelled(replace(dataset, samples=_without_label_feature(dataset.samples)), labels, note)


def _file_classes(dataset: Dataset) -> dict[Path, str]:
    """Each table's name, if all hold several samples and are no mere parts, such as plate1 and plate2."""
    sizes = Counter(sample.path for sample in dataset.samples)
    names = {path: stem_of(dataset.shown.get(path, path)) for path in sizes}
    folded = set(map(fold_text, names.values()))
    words = {re.sub(r"[\W\d_]|copy", "", name) for name in folded}
    differ = len(words) == len(folded) or all(map(_NUMBERED_CLASS.match, words))
    several = len(folded) > 1 and min(sizes.values()) > 1
    return names if several and differ and all(map(could_name_class, folded)) else {}


def _without_label_feature(samples: Sequence[Sample]) -> tuple[Sample, ...]:
    matrices = {sample.content.matrix for sample in samples}
    rest = {matrix: matrix.without(matrix.reading.label_column) for matrix in matrices}
    return tuple(
        replace(sample, content=TableRows(rest[sample.content.matrix], sample.content.rows))
        for sample in samples
    )


def _labelled(dataset: Dataset, labels: Iterable[str], note: str) -> Dataset:
    pairs = zip(dataset.samples, uniform_labels(labels), strict=True)
    samples = tuple(replace(sample, label=label) for sample, label in pairs)
    return replace(dataset, samples=samples, notes=(note, *dataset.notes))
