"""Samples with their rows, truth and groups, and any subset of them."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from ..data.dataset import Sample
from ..data.rows import Rows

T = TypeVar("T")


class _Memory:
    """What the folds share, so that work which learns nothing is done once."""

    def __init__(self) -> None:
        self.values: dict[Hashable, Any] = {}
        self.locks: dict[Hashable, threading.Lock] = {}


@dataclass(frozen=True, eq=False)
class TrainingData:
    """`data[mask]` is the subset of those samples. `y`, `groups` and `strata` have an entry for each sample."""

    all_rows: Rows
    all_groups: np.ndarray
    places: np.ndarray  # of its samples among those of `all_rows`; ascending
    y: np.ndarray
    strata: np.ndarray  # what folds and subsamples keep in proportion, such as the class
    _memory: _Memory = field(default_factory=_Memory, repr=False)

    @classmethod
    def of(cls, rows: Rows, y: np.ndarray, groups: np.ndarray, strata: np.ndarray) -> Self:
        return cls(rows, groups, np.arange(len(rows.samples)), y, strata)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return replace(self, places=self.places[chosen], y=self.y[chosen], strata=self.strata[chosen])

    @property
    def groups(self) -> np.ndarray:
        return self.all_groups[self.places]

    @cached_property
    def samples(self) -> tuple[Sample, ...]:
        return tuple(self.all_rows.samples[place] for place in self.places.tolist())

    @cached_property
    def row_numbers(self) -> np.ndarray:
        """Of its rows among `all_rows`."""
        return np.flatnonzero(np.isin(self.all_rows.sample_of, self.places))

    @cached_property
    def sample_of(self) -> np.ndarray:
        """For each of its rows, the place of the sample in this subset."""
        return np.searchsorted(self.places, self.all_rows.sample_of[self.row_numbers])

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.all_rows.extractor, self.own(self.all_rows.X), self.sample_of, self.samples)

    def own(self, X: np.ndarray) -> np.ndarray:
        """Its part of an array that has an entry for each of `all_rows`."""
        return X if len(self.row_numbers) == len(X) else X[self.row_numbers]

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, done once for all subsets. The key must name all that the result depends on."""
        memory = self._memory
        with memory.locks.setdefault(key, threading.Lock()):
            if key not in memory.values:
                memory.values[key] = compute()
            return memory.values[key]
