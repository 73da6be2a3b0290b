"""Nested validation: the whole pipeline is fitted again in each split, and its model predicts what it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.monitor import Monitor
from ..base.threads import map_threads, single_blas_thread
from ..data.dataset import ReadOptions
from ..data.folds import assign_folds
from ..pipeline.data import TrainingData
from ..pipeline.metrics import Metrics
from ..pipeline.model import Model
from ..pipeline.pipeline import Fitted, Pipeline

NOT_TESTED = -1  # in place of a fold
# Each split copies the rows two or three times, so fewer run at once on a large table.
_SIDE_BY_SIDE_BYTES = 400_000_000
_THREADS_OF_A_LARGE_SPLIT = 2


@dataclass(frozen=True, eq=False)
class Split:
    """One training, and the samples to test it on. Both are masks."""

    train: np.ndarray
    test: np.ndarray
    curve: str = ""  # its curves are reported under this name, or not at all
    baselines: Sequence[str] = ()  # those to fit beside it
    final: bool = False  # its model is the one to save, so it also gets the summaries


@dataclass(frozen=True, eq=False)
class Problem:
    """A pipeline and the data to try it on. The masks have an entry for each sample."""

    pipeline: Pipeline
    data: TrainingData
    tested: np.ndarray  # the others, such as pure references, are in every training set
    learned: np.ndarray  # the others are set aside to test on, in place of folds
    options: ReadOptions
    seed: int
    jobs: int
    baselines: Mapping[str, Problem] = field(default_factory=dict)  # on the same samples

    def folds(self, count: int) -> np.ndarray | None:
        """Each sample's fold, the same for every method; None when there is too little to validate on."""
        if not self.learned.all():
            return np.where(self.learned, NOT_TESTED, 0)
        return self.folds_by(self.data.groups, count)

    def folds_by(self, groups: np.ndarray, count: int) -> np.ndarray | None:
        """Folds that keep these groups whole, if each leaves enough to learn from."""
        if not self.tested.any():
            return None
        folds, rng = np.full(len(groups), NOT_TESTED), np.random.default_rng(self.seed)
        folds[self.tested] = assign_folds(self.data.strata[self.tested], groups[self.tested], count, rng)
        enough = (self.pipeline.target.can_learn(self.data.y[split.train]) for split in splits_of(folds))
        return folds if all(enough) else None


@dataclass(frozen=True, eq=False)
class FoldResult:
    """The arrays have an entry for each of the split's test samples."""

    split: Split
    model: Model
    fitted: Fitted
    outputs: np.ndarray
    reasons: list[str | None]
    baselines: Mapping[str, FoldResult]


def splits_of(folds: np.ndarray, named: bool = False, baselines: Sequence[str] = ()) -> list[Split]:
    return [
        Split(folds != fold, folds == fold, f"Fold {fold + 1}" if named else "", baselines)
        for fold in range(folds.max() + 1)
    ]


def cross_validate(
    problem: Problem, splits: Sequence[Split], monitor: Monitor, text: str
) -> list[FoldResult]:
    """Splits run side by side; threads left over go to their estimators."""
    threads = max(1, min(problem.jobs, len(splits), _SIDE_BY_SIDE_BYTES // problem.data.all_rows.X.nbytes))
    jobs = -(-problem.jobs // threads)
    if threads < min(problem.jobs, len(splits)):  # memory is short, and every thread keeps some of its own
        jobs = min(jobs, _THREADS_OF_A_LARGE_SPLIT)
    parts = monitor.split(*(int(split.train.sum()) for split in splits))
    monitor.progress(0, text)

    def run(index: int) -> FoldResult:
        split = splits[index]
        seed = int(np.random.SeedSequence([problem.seed, index]).generate_state(1)[0])
        part = parts[index].named(split.curve) if split.curve else parts[index].quiet()
        return _fit_and_predict(problem, split, seed, jobs, part)

    with single_blas_thread():
        return map_threads(run, range(len(splits)), threads, monitor)


def _fit_and_predict(problem: Problem, split: Split, seed: int, jobs: int, monitor: Monitor) -> FoldResult:
    own, *parts = monitor.split(19, *[1] * len(split.baselines))
    pipeline = problem.pipeline if split.final else replace(problem.pipeline, summaries=())
    model, fitted = pipeline.fit(problem.data[split.train], seed, jobs, own)
    samples = problem.data[split.test].samples
    predictions = model.predict(samples, problem.options, jobs, Monitor(cancel=monitor.cancel))
    baselines = {
        name: _fit_and_predict(
            problem.baselines[name], Split(split.train, split.test), seed, jobs, part.quiet()
        )
        for name, part in zip(split.baselines, parts, strict=True)
    }
    return FoldResult(split, model, fitted, predictions.outputs, predictions.reasons, baselines)


def gather(results: Sequence[FoldResult]) -> tuple[np.ndarray, np.ndarray, list[str | None]]:
    """The places of the tested samples, ascending, with their outputs and the reasons for refusing them."""
    places = np.concatenate([np.flatnonzero(result.split.test) for result in results])
    order = np.argsort(places)
    outputs = np.concatenate([result.outputs for result in results])
    reasons = [reason for result in results for reason in result.reasons]
    return places[order], outputs[order], [reasons[at] for at in order]


def score(problem: Problem, results: Sequence[FoldResult], baseline: str | None = None) -> Metrics:
    places, outputs, _ = gather([each.baselines[baseline] for each in results] if baseline else results)
    return problem.pipeline.target.score(problem.data.y[places], outputs, problem.data.groups[places])
