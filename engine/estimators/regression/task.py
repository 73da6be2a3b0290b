"""Training data for a quantity, and its inner folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...base.threads import map_threads
from ...data.folds import assign_folds, subsample
from ...data.rows import Transform
from ..base import Task
from ..predictors.base import Predictor

_BLOCK_VALUES = 2**18  # the slowest baseline takes under 0.1 s on so many
_BLOCK_ROWS = 1000  # and so does the largest kernel


@dataclass(frozen=True)
class RegressionTask(Task):
    """`y` is the quantity, and `groups` and `samples` count from 0 without gaps."""

    samples: np.ndarray  # the rows of one sample are averaged into one answer
    preprocessors: tuple[Transform, ...]  # at least one, plainest first
    ordered: bool  # neighbouring columns are neighbours on an axis

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    def on_rows(self, rows: np.ndarray) -> Self:
        groups, samples = (
            np.unique(ids[rows], return_inverse=True)[1] for ids in (self.groups, self.samples)
        )
        return replace(self, X=self.X[rows], y=self.y[rows], groups=groups, samples=samples)

    def thinned(self, limit: int) -> Self:
        """On at most so many rows, drawn evenly from the groups."""
        if len(self.y) <= limit:
            return self
        return self.on_rows(subsample(np.zeros(len(self.y)), self.groups, limit, self.rng))

    def viewed(self, view: Transform) -> np.ndarray:
        """The rows after a transform, which may be `X` itself."""
        if type(view) is Transform:
            return self.X
        blocks = np.array_split(self.X, min(1 + self.X.size // _BLOCK_VALUES, len(self.X)))
        return np.vstack(map_threads(view.transform, blocks, 1, self.monitor))

    def predicted(self, predictor: Predictor, X: np.ndarray) -> np.ndarray:
        """A value for each row, in blocks between which the work can be cancelled."""
        blocks = np.array_split(X, min(1 + X.size // _BLOCK_VALUES + len(X) // _BLOCK_ROWS, len(X)))
        return np.vstack(map_threads(predictor.scores, blocks, 1, self.monitor))[:, 0]

    def pooled(self, values: np.ndarray) -> np.ndarray:
        """(..., rows) -> (..., samples): the mean of each sample's rows."""
        order, starts, counts = self._runs
        if len(starts) == len(order):
            return values[..., order]
        return np.add.reduceat(values[..., order], starts, axis=-1) / counts

    @property
    def group_of_sample(self) -> np.ndarray:
        order, starts, _ = self._runs
        return self.groups[order[starts]]

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        counts = np.bincount(self.samples)
        return np.argsort(self.samples, kind="stable"), np.cumsum(counts) - counts, counts


@dataclass(frozen=True)
class Folds:
    """Grouped folds, perhaps repeated. Each repeat holds every row out once."""

    train: np.ndarray  # splits x rows, bool
    split_of: np.ndarray  # repeats x rows: the split that holds the row out

    @classmethod
    def of(cls, task: RegressionTask, folds: int, repeats: int = 1) -> Self:
        """The task needs two groups or more."""
        if folds >= task.group_count:  # every repeat would be the same
            folds, repeats = task.group_count, 1
        one_class = np.zeros(len(task.y))
        split_of = np.array(
            [assign_folds(one_class, task.groups, folds, task.rng) + folds * turn for turn in range(repeats)]
        )
        return cls(
            np.array([split_of[split // folds] != split for split in range(folds * repeats)]), split_of
        )

    def held_out(self, predictions: np.ndarray) -> np.ndarray:
        """(..., splits, rows) -> (..., repeats, rows): each row's prediction by the split that held it out."""
        return predictions[..., self.split_of, np.arange(self.split_of.shape[1])]
