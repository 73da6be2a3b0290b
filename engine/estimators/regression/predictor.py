"""The stored form of a fitted regressor. It needs NumPy alone."""

import numpy as np

from ...base.stored import Stored
from ...data.rows import Transform
from ..predictors.base import Predictor, fill_gaps
from ..predictors.svm import kernel_matrix

_BLOCK_VALUES = 2**19  # a block of the kernel then stays in the cache between its passes
_MAX_DISTANCE = 1e6  # in units of the kernel's width; squares of wilder values could overflow


class Regressor(Stored):
    """A predictor of one score, with the values that fill gaps before it and the interval around it."""

    fill: np.ndarray  # each column's training median
    predictor: Predictor
    half_width: float  # of the 95% prediction interval; NaN when there were too few groups to tell

    def predict(self, X: np.ndarray) -> np.ndarray:
        """A value for each row."""
        return self.predictor.scores(fill_gaps(X, self.fill))[:, 0]

    def interval(self, values: np.ndarray) -> np.ndarray:
        """Samples x (low, high), around the mean of each sample's rows."""
        return np.asarray(values, np.float64).reshape(-1, 1) + np.array([-1, 1]) * self.half_width


class KernelPredictor(Predictor):
    """A sum of Gaussians, exp(-distance²), around rows or centres: kernel ridge regression or an SVR."""

    columns: np.ndarray
    centre: np.ndarray  # of those columns
    weights: np.ndarray  # multiply the centred columns, so they set the kernel's width along each
    vectors: np.ndarray  # centred and weighted
    coefficients: np.ndarray
    intercept: float
    pooled: bool = False  # the vectors are centres of several training rows, not the rows themselves

    @property
    def holds_rows(self) -> bool:
        return not self.pooled

    def placed(self, X: np.ndarray) -> np.ndarray:
        """Rows in the coordinates of the vectors."""
        return ((X[:, self.columns] - self.centre) * self.weights).clip(-_MAX_DISTANCE, _MAX_DISTANCE)

    def scores(self, X: np.ndarray) -> np.ndarray:
        values, vectors = np.empty((len(X), 1)), self.vectors.astype(np.float64)
        block = max(1, _BLOCK_VALUES // max(vectors.shape))
        for start in range(0, len(X), block):
            kernel = kernel_matrix(self.placed(X[start : start + block]), vectors, 1.0)
            values[start : start + block, 0] = kernel @ self.coefficients + self.intercept
        return values


class Binned(Transform):
    """Another transform, and then the means of runs of neighbouring columns."""

    first: Transform
    edges: np.ndarray  # each run's first column, and the number of columns

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.add.reduceat(self.first.transform(X), self.edges[:-1], axis=1) / np.diff(self.edges)

    def describe(self) -> str:
        return self.first.describe()


class Chain(Transform):
    """Transforms, one after the other."""

    steps: tuple[Transform, ...]

    def transform(self, X: np.ndarray) -> np.ndarray:
        for step in self.steps:
            X = step.transform(X)
        return X

    def describe(self) -> str:
        return ", ".join(text for step in self.steps if (text := step.describe()) != "none") or "none"
