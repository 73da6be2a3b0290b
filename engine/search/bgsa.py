"""Binary gravitational search (Rashedi, Nezamabadi-pour and Saryazdi, 2010)."""

import numpy as np

from .optimiser import BitOptimiser
from .space import Space

_LAST_ATTRACTING_SHARE = 0.02
_TOP_SPEED = 6.0


class Bgsa(BitOptimiser):
    """Fitter agents are heavier and pull the others' bits towards their own.

    Distances are Hamming distances divided by the length, which goes with a `gravity` near 1.
    Only the heaviest agents attract, fewer as the search goes on, and an agent that got worse steps back.
    """

    def __init__(
        self, space: Space, rng: np.random.Generator, agents: int = 20, gravity: float = 1.0
    ) -> None:
        super().__init__(space, rng, agents)
        self.gravity = gravity
        self._places = self.strings.copy()
        self._fitness = np.full(agents, -np.inf)
        self._velocity = np.zeros(self.strings.shape)

    def tell(self, fitness: np.ndarray) -> None:
        moved = fitness >= self._fitness
        self._places[moved] = self.strings[moved]
        self._fitness[moved] = fitness[moved]

    def _move(self, progress: float) -> np.ndarray:
        x = self._places.astype(np.float64)
        one_way = x @ (1 - x).T
        distance = np.maximum(one_way + one_way.T, 1) / self.length
        pull = self._uniform(self.agents, self.agents) * self._masses(progress) / distance
        acceleration = self.gravity * (1 - progress) * (pull @ x - pull.sum(axis=1, keepdims=True) * x)
        velocity = self._uniform(*x.shape) * self._velocity + acceleration
        self._velocity = np.clip(velocity, -_TOP_SPEED, _TOP_SPEED)
        return self._places ^ (self._uniform(*x.shape) < np.abs(np.tanh(self._velocity)))

    def _masses(self, progress: float) -> np.ndarray:
        """Zero for the agents that no longer attract."""
        masses = self._fitness - self._fitness.min()
        masses = masses / masses.sum() if masses.any() else np.full(self.agents, 1 / self.agents)
        attracting = max(1, round(self.agents * (1 - (1 - _LAST_ATTRACTING_SHARE) * progress)))
        masses[np.argsort(-masses, kind="stable")[attracting:]] = 0
        return masses
