"""Noticing a sample that is far from everything that a model was trained on."""

from typing import Self

import numpy as np

from ..data.folds import subsample
from ..data.rows import Rows
from ..data.thinning import spread_places
from ..estimators.centres import centres, clusters, squared_distances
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
_MIN_SAFE_CENTRES = 4  # with under 12 rows, a model has about as many means, medians and weights as rows
_EXCESS_QUANTILE = 0.75  # rows near the limit lose more than most by having only centres to compare with
# Rows of bits, counts or a few columns may well be flat; rows of this many different values may not.
_RICH_VALUES = 30
_FLATTEST_SHARE = 0.25


class NoveltyCheck(Check):
    """The distance to the nearest centre of a few training rows, against the distances between training groups.

    Skewed data such as raw gene intensities lies within two standard deviations of zero, so distance alone would
    pass a blank. A row is therefore also novel if it is far flatter than the training rows.
    """

    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    known: np.ndarray  # standardised centres
    limit: float
    min_spread: float = 0.0  # of a row's own values
    # The direction in which rows change with a quantity. More of it is outside the calibrated range, not novel.
    trend: np.ndarray | None = None
    pooled: bool = False  # in older models, `known` holds the rows themselves

    @property
    def holds_rows(self) -> bool:
        return self.known.size > 0 and (not self.pooled or len(self.known) < _MIN_SAFE_CENTRES)

    @classmethod
    def fit(cls, data: TrainingData, x: np.ndarray) -> Self:
        samples = data.sample_of
        rows = subsample(data.strata[samples], data.groups[samples], _MAX_ROWS, np.random.default_rng(0))
        y, groups = data.y[samples[rows]], data.groups[samples[rows]]
        columns, centre, scale = varying_columns(x[rows])
        probed = x[rows][:, columns]
        standard = _standardise(probed, centre, scale)
        squares = squared_distances(standard)
        members = clusters(squares, groups)
        known = centres(standard, members)
        squares[groups[:, None] == groups] = np.inf
        squares /= max(len(columns), 1)
        nearest = np.sqrt(np.maximum(squares.min(axis=1), 0))
        limit = np.inf
        if known.size and np.isfinite(nearest).all():
            # A training row helped to set the scale, which hides how far out it is; a new row did not.
            count = len(np.unique(groups))
            unseen = (count + 1) / max(count - 3, 1)
            typical, rare = np.quantile(nearest, [0.5, 0.99]) * np.sqrt(unseen)
            # Among a few rows, even the farthest is not rare.
            rare *= 1 + 2 / max(len(rows), _MIN_ROWS)
            limit = max(_MARGIN_OVER_TYPICAL * typical, _MARGIN_OVER_RARE * rare, 1.0)
            limit = np.sqrt(limit**2 + _pooling_excess(standard, known, squares, members))
        trend = None
        if y.dtype.kind == "f" and (slopes := (y - y.mean()) @ standard).any():
            trend = (slopes / np.linalg.norm(slopes)).astype(np.float32)
        return cls(
            columns=columns,
            centre=centre,
            scale=scale,
            known=_without(trend, known),
            limit=float(limit),
            min_spread=_min_spread(probed, centre),
            trend=trend,
            pooled=True,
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


def _pooling_excess(rows: np.ndarray, known: np.ndarray, squares: np.ndarray, members: np.ndarray) -> float:
    """How much farther a centre tends to be than the nearest row in it, as a mean square.

    `squares` is rows x rows, and infinite within a group.
    """
    to_members = squares[:, members.T]
    barred = np.isinf(to_members).any(axis=1)
    if not (usable := ~barred.all(axis=1)).any():
        return 0.0
    to_row = np.where(barred, np.inf, to_members.min(axis=1)).min(axis=1)
    excess = _nearest(rows, known, barred)[usable] ** 2 - to_row[usable]
    return max(float(np.quantile(excess, _EXCESS_QUANTILE)), 0.0)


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
    if not len(known):
        return np.zeros(len(rows))
    partial = -2 * rows @ known.T
    partial += np.einsum("ij,ij->i", known, known)
    if barred is not None:
        partial[barred] = np.inf
    squared = partial.min(axis=1) + np.einsum("ij,ij->i", rows, rows)
    return np.sqrt(np.maximum(squared, 0) / max(rows.shape[1], 1))
