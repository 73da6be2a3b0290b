"""Reading a file of events: BIDS or any other sheet, a CHB-MIT summary, a Siena list, or EDF+ annotations."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path, PureWindowsPath

import numpy as np

from ...base.errors import InputError
from ...base.words import counted
from ...data.dataset import Event
from ...data.inputs import note_inputs
from ...data.recording import DAY
from ...io.columns import column_key
from ...io.text import Sheet, is_missing, read_head, read_sheet, read_text
from ..readers.edf import read_edf_events
from ..readers.limits import refuse_many_events
from ..readers.timing import clock_seconds
from .meaning import SEIZURE, is_seizure

EVENT_FILE_NAME = re.compile(
    r"(.*[-_. ])?(events|annotations|seizures)\.(tsv|csv|txt|xlsx|xls|ods)|.*-summary\.txt|seizures-list.*\.txt|"
    r".*\.csv_bi|.*-hypnogram\.edf",
    re.IGNORECASE,
)

_ONSET = (
    "onset", "start", "start time", "onset time", "begin", "seizure start", "seizure onset", "from", "time",
)  # fmt: skip
_DURATION = ("duration", "length", "dur", "dauer")
_END = ("end", "ende", "stop", "offset", "end time", "stop time", "seizure end", "seizure offset", "to")
_LABEL = (
    "trial type", "event type", "label", "event", "description", "annotation", "type", "class", "stage", "value",
    "name", "note", "comment",
)  # fmt: skip
_FILE = ("file", "file name", "path", "recording", "record")
_SECONDS_PER = dict.fromkeys(("", "s", "sec", "secs", "seconds"), 1.0) | {
    "ms": 1e-3,
    "min": 60.0,
    "h": 3600.0,
}
_EVENT_HEADER = re.compile(
    r"^\W*(?:\w+\W+)?(?:onset|start)\w*(?: ?\(\w+\))?\W+(?:duration|end|stop)", re.IGNORECASE | re.MULTILINE
)
_LIST_LINE = re.compile(
    r"^\s*(file name|(?:registration|file|seizure(?: \d+)?)? ?(?:start|end) time)\s*:(.*)", re.IGNORECASE
)
_CLOCK = re.compile(r"\d\d?:\d\d:\d\d(?:[.,]\d+)?")


@dataclass(frozen=True)
class EventFile:
    by_recording: dict[str, list[Event]]  # under "" if the file names no recordings
    start: datetime | None = None  # the clock time that its events count from, if it has its own
    has_clock_times: bool = False  # h:mm:ss, which may be the time of day or the time since the start

    def events_of(self, path: Path) -> list[Event] | None:
        """None if the file lists other recordings only."""
        if "" in self.by_recording:
            return self.by_recording[""]
        parts = _recording_key(str(path.absolute())).split("/")
        endings = ("/".join(parts[first:]) for first in range(len(parts)))
        own = next((self.by_recording[key] for key in endings if key in self.by_recording), None)
        if own is None:  # a whole path from another computer
            named = [events for key, events in self.by_recording.items() if key.split("/")[-2:] == parts[-2:]]
            return named[0] if len(named) == 1 else None
        return own

    def summary(self) -> str:
        events = [event for own in self.by_recording.values() for event in own]
        seizures = [event for event in events if is_seizure(event.label)]
        text = counted(len(events), "seizure" if events and events == seizures else "event")
        if "" not in self.by_recording:
            text += f" in {counted(len(self.by_recording), 'file')}"
        if events:
            first = (seizures or events)[0]
            text += (
                f" ({sum(event.duration for event in events):g} s in all; "
                f"{first.label!r} first at {first.onset:g} s for {first.duration:g} s)"
            )
        return text


def is_event_file(path: Path) -> bool:
    if EVENT_FILE_NAME.fullmatch(path.name):
        return True
    return path.suffix.casefold() in (".csv", ".tsv") and has_event_header(read_head(path))


def has_event_header(head: str) -> bool:
    """An exported recording starts with `time_s`, and may have channels named Start and End."""
    return not re.match(r"time_s[,\t]", head) and _EVENT_HEADER.search(head) is not None


def read_event_file(path: Path) -> EventFile:
    note_inputs([path])
    try:
        status = path.stat()
        return _read_event_file(path.absolute(), status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise InputError(f"The events file {path.name} cannot be opened: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"The events file {path.name} cannot be read. {error}") from None


@lru_cache(maxsize=8)
def _read_event_file(path: Path, changed: int, size: int) -> EventFile:
    if path.suffix.casefold() in (".edf", ".bdf"):
        events, start = read_edf_events(path)
        return EventFile({"": events}, start)
    if path.suffix.casefold() == ".txt":
        lines = read_text(path).split("\n")
        if any(_LIST_LINE.match(line) for line in lines):
            return _read_seizure_list(lines)
    sheet = read_sheet(path, expect=(*_ONSET, *_DURATION, *_END, *_LABEL))
    return _read_event_sheet(sheet, SEIZURE if SEIZURE in path.name.casefold() else "event")


def _recording_key(name: str) -> str:
    """Without the ending. Siena's lists spell a zero as the letter O in places."""
    path = PureWindowsPath(name.strip().casefold())
    return re.sub(r"\.[a-z]\w*$", "", path.as_posix()).replace("pno", "pn0")


