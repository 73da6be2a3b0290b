"""SvmScorer against cross_val_score(SVC) on one core, and on two threads against one.

Run `python benchmarks/scorer.py`. Both sides score the same distinct candidates, drawn as a search's first
iteration draws them, on the same folds. The scorer's set-up is counted; its compilation is not.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC
from study_data import HEALTHY_AGAINST_SEIZURE, print_header, print_row, rows

from swarmscope.engine.base.threads import single_blas_thread
from swarmscope.engine.estimators.svm.final import standardised
from swarmscope.engine.estimators.svm.scorer import SvmScorer, warm_up

THREADED_SECONDS = 0.4  # of work for one thread, when two are timed against it


def cases() -> Iterator[tuple[str, np.ndarray, np.ndarray, int, int]]:
    """Name, rows, classes, repeats of ten-fold validation, candidates."""
    yield "Bonn A-E", *rows("bonn", features="wavelet", classes=HEALTHY_AGAINST_SEIZURE), 10, 15
    yield (
        "Bonn ABCD-E",
        *rows("bonn", features="wavelet", classes={"rest": tuple("ZONF"), "seizure": "S"}),
        1,
        40,
    )
    yield "colon", *rows("colon"), 1, 100
    yield "leukemia", *rows("leukemia"), 1, 100
    yield "synthetic", *make_classification(520, 401, n_informative=20, random_state=0), 1, 20
    yield "synthetic", *make_classification(3000, 100, n_informative=20, random_state=0), 1, 8
    yield "Bonn A-B-C-D-E", *rows("bonn", features="wavelet"), 1, 40
    yield "lung", *rows("lung"), 1, 40
    yield "brain", *rows("brain"), 1, 100


def draw(count: int, features: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Half of the features, C from 0.1 to 1000, and gamma from 0.01 to 10 over the number of features."""
    rng = np.random.default_rng(0)
    masks = rng.random((count, features)) < 0.5
    return masks, 10 ** rng.uniform(-1, 3, count), 10 ** rng.uniform(-2, 1, count) / masks.sum(axis=1)


def timed(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> tuple[float, Any]:
    start = clock()
    result = work()
    return clock() - start, result


def race(name: str, X: np.ndarray, y: np.ndarray, repeats: int, count: int) -> float:
    folds = min(10, np.bincount(y).min())
    splits = list(RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=0).split(X, y))
    candidates = draw(count, X.shape[1])
    theirs, expected = timed(
        lambda: [
            cross_val_score(SVC(C=C, gamma=gamma), X[:, mask], y, cv=splits).mean()
            for mask, C, gamma in zip(*candidates, strict=True)
        ]
    )
    ours, scores = timed(lambda: SvmScorer(X, y, splits).score(*candidates))
    many = draw(max(count, round(count * THREADED_SECONDS / ours)), X.shape[1])
    one, two = (
        min(timed(lambda own=scorer: own.score(*many), time.perf_counter)[0] for _ in range(2))
        for scorer in (SvmScorer(X, y, splits, 1), SvmScorer(X, y, splits, 2))
    )
    differences = np.abs(scores - expected)
    print_row(
        f"{name}, {len(y)} × {X.shape[1]}",
        y.max() + 1,
        len(splits),
        f"{1000 * theirs / count:.0f}",
        f"{1000 * ours / count:.2f}",
        f"{theirs / ours:.0f}×",
        f"{one / two:.2f}×",
        f"{np.sum(differences < 1e-9)} of {count}",
        f"{differences.max():.4f}",
    )
    return theirs / ours


def main() -> None:
    warm_up()
    times = "scikit-learn, ms", "scorer, ms", "faster", "two threads"
    print_header("data", "classes", "folds", *times, "equal accuracy", "largest difference")
    with single_blas_thread():
        ratios = np.log([race(name, standardised(X), y, *rest) for name, X, y, *rest in cases()])
    print(
        f"\nGeometric mean: {np.exp(ratios[:6].mean()):.0f}× on two classes, {np.exp(ratios.mean()):.0f}× on all."
    )


if __name__ == "__main__":
    main()
