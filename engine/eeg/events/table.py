"""Events as a table to export."""

from collections.abc import Sequence

from ...data.dataset import Event
from ...data.table import Table


def events_table(events: Sequence[Event]) -> Table:
    """As a BIDS events.tsv has them."""
    ordered = sorted(events, key=lambda event: event.onset)
    rows = [
        (round(each.onset, 6), round(each.duration, 6), " ".join(each.label.split()) or "n/a")
        for each in ordered
    ]
    return Table(("onset", "duration", "trial_type"), rows)
