"""The untuned SVM: the `svm` method, and the baseline of every run."""

import numpy as np

from ..data.folds import subsample
from .base import BaseClassifier, Learned, Task
from .settings import SvmSettings
from .svm.final import fit_notes, fit_svm
from .svm.scorer import ROUGH_TOLERANCE, SvmScorer
from .svm.scorer import warm_up as warm_up_scorer
from .wrapper.inner import inner_splits, on_columns, on_rows, shortlist
from .wrapper.settings import WrapperSettings

_CALIBRATION_ROWS = 2000
_CALIBRATION_FOLDS = 5


class SvmClassifier(BaseClassifier):
    """An SVM on all features that vary, standardised. It takes `SvmSettings`."""

    settings_type = SvmSettings

    def _learn(self, task: Task, settings: SvmSettings) -> Learned:
        return learn_svm(task, settings)


def learn_svm(task: Task, settings: SvmSettings) -> Learned:
    columns = shortlist(task, WrapperSettings()).columns  # all that vary, ranked
    gamma = None if settings.kernel == "linear" else settings.gamma or 1 / len(columns)
    class_weight = "balanced" if settings.balance_classes else None
    rows = subsample(task.y, task.groups, _CALIBRATION_ROWS, task.rng)
    sample = on_columns(on_rows(task, rows), columns)
    splits = inner_splits(sample, _CALIBRATION_FOLDS)
    scores, scored = np.empty((0, task.classes)), rows[:0]
    if splits:
        scorer = SvmScorer(
            sample.X,
            sample.y,
            splits,
            class_weight=class_weight,
            kernel=settings.kernel,
            tol=ROUGH_TOLERANCE,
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


def warm_up() -> None:
    """Load all that most methods need, and compile it if numba's cache lacks it."""
    warm_up_scorer()
    SvmClassifier().fit(np.eye(4), np.arange(4) % 2)
