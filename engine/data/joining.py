"""Deciding which candidates are groups and which are batches, and joining the groups.

The candidate with the best evidence is joined first. The rest are then tested again on neighbours outside those
groups, so that each must add something: a mouse beyond its maps, but not a first name beyond the full one.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, reduce

import numpy as np

from ..base.monitor import Monitor
from .candidates import Candidate
from .likeness import Evidence, Neighbours, pair_codes, sizes

MIN_GROUPS = 10  # fewer would not give five folds two groups each, so they are batches
MIN_IN_CLASS = 3  # will do for groups that each lie within a class
_MIN_IN_CLASS_UNTESTED = 5  # with fewer, they are as likely to be sorts of the class
_MAX_FOUND_BATCHES = 3  # each costs a validation of its own
_LEVEL = 0.05  # for all candidates together
_LEVEL_ALONE = 0.2  # for one that the labels already speak for; the bound makes it about 0.04
_LEVEL_FEW = 0.02  # the same for a few values, which may as well be subtypes
_MIN_GROWN = 0.25  # of the samples; a few would share their class by chance
_MIN_AGREEMENT = 0.9
_CLEAR, _NEARLY_PERFECT = 0.3, 0.85  # of the way from chance to perfect
_MIN_TIMES_USUAL = 3  # times the samples of the usual id, for a value to stand for "unknown"
_MIN_PURITY = 0.95  # a few labels may be mistyped


def linked(groups: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The groups once the samples `first` are joined with the samples `second`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (groups[first], groups[second])), shape=(groups.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][groups].astype(np.intp)


def joined(groups: np.ndarray, codes: np.ndarray) -> np.ndarray:
    having = np.flatnonzero(codes >= 0)
    _, first, inverse = np.unique(codes[having], return_index=True, return_inverse=True)
    return linked(groups, having, having[first][inverse])


class Joining:
    """`classes` numbers the labels, and is all 0 if they are a quantity or there are none."""

    def __init__(self, classes: np.ndarray, signatures: Callable[[], np.ndarray], monitor: Monitor) -> None:
        self._classes, self._signatures, self._monitor = classes, signatures, monitor
        self.groups = np.arange(len(classes))
        self.known = np.zeros(len(classes), bool)  # whose person is
        self.as_groups: list[Candidate] = []
        self.as_batches: list[Candidate] = []
        self.evidence: dict[Candidate, Evidence] = {}
        self._tested_on: np.ndarray | None = None

    def join(self, candidate: Candidate, names_people: bool | np.ndarray) -> None:
        after = joined(self.groups, candidate.codes)
        known = self.known | ((candidate.codes >= 0) & names_people & ~self._stands_in(candidate.codes))
        if after.max() < self.groups.max() or (known != self.known).any() or not self.as_groups:
            self.as_groups.append(candidate)
        self.groups, self.known = after, (np.bincount(after, known) > 0)[after]

    def join_if_sound(self, candidate: Candidate) -> None:
        """For one that needs no test. A header that is the same throughout a class is still no id."""
        if self._leaves(joined(self.groups, candidate.codes), 2):
            self.join(candidate, candidate.names_people)

    def find_groups(self, candidates: Sequence[Candidate]) -> None:
        needed = _strength_needed(candidates)
        waiting = [each for each in candidates if each.is_batch or not self._is_a_batch(each)]
        while waiting := [each for each in waiting if self._could_be_group(each)]:
            ranks = {}
            for each in waiting:
                strength = self._test(each).strength
                if strength >= needed or self._labels_speak_for(each):
                    ranks[each] = (strength >= needed, self._is_pure(each.codes), strength, each.count)
            if not ranks:
                return
            best = max(ranks, key=ranks.__getitem__)
            is_shown = self.evidence[best].p < _LEVEL_ALONE or not (best.is_column or best.is_part)
            self.join(best, best.names_people and is_shown)
            # The best may miss a few people by an accident of spelling, who are too few to pass a test alone.
            for each in sorted(ranks, key=ranks.__getitem__, reverse=True):
                if ranks[each][0] and self._completes(each):
                    self.join(each, each.names_people)

    def find_batches(self, candidates: Sequence[Candidate], outcomes: np.ndarray, is_narrow: bool) -> None:
        """Among the rest: those that pass, but would leave too few groups.

        `outcomes` are the classes, or a quantity's halves. A table `is_narrow` if it has a few separate measures.
        """
        needed = _strength_needed(candidates)
        rest = [
            each
            for each in candidates
            if not (each in self.as_groups or self._follows_batches(each))
            and (not each.is_number or (each.count < MIN_GROUPS and self._is_pure(each.codes)))
            and each.count**2 <= max(len(self.groups), MIN_GROUPS**2)
            and (each.codes >= 0).mean() > 0.5
            and self._adds(each)
        ]
        passed = [
            each
            for each in rest
            if self._test(each, within_class=True).strength >= needed or self._may_be_few_people(each)
        ]
        found = 0
        for each in sorted(passed, key=lambda each: (each.is_part, each.count)):
            is_trait = each.is_column and not each.is_measuring and self._is_trait(each, outcomes, is_narrow)
            if found < _MAX_FOUND_BATCHES and not (is_trait or self._follows_batches(each)):
                self.as_batches.append(each)
                found += 1

    def _may_be_few_people(self, candidate: Candidate) -> bool:
        """So few give little evidence, while they inflate a figure the most."""
        is_enough = self._leaves(joined(self.groups, candidate.codes), MIN_IN_CLASS)
        return self.evidence[candidate].p < _LEVEL_FEW and self._is_pure(candidate.codes) and is_enough

    def _is_trait(self, candidate: Candidate, outcomes: np.ndarray, is_narrow: bool) -> bool:
        """Sex or smoking passes the test too, and yet nobody asks how a model does on another sex."""
        share, chance, _ = self.evidence[candidate]
        parting, gain = (share - chance) / (1 - chance), _gain(candidate.codes + 1, outcomes)
        if not is_narrow:
            return max(parting, gain) < _CLEAR
        # Beside separate measures most columns are traits. They shift a few of those, and a lab shifts them all.
        assert self._neighbours
        is_broad = gain >= _CLEAR and self._neighbours.breadth(candidate.codes) > 0.5
        return max(parting, gain) < _NEARLY_PERFECT and not is_broad

    def _test(self, candidate: Candidate, within_class: bool = False) -> Evidence:
        self._monitor.check()
        evidence = self._evidence(candidate, False, candidate.is_number)
        # One person in several classes. A running number that follows a drift in each class must not pass for it.
        if not (within_class or candidate.is_number or self.known[candidate.codes >= 0].all()):
            across = self._evidence(candidate, True, False)
            if across.strength > evidence.strength and candidate.ranks is not None:
                across = min(across, self._evidence(candidate, True, True), key=lambda each: each.strength)
            if across.strength > evidence.strength or not evidence.chance:
                evidence = across
        self.evidence[candidate] = evidence
        return evidence

    def _evidence(self, candidate: Candidate, across: bool, ordered: bool) -> Evidence:
        if (neighbours := self._neighbours) is None:
            return Evidence()
        if self._tested_on is not self.groups:
            neighbours.set_groups(self.groups)
            self._tested_on = self.groups
        codes = candidate.ranks if ordered and candidate.ranks is not None else candidate.codes
        if candidate.count >= MIN_GROUPS:  # one common value, such as "unknown", must not speak for the rest
            codes = np.where(4 * sizes(codes + 1) > len(codes), -1, codes)
        # Nor may a value that covers a whole class of a known batch.
        cells = self._cells([each for each in self.as_batches if each.count < MIN_GROUPS])
        if not candidate.is_batch and candidate.count >= MIN_GROUPS:
            codes = np.where(sizes(pair_codes(cells, codes + 1)) == np.maximum(sizes(cells), 2), -1, codes)
        return neighbours.evidence(codes, across, ordered)

    @cached_property
    def _neighbours(self) -> Neighbours | None:
        X = self._signatures()
        return Neighbours(X, self._classes) if X.shape[1] else None

    def _adds(self, candidate: Candidate) -> bool:
        having = candidate.codes >= 0
        return pair_codes(candidate.codes[having], self.groups[having]).max() >= candidate.count

    def _completes(self, candidate: Candidate) -> bool:
        """Whether it only gathers a few lone samples, each with others of its class."""
        after = joined(self.groups, candidate.codes)
        grown, is_alone = sizes(after) > sizes(self.groups), sizes(self.groups) == 1
        return (
            float(grown.mean()) < _MIN_GROWN
            and len(np.unique(after[~is_alone])) == len(np.unique(self.groups[~is_alone]))
            and self._is_pure(np.where(grown, after, -1))
            and self._could_be_group(candidate)
        )

    def _stands_in(self, codes: np.ndarray) -> np.ndarray:
        """The samples of a value such as "unknown": unlike the ids around it, it is common and of several classes."""
        values = codes + 1
        is_mixed = sizes(pair_codes(values, self._classes)) < sizes(values)
        mixed = np.unique(codes[is_mixed & (codes >= 0)])
        counts = np.bincount(codes[codes >= 0])
        if len(mixed) != 1 or counts[mixed[0]] < _MIN_TIMES_USUAL * np.median(counts):
            return np.zeros(len(codes), bool)
        return codes == mixed[0]

    def _could_be_group(self, candidate: Candidate) -> bool:
        if candidate.count < MIN_IN_CLASS or not self._adds(candidate):
            return False
        after = joined(self.groups, candidate.codes)
        largest = max(sizes(self.groups).max(), np.bincount(candidate.codes[candidate.codes >= 0]).max())
        if sizes(after).max() > max(len(after) / 4, 2 * largest):  # it cuts across the groups and chains them
            return False
        if candidate.is_batch:
            return self._is_pure(after) and self._leaves(after, _MIN_IN_CLASS_UNTESTED)
        # Only what it would join counts, or a few large batches beside many lone samples would look like many.
        grown = sizes(after) > sizes(self.groups)
        count = len(np.unique(after[grown]))
        if count >= MIN_GROUPS or sizes(after)[grown].max() * MIN_GROUPS <= len(after):
            return self._leaves(after, 2)
        if grown.mean() > 0.5:  # then the lone ones are people who were measured once
            count = len(np.unique(after[candidate.codes >= 0]))
        is_enough = count >= MIN_IN_CLASS * (self._classes.max() + 1)
        return is_enough and not candidate.is_column and self._is_pure(after) and self._leaves(after, 2)

    def _leaves(self, groups: np.ndarray, fewest: int) -> bool:
        """Whether the classes keep that many groups, or all that they had. A small class may go short."""
        before, after = self._in_each_class(self.groups), self._in_each_class(groups)
        is_short = after < np.minimum(before, fewest)
        is_swamped = sizes(groups).max() > max(0.75 * len(groups), sizes(self.groups).max())
        return float(is_short[self._classes].mean()) < 1 - _MIN_PURITY and not is_swamped

    def _in_each_class(self, groups: np.ndarray) -> np.ndarray:
        return np.bincount(self._classes[np.unique(pair_codes(groups, self._classes), return_index=True)[1]])

    def _is_pure(self, codes: np.ndarray) -> bool:
        """Whether samples that share a value share their class."""
        values = codes + 1
        shared = (codes >= 0) & (sizes(values) > 1)
        if not (self._classes.any() and shared.any()):
            return False
        agreement = sizes(pair_codes(values, self._classes)) == sizes(values)
        return bool(agreement[shared].mean() >= _MIN_PURITY)

    def _labels_speak_for(self, candidate: Candidate) -> bool:
        """Many repeating values that each have one class: only such can inflate a figure, so less proof will do."""
        if candidate.is_number or not self._is_pure(candidate.codes):
            return False
        after = joined(self.groups, candidate.codes)
        fewest = _MIN_IN_CLASS_UNTESTED if candidate.is_column else MIN_IN_CLASS
        grown = sizes(after) > sizes(self.groups)
        if grown.mean() < _MIN_GROWN or not self._leaves(after, fewest):
            return False
        if not (candidate.is_part or candidate.is_column) and candidate.names_people:
            return True
        is_needed = (~self.known | (sizes(self.groups) == 1))[grown].mean() > 0.5
        return is_needed and (not candidate.is_part or self.evidence[candidate].p < _LEVEL_ALONE)

    def _follows_batches(self, candidate: Candidate) -> bool:
        """Whether the class and the batches already tell its value."""
        return _tells(self._cells(self.as_batches), candidate.codes + 1)

    def _is_a_batch(self, candidate: Candidate) -> bool:
        """Whether within the classes it divides the samples as a batch does, or as all of them do."""
        shared = (candidate.codes >= 0) & (sizes(candidate.codes + 1) > 1)
        own = self._cells([candidate])[shared]
        others = [self._cells(self.as_batches), *(self._cells([batch]) for batch in self.as_batches)]
        return not shared.any() or any(
            _tells(each[shared], own) and _tells(own, each[shared]) for each in others
        )

    def _cells(self, candidates: Sequence[Candidate]) -> np.ndarray:
        return reduce(pair_codes, (each.codes + 1 for each in candidates), self._classes)


def _tells(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether nearly all samples have the value of `second` that is commonest for their value of `first`."""
    commonest = np.zeros(first.max() + 1, np.intp)
    np.maximum.at(commonest, first, sizes(pair_codes(first, second)))
    return int(commonest.sum()) >= _MIN_AGREEMENT * len(first)


def _gain(codes: np.ndarray, outcomes: np.ndarray) -> float:
    """How far from chance to perfect the best guess from each value gets, with the outcomes weighing the same."""
    best, count = np.zeros(codes.max() + 1), len(np.unique(outcomes))
    np.maximum.at(best, codes, sizes(pair_codes(codes, outcomes)) / sizes(outcomes))
    return float(best.sum() - 1) / max(count - 1, 1)


def _strength_needed(candidates: Sequence[Candidate]) -> float:
    """Bonferroni's correction."""
    return math.log(max(len(candidates), 1) / _LEVEL)
