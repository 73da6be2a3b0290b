"""What every fitted model is made of: a predictor of class scores, and their calibration."""

from abc import abstractmethod

import numpy as np

from ...base.stored import Stored


class Predictor(Stored):
    """Scores rows from its own arrays."""

    @abstractmethod
    def scores(self, X: np.ndarray) -> np.ndarray:
        """Finite rows x all input columns -> rows x classes. The largest wins; softmax should suit them."""


class Classifier(Stored):
    """A predictor with the values that fill gaps before it and the calibration after it."""

    fill: np.ndarray  # each column's training median
    predictor: Predictor
    temperature: float  # probabilities are softmax(scores / temperature)

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.predictor.scores(fill_gaps(X, self.fill))

    def calibrate(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores / self.temperature)


def fill_gaps(X: np.ndarray, fill: np.ndarray) -> np.ndarray:
    X = np.asarray(X, dtype=np.float64)
    finite = np.isfinite(X)
    return X if finite.all() else np.where(finite, X, fill)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def pool_rows(values: np.ndarray, sample_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each sample's rows, and each sample's first row, in order of sample number."""
    _, first, inverse, counts = np.unique(
        sample_of, return_index=True, return_inverse=True, return_counts=True
    )
    sums = np.zeros((len(first), values.shape[1]))
    np.add.at(sums, inverse, values)
    return sums / counts[:, None], first
