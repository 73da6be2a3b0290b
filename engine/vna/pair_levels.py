"""Noticing one faulty antenna pair, which hardly moves a whole scan away from the training scans."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..base.stored import fingerprint
from ..base.words import counted
from ..data.dataset import Sample
from ..data.folds import subsample
from ..data.rows import Rows
from ..data.sweep import decibels
from ..data.thinning import stride
from ..pipeline.data import TrainingData
from ..pipeline.model import Check
from .features import SweepExtractor

_POINTS = 128
_MAX_SCANS = 1000
_MIN_LIMIT = 6.0  # dB
_MARGIN_OVER_RARE = 2.5


class PairLevels(Check):
    """How far each pair's magnitude lies from its usual one, as a root mean square in dB."""

    pairs: tuple[str, ...]
    usual: np.ndarray  # pairs x frequencies
    limits: np.ndarray

    @classmethod
    def fit(cls, data: TrainingData, x: np.ndarray) -> Self:
        data = data[subsample(data.strata, data.groups, _MAX_SCANS, np.random.default_rng(0))]
        extractor = data.all_rows.extractor
        assert isinstance(extractor, SweepExtractor)
        measured = _levels(extractor, data.samples)
        usual, count = measured.mean(axis=0), len(np.unique(data.groups))
        # A training scan drew the mean towards itself; a new one did not.
        rare = np.quantile(_distances(measured, usual), 0.99, axis=0) * count / max(count - 1, 1)
        return cls(
            pairs=extractor.pairs, usual=usual, limits=np.maximum(_MARGIN_OVER_RARE * rare, _MIN_LIMIT)
        )

    def reasons(self, rows: Rows, x: np.ndarray) -> list[str | None]:
        assert isinstance(rows.extractor, SweepExtractor)
        return [self._objection(own) for own in _distances(_levels(rows.extractor, rows.samples), self.usual)]

    def _objection(self, distances: np.ndarray) -> str | None:
        faulty, worst = int((distances > self.limits).sum()), int((distances / self.limits).argmax())
        if not faulty:
            return None
        others = f", and {counted(faulty - 1, 'other pair')} far too" * (faulty > 1)
        return (
            f"Pair {self.pairs[worst]} is {distances[worst]:.0f} dB away from the training scans{others}. "
            "Check the antennas and their cables."
        )


def _levels(extractor: SweepExtractor, samples: Sequence[Sample]) -> np.ndarray:
    """Scans x pairs x frequencies, in dB as measured."""
    every, key = stride(len(extractor.frequency), _POINTS), ("levels", fingerprint(extractor))

    def level(sample: Sample) -> np.ndarray:
        return sample.cached(
            key, lambda: decibels(extractor.gather(sample.content)[:, ::every]).astype(np.float32)
        )

    return np.array(list(map(level, samples)))


def _distances(measured: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean((measured - usual) ** 2, axis=-1))
