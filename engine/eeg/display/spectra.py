"""The spectrogram and power spectrum of one trace, over a page or a whole day, in bounded memory."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...base.monitor import Monitor
from ...data.recording import Recording
from .montages import Trace, read_traces

_HIGHEST = 70.0  # Hz
_SAMPLES_AT_ONCE = 2_000_000
_MAX_COLUMNS = 600
_MIN_SAMPLES = 8


@dataclass(frozen=True, eq=False)
class Spectrogram:
    start: float  # the left edge of the first column
    stop: float
    hertz: np.ndarray
    power: np.ndarray  # columns x frequencies, in unit²/Hz; NaN in gaps

    def mean(self) -> np.ndarray:
        """Welch's power spectrum."""
        whole = self.power[np.isfinite(self.power[:, 0])]
        return whole.mean(axis=0) if len(whole) else self.power[0]


def periodograms(windows: np.ndarray, rate: float, size: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and the one-sided power density along the last axis, with a Hann taper and no mean."""
    count = windows.shape[-1]
    taper = np.hanning(count + 1)[:-1]
    spectrum = np.fft.rfft((windows - windows.mean(axis=-1, keepdims=True)) * taper, size)
    power = (spectrum.real**2 + spectrum.imag**2) * (2 / (rate * (taper**2).sum()))
    return np.fft.rfftfreq(size or count, 1 / rate), power


def spectrogram(
    recording: Recording, trace: Trace, start: float, stop: float, window: float, monitor: Monitor
) -> Spectrogram | None:
    """Unfiltered. Every sample counts: a long stretch's windows are averaged into columns. None if too short."""
    rate = recording.channels[trace.channel].rate
    first, last = round(max(start, 0) * rate), round(min(stop, recording.duration) * rate)
    size = min(round(window * rate), last - first)
    if size < _MIN_SAMPLES:
        return None
    hop = int(np.clip((last - first) // _MAX_COLUMNS, max(size // 16, 1), size // 2))
    windows = (last - first - size) // hop + 1
    per_column = math.ceil(windows / _MAX_COLUMNS)
    # A short stretch is drawn large, so its frequencies are interpolated.
    transform = size * (4 if per_column == 1 else 1)
    hertz = np.fft.rfftfreq(transform, 1 / rate)
    hertz = hertz[hertz <= _HIGHEST]
    sums = np.zeros((math.ceil(windows / per_column), len(hertz)))
    counts = np.zeros(len(sums))
    at_once = max(_SAMPLES_AT_ONCE // (hop * (4 + len(trace.reference))), 1)
    for done in range(0, windows, at_once):
        monitor.check()
        begin = first + done * hop
        end = begin + (min(at_once, windows - done) - 1) * hop + size
        (values,) = read_traces(recording, [trace], begin / rate, end / rate)
        power = periodograms(sliding_window_view(values, size)[::hop], rate, transform)[1][:, : len(hertz)]
        whole = np.flatnonzero(np.isfinite(power[:, 0]))
        columns, firsts, sizes = np.unique(
            (done + whole) // per_column, return_index=True, return_counts=True
        )
        if len(whole):
            sums[columns] += np.add.reduceat(power[whole], firsts)
            counts[columns] += sizes
    left = (first + (size - hop) / 2) / rate
    power = sums / np.where(counts > 0, counts, np.nan)[:, None]
    return Spectrogram(left, left + len(sums) * per_column * hop / rate, hertz, power)
