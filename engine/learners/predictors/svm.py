"""A fitted support vector machine, one against one."""

from itertools import combinations

import numpy as np

from .base import Predictor

_BLOCK_VALUES = 2**22
_FARTHEST = 1e6  # standard deviations; squares of wilder values could overflow


class SvmPredictor(Predictor, tag="svm"):
    columns: np.ndarray
    centre: np.ndarray  # of those columns
    scale: np.ndarray
    gamma: float | None  # None for the linear kernel
    vectors: np.ndarray  # standardised support vectors; for the linear kernel, each pair's weights
    coefficients: np.ndarray  # vectors x pairs of classes, positive for a pair's first class
    intercepts: np.ndarray
    classes: int

    def scores(self, X: np.ndarray) -> np.ndarray:
        decisions = np.empty((len(X), len(self.intercepts)))
        block = max(1, _BLOCK_VALUES // max(self.vectors.shape))
        for start in range(0, len(X), block):
            rows = (X[start : start + block, self.columns] - self.centre) / self.scale
            kernel = kernel_matrix(rows.clip(-_FARTHEST, _FARTHEST), self.vectors, self.gamma)
            decisions[start : start + block] = kernel @ self.coefficients + self.intercepts
        return class_scores(decisions.T, self.classes)


def kernel_matrix(rows: np.ndarray, others: np.ndarray, gamma: float | None) -> np.ndarray:
    """The RBF kernel, or with no gamma the linear one, between standardised rows."""
    kernel = rows @ others.T
    if gamma is None:
        return kernel
    kernel -= np.einsum("ij,ij->i", rows, rows)[:, None] / 2
    kernel -= np.einsum("ij,ij->i", others, others) / 2
    kernel *= 2 * gamma
    return np.exp(kernel.clip(-100.0, 0.0, out=kernel), out=kernel)


def class_scores(decisions: np.ndarray, classes: int) -> np.ndarray:
    """(..., pairs, rows) -> (..., rows, classes): half the decision value of each class's worst duel.

    Unlike a count of votes this is continuous, and it names the same winner whenever one class wins all its
    duels. With two classes the scores differ by the decision value.
    """
    scores = np.full((classes, *decisions.shape[:-2], decisions.shape[-1]), np.inf, decisions.dtype)
    for pair, (first, second) in enumerate(combinations(range(classes), 2)):
        np.minimum(scores[first], decisions[..., pair, :], out=scores[first])
        np.minimum(scores[second], -decisions[..., pair, :], out=scores[second])
    if not (finite := np.isfinite(scores)).all():  # a class that was not trained on comes last
        last = np.where(finite, scores, 0).min(axis=0) - 1
        scores = np.where(finite, scores, np.where(scores > 0, 1, last))
    return np.moveaxis(scores / 2, 0, -1)
