"""What is drawn over the traces and on the overview: labelled stretches, and a probability through time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from ...engine.data.dataset import Event
from ...engine.data.recording import Recording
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
    """A probability for each of a recording's windows; NaN where none was judged."""

    name: str
    centres: np.ndarray
    step: float
    values: np.ndarray
    threshold: float | None = None


@dataclass(frozen=True)
class Selection:
    start: float
    stop: float


def event_marks(events: Sequence[Event]) -> list[Mark]:
    colours = {
        label: series_colour(_EVENT_COLOURS[place % len(_EVENT_COLOURS)])
        for place, label in enumerate(sorted({event.label for event in events}))
    }
    return [Mark(event.onset, event.duration, event.label, colours[event.label]) for event in events]


def in_time_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(events, key=lambda event: event.onset))
