"""What every wrapper method does around its search."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.monitor import Monitor
from ...data.folds import Split, subsample
from ...search.optimiser import Optimiser
from ...search.runner import Limits, run_search
from ...search.space import Candidates, Space
from ..base import BaseClassifier, Learned, Task
from .bayes import WrappedBayes
from .inner import Shortlist, calibration_scores, inner_splits, on_columns, on_rows, shortlist
from .neighbours import WrappedNeighbours
from .problem import SelectionProblem
from .settings import ClassifierName, SwarmSettings, WrapperSettings
from .svm import WrappedSvm
from .trees import WrappedForest, WrappedTree
from .wrapped import Objective, Wrapped

CLASSIFIERS: dict[ClassifierName, type[Wrapped]] = {
    "svm": WrappedSvm,
    "knn": WrappedNeighbours,
    "tree": WrappedTree,
    "bayes": WrappedBayes,
    "forest": WrappedForest,
}
_MIN_GAIN = 1e-3  # less is far below what one more right answer is worth
_TOO_FEW_GROUPS = (
    "There were too few groups to score candidates on, so nothing was searched: the classifier is untuned."
)


@dataclass(frozen=True)
class Best:
    """The outcome of a search or of one stage."""

    candidate: Candidates  # with a bit for every listed column and a real for every parameter
    score: float


@dataclass(frozen=True)
class Search:
    """A classifier on its inner folds, ready to be searched."""

    wrapped: Objective
    listed: Shortlist
    rng: np.random.Generator
    monitor: Monitor

    @property
    def everything(self) -> Candidates:
        """All listed columns, untuned."""
        return self.wrapped.untuned(len(self.listed.columns))

    @property
    def nothing(self) -> Candidates:
        """No column, untuned: the base of a search for columns."""
        return Candidates(~self.everything.masks, self.everything.reals)

    def problem(
        self, base: Candidates, kind: type[SelectionProblem] = SelectionProblem, **options: Any
    ) -> SelectionProblem:
        return kind(self.wrapped, self.listed.columns, self.listed.merit, base, **options)

    def stages(self, *names: str) -> list[Search]:
        """Equal parts of the work, each with a curve of its own."""
        monitors = self.monitor.split(*[1.0] * len(names))
        return [replace(self, monitor=part.named(name)) for part, name in zip(monitors, names, strict=True)]

    def run(
        self,
        problem: SelectionProblem,
        optimiser: Callable[[Space, np.random.Generator, int], Optimiser],
        budget: SearchBudget,
        keep_base: bool = False,
    ) -> Best:
        """With `keep_base`, the problem's base is returned unless it is beaten."""
        found = run_search(
            optimiser(problem.space, self.rng, budget.agents),
            problem,
            budget.limits,
            self.monitor,
            problem.base_candidate() if keep_base else None,
        )
        return Best(problem.complete(found.best), found.score)


@dataclass(frozen=True)
class SearchBudget:
    """The size of one stage of a search."""

    agents: int
    limits: Limits

    @classmethod
    def of(cls, settings: SwarmSettings, stages: int = 1, swarms: int = 1) -> SearchBudget:
        """The stages share a budget, and a small one shrinks the population to leave enough iterations."""
        if settings.budget is None:
            return cls(settings.agents, Limits(settings.iterations, None, settings.patience, _MIN_GAIN))
        share = settings.budget // stages
        agents = min(settings.agents, max(2, round(math.sqrt(share) / swarms)))
        return cls(agents, Limits(None, share, settings.patience, _MIN_GAIN))


@dataclass(frozen=True)
class Selection:
    """The outcome of a whole search."""

    rows: np.ndarray  # those that were searched
    listed: Shortlist
    best: Candidates
    score: float | None  # None when there were too few groups to search

    @property
    def columns(self) -> np.ndarray:
        return self.listed.columns[self.best.masks[0]]


class SearchClassifier(BaseClassifier):
    """Shortlists and standardises the columns, searches on grouped inner folds and fits the best."""

    @abstractmethod
    def _search(self, search: Search, settings: Any) -> Best: ...

    def select(
        self,
        task: Task,
        objective: Callable[[np.ndarray, np.ndarray, list[Split]], Objective] | None = None,
    ) -> Selection:
        """Search without a final fit.

        `objective` replaces the built-in classifier. It is given the rows, the columns and folds of those rows.
        """
        settings = self.checked_settings()
        builtin = CLASSIFIERS[settings.classifier]
        family = Objective if objective else builtin
        rows = subsample(task.y, task.groups, max(settings.search_rows, 2 * task.classes), task.rng)
        sample = on_rows(task, rows)
        listed = shortlist(sample, settings)
        repeats = settings.inner_repeats or family.repeats(len(rows))
        if not (splits := inner_splits(sample, settings.inner_folds, repeats)):
            return Selection(rows, listed, family.untuned(len(listed.columns)), None)
        if objective:
            wrapped = objective(rows, listed.columns, splits)
        else:
            wrapped = builtin(on_columns(sample, listed.columns), splits, settings)
        found = self._search(Search(wrapped, listed, task.rng, task.monitor.split(19, 1)[0]), settings)
        return Selection(rows, listed, found.candidate, found.score)

    def _learn(self, task: Task, settings: WrapperSettings) -> Learned:
        family = CLASSIFIERS[settings.classifier]
        found, notes = self.select(task), family.fit_notes(task)
        rows = found.rows
        if found.score is None:
            notes += (_TOO_FEW_GROUPS,)
        elif len(rows) < len(task.y):
            notes += (f"The search used {len(rows):,} rows, drawn evenly from the classes and groups.",)
        scores, scored = calibration_scores(on_rows(task, rows), family, settings, found.listed, found.best)
        values = [value.item() for value in family.values(found.best)]
        return Learned(
            predictor=family.fit(task, found.columns, values, settings),
            inner_scores=scores,
            inner_rows=rows[scored],
            selected=found.columns,
            parameters=family.describe(values),
            search_score=found.score,
            notes=notes,
        )
