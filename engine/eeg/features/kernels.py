"""The loops over samples that NumPy would need many passes for. Every input is rows x samples."""

import numpy as np
from numba import njit

# All the liberties that let sums be vectorised, but none that assume away NaN.
_FAST = {"reassoc", "contract", "arcp", "nsz"}
_TINY = 1e-12
_TAPS = 8

SHAPE_MEASURES = 7
ORDER_LAGS = (1, 2, 4, 8)


@njit(cache=True, nogil=True, fastmath=_FAST)
def detrend(
    rows: np.ndarray, lows: np.ndarray, highs: np.ndarray, out: np.ndarray, facts: np.ndarray
) -> None:
    """Take each row's straight line away, and note in `facts` what its quality is judged by.

    They are: the mean absolute value left, the share of samples at the row's two extremes, the
    share of its sixteenths that are constant, and its larger correlation with itself one or two samples on.
    """
    length = rows.shape[1]
    middle = (length - 1) / 2
    part = max(length // 16, 1)
    for index in range(len(rows)):
        row, result = rows[index], out[index]
        total = moment = 0.0
        for at in range(length):
            total += row[at]
            moment += row[at] * (at - middle)
        if not np.isfinite(total):
            result[:] = 0
            facts[index] = np.nan
            continue
        mean, slope = total / length, moment * 12 / (length * (length * length - 1.0))
        size = 0.0
        for at in range(length):
            result[at] = row[at] - mean - slope * (at - middle)
            size += abs(result[at])
        low, high = lows[index], highs[index]
        extreme = 0
        for at in range(length):
            extreme += (row[at] == low) | (row[at] == high)
        still = 0
        for first in range(0, length - part + 1, part):
            piece = row[first : first + part]
            changes = 0
            for at in range(part):
                changes += piece[at] != piece[0]
            still += changes == 0
        power = near = far = np.float32(0)
        next_one, next_two = result[1:], result[2:]
        for at in range(length - 2):
            power += result[at] * result[at]
            near += result[at] * next_one[at]
            far += result[at] * next_two[at]
        facts[index, 3] = max(abs(near), abs(far)) / (power + _TINY)
        facts[index, 0] = size / length
        facts[index, 1] = (extreme - 2) / length
        facts[index, 2] = still / (length // part)


@njit(cache=True, nogil=True, fastmath=_FAST)
def shapes(rows: np.ndarray, margin: int, block: int, out: np.ndarray) -> None:
    """Of each row without its margins: mean absolute value and line length, both over the root mean square;
    kurtosis; skewness; the skewness and kurtosis of its slope; and how much its power varies between blocks.
    """
    length = rows.shape[1] - 2 * margin - 1
    blocks = max(length // block, 1)
    for index in range(len(rows)):
        row = rows[index, margin:]
        later = rows[index, margin + 1 :]
        size = second = third = fourth = np.float32(0)
        line = slope2 = slope3 = slope4 = np.float32(0)
        for at in range(length):
            value = row[at]
            square = value * value
            size += abs(value)
            second += square
            third += square * value
            fourth += square * square
            slope = later[at] - value
            square = slope * slope
            line += abs(slope)
            slope2 += square
            slope3 += square * slope
            slope4 += square * square
        power, slope_power = second / length + _TINY, slope2 / length + _TINY
        roots = squares = 0.0
        for number in range(blocks):
            piece = row[number * block : (number + 1) * block]
            energy = np.float32(0)
            for at in range(len(piece)):
                energy += piece[at] * piece[at]
            roots += np.sqrt(energy)
            squares += energy
        out[index, 0] = size / length / np.sqrt(power)
        out[index, 1] = line / length / np.sqrt(power)
        out[index, 2] = fourth / length / (power * power)
        out[index, 3] = third / length / (power * np.sqrt(power))
        out[index, 4] = slope3 / length / (slope_power * np.sqrt(slope_power))
        out[index, 5] = slope4 / length / (slope_power * slope_power)
        out[index, 6] = np.sqrt(max(squares * blocks / (roots * roots + _TINY) - 1, 0.0))


@njit(cache=True, nogil=True, fastmath=_FAST)
def order_counts(rows: np.ndarray, margin: int, out: np.ndarray) -> None:
    """For each lag, how often three values that far apart stand in each of their six orders."""
    for index in range(len(rows)):
        for number, lag in enumerate(ORDER_LAGS):
            first, second, third = (
                rows[index, margin:],
                rows[index, margin + lag :],
                rows[index, margin + 2 * lag :],
            )
            length = len(third) - margin
            rises = rises_next = rises_twice = peaks_higher = dips_higher = 0
            for at in range(length):
                up, up_next, higher = second[at] > first[at], third[at] > second[at], third[at] > first[at]
                rises += up
                rises_next += up_next
                rises_twice += up & up_next
                peaks_higher += up & (not up_next) & higher
                dips_higher += (not up) & up_next & higher
            counts = out[index, number]
            counts[0], counts[1], counts[2] = rises_twice, peaks_higher, dips_higher
            counts[3] = rises - rises_twice - peaks_higher
            counts[4] = rises_next - rises_twice - dips_higher
            counts[5] = length - rises - rises_next + rises_twice


@njit(cache=True, nogil=True, fastmath=_FAST)
def wavelet_bands(rows: np.ndarray, filters: np.ndarray, edges: np.ndarray, out: np.ndarray) -> None:
    """What `pywt.wavedec` gives with mirrored ends, finest band first, for its low and high filter of 8 taps."""
    low, high = filters[0, ::-1].copy(), filters[1, ::-1].copy()
    # With even and odd samples apart, each tap runs over neighbours in memory.
    room = rows.shape[1] + 2 * _TAPS
    smooth, even, odd = np.empty(room), np.empty(room), np.empty(room)
    for index in range(len(rows)):
        signal = rows[index]
        for level in range(len(edges) - 2):
            detail = out[index, edges[level] : edges[level + 1]]
            length, lead = len(signal), _TAPS // 2 - 1
            inner_even, inner_odd = even[lead:], odd[lead:]
            for at in range(length // 2):
                inner_even[at], inner_odd[at] = signal[2 * at], signal[2 * at + 1]
            for first, last in ((-lead, 0), (length // 2, len(detail))):
                for at in range(first, last):
                    even[lead + at] = signal[_mirrored(2 * at, length)]
                    odd[lead + at] = signal[_mirrored(2 * at + 1, length)]
            signal = smooth[: len(detail)]
            for taps, band in ((low, signal), (high, detail)):
                a, b, c, d, e, f, g, h = taps
                for at in range(len(band)):
                    from_even = a * even[at] + c * even[at + 1] + e * even[at + 2] + g * even[at + 3]
                    band[at] = from_even + b * odd[at] + d * odd[at + 1] + f * odd[at + 2] + h * odd[at + 3]
        out[index, edges[-2] :] = signal


@njit(cache=True, nogil=True)
def _mirrored(at: int, length: int) -> int:
    while not 0 <= at < length:
        at = -1 - at if at < 0 else 2 * length - 1 - at
    return at


@njit(cache=True, nogil=True, fastmath=_FAST)
def band_summaries(rows: np.ndarray, logs: np.ndarray, edges: np.ndarray, out: np.ndarray) -> None:
    """Between each two edges: energy, variance, waveform length, and the entropy of the energy's shares.

    `logs` are the logarithms of the squared values, which NumPy takes faster.
    """
    for index in range(len(rows)):
        for number in range(len(edges) - 1):
            first, last = edges[number], edges[number + 1]
            band, later, own_logs = (
                rows[index, first:last],
                rows[index, first + 1 : last],
                logs[index, first:last],
            )
            total = energy = weighed = spread = line = 0.0
            for at in range(len(band)):
                total += band[at]
                energy += band[at] * band[at]
                weighed += band[at] * band[at] * own_logs[at]
            mean = total / len(band)
            for at in range(len(band)):
                spread += (band[at] - mean) ** 2
            for at in range(len(later)):
                line += abs(later[at] - band[at])
            summary = out[index, number]
            summary[0], summary[1], summary[2] = energy, spread / len(band), line
            summary[3] = np.log(energy) - weighed / energy if energy > 0 else 0.0
