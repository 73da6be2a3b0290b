"""The model, and what its parts must provide. Validation, `evaluate` and `classify` all call its `predict`."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from ..base.monitor import Monitor
from ..base.stored import Stored
from ..base.threads import single_blas_thread
from ..data.dataset import ReadOptions, Sample
from ..data.rows import Extractor, Features, Rows, Transform, extract_rows
from .data import TrainingData
from .metrics import Metrics
from .verdict import Verdict

HOLDS_ROWS = (
    "Values of single training samples can be read from this model. "
    "Pass it on only to those who may see the training data."
)
_SAMPLES_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class Predictions:
    """An entry for each sample, in order."""

    outputs: (
        np.ndarray
    )  # samples x the target's `width`. A refused sample has the best guess, or NaN for none.
    verdicts: list[Verdict]

    @property
    def reasons(self) -> list[str | None]:
        """Why each cannot be judged."""
        return [verdict.reason if verdict.verdict is None else None for verdict in self.verdicts]


@dataclass(frozen=True, eq=False)
class Inputs:
    """Some samples on their way through a model."""

    rows: Rows
    x: np.ndarray  # the rows after the steps
    options: ReadOptions
    jobs: int
    monitor: Monitor


class Check(Stored):
    """A reason for "cannot judge", with limits learned from the training data."""

    @classmethod
    @abstractmethod
    def fit(cls, data: TrainingData, x: np.ndarray) -> Self:
        """`x` holds the data's rows after the steps."""

    @abstractmethod
    def reasons(self, rows: Rows, x: np.ndarray) -> Sequence[str | None]:
        """For each sample, why it cannot be judged."""


class Summary(Stored):
    """What a model keeps of its training data to explain its verdicts. It changes none of them."""

    @classmethod
    @abstractmethod
    def fit(cls, model: Model, data: TrainingData, x: np.ndarray, selected: np.ndarray) -> Self: ...

    def explain(self, model: Model, inputs: Inputs, predictions: Predictions) -> list[Verdict]:
        return predictions.verdicts


