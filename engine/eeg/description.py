"""What a recording holds, in words and as a table of its numbers."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..base.settings import Value
from ..base.words import counted
from ..data.dataset import Sample
from ..data.recording import Recording
from ..data.table import Table

_VALUES_AT_ONCE = 100_000


def describe_length(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.1f} min" if seconds >= 120 else f"{seconds:.4g} s"


def describe_recording(sample: Sample) -> dict[str, Any]:
    """The date is left out, since it can identify a patient."""
    recording: Recording = sample.content
    channels, eeg = recording.channels, recording.eeg_channels()
    rates = sorted({channel.rate for channel in channels}, reverse=True)
    parts = [
        counted(len(channels), "channel") + (f" ({len(eeg)} EEG)" if len(eeg) < len(channels) else ""),
        " and ".join(f"{rate:g}" for rate in rates) + " Hz",
        describe_length(recording.duration),
    ]
    parts += [
        counted(len(items), noun)
        for items, noun in ((recording.gaps, "gap"), (sample.events, "event"))
        if items
    ]
    recorded = recording.duration - sum(last - first for first, last in recording.gaps)
    return {
        "summary": ", ".join(parts),
        "rate": rates[0],
        "duration": recording.duration,
        "points": round(recorded * rates[0]),
        "channels": [vars(channel) for channel in channels],
        "gaps": [list(gap) for gap in recording.gaps],
        "events": [event.model_dump() for event in sample.events],
    }


def export_recording(recording: Recording) -> Table:
    """A row for each sample of the fastest channel. Gaps have no rows; slower channels have empty cells."""
    rate = max(channel.rate for channel in recording.channels)
    edges = [0.0, *(edge for gap in recording.gaps for edge in gap), recording.duration]
    stretches = [(round(a * rate), round(b * rate)) for a, b in zip(edges[::2], edges[1::2], strict=True)]
    step = max(1, _VALUES_AT_ONCE // len(recording.channels))

    def rows() -> Iterator[Sequence[Value]]:
        for first, last in stretches:
            for at in range(first, last, step):
                yield from _export_rows(recording, rate, at, min(at + step, last))

    names = [channel.name for channel in recording.channels]
    return Table(["time_s", *names], rows(), sum(last - first for first, last in stretches))


def _export_rows(recording: Recording, rate: float, first: int, last: int) -> list[list[Value]]:
    table = np.full((last - first, len(recording.channels) + 1), np.nan)
    table[:, 0] = np.arange(first, last) / rate
    margin = 1 / min(channel.rate for channel in recording.channels)
    start = max(first / rate - margin, 0.0)
    signals = recording.read(range(len(recording.channels)), start, last / rate + margin)
    for column, (channel, values) in enumerate(zip(recording.channels, signals, strict=True), 1):
        numbers = round(start * channel.rate) + np.arange(len(values))
        places = np.round(numbers * rate / channel.rate).astype(np.int64) - first
        inside = (places >= 0) & (places < len(table))
        table[places[inside], column] = values[inside]
    rows = table.tolist()
    if np.isnan(table).any():
        return [[None if math.isnan(value) else value for value in row] for row in rows]
    return rows
