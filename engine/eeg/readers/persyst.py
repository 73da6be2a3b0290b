"""Persyst's .lay and .dat. They are read here because mne refuses files whose dates were blanked."""

import re
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.inputs import note_inputs
from ...data.recording import Recording
from ...io.text import parse_number, read_text
from .base import PAUSES_NOTE, Reading, missing_companion
from .channels import make_channels
from .folder import beside
from .header import ini_sections, parsed_time
from .limits import refuse_many_channels
from .patient import Patient
from .records import RecordLayout, RecordSignals

_TYPES = {0: "<i2", 7: "<i4"}
_TIME_FORMS = [f"{date} %H:%M:%S" for date in ("%Y.%m.%d", "%m/%d/%Y", "%d-%m-%Y")]
_COMMENT = re.compile(r"^ *([-+\d.eE]+) *,([^,\n]*),(?:[^,\n]*,){2}(.*)", re.MULTILINE)


def persyst_data(path: Path) -> Path | None:
    info = {key.casefold(): value for key, value in ini_sections(read_text(path))["fileinfo"]}
    return beside(path, info.get("file", ""), f"{path.stem}.dat")


def read_persyst(path: Path, options: ReadOptions) -> Reading:
    text = read_text(path)
    sections = ini_sections(text)
    info, patient = (
        {key.casefold(): value for key, value in sections[name]} for name in ("fileinfo", "patient")
    )
    info = {"datatype": "0", "headerlength": "0"} | info
    keys = ("samplingrate", "calibration", "waveformcount", "datatype", "headerlength")
    rate, gain, count, data_type, skip = (parse_number(info.get(key, "")) for key in keys)
    places = [(name, int(place) - 1) for name, place in sections["channelmap"] if place.isdecimal()]
    if not (rate and 0 < rate < 1e6 and gain and count and skip is not None and 0 <= skip < 1e15):
        raise InputError("Its [FileInfo] lacks a sound sampling rate, calibration or number of channels.")
    refuse_many_channels(count)
    if sorted(place for _, place in places) != list(range(int(count))):
        raise InputError(f"Its [ChannelMap] does not list each of its {count:g} channels once.")
    if data_type not in _TYPES or info.get("filetype", "interleaved").casefold() != "interleaved":
        raise InputError("It only points to a recording in another format. Open that recording instead.")
    data = persyst_data(path)
    if data is None:
        raise missing_companion(f"{path.stem}.dat")
    note_inputs([data])
    count = int(count)
    layout = RecordLayout(data, int(skip), [_TYPES[int(data_type)]] * count, [1] * count)
    channels, _, _ = make_channels([name for name, _ in places], [rate] * count, ["uV"] * count, options)
    signals = RecordSignals(layout, [at for _, at in places], np.full(count, gain), np.zeros(count), 1 / rate)
    lags = [
        (parse_number(time) or 0) - (parse_number(at) or 0) / rate for at, time in sections["sampletimes"]
    ]
    paused = np.ptp(lags or [0]) > 2
    start = parsed_time(f"{patient.get('testdate')} {patient.get('testtime')}", *_TIME_FORMS)
    return Reading(
        Recording(channels, layout.records / rate, signals, start),
        _comments(re.split(r"(?i)\[comments\]", text)[-1]),
        Patient(
            [patient.get(key, "") for key in ("id", "fullname", "last")],
            [patient.get(key, "") for key in ("first", "middle", "medicalrecordn")],
            patient.get("birthdate", ""),
        ),
        notes=(*layout.length_notes(), *([PAUSES_NOTE] if paused else [])),
    )


def _comments(text: str) -> tuple[Event, ...]:
    return tuple(
        Event(onset=onset, duration=parse_number(duration) or 0.0, label=label.strip())
        for time, duration, label in _COMMENT.findall(text)
        if (onset := parse_number(time)) is not None
    )
