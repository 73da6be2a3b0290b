"""One page of traces: derived, filtered, and thinned to the screen without losing a spike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.errors import InputError
from ...data.recording import Recording
from .filters import Filters
from .montages import Trace, read_traces

SENSITIVITIES = (
    1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000, 2000, 5000, 20_000, 200_000,
)  # fmt: skip
USUAL_SENSITIVITY = 7  # µV/mm

_MAX_VALUES = 25_000_000
_SMALLEST_LEGIBLE = 0.5  # mm
_LANES_FILLED = 1.2
_MIN_FOR_FREQUENCY = 8


@dataclass(frozen=True, eq=False)
class Line:
    """One trace on one page."""

    trace: Trace
    unit: str
    rate: float
    first: float  # the time of `values[0]`
    values: np.ndarray  # every sample, filtered
    times: np.ndarray  # of the points to draw
    points: np.ndarray
    centre: float  # the value on the trace's baseline
    extent: float  # from its lowest value to its highest
    usual_extent: float  # the same without the outer 2%

    def between(self, start: float, stop: float) -> np.ndarray:
        first, last = (max(round((time - self.first) * self.rate), 0) for time in (start, stop))
        return self.values[first : last + 1]


@dataclass(frozen=True, eq=False)
class Page:
    start: float
    length: float
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_to_peak: float | None
    frequency: float | None  # the strongest in the stretch


def read_page(
    recording: Recording, traces: Sequence[Trace], filters: Filters, start: float, length: float, columns: int
) -> Page:
    """`columns` is the page's width in pixels."""
    needed = {index for trace in traces for index in (trace.channel, *trace.reference)}
    if length * sum(recording.channels[index].rate for index in needed) > _MAX_VALUES:
        raise InputError("At this sampling rate the page would hold too many values. Choose a shorter page.")
    before, after = filters.margins
    begin = max(start - before, 0.0)
    rows = read_traces(recording, traces, begin, start + length + after)
    alike: dict[tuple[float, bool], list[int]] = {}
    for place, trace in enumerate(traces):
        channel = recording.channels[trace.channel]
        alike.setdefault((channel.rate, channel.role not in ("marker", "other")), []).append(place)
    lines: dict[int, Line] = {}
    for (rate, filtered), places in alike.items():
        block = np.stack([rows[place] for place in places])
        if filtered:
            block = filters.apply(block, rate)
        read_from = round(begin * rate)
        first = max(math.floor(start * rate), read_from)
        block = block[:, first - read_from : math.ceil((start + length) * rate) + 1 - read_from]
        positions, points = decimate(block, math.ceil(length * rate / max(columns, 1)))
        times = (first + positions) / rate
        for place, values, own, levels in zip(places, block, points, _levels(points), strict=True):
            trace = traces[place]
            lowest, low, middle, high, highest = levels.tolist()
            centre = (lowest + highest) / 2 if trace.own_scale else 0.0 if filters.low else middle
            unit = recording.channels[trace.channel].unit
            lines[place] = Line(
                trace, unit, rate, first / rate, values, times, own, centre, highest - lowest, high - low
            )
    return Page(start, length, tuple(lines[place] for place in range(len(traces))))


def decimate(rows: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Sample positions and values: the lowest and highest of every `step` samples, in the order they came."""
    count = rows.shape[1]
    if step <= 2 or not count:
        return np.arange(count), rows
    bins = np.pad(rows, ((0, 0), (0, -count % step)), mode="edge").reshape(len(rows), -1, step)
    lowest, highest = bins.argmin(axis=2), bins.argmax(axis=2)
    order = np.stack([np.minimum(lowest, highest), np.maximum(lowest, highest)], axis=2)
    points = np.take_along_axis(bins, order, axis=2).reshape(len(rows), -1)
    return np.minimum((np.arange(points.shape[1]) + 0.5) * step / 2 - 0.5, count - 1), points


def fitting_sensitivity(page: Page, lane: float, room: float) -> float:
    """The usual µV/mm, unless the traces would then tangle or vanish. `lane` and the page's `room` are in mm."""
    extents = [line.usual_extent for line in page.lines if not (line.trace.own_scale or line.trace.bad)]
    extents = [extent for extent in extents if extent > 0]
    if not extents:
        return USUAL_SENSITIVITY
    typical = float(np.median(extents))
    needed = typical / min(_LANES_FILLED * lane, room / 2)
    if needed <= USUAL_SENSITIVITY and typical / USUAL_SENSITIVITY >= _SMALLEST_LEGIBLE:
        return USUAL_SENSITIVITY
    return next((step for step in SENSITIVITIES if step >= needed), SENSITIVITIES[-1])


def measure(line: Line, start: float, stop: float) -> Measurement:
    values = line.between(start, stop)
    whole = np.isfinite(values)
    extent = float(np.ptp(values[whole])) if whole.any() else None
    if not extent or not whole.all() or len(values) < _MIN_FOR_FREQUENCY:
        return Measurement(stop - start, extent, None)
    size = max(len(values), round(20 * line.rate))
    power = np.abs(np.fft.rfft((values - values.mean()) * np.hanning(len(values)), size))
    hertz = np.fft.rfftfreq(size, 1 / line.rate)
    # Less than one wave in the stretch cannot be told from a drift.
    power[hertz < line.rate / len(values)] = 0
    return Measurement(stop - start, extent, float(hertz[power.argmax()]))


def _levels(rows: np.ndarray) -> np.ndarray:
    """Of each row's finite values: the lowest, the 1st, 50th and 99th percentiles, and the highest."""
    if not rows.shape[1]:
        return np.zeros((len(rows), 5))
    finite = np.isfinite(rows)
    ordered = np.sort(np.where(finite, rows, np.inf), axis=1)
    last = np.maximum(finite.sum(axis=1, keepdims=True) - 1, 0)
    places = np.rint(last * np.array([0, 0.01, 0.5, 0.99, 1])).astype(np.intp)
    return np.nan_to_num(np.take_along_axis(ordered, places, axis=1), posinf=0.0)
