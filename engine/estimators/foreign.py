"""Any scikit-learn estimator as a method, to validate and compare beside ours."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..base.errors import InputError
from ..base.settings import Settings, Value
from ..base.threads import cancellable
from ..data.folds import subsample
from .base import BaseClassifier, Learned, SettingsEstimator, Task
from .method import Method
from .predictors.base import Predictor
from .regression.base import BaseRegressor, Fitted
from .regression.importance import correlations
from .wrapper.inner import inner_splits, on_rows, shortlist
from .wrapper.settings import WrapperSettings

_CALIBRATION_ROWS = 2000
_CALIBRATION_FOLDS = 5
_MIN_PROBABILITY = 1e-3  # added before the logarithm, since trees and neighbours give exact zeros


def foreign_method(estimator: Any, name: str | None = None) -> Method:
    """Make a method of a scikit-learn classifier, regressor or pipeline.

    Unless it is one of ours, its models work in memory but cannot be saved: model files hold no pickles.

    Parameters
    ----------
    estimator
        It is cloned for each fit, and any `random_state` that it leaves unset follows the run's seed.
    name
        What results call it. The default is the name of its class, or those of a pipeline's steps.

    Returns
    -------
    Method
        For the target "classes" or "quantity", with no settings.
    """
    if not isinstance(estimator, BaseEstimator) or not (is_classifier(estimator) or is_regressor(estimator)):
        raise InputError(
            f"method cannot be {estimator!r}: it should be a method's name, or an instance of a "
            "scikit-learn classifier or regressor."
        )
    template, name = clone(estimator), name or _name(estimator)
    target, adapter = (
        ("classes", ForeignClassifier) if is_classifier(template) else ("quantity", ForeignRegressor)
    )

    def build(_: Any, seed: int, jobs: int) -> Any:
        if isinstance(template, SettingsEstimator):  # one of ours needs no adapter
            return seeded(template, np.random.default_rng(seed)).set_params(n_jobs=jobs)
        return adapter(template, random_state=seed, n_jobs=jobs)

    return Method(name, name, "An estimator given in Python.", Settings, {target: build})


class ForeignPredictor(Predictor):
    """A fitted scikit-learn estimator. It has no tag, so it cannot be stored."""

    estimator: Any
    classes: np.ndarray | None = None  # None for a regressor, whose one score is its prediction

    def scores(self, X: np.ndarray) -> np.ndarray:
        if not len(X):
            return np.empty((0, 1 if self.classes is None else len(self.classes)))
        X = X.copy()  # a step with copy=False would change the caller's rows
        if self.classes is None:
            return np.asarray(self.estimator.predict(X), np.float64).reshape(len(X), 1)
        return _class_scores(self.estimator, X, self.classes)


class ForeignClassifier(BaseClassifier):
    """A scikit-learn classifier with filled gaps, cancelling, and probabilities calibrated on grouped folds."""

    def __init__(
        self,
        estimator: Any,
        class_names: Sequence[str] = (),
        random_state: int | None = 0,
        n_jobs: int | None = 1,
    ) -> None:
        super().__init__(None, random_state, n_jobs)
        self.estimator, self.class_names = estimator, class_names

    def _learn(self, task: Task, settings: Settings) -> Learned:
        # It gets the user's own labels, since a parameter such as `class_weight` may name them.
        classes = _as_labels(self.class_names)[self.classes_] if self.class_names else self.classes_
        estimator, labels = seeded(self.estimator, task.rng), classes[task.y]
        rows = subsample(task.y, task.groups, _CALIBRATION_ROWS, task.rng)
        splits = inner_splits(on_rows(task, rows), _CALIBRATION_FOLDS)

        def fit(part: np.ndarray) -> ForeignPredictor:
            fitted = fit_clone(estimator, task.X[part], labels[part], task.groups[part])
            return ForeignPredictor(estimator=fitted, classes=classes)

        predictor = cancellable(lambda: fit(np.arange(len(labels))), task.monitor)
        scores, scored = [np.empty((0, task.classes))], [rows[:0]]
        for number, (train, test) in enumerate(splits, 1):
            task.monitor.progress(number / (len(splits) + 1))
            try:
                scores.append(
                    cancellable(lambda a=rows[train], b=rows[test]: fit(a).scores(task.X[b]), task.monitor)
                )
            except ValueError:  # an inner fold can be too small, as for more neighbours than it has rows
                continue
            scored.append(rows[test])
        return Learned(
            predictor=predictor,
            inner_scores=np.vstack(scores),
            inner_rows=np.concatenate(scored),
            selected=shortlist(task, WrapperSettings()).columns,
            parameters=_describe(predictor.estimator),
        )


class ForeignRegressor(BaseRegressor):
    """A scikit-learn regressor with filled gaps, cancelling, and a prediction interval from grouped folds."""

    def __init__(self, estimator: Any, random_state: int | None = 0, n_jobs: int | None = 1) -> None:
        super().__init__(None, random_state, n_jobs)
        self.estimator = estimator

    def _learn(self, task: Task, settings: Settings) -> Fitted:
        estimator = seeded(self.estimator, task.rng)
        fitted = cancellable(
            lambda: fit_clone(estimator, task.X.copy(), task.y.copy(), task.groups), task.monitor
        )
        # What it relies on cannot be read off any estimator, so columns are ranked on their own.
        merit = correlations(task.X - task.X.mean(axis=0), task.y)
        return Fitted(
            ForeignPredictor(estimator=fitted), merit / (merit.sum() or 1.0), parameters=_describe(fitted)
        )


def _as_labels(names: Sequence[str]) -> np.ndarray:
    """Whole numbers and booleans were made text on loading."""
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names):
        return np.array(list(map(int, names)))
    return np.array([name == "True" for name in names] if set(names) == {"True", "False"} else names)


def seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """A clone in which every unset `random_state`, at any depth, has a seed."""
    unset = [
        key
        for key, value in estimator.get_params().items()
        if key.rpartition("__")[2] == "random_state" and value is None
    ]
    copy: Any = clone(estimator)
    return copy.set_params(**{key: int(rng.integers(2**31)) for key in unset})


def fit_clone(estimator: Any, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Any:
    """Groups go to every step that takes them. What the estimator refuses is an `InputError`."""
    copy: Any = clone(estimator)
    try:
        return copy.fit(X, y, **dict.fromkeys(_group_keys(estimator), groups))
    except ValueError as error:
        raise InputError(f"{_name(estimator)} could not be fitted: {error}") from error


def _class_scores(fitted: Any, X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Rows x `classes`, fit for softmax. A class that it was not fitted on comes last."""
    if hasattr(fitted, "predict_proba"):
        own = np.log(fitted.predict_proba(X) + _MIN_PROBABILITY)
    elif hasattr(fitted, "decision_function") and not _scores_pairs(fitted):
        own = fitted.decision_function(X)
        own = np.column_stack([-own, own]) / 2 if own.size == len(X) else own
    else:
        return (np.ravel(fitted.predict(X))[:, None] == classes).astype(np.float64)
    scores = np.repeat(own.min(axis=1, keepdims=True) - 1.0, len(classes), axis=1).astype(np.float64)
    scores[:, [classes.tolist().index(each) for each in fitted.classes_.tolist()]] = own
    return scores


