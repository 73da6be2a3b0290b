"""Choosing how rows are preprocessed before a classifier, from training rows alone."""

from collections.abc import Sequence

import numpy as np

from ..base.monitor import Monitor
from ..data.folds import Split, grouped_splits, subsample
from ..data.rows import Transform
from ..estimators.predictors.base import fill_gaps
from .data import TrainingData

_MAX_TRIAL_ROWS = 800
_ROWS_AT_ONCE = 128
_RIDGE = 0.05


def select_preprocessor(
    candidates: Sequence[Transform], data: TrainingData, seed: int, monitor: Monitor
) -> tuple[Transform, np.ndarray]:
    """The best candidate, and the data's rows after it.

    Each is applied once for all folds, which is sound because it sees one row at a time.
    """
    best = candidates[0]
    if len(candidates) > 1:  # a baseline on the same fold would only repeat the choice
        key = ("choice", id(candidates), seed, data.places.tobytes(), data.y.tobytes())
        best = data.shared(key, lambda: _best(candidates, data, seed, monitor))
    return best, data.own(_transformed(best, data, None, monitor))


def _best(candidates: Sequence[Transform], data: TrainingData, seed: int, monitor: Monitor) -> Transform:
    every_group = data.all_groups[data.all_rows.sample_of]
    trial = subsample(np.zeros(len(every_group)), every_group, _MAX_TRIAL_ROWS, np.random.default_rng(0))
    usable = np.isin(trial, data.row_numbers)
    samples = data.sample_of[np.searchsorted(data.row_numbers, trial[usable])]
    y, groups = data.y[samples], data.groups[samples]
    if len(np.unique(groups)) < 2:
        return candidates[0]
    splits = grouped_splits(y, groups, 5, np.random.default_rng(seed), repeats=2)
    rows = trial if len(trial) < len(every_group) else None
    scores = [_ridge_score(_transformed(each, data, rows, monitor)[usable], y, splits) for each in candidates]
    return candidates[int(np.argmax(scores))]


def _transformed(
    transform: Transform, data: TrainingData, rows: np.ndarray | None, monitor: Monitor
) -> np.ndarray:
    def compute() -> np.ndarray:
        X = data.all_rows.X if rows is None else data.all_rows.X[rows]
        result = np.empty(X.shape)
        for start in range(0, len(X), _ROWS_AT_ONCE):
            monitor.check()
            result[start : start + _ROWS_AT_ONCE] = transform.transform(X[start : start + _ROWS_AT_ONCE])
        return result

    monitor.check()
    return data.shared((id(transform), rows is None), compute)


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
