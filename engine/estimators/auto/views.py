"""The views of the data that ensemble members are fitted on."""

from dataclasses import replace

import numpy as np

from ...data.rows import Transform
from ..base import Task
from ..predictors.ensemble import RobustScaling, RowRanks
from ..quantiles import column_quantiles
from ..svm.final import standardisation

_RANKED_COLUMNS = 100  # with fewer, a rank says too little of a value
_BLOCK_VALUES = 2**17


def fit_views(X: np.ndarray) -> list[Transform]:
    """Robust scaling first, and for wide data the ranks."""
    low, centre, high = column_quantiles(X, [0.25, 0.5, 0.75])
    deviation = standardisation(X)[1]
    # A column that is mostly one value has no quartile range to speak of.
    robust = RobustScaling(centre=centre, scale=np.maximum((high - low) / 2, deviation / 100))
    return [robust, RowRanks()] if X.shape[1] >= _RANKED_COLUMNS else [robust]


def viewed(task: Task, view: Transform, rows: np.ndarray) -> Task:
    """Those rows of the task, seen through the view."""
    X = np.empty((len(rows), task.X.shape[1]))
    block = max(1, _BLOCK_VALUES // X.shape[1])
    for start in range(0, len(X), block):
        task.monitor.check()
        X[start : start + block] = view.transform(task.X[rows[start : start + block]])
    return replace(task, X=X, y=task.y[rows], groups=task.groups[rows])
