"""Grid search over the reals."""

import itertools

import numpy as np

from .optimiser import Optimiser
from .space import Candidates, Space


class Grid(Optimiser):
    """The centres of the finest even grid of at most `points` cells, with every bit set.

    Central points come first, so a tie goes to the least extreme values.
    """

    def __init__(self, space: Space, rng: np.random.Generator, agents: int = 20, points: int = 121) -> None:
        super().__init__(space, rng, agents)
        side = int((points + 0.5) ** (1 / space.reals)) if space.reals else 1
        cells = np.array(list(itertools.product((np.arange(side) + 0.5) / side, repeat=space.reals)))
        self._waiting = cells[np.argsort(((cells - 0.5) ** 2).sum(axis=1), kind="stable")]

    def ask(self, progress: float) -> Candidates:
        reals, self._waiting = self._waiting[: self.agents], self._waiting[self.agents :]
        return Candidates(np.ones((len(reals), self.space.bits), bool), reals)

    def tell(self, fitness: np.ndarray) -> None:
        pass
