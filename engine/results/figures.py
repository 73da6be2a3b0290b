"""Held-out figures, and the extra results that a kind of data or a method may add."""

import numpy as np

from ..base.settings import Value
from ..base.stored import Stored


class Estimate(Stored, tag="estimate"):
    """A share from 0 to 1 with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


class Figures(Stored, tag="figures"):
    """Counted on samples; the intervals count groups."""

    confusion: np.ndarray  # true classes x verdicts
    groups: int
    accuracy: Estimate
    balanced_accuracy: Estimate
    sensitivity: tuple[Estimate, ...]  # of each class against the rest
    specificity: tuple[Estimate, ...]
    auc: tuple[float, ...] = ()  # of each class against the rest; empty without probabilities
    brier: float | None = None  # classes weigh the same here and in the calibration error
    calibration_error: float | None = None

    @property
    def majority_rate(self) -> float:
        """The accuracy of always naming the commonest class."""
        return float(self.confusion.sum(axis=1).max() / self.confusion.sum())

    @property
    def beats_chance(self) -> bool:
        return self.balanced_accuracy.low > 1 / len(self.confusion)


class HeldOut(Stored, tag="held-out"):
    """Each sample's answer from the one outer fold that did not train on it. Classes are by number."""

    samples: tuple[str, ...]
    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray  # samples x classes
    groups: np.ndarray
    folds: np.ndarray

    def in_cell(self, truth: int, predicted: int) -> list[str]:
        """The samples that one confusion count counts."""
        return [
            self.samples[i] for i in np.flatnonzero((self.truth == truth) & (self.predicted == predicted))
        ]


class LearningCurve(Stored, tag="learning-curve"):
    """Held-out accuracy as the training set grows."""

    sizes: tuple[int, ...]  # mean training samples per fold
    tuned: tuple[float, ...]
    untuned: tuple[float, ...]


class PermutationTest(Stored, tag="permutation-test"):
    """The whole validation again, on shuffled labels."""

    shuffled: tuple[float, ...]  # balanced accuracies
    p_value: float


class Finding(Stored, tag="finding"):
    """A titled sentence, perhaps with a table. The window, the command line and reports all show it."""

    key: str  # its name in JSON
    title: str
    text: str
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Value, ...], ...] = ()
    values: dict[str, Value] = {}  # noqa: RUF012  the sentence's numbers, for programs
