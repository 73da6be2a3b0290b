"""Choosing the members of the ensemble and their weights, by out-of-fold loss alone."""

from dataclasses import dataclass

import numpy as np

from ..calibration import OutOfFold
from ..predictors.base import softmax
from .base_models import ModelSpec

_MAX_BASE_MODELS = 12
_STRICTNESS = 2.0
_MIN_SHARE = 0.01
_SEARCHES_COUNT_AS = 3  # base models: their loss is that of single searches, but they vote together
_LISTED = 20
_MIN_LISTED = 0.2  # of the importance of the first feature that marks the same class


@dataclass(frozen=True)
class CandidateModel:
    """A base model on one view of the data."""

    view: int
    spec: ModelSpec
    out_of_fold: OutOfFold


def select_members(
    candidates: list[CandidateModel], searches: OutOfFold, groups: int
) -> tuple[list[CandidateModel], np.ndarray]:
    """The base models that become members, best first, and the shares of the weight: theirs, then the searches'.

    A share falls with the loss, but slowly on few groups, where a lead is mostly luck. The root puts
    differences on one scale, since a small loss is also measured more finely than a large one.
    """
    best_of_family: dict[object, CandidateModel] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.out_of_fold.loss):
        best_of_family.setdefault((candidate.view, candidate.spec.family), candidate)
    kept = list(best_of_family.values())[:_MAX_BASE_MODELS]
    losses = np.array([*(candidate.out_of_fold.loss for candidate in kept), searches.loss])
    odds = softmax(-_STRICTNESS * np.sqrt(groups * losses))
    odds[-1] *= _SEARCHES_COUNT_AS
    count = np.count_nonzero(odds[:-1] >= _MIN_SHARE)
    odds = np.append(odds[:count], odds[-1])
    return kept[:count], odds / odds.sum()


def leading_columns(
    reliance: list[np.ndarray], shares: np.ndarray, X: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The few columns that matter most, given how much each member relies on each column.

    Of several classes each takes its turn, or the list would hold only marks of the one that is easiest to tell.
    """
    importance = shares @ np.array([row / (row.sum() or 1.0) for row in reliance])
    order = np.argsort(-importance, kind="stable")[: max(np.count_nonzero(importance), 1)]
    means = np.array([X[y == code].mean(axis=0)[order] for code in np.unique(y)])
    marks = np.abs(means - means.mean(axis=0)).argmax(axis=0) if len(means) > 2 else np.zeros(len(order))
    queues = [order[marks == mark] for mark in dict.fromkeys(marks.tolist())]
    queues = [own[importance[own] >= _MIN_LISTED * importance[own[0]]][:_LISTED] for own in queues]
    turns = np.concatenate([np.arange(len(own)) for own in queues])
    return np.concatenate(queues)[np.argsort(turns, kind="stable")][:_LISTED]
