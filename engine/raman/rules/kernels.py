"""The compiled loops of genetic programming.

A tree is a row of tokens in prefix order: PLUS, MINUS, or the number of a band.
"""

import numpy as np
from numba import njit

PLUS, MINUS = -1, -2
_SIZE_BITS = 0x7FFFFFFF
_TINY = 1e-12  # outweighs the rounding error that is all that is left of x - x


@njit(cache=True, nogil=True)
def flatten(tree: np.ndarray, leaves: np.ndarray, signs: np.ndarray) -> int:
    """Fill in the tree's leaves and the sign that each ends up with; return how many there are."""
    waiting, height, count, at = 1, 1, 0, 0  # a stack of bits: 1 for a subtree that is added
    while height:
        added = waiting & 1
        waiting >>= 1
        height -= 1
        if tree[at] >= 0:
            leaves[count], signs[count] = tree[at], 2 * added - 1
            count += 1
        else:
            waiting = waiting << 2 | (added if tree[at] == PLUS else 1 - added) << 1 | added
            height += 2
        at += 1
    return count


@njit(cache=True, nogil=True, fastmath=True)
def score_counts(
    trees: np.ndarray, table: np.ndarray, values: np.ndarray, present: int, total: int, miss_cost: float
) -> np.ndarray:
    """The paper's F1 + F2. `table` is bands x mixtures, the `present` ones first; `values` is a spare row."""
    scores, width, bits = np.empty(len(trees)), table.shape[1], values.view(np.int32)
    leaves, signs = np.zeros(trees.shape[1] + 4, np.int32), np.zeros(trees.shape[1] + 4, np.float32)
    for index in range(len(trees)):
        count = flatten(trees[index], leaves, signs)
        for spare in range(count, count + 3):
            leaves[spare], signs[spare] = leaves[count - 1], 0
        # Four leaves at a time, since writing the sums back costs more than reading a leaf.
        for at in range(0, count, 4):
            p, q, r, s = (
                table[leaves[at]],
                table[leaves[at + 1]],
                table[leaves[at + 2]],
                table[leaves[at + 3]],
            )
            a, b, c, d = signs[at], signs[at + 1], signs[at + 2], signs[at + 3]
            if at == 0:
                for column in range(width):
                    values[column] = a * p[column] + b * q[column] + c * r[column] + d * s[column]
            else:
                for column in range(width):
                    values[column] += a * p[column] + b * q[column] + c * r[column] + d * s[column]
        missed, alarms = np.int32(0), np.int32(0)
        holding, lacking = values[:present], values[present:total]
        for at in range(len(holding)):
            missed = np.int32(missed + (holding[at] < 0))
        for at in range(len(lacking)):
            alarms = np.int32(alarms + (lacking[at] >= 0))
        scores[index] = total - missed - alarms - 2 * (miss_cost * missed + alarms)
        if missed + alarms == 0:
            # Positive floats are ordered like their bits, and a minimum of integers is vectorised.
            nearest = np.int32(_SIZE_BITS)
            for at in range(total):
                nearest = min(nearest, np.int32(bits[at] & _SIZE_BITS))
            bits[0] = nearest
            scores[index] += values[0]
    return scores


@njit(cache=True, nogil=True, inline="always")
def _merit(slope: float, variance: float, count: int, floor: float, keep: float) -> float:
    """The squared ratio of signal to scatter, less `keep` for every leaf; negative for a falling rule."""
    return slope * abs(slope) / (max(variance, 0.0) + floor * slope * slope + _TINY) * keep**count


@njit(cache=True, nogil=True)
def score_separation(
    trees: np.ndarray, slopes: np.ndarray, scatter: np.ndarray, floor: float, keep: float
) -> np.ndarray:
    """`slopes` is each band's rise with the component's amount, and `scatter` the bands' covariance without it."""
    scores = np.empty(len(trees))
    leaves, signs = np.empty(trees.shape[1], np.int32), np.empty(trees.shape[1], np.float32)
    for index in range(len(trees)):
        count = flatten(trees[index], leaves, signs)
        slope = variance = 0.0
        for one in range(count):
            row = scatter[leaves[one]]
            slope += signs[one] * slopes[leaves[one]]
            variance += row[leaves[one]]
            for other in range(one):
                variance += 2 * signs[one] * signs[other] * row[leaves[other]]
        scores[index] = _merit(slope, variance, count, floor, keep)  # pyright: ignore[reportArgumentType]
    return scores


@njit(cache=True, nogil=True)
def _write_balanced(tree: np.ndarray, leaves: np.ndarray, signs: np.ndarray, count: int) -> None:
    """The first leaf must be an added one."""
    starts, stops = np.zeros(count + 1, np.int32), np.full(count + 1, count, np.int32)
    height, at = 1, 0
    while height:
        height -= 1
        start, stop = starts[height], stops[height]
        if stop - start == 1:
            tree[at] = leaves[start]
        else:
            middle = (start + stop + 1) // 2
            tree[at] = PLUS if signs[start] == signs[middle] else MINUS
            starts[height], starts[height + 1], stops[height + 1] = middle, start, middle
            height += 2
        at += 1


