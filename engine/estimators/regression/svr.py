"""Support vector regression on a given kernel, by sequential minimal optimisation."""

import numpy as np
from numba import njit

_MIN_CURVATURE = 1e-12  # libsvm's, for two equal rows


@njit(cache=True, nogil=True, error_model="numpy")
def solve_svr(
    kernel: np.ndarray, y: np.ndarray, C: float, epsilon: float, tolerance: float, max_steps: int
) -> tuple[np.ndarray, float]:
    """The coefficient of each row, and the intercept. The kernel's diagonal must be 1.

    Each step moves weight between two rows, picked as libsvm picks them (Fan, Chen and Lin, 2005). A row has one
    signed coefficient in place of libsvm's two, so a step also ends where that passes 0.
    """
    count = len(y)
    beta, errors, gains = np.zeros(count), -y, np.empty(count)
    # Added to a row's error, the objective's slope as its coefficient rises or falls; infinite at a bound.
    rising, falling = np.full(count, epsilon), np.full(count, -epsilon)
    lowest = highest = 0.0
    for _ in range(max_steps):
        up, lowest, highest = 0, np.inf, -np.inf
        for row in range(count):
            highest = max(highest, errors[row] + falling[row])
            if errors[row] + rising[row] < lowest:
                up, lowest = row, errors[row] + rising[row]
        if highest - lowest < tolerance:
            break
        first = kernel[up]
        for row in range(count):
            gap = max(errors[row] + falling[row] - lowest, 0.0)
            gains[row] = gap * gap / max(1 - first[row], _MIN_CURVATURE)
        down = np.argmax(gains)
        step = min(
            (errors[down] + falling[down] - lowest) / max(2 - 2 * first[down], _MIN_CURVATURE),
            -beta[up] if beta[up] < 0 else C - beta[up],
            beta[down] if beta[down] > 0 else C + beta[down],
        )
        beta[up] += step
        beta[down] -= step
        second, bound = kernel[down], C * (1 - 1e-12)
        for row in range(count):
            errors[row] += step * (first[row] - second[row])
        for row in (up, down):
            rising[row] = np.inf if beta[row] >= bound else (epsilon if beta[row] >= 0 else -epsilon)
            falling[row] = -np.inf if beta[row] <= -bound else (epsilon if beta[row] > 0 else -epsilon)
    return beta, -(lowest + highest) / 2
