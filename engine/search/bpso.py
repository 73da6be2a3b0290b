"""Binary particle swarm (Kennedy and Eberhart, 1997)."""

import numpy as np

from .optimiser import BitOptimiser
from .space import Space

_PULL = 2.0  # towards a particle's own best, and towards its swarm's
_FIRST_INERTIA, _LAST_INERTIA = 0.9, 0.4
_TOP_SPEED = 6.0


class Bpso(BitOptimiser):
    """A bit is set with probability sigmoid(velocity).

    In a plain sigmoid swarm a bit that nothing pulls on becomes a coin toss, so the swarm drifts to half of
    all bits and never settles. Here, where a particle's best and its swarm's best agree, the sigmoid is
    shifted towards their value: at first to the space's density, and in the end to about one flip a string.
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
        both, neither = own & swarm, ~(own | swarm)
        settled = np.float32(np.sqrt(progress))
        agreement = np.float32(np.log(self.length)) * (both.view(np.int8) - neither)
        odds_against = np.exp(-self._velocity - settled * agreement - (1 - settled) * self._bias * neither)
        return self._uniform(*x.shape) * (1 + odds_against) < 1
