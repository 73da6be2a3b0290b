"""The inner validation of a search: its rows, its folds and its shortlist of columns."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...base.monitor import Monitor
from ...base.threads import map_threads
from ...data.folds import Split, grouped_splits
from ...search.space import Candidates
from ..base import Task
from ..calibration import Record
from ..svm.final import standardise
from .ranking import f_statistic, information_gain, strongest, varying
from .settings import SelectionSettings, WrapperSettings
from .wrapped import Wrapped

_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Shortlist:
    """The columns worth searching, best first."""

    columns: np.ndarray
    merit: np.ndarray
    among: int  # how many columns there were to pick from


def shortlist(X: np.ndarray, y: np.ndarray, settings: WrapperSettings, monitor: Monitor) -> Shortlist:
    """Constant columns are left out, and methods that select features keep only the best of the others."""
    selects = isinstance(settings, SelectionSettings)
    rank = information_gain if selects and settings.prefilter_by == "information-gain" else f_statistic
    blocks = np.array_split(X, min(1 + X.size // _CELLS_AT_ONCE, X.shape[1]), axis=1)
    merit = np.concatenate(map_threads(lambda block: rank(block, y), blocks, 1, monitor))
    varies = varying(X)
    usable = max(int(varies.sum()), 1)
    columns = strongest(np.where(varies, merit, -1), min(usable, settings.prefilter) if selects else usable)
    return Shortlist(columns, merit[columns], usable)


def inner_splits(task: Task, folds: int, repeats: int = 1) -> list[Split]:
    """Grouped folds that test only classes which they train on; none if that leaves under two classes."""
    splits = []
    for train, test in grouped_splits(task.y, task.groups, folds, task.rng, repeats):
        trained = np.bincount(task.y[train], minlength=task.classes) > 0
        if trained.sum() > 1 and len(test := test[trained[task.y[test]]]):
            splits.append((train, test))
    tested = {label for _, test in splits for label in task.y[test].tolist()}
    return splits if len(tested) > 1 else []


def on_rows(task: Task, rows: np.ndarray) -> Task:
    return replace(task, X=task.X[rows], y=task.y[rows], groups=task.groups[rows])


def on_columns(task: Task, columns: np.ndarray) -> Task:
    """With only those columns, standardised."""
    standardise(X := task.X.take(columns, axis=1))
    task.monitor.check()
    return replace(task, X=X)


def calibration_scores(
    task: Task, family: type[Wrapped], settings: WrapperSettings, listed: Shortlist, best: Candidates
) -> tuple[np.ndarray, np.ndarray]:
    """Out-of-fold class scores of the best candidate, and their rows, on folds that the search did not see.

    Columns that were picked on these rows look good on any folds of them, even in noise. So they stand against
    as many columns that each fold ranks first by itself, and must win by the most that picking can be worth:
    the logarithm of the number of possible picks (Rissanen's description length).
    """
    splits = inner_splits(task, settings.inner_folds)
    if not splits:
        return np.empty((0, task.classes)), np.empty(0, np.intp)
    rows = np.concatenate([test for _, test in splits])
    columns = listed.columns[best.masks[0]]
    all_of_them = Candidates(np.ones((1, len(columns)), bool), best.reals)

    def scores_of(columns: np.ndarray, folds: list[Split]) -> np.ndarray:
        return family(on_columns(task, columns), folds, settings).held_out_scores(all_of_them).astype(float)

    def own_columns(train: np.ndarray) -> np.ndarray:
        return np.resize(
            shortlist(task.X[train], task.y[train], settings, task.monitor).columns, len(columns)
        )

    picked = scores_of(columns, splits)
    if len(columns) == listed.among:
        return picked, rows
    ranked = np.vstack([scores_of(own_columns(split[0]), [split]) for split in splits])
    lead = Record.of(ranked, task.y[rows]).loss - Record.of(picked, task.y[rows]).loss
    luck = math.log(math.comb(listed.among, len(columns))) / len(np.unique(task.groups[rows]))
    return (picked if lead > luck else ranked), rows
