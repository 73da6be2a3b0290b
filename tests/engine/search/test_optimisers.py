import threading
from functools import partial

import numpy as np
import pytest

from swarmscope.engine.base.errors import CancelledError
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.search.aco import AntColony
from swarmscope.engine.search.bgsa import Bgsa
from swarmscope.engine.search.bpso import Bpso
from swarmscope.engine.search.ga import Genetic
from swarmscope.engine.search.grid import Grid
from swarmscope.engine.search.multiswarm import FuzzyMultiSwarm, swarm_ratio
from swarmscope.engine.search.pso import Pso
from swarmscope.engine.search.random_search import RandomSearch
from swarmscope.engine.search.runner import Limits, run_search
from swarmscope.engine.search.sa import Annealing
from swarmscope.engine.search.space import Candidates, Problem, Space

BINARY = [Bgsa, Bpso, FuzzyMultiSwarm, Genetic, AntColony, Annealing]


class Target(Problem):
    """Every tenth bit should be set and the reals should be 0.3 and 0.8; the optimum scores 0."""

    def __init__(self, bits=0, reals=0, density=0.5):
        self.space = Space(bits, reals, density)
        self.bits, self.reals = np.arange(bits) % 10 == 0, np.array([0.3, 0.8])[:reals]
        self.scored = []

    def score(self, candidates):
        self.scored += candidates.keys()
        wrong = (candidates.masks != self.bits) @ (1 + 2 * self.bits)
        return -wrong - 10 * ((candidates.reals - self.reals) ** 2).sum(axis=1)


class Flat(Target):
    def score(self, candidates):
        super().score(candidates)
        return np.zeros(len(candidates))


def search(optimiser, problem, seed=0, agents=20, incumbent=None, **limits):
    steps = []
    monitor = Monitor(on_step=lambda _, step: steps.append(step))
    started = optimiser(problem.space, np.random.default_rng(seed), agents)
    return run_search(started, problem, Limits(**limits), monitor, incumbent), steps


def mean_score(optimiser, shape, budget):
    agents = 5 if optimiser is FuzzyMultiSwarm else 20
    return np.mean(
        [search(optimiser, Target(*shape), seed, agents, budget=budget)[0].score for seed in range(5)]
    )


@pytest.mark.parametrize("optimiser", BINARY)
def test_finds_the_known_optimum(optimiser):
    problem = Target(30, 2)
    found, _ = search(optimiser, problem, iterations=150)
    assert (found.best.masks[0] == problem.bits).all()
    assert found.best.reals[0] == pytest.approx(problem.reals, abs=0.1)  # binary fractions have cliffs


@pytest.mark.parametrize("shape", [(40, 2), (200, 0, 0.2)], ids=["dense", "sparse"])
@pytest.mark.parametrize("optimiser", BINARY)
def test_beats_random_search_at_an_equal_budget(optimiser, shape):
    assert mean_score(optimiser, shape, 1000) > 0.75 * mean_score(RandomSearch, shape, 1000)


def test_pso_finds_the_optimum_more_closely_than_random_search():
    assert mean_score(Pso, (0, 2), 600) > max(-1e-4, 0.1 * mean_score(RandomSearch, (0, 2), 600))


def test_a_gathered_swarm_on_steps_scores_little_again():
    problem = Target(0, 2)
    found, _ = search(partial(Pso, steps=100), problem, iterations=60)
    assert found.best.reals[0] == pytest.approx([0.3, 0.8])
    assert len(problem.scored) < 0.6 * found.evaluations


def test_pso_escapes_the_local_optima_of_rastrigin():
    class Rastrigin(Target):
        def score(self, candidates):
            x = 10 * (candidates.reals - self.reals)
            return -(x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)

    assert search(Pso, Rastrigin(0, 2), iterations=100)[0].best.reals[0] == pytest.approx(
        [0.3, 0.8], abs=1e-3
    )


def test_grid_visits_each_cell_once_and_ends():
    problem = Target(0, 2)
    found, _ = search(Grid, problem, iterations=100)
    assert found.evaluations == len(problem.scored) == 121
    assert found.best.reals[0] == pytest.approx(problem.reals, abs=0.5 / 11)
    assert search(Grid, Flat(0, 2), iterations=100)[0].best.reals.tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("optimiser", [*BINARY, RandomSearch, Pso])
def test_keeps_to_the_budget_and_repeats_with_its_seed(optimiser):
    first, again, other = Target(12, 1), Target(12, 1), Target(12, 1)
    found, steps = search(optimiser, first, budget=333)
    search(optimiser, again, budget=333)
    search(optimiser, other, seed=1, budget=333)
    assert found.evaluations == steps[-1].evaluations == sum(len(step.scores) for step in steps) == 333
    assert first.scored == again.scored != other.scored
    assert [step.best for step in steps] == sorted(step.best for step in steps)


@pytest.mark.parametrize("optimiser", [*BINARY, RandomSearch])
def test_a_tie_goes_to_the_fewest_bits_but_never_to_none_and_nothing_is_scored_twice(optimiser):
    problem = Flat(3)
    found, _ = search(optimiser, problem, iterations=10)
    assert found.best.masks.sum() == 1
    assert len(problem.scored) == len(set(problem.scored)) <= 7


def test_stops_without_gain_or_once_solved():
    class Easy(Target):
        def solved(self, best, score):
            return score > -5

    assert search(Genetic, Flat(20), iterations=50, patience=5)[0].iterations == 6
    _, steps = search(Genetic, Easy(40), iterations=200)
    assert steps[-2].best <= -5 < steps[-1].best


def test_an_unbeaten_incumbent_is_returned():
    problem = Target(50)
    optimum = Candidates(problem.bits[None], np.empty((1, 0)))
    assert search(RandomSearch, problem, incumbent=optimum, iterations=3)[0].best is optimum


def test_cancelling_stops_the_search():
    cancel, problem = threading.Event(), Target(30)
    monitor = Monitor(on_step=lambda *_: cancel.set(), cancel=cancel)
    with pytest.raises(CancelledError):
        run_search(Bgsa(problem.space, np.random.default_rng(0)), problem, Limits(iterations=99), monitor)
    assert len(problem.scored) == 20


@pytest.mark.parametrize(
    ("lead", "spread", "ratio"),
    [(0, 0, 1.5), (1, 1, 0.75), (0, 1, 1), (1 / 3, 1 / 3, 1.25), (0, 1 / 6, 1.375)],
)
def test_fuzzy_controller_follows_its_rules(lead, spread, ratio):
    assert swarm_ratio(lead, spread) == pytest.approx(ratio)


def test_swarm_count_changes_and_a_removed_swarm_never_returns():
    _, steps = search(FuzzyMultiSwarm, Target(60, 2), iterations=80)
    counts = [step.swarms for step in steps]
    assert counts[0] == 4
    assert 2 <= min(counts) < max(counts) <= 8
    alive = np.array([np.isin(np.arange(200), step.swarm_of) for step in steps], int)
    assert (np.diff(alive, axis=0, prepend=0) == 1).sum(axis=0).max() == 1


def test_ants_prefer_bits_of_high_merit():
    colony = AntColony(Space(100, merit=np.arange(100.0)), np.random.default_rng(0))
    masks = colony.ask(0).masks
    assert masks[:, -20:].mean() > 2 * masks[:, :20].mean()
