"""The RBF support vector machine as a wrapped classifier."""

from operator import attrgetter
from typing import Literal

import numpy as np

from ...data.folds import Split
from ...search.space import Candidates
from ..base import Task
from ..predictors.base import Predictor
from ..svm.final import fit_notes, fit_svm
from ..svm.scorer import ROUGH_TOLERANCE, TOLERANCE, SvmScorer
from .settings import WrapperSettings
from .wrapped import Parameter, Wrapped


class WrappedSvm(Wrapped):
    """Gamma is searched relative to the number of features, so that one range suits every subset."""

    # With class weights and a smaller C, every row sits at its bound and the bias is arbitrary.
    parameters = (Parameter("C", 0.5, 1000, untuned=1), Parameter("gamma", 0.01, 10, untuned=1))

    def __init__(self, task: Task, splits: list[Split], settings: WrapperSettings) -> None:
        smooth = settings.objective == "margin"
        tol = ROUGH_TOLERANCE if smooth else TOLERANCE
        self._scorer = SvmScorer(
            task.X, task.y, splits, task.jobs, _weighting(settings), tol=tol, monitor=task.monitor
        )
        accuracy = "balanced_accuracy" if settings.balance_classes else "accuracy"
        self._measure = attrgetter("margin_score" if smooth else accuracy)

    def quality(self, candidates: Candidates) -> np.ndarray:
        C, gamma = self.values(candidates)
        return self._scorer.measure(candidates.masks, C, gamma, self._measure)

    def held_out_scores(self, candidate: Candidates) -> np.ndarray:
        return self._scorer.held_out(candidate.masks, *self.values(candidate)).class_scores[0]

    @classmethod
    def values(cls, candidates: Candidates) -> list[np.ndarray]:
        C, gamma = super().values(candidates)
        return [C, gamma / candidates.masks.sum(axis=1)]

    @classmethod
    def fit(
        cls, task: Task, columns: np.ndarray, values: list[float], settings: WrapperSettings
    ) -> Predictor:
        C, gamma = values
        return fit_svm(task, columns, C, gamma, _weighting(settings))

    @classmethod
    def fit_notes(cls, task: Task) -> tuple[str, ...]:
        return fit_notes(task)


def _weighting(settings: WrapperSettings) -> Literal["balanced"] | None:
    return "balanced" if settings.balance_classes else None
