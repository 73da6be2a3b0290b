"""The inner validation of a search: its rows, its folds and its shortlist of columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.threads import map_threads
from ...data.folds import Split, grouped_splits
from ...search.space import Candidates
from ..base import Task
from ..calibration import OutOfFold
from ..svm.final import standardise
from .ranking import CONSTANT, f_statistic, information_gain, strongest
from .settings import SelectionSettings, WrapperSettings
from .wrapped import Wrapped

_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Shortlist:
    """The columns worth searching, best first."""

    columns: np.ndarray
    merit: np.ndarray
    among: int  # how many columns there were to pick from


def shortlist(task: Task, settings: WrapperSettings, rows: np.ndarray | slice = slice(None)) -> Shortlist:
    """Constant columns are left out, and methods that select features keep only the best of the others."""
    return shortlists(task, settings, [rows])[0]


def shortlists(
    task: Task, settings: WrapperSettings, subsets: Sequence[np.ndarray | slice]
) -> list[Shortlist]:
    """One for each subset of the rows, which costs less than making them one by one."""
    X, members = task.X, np.zeros((len(subsets), len(task.y)), bool)
    for member, rows in zip(members, subsets, strict=True):
        member[rows] = True
    selects = isinstance(settings, SelectionSettings)
    if selects and settings.prefilter_by == "information-gain":
        blocks = np.array_split(X, min(1 + X.size // _CELLS_AT_ONCE, X.shape[1]), axis=1)
        merits = np.hstack(
            map_threads(lambda part: information_gain(part, task.y, members), blocks, 1, task.monitor)
        )
    else:
        task.monitor.check()
        merits = f_statistic(X, task.y, members)
    lists = []
    for merit in merits:
        usable = max(int(np.count_nonzero(merit != CONSTANT)), 1)
        columns = strongest(merit, min(usable, settings.prefilter) if selects else usable)
        lists.append(Shortlist(columns, np.maximum(merit[columns], 0), usable))
    return lists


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

    picked = scores_of(columns, splits)
    if len(columns) == listed.among:
        return picked, rows
    lists = shortlists(task, settings, [train for train, _ in splits])
    ranked = np.vstack(
        [
            scores_of(np.resize(own.columns, len(columns)), [split])
            for own, split in zip(lists, splits, strict=True)
        ]
    )
    lead = OutOfFold.of(ranked, task.y[rows]).loss - OutOfFold.of(picked, task.y[rows]).loss
    luck = math.log(math.comb(listed.among, len(columns))) / len(np.unique(task.groups[rows]))
    return (picked if lead > luck else ranked), rows
