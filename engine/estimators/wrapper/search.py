"""What every wrapper method does around its search."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.monitor import Monitor
from ...data.folds import subsample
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
from .wrapped import Wrapped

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

    wrapped: Wrapped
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

    def stages(self, *names: str) -> list["Search"]:
        """Equal parts of the work, each with a curve of its own."""
        monitors = self.monitor.split(*[1.0] * len(names))
        return [replace(self, monitor=part.named(name)) for part, name in zip(monitors, names, strict=True)]

    def run(
        self,
        problem: SelectionProblem,
        optimiser: Callable[[Space, np.random.Generator, int], Optimiser],
        budget: "SearchBudget",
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
    def of(cls, settings: SwarmSettings, stages: int = 1, swarms: int = 1) -> "SearchBudget":
        """The stages share a budget, and a small one shrinks the population to leave enough iterations."""
        if settings.budget is None:
            return cls(settings.agents, Limits(settings.iterations, None, settings.patience, _MIN_GAIN))
        share = settings.budget // stages
        agents = min(settings.agents, max(2, round(math.sqrt(share) / swarms)))
        return cls(agents, Limits(None, share, settings.patience, _MIN_GAIN))


class SearchClassifier(BaseClassifier):
    """Shortlists and standardises the columns, searches on grouped inner folds and fits the best."""

    @abstractmethod
    def _search(self, search: Search, settings: Any) -> Best: ...

    def _learn(self, task: Task, settings: WrapperSettings) -> Learned:
        family = CLASSIFIERS[settings.classifier]
        rows = subsample(task.y, task.groups, max(settings.search_rows, 2 * task.classes), task.rng)
        sample = on_rows(task, rows)
        listed = shortlist(sample, settings)
        notes = family.fit_notes(task)
        repeats = settings.inner_repeats or family.repeats(len(rows))
        if splits := inner_splits(sample, settings.inner_folds, repeats):
            wrapped = family(on_columns(sample, listed.columns), splits, settings)
            found = self._search(Search(wrapped, listed, task.rng, task.monitor.split(19, 1)[0]), settings)
            best, score = found.candidate, found.score
            if len(rows) < len(task.y):
                notes += (f"The search used {len(rows):,} rows, drawn evenly from the classes and groups.",)
        else:
            best, score = family.untuned(len(listed.columns)), None
            notes += (_TOO_FEW_GROUPS,)
        scores, scored = calibration_scores(sample, family, settings, listed, best)
        selected = listed.columns[best.masks[0]]
        values = [value.item() for value in family.values(best)]
        return Learned(
            predictor=family.fit(task, selected, values, settings),
            inner_scores=scores,
            inner_rows=rows[scored],
            selected=selected,
            parameters=family.describe(values),
            search_score=score,
            notes=notes,
        )
