"""What `kohonen` must beat to be worth having: one threshold on the posterior alpha index."""

from itertools import pairwise

import numpy as np

from ...base.monitor import Monitor
from ...estimators.predictors.base import Classifier, Predictor
from ...pipeline.data import TrainingData
from ...pipeline.pipeline import Fitted
from .model import AlphaExtractor


class IndexThreshold(Predictor):
    """The classes in order of their mean index, with one cut between each two neighbours. It is never saved."""

    back: np.ndarray  # a mask of the features
    order: np.ndarray
    cuts: np.ndarray

    def scores(self, X: np.ndarray) -> np.ndarray:
        return np.eye(len(self.order))[self.order[np.searchsorted(self.cuts, X[:, self.back].mean(axis=1))]]


def fit_threshold(x: np.ndarray, data: TrainingData, seed: int, jobs: int, monitor: Monitor) -> Fitted:
    extractor = data.all_rows.extractor
    assert isinstance(extractor, AlphaExtractor)
    back, y = extractor.back_and_front()[0], data.y
    index = x[:, back].mean(axis=1)
    order = sorted(np.unique(y), key=lambda code: index[y == code].mean())
    cuts = np.sort([_best_cut(index[y == a], index[y == b]) for a, b in pairwise(order)])
    predictor = IndexThreshold(back=back, order=np.array(order), cuts=cuts)
    return Fitted(
        Classifier(fill=np.zeros(x.shape[1]), predictor=predictor, temperature=1.0), np.flatnonzero(back)
    )


def _best_cut(lower: np.ndarray, higher: np.ndarray) -> float:
    """The one with the best balanced accuracy."""
    values = np.unique(np.concatenate([lower, higher]))
    cuts = (values[1:] + values[:-1]) / 2 if len(values) > 1 else values
    right = (lower[:, None] <= cuts).mean(axis=0) + (higher[:, None] > cuts).mean(axis=0)
    best = cuts[right >= right.max() - 1e-12]
    return float(best[len(best) // 2])
