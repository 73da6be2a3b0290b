"""The searches as a scikit-learn feature selector."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from ..base.errors import InputError
from ..base.monitor import Monitor, Recorder
from ..base.plugins import plugins
from ..base.settings import build_settings
from ..base.threads import map_threads, single_blas_thread
from ..data.folds import Split
from ..search.space import Candidates
from .base import SettingsEstimator, Task, encode_classes
from .foreign import ForeignPredictor, fit_clone, seeded
from .predictors.base import softmax
from .wrapper.settings import SelectionSettings, SelectorSettings
from .wrapper.wrapped import Objective, ShareMetric

_SEARCHES = {
    name: one for name, one in plugins("methods").items() if issubclass(one.settings_type, SelectionSettings)
}
_MAX_STRATA = 5
_GROUPS_IN_STRATUM = 3


class SwarmSelector(SelectorMixin, SettingsEstimator):
    """Select the features that a search finds best by inner, grouped cross-validation.

    After `fit` it has `support_` (a mask), `selected_` (column numbers, best first), `search_score_` and
    `curves_`. Missing values count as the median during the search, and `transform` leaves them as they are.

    Parameters
    ----------
    method : "ga", "bgsa", "bgsa-stepwise", "tpm", "bpso", "aco", "sa" or "random"
        The search. Settings of the other searches are ignored.
    estimator : scikit-learn classifier or regressor, optional
        Scores each candidate on the unscaled columns, and is not tuned; a regressor is scored by R². By default
        the built-in `classifier` does, which is far faster.

    Examples
    --------
    >>> lda = LinearDiscriminantAnalysis()
    >>> make_pipeline(SwarmSelector("ga", estimator=lda, budget=100), lda).fit(X, y)
    """

    settings_type = SelectorSettings

    def __init__(
        self,
        method: str = "ga",
        estimator: Any = None,
        *,
        settings: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = 1,
        **values: Any,
    ) -> None:
        super().__init__(settings, random_state, n_jobs, **values)
        self.method = method
        self.estimator = estimator

    def fit(self, X: Any, y: Any, groups: Any = None, monitor: Monitor | None = None) -> Self:
        """Search for the features. Rows of one group stay in one inner fold."""
        search = self._search()
        regression = self.estimator is not None and is_regressor(self.estimator)
        X, y = self._checked(X, y=y, y_numeric=regression, ensure_min_samples=2)
        recorder = Recorder(monitor or Monitor())
        task, _ = self._task(X, _strata(y, groups) if regression else encode_classes(y)[1], groups, recorder)

        def objective(rows: np.ndarray, columns: np.ndarray, splits: list[Split]) -> Objective:
            own = Task(
                task.X[np.ix_(rows, columns)], y[rows], task.groups[rows], task.rng, task.jobs, recorder
            )
            if regression:
                metric = _r2(own.y[np.concatenate([test for _, test in splits])])
            else:
                metric = ShareMetric(task.y[rows], splits, search.checked_settings())
            return _CrossValidated(seeded(self.estimator, task.rng), own, splits, metric)

        with single_blas_thread():
            if self.estimator is None:
                found = search.select(task)
            else:
                found = search.select(task, objective)
                # A candidate that fails scores 0, so an estimator that always fails is reported here.
                rows = found.rows
                fit_clone(self.estimator, task.X[np.ix_(rows, found.columns)], y[rows], task.groups[rows])
        if found.score is None:
            raise InputError("There are too few groups to score features on: each class needs at least two.")
        self.selected_, self.search_score_, self.curves_ = found.columns, found.score, recorder.curves()
        self.support_ = np.isin(np.arange(X.shape[1]), found.columns)
        recorder.progress(1.0)
        return self

    def _search(self) -> Any:
        """The method's classifier, of which only the search is used."""
        if not isinstance(self.method, str) or self.method not in _SEARCHES:
            raise InputError(f"method cannot be {self.method!r}: it should be one of {', '.join(_SEARCHES)}.")
        method, values = _SEARCHES[self.method], self.checked_settings().model_dump(exclude_none=True)
        values["tune"] &= self.estimator is None
        return method.estimator("classes", build_settings(method.settings_type, values))

    def _get_support_mask(self) -> np.ndarray:  # pyright: ignore[reportIncompatibleMethodOverride]
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class _CrossValidated(Objective):
    """Any estimator's held-out quality. The task's `y` holds the user's own labels or values."""

    def __init__(
        self, estimator: Any, task: Task, splits: list[Split], metric: Callable[[np.ndarray], float]
    ) -> None:
        self._estimator, self._task, self._splits, self._metric = estimator, task, splits, metric
        self._classes = None if is_regressor(estimator) else np.unique(task.y)

    def quality(self, candidates: Candidates) -> np.ndarray:
        task = self._task

        def one(index: int) -> float:
            X = task.X[:, candidates.masks[index]]
            try:
                return self._metric(np.concatenate([self._held_out(X, *split) for split in self._splits]))
            except ValueError:  # such as PLS with more components than columns
                return 0.0

        return np.array(map_threads(one, range(len(candidates)), task.jobs, task.monitor))

    def _held_out(self, X: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        self._task.monitor.check()
        fitted = fit_clone(self._estimator, X[train], self._task.y[train], self._task.groups[train])
        scores = ForeignPredictor(estimator=fitted, classes=self._classes).scores(X[test])
        return scores[:, 0] if self._classes is None else softmax(scores)


def _strata(y: np.ndarray, groups: Any) -> np.ndarray:
    """Quantile bins of a quantity, which stand in for classes when folds are cut and columns ranked."""
    units = len(y) if groups is None else len(np.unique(groups))
    bins = min(max(units // _GROUPS_IN_STRATUM, 2), _MAX_STRATA)
    edges = np.quantile(y, np.arange(1, bins) / bins)
    # Both sides, so that a value which most rows share is a bin of its own.
    return np.unique(np.searchsorted(edges, y) + np.searchsorted(edges, y, "right"), return_inverse=True)[1]


def _r2(truth: np.ndarray) -> Callable[[np.ndarray], float]:
    """Never below 0, as a search expects."""
    return lambda predicted: float(np.fmax(1 - np.mean((predicted - truth) ** 2) / truth.var(), 0))
