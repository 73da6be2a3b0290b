"""The one loop that runs every optimiser: limits, memory of past candidates, reports and cancelling."""

from dataclasses import dataclass

import numpy as np

from ..base.monitor import Monitor, Step
from .optimiser import Optimiser
from .space import Candidates, Problem


@dataclass(frozen=True)
class Limits:
    """A search ends at the first limit that it meets. Give `iterations`, `budget` or both."""

    iterations: int | None = None
    budget: int | None = None  # candidates; a repeated one counts, though it is not scored again
    patience: int | None = None  # iterations without a gain
    min_gain: float = 0.0  # smaller gains are kept, but count only once they add up to more than this

    def __post_init__(self) -> None:
        if not (self.iterations or self.budget):
            raise ValueError("A search needs a number of iterations or a budget.")

    def spent(self, iterations: int, evaluations: int) -> float:
        """The share of the search that is over."""
        return max(iterations / (self.iterations or np.inf), evaluations / (self.budget or np.inf))


@dataclass(frozen=True)
class Found:
    """The best candidate: the highest score, then the fewest bits, then the first seen."""

    best: Candidates  # of length 1
    score: float
    evaluations: int
    iterations: int


def run_search(
    optimiser: Optimiser,
    problem: Problem,
    limits: Limits,
    monitor: Monitor | None = None,
    incumbent: Candidates | None = None,
) -> Found:
    """Maximise the problem's score, with one `Step` to the monitor per iteration.

    `incumbent` is one known candidate, which is returned unless the search beats it.
    """
    monitor = monitor or Monitor()
    memory: dict[bytes, float] = {}
    best, rank = incumbent, (-np.inf, 0)
    if incumbent is not None:
        rank = (float(_recall_or_score(problem, incumbent, memory)[0]), -int(incumbent.masks.sum()))
    iterations = evaluations = last_gain_at = 0
    score_at_last_gain = -np.inf
    while (spent := limits.spent(iterations, evaluations)) < 1:
        monitor.progress(spent)
        asked = optimiser.ask(spent)
        if not len(asked):
            break
        candidates = asked[: limits.budget - evaluations] if limits.budget else asked
        scores = _recall_or_score(problem, candidates, memory)
        iterations += 1
        evaluations += len(candidates)
        if (top := float(scores.max())) >= rank[0] or best is None:
            leaders = np.flatnonzero(scores == top)
            sizes = candidates.masks[leaders].sum(axis=1)
            if (own := (top, -int(sizes.min()))) > rank or best is None:
                best, rank = candidates[[int(leaders[sizes.argmin()])]], own
        monitor.step(_step(optimiser, problem, candidates, scores, best, rank[0], evaluations))
        if rank[0] > score_at_last_gain + limits.min_gain:
            score_at_last_gain, last_gain_at = rank[0], iterations
        stalled = limits.patience is not None and iterations - last_gain_at >= limits.patience
        if stalled or len(candidates) < len(asked) or problem.solved(best, rank[0]):
            break
        optimiser.tell(problem.guide(scores))
    if best is None:
        raise ValueError("The optimiser proposed no candidate.")
    monitor.progress(1.0)
    return Found(best, rank[0], evaluations, iterations)


def _recall_or_score(problem: Problem, candidates: Candidates, memory: dict[bytes, float]) -> np.ndarray:
    keys = problem.keys(candidates)
    new = {key: row for row, key in enumerate(keys) if key not in memory}
    if new:
        unscored = candidates if len(new) == len(keys) else candidates[np.array(list(new.values()))]
        memory.update(zip(new, problem.score(unscored).tolist(), strict=True))
    return np.fromiter(map(memory.__getitem__, keys), float, len(keys))


def _step(
    optimiser: Optimiser,
    problem: Problem,
    candidates: Candidates,
    scores: np.ndarray,
    best: Candidates,
    best_score: float,
    evaluations: int,
) -> Step:
    chosen = problem.chosen(best.masks[0])
    positions = problem.positions(candidates)
    swarm_of = optimiser.swarm_of
    return Step(
        best=best_score,
        mean=float(scores.sum()) / len(scores),
        evaluations=evaluations,
        size=len(chosen),
        swarms=None if swarm_of is None else len(set(swarm_of.tolist())),
        chosen=chosen.astype(np.int32),
        positions=None if positions is None else positions.astype(np.float32),
        scores=scores.astype(np.float32),
        swarm_of=None if swarm_of is None else swarm_of[: len(scores)].astype(np.int32),
    )
