"""The inner loop of the search over bands. X X' is packed: it comes as its lower triangle, row by row."""

import numpy as np
from numba import njit

from .solvers import MIN_REMAINDER

_SPLITS, _LANES = (
    5,
    8,
)  # `_multiply` keeps 5 x 2 sums in registers, and rows of whole vectors need no tail loop
_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


@_compiled
def _unpack(packed: np.ndarray, rows: int, out: np.ndarray) -> None:
    """Fills the first `rows` rows and columns of `out`."""
    for row in range(rows):
        source, target = packed[row * (row + 1) // 2 :], out[row]
        for column in range(row + 1):
            target[column] = source[column]
        for column in range(row):
            out[column, row] = source[column]


@_compiled
def pls_predictions(grams: np.ndarray, y: np.ndarray, train: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Candidates x splits x rows: `solvers.pls_steps` on each packed X X', with its own count of components."""
    splits, rows = train.shape
    size = -(-rows // _LANES) * _LANES
    shape = (-(-splits // _SPLITS) * _SPLITS, size)
    gram, scores = np.zeros((size, size)), np.zeros((splits, counts.max() + 1, size))
    weights, fitted, residuals, products = np.zeros(shape), np.zeros(shape), np.zeros(shape), np.zeros(shape)
    target, result = np.zeros(size), np.empty((len(grams), splits, rows))
    for split in range(splits):
        for row in range(rows):
            weights[split, row], target[row] = train[split, row], y[row]
    for candidate in range(len(grams)):
        _unpack(grams[candidate], rows, gram)
        fitted.fill(0.0)
        products.fill(1.0)  # centring is the first component
        for done in range(counts[candidate] + 1):
            if done:
                _multiply(residuals, gram, products)
            for at in range(splits):
                _add_component(products[at], scores[at], done, weights[at], target, fitted[at], residuals[at])
        for split in range(splits):
            for row in range(rows):
                result[candidate, split, row] = fitted[split, row]
    return result


@_compiled
def _add_component(
    score: np.ndarray,
    scores: np.ndarray,
    done: int,
    weights: np.ndarray,
    y: np.ndarray,
    fitted: np.ndarray,
    residuals: np.ndarray,
) -> None:
    """Makes `score` orthonormal to the first `done` scores on the training rows, and adds it to the fit."""
    before = _dot(score, score, weights)
    for earlier in range(done):
        other = scores[earlier]
        overlap = _dot(score, other, weights)
        for row in range(len(y)):
            score[row] -= overlap * other[row]
    length, own = _dot(score, score, weights), scores[done]
    factor = 1 / np.sqrt(length) if length > MIN_REMAINDER * before else 0.0
    gain = factor * _dot(score, residuals if done else y, weights)
    for row in range(len(y)):
        own[row] = score[row] * factor
    for row in range(len(y)):
        fitted[row] += gain * own[row]
        residuals[row] = (y[row] - fitted[row]) * weights[row]


@_compiled
def _dot(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for row in range(len(first)):
        total += first[row] * second[row] * weights[row]
    return total


@_compiled
def _multiply(left: np.ndarray, gram: np.ndarray, out: np.ndarray) -> None:
    """left @ gram. For so few rows, BLAS spends longer copying `gram` than multiplying by it."""
    for top in range(0, len(left), _SPLITS):
        a, b, c, d, e = left[top], left[top + 1], left[top + 2], left[top + 3], left[top + 4]
        for row in range(0, len(gram), 2):
            first, second = gram[row], gram[row + 1]
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = e0 = e1 = 0.0
            for at in range(len(gram)):
                u, v = first[at], second[at]
                a0, b0, c0, d0, e0 = (
                    a0 + a[at] * u,
                    b0 + b[at] * u,
                    c0 + c[at] * u,
                    d0 + d[at] * u,
                    e0 + e[at] * u,
                )
                a1, b1, c1, d1, e1 = (
                    a1 + a[at] * v,
                    b1 + b[at] * v,
                    c1 + c[at] * v,
                    d1 + d[at] * v,
                    e1 + e[at] * v,
                )
            for split, (one, two) in enumerate(((a0, a1), (b0, b1), (c0, c1), (d0, d1), (e0, e1))):
                out[top + split, row], out[top + split, row + 1] = one, two
