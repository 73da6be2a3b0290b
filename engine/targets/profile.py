"""The evidence for a class: which of the model's key features speak for it."""

from typing import Self

import numpy as np

from ..estimators.centres import MIN_POOLED, centres
from ..estimators.predictors.base import Classifier, fill_gaps, pool_rows
from ..pipeline.data import TrainingData
from ..pipeline.model import Inputs, Model, Predictions, Summary
from ..pipeline.verdict import Verdict

_KEY_FEATURES = 30


class Profile(Summary):
    """The typical values of the most important features in each class, against which evidence is read."""

    columns: np.ndarray
    means: np.ndarray  # classes x columns
    spreads: np.ndarray
    # A class of one or two samples. The profile hides them, but whatever recognises the class resembles them.
    has_tiny_class: bool = False

    @property
    def holds_rows(self) -> bool:
        return self.has_tiny_class

    @classmethod
    def fit(cls, model: Model, data: TrainingData, x: np.ndarray, selected: np.ndarray) -> Self:
        columns, y = selected[:_KEY_FEATURES], data.y[data.sample_of]
        values = _values(model, x, columns)
        by_class = [values[y == code] for code in range(len(model.classes))]
        means = np.array([rows.mean(axis=0) for rows in by_class])
        spreads = np.array([rows.std(axis=0) for rows in by_class])
        if min(map(len, by_class)) < MIN_POOLED:
            # No class keeps its plain mean, or the mean of all rows would give the small one away.
            pools = [_topped_up(values, y == code) for code in range(len(model.classes))]
            means = np.vstack([centres(values, pool[None]) for pool in pools])
            spreads = np.tile(np.sqrt(((values - means[y]) ** 2).mean(axis=0)), (len(means), 1))
        tiny = bool(np.bincount(data.y).min() < MIN_POOLED)
        return cls(columns=columns, means=means, spreads=spreads, has_tiny_class=tiny)

    def evidence(self, values: np.ndarray, winners: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """How much nearer each value is to the winning class than to the runner-up, in standard deviations."""
        spread = np.sqrt((self.spreads**2).mean(axis=0))
        gap = np.abs(values - self.means[rivals]) - np.abs(values - self.means[winners])
        return np.divide(gap, spread, out=np.sign(gap), where=spread > 0)

    def explain(self, model: Model, inputs: Inputs, predictions: Predictions) -> list[Verdict]:
        values = pool_rows(_values(model, inputs.x, self.columns), inputs.rows.sample_of)[0]
        winners = model.target.decide(predictions.outputs)
        balanced = predictions.outputs[:, : len(model.classes)]
        others = np.where(np.arange(len(model.classes)) == winners[:, None], -1, balanced)
        evidence = self.evidence(values, winners, others.argmax(axis=1))
        return [
            verdict.model_copy(update={"values": own, "evidence": None if verdict.verdict is None else says})
            for verdict, own, says in zip(predictions.verdicts, values, evidence, strict=True)
        ]


def _topped_up(values: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The numbers of a class's rows, and of the nearest others if it has too few to pool."""
    offsets = (values - values[own].mean(axis=0)) / np.where((spread := values.std(axis=0)) > 0, spread, 1)
    return np.lexsort(((offsets**2).sum(axis=1), ~own))[: max(int(own.sum()), MIN_POOLED)]


def _values(model: Model, x: np.ndarray, columns: np.ndarray) -> np.ndarray:
    assert isinstance(model.predictor, Classifier)
    return fill_gaps(x[:, columns], model.predictor.fill[columns])
