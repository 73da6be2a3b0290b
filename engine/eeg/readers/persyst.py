"""Persyst's .lay and .dat. They are read here because mne refuses files whose dates were blanked."""

import re
from datetime import datetime
from pathlib import Path

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import Recording
from ...data.text import parse_number, read_text
from .base import MOST_CHANNELS, PAUSES_NOTE, Reading, hashed_origin, make_channels, missing_companion
from .folder import beside
from .records import RecordLayout, RecordSignals

_WIDTH_OF_TYPE = {0: 2, 7: 4}
_DATE_FORMS = ("%Y.%m.%d", "%m/%d/%Y", "%d-%m-%Y")


def read_persyst(path: Path, options: ReadOptions) -> Reading:
    parts = re.split(r"^\[(\w+)\]\s*$", read_text(path), flags=re.MULTILINE)
    sections = {
        name.casefold(): body.strip().splitlines()
        for name, body in zip(parts[1::2], parts[2::2], strict=True)
    }

    def pairs(section: str) -> list[tuple[str, str]]:
        cut = (line.partition("=") for line in sections.get(section, []))
        return [(key.strip(), value.strip()) for key, equals, value in cut if equals]

    info, patient = (
        {key.casefold(): value for key, value in pairs(name)} for name in ("fileinfo", "patient")
    )
    info = {"datatype": "0", "headerlength": "0"} | info
    keys = ("samplingrate", "calibration", "waveformcount", "datatype", "headerlength")
    rate, gain, count, data_type, skip = (parse_number(info.get(key, "")) for key in keys)
    places = [(name, int(place) - 1) for name, place in pairs("channelmap") if place.isdecimal()]
    if not (
        rate
        and 0 < rate < 1e6
        and gain
        and count
        and 0 < count <= MOST_CHANNELS
        and skip is not None
        and skip >= 0
    ):
        raise InputError("Its [FileInfo] lacks a sound sampling rate, calibration or number of channels.")
    if sorted(place for _, place in places) != list(range(int(count))):
        raise InputError(f"Its [ChannelMap] does not list each of its {count:g} channels once.")
    if data_type not in _WIDTH_OF_TYPE or info.get("filetype", "interleaved").casefold() != "interleaved":
        raise InputError("It only points to a recording in another format. Open that recording instead.")
    data = beside(path, info.get("file", ""), f"{path.stem}.dat")
    if data is None:
        raise missing_companion(f"{path.stem}.dat")
    width, count = _WIDTH_OF_TYPE[int(data_type)], int(count)
    samples = (data.stat().st_size - int(skip)) // (width * count)
    if samples < 2:
        raise InputError(f"It holds no signal: {data.name} is empty.")
    layout = RecordLayout(
        data, int(skip), width, [1] * count, list(range(0, width * count + 1, width)), samples
    )
    channels, _, _ = make_channels([name for name, _ in places], [rate] * count, ["uV"] * count, options)
    signals = RecordSignals(
        layout, [at for _, at in places], [gain] * count, [0.0] * count, 1 / rate, [(0.0, 0, samples)]
    )
    lags = [(parse_number(time) or 0) - (parse_number(at) or 0) / rate for at, time in pairs("sampletimes")]
    return Reading(
        Recording(channels, samples / rate, signals, _start_time(patient)),
        _comments(sections.get("comments", [])),
        origin=hashed_origin(patient.get("id", ""), patient.get("fullname", ""), patient.get("last", "")),
        notes=(PAUSES_NOTE,) if lags and max(lags) - min(lags) > 2 else (),
    )


def _comments(lines: list[str]) -> tuple[Event, ...]:
    rows = (line.split(",", 4) for line in lines if line.count(",") >= 4)
    return tuple(
        Event(onset=onset, duration=parse_number(row[1]) or 0.0, label=row[4].strip())
        for row in rows
        if (onset := parse_number(row[0])) is not None
    )


def _start_time(patient: dict[str, str]) -> datetime | None:
    for form in _DATE_FORMS:
        try:
            return datetime.strptime(
                f"{patient.get('testdate')} {patient.get('testtime')}", f"{form} %H:%M:%S"
            )
        except ValueError:
            continue
    return None
