"""Further questions to a result: would more data help, could it be luck, is one method really ahead?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.monitor import Monitor
from ..pipeline.model import Target
from .cross_validation import Problem, Split, cross_validate, score, splits_of
from .record import Evaluation, HeldOut, LearningCurve, PermutationTest

_SHARES = (0.15, 0.3, 0.6)
_MAX_SHUFFLES = 100
_SIGN_FLIPS = 9999


def learning_curve(problem: Problem, folds: np.ndarray, full: Evaluation, monitor: Monitor) -> LearningCurve:
    """Growing, nested subsets of each fold's training groups. The last point is the run's own."""
    assert full.metrics
    baselines, whole = list(full.baselines)[:1], splits_of(folds)
    groups, target = problem.data.groups, problem.pipeline.target
    place = np.random.default_rng([problem.seed, 1]).permutation(groups.max() + 1)[groups]
    by_size = {}  # with few groups, several shares come to the same size, which is trained only once
    for share in _SHARES:
        own = [
            Split(_first_share(problem, one.train, place, share), one.test, "", baselines) for one in whole
        ]
        if _mean_size(own) < _mean_size(whole) and all(
            target.can_learn(problem.data.y[s.train]) for s in own
        ):
            by_size[_mean_size(own)] = own
    splits = [split for own in by_size.values() for split in own]
    results = cross_validate(problem, splits, monitor, "Measuring the learning curve")
    points = [results[at : at + len(whole)] for at in range(0, len(splits), len(whole))]
    untuned = [[score(problem, own, name) for own in points] + [full.baselines[name]] for name in baselines]
    return LearningCurve(
        sizes=(*by_size, _mean_size(whole)),
        tuned=(*(score(problem, own).figure for own in points), full.metrics.figure),
        untuned=tuple(metrics.figure for curve in untuned for metrics in curve),
    )


def _mean_size(splits: Sequence[Split]) -> int:
    return round(np.mean([split.train.sum() for split in splits]))


def _first_share(problem: Problem, train: np.ndarray, place: np.ndarray, share: float) -> np.ndarray:
    """Whole groups in the order of `place`, at least two for each stratum that has two."""
    kept = []
    for stratum in np.unique(problem.data.strata):
        places = np.unique(place[train & (problem.data.strata == stratum)])
        kept.append(places[: max(2, round(share * len(places)))])
    return train & np.isin(place, np.concatenate(kept))


def permutation_test(
    problem: Problem, folds: int, full: Evaluation, count: int, monitor: Monitor
) -> PermutationTest:
    """How often the whole pipeline does as well when the truth means nothing."""
    assert full.metrics and full.held_out
    rng, data, target = np.random.default_rng([problem.seed, 2]), problem.data, problem.pipeline.target
    held, shuffled = full.held_out, []
    for index, part in enumerate(monitor.split(*[1] * count)):
        for _ in range(_MAX_SHUFFLES):
            y = data.y.copy()
            y[problem.tested] = shuffle_truth(y[problem.tested], data.groups[problem.tested], rng)
            if (
                full.design == "held-out"
            ):  # none of those samples is learned from, so the model stays the same
                part.progress(1.0)
                shuffled.append(target.score(y[problem.tested], held.outputs, held.groups).merit)
                break
            null = replace(problem, data=replace(data, y=y, strata=target.strata(y)))
            if (fold_of := null.folds(folds)) is not None:
                results = cross_validate(null, splits_of(fold_of), part, f"Shuffle {index + 1} of {count}")
                shuffled.append(score(null, results).merit)
                break
    as_good = sum(value >= full.metrics.merit - 1e-12 for value in shuffled)
    return PermutationTest(shuffled=tuple(shuffled), p_value=(as_good + 1) / (len(shuffled) + 1))


def shuffle_truth(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Groups of one value swap it with each other. So do groups of several, which also mix them within."""
    _, first, codes = np.unique(np.nan_to_num(y, nan=np.inf), axis=0, return_index=True, return_inverse=True)
    pairs, pair_of = np.unique(np.column_stack([groups, codes.ravel()]), axis=0, return_inverse=True)
    group = pairs[:, 0]
    mixed = np.bincount(group)[group] > 1

    def random_order() -> np.ndarray:
        return np.lexsort((rng.random(len(pairs)), rng.random(group.max() + 1)[group], mixed))

    dealt = np.empty(len(pairs), dtype=np.intp)
    dealt[random_order()] = pairs[random_order(), 1]
    return y[first[dealt[pair_of.ravel()]]]


def paired_p_value(target: Target, leaders: Sequence[HeldOut], others: Sequence[HeldOut]) -> float:
    """A paired sign-flip test over groups. Seeds are averaged first: they are no new evidence."""
    place = {name: index for index, name in enumerate(leaders[0].samples)}
    lead, seen = np.zeros(len(place)), np.zeros(len(place))
    for sign, records in ((1, leaders), (-1, others)):
        for own in records:
            shared = [index for index, name in enumerate(own.samples) if name in place]
            places = [place[own.samples[index]] for index in shared]
            lead[places] += sign * target.credit(own.truth[shared], own.outputs[shared])
            seen[places] += 1
    by_group = np.bincount(leaders[0].groups, np.where(seen == len(leaders) + len(others), lead, 0))
    by_group = by_group[np.abs(by_group) > 1e-12]
    rng = np.random.default_rng(0)
    flipped = np.array([rng.choice((-1.0, 1.0), len(by_group)) @ by_group for _ in range(_SIGN_FLIPS)])
    return float((1 + (np.abs(flipped) >= abs(by_group.sum()) - 1e-12).sum()) / (_SIGN_FLIPS + 1))
