"""The most channels, events and time that a recording may have."""

from ...base.errors import InputError
from ...data.recording import DAY

MAX_CHANNELS = 4096
MAX_SECONDS = 62 * DAY
MAX_EVENTS = 200_000


def refuse_many_channels(count: float) -> None:
    if count < 1:
        raise InputError("It holds no signal.")
    if count > MAX_CHANNELS:
        raise InputError(f"It has {count:,.0f} channels; the limit is {MAX_CHANNELS:,}.")


def refuse_many_events(count: int) -> None:
    if count > MAX_EVENTS:
        raise InputError(f"It has more than {MAX_EVENTS:,} events, which is the limit.")


def refuse_overlong(seconds: float) -> None:
    if not seconds > 0:
        raise InputError("It holds no signal.")
    if seconds > MAX_SECONDS:
        raise InputError(f"Its header says that it lasts over {MAX_SECONDS // DAY} days, which is the limit.")
