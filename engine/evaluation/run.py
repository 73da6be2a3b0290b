"""One run: what was asked, the model, and how it did on samples that it had not seen."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..base.monitor import Curve
from ..base.settings import Value
from ..base.stored import Stored
from ..data.dataset import LeftOut, ReadOptions
from ..data.rows import Features
from ..io.columns import fold_value
from ..pipeline.metrics import Metrics
from ..pipeline.model import Model
from ..targets.classification import Classes
from .record import Evaluation, HeldOut

FROM_SETTING = "(setting) "  # before the path of a file that a setting, not the data set, brought in
FINAL_CURVE = "Final model"


class Request(Stored):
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


class Provenance(Stored):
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


class Finding(Stored):
    """A titled sentence, perhaps with a table. The window, the command line and reports all show it."""

    key: str  # its name in JSON
    title: str
    text: str
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Value, ...], ...] = ()
    values: dict[str, Value] = {}  # noqa: RUF012  the sentence's numbers, for programs


class Run(Stored):
    """Of `train`, or of `evaluate`, whose evaluation has the design "outside"."""

    model: Model
    evaluation: Evaluation
    class_counts: tuple[int, ...] = ()  # of samples; for a mixture, of each component's pure spectra
    features: Features = Features(names=())
    selected: tuple[int, ...] = ()  # in the final model, most important first
    used: int | None = None  # how many features it reads, if `selected` lists only the leading ones
    importance: np.ndarray | None = None  # of every feature, where the method can tell
    frequency: np.ndarray | None = None  # for each feature, the share of outer folds that chose it
    parameters: dict[str, Value] = {}  # noqa: RUF012
    search_score: float | None = None
    # Named "Fold 1", ... and FINAL_CURVE, perhaps with " · " and a search's name.
    curves: tuple[Curve, ...] = ()
    details: Stored | None = None  # results that only its method or its data has, such as each rule's counts
    notes: tuple[str, ...] = ()
    excluded: tuple[LeftOut, ...] = ()
    provenance: Provenance = Provenance()
    # What `reporting.sentences` makes of the above.
    headline: str = ""  # a plain sentence or two, with the caveats that must go with the figure
    validation: str = ""  # how it was tested and what was grouped
    warnings: tuple[str, ...] = ()  # go into the model, and from there with every verdict
    findings: tuple[Finding, ...] = ()

    @property
    def figures(self) -> Metrics | None:
        """Held out; None if it could not be tested."""
        return self.evaluation.metrics

    @property
    def held_out(self) -> HeldOut | None:
        return self.evaluation.held_out

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes

    @property
    def positive(self) -> str | None:
        return self.model.target.positive if isinstance(self.model.target, Classes) else None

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
