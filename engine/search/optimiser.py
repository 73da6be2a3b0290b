"""The ask/tell face of every optimiser, and the bit strings that most of them move."""

from abc import ABC, abstractmethod

import numpy as np

from .space import Candidates, Space

BITS_PER_REAL = 8
_PLACE_VALUES = 2.0 ** np.arange(BITS_PER_REAL - 1, -1, -1) / (2**BITS_PER_REAL - 1)


class Optimiser(ABC):
    """Proposes about `agents` candidates at a time and is told their fitness; higher is better."""

    swarm_of: np.ndarray | None = None  # of each candidate last asked for, where there are several swarms

    def __init__(self, space: Space, rng: np.random.Generator, agents: int) -> None:
        self.space = space
        self.rng = rng
        self.agents = agents

    @abstractmethod
    def ask(self, progress: float) -> Candidates:
        """The next candidates, or none if there are no more. `progress` runs from 0 to 1 over the search."""

    @abstractmethod
    def tell(self, fitness: np.ndarray) -> None:
        """The fitness of each candidate last asked for."""

    def _uniform(self, *shape: int) -> np.ndarray:
        return self.rng.random(shape, dtype=np.float32)


class BitOptimiser(Optimiser):
    """Moves bit strings: the space's bits, then each real as a binary fraction.

    A subclass implements `_move` and `tell`; `strings` holds what was last asked for.
    """

    def __init__(self, space: Space, rng: np.random.Generator, agents: int) -> None:
        super().__init__(space, rng, agents)
        self.length = space.bits + space.reals * BITS_PER_REAL
        self.density = np.where(np.arange(self.length) < space.bits, space.density, 0.5).astype(np.float32)
        self.strings = self._random_strings(agents)
        self._started = False

    @abstractmethod
    def _move(self, progress: float) -> np.ndarray:
        """The next strings."""

    def ask(self, progress: float) -> Candidates:
        if self._started:
            self.strings = self._move(progress)
        self._started = True
        bits = self.space.bits
        if bits and len(empty := np.flatnonzero(~self.strings[:, :bits].any(axis=1))):
            self.strings[empty, self.rng.integers(bits, size=len(empty))] = True
        digits = self.strings[:, bits:].reshape(len(self.strings), self.space.reals, BITS_PER_REAL)
        return Candidates(self.strings[:, :bits].copy(), np.minimum(digits @ _PLACE_VALUES, 1.0))

    def _random_strings(self, count: int) -> np.ndarray:
        return self._uniform(count, self.length) < self.density

    def _mutated(self, strings: np.ndarray, rate: float) -> np.ndarray:
        """Flip about `rate` of the bits, in a way that keeps a sparse space's strings sparse."""
        redrawn = self._uniform(*strings.shape) < 2 * rate
        return spliced(redrawn, self._random_strings(len(strings)), strings)


def spliced(where: np.ndarray, these: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`np.where` for bits, which that takes ten times as long over."""
    return others ^ (where & (these ^ others))
