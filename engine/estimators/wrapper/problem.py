"""Choosing features and parameters, put as a problem for an optimiser."""

import numpy as np

from ...search.space import Candidates, Problem, Space
from .wrapped import Objective

_STARTING_SIZE = 40  # features in a random candidate, where that is under half of them


class SelectionProblem(Problem):
    """Scores a weighted sum of the classifier's quality, the share of columns left out and of merit kept.

    `base` is a full candidate that supplies all that is not searched. Where `select` is on, its set bits are
    a core that stays and the others are searched; where `tune` is on, its reals are searched. `columns` are
    the user's numbers for the classifier's columns, and `merit` their worth on their own.
    """

    def __init__(
        self,
        wrapped: Objective,
        columns: np.ndarray,
        merit: np.ndarray,
        base: Candidates,
        *,
        select: bool,
        tune: bool,
        size_weight: float = 0.0,
        gain_weight: float = 0.0,
        starting_size: int = _STARTING_SIZE,
        stop_when_perfect: bool = False,
    ) -> None:
        self._wrapped = wrapped
        self._columns = columns
        self._base = base
        self._free = np.flatnonzero(~base.masks[0] & select)
        self._core = columns[base.masks[0]]
        self._quality_weight = 1 - size_weight - gain_weight
        self._size_weight = size_weight
        self._worth = gain_weight * merit / (merit.sum() or 1.0) - size_weight / len(columns)
        self._stop_when_perfect = stop_when_perfect
        bits = len(self._free)
        density = min(0.5, starting_size / max(bits, 1))
        self.space = Space(bits, base.reals.shape[1] * tune, density, merit[self._free])

    def complete(self, candidates: Candidates) -> Candidates:
        """With a bit for every column and a real for every parameter."""
        masks = candidates.masks
        if len(self._free) < len(self._columns):
            masks = self._base.masks.repeat(len(candidates), axis=0)
            masks[:, self._free] = candidates.masks
        reals = candidates.reals if self.space.reals else np.repeat(self._base.reals, len(candidates), axis=0)
        return Candidates(masks, reals)

    def base_candidate(self) -> Candidates:
        """The point of the space that completes to `base`."""
        return Candidates(np.zeros((1, self.space.bits), bool), self._base.reals[:, : self.space.reals])

    def score(self, candidates: Candidates) -> np.ndarray:
        complete = self.complete(candidates)
        # Rounded, so that the order of a sum cannot break a tie that the smaller subset should win.
        return (self._quality_weight * self._wrapped.quality(complete) + self._reward(complete)).round(12)

    def keys(self, candidates: Candidates) -> list[bytes]:
        if not (self.space.reals and any(parameter.whole for parameter in self._wrapped.parameters)):
            return candidates.keys()
        return Candidates(
            candidates.masks, np.transpose(self._wrapped.values(self.complete(candidates)))
        ).keys()

    def solved(self, best: Candidates, score: float) -> bool:
        if not self._stop_when_perfect:
            return False
        return bool(score - self._reward(self.complete(best))[0] > self._quality_weight - 1e-9)

    def chosen(self, mask: np.ndarray) -> np.ndarray:
        return np.sort(np.concatenate([self._core, self._columns[self._free[mask]]]))

    def positions(self, candidates: Candidates) -> np.ndarray | None:
        if len(self._wrapped.parameters) != 2:
            return None
        return np.log10(self._wrapped.values(self.complete(candidates))).T

    def _reward(self, complete: Candidates) -> np.ndarray:
        return self._size_weight + complete.masks @ self._worth


class RefinementProblem(SelectionProblem):
    """TPM's second stage, whose fitness is relative to the iteration's mean and so cannot rank the best."""

    def guide(self, scores: np.ndarray) -> np.ndarray:
        return 0.9 * scores + 0.1 * scores / (scores.mean() or 1.0)
