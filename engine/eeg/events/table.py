"""Events as a table to export."""

from collections.abc import Sequence

from ...data.dataset import Event
from ...data.table import Table

EVENT_COLUMNS = ("onset", "duration", "trial_type")


def events_table(events: Sequence[Event]) -> Table:
    """As a BIDS events.tsv has them."""
    return Table(EVENT_COLUMNS, [event_row(each) for each in sorted(events, key=lambda event: event.onset)])


def event_row(event: Event) -> tuple[float, float, str]:
    return round(event.onset, 6), round(event.duration, 6), " ".join(event.label.split()) or "n/a"