def _scores_pairs(fitted: Any) -> bool:
    """Whether its decision values are those of pairs of classes, as an SVC's can be."""
    values = getattr(fitted, "best_estimator_", fitted).get_params().values()
    return len(fitted.classes_) > 2 and any(isinstance(value, str) and value == "ovo" for value in values)


def _steps(pipeline: Pipeline) -> list[tuple[str, Any]]:
    return [(name, step) for name, step in pipeline.steps if hasattr(step, "fit")]


def _group_keys(estimator: Any) -> Iterator[str]:
    if isinstance(estimator, Pipeline):
        yield from (f"{name}__{key}" for name, step in _steps(estimator) for key in _group_keys(step))
    elif has_fit_parameter(estimator, "groups"):
        yield "groups"
    elif hasattr(getattr(estimator, "cv", None), "get_metadata_routing"):
        yield from estimator.cv.get_metadata_routing().consumes("split", ["groups"])


def _name(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        return " + ".join(_name(step) for _, step in _steps(estimator))
    return type(estimator).__name__


def _describe(fitted: Any) -> dict[str, Value]:
    """What a parameter search chose, if it is one."""
    best = getattr(fitted, "best_params_", {})
    plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in best.items()}
    return {key: value if isinstance(value, Value) else repr(value) for key, value in plain.items()}
