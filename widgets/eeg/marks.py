"""What is drawn over the traces and on the overview: labelled stretches, and a probability through time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from PySide6.QtGui import QColor

from ...engine.data.dataset import Event, Sample
from ...engine.data.recording import Recording
from ...engine.eeg.display.filters import true_runs
from ..theme import series_colour

# Blue and vermilion already stand for the left and right of the head.
_EVENT_COLOURS = (1, 2, 3, 6, 4, 7)


@dataclass(frozen=True)
class Mark:
    onset: float
    duration: float
    label: str
    colour: QColor

    @property
    def end(self) -> float:
        return self.onset + self.duration

    def fills(self, recording: Recording) -> bool:
        """Such a mark is not tinted, since that would only colour the paper."""
        return self.duration > 0.9 * recording.duration


@dataclass(frozen=True, eq=False)
class Track:
    """A probability for equal steps of a recording; NaN where none was judged."""

    name: str
    edges: np.ndarray
    values: np.ndarray
    threshold: float | None

    @classmethod
    def of_windows(
        cls, name: str, centres: np.ndarray, window: float, values: np.ndarray, threshold: float | None = None
    ) -> Self:
        """Each window gets the step nearest to its centre, and the time between distant windows none."""
        if not len(centres):
            return cls(name, np.zeros(1), np.empty(0), threshold)
        step = min(float(np.median(np.diff(centres))), window) if len(centres) > 1 else window
        places = np.rint((centres - centres[0]) / step).astype(np.intp)
        spread = np.full(places[-1] + 1, np.nan)
        spread[places] = values
        edges = centres[0] + (np.arange(len(spread) + 1) - 0.5) * step
        edges[0], edges[-1] = centres[0] - window / 2, centres[-1] + window / 2
        return cls(name, edges, spread, threshold)

    def judged(self) -> np.ndarray:
        """The start and end of each stretch that has a probability."""
        return self.edges[true_runs(np.isfinite(self.values))]


@dataclass(frozen=True)
class Selection:
    start: float
    stop: float


def event_marks(events: Sequence[Event]) -> list[Mark]:
    """Seizures come first, so that marking something else does not change their colour."""
    labels = sorted({event.label for event in events}, key=lambda label: (label != "seizure", label))
    colours = {
        label: series_colour(_EVENT_COLOURS[at % len(_EVENT_COLOURS)]) for at, label in enumerate(labels)
    }
    return [Mark(event.onset, event.duration, event.label, colours[event.label]) for event in events]


def in_time_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(events, key=lambda event: event.onset))


def events_file_name(sample: Sample) -> str:
    """As BIDS names it, so that it is found again beside the recording."""
    return f"{sample.path.stem.removesuffix('_eeg')}_events.tsv"
