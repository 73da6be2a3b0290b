"""Sequential minimal optimisation with second-order pair selection (Fan, Chen and Lin, 2005).

A duel is one pair of classes in one fold. It is solved in place on the shared matrix: rows that take no part
have a box of zero, and `blocks` lists where the vectors that cover the two classes start. With beta = y *
alpha the gradient is y - K beta, and a step moves weight from one row to another.

Each step waits for the one before, which on small data leaves the processor idle. So the duels of several
folds take seats at one table and step in turn. On large data, each fetches the row that the next will need.
"""

from typing import NamedTuple

import numpy as np

from .simd import (
    LANES,
    aligned_zeros,
    compiled,
    empty_ranking,
    if_above,
    lane_numbers,
    larger,
    largest,
    load,
    load_splat,
    multiply_add,
    prefetch,
    rank_ratios,
    ranked_first,
    splat,
    store,
    total,
)

_BARRED = -1e30
_OVERSHOOT = 0.6  # a duel that drags on is zigzagging down a valley, which longer steps cross sooner
_UNLIKE = 0.8  # 1 - K of two rows with no valley between them; `lift` is 1 where K can be that small
_CACHED_ROWS = 2600  # of all seats together, whose vectors then fit a 32 kB cache
_FAR_ROWS = (
    2048  # past this the matrix is in main memory, and folds that step together often share a fetched row
)


class Table(NamedTuple):
    """The solver's state. The first seven arrays are seats x padded rows, flat."""

    gradient: np.ndarray
    rise_bar: np.ndarray  # 0 where beta may rise, otherwise _BARRED
    fall_bar: np.ndarray
    beta32: np.ndarray
    beta: np.ndarray  # float64 like the bounds, so that small steps on a large C are not lost
    low: np.ndarray
    high: np.ndarray
    rising: np.ndarray  # each seat's last pair of rows, and the step that its gradient has yet to follow
    falling: np.ndarray
    step: np.ndarray
    solved: np.ndarray
    row_bits: np.ndarray  # the row numbers as int32, seen as float32


