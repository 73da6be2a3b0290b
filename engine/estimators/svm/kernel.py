"""The matrix that all folds of one candidate share, built a strip of LANES rows at a time.

An SVM does not change when a constant is added to its kernel, so the matrix holds `offset - K`. For the
linear kernel that is half the squared distance. Distances are summed from differences, not from a matrix
product, whose cancellation float32 could not bear. All arrays are flat; `size` is a row's padded length.
"""

import math
from typing import Any

import numpy as np

from .simd import (
    LANES,
    compiled,
    load,
    load_splat,
    multiply_add,
    power_of_two,
    rounded,
    smaller,
    splat,
    store,
    zip_high,
    zip_low,
)

_TILE = LANES * LANES
_ROUNDS = LANES.bit_length() - 1
_LOG2_E = 1 / math.log(2)
_LN_2 = math.log(2)
_FARTHEST = 60.0  # exp(-60) counts as nothing, yet keeps products clear of slow subnormal numbers
SCRATCH = 2 * _TILE


@compiled
def pack_columns(panels: np.ndarray, columns: np.ndarray, strips: int, packed: np.ndarray) -> None:
    """Copy the chosen columns. Both arrays are strips x columns x LANES."""
    width = len(panels) // strips
    for strip in range(strips):
        for place in range(len(columns)):
            values = load(panels, strip * width + columns[place] * LANES)
            store(packed, (strip * len(columns) + place) * LANES, values)


@compiled
def _add_square(sums: Any, across: Any, packed: np.ndarray, at: int) -> Any:
    difference = across - load_splat(packed, at)
    return multiply_add(difference, difference, sums)


@compiled
def fill_distances(packed: np.ndarray, columns: int, strip: int, size: int, squared: np.ndarray) -> None:
    """One strip's squared distances, up to the diagonal. Eight sums at a time keep the multipliers busy."""
    width = columns * LANES
    for other in range(strip + 1):
        for row in range(0, LANES, 8):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0.0)
            for column in range(columns):
                across = load(packed, other * width + column * LANES)
                at = strip * width + column * LANES + row
                s0 = _add_square(s0, across, packed, at)
                s1 = _add_square(s1, across, packed, at + 1)
                s2 = _add_square(s2, across, packed, at + 2)
                s3 = _add_square(s3, across, packed, at + 3)
                s4 = _add_square(s4, across, packed, at + 4)
                s5 = _add_square(s5, across, packed, at + 5)
                s6 = _add_square(s6, across, packed, at + 6)
                s7 = _add_square(s7, across, packed, at + 7)
            at = (strip * LANES + row) * size + other * LANES
            store(squared, at, s0)
            store(squared, at + size, s1)
            store(squared, at + 2 * size, s2)
            store(squared, at + 3 * size, s3)
            store(squared, at + 4 * size, s4)
            store(squared, at + 5 * size, s5)
            store(squared, at + 6 * size, s6)
            store(squared, at + 7 * size, s7)


@compiled
def _offset_minus_exp(offset: Any, exponent: Any) -> Any:
    """offset - exp(-exponent), to full precision even where the two nearly cancel."""
    exponent = smaller(exponent, splat(_FARTHEST))
    whole = rounded(exponent * splat(-_LOG2_E))
    rest = multiply_add(whole, splat(-_LN_2), splat(0.0) - exponent)
    series = multiply_add(splat(1 / 5040), rest, splat(1 / 720))
    series = multiply_add(series, rest, splat(1 / 120))
    series = multiply_add(series, rest, splat(1 / 24))
    series = multiply_add(series, rest, splat(1 / 6))
    series = multiply_add(series, rest, splat(1 / 2))
    series = multiply_add(series, rest, splat(1.0))
    scale = power_of_two(whole)
    return (offset - scale) - scale * (series * rest)


@compiled
def fill_kernel(
    squared: np.ndarray,
    gamma: float,
    offset: float,
    strip: int,
    size: int,
    matrix: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Turn one strip's distances into kernel values and mirror them. Gamma 0 stands for the linear kernel."""
    for other in range(strip + 1):
        for row in range(LANES):
            at = (strip * LANES + row) * size + other * LANES
            if gamma > 0:
                values = _offset_minus_exp(splat(offset), load(squared, at) * splat(gamma))
            else:
                values = load(squared, at) * splat(0.5)
            store(matrix, at, values)
            store(scratch, row * LANES, values)
        if other == strip:
            break
        source, target = 0, _TILE
        for _ in range(_ROUNDS):  # zipping the two halves log2(LANES) times transposes a tile
            for row in range(LANES // 2):
                upper = load(scratch, source + row * LANES)
                lower = load(scratch, source + row * LANES + _TILE // 2)
                store(scratch, target + 2 * row * LANES, zip_low(upper, lower))
                store(scratch, target + (2 * row + 1) * LANES, zip_high(upper, lower))
            source, target = target, source
        for row in range(LANES):
            store(matrix, (other * LANES + row) * size + strip * LANES, load(scratch, source + row * LANES))
