"""An ant colony on a chain of two-way choices, with max-min pheromone (Stützle and Hoos, 2000)."""

import numpy as np

from .optimiser import BitOptimiser
from .space import Space


class AntColony(BitOptimiser):
    """An ant sets or clears each bit with odds of pheromone x appeal^`beta`.

    A bit's appeal is its merit, mapped to 0.75..1.25 by rank so that it tilts the choice without deciding it.
    Each iteration, the pheromone that evaporates is laid again on the best path so far and the best new one.
    """

    def __init__(
        self,
        space: Space,
        rng: np.random.Generator,
        agents: int = 40,
        beta: float = 5.0,
        evaporation: float = 0.1,
    ) -> None:
        super().__init__(space, rng, agents)
        self.evaporation = evaporation
        self._pheromone = self.density.copy()  # on "set"; the rest is on "clear"
        self._appeal = np.ones(self.length)
        if space.merit is not None:
            ordered = np.sort(space.merit)
            twice_rank = np.searchsorted(ordered, space.merit) + np.searchsorted(
                ordered, space.merit, "right"
            )
            self._appeal[: space.bits] = (0.75 + twice_rank / (4 * space.bits)) ** beta
        self._best, self._best_fitness = self.strings[0], -np.inf
        self.strings = self._move(0.0)

    def tell(self, fitness: np.ndarray) -> None:
        leader = self.strings[fitness.argmax()]
        if fitness.max() >= self._best_fitness:
            self._best, self._best_fitness = leader, fitness.max()
        laid = 0.5 * self._best + 0.5 * leader
        floor = 0.5 / max(self.length, 2)
        self._pheromone = np.clip(
            self._pheromone + self.evaporation * (laid - self._pheromone), floor, 1 - floor
        )

    def _move(self, progress: float) -> np.ndarray:
        weight = self._pheromone * self._appeal
        return self._uniform(self.agents, self.length) < weight / (weight + 1 - self._pheromone)
