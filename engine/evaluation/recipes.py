"""Choosing how rows are prepared, from training rows alone."""

import threading
from collections.abc import Sequence

import numpy as np

from ..base.monitor import Monitor
from ..data.folds import Split, grouped_splits, subsample
from ..data.rows import Transform
from ..estimators.predictors.base import fill_gaps

_MOST_TRIAL_ROWS = 800
_ROWS_AT_ONCE = 128
_RIDGE = 0.05


class Kitchen:
    """Applies each recipe once for all folds, which is sound because a recipe sees one row at a time."""

    def __init__(self, X: np.ndarray, recipes: Sequence[Transform], row_groups: np.ndarray) -> None:
        self._X = X
        self._recipes = recipes
        self._groups = row_groups
        self._trial_rows = subsample(np.zeros(len(X)), row_groups, _MOST_TRIAL_ROWS, np.random.default_rng(0))
        self._cooked: dict[tuple[int, bool], np.ndarray] = {}
        self._lock = threading.Lock()

    def choose(
        self, train: np.ndarray, y: np.ndarray, seed: int, monitor: Monitor
    ) -> tuple[Transform, np.ndarray]:
        """The best recipe for the rows marked in `train`, and those rows prepared by it. `y` is for all rows."""
        best = 0
        usable = train[self._trial_rows]
        rows = self._trial_rows[usable]
        if len(self._recipes) > 1 and len(np.unique(self._groups[rows])) > 1:
            splits = grouped_splits(y[rows], self._groups[rows], 5, np.random.default_rng(seed), repeats=2)
            scores = []
            for index in range(len(self._recipes)):
                monitor.check()
                scores.append(_ridge_score(self._cook(index, monitor, trial=True)[usable], y[rows], splits))
            best = int(np.argmax(scores))
        X = self._cook(best, monitor, trial=False)
        return self._recipes[best], X if train.all() else X[train]

    def _cook(self, index: int, monitor: Monitor, trial: bool) -> np.ndarray:
        trial = trial and len(self._trial_rows) < len(self._X)
        with self._lock:
            if (index, trial) not in self._cooked:
                X = self._X[self._trial_rows] if trial else self._X
                self._cooked[index, trial] = _applied(self._recipes[index], X, monitor)
            return self._cooked[index, trial]


def _applied(recipe: Transform, X: np.ndarray, monitor: Monitor) -> np.ndarray:
    if type(recipe) is Transform:
        return X
    prepared = np.empty(X.shape)
    for start in range(0, len(X), _ROWS_AT_ONCE):
        monitor.check()
        prepared[start : start + _ROWS_AT_ONCE] = recipe.transform(X[start : start + _ROWS_AT_ONCE])
    return prepared


def _ridge_score(X: np.ndarray, y: np.ndarray, splits: Sequence[Split]) -> float:
    """A smooth balanced score of a class-weighted ridge classifier: quick, and steadier than a count of errors."""
    X = fill_gaps(X, np.zeros(X.shape[1]))
    spread = X.std(axis=0)
    X = (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)
    kernel = X @ X.T / X.shape[1] + 1
    targets = np.eye(y.max() + 1)[y]
    weights = len(y) / (np.bincount(y)[y] * len(np.unique(y)))
    # The fit on all rows gives each fold's held-out answers exactly.
    inverse = np.linalg.inv(kernel + np.diag(_RIDGE / weights))
    duals, total = inverse @ targets, 0.0
    for _, test in splits:
        scores = targets[test] - np.linalg.solve(inverse[np.ix_(test, test)], duals[test])
        rival = np.where(targets[test] > 0, -np.inf, scores).max(axis=1)
        total += float(np.tanh(4 * (scores[np.arange(len(test)), y[test]] - rival)) @ weights[test])
    return total
