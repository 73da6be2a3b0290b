"""Several binary swarms whose number a fuzzy controller sets (Wang et al., 2014)."""

import math

import numpy as np

from .bpso import Bpso
from .space import Space

_MIN_SWARMS, _MAX_SWARMS = 2, 8
_MOVED_SHARE = 0.05
_LEVELS = np.arange(4)
_RULES = np.array([1.5, 1.25, 1.0, 0.75])[(_LEVELS[:, None] + _LEVELS + 1) // 2]


def swarm_ratio(lead: float, spread: float) -> float:
    """The controller's K: 1.5 when the swarms are alike, falling to 0.75 when one is far ahead.

    `lead` is the best swarm's fitness minus the mean and `spread` the best minus the worst, scaled to 0..1.
    Each belongs to four triangular levels whose memberships sum to 1, so the rules' firing does too.
    """
    lead_levels, spread_levels = np.maximum(0, 1 - np.abs(3 * np.array([[lead], [spread]]) - _LEVELS))
    return float(lead_levels @ _RULES @ spread_levels)


class FuzzyMultiSwarm(Bpso):
    """Starts with `swarms` swarms of `agents` particles, each following its own best."""

    def __init__(self, space: Space, rng: np.random.Generator, agents: int = 40, swarms: int = 4) -> None:
        super().__init__(space, rng, agents * swarms)
        self._swarm_size = agents
        self._first_count = self._next_id = swarms
        self._ids = self.swarm_of = np.repeat(np.arange(swarms), agents)
        self._widest_spread = 0.0

    def _leaders(self) -> np.ndarray:
        order = np.lexsort((-self._best_fitness, self._ids))
        return order[np.searchsorted(self._ids[order], self._ids)]

    def _move(self, progress: float) -> np.ndarray:
        self.strings = super()._move(progress)
        self._resize()
        self.swarm_of = self._ids
        return self.strings

    def _resize(self) -> None:
        leaders = np.flatnonzero(self._leaders() == np.arange(len(self._ids)))
        leaders = leaders[np.argsort(-self._best_fitness[leaders], kind="stable")]
        ranked = self._ids[leaders]  # best swarm first
        wanted = self._wanted_count(self._best_fitness[leaders])
        if wanted > len(ranked):
            self._thin(ranked[-1])
            new = np.arange(self._next_id, self._next_id + wanted - len(ranked))
            self._next_id += len(new)
            self._add(np.repeat(new, self._swarm_size))
        elif wanted < len(ranked):
            self._keep(np.isin(self._ids, ranked[:wanted]))
            size = np.count_nonzero(self._ids == ranked[0])
            # Capped, or a best swarm that outlives many changes would grow exponentially.
            self._add(np.repeat(ranked[0], min(math.ceil(_MOVED_SHARE * size), 2 * self._swarm_size - size)))

    def _wanted_count(self, fitness: np.ndarray) -> int:
        spread = float(np.ptp(fitness))
        self._widest_spread = max(self._widest_spread, spread)
        scale = self._widest_spread or 1.0
        ratio = swarm_ratio(float(fitness.max() - fitness.mean()) / scale, spread / scale)
        return min(max(round(self._first_count * ratio), _MIN_SWARMS), _MAX_SWARMS)

    def _thin(self, swarm: int) -> None:
        """Drop the swarm's worst particles, but never its last."""
        members = np.flatnonzero(self._ids == swarm)
        count = min(math.ceil(_MOVED_SHARE * len(members)), len(members) - 1)
        kept = np.ones(len(self._ids), bool)
        kept[members[np.argsort(self._best_fitness[members], kind="stable")[:count]]] = False
        self._keep(kept)

    def _keep(self, kept: np.ndarray) -> None:
        self.strings, self._velocity, self._ids = self.strings[kept], self._velocity[kept], self._ids[kept]
        self._best_strings, self._best_fitness = self._best_strings[kept], self._best_fitness[kept]

    def _add(self, ids: np.ndarray) -> None:
        fresh = self._random_strings(len(ids))
        self.strings = np.vstack([self.strings, fresh])
        self._velocity = np.vstack([self._velocity, np.zeros(fresh.shape, np.float32)])
        self._best_strings = np.vstack([self._best_strings, fresh])
        self._best_fitness = np.append(self._best_fitness, np.full(len(ids), -np.inf))
        self._ids = np.append(self._ids, ids)
