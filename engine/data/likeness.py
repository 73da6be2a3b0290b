"""Are samples that share a value more alike than others? And which are copies of each other?"""

import math
from typing import NamedTuple

import numpy as np

from .thinning import spread_places

_MAX_QUERIES = 1000  # samples whose neighbours are looked up, which keeps the work linear
_MAX_WIDTH = 256
_MIN_SPREAD = 0.1  # of the mean over the columns
_MIN_WIDTH_FOR_COPIES = 16  # in fewer dimensions, different samples come close by chance
# Of the distance to the fourth neighbour. Found by trial: spectra rounded to two digits stay within it, and at 0.2
# distinct recordings of the Bonn set begin to be joined.
_COPY_RATIO = 0.15
_MIN_F = 3  # the ratio of variances that chance reaches about one time in ten, or less
_PROJECTED, _LOOKED_AT, _ROWS_AT_ONCE = 6, 8, 1000


class Evidence(NamedTuple):
    share: float = 0.0  # of samples whose nearest neighbour has their value
    chance: float = 0.0  # the share to expect if the value meant nothing
    strength: float = 0.0  # -ln p, by Chernoff's bound on the binomial tail

    @property
    def p(self) -> float:
        return math.exp(-self.strength)


def standardised(X: np.ndarray, one_unit: bool = False) -> np.ndarray:
    """Every varying column with equal weight and tamed outliers, summed into at most `_MAX_WIDTH`.

    Where all have `one_unit`, nearly flat ones are not blown up, since they hold only rounding.
    """
    X, known = np.asarray(X, float), np.isfinite(X)
    count = np.maximum(known.sum(axis=0), 1)
    with np.errstate(all="ignore"):
        mean = X.sum(axis=0, where=known) / count
        X = np.where(known, X - mean, 0)
        spread = np.abs(X).sum(axis=0) / count
        varies = spread > 1e-9 * np.abs(mean)
        if one_unit and varies.any():
            spread = np.maximum(spread, _MIN_SPREAD * spread[varies].mean())
        X = np.arcsinh(np.nan_to_num((X[:, varies] / spread[varies]).astype(np.float32)))
    if X.shape[1] <= _MAX_WIDTH:
        return X
    X *= np.random.default_rng(0).choice(np.array([-1, 1], np.float32), X.shape[1])
    return np.add.reduceat(X, np.arange(_MAX_WIDTH) * X.shape[1] // _MAX_WIDTH, axis=1)


def near_copies(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that are far closer to each other than either is to the rest."""
    usable = np.flatnonzero(X.any(axis=1))
    if X.shape[1] < _MIN_WIDTH_FOR_COPIES or len(usable) <= _LOOKED_AT:
        return usable[:0], usable[:0]
    from scipy.spatial import KDTree

    X = X[usable]
    points = X @ np.random.default_rng(0).normal(size=(X.shape[1], _PROJECTED)).astype(np.float32)
    near = np.asarray(KDTree(points).query(points, _LOOKED_AT, eps=1)[1])
    distance = np.empty(near.shape, np.float32)
    for at in range(0, len(X), _ROWS_AT_ONCE):
        gaps = X[near[at : at + _ROWS_AT_ONCE]] - X[at : at + _ROWS_AT_ONCE, None]
        distance[at : at + _ROWS_AT_ONCE] = np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps))
    scale = np.sort(distance, axis=1)[:, 4]
    rows, places = np.nonzero(distance < _COPY_RATIO * np.minimum(scale[:, None], scale[near]))
    return usable[rows], usable[near[rows, places]]


def pair_codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each pair of values that occurs."""
    pairs = (first + 1) * (second.max() + 2) + second + 1
    if pairs.max() > 32 * len(pairs):
        return np.unique(pairs, return_inverse=True)[1]
    occurs = np.zeros(pairs.max() + 1, bool)  # which is far quicker than sorting
    occurs[pairs] = True
    return np.cumsum(occurs)[pairs] - 1


def sizes(codes: np.ndarray) -> np.ndarray:
    """For each entry, how many have its code."""
    return np.bincount(codes)[codes]


class Neighbours:
    """Each sample's nearest neighbour outside its group: one of its own class, and one of another."""

    def __init__(self, X: np.ndarray, classes: np.ndarray) -> None:
        self._classes = classes
        self._asked = asked = np.asarray(spread_places(len(X), _MAX_QUERIES))
        means = np.zeros((classes.max() + 1, X.shape[1]), np.float32)
        for own in range(len(means)):
            means[own] = X[classes == own].mean(axis=0)
        # In random order, or a tie would go to the row above, which a sorted table gives the same values.
        self._order = np.random.default_rng(0).permutation(len(X))
        self._centred = X = X - means[classes]
        if X.shape[1] > 8:
            X = X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-9)
        others = X[self._order]
        self._distance = X[asked] @ (-2 * others.T)
        self._distance += np.einsum("ij,ij->i", others, others)
        self._same_class = classes[asked, None] == classes[self._order]
        self.set_groups(np.arange(len(X)))

    def set_groups(self, groups: np.ndarray) -> None:
        """What these groups explain no longer counts as evidence. They may only grow."""
        self._groups, self._cells, self._nearest = groups, pair_codes(groups, self._classes), {}
        self._distance[groups[self._asked, None] == groups[self._order]] = np.inf

    def evidence(self, codes: np.ndarray, across: bool = False, ordered: bool = False) -> Evidence:
        """For values numbered from 0, with -1 for none.

        `across` looks in the other classes, for a person who has one sample in each. `ordered` is for numbers
        that may measure or count, and asks whether equal ones are more alike than consecutive ones.
        """
        if ordered and not across:  # the next number that its class has
            codes = np.where(codes < 0, -1, pair_codes(self._classes, codes))
        asked, values = self._asked, codes + 1
        in_class, in_cell = sizes(pair_codes(values, self._classes)), sizes(pair_codes(values, self._cells))
        if across:
            partners = sizes(values) - in_class - sizes(pair_codes(values, self._groups)) + in_cell
            others = len(codes) - sizes(self._classes) - sizes(self._groups) + sizes(self._cells)
        else:
            partners, others = in_class - in_cell, sizes(self._classes) - sizes(self._cells)
        counted = ((partners > 0) & (codes >= 0))[asked]
        if not counted.any():
            return Evidence()
        nearest = self._nearest_of(across)
        if ordered:
            table = np.zeros((values.max() + 2, self._classes.max() + 1))
            np.add.at(table, (values, self._classes), 1)
            table[0] = 0
            table = table.sum(axis=1, keepdims=True) - table if across else table
            others = partners + table[values - 1, self._classes] + table[values + 1, self._classes]
            counted &= (np.abs(codes[nearest] - codes[asked]) <= 1) & (codes[nearest] >= 0)
        # Samples of one group count as one, and so do two that are each other's neighbour.
        back = np.full(len(codes), -1)
        back[asked] = nearest
        mutual = (back[nearest] >= 0) & (self._groups[back[nearest]] == self._groups[asked])
        weights = counted / sizes(pair_codes(values, self._cells)[asked]) / (1 + mutual)
        if not (total := weights.sum()):
            return Evidence()
        share = float(weights @ (codes[nearest] == codes[asked]) / total)
        chance = float(weights @ (partners / np.maximum(others, 1))[asked] / total)
        if share <= chance + 1e-9:
            return Evidence(share, chance)
        rest = (1 - share) * math.log((1 - share) / (1 - chance)) if share < 1 - 1e-9 else 0.0
        return Evidence(share, chance, float(total) * (share * math.log(share / chance) + rest))

    def breadth(self, codes: np.ndarray) -> float:
        """The share of the columns whose mean within the classes differs between the values."""
        values, X = np.unique(codes, return_inverse=True)[1], self._centred
        sums = np.zeros((values.max() + 1, X.shape[1]))
        np.add.at(sums, values, X)
        between = (sums**2 / np.bincount(values)[:, None]).sum(axis=0) / max(values.max(), 1)
        return float(np.mean(between > _MIN_F * X.var(axis=0)))

    def _nearest_of(self, across: bool) -> np.ndarray:
        if across not in self._nearest:
            allowed = np.where(self._same_class != across, self._distance, np.inf)
            self._nearest[across] = self._order[allowed.argmin(axis=1)]
        return self._nearest[across]
