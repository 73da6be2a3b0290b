"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983)."""

import numpy as np

from .optimiser import BitOptimiser
from .space import Space

_FIRST_FLIPPED_SHARE = 0.15
_LAST_FLIPPED_BITS = 1.5
_COOLING = 1e-3  # the last temperature over the first


class Annealing(BitOptimiser):
    """One chain. A step tries `agents` neighbours at once and puts the best to the Metropolis test.

    The temperature starts at the spread of the first, random candidates' fitness, so it needs no unit.
    It falls geometrically, and so does the distance to the neighbours.
    """

    def __init__(self, space: Space, rng: np.random.Generator, agents: int = 40) -> None:
        super().__init__(space, rng, agents)
        self._place, self._fitness = self.strings[0], -np.inf
        self._first_temperature = self._temperature = 0.0

    def tell(self, fitness: np.ndarray) -> None:
        self._first_temperature = self._first_temperature or float(fitness.std())
        moved = np.flatnonzero((self.strings != self._place).any(axis=1) | np.isinf(self._fitness))
        if not len(moved):
            return
        best = moved[fitness[moved].argmax()]
        # The same as accepting a loss with probability exp(-loss / temperature).
        if self._fitness - fitness[best] <= self._temperature * self.rng.exponential():
            self._place, self._fitness = self.strings[best], fitness[best]

    def _move(self, progress: float) -> np.ndarray:
        self._temperature = self._first_temperature * _COOLING**progress
        last = _LAST_FLIPPED_BITS / self.length
        rate = max(_FIRST_FLIPPED_SHARE, last) ** (1 - progress) * last**progress
        return self._mutated(np.tile(self._place, (self.agents, 1)), rate)
