"""What all regressors share: checks, gaps and the prediction interval."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ...base.monitor import Monitor, Recorder
from ...base.settings import Value
from ...base.threads import single_blas_thread
from ...data.rows import Transform
from ..base import SettingsEstimator
from ..predictors.base import Predictor
from ..predictors.ensemble import Ensemble, Member
from .importance import leading
from .intervals import MIN_GROUPS, half_width
from .predictor import Regressor
from .task import Folds, RegressionTask

UNTUNED = "There were too few groups to score candidates on, so nothing was tuned."
_NO_INTERVAL = f"A prediction interval needs at least {MIN_GROUPS} groups to train on, so none is given."
_REFITS = 5  # each then sees four fifths of the groups, so the interval is only a little too wide


@dataclass(frozen=True)
class Fitted:
    """What a regressor found in `fit`."""

    predictor: Predictor  # raw rows -> rows x 1
    importance: np.ndarray  # 0 or more for every column
    # Repeats x rows: errors on groups that took no part in any choice. With None, `_learn` is run again on inner
    # folds to get them.
    errors: np.ndarray | None = None
    parameters: dict[str, Value] = field(default_factory=dict)  # for the user to read
    search_score: float | None = None
    notes: tuple[str, ...] = ()
    used: int | None = None  # how many columns the predictor reads; None for all
    selected: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))  # `fit` fills it in


def after(view: Transform, predictor: Predictor) -> Predictor:
    """A predictor that applies the view itself."""
    return Ensemble(views=(view,), members=(Member(view=0, predictor=predictor, weight=1.0),))


class BaseRegressor(RegressorMixin, SettingsEstimator, ABC):
    """A subclass names its `settings_type` and implements `_learn`. Missing values get the training median.

    After `fit`: `predictor_` (the stored form), `learned_`, `importance_` and `curves_`.
    """

    _refits_for_interval = True  # False where `_learn` gives errors, so that progress is reported evenly

    @abstractmethod
    def _learn(self, task: RegressionTask, settings: Any) -> Fitted: ...

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        samples: Any = None,
        monitor: Monitor | None = None,
        preprocessors: Sequence[Transform] = (),
        ordered: bool = False,
    ) -> Self:
        """Fit the model, and size its 95% prediction interval on held-out groups.

        Parameters
        ----------
        X, y
            Rows x features, in which NaN is a missing value, and each row's quantity.
        groups
            Each row's specimen or batch. Rows of one group stay in one inner fold.
        samples
            Each row's sample. Rows of one sample are averaged into one answer.
        monitor
            Receives progress and search steps, and can cancel.
        preprocessors
            Transforms to choose among, plainest first, that learn nothing and keep the columns.
        ordered
            Whether the columns are the points of one spectrum, in order.

        Returns
        -------
        self
        """
        settings = self.checked_settings()
        X, y = self._checked(X, y=y, y_numeric=True)
        check_consistent_length(y, samples)
        recorder = Recorder(monitor or Monitor())
        learning, refitting = recorder.split(1, _REFITS * self._refits_for_interval)
        plain, fill = self._task(X, y.astype(np.float64), samples if groups is None else groups, learning)
        task = RegressionTask(
            **vars(plain),
            samples=np.arange(len(y)) if samples is None else np.unique(samples, return_inverse=True)[1],
            preprocessors=tuple(preprocessors) or (Transform(),),
            ordered=ordered,
        )
        with single_blas_thread():
            found = self._learn(task, settings)
            if task.group_count < MIN_GROUPS:
                width, found = np.nan, replace(found, notes=(*found.notes, _NO_INTERVAL))
            else:
                errors = self._refit(task, settings, refitting) if found.errors is None else found.errors
                width = half_width(task.pooled(errors), task.group_of_sample)
        self.learned_ = replace(
            found, selected=leading(found.importance, ordered), used=found.used or X.shape[1]
        )
        self.importance_ = found.importance
        self.predictor_ = Regressor(fill=fill, predictor=found.predictor, half_width=width)
        self.curves_ = recorder.curves()
        recorder.progress(1.0)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict(self._checked(X, reset=False))

    def predict_interval(self, X: Any) -> np.ndarray:
        """Rows x (low, high): the 95% prediction interval, where each row is a sample."""
        values = self.predict(X)
        return self.predictor_.interval(values)

    def _refit(self, task: RegressionTask, settings: Any, monitor: Monitor) -> np.ndarray:
        """Errors of the whole of `_learn`, with every choice made again without the held-out groups."""
        folds, errors = Folds.of(task, _REFITS), -task.y[None]
        for train, part in zip(folds.train, monitor.quiet().split(*[1.0] * len(folds.train)), strict=True):
            found = self._learn(replace(task.on_rows(np.flatnonzero(train)), monitor=part), settings)
            errors[0, ~train] += task.predicted(found.predictor, task.X[~train])
            part.progress(1.0)
        return errors
