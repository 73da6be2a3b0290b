"""Noticing a sample that is far from everything that a model was trained on."""

from typing import Self

import numpy as np

from ..data.folds import subsample
from ..data.rows import Rows
from ..data.thinning import spread_places
from ..estimators.predictors.base import fill_gaps
from .data import TrainingData
from .model import Check

UNFAMILIAR = "It is unlike everything that the model was trained on. Check its unit, gain and source."
_MAX_ROWS = 1500
_MAX_COLUMNS = 600
_CHUNK = 256
# One wild column must not condemn a row, so each counts for at most this many standard deviations.
_CLIP = 12.0
# How far beyond the training rows' own nearest-neighbour distances a row may lie.
_MARGIN_OVER_TYPICAL = 2.0
_MARGIN_OVER_RARE = 1.3
_MIN_ROWS = 5
# Rows of bits, counts or a few columns may well be flat; rows of this many different values may not.
_RICH_VALUES = 30
_FLATTEST_SHARE = 0.25


class NoveltyCheck(Check):
    """The distance to the nearest training row, against the same distance between training groups.

    Skewed data such as raw gene intensities lies within two standard deviations of zero, so distance alone would
    pass a blank. A row is therefore also novel if it is far flatter than the training rows.
    """

    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    known: np.ndarray  # standardised training rows
    limit: float
    min_spread: float = 0.0  # of a row's own values
    # The direction in which rows change with a quantity. More of it is outside the calibrated range, not novel.
    trend: np.ndarray | None = None

    @classmethod
    def fit(cls, data: TrainingData, x: np.ndarray) -> Self:
        samples = data.sample_of
        rows = subsample(data.strata[samples], data.groups[samples], _MAX_ROWS, np.random.default_rng(0))
        y, groups = data.y[samples[rows]], data.groups[samples[rows]]
        columns, centre, scale = varying_columns(x[rows])
        probed = x[rows][:, columns]
        known = _standardise(probed, centre, scale)
        nearest = _nearest(known, known, barred=groups[:, None] == groups)
        limit = np.inf
        if len(columns) and np.isfinite(nearest).all():
            # A training row helped to set the scale, which hides how far out it is; a new row did not.
            count = len(np.unique(groups))
            unseen = (count + 1) / max(count - 3, 1)
            typical, rare = np.quantile(nearest, [0.5, 0.99]) * np.sqrt(unseen)
            # Among a few rows, even the farthest is not rare.
            rare *= 1 + 2 / max(len(rows), _MIN_ROWS)
            limit = max(_MARGIN_OVER_TYPICAL * typical, _MARGIN_OVER_RARE * rare, 1.0)
        trend = None
        if y.dtype.kind == "f" and (slopes := (y - y.mean()) @ known).any():
            trend = (slopes / np.linalg.norm(slopes)).astype(np.float32)
        return cls(
            columns=columns,
            centre=centre,
            scale=scale,
            known=_without(trend, known),
            limit=float(limit),
            min_spread=_min_spread(probed, centre),
            trend=trend,
        )

    def distances(self, x: np.ndarray) -> np.ndarray:
        """For each row, in units of the limit."""
        values = x[:, self.columns]
        rows = _without(self.trend, _standardise(values, self.centre, self.scale))
        nearest = [_nearest(rows[at : at + _CHUNK], self.known) for at in range(0, len(rows), _CHUNK)]
        distances = np.concatenate(nearest or [np.empty(0)]) / self.limit
        if self.min_spread:
            distances[fill_gaps(values, self.centre).std(axis=1) < self.min_spread] = np.inf
        return distances

    def reasons(self, rows: Rows, x: np.ndarray) -> list[str | None]:
        return [UNFAMILIAR if novel else None for novel in rows.mostly(self.distances(x) > 1).tolist()]


def varying_columns(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A limited number of the columns that vary, spread evenly, with their means and standard deviations."""
    values = x if np.isfinite(x).all() else np.ma.masked_invalid(x)
    centre, scale = (np.ma.filled(part, 0.0) for part in (values.mean(axis=0), values.std(axis=0)))
    columns = np.flatnonzero(scale > 1e-12 * np.abs(centre))
    columns = columns[spread_places(len(columns), _MAX_COLUMNS)]
    return columns, centre[columns], scale[columns]


def _without(trend: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    return rows if trend is None else rows - np.outer(rows @ trend, trend)


def _min_spread(X: np.ndarray, centre: np.ndarray) -> float:
    distinct = 1 + (np.diff(np.sort(X, axis=1), axis=1) > 0).sum(axis=1)
    if np.quantile(distinct, 0.01) < _RICH_VALUES:
        return 0.0
    return _FLATTEST_SHARE * float(np.quantile(fill_gaps(X, centre).std(axis=1), 0.01))


def _standardise(X: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.clip((X - centre) / scale, -_CLIP, _CLIP)).astype(np.float32)


def _nearest(rows: np.ndarray, known: np.ndarray, barred: np.ndarray | None = None) -> np.ndarray:
    """Each row's distance to the nearest known row that is not barred, as a root mean square."""
    partial = -2 * rows @ known.T
    partial += np.einsum("ij,ij->i", known, known)
    if barred is not None:
        partial[barred] = np.inf
    squared = partial.min(axis=1) + np.einsum("ij,ij->i", rows, rows)
    return np.sqrt(np.maximum(squared, 0) / max(rows.shape[1], 1))
