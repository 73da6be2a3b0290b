"""Choosing how rows are prepared, from training rows alone."""

import threading
from collections.abc import Sequence

import numpy as np

from ..base.monitor import Monitor
from ..data.folds import Split, grouped_splits, subsample
from ..data.rows import Recipe
from ..learners.predictors.base import fill_gaps

_MOST_TRIAL_ROWS = 800
_RIDGE = 0.05


class Kitchen:
    """Applies each recipe once for all folds, which is sound because a recipe sees one row at a time."""

    def __init__(self, X: np.ndarray, recipes: Sequence[Recipe], row_groups: np.ndarray) -> None:
        self._X = X
        self._recipes = recipes
        self._groups = row_groups
        self._trial_rows = subsample(np.zeros(len(X)), row_groups, _MOST_TRIAL_ROWS, np.random.default_rng(0))
        self._cooked: dict[tuple[int, bool], np.ndarray] = {}
        self._lock = threading.Lock()

    def choose(
        self, train: np.ndarray, y: np.ndarray, seed: int, monitor: Monitor
    ) -> tuple[Recipe, np.ndarray]:
        """The best recipe for the rows marked in `train`, and those rows prepared by it. `y` is for all rows."""
        best = 0
        usable = train[self._trial_rows]
        rows = self._trial_rows[usable]
        if len(self._recipes) > 1 and len(np.unique(self._groups[rows])) > 1:
            splits = grouped_splits(y[rows], self._groups[rows], 5, np.random.default_rng(seed), repeats=2)
            scores = []
            for index in range(len(self._recipes)):
                monitor.check()
                scores.append(_ridge_score(self._cook(index, trial=True)[usable], y[rows], splits))
            best = int(np.argmax(scores))
        X = self._cook(best, trial=False)
        return self._recipes[best], X if train.all() else X[train]

    def _cook(self, index: int, trial: bool) -> np.ndarray:
        trial = trial and len(self._trial_rows) < len(self._X)
        with self._lock:
            if (index, trial) not in self._cooked:
                self._cooked[index, trial] = self._recipes[index].apply(
                    self._X[self._trial_rows] if trial else self._X
                )
            return self._cooked[index, trial]


def _ridge_score(X: np.ndarray, y: np.ndarray, splits: Sequence[Split]) -> float:
    """A smooth balanced score of a class-weighted ridge classifier: quick, and steadier than a count of errors."""
    X = fill_gaps(X, np.zeros(X.shape[1]))
    X = (X - X.mean(axis=0)) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    kernel = X @ X.T / X.shape[1] + 1
    targets = np.eye(y.max() + 1)[y]
    weights = len(y) / (np.bincount(y)[y] * len(np.unique(y)))
    total = 0.0
    for train, test in splits:
        dual = np.linalg.solve(
            kernel[np.ix_(train, train)] + np.diag(_RIDGE / weights[train]), targets[train]
        )
        scores = kernel[np.ix_(test, train)] @ dual
        margin = (scores * targets[test]).sum(axis=1) - np.where(targets[test] > 0, -np.inf, scores).max(
            axis=1
        )
        total += float(np.tanh(4 * margin) @ weights[test])
    return total
