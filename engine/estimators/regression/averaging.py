"""The weights of an ensemble, from its candidates' errors on the inner folds."""

from dataclasses import dataclass

import numpy as np

from .task import RegressionTask

_BAGS = 40  # each group is then left out of about 15
_ROUNDS = 8


@dataclass(frozen=True)
class Average:
    weights: np.ndarray  # of each candidate; they sum to 1
    errors: np.ndarray  # repeats x rows, under weights that were chosen without the row's group


def greedy_average(task: RegressionTask, errors: np.ndarray) -> Average:
    """Bagged ensemble selection (Caruana et al., 2004). `errors` is candidates x repeats x rows.

    Each bootstrap sample of the groups keeps adding the candidate that most lowers its squared error. The mean
    over the bags is steadier than one selection, and the bags that lack a group give errors for it that are free
    of the luck of selecting (Tsamardinos et al., 2018).
    """
    count = task.group_count
    draws = task.rng.multinomial(count, np.full(count, 1 / count), _BAGS)
    pooled = task.pooled(errors).reshape(len(errors), -1)
    counts = np.tile(draws[:, task.group_of_sample], errors.shape[1]).astype(np.float64)
    own, sums = counts @ (pooled**2).T, np.zeros(counts.shape)
    weights = np.zeros((_BAGS, len(errors)))
    for _ in range(_ROUNDS):
        task.monitor.check()
        best = (own + 2 * (counts * sums) @ pooled.T).argmin(axis=1)
        sums += pooled[best]
        weights[np.arange(_BAGS), best] += 1 / _ROUNDS
    absent = (draws == 0) | (draws > 0).all(axis=0)  # all bags speak for a group that none left out
    voices = (absent / absent.sum(axis=0))[:, task.groups]
    return Average(weights.mean(axis=0), np.einsum("bi,bri->ri", voices, np.tensordot(weights, errors, 1)))
