"""Noticing one faulty antenna pair, which hardly moves a whole scan away from the training scans."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..base.words import counted
from ..data.dataset import Sample
from ..data.sweep import decibels
from ..data.thinning import stride
from ..results.screening import Screen
from .features import SweepExtractor

_POINTS = 128
_LEAST_LIMIT = 6.0  # dB
_MARGIN_OVER_RARE = 2.5


class PairLevels(Screen, tag="vna-pair-levels"):
    """How far each pair's magnitude lies from its usual one, as a root mean square in dB."""

    pairs: tuple[str, ...]
    usual: np.ndarray  # pairs x frequencies
    limits: np.ndarray

    @classmethod
    def measure(cls, extractor: SweepExtractor, samples: Sequence[Sample]) -> np.ndarray:
        every = stride(len(extractor.frequency), _POINTS)
        return np.array(
            [decibels(extractor.gather(each.content)[:, ::every]) for each in samples], np.float32
        )

    @classmethod
    def fit(cls, extractor: SweepExtractor, measured: np.ndarray, groups: np.ndarray) -> Self:
        usual, count = measured.mean(axis=0), len(np.unique(groups))
        # A training scan drew the mean towards itself; a new one did not.
        rare = np.quantile(_distances(measured, usual), 0.99, axis=0) * count / max(count - 1, 1)
        return cls(
            pairs=extractor.pairs, usual=usual, limits=np.maximum(_MARGIN_OVER_RARE * rare, _LEAST_LIMIT)
        )

    def objections(self, measured: np.ndarray) -> list[str | None]:
        return [self._objection(distances) for distances in _distances(measured, self.usual)]

    def _objection(self, distances: np.ndarray) -> str | None:
        faulty, worst = int((distances > self.limits).sum()), int((distances / self.limits).argmax())
        if not faulty:
            return None
        others = f", and {counted(faulty - 1, 'other pair')} far too" * (faulty > 1)
        return (
            f"Pair {self.pairs[worst]} is {distances[worst]:.0f} dB away from the training scans{others}. "
            "Check the antennas and their cables."
        )


def _distances(measured: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean((measured - usual) ** 2, axis=-1))
