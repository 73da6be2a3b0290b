"""A short row of numbers for each signal, to tell which are alike. No method or setting changes it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from .dataset import Sample
from .recording import Recording
from .spectrum import Spectrum
from .sweep import Scan, decibels
from .thinning import thinned

_MAX_SECONDS, _WINDOW = 40.0, 2.0
_BAND_EDGES = np.array([0.5, 2, 4, 6, 7, 8, 9, 10, 11, 12, 13, 15, 18, 21, 25, 30, 35, 40, 45])  # Hz
_MAX_CHANNELS = 32
_POINTS = 128
_ROWS_AT_ONCE = 1000

Parts = Mapping[str, np.ndarray]  # by channel, all of one length


def signatures(samples: Sequence[Sample], monitor: Monitor) -> np.ndarray:
    """Samples x numbers, with NaN for what a sample lacks."""
    first = samples[0].content
    if isinstance(first, Spectrum):
        return _spectra([sample.content for sample in samples], monitor)
    if not isinstance(first, Recording | Scan):
        return np.empty((len(samples), 0))
    measure: Callable[..., Parts] = _band_powers if isinstance(first, Recording) else _magnitudes
    parts = []
    for at, sample in enumerate(samples):
        monitor.progress(at / len(samples), "Looking for groups")
        try:
            parts.append(sample.cached("signature", partial(measure, sample.content)))
        except InputError, OSError:  # training says what is wrong with it
            parts.append({})
    names = [name for name, _ in Counter(name for own in parts for name in own).most_common(_MAX_CHANNELS)]
    blank = np.full(max((len(row) for own in parts for row in own.values()), default=0), np.nan)
    return np.array([np.ravel([own.get(name, blank) for name in names]) for own in parts])


def _band_powers(recording: Recording) -> Parts:
    """The logarithm of power in narrow bands, in the middle of the recording."""
    places = recording.eeg_channels()[:_MAX_CHANNELS]
    channels, start = [recording.channels[at] for at in places], (recording.duration - _MAX_SECONDS) / 2
    signals, parts = recording.read(places, start, max(start, 0) + _MAX_SECONDS) if places else [], {}
    for channel, values in zip(channels, signals, strict=True):
        if (length := min(round(_WINDOW * channel.rate), len(values))) < 4:
            continue
        windows = np.nan_to_num(values[: len(values) // length * length]).reshape(-1, length)
        windows = (windows - windows.mean(axis=1, keepdims=True)) * np.hanning(length)
        spectra = np.abs(np.fft.rfft(windows)) ** 2 / (length * channel.rate)
        edges = np.minimum(np.round(_BAND_EDGES * length / channel.rate).astype(int), spectra.shape[1] - 1)
        # Averaging logarithms keeps a blink from deciding.
        power = np.log(np.add.reduceat(spectra, edges, axis=1)[:, :-1] + 1e-12).mean(axis=0)
        parts[(channel.electrode or channel.name) if len(places) > 1 else ""] = power
    return parts


def _magnitudes(scan: Scan) -> Parts:
    sweeps = thinned(sorted(scan.sweeps, key=lambda sweep: sweep.name), _MAX_CHANNELS)
    return {
        sweep.name: _binned(sweep.frequency, decibels(sweep.values)[None], *sweep.frequency[[0, -1]])[0]
        for sweep in sweeps
    }


def _spectra(spectra: Sequence[Spectrum], monitor: Monitor) -> np.ndarray:
    """Their shapes and slopes on the usual range, whatever their strength."""
    axes = [each.axis if each.shifts is None else each.shifts for each in spectra]
    low, high = np.median([(axis[0], axis[-1]) for axis in axes], axis=0)
    sharing: dict[int, list[int]] = {}
    for at, axis in enumerate(axes):
        sharing.setdefault(id(axis), []).append(at)
    X = np.empty((len(spectra), _POINTS))
    for places in sharing.values():
        for start in range(0, len(places), _ROWS_AT_ONCE):
            monitor.check()
            own = places[start : start + _ROWS_AT_ONCE]
            X[own] = _binned(axes[own[0]], np.array([spectra[at].values for at in own], float), low, high)
    with np.errstate(all="ignore"):
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    return np.hstack([X, np.diff(X)])


def _binned(axis: np.ndarray, rows: np.ndarray, low: float, high: float) -> np.ndarray:
    """Means over equal stretches, or the nearest value where a stretch has none."""
    edges = np.searchsorted(axis, np.linspace(low, high, _POINTS + 1)).clip(max=len(axis) - 1)
    sums = np.add.reduceat(np.where(np.isfinite(rows), rows, 0), edges, axis=1)[:, :-1]
    return sums / np.maximum(np.diff(edges), 1)
