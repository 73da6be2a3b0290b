"""The models that `auto` averages: ridge regression, straight or curved, under several weightings of the columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...base.monitor import Monitor
from ..predictors.base import Predictor
from ..predictors.svm import kernel_matrix
from .additive import additive_gains
from .families import centre_and_scale, linear
from .importance import correlations, kernel_slopes, smoothed
from .predictor import KernelPredictor
from .solvers import forward_selection, kernel_ridge, ridge

Weighting = Literal["equal", "standard", "correlation", "coefficient", "slope", "additive", "forward"]

# In total variances. A factor of 16 apart is close enough, since the ensemble mixes neighbours.
PENALTIES = np.logspace(1.5, -4.5, 6)
_FORWARD_SIZES = np.array([1, 2, 3, 5, 8, 12])  # as many as there are penalties
# Of the fits that only weigh the columns: firm and smooth, so that the weights are steady.
_PILOT_PENALTY, _PILOT_GAMMA = np.array([0.3]), 0.5
_MAX_PILOT_ROWS = 1000  # a curved fit then takes under 0.1 s
_MAX_ADDITIVE_ROWS = 4000  # enough to find a column that explains 1% of the variance
_MAX_WEIGHTED_COLUMNS = 1000  # the rest of a wide table weighs next to nothing
_MIN_WEIGHT = 0.01  # of the largest: such a column adds a ten-thousandth as much to a distance
_BAND_SPREAD = 1.5  # columns over which a weight is shared on an axis: about one Raman band after binning


@dataclass(frozen=True)
class Model:
    """A member of the ensemble, short of its penalty."""

    weighting: Weighting
    # Of a Gaussian kernel, against the mean squared distance; None for a straight fit.
    gamma: float | None = None


@dataclass(frozen=True)
class Path:
    """A model fitted with every penalty."""

    columns: np.ndarray
    centre: np.ndarray
    weights: np.ndarray
    vectors: np.ndarray | None  # None for a straight fit
    coefficients: np.ndarray  # columns or vectors x penalties
    intercepts: np.ndarray

    def predictions(self, X: np.ndarray) -> np.ndarray:
        """Penalties x rows."""
        rows = (X.take(self.columns, axis=1) - self.centre) * self.weights
        terms = rows if self.vectors is None else kernel_matrix(rows, self.vectors, 1.0)
        return (terms @ self.coefficients + self.intercepts).T

    def predictor(self, shares: np.ndarray) -> Predictor:
        """The mean over the penalties with those shares, which is again one model."""
        coefficients, intercept = self.coefficients @ shares, float(self.intercepts @ shares)
        if self.vectors is None:
            used = coefficients != 0
            return linear(
                self.columns[used], self.centre[used], (coefficients * self.weights)[used], intercept
            )
        return KernelPredictor(
            columns=self.columns,
            centre=self.centre,
            weights=self.weights,
            vectors=self.vectors.astype(np.float32),
            coefficients=coefficients,
            intercept=intercept,
        )


class TrainingRows:
    """Rows to fit models on. Every weighting is learned from them alone, once."""

    def __init__(self, X: np.ndarray, y: np.ndarray, ordered: bool, monitor: Monitor) -> None:
        self._y, self._ordered, self._check = y, ordered, monitor.check
        self._check()
        self._standard, self._centre, self._to_standard = centre_and_scale(X, standardise=True)
        self._thinned = slice(None, None, 1 + (len(y) - 1) // _MAX_PILOT_ROWS)

    def fit(
        self, model: Model, penalties: np.ndarray | slice = slice(None), rows: slice = slice(None)
    ) -> Path:
        """With only the wanted penalties, and a curved model on only those rows."""
        self._check()
        weights = getattr(self, f"_{model.weighting}_weights")
        columns, y = self._kept(weights, model.weighting in ("equal", "standard", "forward")), self._y
        if model.gamma is None:
            vectors, weights = None, weights[columns]
            intercepts = np.full(len(PENALTIES), y.mean())[penalties]
            weighted = self._weighted(columns, weights)
            self._check()
            if model.weighting == "forward":
                sizes = _FORWARD_SIZES[penalties]
                coefficients = forward_selection(weighted, y, sizes.max())[:, sizes - 1]
            else:
                coefficients = ridge(weighted, y, PENALTIES[penalties], self._check)
        else:
            weights = self._widened(weights[columns], model.gamma)
            vectors = self._weighted(columns, weights, rows)
            kernel = kernel_matrix(vectors, vectors, 1.0)
            self._check()
            coefficients, intercepts = kernel_ridge(kernel, y[rows], PENALTIES[penalties], self._check)
        weights = weights * self._to_standard[columns]
        return Path(columns, self._centre[columns], weights, vectors, coefficients, intercepts)

    # Each weighting multiplies the standardised columns.

    @cached_property
    def _standard_weights(self) -> np.ndarray:
        return (self._to_standard > 0).astype(np.float64)

    @cached_property
    def _forward_weights(self) -> np.ndarray:
        return self._standard_weights

    @cached_property
    def _equal_weights(self) -> np.ndarray:
        """The columns as they are, which suits a spectrum: its points share one unit."""
        return 1 / np.where(self._to_standard > 0, self._to_standard, np.inf)

    @cached_property
    def _correlation_weights(self) -> np.ndarray:
        """For a quantity that shows in a few columns or bands on their own."""
        return self._shared(correlations(self._standard, self._y) ** 3)

    @cached_property
    def _coefficient_weights(self) -> np.ndarray:
        """Two rounds of the adaptive ridge, which tends to the lasso (Grandvalet, 1998)."""
        start = weights = self._equal_weights if self._ordered else self._standard_weights
        for _ in range(2):
            self._check()
            coefficients = (
                ridge(self._standard * weights, self._y, _PILOT_PENALTY, self._check)[:, 0] * weights
            )
            weights = start * self._shared(
                coefficients * self._to_standard if self._ordered else coefficients
            )
        return weights

    @cached_property
    def _additive_weights(self) -> np.ndarray:
        """For a quantity that is a curved function of a few columns among many."""
        rows = slice(None, None, 1 + (len(self._y) - 1) // _MAX_ADDITIVE_ROWS)
        # The root of each column's effect: a weak one may still bend as sharply as a strong one.
        return self._shared(additive_gains(self._standard[rows], self._y[rows], self._check) ** 0.25)

    @cached_property
    def _slope_weights(self) -> np.ndarray:
        """How steep a curved fit is along each column, refitted in rounds.

        This finds columns that act only in curves or products (recursive feature machines: Radhakrishnan et al.,
        2024).
        """
        weights = self._standard_weights
        for done in range(3):
            self._check()
            columns = self._kept(weights, everything=not done)
            own = self._widened(weights[columns], _PILOT_GAMMA)
            vectors = self._weighted(columns, own, self._thinned)
            kernel = kernel_matrix(vectors, vectors, 1.0)
            kernel *= kernel_ridge(kernel, self._y[self._thinned], _PILOT_PENALTY, self._check)[0][:, 0]
            weights = np.zeros(len(weights))
            weights[columns] = kernel_slopes(vectors, vectors, kernel) * own
            weights = self._shared(weights)
        return weights

    def _shared(self, weights: np.ndarray) -> np.ndarray:
        """Sizes of at most 1, shared with the neighbours on an axis."""
        weights = np.abs(weights) / (np.abs(weights).max() or 1.0)
        return np.sqrt(smoothed(weights**2, _BAND_SPREAD)) if self._ordered else weights

    def _weighted(self, columns: np.ndarray, weights: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        standard = self._standard[rows]
        return (standard if len(columns) == standard.shape[1] else standard.take(columns, axis=1)) * weights

    @staticmethod
    def _kept(weights: np.ndarray, everything: bool) -> np.ndarray:
        if everything:
            return np.arange(len(weights))
        heaviest = np.argsort(-weights, kind="stable")[:_MAX_WEIGHTED_COLUMNS]
        return np.sort(heaviest[weights[heaviest] >= _MIN_WEIGHT * weights.max()])

    @staticmethod
    def _widened(weights: np.ndarray, gamma: float) -> np.ndarray:
        """Scaled so that the mean squared distance between rows is gamma."""
        return weights * np.sqrt(gamma / (2 * weights @ weights or 1.0))
