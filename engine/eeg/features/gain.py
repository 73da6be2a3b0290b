"""Noticing a signal that is far stronger or weaker than all that a model was trained on.

Most features do not depend on the gain, so a wrong unit hardly moves a row away from its neighbours.
"""

from typing import Self

import numpy as np

from ...data.rows import Rows
from ...pipeline.data import TrainingData
from ...pipeline.model import Check
from ...pipeline.novelty import UNFAMILIAR
from .extractor import EegExtractor

# The factor in amplitude by which a signal may exceed the training range: more after few people, who show less of it.
_MARGIN = 1.1
_MARGIN_OF_ONE_GROUP = 5.0
_MIN_POWER = 1e-8  # µV²


class GainRange(Check):
    columns: np.ndarray  # channels x bands, of logarithms of power; none for signals
    highest: np.ndarray  # of each band's mean over the channels
    lowest: float  # of the mean over the bands too, since filters may weaken a single band

    @classmethod
    def fit(cls, data: TrainingData, x: np.ndarray) -> Self:
        extractor, groups = data.all_rows.extractor, len(np.unique(data.groups))
        assert isinstance(extractor, EegExtractor)
        columns = extractor.power_columns()
        levels = _levels(data.rows.X, columns)
        margin = 2 * np.log(_MARGIN + _MARGIN_OF_ONE_GROUP / np.sqrt(groups))
        return cls(
            columns=columns,
            highest=levels.max(axis=0) + margin,
            lowest=float(levels.mean(axis=1).min() - margin),
        )

    def reasons(self, rows: Rows, x: np.ndarray) -> list[str | None]:
        levels = _levels(rows.X, self.columns)
        outside = (levels > self.highest).any(axis=1) | (levels.mean(axis=1) < self.lowest)
        return [UNFAMILIAR if own else None for own in rows.mostly(outside).tolist()]


def _levels(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Rows x bands. A signal has one band: all of it."""
    values = X[:, columns] if X.ndim == 2 else np.log(X.var(axis=2, keepdims=True) + _MIN_POWER)
    return np.nansum(values, axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1)
