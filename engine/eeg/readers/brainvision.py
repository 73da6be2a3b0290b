"""BrainVision's header, markers and data.

They are read here because mne refuses markers in a Windows code page, and ignores byte order and most units.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.inputs import note_inputs
from ...data.recording import ArraySignals, Recording, Role, Signals
from ...io.text import parse_grid, parse_number, read_text
from ..electrodes import reference_name
from .base import FILE_CHANGED, PAUSES_NOTE, Reading, missing_companion
from .channels import make_channels, microvolts_per
from .folder import beside
from .header import ini_sections, parsed_time
from .limits import refuse_many_channels, refuse_many_events, refuse_overlong
from .records import RecordLayout, RecordSignals

_TYPES = {"INT_16": "i2", "UINT_16": "u2", "INT_32": "i4", "IEEE_FLOAT_32": "f4"}


@dataclass(frozen=True, eq=False)
class _ChannelAfterChannel(Signals):
    layout: RecordLayout
    gains: np.ndarray
    rate: float

    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        first, last, kind = round(start * self.rate), round(stop * self.rate), np.dtype(self.layout.types[0])
        places = [(at * self.layout.records + first) * kind.itemsize for at in channels]
        try:
            rows = [np.fromfile(self.layout.path, kind, last - first, offset=place) for place in places]
            return list(np.reshape(rows, (len(places), last - first)) * self.gains[list(channels), None])
        except OSError, ValueError:
            raise InputError(FILE_CHANGED) from None


def read_brainvision(path: Path, options: ReadOptions) -> Reading:
    sections = ini_sections(read_text(path))
    info = {
        key.casefold(): value
        for name in ("common infos", "binary infos", "ascii infos")
        for key, value in sections[name]
    }
    count, interval = (parse_number(info.get(key, "")) for key in ("numberofchannels", "samplinginterval"))
    if not (count and interval and interval >= 1):
        raise InputError("Its header lacks a sound sampling interval or number of channels.")
    if info.get("datatype", "TIMEDOMAIN").upper() != "TIMEDOMAIN":
        raise InputError("It holds spectra, not a signal in time.")
    refuse_many_channels(count)
    count = int(count)
    rate, listed = 1e6 / interval, {key.casefold(): value for key, value in sections["channel infos"]}
    rows = [[*listed[key].split(","), "", "", ""] for at in range(count) if (key := f"ch{at + 1}") in listed]
    steps = np.array([parse_number(row[2] or "1") for row in rows], float)
    if len(rows) < count or not np.isfinite(steps).all():
        raise InputError(f"Its header does not describe each of its {count} channels.")
    names, units = [row[0].replace("\\1", ",") for row in rows], [row[3] or "uV" for row in rows]
    roles: list[Role | None] = [None if microvolts_per(unit) else "other" for unit in units]
    channels, scales, _ = make_channels(names, [rate] * count, units, options, roles)
    channels = tuple(
        replace(channel, reference=reference_name(f"{channel.name}-{row[1]}") or row[1])
        if row[1]
        else channel
        for channel, row in zip(channels, rows, strict=True)
    )
    # Renaming the three files leaves the old names inside the header.
    data = beside(path, info.get("datafile", ""), f"{path.stem}.eeg", f"{path.stem}.dat")
    if data is None:
        raise missing_companion(f"{path.stem}.eeg")
    has_spare = path.suffix.casefold() == ".ahdr"  # whose data holds one more channel
    signals, samples, notes = _open_data(data, info, steps * scales, rate, has_spare)
    refuse_overlong(samples / rate)
    markers = beside(path, info.get("markerfile", ""), f"{path.stem}.vmrk")
    note_inputs(filter(None, (data, markers)))
    if markers is None and info.get("markerfile"):
        notes.append("The marker file (.vmrk) is missing, so there are no events.")
    events, start = _read_markers(markers, rate) if markers else ((), None)
    if any(event.label.startswith("New Segment") and event.onset > 2 / rate for event in events):
        notes.append(PAUSES_NOTE)
    return Reading(Recording(channels, samples / rate, signals, start), events, notes=tuple(notes))


def _open_data(
    path: Path, info: dict[str, str], gains: np.ndarray, rate: float, has_spare: bool
) -> tuple[Signals, int, list[str]]:
    count, by_channel = len(gains), info.get("dataorientation", "").upper() == "VECTORIZED"
    if info.get("dataformat", "").upper() == "ASCII":
        lines, columns = (int(parse_number(info.get(key, "")) or 0) for key in ("skiplines", "skipcolumns"))
        grid = parse_grid(read_text(path).split("\n", lines)[-1], first_line=lines + 1, header=False)
        values = grid.numbers([at for at in grid.number_columns if at >= columns])
        values = values if by_channel else values.T
        if len(values) != count:
            raise InputError(f"Its data file {path.name} does not hold the {count} channels of its header.")
        return ArraySignals(values * gains[:, None], rate), values.shape[1], []
    if (kind := _TYPES.get(info.get("binaryformat", "").upper())) is None:
        raise InputError("Its header does not state a known binary format.")
    is_big = info.get("usebigendianorder", "").upper() == "YES" and kind != "f4"
    layout = RecordLayout(
        path, 0, [(">" if is_big else "<") + kind] * (count + has_spare), [1] * (count + has_spare)
    )
    notes = layout.length_notes(int(points) if (points := info.get("datapoints", "")).isdecimal() else 0)
    if not by_channel:
        return RecordSignals(layout, range(count), gains, np.zeros(count), 1 / rate), layout.records, notes
    if notes:  # a wrong length would shift the channels into each other
        raise InputError(f"Its data file {path.name} is cut short, or longer than its header says.")
    return _ChannelAfterChannel(layout, gains, rate), layout.records, []


def _read_markers(path: Path, rate: float) -> tuple[tuple[Event, ...], datetime | None]:
    """The events, and the start time that the first marker gives."""
    rows = re.findall(
        r"^Mk\d+=([^,\n]*),([^,\n]*), *(\d+), *(\d*)(?:,[^,\n]*,(\d{20}))?", read_text(path), re.MULTILINE
    )
    refuse_many_events(len(rows))
    first = rows.pop(0) if rows and rows[0][0] == "New Segment" else None
    events = tuple(
        Event(
            onset=(int(place) - 1) / rate,
            duration=int(size or 0) / rate,
            label=f"{kind}/{text}".replace("\\1", ","),
        )
        for kind, text, place, size, _ in rows
    )
    return events, parsed_time(first[4], "%Y%m%d%H%M%S%f") if first else None
