"""Lazy reading of files that are a header and then equal records of integers. No file is kept open."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.recording import Signals
from .base import FILE_CHANGED

_BYTES_AT_ONCE = 1 << 19  # so that their values stay in the processor's cache
_BYTES_MAPPED = 16 << 20


@dataclass(frozen=True, eq=False)
class RecordLayout:
    """Where each signal's bytes lie."""

    path: Path
    header_bytes: int
    width: int  # bytes in a sample
    counts: list[int]  # samples of each signal in a record
    offsets: list[int]  # bytes before each signal in a record, and the record's size last
    records: int

    def digital(self, signals: Sequence[int], first: int, last: int) -> np.ndarray:
        """The integers of some signals of one rate in those records, as signals x samples."""
        size = self.offsets[-1]
        try:
            raw = np.fromfile(
                self.path, np.uint8, (last - first) * size, offset=self.header_bytes + first * size
            )
            raw = raw.reshape(last - first, size)
        except (OSError, ValueError):
            raise InputError(FILE_CHANGED) from None
        count = self.counts[signals[0]]
        runs = np.lib.stride_tricks.sliding_window_view(self.integers(raw), count, axis=1).swapaxes(0, 1)
        return runs[[self.offsets[at] // self.width for at in signals]].reshape(len(signals), -1)

    def integers(self, raw: np.ndarray) -> np.ndarray:
        if self.width != 3:
            return raw.view(f"<i{self.width}")
        padded = np.zeros((len(raw), raw.shape[1] // 3, 4), np.uint8)
        padded[..., 1:] = raw.reshape(len(raw), -1, 3)
        return padded.view("<i4")[..., 0] >> 8

    def signal_bytes(self, signal: int) -> np.ndarray:
        """One signal's bytes in every record, without reading the others'."""
        size, parts = self.offsets[-1], []
        step = max(1, _BYTES_MAPPED // size)
        for first in range(0, self.records, step):
            shape = (min(step, self.records - first), size)
            mapped = np.memmap(self.path, np.uint8, "r", self.header_bytes + first * size, shape)
            parts.append(np.array(mapped[:, self.offsets[signal] : self.offsets[signal + 1]]))
        return np.concatenate(parts)


@dataclass(frozen=True, eq=False)
class RecordSignals(Signals):
    layout: RecordLayout
    signals: list[int]  # each channel's place among the file's signals
    gains: list[float]
    baselines: list[float]
    record_seconds: float
    segments: list[tuple[float, int, int]]  # unbroken runs of records: onset, first, the one after the last

    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        counts = [self.layout.counts[self.signals[channel]] for channel in channels]
        results: dict[int, np.ndarray] = {}
        for count in set(counts):
            alike = [channel for channel, own in zip(channels, counts, strict=True) if own == count]
            results.update(zip(alike, self._read_at_one_rate(alike, count, start, stop), strict=True))
        return [results[channel] for channel in channels]

    def _read_at_one_rate(self, channels: Sequence[int], count: int, start: float, stop: float) -> np.ndarray:
        rate = count / self.record_seconds
        first_wanted, last_wanted = round(start * rate), round(stop * rate)
        values = np.empty((len(channels), last_wanted - first_wanted))
        signals = [self.signals[channel] for channel in channels]
        gains, baselines = (np.array(each)[channels, None] for each in (self.gains, self.baselines))
        step = max(1, _BYTES_AT_ONCE // self.layout.offsets[-1])
        filled = 0
        for onset, first, last in self.segments:
            origin = round(onset * rate) - first * count  # the sample that record 0 would start at
            low, high = (
                max(first, (first_wanted - origin) // count),
                min(last, -((origin - last_wanted) // count)),
            )
            for record in range(low, high, step):
                block = self.layout.digital(signals, record, min(record + step, high))
                at = origin + record * count - first_wanted
                values[:, filled : max(at, 0)] = np.nan
                target = values[:, max(at, 0) : at + block.shape[1]]
                np.multiply(block[:, max(-at, 0) :][:, : target.shape[1]], gains, out=target)
                target += baselines
                filled = max(at, 0) + target.shape[1]
        values[:, filled:] = np.nan
        return values
