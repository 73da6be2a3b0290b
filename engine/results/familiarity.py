"""Noticing a sample that is far from everything that a model was trained on."""

from typing import Self

import numpy as np

from ..base.stored import Stored
from ..base.words import counted
from ..data.folds import subsample
from ..data.thinning import spread_places
from ..estimators.predictors.base import fill_gaps
from .figures import Finding

_MOST_ROWS = 1500
_MOST_COLUMNS = 600
_CHUNK = 256
# One wild column must not condemn a row, so each counts for at most this many standard deviations.
_CLIP = 12.0
# How far beyond the training rows' own nearest-neighbour distances a row may lie.
_MARGIN_OVER_TYPICAL = 2.0
_MARGIN_OVER_RARE = 1.3
_FEWEST_ROWS = 5
# Rows of bits, counts or a few columns may well be flat; rows of this many different values may not.
_RICH_VALUES = 30
_FLATTEST_SHARE = 0.25


class Familiarity(Stored, tag="familiarity"):
    """The distance to the nearest training row, against the same distance between training groups.

    Skewed data such as raw gene intensities lies within two standard deviations of zero, so distance alone would
    pass a blank. A row is therefore also unfamiliar if it is far flatter than the training rows.
    """

    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    known: np.ndarray  # standardised training rows
    limit: float
    least_spread: float = 0.0  # of a row's own values

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Self:
        rows = subsample(y, groups, _MOST_ROWS, np.random.default_rng(0))
        values = np.ma.masked_invalid(X[rows]) if not np.isfinite(X[rows]).all() else X[rows]
        centre, scale = (np.ma.filled(part, 0.0) for part in (values.mean(axis=0), values.std(axis=0)))
        columns = np.flatnonzero(scale > 1e-12 * np.abs(centre))
        columns = columns[spread_places(len(columns), _MOST_COLUMNS)]
        probed = X[rows][:, columns]
        known = _standardise(probed, centre[columns], scale[columns])
        nearest = _nearest(known, known, barred=groups[rows][:, None] == groups[rows])
        limit = np.inf
        if len(columns) and np.isfinite(nearest).all():
            # A training row helped to set the scale, which hides how far out it is; a new row did not.
            count = len(np.unique(groups[rows]))
            unseen = (count + 1) / max(count - 3, 1)
            typical, rare = np.quantile(nearest, [0.5, 0.99]) * np.sqrt(unseen)
            # Among a few rows, even the farthest is not rare.
            rare *= 1 + 2 / max(len(rows), _FEWEST_ROWS)
            limit = max(_MARGIN_OVER_TYPICAL * typical, _MARGIN_OVER_RARE * rare, 1.0)
        return cls(
            columns=columns,
            centre=centre[columns],
            scale=scale[columns],
            known=known,
            limit=float(limit),
            least_spread=_least_spread(probed, centre[columns]),
        )

    def strangeness(self, X: np.ndarray) -> np.ndarray:
        """For each row; above 1 is unfamiliar."""
        values = X[:, self.columns]
        rows = _standardise(values, self.centre, self.scale)
        nearest = [_nearest(rows[at : at + _CHUNK], self.known) for at in range(0, len(rows), _CHUNK)]
        strangeness = np.concatenate(nearest or [np.empty(0)]) / self.limit
        if self.least_spread:
            strangeness[fill_gaps(values, self.centre).std(axis=1) < self.least_spread] = np.inf
        return strangeness


def turned_away(count: int, total: int, noun: str) -> Finding:
    return Finding(
        key="unfamiliar",
        title="Cannot judge",
        text=f"{count:,} of {counted(total, 'held-out ' + noun)} would have been turned away as unlike the "
        "training data." + " The figures count the best guess for each of them." * (count > 0),
        values={"share": count / total},
    )


def _least_spread(X: np.ndarray, centre: np.ndarray) -> float:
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
