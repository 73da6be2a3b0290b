"""What is searched: a choice of bits and a few reals between 0 and 1."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Candidates:
    """Points of a space, one a row."""

    masks: np.ndarray  # candidates x bits, bool
    reals: np.ndarray  # candidates x reals, 0 to 1

    def __len__(self) -> int:
        return len(self.masks)

    def __getitem__(self, rows: slice | list[int] | np.ndarray) -> Candidates:
        return Candidates(self.masks[rows], self.reals[rows])

    def keys(self) -> list[bytes]:
        """Equal for equal candidates."""
        packed = np.packbits(self.masks, axis=1)
        reals = np.ascontiguousarray(self.reals, dtype=np.float64).view(np.uint8)
        rows = np.ascontiguousarray(np.concatenate([packed, reals], axis=1))
        return rows.view(f"V{rows.shape[1]}").ravel().tolist()


@dataclass(frozen=True)
class Space:
    """Either part may be empty. Where there are bits, optimisers set at least one."""

    bits: int = 0
    reals: int = 0
    density: float = 0.5  # the share of bits that a random candidate sets
    merit: np.ndarray | None = None  # how promising each bit looks on its own, 0 or more


class Problem(ABC):
    """A score to maximise over a space. The same candidate must always get the same score."""

    space: Space

    @abstractmethod
    def score(self, candidates: Candidates) -> np.ndarray: ...

    def keys(self, candidates: Candidates) -> list[bytes]:
        """Candidates with the same key are scored only once."""
        return candidates.keys()

    def guide(self, scores: np.ndarray) -> np.ndarray:
        """What the optimiser is told about one iteration's scores. The best is kept by the scores alone."""
        return scores

    def solved(self, best: Candidates, score: float) -> bool:
        """Whether to stop at this best candidate."""
        return False

    def chosen(self, mask: np.ndarray) -> np.ndarray:
        """The numbers by which the user knows the set bits."""
        return np.flatnonzero(mask)

    def positions(self, candidates: Candidates) -> np.ndarray | None:
        """Where a replay draws each candidate, if anywhere."""
        return None
