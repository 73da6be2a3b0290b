"""The scikit-learn face that all of our estimators share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base.errors import InputError
from ..base.monitor import Monitor, Recorder
from ..base.settings import Settings, Value
from ..base.threads import single_blas_thread, thread_count
from .calibration import fit_sharpness
from .predictors.base import Classifier, Predictor, fill_gaps, pool_rows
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
    """What a learner found."""

    predictor: Predictor
    inner_scores: np.ndarray  # out-of-fold class scores, on the predictor's scale, for calibration
    inner_rows: np.ndarray  # the rows that those scores belong to
    selected: np.ndarray  # column numbers, most important first
    parameters: dict[str, Value] = field(default_factory=dict)  # such as C and gamma, for the user to read
    search_score: float | None = None
    notes: tuple[str, ...] = ()  # sentences for the user, such as that a subsample was searched
    used: int | None = None  # how many columns the predictor reads, if `selected` lists only the leading ones


class Learner(ClassifierMixin, BaseEstimator, ABC):
    """A subclass names its `settings_type` and implements `_learn`. Missing values get the training median.

    After `fit`: `classes_`, `classifier_` (the stored form), `learned_` and `curves_`.
    """

    settings_type: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Any = None, random_state: int | None = 0, n_jobs: int | None = 1) -> None:
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    @abstractmethod
    def _learn(self, task: Task, settings: Any) -> Learned: ...

    def fit(
        self, X: Any, y: Any, groups: Any = None, samples: Any = None, monitor: Monitor | None = None
    ) -> Self:
        """Rows of one group stay in one inner fold. Rows of one sample are averaged for calibration."""
        X, y = self._checked(X, y=y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("Training needs at least two classes, but the data holds only one class.")
        groups = samples if groups is None else groups
        groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        fill = column_quantiles(X[:: 1 + len(X) // _MEDIAN_ROWS], [0.5])[0]
        recorder = Recorder(monitor or Monitor())
        rng = np.random.default_rng(self.random_state)
        task = Task(fill_gaps(X, fill), codes, groups, rng, thread_count(self.n_jobs), recorder)
        with single_blas_thread():
            self.learned_ = self._learn(task, self.settings or self.settings_type())
        scores, rows = self.learned_.inner_scores, self.learned_.inner_rows
        if samples is not None and len(rows):
            scores, first = pool_rows(scores, np.asarray(samples)[rows])
            rows = rows[first]
        sharpness = fit_sharpness(scores, codes[rows])
        self.classifier_ = Classifier(fill=fill, predictor=self.learned_.predictor, sharpness=sharpness)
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
        scores = self._scores(X)
        return self.classifier_.calibrate(scores)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.classifier_.scores(self._checked(X, reset=False))

    def _checked(self, X: Any, **options: Any) -> Any:
        return validate_data(self, X, dtype=np.float64, ensure_all_finite=False, **options)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
