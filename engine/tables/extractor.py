"""The columns that a model expects of a table, found by name."""

from collections.abc import Sequence

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from ..data.dataset import Sample
from ..data.labels import listed
from ..data.rows import Extractor, Features
from ..data.text import parse_number
from .matrix import Matrix, TableRows, flag_value

_ALWAYS_TOLERATED = 0.5  # the share of a sample's values that may be missing
_MOST_COMPARED_CLASSES = 100


class TableExtractor(Extractor, tag="table-extractor"):
    names: tuple[str, ...]
    most_missing: float = _ALWAYS_TOLERATED  # more, if the training samples lacked more

    def features(self) -> Features:
        return Features(names=self.names)

    def expects(self) -> str:
        return f"a table with the {len(self.names):,} columns {listed(self.names, 3)}"

    def extract(self, sample: Sample) -> np.ndarray:
        content: TableRows = sample.content
        columns = content.matrix.positions(self.names)
        values = content.values(columns)
        absent = (columns < 0).nonzero()[0]
        if not (len(absent) or np.count_nonzero(np.isnan(values))):
            return values
        if any(self.names[at] not in content.matrix.text for at in absent):
            raise CannotJudgeError(self._lacks(content.matrix, columns))
        # A feature of the model may have passed for an identifier in this table.
        for at in absent:
            values[:, at] = [
                _number(self.names[at], content.matrix.text[self.names[at]][row]) for row in content.rows
            ]
        missing = np.isnan(values).mean(axis=1)
        if missing.min() > self.most_missing:
            raise CannotJudgeError(f"{missing.min():.0%} of its values are missing.")
        return values[missing <= self.most_missing]

    def _lacks(self, matrix: Matrix, columns: np.ndarray) -> str:
        absent = [self.names[at] for at in np.flatnonzero(columns < 0) if self.names[at] not in matrix.text]
        if any(self.names[0] in cells for cells in matrix.text.values()):
            other = "columns" if matrix.reading.samples_in == "rows" else "rows"
            return f"The table was read with its features as samples. Set samples_in to {other}."
        return f"It lacks {len(absent):,} of the model's {len(self.names):,} columns: {listed(absent, 8)}."


def _number(name: str, cell: str) -> float:
    number = parse_number(cell) if (flag := flag_value(cell)) is None else flag
    if number is None:
        raise CannotJudgeError(f"Its {name} is {cell[:40]!r}, which is not a number.")
    return number


def common_extractor(samples: Sequence[Sample]) -> tuple[TableExtractor, list[str]]:
    """The features that all the tables have and that are not empty or constant, and notes on the rest."""
    rows: dict[Matrix, list[Sample]] = {}
    for sample in samples:
        rows.setdefault(sample.content.matrix, []).append(sample)
    first = next(iter(rows)).features
    shared = np.logical_and.reduce([matrix.positions(first) >= 0 for matrix in rows])
    if not shared.any():
        raise InputError("The tables have no column of numbers in common. Train on one table at a time.")
    notes = []
    if any(len(matrix.features) > shared.sum() for matrix in rows):
        notes.append(f"Only the {shared.sum():,} features that all {len(rows)} tables have were used.")
    names = [name for name, kept in zip(first, shared, strict=True) if kept]
    blocks = [
        TableRows(matrix, [row for sample in own for row in sample.content.rows]).values(
            matrix.positions(first)[shared]
        )
        for matrix, own in rows.items()
    ]
    values = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    varies = np.fmin.reduce(values) < np.fmax.reduce(values)
    if not varies.any():
        raise InputError("Every feature is the same in all samples, so there is nothing to learn from.")
    if not varies.all():
        idle = [name for name, kept in zip(names, varies, strict=True) if not kept]
        notes.append(f"Left out for being empty or the same in all samples: {listed(idle)}.")
    labels = [sample.label for own in rows.values() for sample in own for _ in sample.content.rows]
    kept = {name for matrix in rows for name in matrix.reading.kept}
    copies = [at for at in _copies_of_labels(values, labels) if varies[at] and names[at] not in kept]
    if 0 < len(copies) < varies.sum():
        varies[copies] = False
        notes.append(
            f"Left out for only repeating the classes: {listed([names[at] for at in copies])}. "
            "The setting keep brings back a real measurement."
        )
    missing = np.isnan(values)[:, varies].mean(axis=1)
    extractor = TableExtractor(
        names=tuple(name for name, kept in zip(names, varies, strict=True) if kept),
        most_missing=float(missing[missing < 1].max(initial=_ALWAYS_TOLERATED)),
    )
    return extractor, notes


def _copies_of_labels(values: np.ndarray, labels: Sequence[str | None]) -> list[int]:
    """Columns with one value in each class, such as a code for the diagnosis, unless chance could do that."""
    classes = [name for name in dict.fromkeys(labels) if name]
    if not 2 <= len(classes) <= _MOST_COMPARED_CLASSES:
        return []
    column = np.array(labels, dtype=object)
    alike, agreeing = np.ones(values.shape[1], dtype=bool), np.zeros(values.shape[1])
    for name in classes:
        own = values[column == name]
        alike &= np.fmin.reduce(own) == np.fmax.reduce(own)
        agreeing += np.isfinite(own).sum(axis=0) - 1
    # A yes/no column agrees by chance half of the time; allow that once in a hundred tables.
    return np.flatnonzero(alike & (agreeing > np.log2(100 * values.shape[1]))).tolist()
