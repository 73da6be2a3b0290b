"""Reviewing a scan. Each step gives a new verdict, whose `verdict` is the reviewed result.

`place` counts in `verdict.items`, which are in time order::

    verdict = answer(verdict, 0, accepted=False)
    verdict = add_event(verdict, 120.0, 150.0)
    verdict.verdict, verdict.unreviewed().verdict
"""

from collections.abc import Sequence
from typing import Any

from ...base.errors import InputError
from ...data.dataset import Event
from ..events.meaning import REJECTED, is_seizure
from ..scanning.verdict import ReviewItem, ScanVerdict

# Training takes nothing from a stretch marked bad, so an unanswered candidate is never taught as background.
UNANSWERED = "bad: not reviewed"


def answer(verdict: ScanVerdict, place: int, accepted: bool | None) -> ScanVerdict:
    """Accept or reject an item, whose extent stays as it is. None takes the answer back."""
    return _changed(verdict, place, accepted=accepted)


def set_extent(verdict: ScanVerdict, place: int, start: float, stop: float) -> ScanVerdict:
    """Correct when an item starts and stops, in seconds. Its answer stays as it is."""
    return _changed(verdict, place, **_extent(start, stop))


def add_event(verdict: ScanVerdict, start: float, stop: float) -> ScanVerdict:
    """Mark an event that the scan missed, in seconds."""
    added = ReviewItem(title=verdict.event_class, accepted=True, **_extent(start, stop))
    return verdict.with_items([*verdict.items, added])


def overlapping(items: Sequence[ReviewItem], start: float, stop: float) -> int | None:
    """The item that shares most time with that stretch."""
    shared = [min(stop, item.end) - max(start, item.onset) for item in items]
    return shared.index(max(shared)) if shared and max(shared) >= 0 else None


def next_open(items: Sequence[ReviewItem], after: int) -> int | None:
    """The next unanswered item, going round at the end."""
    places = [*range(after + 1, len(items)), *range(after + 1)]
    return next((place for place in places if items[place].accepted is None), None)


def accepted_events(verdict: ScanVerdict) -> list[Event]:
    return [_event(verdict, item) for item in verdict.items if item.accepted]


def training_events(verdict: ScanVerdict, known: Sequence[Event]) -> tuple[Event, ...]:
    """The recording's own events and the answers. What is already marked as the event needs no answer."""
    marked = [event for event in known if event.label == verdict.event_class or is_seizure(event.label)]

    def is_marked(item: ReviewItem) -> bool:
        return any(each.onset < item.end and item.onset < each.onset + each.duration for each in marked)

    added = [
        _event(verdict, item) for item in verdict.items if item.accepted is not None or not is_marked(item)
    ]
    return tuple(sorted(dict.fromkeys([*known, *added]), key=lambda event: event.onset))


def _changed(verdict: ScanVerdict, place: int, **changes: object) -> ScanVerdict:
    items = list(verdict.items)
    items[place] = items[place].replace(**changes)
    return verdict.with_items(items)


def _extent(start: float, stop: float) -> dict[str, Any]:
    if not 0 <= start < stop < float("inf"):
        raise InputError("An event must start within the recording, and stop after it starts.")
    return {"onset": round(start, 3), "duration": round(stop - start, 3)}


def _event(verdict: ScanVerdict, item: ReviewItem) -> Event:
    label = {True: verdict.label_of(item), False: REJECTED, None: UNANSWERED}[item.accepted]
    return Event(onset=item.onset, duration=item.duration, label=label)