@njit(cache=True, nogil=True, fastmath=True)
def improve(
    trees: np.ndarray, slopes: np.ndarray, scatter: np.ndarray, floor: float, keep: float, most: int
) -> None:
    """Give each tree its best single change: a leaf added, dropped or exchanged."""
    leaves, signs = np.empty(most + 2, np.int32), np.empty(most + 2, np.float32)
    own, shared = np.empty(len(slopes)), np.empty(len(slopes))
    for band in range(len(slopes)):
        own[band] = scatter[band, band]
    for index in range(len(trees)):
        count = flatten(trees[index], leaves, signs)
        shared[:] = 0
        slope = variance = 0.0
        for leaf in range(count):
            row, sign = scatter[leaves[leaf]], signs[leaf]
            slope += sign * slopes[leaves[leaf]]
            for band in range(len(slopes)):
                shared[band] += sign * row[band]
        for leaf in range(count):
            variance += signs[leaf] * shared[leaves[leaf]]
        best, best_place, best_band, best_sign = _merit(slope, variance, count, floor, keep), -1, 0, 0
        leaves[count], signs[count] = 0, 0  # exchanging this empty place adds a leaf
        for place in range(min(count + 1, most)):
            gone, sign, row = leaves[place], signs[place], scatter[leaves[place]]
            rest_slope = slope - sign * slopes[gone]
            rest_variance = variance - 2 * sign * shared[gone] + sign * sign * own[gone]
            size = count + (place == count)
            if place < count and count > 1:
                merit = _merit(rest_slope, rest_variance, count - 1, floor, keep)
                if merit > best:
                    best, best_place, best_sign = merit, place, 0
            bar = best / keep**size
            for new_sign in (1, -1):
                for band in range(len(slopes)):
                    rise = rest_slope + new_sign * slopes[band]
                    spread = rest_variance + 2 * new_sign * (shared[band] - sign * row[band]) + own[band]
                    spread = max(spread, 0.0) + floor * rise * rise + _TINY
                    if rise * abs(rise) > bar * spread:
                        bar = rise * abs(rise) / spread
                        best, best_place, best_band, best_sign = bar * keep**size, place, band, new_sign
        if best_place < 0:
            continue
        leaves[best_place], signs[best_place] = best_band, best_sign
        count += best_place == count
        if best_sign == 0:
            count -= 1
            leaves[best_place], signs[best_place] = leaves[count], signs[count]
        for leaf in range(count):
            if signs[leaf] > 0:
                leaves[0], leaves[leaf], signs[0], signs[leaf] = (
                    leaves[leaf],
                    leaves[0],
                    signs[leaf],
                    signs[0],
                )
                _write_balanced(trees[index], leaves, signs, count)
                break


@njit(cache=True, nogil=True)
def _end(tree: np.ndarray, at: int) -> int:
    """Where the subtree that starts here stops."""
    missing = 1
    while missing:
        missing += 1 if tree[at] < 0 else -1
        at += 1
    return at


@njit(cache=True, nogil=True)
def _levels(tree: np.ndarray) -> int:
    path, level, deepest, at = 0, 1, 1, 0  # a bit for each level above: 1 while in its left branch
    while True:
        if tree[at] < 0:
            path, level = path << 1 | 1, level + 1
            deepest = max(deepest, level)
        else:
            while level > 1 and not path & 1:
                path, level = path >> 1, level - 1
            if level == 1:
                return deepest
            path ^= 1
        at += 1


@njit(cache=True, nogil=True)
def _graft(
    tree: np.ndarray, donor: np.ndarray, start: int, depth: int, spare: np.ndarray, chance: float
) -> None:
    """Put the donor's subtree at `start` in the place of a random one, unless the tree would grow too deep."""
    length = _end(tree, 0)
    cut = int(chance * length)
    resume, size = _end(tree, cut), _end(donor, start) - start
    total = length - (resume - cut) + size
    for at in range(total):
        spare[at] = (
            tree[at]
            if at < cut
            else donor[start + at - cut]
            if at < cut + size
            else tree[at - cut - size + resume]
        )
    if _levels(spare) <= depth:
        for at in range(total):
            tree[at] = spare[at]


@njit(cache=True, nogil=True)
def breed(
    parents: np.ndarray, saplings: np.ndarray, chances: np.ndarray, mutation: float, bands: int, depth: int
) -> np.ndarray:
    """A child for each row of eight uniform `chances`: two parents crossed, then perhaps mutated."""
    children = np.zeros((len(chances), parents.shape[1]), np.int32)
    spare = np.empty(2 * parents.shape[1], np.int32)
    for index in range(len(chances)):
        chance, child = chances[index], children[index]
        mother, father = parents[int(chance[0] * len(parents))], parents[int(chance[1] * len(parents))]
        for at in range(_end(mother, 0)):
            child[at] = mother[at]
        _graft(child, father, int(chance[2] * _end(father, 0)), depth, spare, chance[3])
        if chance[4] >= mutation:
            continue
        at = int(chance[6] * _end(child, 0))
        if chance[5] < 0.3:
            _graft(child, saplings[int(chance[7] * len(saplings))], 0, depth, spare, chance[6])
        elif child[at] < 0:
            child[at] = PLUS + MINUS - child[at]
        elif chance[5] < 0.65:
            child[at] = int(chance[7] * bands)
        else:
            child[at] = min(max(child[at] + int(chance[7] * 7) - 3, 0), bands - 1)
    return children
