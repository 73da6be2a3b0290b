"""Turning class scores into probabilities by temperature scaling (Guo et al., 2017)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


@dataclass(frozen=True)
class OutOfFold:
    """Out-of-fold class scores, and the temperature that calibrates them."""

    scores: np.ndarray
    inverse_temperature: float
    loss: float  # cross-entropy, with every class weighing the same

    @classmethod
    def of(cls, scores: np.ndarray, y: np.ndarray) -> OutOfFold:
        inverse = _inverse_temperature(scores, y)
        surprise = -log_softmax(inverse * scores, axis=1)[np.arange(len(y)), y]
        return cls(scores, inverse, float(np.average(surprise, weights=1 / np.bincount(y)[y])))


def fit_temperature(scores: np.ndarray, y: np.ndarray) -> float:
    """The T that makes softmax(scores / T) fit out-of-fold answers best. It changes no verdict.

    Classes weigh the same, since their shares of a training set say little about the next file. Targets are
    smoothed as in Platt (1999), so that a few perfectly separated samples cannot claim certainty.
    """
    return 1 / _inverse_temperature(scores, y)


def _inverse_temperature(scores: np.ndarray, y: np.ndarray) -> float:
    classes = scores.shape[1]
    spread = float(np.ptp(scores, axis=1).mean()) if len(scores) else 0.0
    if classes < 2 or spread == 0:
        return 1.0
    class_size = np.bincount(y, minlength=classes)[y]
    doubt = 1 / (class_size + 2)
    targets = np.repeat((doubt / (classes - 1))[:, None], classes, axis=1)
    targets[np.arange(len(y)), y] = 1 - doubt
    weights = 1 / class_size
    behind = np.subtract(scores, scores.max(axis=1, keepdims=True), dtype=np.float64) / spread
    wanted = weights @ (targets * behind).sum(axis=1)
    by_class = np.ascontiguousarray(behind.T)

    def loss(log_factor: float) -> float:
        """Cross-entropy, with all that does not depend on the factor worked out once."""
        factor = np.exp(log_factor)
        return float(weights @ np.log(np.exp(factor * by_class).sum(axis=0)) - factor * wanted)

    best = minimize_scalar(loss, bounds=(-5.0, 5.0), method="bounded")
    return float(np.exp(best.x) / spread)  # pyright: ignore[reportAttributeAccessIssue]
