"""Turning class scores into probabilities.

Temperature scaling (Guo et al., 2017) gives those that verdicts go by, in which classes weigh the same. A second
scaling gives those that are stated, which also know how common each class is.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # whose parts load on first use, so that classifying starts without them

from .predictors.base import Classifier

_MAX_LOG_FACTOR = 5.0  # on scores whose usual spread is 1


class CalibratedClassifier(Classifier):
    """One that also knows how its scores lean towards the commoner classes of its training data."""

    slope: float
    offsets: np.ndarray

    def log_likelihoods(self, log_probabilities: np.ndarray) -> np.ndarray:
        """From the logarithms of what `calibrate` gave. Adding those of the class shares gives log odds."""
        return self.slope * log_probabilities + self.offsets


@dataclass(frozen=True)
class OutOfFold:
    """Out-of-fold class scores, and the temperature that calibrates them."""

    scores: np.ndarray
    inverse_temperature: float
    loss: float  # cross-entropy, with every class weighing the same

    @classmethod
    def of(cls, scores: np.ndarray, y: np.ndarray) -> OutOfFold:
        inverse = _inverse_temperature(scores, y)
        surprise = -scipy.special.log_softmax(inverse * scores, axis=1)[np.arange(len(y)), y]
        return cls(scores, inverse, float(np.average(surprise, weights=1 / np.bincount(y)[y])))


def fit_temperature(scores: np.ndarray, y: np.ndarray) -> float:
    """The T that makes softmax(scores / T) fit out-of-fold answers best. It changes no verdict.

    Classes weigh the same.
    """
    return 1 / _inverse_temperature(scores, y)


def fit_scaling(scores: np.ndarray, y: np.ndarray, shares: np.ndarray) -> tuple[float, np.ndarray]:
    """The slope and offsets with which softmax(slope * scores + offsets + log(shares)) fits the answers best.

    For two classes this is Platt's (1999) scaling. Adding log(shares) alone (Saerens et al., 2002) would count
    them twice, since many methods' scores already favour a common class. The offsets are one multiple of
    log(shares), so that many small classes cannot overfit and equal ones get none.
    """
    spread = float(np.ptp(scores, axis=1).mean()) if len(scores) else 0.0
    if spread == 0 or np.ptp(y) == 0:
        return 1.0, np.zeros(len(shares))
    prior = np.log(shares) - np.log(shares).mean()
    behind = np.subtract(scores, scores.max(axis=1, keepdims=True), dtype=np.float64) / spread
    # The answers may be a subsample with other shares.
    targets, weights = _smoothed(y, len(shares)), len(y) * shares[y] / np.bincount(y)[y]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        """Cross-entropy, with a standard normal prior on the multiple, and its gradient."""
        factor, lean = values
        logs = scipy.special.log_softmax(factor * behind + (1 + lean) * prior, axis=1)
        misfit = np.exp(logs) - targets
        gradient = weights @ (misfit * behind).sum(axis=1), weights @ misfit @ prior + lean
        return lean**2 / 2 - weights @ (targets * logs).sum(axis=1), np.array(gradient)

    limits = [(np.exp(-_MAX_LOG_FACTOR), np.exp(_MAX_LOG_FACTOR)), (None, None)]
    factor, lean = scipy.optimize.minimize(loss, [1.0, 0.0], jac=True, method="L-BFGS-B", bounds=limits).x
    return float(factor / spread), lean * prior


def _smoothed(y: np.ndarray, classes: int) -> np.ndarray:
    """Platt's (1999) targets, with which a few perfectly separated samples cannot claim certainty."""
    doubt = 1 / (np.bincount(y)[y] + 2)
    targets = np.repeat((doubt / (classes - 1))[:, None], classes, axis=1)
    targets[np.arange(len(y)), y] = 1 - doubt
    return targets


def _inverse_temperature(scores: np.ndarray, y: np.ndarray) -> float:
    classes = scores.shape[1]
    spread = float(np.ptp(scores, axis=1).mean()) if len(scores) else 0.0
    if classes < 2 or spread == 0:
        return 1.0
    targets, weights = _smoothed(y, classes), 1 / np.bincount(y)[y]
    behind = np.subtract(scores, scores.max(axis=1, keepdims=True), dtype=np.float64) / spread
    wanted = weights @ (targets * behind).sum(axis=1)
    by_class = np.ascontiguousarray(behind.T)

    def loss(log_factor: float) -> float:
        """Cross-entropy, with all that does not depend on the factor worked out once."""
        factor = np.exp(log_factor)
        return float(weights @ np.log(np.exp(factor * by_class).sum(axis=0)) - factor * wanted)

    best = scipy.optimize.minimize_scalar(loss, bounds=(-_MAX_LOG_FACTOR, _MAX_LOG_FACTOR), method="bounded")
    return float(np.exp(best.x) / spread)  # pyright: ignore[reportAttributeAccessIssue]
