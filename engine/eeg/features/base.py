"""What the feature sets share."""

from dataclasses import dataclass

_VALUES_IN_CACHE = 24_000


@dataclass(frozen=True)
class Measure:
    """One number taken from one channel's window, and the band in Hz that it looks at."""

    name: str
    low: float
    high: float
    local: bool = False  # with many channels, it is kept for each of them as well as pooled


def in_blocks(rows: int, length: int) -> list[slice]:
    """Runs of rows so short that the work on them stays in the processor's cache."""
    step = 4 * max(1, _VALUES_IN_CACHE // (4 * length))  # the FFT takes four rows at once
    return [slice(first, first + step) for first in range(0, rows, step)]
