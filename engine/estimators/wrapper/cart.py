"""Held-out answers of Gini trees (Breiman et al., 1984), growing only the branches that test rows reach."""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros


@njit(cache=True, nogil=True)
def add_tree_votes(
    values: np.ndarray,
    order: np.ndarray,
    ranks: np.ndarray,
    y: np.ndarray,
    columns: np.ndarray,
    row_weights: np.ndarray,
    test: np.ndarray,
    tried: int,
    leaf: int,
    rng: np.random.Generator,
    votes: np.ndarray,
) -> None:
    """Grow a tree for each row of `row_weights`; add its leaves' class shares to `votes` (test x classes).

    `values` is columns x rows, `order` its argsort and `ranks` the inverse of that. Rows of weight 0 are not
    trained on. A node tries `tried` of the `columns` and leaves at least `leaf` rows on each side.
    """
    columns = columns.copy()
    marks = np.zeros((len(y) + 63) // 64, np.uint64)
    totals, below = np.zeros(votes.shape[1]), np.zeros(votes.shape[1])
    for weights in row_weights:
        train, places = np.flatnonzero(weights), np.arange(len(test))
        waiting = [(0, len(train), 0, len(test))]
        while waiting:
            start, stop, first, last = waiting.pop()
            rows = train[start:stop]
            totals[:] = 0
            for row in rows:
                totals[y[row]] += weights[row]
            best, column, threshold = 0.0, -1, 0.0
            if len(rows) >= 2 * leaf and np.count_nonzero(totals) > 1:
                for turn in range(len(columns)):
                    if turn >= tried and column >= 0:
                        break
                    if tried < len(columns):
                        other = turn + int(rng.random() * (len(columns) - turn))
                        columns[turn], columns[other] = columns[other], columns[turn]
                    j = columns[turn]
                    for row in rows:
                        marks[ranks[j, row] >> 6] |= np.uint64(1) << np.uint64(ranks[j, row] & 63)
                    purity, cut = _best_cut(
                        values[j], order[j], marks, y, weights, totals, below, len(rows), leaf
                    )
                    if purity > best:
                        best, column, threshold = purity, j, cut
            if column < 0:
                mass = max(totals.sum(), 1e-300)
                for place in places[first:last]:
                    for label in range(len(totals)):
                        votes[place, label] += totals[label] / mass
                continue
            middle, split = start, first
            for i in range(start, stop):
                if values[column, train[i]] <= threshold:
                    train[i], train[middle] = train[middle], train[i]
                    middle += 1
            for i in range(first, last):
                if values[column, test[places[i]]] <= threshold:
                    places[i], places[split] = places[split], places[i]
                    split += 1
            if split > first:
                waiting.append((start, middle, first, split))
            if split < last:
                waiting.append((middle, stop, split, last))


@njit(cache=True, nogil=True, inline="always", error_model="numpy")
def _best_cut(
    values: np.ndarray,
    order: np.ndarray,
    marks: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    below: np.ndarray,
    count: int,
    leaf: int,
) -> tuple[float, float]:
    """The highest purity of the two sides, or 0, and its threshold. Clears `marks`.

    `marks` has a bit set at the rank of each of the node's rows, so reading it visits them in order unsorted.
    """
    mass_below = squares_below = mass_above = squares_above = 0.0
    for label in range(len(totals)):
        below[label] = 0
        mass_above += totals[label]
        squares_above += totals[label] ** 2
    best, threshold, previous, seen = 0.0, 0.0, 0.0, 0
    for word in range(len(marks)):
        bits, marks[word] = marks[word], 0
        while bits:
            row = order[64 * word + np.int64(trailing_zeros(bits))]  # pyright: ignore[reportCallIssue]
            bits &= bits - np.uint64(1)
            value, weight, label = np.float64(values[row]), weights[row], y[row]
            if leaf <= seen <= count - leaf and value > previous:
                purity = squares_below / mass_below + squares_above / mass_above
                if purity > best:
                    best, threshold = purity, (previous + value) / 2
            squares_below += weight * (2 * below[label] + weight)
            squares_above -= weight * (2 * (totals[label] - below[label]) - weight)
            below[label] += weight
            mass_below += weight
            mass_above -= weight
            previous, seen = value, seen + 1
    return best, threshold
