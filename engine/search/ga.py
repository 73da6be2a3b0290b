"""A genetic algorithm: tournaments, uniform crossover, bit mutation and one elite."""

import numpy as np

from .optimiser import BitOptimiser, spliced
from .space import Space

_TOURNAMENT = 3


class Genetic(BitOptimiser):
    """`crossover` is the chance that a child has two parents, and `mutation` that a bit flips."""

    def __init__(
        self,
        space: Space,
        rng: np.random.Generator,
        agents: int = 40,
        crossover: float = 0.7,
        mutation: float = 0.02,
    ) -> None:
        super().__init__(space, rng, agents)
        self.crossover = crossover
        self.mutation = mutation
        self._fitness = np.zeros(agents)

    def tell(self, fitness: np.ndarray) -> None:
        self._fitness = fitness

    def _move(self, progress: float) -> np.ndarray:
        ranked = self.strings[np.argsort(-self._fitness, kind="stable")]
        mothers, fathers = ranked[self.rng.integers(self.agents, size=(_TOURNAMENT, 2, self.agents)).min(0)]
        from_father = (self._uniform(*mothers.shape) < 0.5) & (self._uniform(self.agents, 1) < self.crossover)
        children = self._mutated(spliced(from_father, fathers, mothers), self.mutation)
        children[0] = ranked[0]
        return children
