"""What a run starts from: the request with its settings resolved, and the samples as their kind prepares them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.monitor import Monitor
from ..base.settings import Value
from ..base.stored import Stored
from ..data.dataset import Dataset, LeftOut, Sample
from ..data.rows import Extractor, Transform
from ..estimators.method import Method
from ..pipeline.caveat import Caveat
from ..pipeline.data import TrainingData
from ..pipeline.model import Check, Model, Target
from ..pipeline.novelty import NoveltyCheck
from ..pipeline.pipeline import Estimator, FitSummary, Step
from ..targets.classification import Classes
from ..targets.events import ScanMetrics
from .record import HeldOut
from .run import Request
from .settings import RunSettings


@dataclass(frozen=True)
class Plan:
    request: Request
    target: str  # the name of what is predicted
    method: Method
    method_settings: Any
    kind_settings: Any
    run_settings: RunSettings
    jobs: int
    notes: tuple[str, ...] = ()  # on what was decided for the user


@dataclass(frozen=True, eq=False)
class Truth:
    """What is known of each usable sample, in the target's form."""

    target: Target
    y: Mapping[Sample, Any]
    given: Collection[Sample] = ()  # always trained on and never tested, such as pure references
    set_aside: Collection[Sample] = ()  # never trained on; testing on them takes the place of folds


@dataclass(frozen=True, eq=False)
class Baseline:
    """A plainer way, to be tested on the same folds."""

    estimator: Estimator
    extractor: Extractor | None = None  # if it reads other rows


@dataclass(frozen=True, eq=False)
class Prepared:
    """The samples to validate on, which may be epochs of the loaded ones, and the kind's part of the pipeline."""

    dataset: Dataset
    extractor: Extractor
    noun: str = ""  # what those samples are, when not the kind's usual noun
    whole_of: Mapping[str, str] = field(default_factory=dict)  # the loaded sample that each is a part of
    landmarks: Sequence[Sample] = ()  # further parts, at fixed places, by which a whole is recognised again
    notes: tuple[str, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    excluded: tuple[LeftOut, ...] = ()
    file_hashes: Mapping[str, str] = field(default_factory=dict)  # of files that settings brought in
    read_settings: Mapping[str, Value] = field(default_factory=dict)  # for the model to read new files with

    preprocessors: Sequence[Transform] = ()  # plainest first
    steps: Sequence[Step] = ()  # fitted in each fold, after the preprocessor and before those of the user
    ordered: bool = False  # neighbouring columns are neighbours on an axis
    checks: Sequence[type[Check]] = (NoveltyCheck,)
    summaries: Sequence[FitSummary] = ()
    classes_target: Callable[[Classes], Classes] | None = None  # makes it one that can also scan for events
    baselines: Mapping[str, Baseline] = field(default_factory=dict)  # beside the target's own
    # For a method that learns from more than labels, or from none.
    truth: Truth | None = None
    estimator: Estimator | None = None

    # These only report. Neither can change a model.
    scan: Callable[[HeldOut, Sequence[Model], int, Monitor], ScanMetrics | None] | None = None  # by fold
    details: Callable[[Model, TrainingData, Monitor], Stored | None] | None = None
