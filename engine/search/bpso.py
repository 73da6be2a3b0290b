"""Binary particle swarm (Kennedy and Eberhart, 1997)."""

import numpy as np

from .optimiser import BitOptimiser
from .space import Space

_PULL = 2.0  # towards a particle's own best, and towards its swarm's
_FIRST_INERTIA, _LAST_INERTIA = 0.9, 0.4
_TOP_SPEED = 6.0


class Bpso(BitOptimiser):
    """A bit is set with probability sigmoid(velocity).

    A plain sigmoid swarm drifts to half of all bits. Here a bit that neither the particle's best nor its
    swarm's best has set drifts to the space's density instead.
    """

    def __init__(self, space: Space, rng: np.random.Generator, agents: int = 40) -> None:
        super().__init__(space, rng, agents)
        self._bias = np.log(self.density / (1 - self.density))
        self._velocity = np.zeros(self.strings.shape, np.float32)
        self._best_strings = self.strings.copy()
        self._best_fitness = np.full(agents, -np.inf)

    def tell(self, fitness: np.ndarray) -> None:
        better = fitness > self._best_fitness
        self._best_strings[better] = self.strings[better]
        self._best_fitness[better] = fitness[better]

    def _leaders(self) -> np.ndarray:
        """The particle whose best each particle follows."""
        return np.full(len(self.strings), self._best_fitness.argmax())

    def _move(self, progress: float) -> np.ndarray:
        x = self.strings.view(np.int8)
        own, swarm = self._best_strings, self._best_strings[self._leaders()]
        pull = self._uniform(*x.shape) * (own - x) + self._uniform(*x.shape) * (swarm - x)
        inertia = _FIRST_INERTIA + (_LAST_INERTIA - _FIRST_INERTIA) * progress
        self._velocity = np.clip(inertia * self._velocity + _PULL * pull, -_TOP_SPEED, _TOP_SPEED)
        odds_against = np.exp(-self._velocity - self._bias * ~(own | swarm))
        return self._uniform(*x.shape) * (1 + odds_against) < 1
