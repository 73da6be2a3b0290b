"""Plain linear classifiers, to show what the data gives with no search. They are fitted in folds and never saved."""

import numpy as np

from ..base.monitor import Monitor
from ..data.folds import subsample
from ..estimators.predictors.base import Classifier, fill_gaps
from ..estimators.quantiles import column_quantiles
from .data import TrainingData
from .pipeline import Fitted

SIMPLE_MODELS = ("linear-svm", "lda")
# Beyond these a baseline would take as long as the method.
_MAX_ROWS = {"linear-svm": 600, "lda": 4000}
_SHRINKAGE = 1.0  # halfway between the within-class correlations and none


def fit_simple(
    name: str, x: np.ndarray, data: TrainingData, seed: int, jobs: int, monitor: Monitor
) -> Fitted:
    from ..estimators.auto.discriminant import fit_discriminants
    from ..estimators.base import Task
    from ..estimators.svm.final import fit_svm

    y, groups, rng = data.y[data.sample_of], data.groups[data.sample_of], np.random.default_rng(seed)
    rows = subsample(y, groups, max(_MAX_ROWS[name], 10 * (y.max() + 1)), rng)
    fill, columns = column_quantiles(x[rows], [0.5])[0], np.arange(x.shape[1])
    task = Task(fill_gaps(x[rows], fill), y[rows], groups[rows], rng, jobs, monitor)
    if name == "lda":
        predictor = fit_discriminants(task.X, task.y, task.classes, columns, [_SHRINKAGE], True)[0]
    else:
        predictor = fit_svm(task, columns, 1.0, None, "balanced")
    return Fitted(Classifier(fill=fill, predictor=predictor, temperature=1.0), columns)
