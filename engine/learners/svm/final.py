"""The final fit: an SVM on standardised columns, kept as plain arrays."""

from typing import Any

import numpy as np
from sklearn.svm import SVC

from ...base.monitor import Monitor
from ...base.threads import cancellable
from ...data.folds import subsample
from ..base import Task
from ..predictors.svm import SvmPredictor, kernel_matrix, pair_sums
from .scorer import ClassWeight, SvmScorer

FIT_ROWS = 4000  # an SVM's time and memory grow with the square of its rows; this many take 64 MB
_PROBES = 16
_TOLERANCE = 5e-4
# The scorer's solver is ten times faster than libsvm, but C multiplies its float32 rounding. It is used up to
# this C, or for the linear kernel C x columns, which covers all that a search can choose.
_RBF_REACH, _LINEAR_REACH = 1001, 100


def standardisation(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation. One that is constant up to rounding gets the scale 1."""
    return standardise(np.array(X, np.float64))


def standardised(X: np.ndarray) -> np.ndarray:
    standardise(X := np.array(X, np.float64))
    return X


def standardise(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In place, since fresh memory costs more than the sums. It returns the `standardisation` that X had."""
    centre = X.mean(axis=0)
    X -= centre
    scale = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
    scale = np.where(scale > 1e-12 * np.abs(centre), scale, 1.0)
    X /= scale
    return centre, scale


def fit_notes(task: Task) -> tuple[str, ...]:
    """What the user is told when `fit_svm` cannot use every row."""
    if len(task.y) <= FIT_ROWS:
        return ()
    return (f"An SVM is fitted on at most {FIT_ROWS:,} rows, drawn evenly from the classes and groups.",)


def fit_svm(
    task: Task,
    columns: np.ndarray,
    C: float,
    gamma: float | None,
    class_weight: ClassWeight = None,
) -> SvmPredictor:
    """Fit on the given column numbers. Gamma is absolute, on standardised columns; None is the linear kernel.

    Beyond `FIT_ROWS` rows it draws a subsample from `task.rng`.
    """
    rows = subsample(task.y, task.groups, FIT_ROWS, task.rng)
    rows = rows[np.argsort(task.y[rows], kind="stable")]
    X, y = task.X[np.ix_(rows, columns)], task.y[rows]
    centre, scale = standardise(X)
    task.monitor.check()
    gentle = C * len(columns) <= _LINEAR_REACH if gamma is None else C <= _RBF_REACH
    solve = _by_scorer if gentle else _by_libsvm
    support, coefficients, intercepts = solve(X, y, C, gamma, class_weight, task.monitor)
    vectors, counts = X[support], np.bincount(y[support], minlength=task.classes)
    if gamma is None:
        vectors, coefficients = pair_sums(vectors, coefficients, counts), coefficients[:0]
    return SvmPredictor(
        columns=np.asarray(columns, np.int32),
        centre=centre,
        scale=scale,
        gamma=None if gamma is None else float(gamma),
        vectors=vectors.astype(np.float32),
        counts=counts.astype(np.int32),
        coefficients=coefficients,
        intercepts=intercepts,
    )


def _by_scorer(
    X: np.ndarray, y: np.ndarray, C: float, gamma: float | None, class_weight: ClassWeight, monitor: Monitor
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From rows sorted by class: the support vectors' row numbers, their coefficients and the intercepts."""
    probes = np.arange(0, len(y), 1 + len(y) // _PROBES)
    splits, kernel = [(np.arange(len(y)), probes)], "linear" if gamma is None else "rbf"
    scorer = SvmScorer(X, y, splits, 1, class_weight, kernel=kernel, tol=_TOLERANCE, monitor=monitor)
    coefficients, decisions = scorer.fitted(C, gamma)
    # The solver's kernel is shifted, and so are its biases. A few rows' decision values give the true ones.
    sums = pair_sums(kernel_matrix(X, X[probes], gamma), coefficients, np.bincount(y))
    support = np.flatnonzero(coefficients.any(axis=1))
    return support, coefficients[support], (decisions - sums).mean(axis=1)


def _by_libsvm(
    X: np.ndarray, y: np.ndarray, C: float, gamma: float | None, class_weight: ClassWeight, monitor: Monitor
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # A matrix product makes the kernel many times faster than libsvm does.
    svc: Any = SVC(C=C, kernel="precomputed", class_weight=class_weight, cache_size=64)
    cancellable(lambda: svc.fit(kernel_matrix(X, X, gamma), y), monitor)
    sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn turns the sign round for two classes
    return svc.support_, sign * svc.dual_coef_.T, sign * svc.intercept_
