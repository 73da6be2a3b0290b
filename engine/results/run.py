"""One training run: what was asked, what was found, and the model that came of it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..base.monitor import Curve
from ..base.settings import Value
from ..base.stored import Stored
from ..base.words import counted
from ..data.columns import fold_value
from ..data.dataset import LeftOut, ReadOptions
from ..data.rows import Features
from .figures import Figures, Finding, HeldOut, LearningCurve, PermutationTest
from .model import Model

FROM_SETTING = "(setting) "  # before the path of a file that a setting, not the data set, brought in
FINAL_CURVE = "Final model"


class Request(Stored, tag="request"):
    """With the data, all that is needed to repeat a run exactly."""

    method: str = "auto"
    seed: int = 0
    classes: dict[str, tuple[str, ...]] = {}  # noqa: RUF012  class -> its labels; empty: each label is a class
    positive: str | None = None
    settings: dict[str, Value] = {}  # noqa: RUF012  only those that the user set

    def class_of(self, labels: Iterable[str], classes: Sequence[str]) -> dict[str, str]:
        """For those of the labels that went into one of a run's classes, which one."""
        members = self.classes or {name: (name,) for name in classes}
        by_label = {fold_value(label): name for name in classes for label in members.get(name, ())}
        return {label: by_label[key] for label in labels if (key := fold_value(label)) in by_label}


class Provenance(Stored, tag="provenance"):
    """Where a run came from. The workflow fills it in."""

    request: Request = Request()
    settings: dict[str, Value] = {}  # noqa: RUF012  every setting, defaults included
    sources: tuple[str, ...] = ()
    read_options: ReadOptions | None = None
    file_hashes: dict[str, str] = {}  # noqa: RUF012  SHA-256, by path relative to the sources
    labelling: str = ""  # a hash of the labels, groups, events, bad channels and answers such as the rate
    unreadable: tuple[LeftOut, ...] = ()
    versions: dict[str, str] = {}  # noqa: RUF012
    started: str = ""  # ISO 8601
    seconds: float = 0.0


class Run(Stored, tag="run"):
    """A method with results of another shape, such as mixture rules, returns a subclass."""

    model: Model
    headline: str  # one plain sentence or two, with the caveats that must go with the number
    validation: str  # how it was validated and what was grouped
    noun: str = "sample"  # what the confusion counts count
    positive: str | None = None  # the class that sensitivity refers to, when there are two
    class_counts: tuple[int, ...] = ()
    figures: Figures | None = None  # None with too few groups to validate
    untuned: Figures | None = None  # a default SVM on the same folds
    held_out: HeldOut | None = None
    features: Features = Features(names=())
    selected: tuple[int, ...] = ()  # in the final model, most important first
    used: int | None = None  # how many features it reads, if `selected` lists only the leading ones
    frequency: np.ndarray | None = None  # for each feature, the share of outer folds that chose it
    parameters: dict[str, Value] = {}  # noqa: RUF012
    search_score: float | None = None
    # Named "Fold 1", ... and FINAL_CURVE, perhaps with " · " and a search's name.
    curves: tuple[Curve, ...] = ()
    learning_curve: LearningCurve | None = None
    permutation_test: PermutationTest | None = None
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # go into the model, and from there with every verdict
    excluded: tuple[LeftOut, ...] = ()
    provenance: Provenance = Provenance()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes

    @property
    def reported_codes(self) -> Sequence[int]:
        """The numbers of the classes whose sensitivity is shown: of two the positive one, and otherwise all."""
        if len(self.classes) == 2 and self.positive:
            return [self.classes.index(self.positive)]
        return range(len(self.classes))

    @property
    def selected_names(self) -> list[str]:
        return [self.features.names[column] for column in self.selected]

    @property
    def feature_count(self) -> int:
        return self.used or len(self.selected)

    @property
    def features_sentence(self) -> str:
        total, listed = len(self.features.names), len(self.selected)
        share = "all" if self.feature_count == total else f"{self.feature_count:,} of"
        those = f"these {listed:,}" if listed > 1 else "this one"
        leading = f", above all {those}" if listed < self.feature_count else ""
        return f"The model uses {share} {counted(total, 'feature')}{leading}."

    def details(self) -> dict[str, Any]:
        """What a subclass adds to, or changes in, the JSON form."""
        return {}
