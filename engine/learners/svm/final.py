"""The final fit: scikit-learn's SVC on standardised columns, kept as plain arrays."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from itertools import combinations
from typing import Any, Literal

import numpy as np
from sklearn.svm import SVC

from ...base.monitor import Monitor
from ...data.folds import subsample
from ..base import Task
from ..predictors.svm import SvmPredictor, kernel_matrix

FIT_ROWS = 4000  # an SVM's time and memory grow with the square of its rows; this many take 128 MB
_CACHE_MEGABYTES = 64


def standardisation(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation. One that is constant up to rounding gets the scale 1."""
    centre, scale = X.mean(axis=0), X.std(axis=0)
    return centre, np.where(scale > 1e-12 * np.abs(centre), scale, 1.0)


def standardised(X: np.ndarray) -> np.ndarray:
    centre, scale = standardisation(X)
    return (X - centre) / scale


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
) -> SvmPredictor:
    """Fit on the given column numbers. Gamma is absolute, on standardised columns; None is the linear kernel.

    Beyond `FIT_ROWS` rows it draws a subsample from `task.rng`.
    """
    rows = subsample(task.y, task.groups, FIT_ROWS, task.rng)
    X = task.X[np.ix_(rows, columns)]
    centre, scale = standardisation(X)
    X = (X - centre) / scale
    # A matrix product makes the kernel many times faster than libsvm does.
    svc: Any = SVC(C=C, kernel="precomputed", class_weight=class_weight, cache_size=_CACHE_MEGABYTES)
    _cancellable(lambda: svc.fit(kernel_matrix(X, X, gamma), task.y[rows]), task.monitor)
    vectors, coefficients = X[svc.support_], _pair_coefficients(svc)
    if gamma is None:
        vectors, coefficients = coefficients.T @ vectors, np.eye(coefficients.shape[1])
    sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn turns the sign round for two classes
    return SvmPredictor(
        columns=np.asarray(columns, np.int64),
        centre=centre,
        scale=scale,
        gamma=None if gamma is None else float(gamma),
        vectors=vectors,
        coefficients=sign * coefficients,
        intercepts=sign * svc.intercept_,
        classes=len(svc.classes_),
    )


def _pair_coefficients(svc: Any) -> np.ndarray:
    """Support vectors x pairs, from libsvm's packed layout."""
    class_of = np.repeat(np.arange(len(svc.classes_)), svc.n_support_)
    coefficients = np.zeros((len(class_of), len(svc.intercept_)))
    for pair, (first, second) in enumerate(combinations(range(len(svc.classes_)), 2)):
        coefficients[class_of == first, pair] = svc.dual_coef_[second - 1, class_of == first]
        coefficients[class_of == second, pair] = svc.dual_coef_[first, class_of == second]
    return coefficients


def _cancellable(work: Callable[[], object], monitor: Monitor) -> None:
    """libsvm cannot be interrupted, so it gets a thread of its own, which cancelling leaves to run out."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    monitor.check()
    threading.Thread(target=run, name="swarmscope-svc", daemon=True).start()
    while not wait([outcome], timeout=0.05).done:
        monitor.check()
    outcome.result()
