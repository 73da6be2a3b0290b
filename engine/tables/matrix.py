"""A table in memory: as its format gives it, and once its columns have their roles."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..data.dataset import Sample
from ..io.columns import fold_text
from ..io.text import is_missing

MAX_ROWS = 1_000_000
_FLAGS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


@dataclass(frozen=True, eq=False)
class RawTable:
    """Named columns with one cell for each sample, however the file lays them out."""

    format: str
    samples_in: str
    names: Sequence[str]
    text_columns: Collection[int]
    cells: Callable[[int], list[str]]  # a column as written
    numbers: Callable[[Sequence[int]], np.ndarray]  # samples x those columns
    label: str | None = None  # the column that the format itself declares to be the classes
    comments: Sequence[str] = ()
    notes: Sequence[str] = ()
    choices: Mapping[str, str] = field(default_factory=dict)  # the separator, sheet and the like, as read
    sheets: Sequence[str] = ()  # all that the file has
    text_is_annotation: bool = True  # the format keeps it apart from the measurements


def raw_table(
    format: str,
    samples_in: str,
    text: Mapping[str, Sequence[str]],
    features: Sequence[str],
    values: np.ndarray,
) -> RawTable:
    """Text columns, followed by samples x features."""
    columns = list(text.values())

    def cells(column: int) -> list[str]:
        if column < len(columns):
            return list(columns[column])
        return [number_text(value) for value in values[:, column - len(columns)].tolist()]

    def numbers(wanted: Sequence[int]) -> np.ndarray:
        return values.take(np.asarray(wanted, dtype=np.intp) - len(columns), axis=1)

    return RawTable(format, samples_in, [*text, *features], range(len(columns)), cells, numbers)


@dataclass(frozen=True)
class ModelColumns:
    """What the model that a table is read for knows of its columns."""

    features: Sequence[str]
    target: str  # empty if its labels came from no column

    @cached_property
    def _folded(self) -> set[str]:
        return set(map(fold_text, self.features))

    def uses(self, name: str) -> bool:
        return fold_text(name) in self._folded


@dataclass(frozen=True)
class Reading:
    """What was understood. The read settings and the label and group options correct each part."""

    format: str
    samples_in: str
    sample_column: str | None
    label_column: str | None
    label_guessed: bool  # from its values, so that folders and label sheets come first
    group_column: str | None
    left_out: Mapping[str, str]  # each other column that is no feature, and why
    kept: Sequence[str]  # features by the user's word
    choices: Mapping[str, str]
    sheets: Sequence[str]
    qualifiers: Sequence[str] = ()  # rows of one name that differ in one of these are different samples


@dataclass(frozen=True, eq=False)
class Matrix:
    """One file's table, shared by its samples. Missing and infinite values are as in the file."""

    features: tuple[str, ...]
    values: np.ndarray  # rows x features
    text: Mapping[str, Sequence[str]]  # the columns that are no features
    reading: Reading
    comments: Sequence[str] = ()
    notes: tuple[str, ...] = ()
    set_aside: int = 0  # how many features it has lost since it was read
    _found: dict[int, tuple[Sequence[str], np.ndarray]] = field(default_factory=dict, repr=False)

    def positions(self, features: Sequence[str]) -> np.ndarray:
        """The column of each name, or -1. Case and spacing count only where they tell columns apart."""
        if id(features) not in self._found:
            places = [self._places.get(name, self._places.get(fold_text(name), -1)) for name in features]
            # Every sample asks with the same tuple. Holding it keeps its id from being reused.
            for stale in list(self._found)[:-4]:
                self._found.pop(stale, None)
            self._found[id(features)] = features, np.array(places, dtype=np.intp)
        return self._found[id(features)][1]

    def without(self, *unwanted: str) -> Matrix:
        places = {at for at, name in enumerate(self.features) if name in unwanted}
        if not places:
            return self
        values = np.delete(self.values, list(places), axis=1)
        values.flags.writeable = False
        features = tuple(name for at, name in enumerate(self.features) if at not in places)
        return replace(
            self, features=features, values=values, set_aside=self.set_aside + len(places), _found={}
        )

    @cached_property
    def _places(self) -> dict[str, int]:
        folded = [fold_text(name) for name in self.features]
        counts = Counter(folded)
        loose = {name: at for at, name in enumerate(folded) if counts[name] == 1}
        return loose | {name: at for at, name in enumerate(self.features)}


@dataclass(frozen=True, eq=False)
class TableRows:
    """A sample's content: its rows of a table."""

    matrix: Matrix
    rows: Sequence[int]

    def values(self, columns: np.ndarray) -> np.ndarray:
        """Its rows x those columns, with NaN for infinite values too."""
        values = self.matrix.values.take(self.rows, axis=0).take(columns, axis=1)
        values[np.isinf(values)] = np.nan
        return values


def without_features(samples: Sequence[Sample], names: Sequence[str]) -> tuple[Sample, ...]:
    rest = {matrix: matrix.without(*names) for matrix in {sample.content.matrix for sample in samples}}
    return tuple(
        replace(sample, content=TableRows(rest[sample.content.matrix], sample.content.rows))
        for sample in samples
    )


def flag_value(cell: str) -> float | None:
    """1 for TRUE or yes, 0 for FALSE or no, NaN for a missing value, and None for anything else."""
    return np.nan if is_missing(cell) else _FLAGS.get(fold_text(cell))


def number_text(value: float) -> str:
    return "" if value != value else repr(float(value)).removesuffix(".0")


def numbered_features(count: int) -> list[str]:
    """Names for features that have none. They do not count the other columns, which a new file may lack."""
    return [f"feature {number}" for number in range(1, count + 1)]
