"""The weights of an ensemble, from its candidates' errors on the inner folds."""

from dataclasses import dataclass

import numpy as np

from .task import RegressionTask

# Set by trial on the Raman sets of benchmarks/quantities.py; nearby values score within 2% of these.
_BAGS = 40  # each group is then left out of about 15
_ROUNDS = 8
_OFFERED = 1 / 8  # of the models, to each bag
_MAX_HANDICAP = 2.0  # in squared error: a bag whose best offer is worse than that gets all models
_SOFT_SHARE = 1 / 3
_SOFT_POWER = 0.7


@dataclass(frozen=True)
class Average:
    weights: np.ndarray  # models x penalties; they sum to 1
    errors: np.ndarray  # repeats x rows, under weights that were chosen without the row's group


def weigh(task: RegressionTask, errors: np.ndarray) -> Average:
    """Bagged ensemble selection (Caruana et al., 2004). `errors` is models x penalties x repeats x rows.

    Each bag is a bootstrap sample of the groups, and picks its own weights. Their mean is steadier than one
    selection, and the bags that lack a group give errors for it that are free of the luck of selecting
    (Tsamardinos et al., 2018).
    """
    count, (models, penalties) = task.group_count, errors.shape[:2]
    errors = errors.reshape(-1, *errors.shape[2:])
    draws = task.rng.multinomial(count, np.full(count, 1 / count), _BAGS)
    pooled = task.pooled(errors).reshape(len(errors), -1)
    counts = np.tile(draws[:, task.group_of_sample], errors.shape[1]).astype(np.float64)
    squares = np.maximum(counts @ (pooled**2).T, np.finfo(float).tiny)  # bags x candidates
    relative = squares.min(axis=1, keepdims=True) / squares

    # With few groups, the best of many models is mostly lucky. So each bag selects among a few.
    offered = (task.rng.random((_BAGS, models)) < _OFFERED).repeat(penalties, axis=1)
    offered[(relative * offered).max(axis=1) < 1 / _MAX_HANDICAP] = True
    greedy = _greedy(task, pooled, counts, np.where(offered, squares, np.inf))
    # A mean square is known to about 1 / sqrt(groups), so all that come within that of the best count too.
    soft = relative ** (_SOFT_POWER * np.sqrt(count))
    weights = (1 - _SOFT_SHARE) * greedy + _SOFT_SHARE * soft / soft.sum(axis=1, keepdims=True)

    absent = (draws == 0) | (draws > 0).all(axis=0)  # all bags speak for a group that none left out
    voices = (absent / absent.sum(axis=0))[:, task.groups]
    out_of_bag = np.einsum("bi,bri->ri", voices, np.tensordot(weights, errors, 1))
    return Average(weights.mean(axis=0).reshape(models, penalties), out_of_bag)


def _greedy(task: RegressionTask, errors: np.ndarray, counts: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Bags x candidates: each bag keeps adding the candidate that most lowers the squared error of its mean."""
    sums, weights = np.zeros(counts.shape), np.zeros(squares.shape)
    for _ in range(_ROUNDS):
        task.monitor.check()
        best = (squares + 2 * (counts * sums) @ errors.T).argmin(axis=1)
        sums += errors[best]
        weights[np.arange(len(best)), best] += 1 / _ROUNDS
    return weights
