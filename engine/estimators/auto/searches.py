"""The ensemble's searches: one short search for features, C and gamma in each inner fold."""

from dataclasses import dataclass

import numpy as np

from ...data.folds import Split, subsample
from ...search.sa import Annealing
from ..base import Task
from ..settings import AutoSettings
from ..wrapper.inner import inner_splits, on_columns, on_rows, shortlist
from ..wrapper.search import Search, SearchBudget
from ..wrapper.settings import SelectionSettings
from ..wrapper.svm import WrappedSvm
from .base_models import ModelSpec

SEARCH_ROWS = 600
_STARTING_SIZE = 15  # the base models cover long lists; a search is there to find a few that work together
_WORK = 2.4e6  # of one search, in the units of `budget_for`: a fraction of a second


@dataclass(frozen=True)
class SearchResult:
    """What one search found."""

    columns: np.ndarray
    spec: ModelSpec
    search_score: float | None  # None when there were too few groups, or no budget, to search
    test_scores: np.ndarray  # class scores of the rows that the search did not see


def budget_for(rows: int, classes: int) -> int:
    """Candidates for one search: fewer on few rows, which it would overfit, and where each is slow."""
    cost = rows * (1 + rows / 300) * (classes + 2)
    return min(max(4 * rows, 200), max(round(_WORK / cost), 100))


def search_fold(task: Task, split: Split, settings: AutoSettings) -> SearchResult:
    """Search on the split's training rows alone, so that its test rows say honestly how good that is."""
    train = split[0]
    rows = subsample(task.y[train], task.groups[train], max(SEARCH_ROWS, 2 * task.classes), task.rng)
    sample = on_rows(task, train[rows])
    wrapper = SelectionSettings(balance_classes=settings.balance_classes)
    budget = settings.budget // settings.searches if settings.budget else budget_for(len(rows), task.classes)
    listed = shortlist(sample, wrapper)
    best, score = WrappedSvm.untuned(len(listed.columns)), None
    if budget and (splits := inner_splits(sample, wrapper.inner_folds)):
        svm = WrappedSvm(on_columns(sample, listed.columns), splits, wrapper)
        search = Search(svm, listed, task.rng, task.monitor)
        problem = search.problem(
            search.nothing,
            select=True,
            tune=True,
            size_weight=wrapper.size_weight,
            starting_size=_STARTING_SIZE,
        )
        found = search.run(problem, Annealing, SearchBudget.of(wrapper.model_copy(update={"budget": budget})))
        best, score = found.candidate, found.score
    columns = listed.columns[best.masks[0]]
    C, gamma = (value.item() for value in WrappedSvm.values(best))
    test_scores = WrappedSvm(on_columns(task, listed.columns), [split], wrapper).held_out_scores(best)
    return SearchResult(columns, ModelSpec("rbf", len(columns), C, gamma), score, test_scores)
