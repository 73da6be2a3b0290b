"""One estimator for each search method: which optimiser runs on which problem. See docs/methods.md."""

from functools import partial
from typing import Any

from ...search.aco import AntColony
from ...search.bgsa import Bgsa
from ...search.bpso import Bpso
from ...search.ga import Genetic
from ...search.grid import Grid
from ...search.multiswarm import FuzzyMultiSwarm
from ...search.optimiser import BITS_PER_REAL
from ...search.pso import Pso
from ...search.random_search import RandomSearch
from ...search.runner import Limits
from ...search.sa import Annealing
from .problem import RefinementProblem, SelectionProblem
from .search import Best, Search, SearchBudget, SearchClassifier
from .settings import (
    AcoSettings,
    BgsaSettings,
    GaSettings,
    SelectionSettings,
    SwarmSettings,
    TpmSettings,
    WrapperSettings,
)

_GRID_POINTS = 121
_GRID_BATCH = 11
_ADDED_TO_CORE = 10  # features in a random candidate of TPM's second stage


class BgsaClassifier(SearchClassifier):
    """Binary gravitational search for features and parameters together (Basereh, Golzari and Harifi)."""

    settings_type = BgsaSettings

    def _search(self, search: Search, settings: BgsaSettings) -> Best:
        problem = _joint(search, settings, stop_when_perfect=settings.stop_when_perfect)
        return search.run(problem, partial(Bgsa, gravity=settings.gravity), SearchBudget.of(settings))


class StepwiseBgsaClassifier(SearchClassifier):
    """Binary gravitational search for features under an untuned classifier, and then for its parameters."""

    settings_type = BgsaSettings

    def _search(self, search: Search, settings: BgsaSettings) -> Best:
        bgsa, budget = (
            partial(Bgsa, gravity=settings.gravity),
            SearchBudget.of(settings, stages=1 + settings.tune),
        )
        scoring: dict[str, Any] = {
            "size_weight": settings.size_weight,
            "stop_when_perfect": settings.stop_when_perfect,
        }
        first, second = search.stages("features", "parameters")
        best = first.run(search.problem(search.nothing, select=True, tune=False, **scoring), bgsa, budget)
        if not settings.tune:
            return best
        problem = search.problem(best.candidate, select=False, tune=True, **scoring)
        return second.run(problem, bgsa, budget, keep_base=True)


class PsoClassifier(SearchClassifier):
    """A particle swarm tunes the classifier's parameters on all features (Wu and Xi, 2016)."""

    settings_type = SwarmSettings

    def _search(self, search: Search, settings: SwarmSettings) -> Best:
        problem = search.problem(search.everything, select=False, tune=True)
        return search.run(problem, partial(Pso, steps=2**BITS_PER_REAL - 1), SearchBudget.of(settings))


class TpmClassifier(SearchClassifier):
    """Fuzzy multi-swarm PSO finds a core of features, and then what to add to it (Wang et al., 2014)."""

    settings_type = TpmSettings

    def _search(self, search: Search, settings: TpmSettings) -> Best:
        swarms = partial(FuzzyMultiSwarm, swarms=settings.swarms)
        budget = SearchBudget.of(settings, stages=2, swarms=settings.swarms)
        first, second = search.stages("stage 1", "stage 2")
        core = first.run(_joint(search, settings, gain_weight=settings.gain_weight), swarms, budget).candidate
        problem = search.problem(
            core, RefinementProblem, select=True, tune=settings.tune, starting_size=_ADDED_TO_CORE
        )
        if not (problem.space.bits or problem.space.reals):
            return Best(core, float(search.wrapped.quality(core)[0]))
        return second.run(problem, swarms, budget, keep_base=True)


class BpsoClassifier(SearchClassifier):
    """A binary particle swarm searches features and parameters."""

    settings_type = SelectionSettings

    def _search(self, search: Search, settings: SelectionSettings) -> Best:
        return search.run(_joint(search, settings), Bpso, SearchBudget.of(settings))


class GaClassifier(SearchClassifier):
    """A genetic algorithm searches features and parameters."""

    settings_type = GaSettings

    def _search(self, search: Search, settings: GaSettings) -> Best:
        genetic = partial(Genetic, crossover=settings.crossover, mutation=settings.mutation)
        return search.run(_joint(search, settings), genetic, SearchBudget.of(settings))


class AcoClassifier(SearchClassifier):
    """An ant colony searches features and parameters."""

    settings_type = AcoSettings

    def _search(self, search: Search, settings: AcoSettings) -> Best:
        colony = partial(AntColony, beta=settings.beta, evaporation=settings.evaporation)
        return search.run(_joint(search, settings), colony, SearchBudget.of(settings))


class SaClassifier(SearchClassifier):
    """Simulated annealing searches features and parameters."""

    settings_type = SelectionSettings

    def _search(self, search: Search, settings: SelectionSettings) -> Best:
        return search.run(_joint(search, settings), Annealing, SearchBudget.of(settings))


class RandomSearchClassifier(SearchClassifier):
    """The best of random features and parameters."""

    settings_type = SelectionSettings

    def _search(self, search: Search, settings: SelectionSettings) -> Best:
        return search.run(_joint(search, settings), RandomSearch, SearchBudget.of(settings))


class GridClassifier(SearchClassifier):
    """The best point of a grid of parameters, on all features."""

    settings_type = WrapperSettings

    def _search(self, search: Search, settings: WrapperSettings) -> Best:
        points = settings.budget or _GRID_POINTS
        problem = search.problem(search.everything, select=False, tune=True)
        budget = SearchBudget(max(_GRID_BATCH, points // 100), Limits(budget=points))
        return search.run(problem, partial(Grid, points=points), budget)


def _joint(search: Search, settings: SelectionSettings, **options: Any) -> SelectionProblem:
    return search.problem(
        search.nothing, select=True, tune=settings.tune, size_weight=settings.size_weight, **options
    )
