"""A sweep in other forms: on another axis, less a reference, as phase, as delay and in time."""

from functools import lru_cache

import numpy as np

from ..base.errors import CannotJudgeError
from ..data.axes import resample, same_axis, stretch_of
from ..data.sweep import Sweep, decibels

GIGA = 1e9

_KAISER_BETA = 6.0  # the "normal" window of instruments: side lobes 44 dB down
_OVERSAMPLING = 4
_MIN_DIRECT_PULSE = 0.1  # of the strongest pulse: 20 dB down, and so well above the window's side lobes
_MIN_ECHO = 4.0  # times the median envelope, which noise alone passes at 1 point in 2**16 (Rayleigh)


def describe_range(frequency: np.ndarray) -> str:
    top = frequency[-1]
    unit, size = ("GHz", 1e9) if top >= 1e9 else ("MHz", 1e6) if top >= 1e6 else ("Hz", 1)
    low, high = (f"{value / size:.6g}" for value in (frequency[0], frequency[-1]))
    return f"{low} to {high} {unit}" if len(frequency) > 1 else f"{low} {unit}"


def values_on(sweep: Sweep, frequency: np.ndarray, fine_enough: float = np.inf) -> np.ndarray:
    """The sweep's delay is taken out while it is resampled, or the curve would cut across its turning phasor."""
    own, values = sweep.frequency, sweep.values
    if shared := stretch_of(own, frequency):
        return values[shared]
    turns = values[1:] * values[:-1].conj()
    rate = np.abs(turns) @ np.angle(turns) / (np.abs(turns) @ np.diff(own) or 1.0)
    steady = values * np.exp(-1j * rate * own) if sweep.has_phase else values
    moved = resample(own / GIGA, steady, frequency / GIGA, "GHz", fine_enough / GIGA)
    return moved * np.exp(1j * rate * frequency) if sweep.has_phase else np.abs(moved)


def subtract(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The complex difference where both have a phase, and otherwise the difference in dB."""
    if np.iscomplexobj(values) and np.iscomplexobj(reference):
        return values - reference
    return 10 ** ((decibels(values) - decibels(reference)) / 20)


def unwrapped_phase(values: np.ndarray) -> np.ndarray:
    """In radians, along the last axis."""
    return np.unwrap(np.angle(values))


def group_delay(frequency: np.ndarray, values: np.ndarray) -> np.ndarray:
    """In seconds."""
    _need_points(frequency)
    return -np.gradient(unwrapped_phase(values), frequency, axis=-1) / (2 * np.pi)


def time_response(frequency: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Seconds, and the envelope of the band-pass impulse response. A lossless line peaks at 1, at its delay."""
    step, windowed = _windowed(frequency, values)
    length = _OVERSAMPLING * len(frequency)
    # A little before zero is shown too, or a short delay would have half of its pulse at the far end.
    lead = length // 16
    envelope = np.roll(np.abs(np.fft.ifft(windowed, length)) * length, lead, axis=-1)
    return (np.arange(length) - lead) / (length * step), envelope


def echoes(frequency: np.ndarray, values: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, when the centre of its energy arrives, and the envelope at `offsets` seconds from then."""
    step, windowed = _windowed(frequency, values)
    turn = np.angle((windowed[:, 1:] * windowed[:, :-1].conj()).sum(axis=1))
    arrival = -turn / (2 * np.pi * step)
    points = np.arange(len(frequency))
    centred = windowed * np.exp(-1j * turn[:, None] * points)
    return arrival, np.abs(centred @ np.exp(2j * np.pi * step * np.outer(points, offsets)))


def echo_delays(frequency: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Rows x 2, in seconds: the delay of the strongest pulse, and of the strongest echo after the first pulse.

    Between two antennas the first pulse is their direct coupling. Later ones are compared as a radar's
    sensitivity time control does it: the echo of a flat target fades as 1 / delay, so it is multiplied by that.
    Where there is no later pulse, the strongest stands in.
    """
    time, envelope = time_response(frequency, values)
    is_peak = (envelope > np.roll(envelope, 1, axis=1)) & (envelope >= np.roll(envelope, -1, axis=1))
    first = (is_peak & (envelope >= _MIN_DIRECT_PULSE * envelope.max(axis=1, keepdims=True))).argmax(axis=1)
    is_echo = is_peak & (time > time[first, None].clip(0))
    is_echo &= envelope > _MIN_ECHO * np.median(envelope, axis=1, keepdims=True)
    strongest = envelope.argmax(axis=1)
    echo = np.where(is_echo.any(axis=1), (is_echo * envelope * time).argmax(axis=1), strongest)
    return np.column_stack([_vertices(time, envelope, at) for at in (strongest, echo)])


def resonances(frequency: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Rows x 2, in Hz: where the magnitude is lowest, and where it is highest."""
    level = decibels(values)
    return np.column_stack([_vertices(frequency, level, at) for at in (level.argmin(1), level.argmax(1))])


def _vertices(axis: np.ndarray, curves: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Where each row's extreme lies between the points, by a parabola through it and its neighbours."""
    around = (at[:, None] + [-1, 0, 1]).astype(np.intp) % len(axis)
    before, middle, after = np.take_along_axis(curves, around, axis=1).T
    bend = before - 2 * middle + after
    inside = (at > 0) & (at < len(axis) - 1) & (bend != 0)
    shift = (before - after) / np.where(inside, 2 * bend, np.inf)
    return np.interp(at + shift, np.arange(len(axis)), axis)


def _windowed(frequency: np.ndarray, values: np.ndarray) -> tuple[float, np.ndarray]:
    """The step of an even axis, and the tapered values on it."""
    _need_points(frequency)
    even = np.linspace(frequency[0], frequency[-1], len(frequency))
    if not same_axis(frequency, even):
        # Saved models rest on these features, so this stays linear.
        polar = np.array([np.abs(values), unwrapped_phase(values)])
        level, phase = np.apply_along_axis(lambda row: np.interp(even, frequency, row), -1, polar)
        values = level * np.exp(1j * phase)
    return float(even[1] - even[0]), values * _taper(len(even))


@lru_cache(maxsize=8)
def _taper(points: int) -> np.ndarray:
    window = np.kaiser(points, _KAISER_BETA)
    return window / window.sum()


def _need_points(frequency: np.ndarray) -> None:
    if len(frequency) < 2:
        raise CannotJudgeError("It has only one frequency.")
