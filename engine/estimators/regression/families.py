"""PLS, ridge and SVR: their parameters, their fast validation and their final fits."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import product
from typing import ClassVar

import numpy as np

from ...base.monitor import Monitor
from ...base.threads import cancellable, map_threads
from ..predictors.base import Predictor
from ..predictors.ensemble import LinearPredictor
from ..predictors.svm import kernel_matrix
from ..wrapper.wrapped import Parameter
from .predictor import KernelPredictor
from .settings import RegressorName
from .solvers import kernel_ridge, pls, pls_steps, ridge
from .task import RegressionTask

MAX_COMPONENTS = 20  # the usual limit in chemometrics packages
EPSILON = 0.05  # the SVR's tube, in standard deviations of the quantity: it costs under 0.003 of R²
# Tolerance, and most steps for each row. The final fit has libsvm's tolerance; ranking candidates needs less.
_FINAL_SVR, _QUICK_SVR = (1e-3, 200), (2e-2, 10)
_MAX_SVR_ROWS = 3000  # its kernel takes 72 MB


def centre_and_scale(X: np.ndarray, standardise: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centred and perhaps standardised columns, their means, and what they were multiplied by."""
    centre = X.mean(axis=0)
    centred = X - centre
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(X))
    varies = spread > 1e-12 * np.abs(centre)  # by more than the rounding of its mean
    weights = varies / np.where(varies & standardise, spread, 1.0)
    centred *= weights
    return centred, centre, weights


def linear(columns: np.ndarray, centre: np.ndarray, coefficients: np.ndarray, mean: float) -> LinearPredictor:
    """With coefficients for the centred columns."""
    intercepts = np.array([mean - centre @ coefficients])
    return LinearPredictor(columns=columns, weights=coefficients[:, None], intercepts=intercepts)


def packed_gram(X: np.ndarray) -> np.ndarray:
    """The lower triangle of X X', row by row."""
    return (X @ X.T)[np.tri(len(X), dtype=bool)]


def _unpacked(packed: np.ndarray, rows: int) -> np.ndarray:
    gram, lower = np.empty((rows, rows)), np.tri(rows, dtype=bool)
    gram[lower] = gram.T[lower] = packed
    return gram


