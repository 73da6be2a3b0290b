"""Who sits on the committee and with how much say, judged by out-of-fold answers alone."""

from dataclasses import dataclass

import numpy as np

from ..calibration import Record
from ..predictors.base import softmax
from .plain_models import Recipe

_PLAIN_SEATS = 12
_STRICTNESS = 2.0
_LEAST_SHARE = 0.01
_SEARCHES_COUNT_AS = 3  # plain models: their record is of single searches, but they vote together
_LISTED = 20
_LEAST_LISTED = 0.2  # of the importance of the first feature that marks the same class


@dataclass(frozen=True)
class Entrant:
    """A plain model on one view of the data."""

    view: int
    recipe: Recipe
    record: Record


def elect(entrants: list[Entrant], searches: Record, groups: int) -> tuple[list[Entrant], np.ndarray]:
    """The plain models that get a seat, best first, and the shares of the vote: theirs, then the searches'.

    A share falls with the loss, but slowly on few groups, where a lead is mostly luck. The root puts
    differences on one scale, since a small loss is also measured more finely than a large one.
    """
    best_of_family: dict[object, Entrant] = {}
    for entrant in sorted(entrants, key=lambda entrant: entrant.record.loss):
        best_of_family.setdefault((entrant.view, entrant.recipe.family), entrant)
    seated = list(best_of_family.values())[:_PLAIN_SEATS]
    losses = np.array([*(entrant.record.loss for entrant in seated), searches.loss])
    odds = softmax(-_STRICTNESS * np.sqrt(groups * losses))
    odds[-1] *= _SEARCHES_COUNT_AS
    count = np.count_nonzero(odds[:-1] >= _LEAST_SHARE)
    odds = np.append(odds[:count], odds[-1])
    return seated[:count], odds / odds.sum()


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
    queues = [own[importance[own] >= _LEAST_LISTED * importance[own[0]]][:_LISTED] for own in queues]
    turns = np.concatenate([np.arange(len(own)) for own in queues])
    return np.concatenate(queues)[np.argsort(turns, kind="stable")][:_LISTED]
