"""Further questions to a result: would more data help, could it be luck, does it hold on another day?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.monitor import Monitor
from ..data.columns import BATCH_NAMES, find_column, fold_text
from ..data.dataset import column_titles
from ..data.folds import assign_folds
from ..results.figures import Figures, LearningCurve, PermutationTest
from .metrics import measure
from .nested import Outcome, Problem, Trial, figures_of, fold_trials, run_trials

_SHARES = (0.15, 0.3, 0.6)
_MOST_BATCH_FOLDS = 3
_MOST_SHUFFLES = 100


def learning_curve(
    problem: Problem, folds: np.ndarray, full: tuple[float, float], monitor: Monitor
) -> LearningCurve:
    """Growing, nested subsets of each fold's training groups. `full` is the run's own tuned and untuned accuracy."""
    place = _place_in_class(problem)
    whole = fold_trials(folds)
    subsets = [
        [Trial(_first_share(problem, one.train, place, share), one.test, with_untuned=True) for one in whole]
        for share in _SHARES
    ]
    # With few groups, several shares come to the same size, which is trained only once.
    by_size = {_mean_size(own): own for own in subsets if _mean_size(own) < _mean_size(whole)}
    trials = [trial for own in by_size.values() for trial in own]
    outcomes = run_trials(problem, trials, monitor, "Measuring the learning curve")
    points = []
    for start in range(0, len(trials), len(whole)):
        own = outcomes[start : start + len(whole)]
        points.append([figures_of(problem, own, untuned).accuracy.value for untuned in (False, True)])
    tuned, untuned = zip(*points, full, strict=True)
    return LearningCurve(sizes=(*by_size, _mean_size(whole)), tuned=tuned, untuned=untuned)


def _mean_size(trials: Sequence[Trial]) -> int:
    return round(np.mean([trial.train.sum() for trial in trials]))


def _place_in_class(problem: Problem) -> np.ndarray:
    """A random order of the groups, for each sample."""
    return np.random.default_rng([problem.seed, 1]).permutation(problem.groups.max() + 1)[problem.groups]


def _first_share(problem: Problem, train: np.ndarray, place: np.ndarray, share: float) -> np.ndarray:
    """Whole groups, at least two for each class that has two."""
    kept = []
    for code in range(len(problem.classes)):
        places = np.unique(place[train & (problem.y == code)])
        kept.append(places[: max(2, round(share * len(places)))])
    return train & np.isin(place, np.concatenate(kept))


def permutation_test(
    problem: Problem, folds: int, observed: float, count: int, monitor: Monitor
) -> PermutationTest:
    """How often the whole pipeline reaches the `observed` balanced accuracy when labels mean nothing."""
    rng = np.random.default_rng([problem.seed, 2])
    shuffled = []
    for index, part in enumerate(monitor.split(*[1] * count)):
        for _ in range(_MOST_SHUFFLES):
            null = replace(problem, y=shuffle_labels(problem.y, problem.groups, rng))
            if (fold_of := null.outer_folds(folds)) is not None:
                outcomes = run_trials(
                    null, fold_trials(fold_of), part, f"Shuffled labels {index + 1} of {count}"
                )
                shuffled.append(figures_of(null, outcomes).balanced_accuracy.value)
                break
    as_good = sum(value >= observed - 1e-12 for value in shuffled)
    return PermutationTest(shuffled=tuple(shuffled), p_value=(as_good + 1) / (len(shuffled) + 1))


def shuffle_labels(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Groups of one class swap classes with each other; a group of several classes swaps them within itself."""
    pairs, pair_of = np.unique(np.column_stack([groups, y]), axis=0, return_inverse=True)
    mixed = np.bincount(pairs[:, 0])[pairs[:, 0]] > 1
    pool = np.where(mixed, pairs[:, 0], -1)
    classes = np.empty(len(pairs), dtype=y.dtype)
    classes[np.argsort(pool, kind="stable")] = pairs[np.lexsort((rng.random(len(pairs)), pool)), 1]
    return classes[pair_of.ravel()]


@dataclass(frozen=True)
class Across:
    """Figures with whole sessions or batches held out: of all folds together, and of the worst."""

    pooled: Figures
    worst: Figures

    @classmethod
    def of(cls, problem: Problem, outcomes: Sequence[Outcome]) -> Self:
        each = [
            measure(
                problem.y[own.trial.test], own.predicted, problem.groups[own.trial.test], len(problem.classes)
            )
            for own in outcomes
        ]
        return cls(figures_of(problem, outcomes), min(each, key=lambda figures: figures.accuracy.value))


def batch_folds(problem: Problem) -> dict[str, np.ndarray | None]:
    """For each session or batch column, folds that keep its values whole; None if a class lies in just one."""
    samples = problem.rows.samples
    columns = column_titles(samples)
    found: dict[str, np.ndarray | None] = {}
    for column in filter(None, (find_column(columns, [name]) for name in BATCH_NAMES)):
        values = np.unique(
            [fold_text(sample.columns.get(column, "")) for sample in samples], return_inverse=True
        )[1]
        if values.max() > 0:
            # With one class to a batch, more folds than a class has batches would only repeat work.
            fewest = min(len(np.unique(values[problem.y == code])) for code in range(len(problem.classes)))
            count = max(2, min(fewest, _MOST_BATCH_FOLDS))
            folds = assign_folds(problem.y, values, count, np.random.default_rng(problem.seed))
            found[column] = folds if problem.trains_on_every_class(folds) else None
    return found
