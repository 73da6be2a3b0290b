"""Noticing a sample whose answer would rest on values that had to be filled in."""

from collections.abc import Callable
from typing import Self

import numpy as np

from ..base.words import listed
from ..data.rows import Rows
from ..data.thinning import spread_places
from ..estimators.predictors.base import Classifier, pool_rows
from ..estimators.regression.predictor import Regressor
from ..pipeline.data import TrainingData
from ..pipeline.model import Check, Model

# Shares of what the model leans on. Gaps below the first are always filled; above the second, only as in training.
_MIN_LIMIT, _MAX_LIMIT = 0.01, 1 / 3
_COVERAGE, _HALF_WIDTH = 0.95, 1.96  # of the prediction intervals, and in standard errors
_MARGIN = 1.1  # one more gap that hardly matters must not tip a sample over
_MAX_PROBED_COLUMNS, _MIN_PROBED_COLUMNS = 64, 8
_MAX_PROBED_ROWS, _MIN_PROBED_ROWS = 32, 4
_PROBED_VALUES = 2**17
_MAX_RANKING_ROWS = 200


class GapCheck(Check):
    """The share of what the model leans on that a sample lacks, against the share that training samples lacked.

    A quantity's interval knows nothing of gaps, so they may add no more error than the model has already.
    """

    shares: np.ndarray  # of each of the extractor's columns
    limit: float = _MAX_LIMIT

    @classmethod
    def fit(cls, data: TrainingData, x: np.ndarray) -> Self:
        """All columns count alike until `for_model` has weighed them."""
        width = data.all_rows.X.shape[1]
        return cls(shares=np.full(width, 1 / width, np.float32))

    def for_model(self, model: Model, data: TrainingData, selected: np.ndarray) -> Self:
        predictor, limit = model.predictor, _MAX_LIMIT
        if not isinstance(predictor, Classifier | Regressor):
            return self

        def scores(X: np.ndarray) -> np.ndarray:
            if isinstance(predictor, Regressor):
                return predictor.predict(model.transform(X))[:, None]
            own = predictor.scores(model.transform(X))
            return own - own.mean(axis=1, keepdims=True)

        leading = selected[:0] if model.derived_features else selected
        with np.errstate(all="ignore"):  # a table may hold numbers whose squares overflow
            effects = _effects(scores, data.rows.X, data.y[data.sample_of], leading)
            if not 0 < (total := effects.sum()) < np.inf:
                return self
            if isinstance(predictor, Regressor) and predictor.half_width >= 0:
                limit = np.clip(np.square(predictor.half_width / _HALF_WIDTH) / total, _MIN_LIMIT, limit)
        check = self.replace(shares=(effects / total).astype(np.float32))
        lacked = np.zeros(len(data))
        places, gaps = _gaps(data.rows)
        lacked[places] = gaps @ check.shares
        return check.replace(limit=float(max(limit, _MARGIN * np.quantile(lacked, _COVERAGE))))

    def reasons(self, rows: Rows, x: np.ndarray) -> list[str | None]:
        reasons: list[str | None] = [None] * rows.count
        places, gaps = _gaps(rows)
        names = rows.extractor.features().names
        for at in np.flatnonzero(gaps @ self.shares > self.limit):
            lacked = gaps[at] * self.shares
            order = np.argsort(-lacked, kind="stable")
            # The fewest that make up nearly all of it.
            count = np.searchsorted(np.cumsum(lacked[order]), _COVERAGE * lacked.sum()) + 1
            columns = listed([names[column] for column in order[:count]], 8)
            reasons[places[at]] = f"It has no value for {columns}, which the model leans on."
        return reasons


def _gaps(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The samples that have gaps, and how much of each column's effect they lose. Replicates dilute a gap."""
    missing = np.isnan(rows.X)
    places = np.unique(rows.sample_of[missing.any(axis=1)])
    own = np.isin(rows.sample_of, places)
    return places, pool_rows(missing[own], rows.sample_of[own])[0] ** 2


def _effects(
    scores: Callable[[np.ndarray], np.ndarray], X: np.ndarray, y: np.ndarray, selected: np.ndarray
) -> np.ndarray:
    """For each column, the mean square by which the scores move when it is blank.

    Of a wide table, the likeliest columns are tried one by one, and all the others together.
    """
    width = X.shape[1]
    count = int(
        np.clip(_PROBED_VALUES // (width * _MIN_PROBED_ROWS), _MIN_PROBED_COLUMNS, _MAX_PROBED_COLUMNS)
    )
    single, ties = np.arange(width), np.ones(width)
    if width > count:
        ranked = spread_places(len(X), _MAX_RANKING_ROWS)
        ties = _ties(X[ranked], y[ranked])
        single = np.array(list(dict.fromkeys([*selected[: count // 2], *np.argsort(-ties)[:count]]))[:count])
    rest = np.setdiff1d(np.arange(width), single)
    size = int(np.clip(_PROBED_VALUES // (width * len(single)), _MIN_PROBED_ROWS, _MAX_PROBED_ROWS))
    rows = X[np.argsort(y, kind="stable")[spread_places(len(X), size)]]
    trials = np.tile(rows, (len(single) + 2, 1, 1))  # the last stays whole
    trials[np.arange(len(single)), :, single] = np.nan
    trials[-2][:, rest] = np.nan
    moved = scores(trials.reshape(-1, width)).reshape(len(trials), len(rows), -1)
    squares = ((moved[:-1] - moved[-1]) ** 2).sum(axis=(1, 2))
    effects = np.zeros(width)
    effects[single] = squares[:-1] / np.maximum(np.isfinite(rows[:, single]).sum(axis=0), 1)
    effects[rest] = squares[-1] / len(rows) * ties[rest] / (ties[rest].sum() or 1.0)
    return effects


def _ties(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's squared correlation with the quantity, or summed over the classes."""
    known = np.isfinite(X)
    centred = np.where(known, X - X.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1), 0.0)
    truth = y[None] if y.dtype.kind == "f" else np.unique(y)[:, None] == y
    truth = truth - truth.mean(axis=1, keepdims=True)
    return np.nan_to_num(((truth @ centred) ** 2).sum(axis=0) / np.einsum("ij,ij->j", centred, centred))
