"""Centres of a few similar rows, which a model keeps in place of the rows themselves.

This is microaggregation (Domingo-Ferrer and Mateo-Sanz, 2002), with the rows of a cluster from different groups.
"""

import hashlib

import numpy as np

from .predictors.svm import kernel_matrix

MIN_POOLED = 3  # rows in a centre. The mean and spread of two would give both away.
_MAX_LEFT_OUT = 0.25  # of the rows
_SMOOTHING = 3e-6  # keeps the coefficients of nearly equal centres from growing wild
_SPARES, _ENOUGH_VECTORS = 6, 300  # for each centre, and in all
_SCATTER = 0.5
_OTHER_CLASS = 1e6  # times the largest squared distance


def squared_distances(X: np.ndarray) -> np.ndarray:
    """Rows x rows."""
    X = np.asarray(X, np.float32)
    squares = -2 * (X @ X.T)
    lengths = squares.diagonal() / -2
    squares += lengths
    squares += lengths[:, None]
    return squares


def clusters(distances: np.ndarray, groups: np.ndarray, classes: np.ndarray | None = None) -> np.ndarray:
    """Clusters x `MIN_POOLED` row numbers, from `squared_distances`. No row is in two, and a few are in none.

    The rows of a cluster share a class where they can. They share a group only if the groups are so few or so
    unequal that many rows would otherwise be left out.
    """
    # The remotest rows choose first, while their few neighbours are still free.
    order = np.argsort(-distances.sum(axis=1), kind="stable").tolist()
    taken, found = np.zeros(len(groups)), []
    apart = _OTHER_CLASS * (float(distances.max(initial=0)) + 1)
    for owners in (groups, np.arange(len(groups))):
        for first in order:
            if taken[first]:
                continue
            costs, members = taken + distances[first], [first]
            if classes is not None:
                costs += apart * (classes != classes[first])
            while len(members) < MIN_POOLED:
                costs[owners == owners[members[-1]]] = np.inf
                members.append(int(costs.argmin()))
            if costs[members[-1]] == np.inf:
                break
            taken[members] = np.inf
            found.append(members)
        if np.mean(taken == 0) <= _MAX_LEFT_OUT:
            break
    return np.array(found, np.intp).reshape(-1, MIN_POOLED)


def centres(X: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Clusters x columns. Each value is a mean under weights of its own, which only the rows themselves tell.

    Plain means could be subtracted from each other, or from the mean of all, to leave one row.
    """
    rows = X[members]
    # Rounding seldom moves a value across its column's mean, so the same data gives the same weights.
    secret = hashlib.sha256(np.packbits(X.mean(axis=0) < X).tobytes()).digest()
    weights = 0.5 + np.random.default_rng(list(secret)).random(rows.shape, np.float32)
    return np.einsum("cmj,cmj->cj", rows, weights) / weights.sum(axis=1, dtype=rows.dtype)


def imitate(
    values: np.ndarray, rows: np.ndarray, pooled: np.ndarray, gamma: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The vectors, coefficients and intercepts of a sum of Gaussians that gives `values` on the rows.

    This is a reduced set (Burges, 1996), fitted by least squares. Its vectors are the centres in `pooled` and
    random points around them. Those follow finer bends, and are made from the centres alone.
    """
    spares = max(min(_SPARES * len(pooled), _ENOUGH_VECTORS - len(pooled)), 0)
    near, first, second = pooled[np.random.default_rng(0).integers(len(pooled), size=(3, spares))]
    stored = np.vstack([pooled, near + _SCATTER * (first - second)]).astype(np.float32)
    vectors = stored.astype(np.float64)
    kernel = kernel_matrix(rows, vectors, gamma)
    mean = kernel.mean(axis=0)
    kernel -= mean
    penalty = _SMOOTHING * (kernel_matrix(vectors, vectors, gamma) + 1e-6 * np.eye(len(vectors)))
    coefficients = np.linalg.solve(kernel.T @ kernel + penalty, kernel.T @ values)
    return stored, coefficients, values.mean(axis=0) - mean @ coefficients
