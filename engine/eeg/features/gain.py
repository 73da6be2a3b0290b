"""Noticing a signal that is far stronger or weaker than all that a model was trained on.

Most features do not depend on the gain, so a wrong unit hardly moves a row away from its neighbours.
"""

from typing import Self

import numpy as np

from ...base.stored import Stored
from ...estimators.predictors.base import pool_rows

# The factor in amplitude by which a signal may exceed the training range: more after few people, who show less of it.
_MARGIN = 1.1
_MARGIN_OF_ONE_GROUP = 5.0


class GainRange(Stored, tag="eeg-gain-range"):
    columns: np.ndarray  # channels x bands, of logarithms of power
    highest: np.ndarray  # of each band's mean over the channels
    lowest: float  # of the mean over the bands too, since filters may weaken a single band

    @classmethod
    def fit(cls, X: np.ndarray, columns: np.ndarray, groups: int) -> Self:
        levels = _levels(X, columns)
        margin = 2 * np.log(_MARGIN + _MARGIN_OF_ONE_GROUP / np.sqrt(groups))
        return cls(
            columns=columns,
            highest=levels.max(axis=0) + margin,
            lowest=float(levels.mean(axis=1).min() - margin),
        )

    def refuses(self, X: np.ndarray, sample_of: np.ndarray) -> np.ndarray:
        """For each sample, whether most of its rows lie outside."""
        levels = _levels(X, self.columns)
        outside = (levels > self.highest).any(axis=1) | (levels.mean(axis=1) < self.lowest)
        return pool_rows(outside[:, None], sample_of)[0][:, 0] > 0.5


def _levels(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    values = X[:, columns]
    return np.nansum(values, axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1)
