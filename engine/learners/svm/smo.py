"""Sequential minimal optimisation with second-order pair selection (Fan, Chen and Lin, 2005).

One duel is one pair of classes in one fold. It is solved in place on the shared matrix: rows that take no
part have a box of zero. `blocks` lists where the vectors that cover the two classes start. With beta = y *
alpha, the gradient is y - K beta, and each step moves weight from one row to another.
"""

from typing import Any, NamedTuple

import numpy as np

from .simd import (
    LANES,
    aligned_zeros,
    compiled,
    if_above,
    lane_numbers,
    larger,
    largest,
    load,
    load_splat,
    multiply_add,
    splat,
    store,
    total,
)

_BARRED = -1e30
_FLATTEST = 1e-12  # stands in for the zero curvature between two equal rows


class Duel(NamedTuple):
    """The solver's state, one value per padded row."""

    gradient: np.ndarray
    rise_bar: np.ndarray  # 0 where beta may rise, otherwise _BARRED
    fall_bar: np.ndarray
    beta32: np.ndarray
    beta: np.ndarray  # float64 like the bounds, so that small steps on a large C are not lost
    low: np.ndarray
    high: np.ndarray


def new_duel(size: int) -> Duel:
    return Duel(*aligned_zeros(4, size), *np.zeros((3, size)))


@compiled
def start_duel(
    duel: Duel, blocks: np.ndarray, y: np.ndarray, weights: np.ndarray, C: float, first: int, second: int
) -> None:
    gradient, rise_bar, fall_bar, _, beta, low, high = duel
    for block in blocks:
        for lane in range(LANES):
            row = np.uintp(block + lane)
            above = C * weights[row] if y[row] == first else 0.0
            below = C * weights[row] if y[row] == second else 0.0
            gradient[row] = 1.0 if y[row] == first else -1.0
            rise_bar[row] = 0.0 if above > 0 else _BARRED
            fall_bar[row] = 0.0 if below > 0 else _BARRED
            beta[row], low[row], high[row] = 0.0, -below, above


@compiled
def _winner(best: Any, blocks: Any) -> tuple[float, int]:
    """The largest value and its row, from each lane's best value and the block that it was in."""
    top = largest(best)
    return top, int(largest(if_above(splat(top), best, splat(0.0), blocks + lane_numbers())))


@compiled
def solve_duel(
    duel: Duel, blocks: np.ndarray, starts: np.ndarray, matrix: np.ndarray, tolerance: float, steps: int
) -> int:
    """Take at most `steps` steps and say how many it took. `starts` is `blocks` as float32."""
    gradient, rise_bar, fall_bar, _, beta, low, high = duel
    size = len(gradient)
    diagonal = matrix[0]
    i, j, step = 0, 0, 0.0
    for taken in range(steps + 1):
        best, where, moved = splat(_BARRED), splat(0.0), splat(step)
        for place in range(len(blocks)):
            at = blocks[place]
            change = load(matrix, i * size + at) - load(matrix, j * size + at)
            slope = multiply_add(moved, change, load(gradient, at))
            store(gradient, at, slope)
            slope = slope + load(rise_bar, at)
            where = if_above(slope, best, load_splat(starts, place), where)
            best = larger(slope, best)
        if taken == steps:
            break
        top, i = _winner(best, where)

        best, where, widest = splat(0.0), splat(0.0), splat(0.0)
        for place in range(len(blocks)):
            at = blocks[place]
            gap = larger(splat(top) - load(gradient, at) + load(fall_bar, at), splat(0.0))
            gain = gap * gap / larger(load(matrix, i * size + at) - splat(diagonal), splat(_FLATTEST))
            where = if_above(gain, best, load_splat(starts, place), where)
            best = larger(gain, best)
            widest = larger(gap, widest)
        if largest(widest) < tolerance:
            return taken
        j = _winner(best, where)[1]

        rising, falling = np.uintp(i), np.uintp(j)
        curvature = 2 * max(matrix[np.uintp(i * size + j)] - diagonal, _FLATTEST)
        headroom, legroom = high[rising] - beta[rising], beta[falling] - low[falling]
        step = min((top - gradient[falling]) / curvature, min(headroom, legroom))
        beta[rising] = high[rising] if step == headroom else beta[rising] + step
        beta[falling] = low[falling] if step == legroom else beta[falling] - step
        rise_bar[rising] = _BARRED if step == headroom else 0.0
        fall_bar[falling] = _BARRED if step == legroom else 0.0
        fall_bar[rising] = rise_bar[falling] = 0.0
    return steps


@compiled
def finish_duel(
    duel: Duel, blocks: np.ndarray, matrix: np.ndarray, rows: np.ndarray, decisions: np.ndarray
) -> None:
    """The decision values of `rows`, positive for the first class, with the bias that libsvm would choose."""
    gradient, rise_bar, fall_bar, beta32, beta, _, _ = duel
    free_sum = free_count = splat(0.0)
    ceiling = floor = splat(_BARRED)
    for block in blocks:
        for lane in range(LANES):
            beta32[np.uintp(block + lane)] = beta[np.uintp(block + lane)]
        slope, rise, fall = load(gradient, block), load(rise_bar, block), load(fall_bar, block)
        free = if_above(splat(0.0), rise + fall, splat(0.0), splat(1.0))
        free_sum, free_count = multiply_add(free, slope, free_sum), free_count + free
        ceiling, floor = larger(slope + rise, ceiling), larger(fall - slope, floor)
    count = total(free_count)
    bias = total(free_sum) / count if count > 0 else (largest(ceiling) - largest(floor)) / 2
    for place in range(len(rows)):
        sums = splat(0.0)
        for block in blocks:
            sums = multiply_add(load(beta32, block), load(matrix, rows[place] * len(beta) + block), sums)
        decisions[place] = bias - total(sums)
