"""Random search: the baseline that every other optimiser has to beat."""

import numpy as np

from .optimiser import BitOptimiser


class RandomSearch(BitOptimiser):
    """Draws every candidate afresh."""

    def tell(self, fitness: np.ndarray) -> None:
        pass

    def _move(self, progress: float) -> np.ndarray:
        return self._random_strings(self.agents)
