"""A weighted vote of predictors, and the views of the data that they were fitted on."""

import numpy as np

from ...base.stored import Stored
from ...data.rows import Transform
from .base import Predictor

_BLOCK_VALUES = 2**19


class RobustScaling(Transform):
    """Linear near a column's centre and logarithmic far from it, which tames outliers and long tails."""

    centre: np.ndarray
    scale: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.arcsinh(((X - self.centre) / self.scale).clip(-1e100, 1e100))

    def describe(self) -> str:
        return "robust scaling"


class RowRanks(Transform):
    """Each value's rank within its own row, which no gain, offset or other rising curve changes."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Twice the mean rank of equal values, less 1."""
        order = (np.argsort(X, axis=1) + X.shape[1] * np.arange(len(X))[:, None]).ravel()
        rising = X.take(order).reshape(X.shape)
        differs = np.ones(X.shape, bool)
        differs[:, 1:] = rising[:, 1:] != rising[:, :-1]
        starts = np.flatnonzero(differs)
        lengths = np.diff(starts, append=X.size)
        ranks = np.empty(X.size)
        ranks[order] = np.repeat(2 * (starts % X.shape[1]) + lengths, lengths)
        return ranks.reshape(X.shape)

    def describe(self) -> str:
        return "ranks within each row"


class LinearPredictor(Predictor):
    columns: np.ndarray
    weights: np.ndarray  # columns x classes
    intercepts: np.ndarray

    def scores(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.columns] @ self.weights + self.intercepts


class Member(Stored):
    view: int  # its place in the ensemble's views
    predictor: Predictor
    weight: float


class Ensemble(Predictor):
    """The weighted sum of its members' scores."""

    views: tuple[Transform, ...]
    members: tuple[Member, ...]

    def scores(self, X: np.ndarray) -> np.ndarray:
        block = max(1, _BLOCK_VALUES // X.shape[1])
        return np.vstack([self._vote(X[start : start + block]) for start in range(0, max(len(X), 1), block)])

    def _vote(self, X: np.ndarray) -> np.ndarray:
        seen = [view.transform(X) for view in self.views]
        return np.sum([one.weight * one.predictor.scores(seen[one.view]) for one in self.members], axis=0)
