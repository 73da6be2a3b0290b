"""The background under the bands."""

import warnings
from typing import Literal

import numpy as np

Baseline = Literal["none", "arpls", "asls", "snip", "polynomial"]

_BINS_PER_WIDTH = 10
_MIN_BINS = 16
_ROWS_AT_ONCE = 64  # so that the work stays in the processor's cache


def background(X: np.ndarray, method: Baseline, step: float, width: float) -> np.ndarray:
    """What is broader than about `width`, on an axis of this `step`. It is smooth, so it is found on binned rows."""
    points = X.shape[1]
    bins = min(max(int(points * step / width * _BINS_PER_WIDTH), _MIN_BINS), points)
    edges = np.linspace(0, points, bins + 1).astype(np.intp)
    centres = (edges[:-1] + edges[1:] - 1) / 2
    left = np.clip(np.searchsorted(centres, np.arange(points)) - 1, 0, bins - 2)
    share, runs = (np.arange(points) - centres[left]) / np.diff(centres)[left], np.bincount(left)
    found, reach = np.empty(X.shape), max(width / (step * points / bins), 2)
    for at in range(0, len(X), _ROWS_AT_ONCE):
        rows = slice(at, at + _ROWS_AT_ONCE)
        coarse = _fit(np.add.reduceat(X[rows], edges[:-1], axis=1) / np.diff(edges), method, reach)
        np.multiply(np.repeat(np.diff(coarse), runs, axis=1), share, out=found[rows])
        found[rows] += np.repeat(coarse[:, :-1], runs, axis=1)
    return found


def _fit(Y: np.ndarray, method: Baseline, reach: float) -> np.ndarray:
    """`reach` is the width in points."""
    import pybaselines

    fitter = pybaselines.Baseline(np.arange(Y.shape[1]), check_finite=False, assume_sorted=True)
    half_window = int(min(reach / 2, Y.shape[1] // 3))
    fit = {
        "arpls": lambda row: fitter.arpls(row, lam=reach**4 / 30, tol=0.05, max_iter=7),
        "asls": lambda row: fitter.asls(row, lam=reach**4 / 300, p=0.01, max_iter=6),
        "snip": lambda row: fitter.snip(row, half_window, pad_kwargs={"mode": "edge"}),
        "polynomial": lambda row: fitter.imodpoly(row, poly_order=5, tol=0.01),
    }[method]
    with warnings.catch_warnings(action="ignore"):
        return np.array([fit(row)[0] for row in Y])
