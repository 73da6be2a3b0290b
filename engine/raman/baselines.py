"""The background under the bands, for many spectra at once.

Each method gives what pybaselines gives for each row. That takes one spectrum a call, and on binned spectra
its calls cost several times the arithmetic.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

Baseline = Literal["none", "arpls", "asls", "snip", "polynomial"]

_BINS_PER_WIDTH = 10
_FEWEST_BINS = 16
_ROWS_AT_ONCE = 64  # so that the work stays in the processor's cache
_ROUNDING = 1e-13
_TINY = np.finfo(float).eps


def background(X: np.ndarray, method: Baseline, step: float, width: float) -> np.ndarray:
    """What is broader than about `width`, on an axis of this `step`. It is smooth, so it is found on binned rows."""
    points = X.shape[1]
    bins = min(max(int(points * step / width * _BINS_PER_WIDTH), _FEWEST_BINS), points)
    edges = np.linspace(0, points, bins + 1).astype(np.intp)
    centres = (edges[:-1] + edges[1:] - 1) / 2
    left = np.clip(np.searchsorted(centres, np.arange(points)) - 1, 0, bins - 2)
    share, runs = (np.arange(points) - centres[left]) / np.diff(centres)[left], np.bincount(left)
    fit = {"arpls": arpls, "asls": asls, "snip": snip, "polynomial": polynomial}[method]
    found, reach = np.empty(X.shape), max(width / (step * points / bins), 2)
    for at in range(0, len(X), _ROWS_AT_ONCE):
        rows = slice(at, at + _ROWS_AT_ONCE)
        coarse = fit(np.add.reduceat(X[rows], edges[:-1], axis=1) / np.diff(edges), reach)
        np.multiply(np.repeat(np.diff(coarse), runs, axis=1), share, out=found[rows])
        found[rows] += np.repeat(coarse[:, :-1], runs, axis=1)
    return found


def snip(Y: np.ndarray, reach: float) -> np.ndarray:
    """Ryan et al. (1988): clip each point to the mean of two ever more distant neighbours."""
    half = int(min(reach / 2, Y.shape[1] // 3))
    low = np.pad(Y, ((0, 0), (half, half)), mode="edge")
    for gap in range(1, half + 1):
        middle = low[:, gap:-gap]
        np.minimum(middle, (low[:, : -2 * gap] + low[:, 2 * gap :]) / 2, out=middle)
    return low[:, half : half + Y.shape[1]]


def asls(Y: np.ndarray, reach: float) -> np.ndarray:
    """Eilers and Boelens (2005): points above the baseline count little."""
    return _whittaker(Y, reach**4 / 300, lambda above, _: np.where(above > 0, 0.01, 0.99), 7, 1e-3)


def arpls(Y: np.ndarray, reach: float) -> np.ndarray:
    """Baek et al. (2015): points count less the farther they stand above the scatter of those below."""
    from scipy.special import expit

    def reweigh(above: np.ndarray, weights: np.ndarray) -> np.ndarray:
        below = above < 0
        count = below.sum(axis=1, keepdims=True)
        mean = np.minimum(above, 0).sum(axis=1, keepdims=True) / np.maximum(count, 1)
        squares = (((above - mean) * below) ** 2).sum(axis=1, keepdims=True)
        spread = np.where(squares > 0, np.sqrt(squares / np.maximum(count - 1, 1)), _TINY)
        return np.where(count > 1, expit(2 / spread * (2 * spread - mean - above)), weights)

    return _whittaker(Y, reach**4 / 30, reweigh, 8, 0.05)


def _whittaker(
    Y: np.ndarray,
    stiffness: float,
    reweigh: Callable[[np.ndarray, np.ndarray], np.ndarray],
    rounds: int,
    tolerance: float,
) -> np.ndarray:
    """Smooth until a row's weights settle. The rows, laid end to end, make one banded system."""
    from scipy.linalg import solveh_banded

    bends = np.ones(Y.shape[1] - 2)
    penalty = stiffness * np.column_stack(
        [np.convolve(bends, taps) for taps in ([1, 4, 1], [-2, -2, 0], [1, 0, 0])]
    )
    found, rows, weights = np.empty(Y.shape), np.arange(len(Y)), np.ones(Y.shape)
    for _ in range(rounds):
        system = np.tile(penalty, (len(rows), 1))
        system[:, 0] += weights.ravel()
        found[rows] = solveh_banded(
            system.T, (weights * Y[rows]).ravel(), overwrite_ab=True, lower=True, check_finite=False
        ).reshape(weights.shape)
        new = reweigh(Y[rows] - found[rows], weights)
        moving = np.linalg.norm(new - weights, axis=1) >= tolerance * np.linalg.norm(weights, axis=1)
        rows, weights = rows[moving], new[moving]
        if not len(rows):
            break
    return found


def polynomial(Y: np.ndarray, reach: float) -> np.ndarray:
    """Zhao et al. (2007), of the fifth degree: leave out the tall bands, then clip to the fit until it settles."""
    basis = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, Y.shape[1]), 5))[0]
    found = Y @ basis @ basis.T
    spread = (Y - found).std(axis=1, keepdims=True)
    kept = found + spread + _ROUNDING * np.abs(Y).max(axis=1, keepdims=True) >= Y
    inverse = np.linalg.pinv(basis.T * kept[:, None] @ basis, hermitian=True)
    rows = np.arange(len(Y))
    for _ in range(250):
        Y = np.minimum(Y, found[rows] + spread)
        found[rows] = np.einsum("rij,rj->ri", inverse[rows], Y * kept[rows] @ basis) @ basis.T
        new = (Y - found[rows]).std(axis=1, keepdims=True)
        moving = (np.abs(new - spread) >= 0.01 * np.maximum(new, _TINY))[:, 0]
        rows, Y, spread = rows[moving], Y[moving], new[moving]
        if not len(rows):
            break
    return found
