"""Which columns a fitted regressor rests on."""

import numpy as np

from ..predictors.base import Predictor
from ..predictors.ensemble import LinearPredictor
from ..predictors.svm import kernel_matrix
from .predictor import KernelPredictor

MAX_BANDS = 20  # as many as a table on one page shows
_SEPARATION = 0.01  # of the axis: 20 to 35 cm⁻¹ of a Raman spectrum, or about two band widths
MAX_ROWS, _MAX_SLOPE_ROWS = 500, 100  # enough for a correlation, and for a mean slope


def correlations(centred: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The size of each centred column's correlation with `y`; 0 for a constant one."""
    y = y - y.mean()
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred) * (y @ y))
    return np.abs(y @ centred) / np.where(lengths > 0, lengths, np.inf)


def smoothed(values: np.ndarray, width: float) -> np.ndarray:
    """By a Gaussian with a standard deviation of `width` columns."""
    reach = int(np.ceil(3 * width))
    window = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    padded = values[np.arange(-reach, len(values) + reach).clip(0, len(values) - 1)]
    return np.convolve(padded, window / window.sum(), "valid")


def kernel_slopes(rows: np.ndarray, vectors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The root mean square slope of a sum of Gaussians along each column. `terms` is rows x vectors."""
    slopes = terms @ vectors - terms.sum(axis=1)[:, None] * rows
    return 2 * np.sqrt(np.einsum("ij,ij->j", slopes, slopes) / len(rows))


def importance(predictor: Predictor, X: np.ndarray, y: np.ndarray, ordered: bool) -> np.ndarray:
    """Each column's share of how far the prediction moves when the columns move by their usual amounts.

    On an axis it is weighed by the column's own correlation with `y` (Pratt, 1987), since a model also leans on
    stretches that only cancel the background.
    """
    X, y = X[:: 1 + len(X) // MAX_ROWS], y[:: 1 + len(y) // MAX_ROWS]
    centred, shares = X - X.mean(axis=0), np.zeros(X.shape[1])
    if isinstance(predictor, KernelPredictor):
        rows = (X[:: 1 + len(X) // _MAX_SLOPE_ROWS, predictor.columns] - predictor.centre) * predictor.weights
        vectors = predictor.vectors.astype(np.float64)
        terms = kernel_matrix(rows, vectors, 1.0) * predictor.coefficients
        shares[predictor.columns] = kernel_slopes(rows, vectors, terms) * predictor.weights
    else:
        assert isinstance(predictor, LinearPredictor)
        shares[predictor.columns] = np.abs(predictor.weights[:, 0])
    shares *= np.sqrt(np.einsum("ij,ij->j", centred, centred))
    if ordered:
        shares *= correlations(centred, y)
    return shares / (shares.sum() or 1.0)


def leading(weights: np.ndarray, ordered: bool) -> np.ndarray:
    """The columns that matter, most important first. On an axis they are the centres of separate bands."""
    if not ordered:
        return np.argsort(-weights, kind="stable")[: max(np.count_nonzero(weights), 1)]
    reach = max(round(_SEPARATION * len(weights)), 1)
    heights = smoothed(weights, reach / 4) * (weights > 0)
    padded = np.pad(heights, 1)
    peaks = np.flatnonzero((heights > 0) & (heights >= padded[:-2]) & (heights >= padded[2:]))
    centres: list[int] = []
    for peak in peaks[np.argsort(-heights[peaks], kind="stable")].tolist():
        if len(centres) < MAX_BANDS and all(abs(peak - other) > reach for other in centres):
            centres.append(peak)
    return np.array(centres or [0])
