"""Ridge regression, PLS and forward selection, each for a whole path of its parameter at once."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg.lapack import dpotrs  # pyright: ignore[reportAttributeAccessIssue]

# A component or column that keeps less of its square length than this is rounding error in float64 products.
MIN_REMAINDER = 1e-20

type Check = Callable[[], None]  # raises to cancel


def penalised(gram: np.ndarray, right: np.ndarray, penalties: np.ndarray, check: Check) -> np.ndarray:
    """Unknowns x penalties: the solutions of (gram + penalty I) x = right.

    For a handful of penalties, Cholesky factors cost a third of one eigendecomposition.
    """
    shifted, solutions = gram.copy(), np.empty((len(right), len(penalties)))
    for at, penalty in enumerate(penalties):
        check()
        np.fill_diagonal(shifted, gram.diagonal() + penalty)
        solutions[:, at] = dpotrs(np.linalg.cholesky(shifted.T).T, right)[0]
    return solutions


def ridge(centred: np.ndarray, y: np.ndarray, penalties: np.ndarray, check: Check) -> np.ndarray:
    """Columns x penalties: the coefficients. A penalty is a multiple of the columns' total variance."""
    wide = centred.shape[1] > len(centred)
    gram, y = centred @ centred.T if wide else centred.T @ centred, y - y.mean()
    penalties = penalties * (gram.trace() / len(centred) or 1.0)
    solutions = penalised(gram, y if wide else y @ centred, penalties, check)
    return centred.T @ solutions if wide else solutions


def kernel_ridge(
    kernel: np.ndarray, y: np.ndarray, penalties: np.ndarray, check: Check
) -> tuple[np.ndarray, np.ndarray]:
    """Rows x penalties of coefficients, and the intercepts. With a linear kernel this is `ridge`."""
    means = kernel.mean(axis=0)
    centred = kernel - means
    centred -= (means - means.mean())[:, None]
    # Rows that are all alike leave only rounding error, which the penalty must outweigh.
    variance = max(centred.trace(), 1e-6 * kernel.trace()) / len(y) or 1.0
    coefficients = penalised(centred, y - y.mean(), penalties * variance, check)
    coefficients -= coefficients.mean(axis=0)
    return coefficients, y.mean() - means @ coefficients


def pls_steps(
    times_kernel: Callable[[np.ndarray], np.ndarray], y: np.ndarray, train: np.ndarray, components: int
) -> Iterator[np.ndarray]:
    """PLS predictions for all rows with 1, 2, ... components, for many training sets at once.

    `train` is (..., splits, rows), and `times_kernel` multiplies such an array by X X'. This is the kernel form of
    PLS1 (Rännar et al., 1994). Held-out rows stay in the arrays with a weight of 0, so each split is centred on
    its own training rows, nothing is copied, and their predictions fall out of the same sums.
    """
    weights = train.astype(np.float64)
    scores = np.empty((*train.shape[:-1], components + 1, len(y)))
    scores[..., 0, :] = 1 / np.sqrt(weights.sum(axis=-1, keepdims=True))  # centring is the first deflation
    fitted = scores[..., 0, :] ** 2 * (weights @ y)[..., None]
    for done in range(1, components + 1):
        residuals = (y - fitted) * weights
        score, earlier = times_kernel(residuals), scores[..., :done, :]
        masked = score * weights
        before = np.einsum("...i,...i", masked, score)
        score -= (masked[..., None, :] @ earlier.swapaxes(-1, -2) @ earlier)[..., 0, :]
        length = np.einsum("...i,...i,...i", score, score, weights)
        score /= np.sqrt(np.where(length > MIN_REMAINDER * before, length, np.inf))[..., None]
        scores[..., done, :] = score
        fitted = fitted + score * np.einsum("...i,...i", score, residuals)[..., None]
        yield fitted


def pls(centred: np.ndarray, y: np.ndarray, components: int, check: Check) -> np.ndarray:
    """The coefficients of PLS1, without deflating X (Dayal and MacGregor, 1997)."""
    residuals, coefficients = y - y.mean(), np.zeros(centred.shape[1])
    directions, scores = np.zeros((components, centred.shape[1])), np.zeros((components, len(y)))
    for done in range(components):
        check()
        direction = residuals @ centred
        score = centred @ direction
        before, overlap = score @ score, scores @ score
        score, direction = score - overlap @ scores, direction - overlap @ directions
        if (length := score @ score) <= MIN_REMAINDER * before:
            break
        scores[done], directions[done] = score / np.sqrt(length), direction / np.sqrt(length)
        gain = scores[done] @ residuals
        residuals, coefficients = residuals - gain * scores[done], coefficients + gain * directions[done]
    return coefficients


def forward_selection(standardised: np.ndarray, y: np.ndarray, steps: int) -> np.ndarray:
    """Columns x steps: least squares on 1, 2, ... columns, each the one that then lowers the error most."""
    rows, columns = standardised.shape
    residuals, remainders = y - y.mean(), np.einsum("ij,ij->j", standardised, standardised)
    scores, loadings = np.zeros((steps, rows)), np.zeros((steps, columns))
    directions, path = np.zeros((steps, columns)), np.zeros((steps, columns))
    covariances = residuals @ standardised
    floor = 1e-6 * rows  # a near copy of a chosen column adds only noise
    for step in range(steps):
        best = int(np.argmax(covariances**2 / np.where(remainders > floor, remainders, np.inf)))
        if remainders[best] <= floor:
            break
        length, overlap = np.sqrt(remainders[best]), loadings[:, best].copy()
        scores[step] = (standardised[:, best] - overlap @ scores) / length
        directions[step] = -overlap @ directions / length
        directions[step, best] += 1 / length
        loadings[step] = scores[step] @ standardised
        gain = covariances[best] / length
        covariances, remainders = covariances - gain * loadings[step], remainders - loadings[step] ** 2
        path[step] = gain * directions[step]
    return path.cumsum(axis=0).T