def _seconds(sheet: Sheet, names: Sequence[str]) -> tuple[list[float] | None, bool]:
    """A column's times, and whether they were written as on a clock."""
    columns = list(map(column_key, sheet.columns))
    for name in names:
        for unit, scale in _SECONDS_PER.items():
            if (key := column_key(name + unit)) in columns:
                cells = sheet.column(at := columns.index(key))
                is_clock = bool(cells) and all(map(_CLOCK.fullmatch, cells))
                clock = clock_seconds(np.array(cells)) if is_clock else None
                return (sheet.numbers(at) * scale if clock is None else clock).tolist(), is_clock
    return None, False


def _read_event_sheet(sheet: Sheet, default_label: str) -> EventFile:
    onsets, is_clock = _seconds(sheet, _ONSET)
    durations, ends = _seconds(sheet, _DURATION)[0], _seconds(sheet, _END)[0]
    if onsets is None:
        raise InputError("It needs a column 'onset' or 'start', in seconds from the start of the recording.")
    unread = [name for name in sheet.columns if re.match(r"(?i)dur|len|end|stop|fin", name)]
    if durations is None and ends is None and unread:
        raise InputError(
            f"Its column {unread[0]!r} is not understood. Name it 'duration' or 'end', in seconds."
        )
    refuse_many_events(len(onsets))
    label, file = sheet.find(*_LABEL), sheet.find(*_FILE)
    found: dict[str, list[Event]] = {} if file is not None else {"": []}
    for index, (row, line, onset) in enumerate(zip(sheet.rows, sheet.lines, onsets, strict=True)):
        duration = durations[index] if durations else ends[index] - onset if ends else 0.0
        if is_clock and duration < -DAY / 2:  # past midnight
            duration += DAY
        if file is not None and not row[file]:
            raise InputError(f"Line {line} names no recording.")
        own = found.setdefault("" if file is None else _recording_key(row[file]), [])
        if duration < 0 or math.isinf(duration):
            raise InputError(f"Line {line}: the event ends before it starts, or never.")
        named = label is not None and not is_missing(row[label])
        text = row[label] if label is not None and named else default_label
        if math.isfinite(onset):
            own.append(Event(onset=onset, duration=0.0 if math.isnan(duration) else duration, label=text))
        elif duration > 0 or (named and is_seizure(text)):
            raise InputError(f"Line {line}: the event has no onset.")
    return EventFile(found, has_clock_times=is_clock)


def _read_seizure_list(lines: Sequence[str]) -> EventFile:
    """CHB-MIT gives seconds into each file; Siena gives the time of day."""
    found: dict[str, list[Event]] = {}
    own = began = onset = None
    for number, line in enumerate(lines, 1):
        if not (match := _LIST_LINE.match(line)):
            continue
        key, value = match[1].casefold(), match[2].strip()
        if key == "file name":
            if onset is not None:
                raise InputError(f"Line {number}: the seizure above has no end time.")
            own, began = found.setdefault(_recording_key(value), []), None
            continue
        clock = re.match(r"(\d{1,2})[.:](\d\d)[.:](\d\d)", value.replace(" ", ""))
        time = clock and int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3])
        if key.startswith(("registration", "file")):
            began = time if "start" in key else began
            continue
        if seconds := re.fullmatch(r"(\d+(?:\.\d+)?)\s*seconds?", value):
            time = float(seconds[1])
        elif time is not None and began is not None:
            time = (time - began) % DAY
        else:
            raise InputError(
                f"Line {number}: {value[:30]!r} is neither seconds nor a time after a stated start."
            )
        if "start" in key and onset is None:
            onset = time
        elif own is None or onset is None or "start" in key or time < onset:
            raise InputError(f"Line {number}: a seizure needs a file name, a start and then a later end.")
        else:
            own.append(Event(onset=onset, duration=time - onset, label=SEIZURE))
            onset = None
    if onset is not None:
        raise InputError("Its last seizure has no end time.")
    return EventFile(found)
