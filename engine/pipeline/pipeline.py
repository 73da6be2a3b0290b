"""All that is chosen from data, as one thing to fit: in each validation fold, and once more for the final model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..base.monitor import Monitor
from ..base.settings import Value
from ..base.stored import Stored
from ..data.rows import Extractor, Features, Transform
from .caveat import Caveat
from .data import TrainingData
from .model import Check, Model, Summary, Target
from .preprocessing import select_preprocessor

type FitSummary = Callable[[Model, TrainingData, np.ndarray, np.ndarray], Summary]  # as `Summary.fit`


class Step(Protocol):
    """Learns from rows x features, or rows x channels x times. `y` and `groups` have an entry for each row."""

    def fit(self, x: np.ndarray, y: np.ndarray, groups: np.ndarray, /) -> Transform: ...


@runtime_checkable
class ModelCheck(Protocol):
    """A `Check` whose limits also depend on what the model has learned."""

    def for_model(self, model: Model, data: TrainingData, selected: np.ndarray, /) -> Check: ...


@dataclass(frozen=True, eq=False)
class Fitted:
    """A predictor, and what the user may want to know of how it was found."""

    predictor: Stored
    selected: np.ndarray  # column numbers, most important first
    used: int | None = None  # how many columns it reads, if `selected` lists only the leading ones
    importance: np.ndarray | None = None  # of every column
    parameters: dict[str, Value] = field(default_factory=dict)
    search_score: float | None = None
    notes: tuple[str, ...] = ()
    caveats: tuple[Caveat, ...] = ()


class Estimator(Protocol):
    def __call__(
        self, x: np.ndarray, data: TrainingData, seed: int, jobs: int, monitor: Monitor, /
    ) -> Fitted: ...


@dataclass(frozen=True, eq=False)
class SklearnEstimator:
    """Fits one of our scikit-learn estimators, which `make` builds from a seed and a number of threads."""

    make: Callable[[int, int], Any]
    fit_parameters: dict[str, Any] = field(default_factory=dict)

    def __call__(self, x: np.ndarray, data: TrainingData, seed: int, jobs: int, monitor: Monitor) -> Fitted:
        samples = data.sample_of
        estimator = self.make(seed, jobs).fit(
            x, data.y[samples], data.groups[samples], samples, monitor, **self.fit_parameters
        )
        learned = estimator.learned_
        return Fitted(
            predictor=estimator.predictor_,
            selected=np.asarray(learned.selected, dtype=np.intp),
            used=learned.used,
            importance=getattr(estimator, "importance_", None),
            parameters=learned.parameters,
            search_score=learned.search_score,
            notes=learned.notes,
        )


@dataclass(frozen=True, eq=False)
class Pipeline:
    """One of `preprocessors` is chosen, `steps` are fitted in turn, and then all the rest on what they give."""

    target: Target
    estimator: Estimator
    preprocessors: Sequence[Transform] = ()  # they learn nothing; plainest first
    steps: Sequence[Step] = ()
    checks: Sequence[type[Check]] = ()
    summaries: Sequence[FitSummary] = ()

    def fit(self, data: TrainingData, seed: int, jobs: int, monitor: Monitor) -> tuple[Model, Fitted]:
        extractor = data.all_rows.extractor
        transforms, x = [], None
        if self.preprocessors:
            preprocessor, x = select_preprocessor(self.preprocessors, data, seed, monitor)
            transforms.append(preprocessor)
        x = data.rows.X if x is None else x
        for step in self.steps:
            monitor.check()
            transforms.append(step.fit(x, data.y[data.sample_of], data.groups[data.sample_of]))
            x = transforms[-1].transform(x)
        x = x.reshape(len(x), -1)
        fitted = self.estimator(x, data, seed, jobs, monitor)
        model = Model(
            extractor=extractor,
            steps=tuple(transforms),
            predictor=fitted.predictor,
            checks=tuple(check.fit(data, x) for check in self.checks),
            target=self.target.fit(data, Monitor(cancel=monitor.cancel)),
            derived_features=_derived_features(extractor, transforms, x.shape[1]) if self.steps else None,
        )
        checks = (
            check.for_model(model, data, fitted.selected) if isinstance(check, ModelCheck) else check
            for check in model.checks
        )
        model = model.replace(checks=tuple(checks))
        summaries = tuple(fit(model, data, x, fitted.selected) for fit in self.summaries)
        return model.replace(summaries=summaries), fitted


def _derived_features(extractor: Extractor, transforms: Sequence[Transform], width: int) -> Features | None:
    """Columns that a step makes and does not name are numbered."""
    features = original = extractor.features()
    for transform in transforms:
        features = transform.features(features)
    if len(features.names) != width:
        return Features(names=tuple(f"component {number + 1}" for number in range(width)))
    return None if features is original else features
