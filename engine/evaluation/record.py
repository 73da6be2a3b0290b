"""What testing a model found, as data. The sentences are made from it in `reporting`."""

from typing import Literal

import numpy as np

from ..base.stored import Stored
from ..pipeline.caveat import Caveat
from ..pipeline.metrics import Estimate, Metrics
from ..targets.events import ScanMetrics

# Nested folds; samples that were set aside from the start; a saved model on other data; or no test at all.
Design = Literal["folds", "held-out", "outside", "none"]


class HeldOut(Stored):
    """Each tested sample's answer from a model that did not train on it. Classes are by number."""

    samples: tuple[str, ...]
    truth: np.ndarray
    predicted: np.ndarray  # in the form of the truth
    outputs: np.ndarray  # the target's: probabilities, or a value and its interval. NaN for no answer.
    groups: np.ndarray
    folds: np.ndarray
    reasons: dict[str, str] = {}  # noqa: RUF012  by name, for each that the model would not judge

    @property
    def refused(self) -> np.ndarray:
        return np.array([name in self.reasons for name in self.samples], dtype=bool)

    def in_cell(self, truth: int, predicted: int) -> list[str]:
        """The samples that one confusion count counts."""
        places = np.flatnonzero((self.truth == truth) & (self.predicted == predicted))
        return [self.samples[place] for place in places]


class Across(Stored):
    """Figures with whole sessions or batches held out: of all folds together, and of the worst."""

    pooled: Metrics
    worst: Metrics
    refused: int
    control: Metrics | None = None  # on folds of the same sizes that mix the batches, where that was in doubt


class Confound(Stored):
    """A way of measuring, such as the day, that predicts the truth by itself."""

    alone: float  # the balanced accuracy or R² that it reaches
    within: (
        Estimate | None
    )  # the model's balanced accuracy among samples that were measured alike, if any were


class LearningCurve(Stored):
    """The held-out accuracy, or a quantity's RMSE, as the training set grows."""

    sizes: tuple[int, ...]  # mean training samples per fold
    tuned: tuple[float, ...]
    untuned: tuple[float, ...]  # of the first baseline; empty if there is none


class PermutationTest(Stored):
    """The whole validation again, on shuffled truth."""

    shuffled: tuple[float, ...]  # balanced accuracies, or R²
    p_value: float


class Evaluation(Stored):
    """The same record for folds, for samples set aside and for an outside cohort.

    In folds, a sample that only a check refuses counts in `metrics` by the model's best guess, and in `strict`
    as not right. In the other designs it counts as not right in both. Only `strict` counts the `unusable` samples.
    """

    design: Design = "none"
    noun: str = "sample"  # what is counted
    grouping: str = ""  # where the groups came from, to follow "grouped by"; empty with no ids
    copies: int = 0  # samples that repeat another exactly
    has_parts: bool = False  # some samples have several rows
    held_out: HeldOut | None = None
    refused: int = 0
    metrics: Metrics | None = None
    strict: Metrics | None = None
    baselines: dict[str, Metrics] = {}  # noqa: RUF012  plainer ways on the same folds, by name
    across: dict[str, Across | None] = {}  # noqa: RUF012  by column; None if it cannot be held out
    confounds: dict[str, Confound] = {}  # noqa: RUF012
    unusable: np.ndarray | None = (
        None  # the truth of labelled samples that could not be measured, and were left out
    )
    by_group: Metrics | None = (
        None  # of one answer for each group, where a group has several samples of one truth
    )
    scan: ScanMetrics | None = None
    learning_curve: LearningCurve | None = None
    permutation_test: PermutationTest | None = None
    caveats: tuple[Caveat, ...] = ()

    def has(self, code: str) -> bool:
        return any(each.code == code for each in self.caveats)
