"""Lazy reading of files that are a header and then equal records of numbers. No file is kept open."""

import mmap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from io import BufferedReader
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError
from ...data.recording import Signals
from .base import FILE_CHANGED
from .limits import refuse_overlong

_BYTES_AT_ONCE = 1 << 19  # so that their values stay in the processor's cache
_BYTES_MAPPED = 16 << 20
_INT24 = "<i3"


class Segment(NamedTuple):
    """An unbroken run of records."""

    onset: float
    position: int  # in the file
    records: int


class RecordLayout:
    """Where each signal's bytes lie, given its NumPy type (or "<i3") and its number of samples in a record."""

    def __init__(self, path: Path, header_bytes: int, types: Sequence[str], counts: Sequence[int]) -> None:
        if min(counts) < 0 or not 0 < max(counts) < 10**8:
            raise InputError("Its header is damaged: a signal has an impossible number of samples.")
        self.path, self.header_bytes, self.types, self.counts = path, header_bytes, types, counts
        self.offsets = [
            0,
            *accumulate(int(kind[-1]) * count for kind, count in zip(types, counts, strict=True)),
        ]
        self.size = self.offsets[-1]
        self.records, self.spare_bytes = divmod(path.stat().st_size - header_bytes, self.size)
        if self.records < 1:
            raise InputError("It holds no signal: it ends before its first record does.")

    def length_notes(self, promised: int = 0) -> list[str]:
        """`promised` is the number of records that the header states, if it does."""
        if promised > 0 and promised != self.records:
            length = "is cut short" if self.records < promised else "is longer than its header says"
            return [f"The file {length}: {self.records:,} records were read, where {promised:,} are stated."]
        return (
            ["The file is cut short; what it holds was read."] if self.spare_bytes and promised <= 0 else []
        )

    def numbers(
        self, file: BufferedReader, signals: Sequence[int], position: int, records: int
    ) -> np.ndarray:
        """Of some signals of one rate and type, as signals x records x samples."""
        kind, count = self.types[signals[0]], self.counts[signals[0]]
        width, starts = int(kind[-1]), [self.offsets[at] for at in signals]
        # A 24-bit value is read with the byte before it, which a shift then drops.
        lead = int(kind == _INT24)
        raw = np.empty(lead + records * self.size, np.uint8)
        file.seek(position)
        if file.readinto(raw[lead:].data) < records * self.size:
            raise InputError(FILE_CHANGED)
        shape, strides = (self.size - count * width + 1, records, count), (1, self.size, width)
        from_each_byte = np.ndarray(shape, "<i4" if lead else kind, raw, strides=strides)
        in_a_row = range(starts[0], starts[-1] + 1, count * width)
        values = (
            from_each_byte[in_a_row.start : in_a_row.stop : in_a_row.step]
            if starts == list(in_a_row)
            else from_each_byte[starts]
        )
        return values >> 8 if lead else values

    def signal_bytes(self, signal: int) -> np.ndarray:
        """One signal's bytes in every record, without reading the others'."""
        step, parts = max(1, _BYTES_MAPPED // self.size), []
        with self.path.open("rb") as file:
            for first in range(0, self.records, step):
                shape = min(step, self.records - first), self.size
                start = self.header_bytes + first * self.size
                skip = start % mmap.ALLOCATIONGRANULARITY
                mapped = mmap.mmap(
                    file.fileno(), skip + shape[0] * self.size, access=mmap.ACCESS_READ, offset=start - skip
                )
                rows = np.ndarray(shape, np.uint8, mapped, skip)
                parts.append(rows[:, self.offsets[signal] : self.offsets[signal + 1]].copy())
        return np.concatenate(parts)


def calibration(ranges: np.ndarray, needed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each signal's gain and baseline, from rows of physical minimum and maximum, then digital ones."""
    low, high, digital_low, digital_high = ranges
    with np.errstate(all="ignore"):
        gains = (high - low) / (digital_high - digital_low)
        baselines = low - gains * digital_low
    sound = np.isfinite(baselines)
    if (faulty := np.flatnonzero(needed & ~sound)).size:
        raise InputError(f"Its header is damaged: channel {faulty[0] + 1} has no digital range.")
    return np.where(sound, gains, 1.0), np.where(sound, baselines, 0.0)


@dataclass(eq=False)
class RecordSignals(Signals):
    layout: RecordLayout
    signals: Sequence[int]  # each channel's place among the file's signals
    gains: np.ndarray
    baselines: np.ndarray
    record_seconds: float
    segments: Sequence[Segment] = ()  # by default one, to the end of the file

    def __post_init__(self) -> None:
        self.segments = self.segments or [Segment(0.0, self.layout.header_bytes, self.layout.records)]
        self.ends = [each.onset + each.records * self.record_seconds for each in self.segments]
        self.duration = self.ends[-1]
        refuse_overlong(self.duration)

    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        alike, results = defaultdict(list), {}
        for channel in channels:
            signal = self.signals[channel]
            alike[self.layout.counts[signal], self.layout.types[signal]].append(channel)
        try:
            with self.layout.path.open("rb") as file:
                for (count, _), own in alike.items():
                    results.update(zip(own, self._read_alike(file, own, count, start, stop), strict=True))
        except OSError:
            raise InputError(FILE_CHANGED) from None
        return [results[channel] for channel in channels]

    def _read_alike(
        self, file: BufferedReader, channels: list[int], count: int, start: float, stop: float
    ) -> np.ndarray:
        """A margin at each end lets whole records be written in place."""
        rate, size = count / self.record_seconds, self.layout.size
        first, last = round(start * rate), round(stop * rate)
        values = np.empty((len(channels), last - first + 2 * count))
        signals = [self.signals[channel] for channel in channels]
        gains, baselines = self.gains[channels, None], self.baselines[channels, None]
        step, filled = max(1, _BYTES_AT_ONCE // size), count
        for onset, position, records in self.segments:
            origin = round(onset * rate)
            low, high = max(0, (first - origin) // count), min(records, -((origin - last) // count))
            for record in range(low, high, step):
                block = self.layout.numbers(file, signals, position + record * size, min(step, high - record))
                at = origin + (record + 1) * count - first
                values[:, filled:at] = np.nan
                filled = at + block[0].size
                target = values[:, at:filled]
                target.reshape(block.shape)[...] = block
                target *= gains
                if baselines.any():
                    target += baselines
        values[:, filled:-count] = np.nan
        return values[:, count:-count]
