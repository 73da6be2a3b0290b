"""Times as a reader sees them: by the clock when the file gives one, else from the start."""

import math
from datetime import datetime

from ...data.recording import DAY

_TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200)


def clock_offset(start: datetime | None) -> float:
    """The seconds since midnight at which the recording starts."""
    return start.hour * 3600 + start.minute * 60 + start.second + start.microsecond / 1e6 if start else 0.0


def time_text(seconds: float, start: datetime | None, decimals: int = 0) -> str:
    """Such as "14:03:20", "02:10:00 +1 d", or without a clock "3:20". The date is never shown."""
    scale = 10**decimals
    whole, fraction = divmod(int((seconds + clock_offset(start)) * scale + 1e-3), scale)
    tail = f".{fraction:0{decimals}}" if decimals else ""
    hours, minutes, rest = whole // 3600, whole // 60 % 60, whole % 60
    if start is None:
        return f"{hours}:{minutes:02}:{rest:02}{tail}" if hours else f"{minutes}:{rest:02}{tail}"
    days = f" +{whole // DAY} d" if whole >= DAY else ""
    return f"{hours % 24:02}:{minutes:02}:{rest:02}{tail}{days}"


def length_text(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.3g} min" if seconds < 7200 else f"{seconds / 3600:.3g} h"


def ticks(first: float, last: float, least_step: float, start: datetime | None) -> tuple[list[float], float]:
    """The round clock times between two times of the recording, and their step."""
    step = next((step for step in _TICK_STEPS if step >= least_step), math.ceil(least_step / DAY) * DAY)
    offset = clock_offset(start)
    numbers = range(math.ceil((first + offset - 1e-6) / step), math.floor((last + offset + 1e-6) / step) + 1)
    return [number * step - offset for number in numbers], step
