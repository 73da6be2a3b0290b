"""The final fit: scikit-learn's SVC on standardised columns, kept as plain arrays."""

import threading
from contextlib import nullcontext
from typing import Any, Literal

import numpy as np
from sklearn.svm import SVC

from ...base.threads import cancellable
from ...data.folds import subsample
from ..base import Task
from ..centres import imitate
from ..predictors.svm import SvmPredictor, kernel_matrix, pair_sums

FIT_ROWS = 4000  # an SVM's time and memory grow with the square of its rows; this many take 128 MB
_CACHE_MEGABYTES = 32
_LARGE_ROWS = 2000
_BLOCK_ROWS = 500
_large_fits = threading.Semaphore(2)  # or memory would grow with the number of cores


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
    class_weight: Literal["balanced"] | dict[int, float] | None = None,
    centres: np.ndarray | None = None,
) -> SvmPredictor:
    """Fit on the given column numbers. Gamma is absolute, on standardised columns; None is the linear kernel.

    Beyond `FIT_ROWS` rows it draws a subsample from `task.rng`. Given `centres`, which have all of the task's
    columns, a curved SVM is rebuilt around them and keeps no support vectors.
    """
    rows = subsample(task.y, task.groups, FIT_ROWS, task.rng)
    X = task.X[np.ix_(rows, columns)]
    centre, scale = standardise(X)
    # A matrix product makes the kernel many times faster than libsvm does.
    svc: Any = SVC(C=C, kernel="precomputed", class_weight=class_weight, cache_size=_CACHE_MEGABYTES)
    sign = -1 if task.classes == 2 else 1  # scikit-learn turns the sign round for two classes

    def fit() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        with _large_fits if len(rows) > _LARGE_ROWS else nullcontext():
            task.monitor.check()
            svc.fit(kernel := kernel_matrix(X, X, gamma), task.y[rows])
            coefficients, intercepts = sign * svc.dual_coef_.T, sign * svc.intercept_
            if gamma is None:
                return pair_sums(X[svc.support_], coefficients, svc.n_support_), coefficients[:0], intercepts
            if centres is None:
                return X[svc.support_], coefficients, intercepts
            blocks = (kernel[svc.support_, at : at + _BLOCK_ROWS] for at in range(0, len(X), _BLOCK_ROWS))
            decisions = np.hstack([pair_sums(block, coefficients, svc.n_support_) for block in blocks])
            del kernel
            task.monitor.check()
            return imitate(decisions.T + intercepts, X, (centres[:, columns] - centre) / scale, gamma)

    vectors, coefficients, intercepts = cancellable(fit, task.monitor)
    return SvmPredictor(
        columns=np.asarray(columns, np.int32),
        centre=centre,
        scale=scale,
        gamma=None if gamma is None else float(gamma),
        vectors=vectors.astype(np.float32),
        counts=svc.n_support_,
        coefficients=coefficients,
        intercepts=intercepts,
        pooled=gamma is not None and centres is not None,
    )
