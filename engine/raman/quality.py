"""Noise, cosmic rays, and spectra that hold nothing to judge."""

from functools import lru_cache

import numpy as np

from ..base.errors import CannotJudgeError
from ..data.axes import check_cover, mean_step, resample
from ..data.spectrum import PIXEL, SHIFT, Spectrum

BLANK = "It holds only noise and background, like a blank: no band stands out."

# The median of |2 y[i] - y[i-1] - y[i+1]| in white noise of unit variance.
_MEDIAN_BEND = 0.6745 * 6**0.5
_SPIKE_SIGMAS = 7.0
_SPIKE_SHOULDER = 0.12  # of its height; the shoulders of a real band stand higher
_NARROWEST_BAND = 5.0  # cm⁻¹
_WIDEST_RAY = 7.5  # cm⁻¹
_NEIGHBOURS = 16
_BIN = 8
_BLANK_DEGREE = 8
_MAX_MISSING = 0.1
_COARSEST_STEP = 8.0  # cm⁻¹; about the width of a narrow band


def noise_level(X: np.ndarray) -> np.ndarray:
    """The standard deviation of each row's point-to-point noise."""
    bends = np.abs(np.diff(X, 2, axis=-1))
    middle = bends.shape[-1] // 2
    return np.partition(bends, middle, axis=-1)[..., middle] / _MEDIAN_BEND


def binned(X: np.ndarray, width: int) -> np.ndarray:
    """The means of each `width` points of the rows."""
    stop = X.shape[1] // width * width
    return sum((X[:, offset:stop:width] for offset in range(1, width)), X[:, :stop:width]) / width


def remove_spikes(values: np.ndarray, step: float) -> np.ndarray:
    """Bridge rises of one or two points that have no shoulders. `step` is the axis's, in cm⁻¹."""
    if len(values) <= 2 * _NEIGHBOURS + 2:
        return values
    rises = np.diff(values)
    floor = 0.7 * _SPIKE_SIGMAS * noise_level(values)
    starts = np.flatnonzero(rises[:-2] > floor) + 1
    starts = starts[np.minimum(rises[starts], rises[starts + 1]) < -floor]
    if not len(starts):
        return values
    cleaned = values.copy()
    first = np.clip(starts - _NEIGHBOURS, 0, len(values) - 2 * _NEIGHBOURS - 1)
    noise = noise_level(values[first[:, None] + np.arange(2 * _NEIGHBOURS + 1)])
    for width in range(1, min(2, int(_NARROWEST_BAND / step)) + 1):
        left, right = values[starts - 1], values[starts + width]
        flanks = (left + right) / 2
        height = np.maximum(values[starts], values[starts + width - 1]) - np.maximum(left, right)
        outer_left, outer_right = values.take([starts - 3, starts + width + 2], mode="clip")
        shoulder = np.maximum(left - outer_left, right - outer_right)
        found = (height > _SPIKE_SIGMAS * noise) & (shoulder < _SPIKE_SHOULDER * height)
        for offset in range(width):
            cleaned[starts[found] + offset] = flanks[found]
    return cleaned


def wide_spikes(residual: np.ndarray, expected: np.ndarray, step: float) -> np.ndarray:
    """The cosmic rays in what is left after taking the `expected` spectra away, both in units of the noise.

    These can be a few points wide. Beside a tall expected band, a narrow excess is more likely that band.
    """
    from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

    window = 2 * min(int(_WIDEST_RAY / step), 4) + 1
    excess = residual - median_filter(residual, size=(1, window), mode="mirror")
    relief = maximum_filter1d(expected, window, axis=1) - minimum_filter1d(expected, window, axis=1)
    noise = np.maximum(noise_level(residual), 1e-9)[:, None]
    found = excess > np.maximum(_SPIKE_SIGMAS * noise, 2 * relief)
    return np.where(maximum_filter1d(found, 3, axis=1) & (excess > 0), excess, 0.0)


def defect(values: np.ndarray, needs_bands: bool = True) -> str | None:
    """Why these intensities cannot be judged. A blank is sound unless the model `needs_bands`."""
    top = values.max()
    if top == values.min():
        return "It is a flat line: the spectrum is empty."
    at_top = values == top
    if np.count_nonzero(at_top[1:] & at_top[:-1]) >= 3:
        return "The detector was saturated: its peaks are cut off. Measure it with a shorter exposure."
    return BLANK if needs_bands and is_blank(values) else None


def is_blank(values: np.ndarray, degree: int = _BLANK_DEGREE) -> bool:
    """Whether only noise is left over a polynomial background."""
    bins = len(values) // _BIN
    if bins < _BIN:
        return False
    trends = polynomials(bins * _BIN)[:, : degree + 1]
    rest = values[: bins * _BIN] - trends @ (values[: bins * _BIN] @ trends)
    means = rest.reshape(bins, _BIN).mean(axis=1)
    # In pure noise the bins differ no more than the points within them predict.
    between = means @ means / bins
    within = (rest @ rest / len(rest) - between) / (_BIN - 1)
    if between > (1.2 + 6 / bins**0.5) * within:
        return False
    return np.convolve(rest, np.ones(3) / 3**0.5, "valid").max() < 6 * rest.std()


@lru_cache(maxsize=8)
def polynomials(points: int) -> np.ndarray:
    """Orthonormal columns of rising degree; fewer for few points."""
    count = min(_BLANK_DEGREE, points // 40) + 1
    return np.linalg.qr(np.vander(np.linspace(-1, 1, points), count, increasing=True))[0]


def on_axis(spectrum: Spectrum, axis: np.ndarray, despike: bool, needs_bands: bool) -> np.ndarray:
    """A sound spectrum's intensities at these shifts; `CannotJudgeError` for any other."""
    if spectrum.shifts is None:
        raise CannotJudgeError(
            "Its axis counts pixels, not Raman shift. Calibrate it first."
            if spectrum.unit == PIXEL
            else "Its axis is in nm and the laser is not known. Give the laser's wavelength."
        )
    shifts = spectrum.shifts
    low, high = np.searchsorted(shifts, (axis[0], axis[-1]))
    inside = slice(max(low - 1, 0), high + 1)
    values = spectrum.values[inside].astype(np.float64)
    if len(values) < 3 or shifts[0] > axis[2] or shifts[-1] < axis[-3]:
        check_cover(shifts, axis, SHIFT, _COARSEST_STEP)
    shifts, missing = shifts[inside], np.isnan(values)
    if missing.any():
        if missing.mean() > _MAX_MISSING:
            raise CannotJudgeError(f"{missing.mean():.0%} of its intensities are missing.")
        values = np.interp(shifts, shifts[~missing], values[~missing])
    if despike:
        values = remove_spikes(values, mean_step(shifts))
    if reason := defect(values, needs_bands):
        raise CannotJudgeError(reason)
    return resample(shifts, values, axis, SHIFT, _COARSEST_STEP)
