"""Finding the few columns on which a quantity depends along curves."""

import numpy as np
from scipy.special import chdtri

from .solvers import Check

_DEGREE = 4  # follows up to three turns
_MAX_STEPS = 20
_MIN_REMAINDER = 1e-6  # of a curve's mean square: a column with few distinct values has fewer curves


def additive_gains(standardised: np.ndarray, y: np.ndarray, check: Check) -> np.ndarray:
    """The sum of squares that each column explains in an additive model; 0 for most.

    Each step fits a curve of every column to the residuals and keeps the best (matching pursuit: Mallat and
    Zhang, 1993). It stops when the best is no better than the best of so many columns of noise would be.
    """
    curves, residuals = _curves(standardised, check), y - y.mean()
    gains = np.zeros(standardised.shape[1])
    by_chance = chdtri(_DEGREE, 0.5 / len(gains)) / len(y)
    for _ in range(_MAX_STEPS):
        check()
        coefficients = residuals @ curves
        explained = np.einsum("dj,dj->j", coefficients, coefficients)
        best = int(explained.argmax())
        if gains.any() and explained[best] <= by_chance * (residuals @ residuals):
            break
        gains[best] += explained[best]
        residuals = residuals - coefficients[:, best] @ curves[:, :, best]
    return gains


def _curves(standardised: np.ndarray, check: Check) -> np.ndarray:
    """Degrees x rows x columns, orthonormal within a column: a straight line, then powers that level off."""
    curves = np.empty((_DEGREE, *standardised.shape))
    power = squashed = np.tanh(standardised / 2)  # or one outlier would have the higher powers to itself
    for degree in range(_DEGREE):
        check()
        curve = curves[degree]
        curve[:] = (power := power * squashed) if degree else standardised
        curve -= curve.mean(axis=0)
        for lower in curves[:degree]:
            curve -= lower * np.einsum("ij,ij->j", lower, curve)
        squares = np.einsum("ij,ij->j", curve, curve)
        curve /= np.sqrt(np.where(squares > _MIN_REMAINDER * len(curve), squares, np.inf))
    return curves
