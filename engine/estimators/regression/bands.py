"""The bands that a search chooses among, and the fast validation of each choice."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ...search.space import Candidates
from ..wrapper.wrapped import Objective
from .families import Family, Pls, Ridge, Svr, packed_gram
from .importance import correlations
from .settings import RegressorName
from .task import Folds, RegressionTask

_MAX_KEPT_VALUES = 2**23  # of the bands' own products: 64 MB
_BATCH_VALUES = 2**20  # of the candidates' products: 8 MB, which stay in the last cache until they are used


@dataclass(frozen=True)
class Bands:
    """Sets of columns that are kept or left out together."""

    columns: np.ndarray  # band by band
    sizes: np.ndarray
    merit: np.ndarray  # each band's best squared correlation with the quantity

    @classmethod
    def runs(cls, centred: np.ndarray, y: np.ndarray, count: int) -> Self:
        """Equal runs of neighbours, as in interval PLS (Nørgaard et al., 2000)."""
        edges = np.linspace(0, centred.shape[1], min(count, centred.shape[1]) + 1).round().astype(np.intp)
        merit = np.maximum.reduceat(correlations(centred, y) ** 2, edges[:-1])
        return cls(np.arange(centred.shape[1]), np.diff(edges), merit)

    @classmethod
    def singles(cls, centred: np.ndarray, y: np.ndarray, count: int) -> Self:
        """The columns that correlate best, each on its own."""
        merit = correlations(centred, y) ** 2
        columns = np.argsort(-merit, kind="stable")[:count]
        return cls(columns, np.ones(len(columns), np.intp), merit[columns])

    def columns_of(self, chosen: np.ndarray) -> np.ndarray:
        """Ascending, for a mask of bands or their numbers."""
        mask = np.zeros(len(self.sizes), bool)
        mask[chosen] = True
        return np.sort(self.columns[mask.repeat(self.sizes)])


class BandObjective(Objective):
    """Scores 1 / (1 + RMSE / the quantity's standard deviation) on the inner folds: 0.5 for the mean, 1 at best.

    X X' of a choice of bands is the sum of the bands' own, which are worked out once. So a candidate costs the
    same however many points the spectra have, and all folds share its matrix.
    """

    family: ClassVar[type[Family]]
    wanted_answers = 250

    def __init__(self, task: RegressionTask, centred: np.ndarray, bands: Bands, folds: Folds) -> None:
        self._task, self._centred, self._bands, self._folds = task, centred, bands, folds
        self._model = self.family(task.monitor, task.jobs)
        self._products, count = None, len(bands.sizes)
        self._packed_size = len(centred) * (len(centred) + 1) // 2
        if count < len(bands.columns) and count * self._packed_size <= _MAX_KEPT_VALUES:
            self._products = np.array([self._gram(np.array([band])) for band in range(count)])

    def quality(self, candidates: Candidates) -> np.ndarray:
        return 1 / (1 + self.rmse(candidates) / (self._task.y.std() or 1.0))

    def rmse(self, candidates: Candidates) -> np.ndarray:
        """Of each candidate's held-out samples."""
        task, values = self._task, np.transpose(self.values(candidates))
        result, size = np.empty(len(candidates)), max(_BATCH_VALUES // self._packed_size, 1)
        for start in range(0, len(result), size):
            batch = slice(start, start + size)
            grams = self._grams(candidates.masks[batch])
            predictions = self._model.predictions(grams, task.y, self._folds.train, values[batch])
            errors = task.pooled(self._folds.held_out(predictions) - task.y)
            result[batch] = np.sqrt(np.mean(errors**2, axis=(1, 2)))
        return result

    def _grams(self, masks: np.ndarray) -> np.ndarray:
        if self._products is not None:
            return masks.astype(np.float64) @ self._products
        return np.array([self._gram(mask) for mask in masks])

    def _gram(self, chosen: np.ndarray) -> np.ndarray:
        self._task.monitor.check()
        return packed_gram(self._centred.take(self._bands.columns_of(chosen), axis=1))


class PlsObjective(BandObjective):
    family, parameters = Pls, Pls.parameters


class RidgeObjective(BandObjective):
    family, parameters = Ridge, Ridge.parameters


class SvrObjective(BandObjective):
    family, parameters = Svr, Svr.parameters
    wanted_answers = 100


OBJECTIVES: dict[RegressorName, type[BandObjective]] = {
    "pls": PlsObjective,
    "ridge": RidgeObjective,
    "svr": SvrObjective,
}
