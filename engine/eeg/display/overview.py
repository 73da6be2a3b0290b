"""The size of the EEG through a whole recording, for the strip under the traces."""

import numpy as np

from ...base.monitor import Monitor
from ...data.recording import Recording
from ...data.thinning import thinned

_MAX_CHANNELS = 6
_MAX_COLUMNS = 2000
_SAMPLES_AT_ONCE = 500_000  # of one channel
_EPOCH_SECONDS = (0.25, 1.0)  # in a short recording, and in a long one


def activity(recording: Recording, bad: tuple[str, ...], monitor: Monitor) -> np.ndarray:
    """For equal stretches of the recording, the standard deviation of their liveliest second; NaN in gaps.

    It is the mean over a few EEG channels spread through the list. No time is skipped, so a short burst shows.
    """
    good = [i for i in recording.eeg_channels() if recording.channels[i].name not in bad] or [0]
    rate = recording.channels[good[0]].rate
    good = [index for index in good if recording.channels[index].rate == rate]
    chosen = thinned(good, _MAX_CHANNELS)
    total = round(recording.duration * rate)
    epoch = max(round(np.clip(recording.duration / _MAX_COLUMNS, *_EPOCH_SECONDS) * rate), 2)
    epochs = total // epoch
    if not epochs:
        return np.empty(0)
    sizes = np.zeros(epochs)
    at_once = max(_SAMPLES_AT_ONCE // epoch, 1)
    for first in range(0, epochs, at_once):
        monitor.progress(first / epochs)
        last = min(first + at_once, epochs)
        for values in recording.read(chosen, first * epoch / rate, last * epoch / rate):
            sizes[first:last] += values.reshape(-1, epoch).std(axis=1) / len(chosen)
    return column_peaks(sizes, _MAX_COLUMNS)


def column_peaks(values: np.ndarray, columns: int) -> np.ndarray:
    """The highest value in each of at most `columns` equal stretches; NaN where all of its values are."""
    if len(values) <= columns:
        return values
    return np.fmax.reduceat(values, np.arange(columns) * len(values) // columns)
