"""What the held-out figures of every target have in common."""

from abc import abstractmethod

from ..base.stored import Stored


class Estimate(Stored):
    """A share from 0 to 1 with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


class Metrics(Stored):
    """Counted on samples; intervals count groups."""

    groups: int

    @property
    @abstractmethod
    def figure(self) -> float:
        """The one that a user reads first: the accuracy, or a quantity's RMSE."""

    @property
    def error(self) -> float:
        """The same as a loss: less is better."""
        return 1 - self.figure

    @property
    @abstractmethod
    def merit(self) -> float:
        """The one that models are ranked by, of which more is better: the balanced accuracy, or R²."""

    @property
    @abstractmethod
    def merit_high(self) -> float:
        """The upper end of its 95% interval."""

    @property
    @abstractmethod
    def beats_chance(self) -> bool: ...


class ShareMetrics(Metrics):
    """Of answers that are either right or not."""

    accuracy: Estimate
    balanced_accuracy: Estimate

    @property
    def figure(self) -> float:
        return self.accuracy.value

    @property
    def merit(self) -> float:
        return self.balanced_accuracy.value

    @property
    def merit_high(self) -> float:
        return self.balanced_accuracy.high
