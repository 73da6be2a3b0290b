"""Nested validation: all that is chosen from the data is chosen again inside each outer fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..base.monitor import Monitor
from ..base.threads import map_threads, single_blas_thread
from ..data.folds import assign_folds
from ..data.rows import Extractor, Rows
from ..results.class_model import ClassModel, Profile
from ..results.familiarity import Familiarity
from ..results.figures import Figures
from .metrics import measure
from .recipes import Kitchen

if TYPE_CHECKING:
    from ..estimators.base import Learned, Learner

# Each trial copies the rows two or three times, so fewer run at once on a large table.
_SIDE_BY_SIDE_BYTES = 400_000_000
_THREADS_OF_A_LARGE_TRIAL = 2
_ROWS_AT_ONCE = 1000

MakeLearner = Callable[[int, int], "Learner"]  # from a seed and a number of threads


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows with a class number and a group number for each sample."""

    rows: Rows
    y: np.ndarray
    groups: np.ndarray
    classes: tuple[str, ...]
    costs: np.ndarray
    extractor: Extractor
    kitchen: Kitchen
    learner: MakeLearner
    seed: int
    jobs: int

    def outer_folds(self, count: int) -> np.ndarray | None:
        """Each sample's fold, the same for every method; None when there are too few groups to validate."""
        folds = assign_folds(self.y, self.groups, count, np.random.default_rng(self.seed))
        return folds if self.trains_on_every_class(folds) else None

    def trains_on_every_class(self, folds: np.ndarray) -> bool:
        return all(len(np.unique(self.y[folds != fold])) == len(self.classes) for fold in np.unique(folds))


@dataclass(frozen=True, eq=False)
class Trial:
    """One training, and the samples to try it on. Both are masks."""

    train: np.ndarray
    test: np.ndarray
    curve: str = ""  # its curves are reported under this name, or not at all
    with_untuned: bool = False


@dataclass(frozen=True, eq=False)
class Outcome:
    trial: Trial
    model: ClassModel
    learned: "Learned"
    probabilities: np.ndarray
    predicted: np.ndarray
    unfamiliar: np.ndarray
    untuned: np.ndarray | None  # what a default SVM predicted from the same prepared rows


def fold_trials(folds: np.ndarray, named: bool = False, with_untuned: bool = False) -> list[Trial]:
    return [
        Trial(folds != fold, folds == fold, f"Fold {fold + 1}" if named else "", with_untuned)
        for fold in range(folds.max() + 1)
    ]


def run_trials(problem: Problem, trials: Sequence[Trial], monitor: Monitor, text: str) -> list[Outcome]:
    """Trials run side by side; threads left over go to their learners."""
    threads = max(1, min(problem.jobs, len(trials), _SIDE_BY_SIDE_BYTES // problem.rows.X.nbytes))
    jobs = -(-problem.jobs // threads)
    if threads < min(problem.jobs, len(trials)):  # memory is short, and every thread keeps some of its own
        jobs = min(jobs, _THREADS_OF_A_LARGE_TRIAL)
    parts = monitor.split(*(int(trial.train.sum()) for trial in trials))
    monitor.progress(0, text)

    def run(index: int) -> Outcome:
        trial = trials[index]
        seed = int(np.random.SeedSequence([problem.seed, index]).generate_state(1)[0])
        part = parts[index].named(trial.curve) if trial.curve else parts[index].quiet()
        return _run_trial(problem, trial, seed, jobs, part)

    with single_blas_thread():
        return map_threads(run, range(len(trials)), threads, monitor)


def _run_trial(problem: Problem, trial: Trial, seed: int, jobs: int, monitor: Monitor) -> Outcome:
    from ..estimators.plain import SvmClassifier

    sample_of = problem.rows.sample_of
    train, test = trial.train[sample_of], trial.test[sample_of]
    row_classes = problem.y[sample_of]
    y, samples = row_classes[train], sample_of[train]
    groups = problem.groups[samples]
    recipe, X = problem.kitchen.choose(train, row_classes, seed, monitor)
    tuning, plain = monitor.split(19, int(trial.with_untuned))
    learner = problem.learner(seed, jobs).fit(X, y, groups, samples, tuning)
    model = ClassModel(
        classes=problem.classes,
        extractor=problem.extractor,
        recipe=recipe,
        classifier=learner.classifier_,
        familiarity=Familiarity.fit(X, y, groups),
        profile=Profile.fit(X, y, learner.learned_.selected, learner.classifier_.fill),
        costs=problem.costs,
    )
    if not test.any():
        return Outcome(trial, model, learner.learned_, np.empty(0), np.empty(0), np.empty(0), None)
    probabilities, predicted, unfamiliar = _answers(model, problem.rows, test, monitor)
    untuned = None
    if trial.with_untuned:
        baseline = SvmClassifier(random_state=seed, n_jobs=jobs).fit(X, y, groups, samples, plain.quiet())
        untuned = _answers(model.replace(classifier=baseline.classifier_), problem.rows, test, monitor)[1]
    return Outcome(trial, model, learner.learned_, probabilities, predicted, unfamiliar, untuned)


def _answers(model: ClassModel, rows: Rows, test: np.ndarray, monitor: Monitor) -> list[np.ndarray]:
    """Probabilities, winners and unfamiliar samples, from a few whole samples at a time."""
    numbers = np.flatnonzero(test)
    samples = rows.sample_of[numbers]
    cuts = np.unique(np.searchsorted(samples, samples[::_ROWS_AT_ONCE]))[1:]
    parts = []
    for part in np.split(numbers, cuts):
        monitor.check()
        answers = model.answer(rows.X[part], rows.sample_of[part])
        parts.append((answers.probabilities, answers.winners, answers.unfamiliar))
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def gather(outcomes: Sequence[Outcome], part: str) -> np.ndarray:
    """One part of the outcomes of a set of folds, in sample order."""
    tested = np.concatenate([np.flatnonzero(outcome.trial.test) for outcome in outcomes])
    return np.concatenate([getattr(outcome, part) for outcome in outcomes])[np.argsort(tested)]


def figures_of(problem: Problem, outcomes: Sequence[Outcome], untuned: bool = False) -> Figures:
    predicted = gather(outcomes, "untuned" if untuned else "predicted")
    probabilities = None if untuned else gather(outcomes, "probabilities")
    return measure(problem.y, predicted, problem.groups, len(problem.classes), probabilities)
