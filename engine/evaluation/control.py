"""Is a result worse with batches held out because of the batches, or because less was left to train on?"""

import numpy as np

from ..base.monitor import Monitor
from ..pipeline.metrics import Metrics
from .confounds import chance_of
from .cross_validation import NOT_TESTED, Problem, cross_validate, score, splits_of
from .record import Across

# A drop in balanced accuracy or R² smaller than this is the ordinary scatter between two sets of folds.
_NOTABLY_WORSE = 0.01


def with_control(
    across: Across, folds: np.ndarray, plain: Metrics, problem: Problem, monitor: Monitor
) -> Across:
    """It is left out where nothing was lost, and where most was, since a smaller training set cannot explain that."""
    halfway = (chance_of(problem.data.y) + plain.merit) / 2
    if not (halfway < across.pooled.merit and is_worse(across.pooled, plain)):
        return across
    splits = splits_of(_dealt_anew(folds, problem))
    if not all(
        each.test.any() and problem.pipeline.target.can_learn(problem.data.y[each.train]) for each in splits
    ):
        return across
    return across.replace(
        control=score(problem, cross_validate(problem, splits, monitor, "Testing the batches"))
    )


def is_worse(metrics: Metrics, other: Metrics) -> bool:
    """By about a standard error."""
    return other.merit - metrics.merit > max(
        _NOTABLY_WORSE, np.nan_to_num(metrics.merit_high - metrics.merit) / 2
    )


def _dealt_anew(folds: np.ndarray, problem: Problem) -> np.ndarray:
    """Folds of the same sizes and classes, with whole groups drawn regardless of their batch."""
    groups, strata, dealt = problem.data.groups, problem.data.strata, folds.copy()
    place = np.random.default_rng(problem.seed).permutation(groups.max() + 1)[groups]
    tested = np.flatnonzero(folds != NOT_TESTED)
    for stratum in np.unique(strata[tested]):
        own = tested[strata[tested] == stratum]
        dealt[own[np.argsort(place[own], kind="stable")]] = np.sort(folds[own])
    _, first, group_of = np.unique(groups[tested], return_index=True, return_inverse=True)
    dealt[tested] = dealt[tested][first][group_of]
    return dealt
