"""Finding the resting part of a recording."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...data.dataset import Event, Sample
from ...data.spans import Span, merged, without
from ..events.meaning import doubtful_spans, seizure_spans
from .settings import AlphaSettings

# In order of preference: the technician's own mark wins over what the file came with.
_RESTING = (
    re.compile(r"\b(?:background|фон\w*)\b"),
    re.compile(r"\b(?:eyes? ?clos\w*|clos\w* eyes|ec)\b"),
    re.compile(r"\b(?:rest|resting|baseline)\b"),
)
_NOT_RESTING = re.compile(
    r"\b(?:eyes? ?open\w*|open\w* eyes|eo|hv|hyperventilation|photic|ips|task|sleep|asleep|drowsy|calibration)\b"
)
_SPOILT = re.compile(r"\b(?:art[ei]fact\w*|movement)\b")
_AFTER_SEIZURE_NOTE = 120.0  # seconds
_MARKER = 1.0  # seconds; a shorter event says when a state begins, not how long it lasts


@dataclass(frozen=True)
class Background:
    stretches: tuple[Span, ...]
    source: str  # to follow "the background is"


def find_background(sample: Sample, settings: AlphaSettings) -> Background:
    """The user's range, else the annotated rest, else all that is not annotated as something else."""
    duration = sample.content.duration
    events = [(re.sub(r"[\W_]+", " ", event.label.casefold()), event) for event in sample.events]
    spoilt = [_span(event) for words, event in events if _SPOILT.search(words)]
    spoilt += [
        *seizure_spans(sample.events),
        *doubtful_spans(sample.events, _AFTER_SEIZURE_NOTE),
        *sample.content.gaps,
    ]
    if settings.start is not None or settings.stop is not None:
        chosen = (settings.start or 0.0, min(settings.stop or math.inf, duration))
        return Background(_without([chosen], spoilt), "the chosen range")
    resting = [[event for words, event in events if pattern.search(words)] for pattern in _RESTING]
    active = [event for words, event in events if _NOT_RESTING.search(words)]

    def states(own: Iterable[Event], ended_by: Sequence[Event]) -> list[Span]:
        return [_state(event, ended_by, duration) for event in own]

    for own in resting:
        if stretches := _without(states(own, active), spoilt):
            return Background(stretches, "what is annotated as rest")
    lasting = [_span(event) for event in active if event.duration >= _MARKER]
    first_test = min((event.onset for event in active if event.duration < _MARKER), default=duration)
    if active and (stretches := _without([(0.0, first_test)], spoilt + lasting)):
        return Background(stretches, "what is not annotated as eyes open, a test or sleep")
    reason = "none of it is annotated as rest" if active else "no rest is annotated"
    return Background(_without([(0.0, duration)], spoilt), f"taken from the start, since {reason}")


def _span(event: Event) -> Span:
    return event.onset, event.onset + max(event.duration, _MARKER)


def _state(event: Event, ended_by: Sequence[Event], duration: float) -> Span:
    if event.duration >= _MARKER:
        return max(event.onset, 0.0), min(event.onset + event.duration, duration)
    later = (other.onset for other in ended_by if event.onset < other.onset < duration)
    return max(event.onset, 0.0), min(later, default=duration)


def _without(stretches: Iterable[Span], holes: Iterable[Span]) -> tuple[Span, ...]:
    """In pieces of a second or more."""
    return tuple((start, stop) for start, stop in without(merged(stretches), holes) if stop - start >= 1)
