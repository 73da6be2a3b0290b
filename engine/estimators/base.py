"""The scikit-learn face that all of our estimators share."""

import functools
import inspect
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ..base.errors import InputError
from ..base.monitor import Monitor, Recorder
from ..base.settings import Settings, Value, build_settings
from ..base.threads import single_blas_thread, thread_count
from .calibration import CalibratedClassifier, fit_scaling, fit_temperature
from .predictors.base import Predictor, fill_gaps, pool_rows
from .quantiles import column_quantiles

_MEDIAN_ROWS = 2000


@dataclass(frozen=True)
class Task:
    """Checked training data, and the means to work on it."""

    X: np.ndarray  # float64, finite, unscaled; columns may be constant
    y: np.ndarray  # 0 .. classes - 1, each present, perhaps in a single group or row
    groups: np.ndarray  # integers; inner folds keep each whole
    rng: np.random.Generator  # the only source of randomness
    jobs: int
    monitor: Monitor

    @property
    def classes(self) -> int:
        return int(self.y.max()) + 1


@dataclass(frozen=True)
class Learned:
    """What an estimator found in `fit`."""

    predictor: Predictor
    inner_scores: np.ndarray  # out-of-fold class scores, on the predictor's scale, for calibration
    inner_rows: np.ndarray  # the rows that those scores belong to
    selected: np.ndarray  # column numbers, most important first
    parameters: dict[str, Value] = field(default_factory=dict)  # such as C and gamma, for the user to read
    search_score: float | None = None
    notes: tuple[str, ...] = ()  # sentences for the user, such as that a subsample was searched
    used: int | None = None  # how many columns the predictor reads, if `selected` lists only the leading ones


def encode_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's place among them."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError("Training needs at least two classes, but the data holds only one class.")
    return classes, codes


class SettingsEstimator(BaseEstimator):
    """An estimator with one keyword parameter for each field of its `settings_type`.

    A whole `settings` object is unpacked into those parameters, and keywords given with it win. A subclass that
    needs more parameters writes an `__init__` that ends in `**values` and passes them on.
    """

    settings_type: ClassVar[type[Settings]] = Settings

    def __init_subclass__(cls, **options: Any) -> None:
        """Spell out `**values` in the signature, where `get_params` and `help` look, and in the docstring."""
        super().__init_subclass__(**options)
        init, fields = inspect.unwrap(cls.__init__), cls.settings_type.model_fields
        *named, last = inspect.signature(init).parameters.values()
        if last.kind is not last.VAR_KEYWORD:
            return
        for key, one in fields.items():
            named.append(inspect.Parameter(key, last.KEYWORD_ONLY, default=one.default))
        own: Any = functools.wraps(init)(lambda *arguments, **values: init(*arguments, **values))
        own.__signature__ = inspect.Signature(named)
        cls.__init__ = own
        if cls.__doc__ and fields:
            title = "Other Parameters" if "Parameters" in cls.__doc__ else "Parameters"
            lines = [f"{key} : default={one.default!r}\n    {one.description}" for key, one in fields.items()]
            cls.__doc__ = "\n".join([inspect.cleandoc(cls.__doc__), "", title, "-" * len(title), *lines])

    def __init__(
        self, settings: Any = None, random_state: int | None = 0, n_jobs: int | None = 1, **values: Any
    ) -> None:
        defaults = {key: one.default for key, one in self.settings_type.model_fields.items()}
        if unknown := values.keys() - defaults.keys():
            raise TypeError(f"{type(self).__name__}() got an unexpected keyword argument {min(unknown)!r}")
        self.random_state = random_state
        self.n_jobs = n_jobs
        vars(self).update(defaults | self._unpacked({"settings": settings, **values}))

    def set_params(self, **params: Any) -> Self:
        return super().set_params(**self._unpacked(params))

    def checked_settings(self) -> Any:
        """The parameters as a `settings_type`. Raises `InputError` for a bad value."""
        if (other := getattr(self, "settings", None)) is not None:
            raise InputError(f"settings cannot be {other!r}: it should be a {self.settings_type.__name__}.")
        values = {key: one.item() if isinstance(one, np.generic) else one for key, one in vars(self).items()}
        return build_settings(self.settings_type, values)

    def _unpacked(self, params: dict[str, Any]) -> dict[str, Any]:
        """Settings of a wrong type are kept as they are, since only `fit` may raise."""
        if not isinstance(settings := params.get("settings"), self.settings_type):
            return params
        values = {key: getattr(settings, key) for key in self.settings_type.model_fields}
        return values | params | {"settings": None}

    def _checked(self, X: Any, **options: Any) -> Any:
        return validate_data(self, X, dtype=np.float64, ensure_all_finite=False, **options)

    def _task(self, X: np.ndarray, y: np.ndarray, groups: Any, monitor: Monitor) -> tuple[Task, np.ndarray]:
        """The task, and the medians that filled its gaps."""
        check_consistent_length(y, groups)
        groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        fill = column_quantiles(X[:: 1 + len(X) // _MEDIAN_ROWS], [0.5])[0]
        rng = np.random.default_rng(self.random_state)
        return Task(fill_gaps(X, fill), y, groups, rng, thread_count(self.n_jobs), monitor), fill

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class BaseClassifier(ClassifierMixin, SettingsEstimator, ABC):
    """A subclass names its `settings_type` and implements `_learn`. Missing values get the training median.

    After `fit`: `classes_`, `predictor_` (the stored form), `learned_` and `curves_`.
    """

    @abstractmethod
    def _learn(self, task: Task, settings: Any) -> Learned: ...

    def fit(
        self, X: Any, y: Any, groups: Any = None, samples: Any = None, monitor: Monitor | None = None
    ) -> Self:
        """Fit the model, and calibrate its probabilities on inner folds.

        Parameters
        ----------
        X, y
            Rows x features, in which NaN is a missing value, and each row's class.
        groups
            Each row's subject or batch. Rows of one group stay in one inner fold.
        samples
            Each row's sample. Rows of one sample are averaged for calibration.
        monitor
            Receives progress and search steps, and can cancel.

        Returns
        -------
        self
        """
        settings = self.checked_settings()
        X, y = self._checked(X, y=y)
        self.classes_, codes = encode_classes(y)
        groups = samples if groups is None else groups
        recorder = Recorder(monitor or Monitor())
        task, fill = self._task(X, codes, groups, recorder)
        with single_blas_thread():
            self.learned_ = self._learn(task, settings)
        scores, rows = self.learned_.inner_scores, self.learned_.inner_rows
        if samples is not None and len(rows):
            scores, first = pool_rows(scores, np.asarray(samples)[rows])
            rows = rows[first]
        temperature = fit_temperature(scores, codes[rows])
        counts = np.bincount(
            codes if samples is None else codes[np.unique(samples, return_index=True)[1]],
            minlength=task.classes,
        ).clip(1)
        slope, offsets = fit_scaling(scores / temperature, codes[rows], counts / counts.sum())
        self.predictor_ = CalibratedClassifier(
            fill=fill,
            predictor=self.learned_.predictor,
            temperature=temperature,
            slope=slope,
            offsets=offsets,
        )
        self.curves_ = recorder.curves()
        recorder.progress(1.0)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        winners = self._scores(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """With all classes weighing the same, so that the likeliest is the one that `predict` names."""
        scores = self._scores(X)
        return self.predictor_.calibrate(scores)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.scores(self._checked(X, reset=False))
