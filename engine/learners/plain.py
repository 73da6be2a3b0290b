"""The untuned SVM: the `svm` method, and the baseline of every run."""

import numpy as np

from ..data.folds import grouped_splits, subsample
from .base import Learned, Learner, Task
from .core_methods import SvmSettings
from .svm.final import fit_notes, fit_svm, standardised
from .svm.scorer import SvmScorer

_CALIBRATION_ROWS = 2000
_CALIBRATION_FOLDS = 5


class SvmClassifier(Learner):
    """An SVM on all features, standardised. It takes `SvmSettings`."""

    settings_type = SvmSettings

    def _learn(self, task: Task, settings: SvmSettings) -> Learned:
        columns = np.arange(task.X.shape[1])
        gamma = None if settings.kernel == "linear" else settings.gamma or 1 / len(columns)
        class_weight = "balanced" if settings.balance_classes else None
        rows = subsample(task.y, task.groups, _CALIBRATION_ROWS, task.rng)
        splits = grouped_splits(task.y[rows], task.groups[rows], _CALIBRATION_FOLDS, task.rng)
        scores, scored = np.empty((0, task.classes)), rows[:0]
        if len(splits) > 1:
            scorer = SvmScorer(
                standardised(task.X[rows]),
                task.y[rows],
                splits,
                class_weight=class_weight,
                kernel=settings.kernel,
                monitor=task.monitor,
            )
            scores = scorer.held_out(np.ones(len(columns), bool), settings.C, gamma).class_scores[0]
            scored = rows[scorer.rows]
        return Learned(
            predictor=fit_svm(task, columns, settings.C, gamma, class_weight),
            inner_scores=scores,
            inner_rows=scored,
            selected=columns,
            parameters={"C": settings.C} if gamma is None else {"C": settings.C, "gamma": gamma},
            notes=fit_notes(task),
        )
