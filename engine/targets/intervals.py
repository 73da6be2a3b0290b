"""95% intervals for samples that come in groups: twenty windows of one person count by how much they differ.

The bounds are worked out from counts, whose leading dimensions may hold many data sets, as in
`benchmarks/intervals.py`, which measures the coverage.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # whose parts load on first use, so that classifying starts without them

from ..pipeline.metrics import Estimate

_Z = 1.959964
_TAIL = 0.025
_MAX_CHANCE = 0.05  # of the exact test, at the most that a bound may claim
# Set by simulation: the fastest that lets go of full dependence and still keeps the coverage.
_TRUST_PER_MIXED_GROUP = 1.5

type Bounds = tuple[np.ndarray, np.ndarray]


class Tally(NamedTuple):
    """The samples of one class. The last dimension has an entry for each group that holds some."""

    groups: np.ndarray  # their numbers, from 0
    sizes: np.ndarray
    right: np.ndarray


class _Share(NamedTuple):
    value: np.ndarray
    effective_size: np.ndarray  # how many independent samples would be as telling
    weights: np.ndarray  # of the groups, of length 1
    deviations: np.ndarray  # of the groups from `value`, weighted, of length 1 or 0
    doubt: np.ndarray  # from 0 to 1: how little those say about the next group's


def share_interval(hits: np.ndarray, groups: np.ndarray) -> Estimate:
    """The share of hits. With one group, the interval is for more samples of that group, and of no other."""
    return balanced_interval(hits, np.zeros(len(hits), np.intp), groups)


def balanced_interval(hits: np.ndarray, classes: np.ndarray, groups: np.ndarray) -> Estimate:
    """The mean of each class's share of hits. Classes may share groups."""
    if not len(hits):
        return Estimate(value=0.0, low=0.0, high=1.0)
    group_of, tallies = np.unique(groups, return_inverse=True)[1], []
    for code in np.unique(classes):
        own = classes == code
        sizes, right = np.bincount(group_of[own]), np.bincount(group_of[own], hits[own])
        held = np.flatnonzero(sizes)
        tallies.append(Tally(held, sizes[held], right[held]))
    value = float(np.mean([each.right.sum() / each.sizes.sum() for each in tallies]))
    low, high = share_bounds(tallies)
    return Estimate(value=value, low=min(float(low), value), high=max(float(high), value))


def mean_interval(parts: Sequence[Estimate]) -> Estimate:
    """For the mean of shares that have no group in common (Zou and Donner, 2008)."""
    value, low, high = np.array([(part.value, part.low, part.high) for part in parts]).T
    mean = float(value.mean())
    return Estimate(
        value=mean,
        low=mean - float(np.linalg.norm(value - low)) / len(parts),
        high=mean + float(np.linalg.norm(high - value)) / len(parts),
    )


def share_bounds(tallies: Sequence[Tally]) -> Bounds:
    """For the mean of the classes' shares, from each one's bounds and their correlations (Zou and Donner, 2008).

    It always holds the interval that independent samples would give.
    """
    counts = np.array([each.sizes.sum() for each in tallies])
    pooled = np.stack([each.right.sum(axis=-1) for each in tallies], axis=-1) / counts
    down, up = (np.linalg.norm(_reach(own, counts), axis=-1) / len(counts) for own in (pooled, 1 - pooled))
    low, high = pooled.mean(axis=-1) - down, pooled.mean(axis=-1) + up
    size = 1 + max(each.groups.max() for each in tallies)
    if 1 < size < counts.sum():
        shares = [_share(each) for each in tallies]
        centre = np.mean([each.value for each in shares], axis=0)
        # Unseen groups are taken to fail in all classes at once, but not when there are very few groups:
        # three runs without an error would otherwise be no better than chance.
        together = float(np.interp(size, (3, 5), (0, 1)))
        down = _joint(
            [_reach(each.value, each.effective_size) for each in shares], shares, tallies, size, together
        )
        up = _joint(
            [_reach(1 - each.value, each.effective_size) for each in shares], shares, tallies, size, 1
        )
        low, high = np.minimum(low, centre - down), np.maximum(high, centre + up)
    return np.maximum(low, 0), np.minimum(high, 1)


def _share(tally: Tally) -> _Share:
    """The effective sample size of Korn and Graubard (1998), from the scatter between the groups' shares.

    Groups that are all right or all wrong cannot show that their samples are independent, so the fewer mixed ones
    there are, the nearer it stays to Kish's (1965) number of groups, in which each is one piece of evidence.
    """
    weights, shares = _trimmed(tally.sizes), tally.right / tally.sizes
    value, dependent = np.clip(shares @ weights, 0, 1), weights @ weights
    # The divisor undoes each group's pull on the mean (Bell and McCaffrey, 2002).
    deviations = weights * (shares - value[..., None]) / np.sqrt(np.maximum(1 - weights, 1e-12))
    variance = (deviations**2).sum(axis=-1)
    observed = variance / np.maximum(value * (1 - value), 1e-12) * (_student(weights) / _Z) ** 2
    mixed = 4 * (shares * (1 - shares)) @ weights / dependent  # an evenly split group counts as one
    doubt = np.exp(-_TRUST_PER_MIXED_GROUP * mixed * (len(weights) > 1))
    return _Share(
        value=value,
        effective_size=1
        / np.clip(observed + doubt * dependent, weights @ (weights / tally.sizes), dependent),
        weights=weights / math.sqrt(dependent),
        deviations=deviations / np.sqrt(np.maximum(variance, 1e-18))[..., None],
        doubt=np.maximum(doubt, dependent / (1 + dependent)),
    )


