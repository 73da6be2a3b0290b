"""Recognising the samples that a model was trained on, under any name and in any file format."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..base.monitor import Monitor
from ..data.dataset import Sample
from ..data.rows import extract_rows
from ..data.thinning import thinned
from ..estimators.predictors.base import fill_gaps
from .data import TrainingData
from .model import Model, Summary
from .novelty import varying_columns

_DIMENSIONS = 4
_SCALING_ROWS = 1500
# In standard deviations: above what saving at six digits changes, and far below what measuring again does.
_MAX_TOLERANCE, _MIN_TOLERANCE = 1e-3, 1e-9
_ODDS = 100  # against two of the training rows being equal by chance, for rows to count as telling


class TrainingSketch(Summary):
    """A few random projections of each training row. Unlike a hash, they survive rounding."""

    columns: np.ndarray
    centre: np.ndarray
    weights: np.ndarray  # columns x projections
    points: np.ndarray  # training rows x projections
    tolerance: float
    chance: float = 0.0  # the share of new samples that equal a training sample, as in a few yes/no columns

    @classmethod
    def fit(
        cls,
        model: Model,
        data: TrainingData,
        x: np.ndarray,
        selected: np.ndarray,
        landmarks: Sequence[Sample] = (),
    ) -> Self:
        columns, centre, scale = varying_columns(np.asarray(thinned(x, _SCALING_ROWS)))
        if landmarks and (rows := extract_rows(model.extractor, landmarks, 1, Monitor())).samples:
            x = np.concatenate([x, model.transform(rows.X)])
        return cls.of(fill_gaps(x[:, columns], centre), columns, centre, scale)

    @classmethod
    def of(cls, values: np.ndarray, columns: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> Self:
        """From the training rows' values in those columns."""
        from scipy.spatial import KDTree

        directions = np.random.default_rng(0).standard_normal((len(columns), _DIMENSIONS))
        weights = directions / scale[:, None] / np.sqrt(max(len(columns), 1))
        points = (values - centre) @ weights
        nearest = np.asarray(KDTree(points).query(points, k=2)[0])[:, 1]
        equal = nearest <= _MIN_TOLERANCE
        closest = float(np.quantile(nearest[~equal], 0.01)) if np.isfinite(nearest[~equal]).any() else np.inf
        probed = np.sort(thinned(values, _SCALING_ROWS), axis=0)
        possible_rows = np.log(1 + (np.diff(probed, axis=0) > 0).sum(axis=0)).sum()
        coarse = possible_rows < np.log(_ODDS * len(values) ** 2)
        return cls(
            columns=columns,
            centre=centre,
            weights=weights,
            points=points,
            tolerance=min(_MAX_TOLERANCE, closest / 10),
            chance=float(equal.mean()) if coarse else 0.0,
        )

    def project(self, x: np.ndarray) -> np.ndarray:
        return (fill_gaps(x[:, self.columns], self.centre) - self.centre) @ self.weights

    def recognises(self, points: np.ndarray, sample_of: np.ndarray) -> np.ndarray:
        """For each sample, whether one of its projected rows is a training row."""
        from scipy.spatial import KDTree

        near = np.asarray(KDTree(self.points).query(points)[0]) <= self.tolerance
        seen = np.bincount(sample_of, near) > 0
        by_chance = self.chance + 3 * np.sqrt(self.chance * (1 - self.chance) / len(seen))
        return seen & (seen.mean() > by_chance)
