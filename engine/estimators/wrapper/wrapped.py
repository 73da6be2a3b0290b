"""What a search needs of a classifier: its parameters, a fast inner validation and a final fit."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...base.settings import Value
from ...base.threads import map_threads
from ...data.folds import Split
from ...search.space import Candidates
from ..base import Task
from ..predictors.base import Predictor
from .settings import WrapperSettings

_MAX_REPEATS = 10


@dataclass(frozen=True)
class Parameter:
    """A positive number, searched evenly in its logarithm."""

    name: str
    low: float
    high: float
    untuned: float
    whole: bool = False

    def decode(self, reals: np.ndarray) -> np.ndarray:
        values = self.low * (self.high / self.low) ** reals
        return np.rint(values).astype(int) if self.whole else values

    @property
    def untuned_real(self) -> float:
        return math.log(self.untuned / self.low, self.high / self.low)


class Objective(ABC):
    """What a search maximises: the quality of a model on one set of inner folds.

    A candidate has a bit for each column and a real for each parameter.
    """

    parameters: ClassVar[tuple[Parameter, ...]] = ()
    wanted_answers: ClassVar[int] = 100  # held-out answers for each candidate; more for a fast model

    @abstractmethod
    def quality(self, candidates: Candidates) -> np.ndarray:
        """Each candidate's objective, from 0 to 1."""

    @classmethod
    def repeats(cls, rows: int) -> int:
        """How often to repeat the inner validation, so that a search cannot fit the luck of one split."""
        return min(max(round(cls.wanted_answers / rows), 1), _MAX_REPEATS)

    @classmethod
    def values(cls, candidates: Candidates) -> list[np.ndarray]:
        """For each parameter, every candidate's value."""
        return [one.decode(reals) for one, reals in zip(cls.parameters, candidates.reals.T, strict=True)]

    @classmethod
    def untuned(cls, features: int) -> Candidates:
        """Every feature, with the usual parameters."""
        return Candidates(np.ones((1, features), bool), np.array([[p.untuned_real for p in cls.parameters]]))

    @classmethod
    def describe(cls, values: list[float]) -> dict[str, Value]:
        return {
            one.name: value if one.whole else float(f"{value:.4g}")
            for one, value in zip(cls.parameters, values, strict=True)
        }


class Wrapped(Objective):
    """One of our classifiers, on a standardised task."""

    wanted_answers = 1000

    @abstractmethod
    def __init__(self, task: Task, splits: list[Split], settings: WrapperSettings) -> None: ...

    @abstractmethod
    def held_out_scores(self, candidate: Candidates) -> np.ndarray:
        """One candidate's class scores for the test rows of all splits, on the scale of its predictor."""

    @classmethod
    @abstractmethod
    def fit(
        cls, task: Task, columns: np.ndarray, values: list[float], settings: WrapperSettings
    ) -> Predictor:
        """The final model, on unscaled data, with a value for each parameter."""

    @classmethod
    def fit_notes(cls, task: Task) -> tuple[str, ...]:
        """What the user should know about `fit` on this data."""
        return ()


class ShareMetric:
    """The objective of class shares that sum to 1, given for `rows`: the test rows of all splits."""

    def __init__(self, y: np.ndarray, splits: list[Split], settings: WrapperSettings) -> None:
        self._smooth = settings.objective == "margin"
        tests = [test for _, test in splits]
        self.rows = np.concatenate(tests)
        self.fold_of = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
        self._truth = y[self.rows]
        # Plain accuracy is the mean over folds, as in cross_val_score; the others are means over classes.
        stratum = self._truth if self._smooth or settings.balance_classes else self.fold_of
        self._row_shares = 1 / (np.bincount(stratum)[stratum] * len(np.unique(stratum)))

    def __call__(self, shares: np.ndarray) -> float:
        if not self._smooth:
            return float((shares.argmax(axis=1) == self._truth) @ self._row_shares)
        true_class = np.arange(len(shares)), self._truth
        own = shares[true_class]
        shares[true_class] = 0
        return float((0.5 + 0.5 * np.tanh(3 * (own - shares.max(axis=1)))) @ self._row_shares)


class Voting(Wrapped):
    """A classifier with one parameter, whose scores are shares that sum to 1."""

    def __init__(self, task: Task, splits: list[Split], settings: WrapperSettings) -> None:
        self.task = task
        self._measure = ShareMetric(task.y, splits, settings)
        self.rows, self.fold_of = self._measure.rows, self._measure.fold_of

    @abstractmethod
    def _shares(self, columns: np.ndarray, value: float) -> np.ndarray:
        """`rows` x classes."""

    def held_out_scores(self, candidate: Candidates) -> np.ndarray:
        return self._shares(np.flatnonzero(candidate.masks[0]), self.values(candidate)[0].item())

    def quality(self, candidates: Candidates) -> np.ndarray:
        values = self.values(candidates)[0].tolist()

        def one(index: int) -> float:
            return self._measure(self._shares(np.flatnonzero(candidates.masks[index]), values[index]))

        return np.array(map_threads(one, range(len(candidates)), self.task.jobs, self.task.monitor))


def class_weights(y: np.ndarray, classes: int, settings: WrapperSettings) -> np.ndarray:
    """The weight of one row of each class."""
    if not settings.balance_classes:
        return np.ones(classes)
    return len(y) / (classes * np.maximum(np.bincount(y, minlength=classes), 1))