def _joint(
    reaches: Sequence[np.ndarray],
    shares: Sequence[_Share],
    tallies: Sequence[Tally],
    size: int,
    together: float,
) -> np.ndarray:
    """The reach of a mean. Two classes correlate as seen in shared groups, or by `together` where in doubt."""
    seen, unseen = np.zeros((2, *np.shape(reaches[0]), size))
    squares = np.zeros(np.shape(reaches[0]))
    for reach, share, tally in zip(reaches, shares, tallies, strict=True):
        own_seen = (reach * np.sqrt(1 - share.doubt))[..., None] * share.deviations
        own_unseen = (reach * np.sqrt(share.doubt * together))[..., None] * share.weights
        seen[..., tally.groups] += own_seen
        unseen[..., tally.groups] += own_unseen
        squares += reach**2 - (own_seen**2 + own_unseen**2).sum(axis=-1)
    return np.sqrt(squares + (seen**2 + unseen**2).sum(axis=-1)) / len(shares)


def _reach(share: np.ndarray, count: np.ndarray) -> np.ndarray:
    """How far below a share Wilson's bound lies.

    That is too near with very few samples or errors, where the exact one-sided bound takes its place, much as in
    Brown, Cai and DasGupta (2001).
    """
    pull = _Z**2 / count
    wilson = (share + pull / 2 - np.sqrt(pull * (share * (1 - share) + pull / 4))) / (1 + pull)
    exact = scipy.special.betaincinv(np.maximum(share * count, 1e-9), (1 - share) * count + 1, _MAX_CHANCE)
    return share - np.clip(np.minimum(wilson, exact), 0, share)


def _trimmed(sizes: np.ndarray) -> np.ndarray:
    """The groups' weights. One long recording adds at most as much variance as all the usual ones together."""
    kept = np.minimum(sizes, np.quantile(sizes, 0.5, method="lower") * math.sqrt(len(sizes)))
    return kept / kept.sum()


def _student(weights: np.ndarray) -> float:
    """Student's t at Satterthwaite's (1946) degrees of freedom.

    The mean costs half of one, not a whole one, since the variance is also held between known limits.
    """
    return float(scipy.special.stdtrit((weights @ weights) ** 2 / (weights**4).sum() - 0.5, 1 - _TAIL))


def error_bounds(errors: np.ndarray, truth: np.ndarray, groups: np.ndarray) -> tuple[Bounds, Bounds]:
    """For the RMSE and for R², with samples along the last dimension. One group is treated as in `share_interval`.

    Each is the wider of two: the jackknife over groups, on logarithms (Arvesen and Schmitz, 1970), which sees
    outliers, and one from normal theory, which allows for a few groups that all happen to be easy.
    """
    group_of = np.unique(groups, return_inverse=True)[1]
    group_of = group_of if group_of.max() else np.arange(len(groups))
    order, sizes = np.argsort(group_of, kind="stable"), np.bincount(group_of)
    count, size, weights = len(groups), len(sizes), sizes / len(groups)
    centred = truth - truth.mean(axis=-1, keepdims=True)
    error, squared_error, total, squares = (
        np.add.reduceat(part[..., order], np.cumsum(sizes) - sizes, axis=-1)
        for part in (errors, errors**2, centred, centred**2)
    )
    loss, variance = squared_error.sum(axis=-1) / count, squares.sum(axis=-1) / count

    def without_each(sums: np.ndarray) -> np.ndarray:
        return (sums.sum(axis=-1, keepdims=True) - sums) / (count - sizes)

    def logarithm(values: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(values / np.maximum(whole, 1e-300)[..., None], 1e-12))

    def jackknife(logs: np.ndarray) -> np.ndarray:
        return _student(weights) * np.sqrt((size - 1) * logs.var(axis=-1))

    losses = logarithm(without_each(squared_error), loss)
    variances = logarithm(without_each(squares) - without_each(total) ** 2, variance)
    down, up = _square_reaches(error, squared_error, sizes)
    reach = jackknife(losses)
    low, high = loss * np.exp(-np.maximum(reach, down)), loss * np.exp(np.minimum(np.maximum(reach, up), 50))

    # The errors of a weak model are much the same as the references, so their ratio is steadier than either.
    below, above = _square_reaches(total, squares, sizes, lost=1)
    shared = (errors * centred).mean(axis=-1) ** 2 / np.maximum(loss * variance, 1e-300)
    reach, unexplained = jackknife(losses - variances), loss / np.where(variance > 0, variance, np.nan)
    worse, better = (
        np.minimum(np.maximum(reach, np.sqrt(np.maximum(a**2 + b**2 - 2 * shared * a * b, 0))), 50)
        for a, b in ((up, below), (down, above))
    )
    return (np.sqrt(low), np.sqrt(high)), (1 - unexplained * np.exp(worse), 1 - unexplained * np.exp(-better))


def _square_reaches(sums: np.ndarray, squares: np.ndarray, sizes: np.ndarray, lost: int = 0) -> Bounds:
    """How far down and up the logarithm of a mean square may lie, by its parts between and within the groups.

    It is the interval of Graybill and Wang (1980). `lost` is 1 for values that were centred on their mean.
    """
    share = np.minimum((sums**2 / sizes).sum(axis=-1) / np.maximum(squares.sum(axis=-1), 1e-300), 1)
    between = max(sizes.sum() ** 2 / (sizes @ sizes) - lost, 1)
    parts = (share, between), (1 - share, max(sizes.sum() - len(sizes), 1))
    down, up = (
        np.hypot(*(part * (freedom / scipy.special.chdtri(freedom, tail) - 1) for part, freedom in parts))
        for tail in (_TAIL, 1 - _TAIL)
    )
    return -np.log1p(-down), np.log1p(up)
