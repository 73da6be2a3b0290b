"""A technician's answers to what a scan proposed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...data.dataset import Event
from ..events.meaning import REJECTED, is_seizure
from ..scanning.verdict import ScanVerdict

# Training takes nothing from a stretch marked bad, so an unanswered candidate is never taught as background.
UNANSWERED = "bad: not reviewed"


@dataclass(frozen=True)
class Item:
    onset: float
    duration: float
    title: str  # a candidate's class, or why a stretch was sent to review
    probability: float | None = None  # None for what the model did not propose
    channel: str = ""
    accepted: bool | None = None


class Review:
    """The candidates and the stretches sent to review, in time order."""

    def __init__(self, verdict: ScanVerdict) -> None:
        self.verdict = verdict
        candidates = [
            Item(c.onset, c.duration, c.label, c.probability, c.channel) for c in verdict.candidates
        ]
        doubtful = [Item(each.onset, each.duration, each.reason) for each in verdict.review]
        self.items = sorted(candidates + doubtful, key=lambda item: item.onset)

    def answer(self, place: int, accepted: bool) -> None:
        self.items[place] = replace(self.items[place], accepted=accepted)

    def accept_stretch(self, start: float, stop: float) -> int:
        """It corrects the extent of the item that it overlaps, or else is a new one. Gives its place."""
        place = self.overlapping(start, stop)
        old = Item(0, 0, self.verdict.event_class) if place is None else self.items.pop(place)
        new = replace(old, onset=round(start, 3), duration=round(stop - start, 3), accepted=True)
        self.items = sorted([*self.items, new], key=lambda item: item.onset)
        return self.items.index(new)

    def overlapping(self, start: float, stop: float) -> int | None:
        """The item that shares most time with that stretch."""
        shared = [min(stop, item.onset + item.duration) - max(start, item.onset) for item in self.items]
        return shared.index(max(shared)) if shared and max(shared) >= 0 else None

    def next_open(self, after: int) -> int | None:
        """The next unanswered item, going round at the end."""
        places = [*range(after + 1, len(self.items)), *range(after + 1)]
        return next((place for place in places if self.items[place].accepted is None), None)

    def accepted_events(self) -> list[Event]:
        return [self._event(item) for item in self.items if item.accepted]

    def training_events(self, known: Sequence[Event]) -> tuple[Event, ...]:
        """The recording's own events and the answers. What is already marked as the event needs no answer."""
        marked = [
            event for event in known if event.label == self.verdict.event_class or is_seizure(event.label)
        ]

        def is_marked(item: Item) -> bool:
            return any(
                e.onset < item.onset + item.duration and item.onset < e.onset + e.duration for e in marked
            )

        added = [self._event(item) for item in self.items if item.accepted is not None or not is_marked(item)]
        return tuple(sorted(dict.fromkeys([*known, *added]), key=lambda event: event.onset))

    def _event(self, item: Item) -> Event:
        label = {
            True: self.verdict.event_class if item.probability is None else item.title,
            False: REJECTED,
            None: UNANSWERED,
        }[item.accepted]
        return Event(onset=item.onset, duration=item.duration, label=label)