class Family(ABC):
    """A regressor that sees its rows only through their products, X X'. `train` is splits x rows, bool."""

    parameters: ClassVar[tuple[Parameter, ...]]
    # Of each parameter, the values to try, simplest model first.
    axes: ClassVar[tuple[tuple[float, ...], ...]]
    max_rows: ClassVar[int | None] = None  # on which `path` is quick enough

    def __init__(self, monitor: Monitor, jobs: int = 1) -> None:
        self.monitor, self.jobs = monitor, jobs

    @classmethod
    def grid(cls, fixed: Sequence[float | None]) -> np.ndarray:
        """Options x parameters."""
        axes = [axis if value is None else (value,) for axis, value in zip(cls.axes, fixed, strict=True)]
        return np.array(list(product(*axes)))

    @abstractmethod
    def predictions(
        self, grams: np.ndarray, y: np.ndarray, train: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """Candidates x splits x rows, from each candidate's own packed X X' and parameters."""

    def path(self, centred: np.ndarray, y: np.ndarray, train: np.ndarray, grid: np.ndarray) -> np.ndarray:
        """Options x splits x rows."""
        grams = np.broadcast_to(gram := packed_gram(centred), (len(grid), len(gram)))
        return self.predictions(grams, y, train, grid)

    @abstractmethod
    def fit(
        self, task: RegressionTask, columns: np.ndarray, values: np.ndarray, standardise: bool
    ) -> Predictor:
        """The final model on those columns of the task."""


class Pls(Family):
    parameters = (Parameter("components", 1, MAX_COMPONENTS, 8, whole=True),)
    axes = (tuple(range(1, MAX_COMPONENTS + 1)),)

    def predictions(
        self, grams: np.ndarray, y: np.ndarray, train: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        from .packed import pls_predictions  # only a search needs numba, which is slow to import

        self.monitor.check()
        return pls_predictions(grams, np.array(y), np.ascontiguousarray(train), values[:, 0].astype(np.intp))

    def path(self, centred: np.ndarray, y: np.ndarray, train: np.ndarray, grid: np.ndarray) -> np.ndarray:
        gram = centred @ centred.T if len(centred) <= centred.shape[1] else None

        def times_kernel(rows: np.ndarray) -> np.ndarray:
            self.monitor.check()
            return rows @ centred @ centred.T if gram is None else rows @ gram

        return np.array(list(pls_steps(times_kernel, y, train, int(grid.max()))))[grid[:, 0].astype(int) - 1]

    def fit(
        self, task: RegressionTask, columns: np.ndarray, values: np.ndarray, standardise: bool
    ) -> Predictor:
        centred, centre, weights = centre_and_scale(task.X.take(columns, axis=1), standardise)
        coefficients = pls(centred, task.y, int(values[0]), self.monitor.check)
        return linear(columns, centre, coefficients * weights, task.y.mean())


class Ridge(Family):
    parameters = (Parameter("penalty", 1e-6, 1e3, 0.1),)
    axes = (tuple(np.logspace(3, -6, 19).tolist()),)

    def predictions(
        self, grams: np.ndarray, y: np.ndarray, train: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        def one(index: int) -> np.ndarray:
            gram, result = _unpacked(grams[index], len(y)), np.empty(train.shape)
            for own, rows in zip(result, train, strict=True):
                products = gram[rows]
                coefficients, intercepts = kernel_ridge(
                    products[:, rows], y[rows], values[index], self.monitor.check
                )
                own[:] = coefficients[:, 0] @ products + intercepts
            return result

        return np.array(map_threads(one, range(len(grams)), self.jobs, self.monitor))

    def path(self, centred: np.ndarray, y: np.ndarray, train: np.ndarray, grid: np.ndarray) -> np.ndarray:
        def one(rows: np.ndarray) -> np.ndarray:
            own = centred[rows]
            own -= (centre := own.mean(axis=0))
            self.monitor.check()
            coefficients = ridge(own, y[rows], grid[:, 0], self.monitor.check)
            return (centred @ coefficients - centre @ coefficients).T + y[rows].mean()

        return np.stack(map_threads(one, list(train), self.jobs, self.monitor), axis=1)

    def fit(
        self, task: RegressionTask, columns: np.ndarray, values: np.ndarray, standardise: bool
    ) -> Predictor:
        centred, centre, weights = centre_and_scale(task.X.take(columns, axis=1), standardise)
        self.monitor.check()
        coefficients = ridge(centred, task.y, values, self.monitor.check)[:, 0]
        return linear(columns, centre, coefficients * weights, task.y.mean())


class Svr(Family):
    """Its Gaussian kernel is exp(-gamma distance² / the mean distance² between rows)."""

    parameters = (Parameter("C", 0.1, 1000, 10), Parameter("gamma", 0.003, 10, 0.3))
    axes = ((0.3, 3, 30, 300), (0.01, 0.05, 0.25, 1, 4))
    max_rows = 600

    def predictions(
        self, grams: np.ndarray, y: np.ndarray, train: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        def one(index: int) -> np.ndarray:
            (C, gamma), gram = values[index], _unpacked(grams[index], len(y))
            distances = np.maximum(gram.diagonal() + gram.diagonal()[:, None] - 2 * gram, 0)
            kernel, result = np.exp(-gamma / (distances.mean() or 1.0) * distances), np.empty(train.shape)
            for own, rows in zip(result, train, strict=True):
                self.monitor.check()
                coefficients, intercept = _svr(kernel[np.ix_(rows, rows)], y[rows], C, *_QUICK_SVR)
                own[:] = coefficients @ kernel[rows] + intercept
            return result

        return np.array(map_threads(one, range(len(grams)), self.jobs, self.monitor))

    def fit(
        self, task: RegressionTask, columns: np.ndarray, values: np.ndarray, standardise: bool
    ) -> Predictor:
        task = task.thinned(_MAX_SVR_ROWS)
        rows, centre, weights = centre_and_scale(task.X.take(columns, axis=1), standardise)
        factor = np.sqrt(values[1] / (2 * np.vdot(rows, rows) / len(rows) or 1.0))
        rows *= factor
        coefficients, intercept = cancellable(
            lambda: _svr(kernel_matrix(rows, rows, 1.0), task.y, values[0], *_FINAL_SVR), self.monitor
        )
        return KernelPredictor(
            columns=columns,
            centre=centre,
            weights=weights * factor,
            vectors=rows[coefficients != 0].astype(np.float32),
            coefficients=coefficients[coefficients != 0],
            intercept=intercept,
        )


def _svr(
    kernel: np.ndarray, y: np.ndarray, C: float, tolerance: float, steps: int
) -> tuple[np.ndarray, float]:
    from .svr import solve_svr  # only an SVR needs numba, which is slow to import

    mean, spread = y.mean(), y.std() or 1.0
    beta, intercept = solve_svr(kernel, (y - mean) / spread, float(C), EPSILON, tolerance, steps * len(y))
    return beta * spread, float(intercept * spread + mean)


FAMILIES: dict[RegressorName, type[Family]] = {"pls": Pls, "ridge": Ridge, "svr": Svr}
