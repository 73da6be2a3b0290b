"""How much each column says about the class on its own: the prefilter for wide data.

Each measure takes `members`, a mask of the rows for every subset to rank on, and gives subsets x columns. A
column that is constant in a subset gets `CONSTANT`.
"""

import numpy as np
from numba import njit
from scipy.special import xlogy

CONSTANT = -1.0
_FIXED_POINT = 2.0**32  # sums of whole numbers are exact, so equally good columns tie


def strongest(merit: np.ndarray, count: int) -> np.ndarray:
    """The numbers of the `count` columns of highest merit, best first."""
    last = max(len(merit) - count, 0)
    contenders = np.flatnonzero(merit >= np.partition(merit, last)[last])
    return contenders[np.argsort(-merit[contenders], kind="stable")[:count]]


def f_statistic(X: np.ndarray, y: np.ndarray, members: np.ndarray) -> np.ndarray:
    """One-way analysis of variance; finite for a perfect column."""
    X, y = np.ascontiguousarray(X, np.float64), np.ascontiguousarray(y, np.intp)
    merit = np.empty((len(members), X.shape[1]))
    for own, member in zip(merit, members, strict=True):
        sizes = np.bincount(y[member])
        sums, squares = np.zeros((len(sizes), X.shape[1])), np.zeros(X.shape[1])
        _add_up(X, y, np.flatnonzero(member), sums, squares)
        rows, classes = sizes.sum(), np.count_nonzero(sizes)
        with np.errstate(all="ignore"):
            of_mean = sums.sum(axis=0) ** 2 / rows
            share = (1 / np.maximum(sizes, 1) @ sums**2 - of_mean) / (squares - of_mean)
        share = np.fmax(share, 0).clip(max=1 - 1e-12)
        own[:] = share / (1 - share) * (max(rows - classes, 1) / max(classes - 1, 1))
        own[squares == 0] = CONSTANT
    return merit


@njit(cache=True, nogil=True)
def _add_up(X: np.ndarray, y: np.ndarray, rows: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> None:
    """Values are taken from those of the first row, so that an offset costs no precision."""
    origin = X[rows[0]]
    for row in rows:
        values, own = X[row], sums[y[row]]
        for column in range(len(values)):
            value = values[column] - origin[column]
            own[column] += value
            squares[column] += value * value


def information_gain(X: np.ndarray, y: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The bits of class entropy that the best single threshold removes."""
    columns, y = np.ascontiguousarray(X.T, np.float64), np.ascontiguousarray(y, np.intp)
    order, counts = np.argsort(columns, axis=1), np.arange(len(y) + 1)
    n_log_n = np.rint(xlogy(counts, counts) / np.log(2) * _FIXED_POINT).astype(np.int64)
    merit = np.empty((len(members), len(columns)))
    for own, member in zip(merit, members, strict=True):
        sizes, rows = np.bincount(y[member]), np.count_nonzero(member)
        # What a split gains when one more row of a class, and one more row of any, goes below it.
        of_class = np.zeros((len(sizes), sizes.max()), np.int64)
        for label, size in enumerate(sizes):
            of_class[label, :size] = np.diff(n_log_n[: size + 1] + n_log_n[size::-1])
        of_any = -np.diff(n_log_n[: rows + 1] + n_log_n[rows::-1])
        _best_splits(columns, order, np.where(member, y, -1), of_class, of_any, own)
        own[own > 0] /= _FIXED_POINT * rows
    return merit


@njit(cache=True, nogil=True)
def _best_splits(
    columns: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    of_class: np.ndarray,
    of_any: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Rows labelled -1 take no part."""
    below, rising = np.zeros(len(of_class), np.uintp), np.zeros(len(labels) + 1, np.uintp)
    for column in range(len(columns)):
        values, count = columns[column], np.uintp(0)
        for row in order[column]:
            rising[count] = row
            count += np.uintp(labels[np.uintp(row)] >= 0)
        below.fill(0)
        gain = best = 0
        for place in range(len(of_any) - 1):
            label = np.uintp(labels[rising[place]])
            gain += of_class[label, below[label]] + of_any[place]
            below[label] += np.uintp(1)
            best = max(best, gain * (values[rising[place]] < values[rising[place + 1]]))
        gains[column] = best if values[rising[0]] < values[rising[len(of_any) - 1]] else CONSTANT
