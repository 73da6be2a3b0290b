"""Moving spectra along their axis until their bands meet, since no two instruments are calibrated alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.axes import distinct_axes, mean_step, same_axis
from ..data.rows import Transform
from ..data.spectrum import Spectrum
from ..data.thinning import spread_places

# In cm⁻¹. One band of acetonitrile lies up to 6 apart on five instruments.
_MAX_SHIFT = 6.0
_BLUR = 4.0  # half the width of a narrow band
_TRIED_SHIFTS = np.linspace(-_MAX_SHIFT, _MAX_SHIFT, 25)
_MAX_FITTED_ROWS = 500
_MIN_RANGE = 20 * _MAX_SHIFT  # or the ends that are lost would be over a tenth of it
_TAPS = 4  # points on each side of a Lanczos window


class Alignment(Transform):
    """Shifts each spectrum to where its slope best matches the training spectra's mean slope."""

    axis: np.ndarray
    slope: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        return _shifted(X, self.axis, self.shifts(X))

    def shifts(self, X: np.ndarray) -> np.ndarray:
        """In cm⁻¹: how much higher each row's bands lie than the mean's."""
        moved = _shifted(np.tile(self.slope, (len(_TRIED_SHIFTS), 1)), self.axis, -_TRIED_SHIFTS)
        match = _slopes(X, self.axis) @ _unit_length(moved).T
        best = np.clip(match.argmax(axis=1), 1, len(_TRIED_SHIFTS) - 2)
        before, top, after = (match[np.arange(len(X)), best + offset] for offset in (-1, 0, 1))
        vertex = (after - before) / (2 * np.maximum(2 * top - before - after, 1e-12))
        return _TRIED_SHIFTS[best] + np.clip(vertex, -1, 1) * mean_step(_TRIED_SHIFTS)

    def describe(self) -> str:
        return "aligned"


@dataclass(frozen=True, eq=False)
class Align:
    """The step that learns an `Alignment`."""

    axis: np.ndarray

    def fit(self, x: np.ndarray, y: np.ndarray, groups: np.ndarray, /) -> Alignment:
        x = x[spread_places(len(x), _MAX_FITTED_ROWS)]
        # The first mean has every instrument's bands side by side. The second is sharp.
        rough = Alignment(axis=self.axis, slope=_slopes(x, self.axis).mean(axis=0))
        return rough.replace(slope=_slopes(rough.transform(x), self.axis).mean(axis=0))


def alignment_for(spectra: Sequence[Spectrum], axis: np.ndarray) -> tuple[Align, ...]:
    """Nothing for spectra of one calibration, where a band that moves is a finding."""
    first, *others = distinct_axes(each.shifts for each in spectra if each.shifts is not None)
    differ = (
        not all(same_axis(first, other) for other in others)
        or len({each.instrument for each in spectra} - {""}) > 1
        or len({each.laser for each in spectra} - {None}) > 1
    )
    return (Align(axis),) if differ and axis[-1] - axis[0] >= _MIN_RANGE else ()


def _slopes(X: np.ndarray, axis: np.ndarray) -> np.ndarray:
    from scipy.ndimage import gaussian_filter1d

    slopes = gaussian_filter1d(X, max(_BLUR / mean_step(axis), 1.0), order=1, mode="nearest")
    # The ends bend under every filter, and would hold the spectrum in place.
    from_end = np.minimum(axis - axis[0], axis[-1] - axis)
    taper = np.clip(from_end / (2 * _MAX_SHIFT) - 1, 0, 1)
    return _unit_length((slopes - slopes.mean(axis=1, keepdims=True)) * taper)


def _unit_length(X: np.ndarray) -> np.ndarray:
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300)


def _shifted(X: np.ndarray, axis: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Each row read at `axis` plus its shift.

    The result must not show how far a row moved. So the ends, which only some rows reach, repeat the last point
    that all do, and the interpolation is one that hardly smooths the noise.
    """
    inner = np.clip(axis, axis[0] + _MAX_SHIFT, axis[-1] - _MAX_SHIFT)
    places = np.interp(inner + shifts[:, None], axis, np.arange(len(axis)))
    below = np.floor(places).astype(np.intp)
    total, weights = np.zeros(X.shape), np.zeros(X.shape)
    for offset in range(1 - _TAPS, _TAPS + 1):
        distance = (places - below - offset).astype(np.float32)
        weight = np.sinc(distance) * np.sinc(distance / _TAPS)
        total += weight * np.take_along_axis(X, np.clip(below + offset, 0, len(axis) - 1), axis=1)
        weights += weight
    return total / weights