def new_table(size: int, folds: int) -> Table:
    most = 10 if size > _FAR_ROWS else min(max(_CACHED_ROWS // size, 2), 5)
    seats = -(-folds // -(-folds // most))  # rounds of even size
    row_bits = aligned_zeros(size)
    row_bits.view(np.int32)[:] = np.arange(size)
    vectors, exact = aligned_zeros(4, seats * size), np.zeros((3, seats * size))
    rising, falling = np.zeros((2, seats), np.intp)
    seat_state = rising, falling, aligned_zeros(seats), np.ones(seats, bool)
    return Table._make([*vectors, *exact, *seat_state, row_bits])


@compiled
def start_duel(
    table: Table,
    seat: int,
    blocks: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    C: float,
    first: int,
    second: int,
) -> None:
    for block in blocks:
        for lane in range(LANES):
            row, at = np.uintp(block + lane), np.uintp(seat * len(y) + block + lane)
            above = C * weights[row] * (y[row] == first)
            below = C * weights[row] * (y[row] == second)
            table.gradient[at] = 1.0 if y[row] == first else -1.0
            table.rise_bar[at] = 0.0 if above > 0 else _BARRED
            table.fall_bar[at] = 0.0 if below > 0 else _BARRED
            table.beta[at], table.low[at], table.high[at] = 0.0, -below, above
    table.rising[seat], table.falling[seat], table.step[seat], table.solved[seat] = 0, 0, 0.0, False


@compiled
def solve_duels(
    table: Table,
    blocks: np.ndarray,
    starts: np.ndarray,
    matrix: np.ndarray,
    tolerance: float,
    begin: int,
    end: int,
) -> int:
    """Take the steps from `begin` until all seats are solved, or `end`, and say which step is next.

    `starts` is `blocks` as float32.
    """
    gradient, rise_bar, fall_bar, _, beta, low, high, rising, falling, steps, solved, row_bits = table
    size = len(row_bits)
    # Cancels the diagonal, but leaves a little curvature between two equal rows.
    lift = np.float32(1e-12 - matrix[0] * (1 + 1e-7))
    patience = 1 / (2 * LANES * len(blocks))
    for taken in range(begin, end):
        unsolved = 0
        for seat in range(len(solved)):
            if solved[seat]:
                continue
            unsolved += 1
            own, row_i, row_j = seat * size, rising[seat] * size, falling[seat] * size
            best, where, moved = splat(_BARRED), splat(0.0), load_splat(steps, seat)
            next_row = (falling[seat + 1] if seat + 1 < len(solved) else rising[0]) * size
            for place in range(len(blocks)):
                at = blocks[place]
                prefetch(matrix, next_row + at)
                change = load(matrix, row_i + at) - load(matrix, row_j + at)
                slope = multiply_add(moved, change, load(gradient, own + at))
                store(gradient, own + at, slope)
                slope = slope + load(rise_bar, own + at)
                where = if_above(slope, best, load_splat(starts, place), where)
                best = larger(slope, best)
            rising[seat] = largest(if_above(splat(largest(best)), best, splat(0.0), where + lane_numbers()))
        if unsolved == 0:
            return taken

        for seat in range(len(solved)):
            if solved[seat]:
                continue
            own, row_i = seat * size, rising[seat] * size
            level, ranking = load_splat(gradient, own + rising[seat]) - splat(tolerance), empty_ranking()
            next_row = (rising[seat + 1] if seat + 1 < len(solved) else falling[0]) * size
            for at in blocks:
                prefetch(matrix, next_row + at)
                gap = larger(level - load(gradient, own + at) + load(fall_bar, own + at), splat(0.0))
                ranking = rank_ratios(
                    ranking, gap * gap, load(matrix, row_i + at) + splat(lift), row_bits, at
                )
            falling[seat] = ranked_first(ranking)

        stretch = (1 + _OVERSHOOT * min(taken * patience, 1.0)) / 2
        for seat in range(len(solved)):
            i, j = np.uintp(seat * size + rising[seat]), np.uintp(seat * size + falling[seat])
            gap = gradient[i] - gradient[j]
            if solved[seat] or not gap + rise_bar[i] + fall_bar[j] > tolerance:
                solved[seat] = True
                continue
            curvature = matrix[np.uintp(rising[seat] * size + falling[seat])] + lift
            headroom, legroom = high[i] - beta[i], beta[j] - low[j]
            length = 0.5 if curvature * lift > _UNLIKE else stretch
            steps[seat] = step = min(length * gap / curvature, min(headroom, legroom))
            beta[i] = high[i] if step == headroom else beta[i] + step
            beta[j] = low[j] if step == legroom else beta[j] - step
            rise_bar[i], fall_bar[j] = _BARRED * (step == headroom), _BARRED * (step == legroom)
            fall_bar[i] = rise_bar[j] = 0.0
    return end


@compiled
def finish_duel(
    table: Table, seat: int, blocks: np.ndarray, matrix: np.ndarray, rows: np.ndarray, decisions: np.ndarray
) -> None:
    """The decision values of `rows`, positive for the first class, with the bias that libsvm would choose."""
    size = len(table.row_bits)
    own, table.solved[seat] = seat * size, True
    free_sum = free_count = splat(0.0)
    ceiling = floor = splat(_BARRED)
    for block in blocks:
        at = own + block
        for lane in range(LANES):
            table.beta32[np.uintp(at + lane)] = table.beta[np.uintp(at + lane)]
        slope, rise, fall = load(table.gradient, at), load(table.rise_bar, at), load(table.fall_bar, at)
        free = if_above(splat(0.0), rise + fall, splat(0.0), splat(1.0))
        free_sum, free_count = multiply_add(free, slope, free_sum), free_count + free
        ceiling, floor = larger(slope + rise, ceiling), larger(fall - slope, floor)
    count = total(free_count)
    bias = total(free_sum) / count if count > 0 else (largest(ceiling) - largest(floor)) / 2
    for place in range(len(rows)):
        sums, row = splat(0.0), rows[place] * size
        for block in blocks:
            sums = multiply_add(load(table.beta32, own + block), load(matrix, row + block), sums)
        decisions[place] = bias - total(sums)
