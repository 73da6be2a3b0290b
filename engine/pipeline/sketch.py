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
# In standard deviations: above what rounding to a tenth of one changes, and below what measuring again does.
_MAX_TOLERANCE, _MIN_TOLERANCE = 0.05, 1e-9
_MAX_NARROW_TOLERANCE = 1e-3  # with fewer columns than dimensions, new rows come close by chance
_ODDS = 100  # against two of the training rows being equal by chance, for rows to count as telling
# A point is kept as its cell on a grid, which a row may miss by a quarter of a cell. Both are in tolerances.
_CELL, _REACH = 2.0, 1.5
# Rows that were never measured and yet match a given point: as many as cost few false matches, and never fewer.
_WANTED_DECOYS, _MIN_DECOYS = 1e6, 20
_CHEAP_FALSE_SHARE, _MIN_FALSE_SHARE, _MAX_FALSE_SHARE = 1e-4, 1e-9, 0.5  # of new rows
_MAX_DECIMALS = 6


class TrainingSketch(Summary):
    """A few random projections of each training row. Unlike a hash, they survive rounding.

    They are coarse and wrap around, so that many possible rows give each point, however few the columns.
    """

    columns: np.ndarray
    centre: np.ndarray
    weights: np.ndarray  # columns x projections
    points: np.ndarray  # training rows x projections
    tolerance: float
    chance: float = 0.0  # the share of new samples that equal a training sample, as in a few yes/no columns
    period: float | None = None  # at which the points wrap around; in older models they do not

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
        values = fill_gaps(x[:, columns], centre)
        return cls.of(values, columns, centre, scale).wrapped(values, scale)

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
            tolerance=min(
                _MAX_TOLERANCE if len(columns) >= _DIMENSIONS else _MAX_NARROW_TOLERANCE, closest / 10
            ),
            chance=float(equal.mean()) if coarse else 0.0,
        )

    def wrapped(self, values: np.ndarray, scale: np.ndarray) -> Self:
        """With no more of each row than recognises it, or with no points if that would give the rows away."""
        count, dimensions = len(values), min(len(scale), _DIMENSIONS)
        tolerance = max(self.tolerance, _MIN_TOLERANCE)
        cell, overlap = _CELL * tolerance, (2 * _REACH / _CELL) ** dimensions
        rarity = np.exp(-_log_possible_rows(thinned(values, _SCALING_ROWS), scale, cell))
        cheap = min(_WANTED_DECOYS * rarity, _CHEAP_FALSE_SHARE / count / overlap)
        share = max(cheap, _MIN_DECOYS * rarity, _MIN_FALSE_SHARE / count)  # of all rows, in one cell
        cells = int(share ** (-1 / max(dimensions, 1)))
        false_share = 1 - (1 - min(overlap / max(cells, 1) ** dimensions, 1)) ** count
        if false_share > _MAX_FALSE_SHARE:
            return self.replace(points=self.points[:0], chance=1.0)
        # At right angles, or a narrow table could lie flat along one of them and never wrap there.
        weights = np.linalg.qr(self.weights[:, :dimensions] * scale[:, None])[0] / scale[:, None]
        places = np.floor((values - self.centre) @ weights / cell) % cells
        return self.replace(
            weights=weights,
            points=(np.unique(places, axis=0) + 0.5) * cell,  # sorted, so that their order says nothing
            tolerance=_REACH * tolerance,
            chance=min(self.chance + false_share, 1.0),
            period=cells * cell,
        )

    def project(self, x: np.ndarray) -> np.ndarray:
        return (fill_gaps(x[:, self.columns], self.centre) - self.centre) @ self.weights

    def matches(self, points: np.ndarray) -> np.ndarray:
        """For each projected row, whether it lies on one of the points."""
        from scipy.spatial import KDTree

        tree = KDTree(self.points, boxsize=self.period)
        return np.asarray(tree.query(points, p=np.inf if self.period else 2)[0]) <= self.tolerance

    def recognises(self, points: np.ndarray, sample_of: np.ndarray) -> np.ndarray:
        """For each sample, whether one of its projected rows is a training row."""
        seen = np.bincount(sample_of, self.matches(points)) > 0
        chance = float(np.mean(1 - (1 - self.chance) ** np.bincount(sample_of)))
        return seen & (seen.mean() > chance + 3 * np.sqrt(chance * (1 - chance) / len(seen)))


def _log_possible_rows(values: np.ndarray, scale: np.ndarray, cell: float) -> float:
    """About how many rows someone would have to try: a column has some four standard deviations of values."""
    steps = cell * scale
    for decimals in range(_MAX_DECIMALS + 1):
        written = (values.round(decimals) == values).all(axis=0)
        steps = np.maximum(steps, written * 10.0**-decimals)
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    repeats = (gaps == 0).mean(axis=0) >= 0.5  # then the smallest gap is the column's own step
    smallest = gaps.min(axis=0, where=gaps > 0, initial=np.inf)
    return float(np.log(np.maximum(4 * scale / np.maximum(steps, np.where(repeats, smallest, 0)), 1)).sum())
