"""Recordings saved as text: bare numbers, columns under channel names, and OpenBCI, Emotiv and Muse exports."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import Recording
from ...io.columns import label_column
from ...io.text import Grid, parse_grid, parse_number, read_grid, read_head, read_text, rough_cells
from ..electrodes import electrode_name, stated_role
from .base import Reading, array_reading, given_rate
from .channels import microvolts_per
from .limits import MAX_EVENTS
from .timing import Timing, is_ramp, is_time_name, read_timing
from .triggers import trigger_events

_VENDOR = re.compile(
    r"%OpenBCI|EXG Channel|headset type:|EEG\.(?:Counter|AF3)|RAW_TP9|TP9,AF7,AF8,TP10|labels:COUNTER"
)
# Mind Monitor's last column has a cell only on the rows of its notices.
_MIND_MONITOR = re.compile(r"TimeStamp,.*RAW_TP9.*,Elements\n")
_NOTICE = re.compile(r",(?:Elements|/.*)$", re.MULTILINE)
_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|sampling|^\W*rate|\b(?:srate|fs|sfreq))\s*(?:[(\[]hz[)\]])?"
    r"[ \t:=,;\"]+(?:eeg_)?(\d+(?:[.,]\d+)?)\s*(khz)?",
    re.IGNORECASE | re.MULTILINE,
)
_BOOKKEEPING = re.compile(
    r"|unnamed: 0|(?:sample)?[ _]?(?:index|number|no\.?)?|n|(?:eeg\.)?counter|not used", re.IGNORECASE
)
_ONE_NUMBER = re.compile(r"\"?[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?\"?[,;]*")
_NO_CODES = ("Digital", "MarkerIndex", "MarkerType")  # OpenBCI's pins, and Emotiv's count and kind of marker
_PROBED_LINES = 60
_UNIT_IN_NAME = re.compile(r"(.*?)[\s_]*(?:[(\[]([^)\]]*)[)\]]|[\s_](?:in )?([uµμmn]V)|[,/] ?(\w+))")
_UNIT_ABOVE = re.compile(r"\bunits?\b[\s:=,;\"]+(\w+)", re.IGNORECASE)


def recognise_text(path: Path) -> float:
    head = read_head(path)
    if _VENDOR.search(head[:2000]):
        return 1.0
    lines = [line.strip() for line in head.split("\n", _PROBED_LINES)[:_PROBED_LINES] if line.strip()]
    headers = list(takewhile(lambda row: not _is_numbers(row), map(rough_cells, lines)))
    body = lines[len(headers) :]
    if not body:
        return 0.0
    for row in headers:
        # Columns such as f1, f2, f3 or A1, A2 are as likely to be a table's.
        named = [name for cell in row if (name := electrode_name(cell))]
        if len({re.sub(r"\d", "", name) for name in named}) > 1 and 3 * len(named) >= len(row):
            return 0.9
        if any(re.match(r"EEG|EXG", cell.upper()) for cell in row) and len(row) < 300:
            return 0.8
    if any(is_time_name(row[0]) for row in headers) and not any(label_column(row, None) for row in headers):
        return 0.6
    if _RATE.search("\n".join(lines[: len(headers)])) or (not headers and electrode_name(path.stem)):
        return 0.6
    if len(body) > 10 and all(_ONE_NUMBER.fullmatch(line) for line in body[:-1]):
        return 0.6 if "\n-" in head or " -" in head else 0.45  # spectra seldom go below zero
    return 0.0 if headers else 0.25


def _is_numbers(row: Sequence[str]) -> bool:
    filled = [cell for cell in row[:50] if cell]
    return 2 * sum(parse_number(cell) is not None for cell in filled) > len(filled)


def read_text_recording(path: Path, options: ReadOptions) -> Reading:
    head = read_head(path)
    if _MIND_MONITOR.match(head):
        grid = parse_grid(_NOTICE.sub("", read_text(path)), ragged=True)
    else:
        grid = read_grid(path, ragged=True)
    above = "\n".join(grid.preamble + [" ".join(row) for row in grid.headers if row != grid.names])
    names, units = _names_and_units(grid, above)
    stated = _stated_rate(above)
    if not any(names):
        return _read_bare(path, grid, stated, units[0], options)
    if np.isnan(grid.numbers(grid.number_columns[-1:])).any() and not _VENDOR.search(head):
        read_grid(path)  # refuses rows that are cut short

    label = label_column(names, options.label if options.label in names else None)
    label_at = None if label is None else names.index(label)
    clocks = [at for at, name in enumerate(grid.names) if is_time_name(name)]
    counter = [at for at, name in enumerate(names) if _BOOKKEEPING.fullmatch(name) and (name or at == 0)]
    may_be_axis = 0 in grid.number_columns and label_at != 0 and stated_role(names[0]) != "eeg"
    if may_be_axis and is_ramp(first := grid.numbers([0])[:, 0]):
        (counter if clocks or np.median(np.diff(first)) == 1 else clocks).append(0)
    columns = [at for at in grid.number_columns if at not in (*clocks, *counter, label_at)]
    if not columns:
        raise InputError("It holds no signal: there is no column of numbers beside the time.")
    values = grid.numbers(columns)
    # Headsets write their notices on rows of their own.
    filled = np.isfinite(values).sum(axis=1) > 0 if clocks else np.ones(len(values), bool)
    filled[0] &= set(grid.row(0)) != {"-"}  # a row of units, for columns that have none
    timing = read_timing(grid, clocks, filled, stated, options)
    reading = array_reading(
        timing.spread(values[filled].T),
        timing.rate,
        [names[at] for at in columns],
        [units[at] for at in columns],
        options,
    )
    electrodes = (at for at, name in enumerate(names) if electrode_name(name))
    reading = replace(
        reading,
        recording=replace(reading.recording, start=timing.start),
        events=_marker_events(reading.recording),
        notes=(*reading.notes, *timing.notes, *grid.text_notes(electrodes)),
    )
    if label_at is None:
        return reading
    return _with_labels(reading, np.array(grid.column(label_at))[filled], timing)


def _stated_rate(above: str) -> float | None:
    match = _RATE.search(above)
    rate = match and parse_number(match[1])
    return rate * (1000 if match[2] else 1) if match and rate else None


def _names_and_units(grid: Grid, above: str) -> tuple[list[str], list[str]]:
    names, width = [unicodedata.normalize("NFKC", name).strip("'") for name in grid.names], grid.shape[1]
    if listed := re.search(r"labels:(COUNTER[^,\n]*)", above + " ".join(names)):  # Emotiv's older exports
        names = (listed[1].split() + ["Other"] * width)[:width]
    elif not any(names) and "OpenBCI" in above:  # before version 5: an index, the EEG, then the accelerometer
        count = max(count for count in (1, 4, 8, 16) if count == 1 or count + 4 <= width)
        names = ["Sample Index", *(f"EXG Channel {at}" for at in range(count)), *["Other"] * width][:width]
    capitals = [name.upper() for name in names]
    if "P" in capitals and "P8" in capitals and "P7" not in capitals:  # as in Emotiv's eye-state file
        names[capitals.index("P")] = "P7"
    common = _UNIT_ABOVE.search(above)
    is_headset = _VENDOR.search(above + " ".join(names))
    units = [common[1] if common and microvolts_per(common[1]) else ""] * width
    for at, name in enumerate(names):
        cells = [row[at].strip("()[]' ") for row in grid.headers]
        match = _UNIT_IN_NAME.fullmatch(name)
        if match and microvolts_per(unit := match[match.lastindex or 0]):
            names[at], units[at] = match[1].rstrip(",/ ") or "EEG", unit
        elif unit := next((cell for cell in cells if microvolts_per(cell)), None):
            units[at] = unit
        elif is_headset and stated_role(name) == "eeg":
            units[at] = "uV"
    return names, units


def _read_bare(path: Path, grid: Grid, stated: float | None, unit: str, options: ReadOptions) -> Reading:
    """Numbers without column names: a column or a row for each channel, or one channel wrapped into lines."""
    table = grid.numbers(grid.number_columns)
    labels: Sequence[str] = ()
    timing = None
    if _is_wrapped(table):
        stream = table.ravel()
        values = stream[None, : np.flatnonzero(~np.isnan(stream))[-1] + 1]
    else:
        if table.shape[1] > 1 and np.isnan(table[:, -1]).any():
            read_grid(path)  # refuses rows that are cut short
        if table.shape[1] > len(table):
            values = table
            labels = grid.column(0) if 0 in grid.text_columns else ()
        elif table.shape[1] > 1 and is_ramp(table[:, 0]):
            timing = read_timing(grid, grid.number_columns[:1], np.ones(len(table), bool), stated, options)
            values = timing.spread(table[:, 1:].T)
        else:
            values = table.T
    if not labels:
        single = electrode_name(path.stem) or "EEG"
        labels = [single] if len(values) == 1 else [f"Channel {at + 1}" for at in range(len(values))]
    rate = timing.rate if timing else stated or given_rate(options)
    return array_reading(values, rate, labels, [unit] * len(values), options)


def _is_wrapped(table: np.ndarray) -> bool:
    """Whether each line carries on from the end of the one above more smoothly than the columns run down."""
    whole = table[:-1][:5000]
    if table.shape[1] < 2 or len(whole) < max(20, table.shape[1]) or np.isnan(whole).any():
        return False
    onward, down = np.abs(whole[1:, 0] - whole[:-1, -1]).mean(), np.abs(np.diff(whole, axis=0)).mean(axis=0)
    along = np.abs(np.diff(whole, axis=1)).mean(axis=0)
    return bool(max(onward, along.max()) < 0.9 * down.min())


def _marker_events(recording: Recording) -> tuple[Event, ...]:
    return tuple(
        event
        for at, channel in enumerate(recording.channels)
        if channel.role == "marker" and not channel.name.startswith(_NO_CODES)
        for event in trigger_events(recording.read([at])[0], channel.rate)
    )


def _with_labels(reading: Reading, cells: np.ndarray, timing: Timing) -> Reading:
    """A column of classes labels the whole recording if it never changes, and otherwise stretches of it."""
    firsts = np.flatnonzero(np.r_[True, cells[1:] != cells[:-1]])
    if len(firsts) == 1:
        return replace(reading, label=str(cells[0]) or None)
    if len(firsts) > min(len(cells) // 4, MAX_EVENTS):
        raise InputError(
            "Its class changes every few rows, so the rows are not a recording in time. Read it as a table."
        )
    onsets = timing.places[firsts] / timing.rate
    ends = (timing.places[np.r_[firsts[1:], len(cells)] - 1] + 1) / timing.rate
    events = tuple(
        Event(onset=onset, duration=end - onset, label=label)
        for onset, end, label in zip(onsets.tolist(), ends.tolist(), cells[firsts].tolist(), strict=True)
        if label
    )
    return replace(reading, events=reading.events + events)
