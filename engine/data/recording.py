"""An EEG recording, read lazily."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

DAY = 86400  # seconds

Role = Literal["eeg", "ecg", "eog", "emg", "marker", "other"]


@dataclass(frozen=True)
class Channel:
    name: str  # as in the file, made unique
    rate: float
    role: Role = "eeg"
    unit: str = "µV"  # of the values that `read` returns; every voltage is in µV
    electrode: str | None = None  # the same for all vendors: "Fp1", "T7", or "Fp1-F7" for a bipolar channel


class Signals(ABC):
    """Where a recording's values come from. Safe to use from several threads."""

    @abstractmethod
    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        """For each channel at its own rate, its samples round(start * rate) to round(stop * rate); NaN in gaps."""


@dataclass(frozen=True, eq=False)
class Recording:
    """Times are true seconds from the first sample, gaps included."""

    channels: tuple[Channel, ...]
    duration: float
    signals: Signals
    start: datetime | None = None
    gaps: tuple[tuple[float, float], ...] = ()

    def read(
        self, channels: Sequence[int], start: float = 0.0, stop: float | None = None
    ) -> list[np.ndarray]:
        """The part of that stretch that lies within the recording."""
        start = min(max(start, 0.0), self.duration)
        return self.signals.read(
            channels, start, self.duration if stop is None else min(max(stop, start), self.duration)
        )

    def eeg_channels(self) -> list[int]:
        return [index for index, channel in enumerate(self.channels) if channel.role == "eeg"]

    def cropped(self, start: float, stop: float) -> Recording:
        """That stretch as a recording of its own. Nothing is read."""
        gaps = tuple(
            (max(first, start) - start, min(last, stop) - start)
            for first, last in self.gaps
            if first < stop and last > start
        )
        clock = self.start and self.start + timedelta(seconds=start)
        return Recording(self.channels, stop - start, _Shifted(self, start), clock, gaps)


@dataclass(frozen=True, eq=False)
class ArraySignals(Signals):
    """Values held in memory, all at one rate."""

    values: np.ndarray  # channels x samples
    rate: float

    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        return list(self.values[list(channels), round(start * self.rate) : round(stop * self.rate)])


@dataclass(frozen=True, eq=False)
class _Shifted(Signals):
    whole: Recording
    offset: float

    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        return self.whole.read(channels, start + self.offset, stop + self.offset)
