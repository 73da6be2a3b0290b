"""PLS, ridge and SVR on all columns, with the preprocessor and parameters that do best on the inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ...base.settings import Value
from ...data.rows import Transform
from .base import UNTUNED, BaseRegressor, Fitted, after
from .families import Family, Pls, Ridge, Svr, centre_and_scale
from .importance import importance
from .settings import PlsSettings, RidgeSettings, SvrSettings
from .task import Folds, RegressionTask

_MAX_PREPARING_ROWS = 600  # enough to tell the preprocessors apart, in a fraction of the time


@dataclass(frozen=True)
class Choice:
    view: Transform
    values: np.ndarray
    errors: np.ndarray | None  # 1 x rows: in each fold, those of the option that the other folds choose


def choose(task: RegressionTask, family: Family, grid: np.ndarray, standardise: bool, folds: int) -> Choice:
    """The preprocessor and the row of the grid with the least squared error. The first of equals wins."""
    inner, paths = Folds.of(task, folds), []
    for done, view in enumerate(task.preprocessors):
        task.monitor.progress(done / len(task.preprocessors))
        centred = centre_and_scale(task.viewed(view), standardise)[0]
        paths.append(inner.held_out(family.path(centred, task.y, inner.train, grid))[:, 0] - task.y)
    errors = np.vstack(paths)
    squares = task.pooled(errors) ** 2
    # Single precision, so that rounding cannot prefer components that add nothing.
    best = int(squares.sum(axis=1).astype(np.float32).argmin())
    of_others = (squares @ (task.pooled(inner.train.astype(float)) > 0).T).argmin(axis=0)
    honest = errors[of_others[inner.split_of], np.arange(len(task.y))]
    return Choice(task.preprocessors[best // len(grid)], grid[best % len(grid)], honest)


def standardises(task: RegressionTask, settings: Any) -> bool:
    return not task.ordered if settings.standardise is None else settings.standardise


def final_fit(
    task: RegressionTask, family: Family, choice: Choice, columns: np.ndarray, standardise: bool
) -> Fitted:
    seen = replace(task, X=task.viewed(choice.view))
    predictor = family.fit(seen, columns, choice.values, standardise)
    parameters: dict[str, Value] = {
        one.name: int(value) if one.whole else float(f"{value:.4g}")
        for one, value in zip(family.parameters, choice.values, strict=True)
    }
    if (preparation := choice.view.describe()) != "none":
        parameters["preparation"] = preparation
    weights = importance(predictor, seen.X, task.y, task.ordered)
    return Fitted(after(choice.view, predictor), weights, choice.errors, parameters, used=len(columns))


def untuned(task: RegressionTask, family: Family, fixed: Sequence[float | None]) -> Choice:
    values = [value or one.untuned for one, value in zip(family.parameters, fixed, strict=True)]
    return Choice(task.preprocessors[0], np.array(values), None)


class PlainRegressor(BaseRegressor):
    """Its settings have a key for each parameter of its `family`, which is None unless the user fixed it."""

    family: ClassVar[type[Family]]
    _refits_for_interval = False

    def _learn(self, task: RegressionTask, settings: Any) -> Fitted:
        family, standardise = self.family(task.monitor, task.jobs), standardises(task, settings)
        fixed = [getattr(settings, one.name) for one in family.parameters]
        columns = np.arange(task.X.shape[1])
        if task.group_count < 2:
            found = final_fit(task, family, untuned(task, family, fixed), columns, standardise)
            return replace(found, notes=(UNTUNED,))
        grid = family.grid(fixed)
        if len(task.preprocessors) > 1 and len(task.y) > _MAX_PREPARING_ROWS:
            view = choose(
                task.thinned(_MAX_PREPARING_ROWS), family, grid, standardise, settings.inner_folds
            ).view
            task = replace(task, preprocessors=(view,))
        sample = task.thinned(family.max_rows or len(task.y))
        choice = choose(sample, family, grid, standardise, settings.inner_folds)
        return final_fit(
            task, family, choice if sample is task else replace(choice, errors=None), columns, standardise
        )


class PlsRegressor(PlainRegressor):
    """Partial least squares. On its defaults it is the plain baseline: centred rows, neither scaled nor prepared."""

    settings_type = PlsSettings
    family = Pls

    def _learn(self, task: RegressionTask, settings: Any) -> Fitted:
        rows, columns = task.X.shape
        most = max(min(rows - 1, columns), 1)
        if (settings.components or 0) <= most:
            return super()._learn(task, settings)
        found = super()._learn(task, settings.replace(components=most))
        note = f"components was lowered from {settings.components} to {most}, the most that this data has."
        return replace(found, notes=(*found.notes, note))


class RidgeRegressor(PlainRegressor):
    """Least squares with a penalty on the size of the coefficients."""

    settings_type = RidgeSettings
    family = Ridge


class SvrRegressor(PlainRegressor):
    """Support vector regression with a Gaussian kernel, for curved relations."""

    settings_type = SvrSettings
    family = Svr
