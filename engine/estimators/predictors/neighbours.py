"""k nearest neighbours."""

from typing import ClassVar

import numpy as np

from .base import Predictor

_DISTANCES_AT_ONCE = 2_000_000
_FARTHEST = 1e6  # standard deviations; squares of wilder values could overflow


class Neighbours(Predictor):
    """Scores are the classes' shares of the votes."""

    columns: np.ndarray
    centre: np.ndarray  # of those columns
    scale: np.ndarray
    vectors: np.ndarray  # the standardised training rows
    ballots: np.ndarray  # vectors x classes: each one's weight, in the column of its class
    neighbours: int

    holds_rows: ClassVar[bool] = True

    def scores(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty((len(X), self.ballots.shape[1]))
        step = max(1, _DISTANCES_AT_ONCE // len(self.vectors))
        for start in range(0, len(X), step):
            rows = (X[start : start + step, self.columns] - self.centre) / self.scale
            distances = remoteness(rows.clip(-_FARTHEST, _FARTHEST), self.vectors)
            scores[start : start + step] = vote_shares(distances, self.ballots, self.neighbours)
        return scores


def remoteness(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Rows x vectors. Within each row, it is in the order of Euclidean distance."""
    return np.einsum("ij,ij->i", vectors, vectors) / 2 - rows @ vectors.T


def vote_shares(distances: np.ndarray, ballots: np.ndarray, neighbours: int) -> np.ndarray:
    """All that tie with the last neighbour vote too, so the order of the training rows does not matter.

    A vector at an infinite distance never votes.
    """
    last = min(neighbours, distances.shape[1]) - 1
    reach = np.minimum(np.partition(distances, last, axis=1)[:, [last]], np.finfo(distances.dtype).max)
    votes = (distances <= reach).astype(ballots.dtype) @ ballots
    return votes / votes.sum(axis=1, keepdims=True)
