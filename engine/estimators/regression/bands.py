"""The bands that a search chooses among, and the fast validation of each choice."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ...search.space import Candidates
from ..wrapper.wrapped import Objective
from .families import Family, Pls, Ridge, Svr
from .importance import correlations
from .settings import RegressorName
from .task import Folds, RegressionTask

_MAX_KEPT_VALUES = 2**23  # of the bands' own products: 64 MB
_BATCH_VALUES = 2**19  # the candidates' products then stay in the cache through all components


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
        self._products = None
        if len(bands.sizes) < len(bands.columns) and len(bands.sizes) * len(centred) ** 2 <= _MAX_KEPT_VALUES:
            self._products = np.empty((len(bands.sizes), len(centred), len(centred)))
            for band, product in enumerate(self._products):
                self._multiply(np.array([band]), product)

    def quality(self, candidates: Candidates) -> np.ndarray:
        return 1 / (1 + self.rmse(candidates) / (self._task.y.std() or 1.0))

    def rmse(self, candidates: Candidates) -> np.ndarray:
        """Of each candidate's held-out samples."""
        task, values = self._task, np.transpose(self.values(candidates))
        result, size = np.empty(len(candidates)), max(_BATCH_VALUES // len(task.y) ** 2, 1)
        order = np.argsort(values[:, 0], kind="stable")  # a batch takes as many components as its largest
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            grams = self._grams(candidates.masks[batch])
            predictions = self._model.predictions(grams, task.y, self._folds.train, values[batch])
            errors = task.pooled(self._folds.held_out(predictions) - task.y)
            result[batch] = np.sqrt(np.mean(errors**2, axis=(1, 2)))
        return result

    def _grams(self, masks: np.ndarray) -> np.ndarray:
        if self._products is not None:
            return np.tensordot(masks.astype(np.float64), self._products, 1)
        grams = np.empty((len(masks), len(self._centred), len(self._centred)))
        for mask, gram in zip(masks, grams, strict=True):
            self._multiply(mask, gram)
        return grams

    def _multiply(self, chosen: np.ndarray, out: np.ndarray) -> None:
        self._task.monitor.check()
        part = self._centred.take(self._bands.columns_of(chosen), axis=1)
        np.matmul(part, part.T, out=out)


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
