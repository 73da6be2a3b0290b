"""The evidence for a class: which of the model's key features speak for it."""

from typing import Self

import numpy as np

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

    @classmethod
    def fit(cls, model: Model, data: TrainingData, x: np.ndarray, selected: np.ndarray) -> Self:
        columns, y = selected[:_KEY_FEATURES], data.y[data.sample_of]
        values = _values(model, x, columns)
        by_class = [values[y == code] for code in range(len(model.classes))]
        means = np.array([rows.mean(axis=0) for rows in by_class])
        return cls(columns=columns, means=means, spreads=np.array([rows.std(axis=0) for rows in by_class]))

    def evidence(self, values: np.ndarray, winners: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """How much nearer each value is to the winning class than to the runner-up, in standard deviations."""
        spread = np.sqrt((self.spreads**2).mean(axis=0))
        gap = np.abs(values - self.means[rivals]) - np.abs(values - self.means[winners])
        return np.divide(gap, spread, out=np.sign(gap), where=spread > 0)

    def explain(self, model: Model, inputs: Inputs, predictions: Predictions) -> list[Verdict]:
        values = pool_rows(_values(model, inputs.x, self.columns), inputs.rows.sample_of)[0]
        winners = model.target.decide(predictions.outputs)
        others = np.where(np.arange(len(model.classes)) == winners[:, None], -1, predictions.outputs)
        evidence = self.evidence(values, winners, others.argmax(axis=1))
        return [
            verdict.model_copy(update={"values": own, "evidence": None if verdict.verdict is None else says})
            for verdict, own, says in zip(predictions.verdicts, values, evidence, strict=True)
        ]


def _values(model: Model, x: np.ndarray, columns: np.ndarray) -> np.ndarray:
    assert isinstance(model.predictor, Classifier)
    return fill_gaps(x[:, columns], model.predictor.fill[columns])
