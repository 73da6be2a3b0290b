"""The most channels, events and time that a recording may have."""

from ...base.errors import InputError
from ...data.recording import DAY

MOST_CHANNELS = 4096
MOST_SECONDS = 62 * DAY
MOST_EVENTS = 200_000


def refuse_many_channels(count: float) -> None:
    if count < 1:
        raise InputError("It holds no signal.")
    if count > MOST_CHANNELS:
        raise InputError(f"It has {count:,.0f} channels; the limit is {MOST_CHANNELS:,}.")


def refuse_many_events(count: int) -> None:
    if count > MOST_EVENTS:
        raise InputError(f"It has more than {MOST_EVENTS:,} events, which is the limit.")


def refuse_overlong(seconds: float) -> None:
    if not seconds > 0:
        raise InputError("It holds no signal.")
    if seconds > MOST_SECONDS:
        raise InputError(
            f"Its header says that it lasts over {MOST_SECONDS // DAY} days, which is the limit."
        )
