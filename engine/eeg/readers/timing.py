"""The sampling rate, gaps and start time that a text file's time column gives."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ...base.errors import InputError
from ...data.dataset import ReadOptions
from ...data.recording import DAY
from ...io.text import Grid
from .base import given_rate

_TIME_NAME = re.compile(
    r"(?:t|(?:original|elapsed|unix|lsl|date)?[ _]?time(?:[ _]?stamp)?s?|sec(?:ond)?s?|ms|zeit|temps|tiempo)"
    r"(?:[\s_:,/(\[]+.*)?",
    re.IGNORECASE,
)
_UNITS = (
    (r"ms|msec|millis\w*|мс", 1e-3),
    (r"[uµμ]s|micros\w*", 1e-6),
    (r"s|secs?|seconds?", 1.0),
    (r"min", 60.0),
)
_USUAL_RATES = np.array([100, 125, 128, 200, 220, 250, 256, 300, 500, 512, 1000, 1024, 2000, 2048])
_UNIX_SECONDS = (5e8, 5e9)
_SLOWEST_RATE = 10.0
_WIRELESS_DELAY = 0.5  # seconds by which a headset's packets may be late without any being lost
_MAX_GAP_VALUES = 50_000_000


@dataclass(frozen=True)
class Timing:
    rate: float
    places: np.ndarray  # each row's sample number
    start: datetime | None = None
    notes: tuple[str, ...] = ()

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Channels x rows at their true times, with NaN in the gaps."""
        length = int(self.places[-1]) + 1
        if length == values.shape[1]:
            return values
        if (length - values.shape[1]) * len(values) > _MAX_GAP_VALUES:
            raise InputError(
                "Its time column jumps by too long a gap. Save each session as a file of its own."
            )
        spread = np.full((len(values), length), np.nan)
        spread[:, self.places] = values
        return spread


def is_time_name(name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(name.strip("' ")))


def is_ramp(column: np.ndarray) -> bool:
    """No EEG only ever rises, so what does is the time or a count, whatever its name."""
    steps = np.diff(column)
    return bool(len(steps) > 2 and (steps >= 0).all() and np.median(steps) > 0)


def even_rate(times: np.ndarray) -> float | None:
    """Of a row of seconds without gaps; None if it is anything else."""
    step = float(times[-1] - times[0]) / (len(times) - 1)
    if not 0 < step < 1 / _SLOWEST_RATE or np.abs(np.diff(times) / step - 1).max() > 0.5:
        return None
    return _rounded_rate(1 / step, 1e-5, None)


def read_timing(
    grid: Grid, clocks: Sequence[int], rows: np.ndarray, stated: float | None, options: ReadOptions
) -> Timing:
    """`stated` is the rate in the file's header, which a headset's own clock keeps better than time stamps."""
    count = int(rows.sum())
    if count < 2:
        raise InputError("It holds too few values to be a recording.")
    times = _seconds(grid, clocks[0], rows, stated or options.rate) if clocks else None
    if times is None:
        return Timing(stated or given_rate(options), np.arange(count))
    steps = np.diff(times)
    if (backwards := np.flatnonzero(steps < -_WIRELESS_DELAY)).size:
        raise InputError(f"Line {grid.lines[rows][backwards[0] + 1]}: the time runs backwards.")
    typical = float(np.median(steps))
    regular = typical > 0 and np.mean(np.abs(steps - typical) < 0.01 * typical) > 0.98
    jumps = steps > (1.5 * typical if regular else max(_WIRELESS_DELAY, 4 * typical))
    if steps[~jumps].sum() <= 0:  # stamped in whole seconds
        return Timing(stated or given_rate(options), np.arange(count))
    measured = float((~jumps).sum() / steps[~jumps].sum())
    resolution = np.abs(steps[~jumps] - 1 / measured).max() / steps[~jumps].sum()
    rate = stated or _rounded_rate(measured, min(max(2 * resolution, 1e-7), 0.02), options.rate)
    strides = np.where(jumps, np.clip(np.round(steps * rate), 1, 1e12), 1).astype(np.int64)
    is_date = _UNIX_SECONDS[0] < times[0] < _UNIX_SECONDS[1]
    start = np.datetime64(round(times[0] * 1e3), "ms").item() if is_date else None
    notes = ()
    if abs(measured / rate - 1) > 0.05:
        notes = (
            f"The header says {rate:g} Hz, which was used, but the time column gives {measured:.4g} Hz.",
        )
    return Timing(rate, np.r_[0, np.cumsum(strides)], start, notes)


def _rounded_rate(measured: float, doubt: float, given: float | None) -> float:
    """The plainest rate that the time stamps cannot tell from the measured one."""
    usual = float(_USUAL_RATES[np.abs(_USUAL_RATES - measured).argmin()])
    options = (given or usual, usual, *(round(measured, digits) for digits in range(5)))
    return next((rate for rate in options if abs(rate / measured - 1) <= doubt), measured)


def _seconds(grid: Grid, column: int, rows: np.ndarray, known_rate: float | None) -> np.ndarray | None:
    """None if the column only counts the rows, or its unit cannot be told."""
    if column in grid.text_columns:
        seconds = clock_seconds(np.array(grid.column(column))[rows])
        return seconds if seconds is None or seconds[0] >= DAY else np.unwrap(seconds, period=DAY)
    times = grid.numbers([column])[rows, 0]
    if not np.isfinite(times).all():
        raise InputError(f"Line {grid.lines[rows][~np.isfinite(times)][0]} has no time.")
    words = re.findall(r"[^\W_]+", " ".join(row[column] for row in grid.headers).casefold())
    for pattern, scale in _UNITS:
        if any(re.fullmatch(pattern, word) for word in words):
            return times * scale
    for scale in (1.0, 1e-3, 1e-6, 1e-9):
        if _UNIX_SECONDS[0] < times[0] * scale < _UNIX_SECONDS[1]:
            return times * scale
    step = float(np.median(np.diff(times))) or (times[-1] - times[0]) / (len(times) - 1)
    # Steps such as 4 or 3.906 are milliseconds, while steps of 1 may only count the rows.
    usual = step != 1 and np.abs(step * _USUAL_RATES / 1000 - 1).min() < 0.005
    if abs(step * known_rate / 1000 - 1) < 0.05 if known_rate else usual:
        return times / 1000
    return times if 0 < step < 1 / _SLOWEST_RATE else None


def clock_seconds(cells: np.ndarray) -> np.ndarray | None:
    """Of ISO dates, h:mm:ss or m:ss, with or without a fraction."""
    cells = np.char.replace(np.char.strip(cells, "'[] Z"), ",", ".")
    if re.match(r"\d\d?:", cells[0]):
        whole, point, fraction = np.char.partition(cells, ".").T
        clock = np.where(
            np.char.count(whole, ":") == 1, "00:" + np.char.zfill(whole, 5), np.char.zfill(whole, 8)
        )
        cells = "1970-01-01T" + clock + point + fraction
    try:
        with warnings.catch_warnings(action="ignore"):  # that a time zone is dropped
            stamps = cells.astype("datetime64[us]")
    except ValueError:
        return None
    return None if np.isnat(stamps).any() else stamps.astype(np.int64) / 1e6
