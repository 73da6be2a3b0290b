"""A fitted support vector machine, one against one."""

from itertools import combinations

import numpy as np

from .base import Predictor

_BLOCK_VALUES = 2**19  # a block of the kernel then stays in the cache between its passes
_MIN_ROWS = 128
_FARTHEST = 1e6  # standard deviations; squares of wilder values could overflow


class SvmPredictor(Predictor):
    """Decision values are positive for a pair's first class."""

    columns: np.ndarray
    centre: np.ndarray  # of those columns
    scale: np.ndarray
    gamma: float | None  # None for the linear kernel
    vectors: np.ndarray  # standardised support vectors, class by class; with no gamma, each pair's weights
    counts: np.ndarray  # of support vectors in each class
    coefficients: np.ndarray  # libsvm's layout: support vectors x the other classes, in order
    intercepts: np.ndarray  # one for each pair
    pooled: bool = False  # the vectors are centres of several rows, and the coefficients vectors x pairs

    @property
    def holds_rows(self) -> bool:
        return self.gamma is not None and not self.pooled

    def scores(self, X: np.ndarray) -> np.ndarray:
        decisions = np.empty((len(self.intercepts), len(X)))
        vectors = self.vectors.astype(np.float64)
        block = max(_MIN_ROWS, _BLOCK_VALUES // max(vectors.shape))
        for start in range(0, len(X), block):
            rows = (X[start : start + block, self.columns] - self.centre) / self.scale
            values = kernel_matrix(vectors, rows.clip(-_FARTHEST, _FARTHEST), self.gamma)
            if self.pooled:
                values = self.coefficients.T @ values
            elif self.gamma is not None:
                values = pair_sums(values, self.coefficients, self.counts)
            decisions[:, start : start + block] = values + self.intercepts[:, None]
        return class_scores(decisions, len(self.counts))


def pair_sums(values: np.ndarray, coefficients: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Support vectors x anything -> pairs of classes x anything, weighted by each pair's coefficients."""
    ends = np.cumsum(counts)[:-1]
    parts = [
        own.T @ part for own, part in zip(np.split(coefficients, ends), np.split(values, ends), strict=True)
    ]
    return np.array([parts[a][b - 1] + parts[b][a] for a, b in combinations(range(len(counts)), 2)])


def kernel_matrix(rows: np.ndarray, others: np.ndarray, gamma: float | None) -> np.ndarray:
    """The RBF kernel, or with no gamma the linear one, between standardised rows."""
    kernel = rows @ others.T  # of rows with themselves, NumPy works out only half
    if gamma is None:
        return kernel
    kernel *= 2 * gamma
    kernel -= gamma * np.einsum("ij,ij->i", rows, rows)[:, None]
    kernel -= gamma * np.einsum("ij,ij->i", others, others)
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