class Target(Stored):
    """What is predicted, how the rows of a sample pool into one answer, and how answers are scored."""

    name: ClassVar[str]  # by which methods say what they can predict
    classes: tuple[str, ...] = ()  # or a mixture's components; a quantity has none
    column: str = ""  # that held the truth in training, if one did

    @property
    @abstractmethod
    def width(self) -> int:
        """How many outputs a sample has."""

    @abstractmethod
    def pool(self, predictor: Stored, inputs: Inputs) -> Predictions: ...

    @abstractmethod
    def decide(self, outputs: np.ndarray) -> np.ndarray:
        """The answers that these outputs come to, in the form of the truth."""

    @abstractmethod
    def score(self, truth: np.ndarray, outputs: np.ndarray, groups: np.ndarray) -> Metrics:
        """A sample whose outputs are NaN got no answer."""

    @abstractmethod
    def measures(self, metrics: Any) -> dict[str, float]:
        """The figures that methods are compared by."""

    @abstractmethod
    def credit(self, truth: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """What each sample adds to the main figure, for paired tests. More is better."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """For each sample, a number from 0 that folds keep in proportion."""

    @abstractmethod
    def can_learn(self, y: np.ndarray) -> bool:
        """Whether training samples with this truth are enough to fit on."""

    def counts(self, y: np.ndarray) -> tuple[int, ...]:
        """How many of these samples there are of each of `classes`."""
        return ()

    def refusal(self, **fields: Any) -> Verdict:
        """A "cannot judge" with these fields, of the type of its other verdicts."""
        return Verdict(**fields)

    def fit(self, data: TrainingData, monitor: Monitor) -> Self:
        """With what it learns of the training samples, such as the calibrated range."""
        return self

    def predict(
        self, model: Model, samples: Sequence[Sample], options: ReadOptions, jobs: int, monitor: Monitor
    ) -> Predictions:
        """One answer for each whole sample. A target that looks for timed events does more."""
        batches = [samples[at : at + _SAMPLES_AT_ONCE] for at in range(0, len(samples), _SAMPLES_AT_ONCE)]
        outputs, verdicts = [np.empty((0, self.width))], []
        for batch, part in zip(batches, monitor.split(*map(len, batches)), strict=True):
            predictions = _predict_batch(model, batch, options, jobs, part)
            outputs.append(predictions.outputs)
            verdicts += predictions.verdicts
        return Predictions(np.concatenate(outputs), verdicts)


class Card(Stored):
    """What a model says of itself. It holds no file names or patient details."""

    kind: str = ""
    method: str = ""
    headline: str = ""
    metrics: Metrics | None = None  # held out
    by_group: Metrics | None = None  # the same with one answer for each person, if each had a single truth
    group_source: str = ""  # the column or part of a name that told the people apart in training
    warnings: tuple[str, ...] = ()  # repeated with every verdict
    simulated: bool = False
    read_options: ReadOptions | None = None  # answers given for the training files, assumed for new ones


S = TypeVar("S", bound=Summary)


class Model(Stored):
    """Everything between a sample and its verdict."""

    extractor: Extractor
    steps: tuple[Transform, ...]
    predictor: Stored  # of the type that the target pools
    checks: tuple[Check, ...]
    target: Target
    summaries: tuple[Summary, ...] = ()
    derived_features: Features | None = None  # where the steps make other columns than the extractor's
    card: Card = Card()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def holds_rows(self) -> bool:
        """Whether training rows can be read from it. Whoever saves such a model is told `HOLDS_ROWS`.

        A part at any depth declares this with a `holds_rows` of its own.
        """
        return any(_holds_rows(part) for _, part in self)

    def expects(self) -> str:
        """The input that it can judge, in a phrase."""
        return self.extractor.expects()

    def features(self) -> Features:
        """The columns that the predictor reads."""
        return self.derived_features or self.extractor.features()

    def summary(self, of: type[S]) -> S | None:
        return next((each for each in self.summaries if isinstance(each, of)), None)

    def predict(
        self,
        samples: Sequence[Sample],
        options: ReadOptions | None = None,
        jobs: int = 1,
        monitor: Monitor | None = None,
    ) -> Predictions:
        """One verdict for each sample, in order. A sample that does not fit gets a reason, not an error."""
        with single_blas_thread():
            return self.target.predict(self, samples, options or ReadOptions(), jobs, monitor or Monitor())

    def transform(self, X: np.ndarray) -> np.ndarray:
        """From the extractor's rows to the predictor's."""
        for step in self.steps:
            X = step.transform(X)
        return X.reshape(len(X), -1)

    def reasons(self, rows: Rows, x: np.ndarray) -> list[str | None]:
        """For each sample, the first objection of the checks."""
        reasons: list[str | None] = [None] * rows.count
        for check in self.checks:
            reasons = [first or own for first, own in zip(reasons, check.reasons(rows, x), strict=True)]
        return reasons


def _holds_rows(part: object) -> bool:
    if isinstance(part, Stored):
        return getattr(part, "holds_rows", False) or any(_holds_rows(inner) for _, inner in part)
    return isinstance(part, tuple) and any(map(_holds_rows, part))


def _predict_batch(
    model: Model, samples: Sequence[Sample], options: ReadOptions, jobs: int, monitor: Monitor
) -> Predictions:
    def refusal(sample: Sample, reason: str) -> Verdict:
        return model.target.refusal(path=str(sample.path), sample=sample.name, reason=reason)

    extracting, predicting = monitor.split(1, 1)
    rows = extract_rows(model.extractor, samples, jobs, extracting)
    outputs = np.full((len(samples), model.target.width), np.nan)
    verdicts = {sample: refusal(sample, reason) for sample, reason in rows.refused}
    if rows.samples:
        inputs = Inputs(rows, model.transform(rows.X), options, jobs, predicting)
        pooled = model.target.pool(model.predictor, inputs)
        monitor.check()
        answers = zip(rows.samples, model.reasons(rows, inputs.x), pooled.verdicts, strict=True)
        checked = [refusal(sample, reason) if reason else verdict for sample, reason, verdict in answers]
        for summary in model.summaries:
            checked = summary.explain(model, inputs, Predictions(pooled.outputs, checked))
        outputs[[sample not in verdicts for sample in samples]] = pooled.outputs
        verdicts.update(zip(rows.samples, checked, strict=True))
    return Predictions(outputs, [verdicts[sample] for sample in samples])
