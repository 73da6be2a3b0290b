"""Does the way of measuring give the answer away, and does a result hold on another day or instrument?"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.candidates import MEASURING
from ..data.dataset import Sample, column_titles
from ..data.groups import number_values
from ..io.columns import BATCH_NAMES, find_column, fold_value
from ..io.stated import parse_day
from ..pipeline.data import TrainingData
from ..pipeline.metrics import Estimate
from ..targets.intervals import mean_interval, share_interval
from .cross_validation import FoldResult, Problem, score
from .record import Across, Confound, HeldOut
from .resampling import shuffle_truth

_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d[-/]\d\d)([ T].*)?")
_DATE_IN_NAME = re.compile(r"(?<!\d)(20\d\d)([-_.]?)([01]\d)\2([0-3]\d)")
_MIN_IN_PERIOD = 0.9  # of each class; a date of birth goes with the class less closely
_MAX_LEVELS = 8  # a number with more values is cut into this many ranges
_GROUPS_IN_A_RANGE = 6
_SHUFFLES, _MAX_P = 199, 0.01  # strict, since about ten factors are tested
_MIN_GAIN = 0.2  # of the way from chance to perfect: Landis and Koch's least "fair" agreement
_MAX_ACROSS, _MAX_FOLDS = 3, 3  # each fold is one more training


@dataclass(frozen=True, eq=False)
class Factor:
    """One way in which samples were measured differently."""

    title: str
    levels: np.ndarray  # a number from 0 for each sample
    is_batch: bool  # known to change the signal, so held out whether or not it predicts anything
    is_range: bool = False  # cut from a continuous number


def factors_of(data: TrainingData, conditions: Callable[[Sample], Mapping[str, str | float]]) -> list[Factor]:
    """Of factors that part the samples in the same way, the first stands for all."""
    found: dict[bytes, Factor] = {}
    for factor in _candidates(data, conditions):
        # A factor that no two groups share is held out already.
        shared = (
            len(np.unique(np.column_stack([factor.levels, data.groups]), axis=0)) > factor.levels.max() + 1
        )
        if factor.levels.max() > 0 and shared and factor.title not in {each.title for each in found.values()}:
            found.setdefault(factor.levels.tobytes(), factor)
    return list(found.values())


def _candidates(
    data: TrainingData, conditions: Callable[[Sample], Mapping[str, str | float]]
) -> Iterator[Factor]:
    samples, calendars = data.samples, []
    for title in dict.fromkeys(title for sample in samples for title in sample.batches):
        yield Factor(title, number_values([sample.batches.get(title) for sample in samples]), True)
    for title in column_titles(samples):
        first = next((cell for sample in samples if (cell := sample.columns.get(title, "").strip())), "")
        if MEASURING.search(title) or _DATE.fullmatch(first):
            cells = [fold_value(sample.columns.get(title, "")) for sample in samples]
            days = [date[1] if (date := _DATE.fullmatch(cell.upper())) else cell for cell in cells]
            yield Factor(title, number_values(days), find_column([title], BATCH_NAMES) is not None)
            calendars.append(days)
    measured = list(map(conditions, samples))
    calendars.append([str(own.get("day", "")) for own in measured])
    named = (_DATE_IN_NAME.search(sample.name) for sample in samples)
    calendars.append([date.expand(r"\1-\3-\4") if date else "" for date in named])
    ranges = int(np.clip(len(np.unique(data.groups)) // _GROUPS_IN_A_RANGE, 2, _MAX_LEVELS))
    for title in dict.fromkeys(title for own in measured for title in own):
        values = [own.get(title) for own in measured]
        if len(set(values)) <= _MAX_LEVELS or any(isinstance(value, str) for value in values):
            yield Factor(title, number_values(values), False)
            continue
        numbers = np.array(values, dtype=float)
        edges = np.nanquantile(numbers, np.arange(1, ranges) / ranges)
        yield Factor(
            title,
            number_values(np.where(np.isnan(numbers), -1, edges.searchsorted(numbers)).tolist()),
            False,
            True,
        )
    for days in calendars if data.y.ndim == 1 and data.y.dtype.kind != "f" else ():
        if (periods := _periods(days, data.y)) is not None:
            yield Factor("period", periods, False, True)


def _periods(days: Sequence[str], y: np.ndarray) -> np.ndarray | None:
    """Where one class was measured after another, which holding out single days would never show."""
    number = {text: day.toordinal() if (day := parse_day(text)) else -1 for text in set(days)}
    times = np.array([number[text] for text in days])
    if times.min() < 0:
        return None
    classes = np.array(sorted(np.unique(y), key=lambda code: np.median(times[y == code])))
    distinct, day_of, counts = np.unique(times, return_inverse=True, return_counts=True)
    middles = np.cumsum(counts) - counts / 2
    periods = np.cumsum(np.bincount(y)[classes]).searchsorted(middles)[day_of]
    is_inside = classes[periods] == y
    are_apart = all(is_inside[y == code].mean() >= _MIN_IN_PERIOD for code in classes)
    return number_values(periods.tolist()) if are_apart and len(distinct) > len(classes) else None


def telling_factors(data: TrainingData, factors: Sequence[Factor]) -> dict[str, float]:
    """Those that predict the truth by themselves, with the balanced accuracy or R² that they reach."""
    if data.y.ndim > 1:
        return {}
    chance, telling = chance_of(data.y), {}
    for factor in factors:
        merit = _merit_alone(factor.levels, data.y, data.groups)
        if merit - chance < _MIN_GAIN * (1 - chance):
            continue
        rng, as_good = np.random.default_rng(0), 0
        # Too few groups can never be significant, and yet each class may plainly have its own instrument.
        for _ in range(_SHUFFLES if merit < 1 or factor.is_range else 0):
            as_good += (
                _merit_alone(factor.levels, shuffle_truth(data.y, data.groups, rng), data.groups) >= merit
            )
            if (as_good + 1) / (_SHUFFLES + 1) > _MAX_P:
                break
        else:
            telling[factor.title] = merit
    return telling


def chance_of(y: np.ndarray) -> float:
    return 0.0 if y.dtype.kind == "f" else 1 / len(np.unique(y))


def _merit_alone(levels: np.ndarray, y: np.ndarray, groups: np.ndarray) -> float:
    """Each sample is predicted from the other groups at its level."""
    cells = np.unique(levels * (groups.max() + 1) + groups, return_inverse=True)[1]
    is_quantity = y.dtype.kind == "f"
    votes = np.column_stack([y - y.mean(), np.ones(len(y))]) if is_quantity else np.eye(y.max() + 1)[y]
    others = np.column_stack(
        [np.bincount(levels, own)[levels] - np.bincount(cells, own)[cells] for own in votes.T]
    )
    if is_quantity:
        return float(1 - np.mean((others[:, 0] / np.maximum(others[:, 1], 1) - votes[:, 0]) ** 2) / y.var())
    counts = np.bincount(y)
    others /= np.maximum(counts, 1)
    leading = others >= others.max(axis=1, keepdims=True) - 1e-12  # a tie is shared
    return float(
        np.mean(
            np.bincount(y, leading[np.arange(len(y)), y] / leading.sum(axis=1))[counts > 0]
            / counts[counts > 0]
        )
    )


def across_folds(
    problem: Problem, factors: Sequence[Factor], telling: Mapping[str, float]
) -> dict[str, np.ndarray | None]:
    """For each batch and each telling factor, folds that keep its levels whole; None if a class lies in just one."""
    strata, found = problem.data.strata[problem.tested], {}
    wanted = [each for each in factors if each.is_batch or (each.title in telling and not each.is_range)]
    for factor in wanted:
        levels = factor.levels[problem.tested]
        # With one class to a batch, more folds than a class has batches would only repeat work.
        fewest = min(len(np.unique(levels[strata == stratum])) for stratum in np.unique(strata))
        folds = problem.folds_by(factor.levels, max(2, min(fewest, _MAX_FOLDS)))
        if folds is None or sum(own is not None for own in found.values()) < _MAX_ACROSS:
            found[factor.title] = folds
    return found


def across(problem: Problem, results: Sequence[FoldResult]) -> Across:
    each = [score(problem, [result]) for result in results]
    return Across(
        pooled=score(problem, results),
        worst=max(each, key=lambda metrics: metrics.error),
        refused=sum(reason is not None for result in results for reason in result.reasons),
    )


def confound(merit: float, levels: np.ndarray, held: HeldOut) -> Confound:
    return Confound(alone=merit, within=None if held.truth.dtype.kind == "f" else _within(levels, held))


def _within(levels: np.ndarray, held: HeldOut) -> Estimate | None:
    """The balanced accuracy if each level held as many of one class as of another, so that it could tell nothing."""
    classes = np.unique(held.truth)
    counts = np.array(
        [np.bincount(levels[held.truth == code], minlength=levels.max() + 1) for code in classes]
    )
    matched = counts.min(axis=0)
    if not matched.any():
        return None
    parts = []
    for code, own_counts in zip(classes, counts, strict=True):
        own = (held.truth == code) & (matched[levels] > 0)
        weights = matched[levels[own]] / own_counts[levels[own]]
        by_group = np.bincount(held.groups[own], weights)
        # As wide as for that many independent samples: Kish's effective number of groups.
        size = max(round(by_group.sum() ** 2 / (by_group**2).sum()), 1)
        recall = float(np.average(held.predicted[own] == code, weights=weights))
        like = share_interval(np.arange(size) < round(recall * size), np.arange(size))
        parts.append(Estimate(value=recall, low=min(like.low, recall), high=max(like.high, recall)))
    return mean_interval(parts)
