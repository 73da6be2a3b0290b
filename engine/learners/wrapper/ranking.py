"""How much each column says about the class on its own: the prefilter for wide data."""

import numpy as np
from scipy.special import xlogy


def varying(X: np.ndarray) -> np.ndarray:
    """Whether each column holds more than one value."""
    return (X[0] != X).any(axis=0)


def f_statistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """One-way analysis of variance per column: 0 for a constant one, and finite for a perfect one."""
    members = y == np.unique(y)[:, None]
    sizes = members.sum(axis=1, keepdims=True)
    centred = X - X.mean(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    between = ((members @ centred) ** 2 / sizes).sum(axis=0)
    share = np.divide(between, total, out=np.zeros(X.shape[1]), where=varying(X) & (total > 0))
    return share / np.maximum(1 - share, 1e-12) * max(len(y) - len(sizes), 1) / max(len(sizes) - 1, 1)


def strongest(merit: np.ndarray, count: int) -> np.ndarray:
    """The numbers of the `count` columns of highest merit, best first."""
    return np.argsort(-merit, kind="stable")[:count]


def information_gain(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The bits of class entropy that each column's best single threshold removes."""
    rows = len(y)
    columns = np.ascontiguousarray(X.T)
    order = np.argsort(columns, axis=1)
    labels = y[order[:, :-1]]
    n_log_n = xlogy(np.arange(rows + 1), np.arange(rows + 1))
    gain = np.tile(n_log_n[rows] - n_log_n[1:rows] - n_log_n[rows - 1 : 0 : -1], (len(columns), 1))
    for label, size in zip(*np.unique(y, return_counts=True), strict=True):
        below = np.cumsum(labels == label, axis=1)
        gain += n_log_n[below] + n_log_n[size - below] - n_log_n[size]
    can_split = np.diff(np.take_along_axis(columns, order, axis=1), axis=1) > 0
    return gain.max(axis=1, where=can_split, initial=0.0) / (rows * np.log(2))
