"""Continuous particle swarm (Kennedy and Eberhart, 1995), with a falling inertia weight."""

import numpy as np

from .optimiser import Optimiser
from .space import Candidates, Space

_OWN_PULL, _SWARM_PULL = 1.5, 1.7
_FIRST_INERTIA, _LAST_INERTIA = 0.9, 0.4
_TOP_SPEED = 0.2  # of the range, per iteration


class Pso(Optimiser):
    """Searches the reals alone: every bit stays set.

    With `steps`, particles still move freely but are scored at the nearest of that many steps along each real.
    A swarm that has gathered then asks for the same few candidates, which are not scored again.
    """

    def __init__(self, space: Space, rng: np.random.Generator, agents: int = 20, steps: int = 0) -> None:
        super().__init__(space, rng, agents)
        self._steps = steps
        self._places = rng.random((agents, space.reals))
        self._velocity = rng.uniform(-_TOP_SPEED, _TOP_SPEED, self._places.shape)
        self._best_places = self._places.copy()
        self._best_fitness = np.full(agents, -np.inf)

    def ask(self, progress: float) -> Candidates:
        if np.isfinite(self._best_fitness).any():
            self._move(progress)
        reals = np.rint(self._places * self._steps) / self._steps if self._steps else self._places
        return Candidates(np.ones((self.agents, self.space.bits), bool), reals)

    def tell(self, fitness: np.ndarray) -> None:
        better = fitness > self._best_fitness
        self._best_places[better] = self._places[better]
        self._best_fitness[better] = fitness[better]

    def _move(self, progress: float) -> None:
        leader = self._best_places[self._best_fitness.argmax()]
        own, swarm = self.rng.random((2, *self._places.shape))
        velocity = (
            (_FIRST_INERTIA + (_LAST_INERTIA - _FIRST_INERTIA) * progress) * self._velocity
            + _OWN_PULL * own * (self._best_places - self._places)
            + _SWARM_PULL * swarm * (leader - self._places)
        )
        places = np.clip(self._places + np.clip(velocity, -_TOP_SPEED, _TOP_SPEED), 0, 1)
        self._velocity, self._places = places - self._places, places
