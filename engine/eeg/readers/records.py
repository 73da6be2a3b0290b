"""Lazy reading of files that are a header and then equal records of integers. No file is kept open."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.recording import Signals
from .base import FILE_CHANGED

_BYTES_AT_ONCE = 16 << 20


@dataclass(frozen=True, eq=False)
class RecordLayout:
    """Where each signal's bytes lie."""

    path: Path
    header_bytes: int
    width: int  # bytes in a sample
    counts: list[int]  # samples of each signal in a record
    offsets: list[int]  # bytes before each signal in a record, and the record's size last
    records: int

    def digital(self, signals: Sequence[int], first: int, last: int) -> list[np.ndarray]:
        """Each signal's integers in those records, as records x samples."""
        size = self.offsets[-1]
        try:
            raw = np.fromfile(
                self.path, np.uint8, (last - first) * size, offset=self.header_bytes + first * size
            )
            raw = raw.reshape(last - first, size)
        except (OSError, ValueError):
            raise InputError(FILE_CHANGED) from None
        return [self.integers(raw[:, self.offsets[at] : self.offsets[at + 1]]) for at in signals]

    def integers(self, raw: np.ndarray) -> np.ndarray:
        if self.width != 3:
            return raw.view(f"<i{self.width}")
        padded = np.zeros((len(raw), raw.shape[1] // 3, 4), np.uint8)
        padded[..., 1:] = raw.reshape(len(raw), -1, 3)
        return padded.view("<i4")[..., 0] >> 8

    def signal_bytes(self, signal: int) -> np.ndarray:
        """One signal's bytes in every record, without reading the others'."""
        size, parts = self.offsets[-1], []
        step = max(1, _BYTES_AT_ONCE // size)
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
        signals = [self.signals[channel] for channel in channels]
        rates = [self.layout.counts[signal] / self.record_seconds for signal in signals]
        results = [np.full(round(stop * rate) - round(start * rate), np.nan) for rate in rates]
        step = max(1, _BYTES_AT_ONCE // self.layout.offsets[-1])
        for onset, first, last in self.segments:
            low = max(first, first + math.floor((start - onset) / self.record_seconds - 0.01))
            high = min(last, first + math.ceil((stop - onset) / self.record_seconds + 0.01))
            for record in range(low, high, step):
                blocks = self.layout.digital(signals, record, min(record + step, high))
                for channel, rate, result, block in zip(channels, rates, results, blocks, strict=True):
                    at = round(onset * rate) + (record - first) * block.shape[1] - round(start * rate)
                    target = result[max(at, 0) : max(at + block.size, 0)]
                    np.multiply(block.ravel()[max(-at, 0) :][: len(target)], self.gains[channel], out=target)
                    target += self.baselines[channel]
        return results
