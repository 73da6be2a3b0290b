"""EEGLAB, FIF, Neuroscan, EGI and the other formats that mne reads."""

import gzip
import mmap
import re
import struct
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import ArraySignals, Channel, Recording, Role, Signals
from ...io.matlab import refuse_damaged
from .base import FILE_CHANGED, PAUSES_NOTE, Reading, missing_companion
from .channels import make_channels
from .folder import beside
from .limits import refuse_overlong
from .patient import Patient
from .triggers import MAX_TRIGGER_VALUES, TRIGGERS_NOTE, trigger_events

SUFFIXES = (".set", ".fif", ".fif.gz", ".cnt", ".mff", ".egi", ".nxe", ".nedf", ".cdt", ".ns3")

_NEEDED_PACKAGES = {".mff": "mffpy", ".cdt": "curryreader"}
_ANT_MARKS = (b"RIFF", b"RF64")  # ANT Neuro's .cnt is not Neuroscan's
_ROLES: dict[str, Role | None] = {
    **dict.fromkeys(("eeg", "ecog", "seeg", "dbs")),
    "ecg": "ecg",
    "eog": "eog",
    "emg": "emg",
    "stim": "marker",
}
_JOINS = re.compile(r"(BAD |EDGE )?boundary|BAD_ACQ_SKIP")
_FIF_TAG = struct.Struct(">8xii")  # its size, and where the next one lies: 0 for straight after it
_silence = threading.Lock()


@contextmanager
def _quietly() -> Iterator[None]:
    """mne's log and mffpy's prints would spoil --json. Both can be silenced only for the whole process."""
    import mne

    with _silence, mne.use_log_level("error"), redirect_stdout(None):
        yield


@dataclass(frozen=True, eq=False)
class _MneSignals(Signals):
    raw: Any
    scales: np.ndarray
    prints: bool

    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        rate = self.raw.info["sfreq"]
        first, last = round(start * rate), min(round(stop * rate), self.raw.n_times)
        if last <= first or not len(channels):
            return [np.empty(0) for _ in channels]
        distinct, places = np.unique(channels, return_inverse=True)
        try:
            with _quietly() if self.prints else nullcontext():
                values = self.raw.get_data(distinct, first, last)
        except Exception:  # each of mne's readers fails in its own way
            raise InputError(FILE_CHANGED) from None
        values *= self.scales[distinct, None]
        return [values[place] for place in places]


def read_with_mne(path: Path, options: ReadOptions) -> Reading:
    is_mff = path.parent.suffix.casefold() == ".mff"  # which is a folder
    return raw_reading(_open(path.parent if is_mff else path), options, is_mff)


def raw_reading(raw: Any, options: ReadOptions, prints: bool = False) -> Reading:
    """Of an `mne.io.Raw`, which is read lazily."""
    rate, names, types, notes = float(raw.info["sfreq"]), raw.ch_names, raw.get_channel_types(), []
    refuse_overlong(raw.n_times / rate if rate > 0 else 0)
    channels, scales = _channels(raw, options)
    signals = _MneSignals(raw, scales, prints)
    date = raw.info["meas_date"]
    recording = Recording(
        channels,
        raw.n_times / rate,
        signals,
        date and date.replace(tzinfo=None),
        instrument=" ".join(str(value) for value in (raw.info["device_info"] or {}).values() if value),
        filters=f"{raw.info['highpass']} to {raw.info['lowpass']} Hz",
    )
    try:
        recording.read(range(len(names)), recording.duration - 2 / rate)
    except InputError:
        raise InputError("It is cut short: its data ends before its header says.") from None

    marks = raw.annotations
    events = [
        Event(onset=float(onset - raw.first_time), duration=float(duration), label=str(label))
        for onset, duration, label in zip(marks.onset, marks.duration, marks.description, strict=True)
    ]
    if any(_JOINS.fullmatch(event.label) and event.onset > 2 / rate for event in events):
        notes.append(PAUSES_NOTE)
    if not events and "stim" in types:
        if raw.n_times * len(names) > MAX_TRIGGER_VALUES:
            notes.append(TRIGGERS_NOTE)
        else:
            events += trigger_events(recording.read([types.index("stim")])[0], rate)
    return Reading(
        recording, tuple(events), _patient(raw), ignored=_bad_channels(raw, channels), notes=tuple(notes)
    )


def epoch_readings(epochs: Any, options: ReadOptions) -> list[Reading]:
    """Of an `mne.Epochs`, each labelled with its event's name. It loses the epochs that its own limits reject."""
    with _quietly():
        values = epochs.get_data()
    channels, scales = _channels(epochs, options)
    rate, patient, ignored = float(epochs.info["sfreq"]), _patient(epochs), _bad_channels(epochs, channels)
    name_of = {code: name for name, code in epochs.event_id.items()}
    return [
        Reading(
            Recording(channels, own.shape[1] / rate, ArraySignals(own * scales[:, None], rate)),
            patient=patient,
            label=name_of.get(code),
            ignored=ignored,
        )
        for own, code in zip(values, epochs.events[:, 2].tolist(), strict=True)
    ]


def _channels(data: Any, options: ReadOptions) -> tuple[tuple[Channel, ...], np.ndarray]:
    from mne.io.constants import FIFF

    types = data.get_channel_types()
    roles: list[Role | None] = [_ROLES.get(kind, "other") for kind in types]
    in_volts = [channel["unit"] == FIFF["FIFF_UNIT_V"] for channel in data.info["chs"]]
    units = ["V" if volts and kind != "stim" else "" for kind, volts in zip(types, in_volts, strict=True)]
    rates = [float(data.info["sfreq"])] * len(types)
    channels, scales, _ = make_channels(data.ch_names, rates, units, options, roles)
    return channels, np.array(scales)


def _patient(data: Any) -> Patient:
    person = {key: str(value or "") for key, value in (data.info["subject_info"] or {}).items()}
    return Patient(
        [person.get(key, "") for key in ("his_id", "last_name")],
        [person.get(key, "") for key in ("first_name", "middle_name", "id")],
        person.get("birthday", ""),
    )


def _bad_channels(data: Any, channels: Sequence[Channel]) -> tuple[str, ...]:
    return tuple(channels[data.ch_names.index(name)].name for name in data.info["bads"])


def _open(path: Path) -> Any:
    suffix = path.suffix.casefold()
    package = _NEEDED_PACKAGES.get(suffix)
    if suffix == ".cnt":
        with path.open("rb") as file:
            package = "antio" if file.read(4) in _ANT_MARKS else None
    if package and not find_spec(package):
        raise InputError(
            f"Reading this {suffix} file needs another package. Install it with: pip install {package}"
        )
    extra: dict[str, Any] = {"ch_type": "eeg"} if suffix == ".data" else {}
    if suffix == ".set":
        refuse_damaged(path)
        # With the data inside the .set, every lazy read would load all of it again.
        extra = {"preload": beside(path, f"{path.stem}.fdt") is None}
    import mne

    read = mne.io.read_raw_egi if suffix in (".egi", ".raw") else mne.io.read_raw
    try:
        if suffix in (".fif", ".gz"):
            _refuse_ring_of_tags(path)
        with _quietly():
            return read(path, **extra)
    except FileNotFoundError:
        if suffix == ".set":
            raise missing_companion(f"{path.stem}.fdt") from None
        raise InputError(
            "One of its companion files is missing. Keep a recording's files together."
        ) from None
    except Exception as error:
        if suffix == ".set" and "trials" in str(error):
            raise InputError("It holds separate epochs. Save the continuous recording instead.") from None
        # mne's own text may quote the header, and with it a patient's name.
        raise InputError(
            f"It is damaged, cut short, or not a {suffix} recording ({type(error).__name__})."
        ) from None


def _refuse_ring_of_tags(path: Path) -> None:
    """mne follows the tags of a damaged FIF file round and round until the memory is full."""
    at, seen = 0, set()
    with path.open("rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        file = gzip.open(raw) if path.suffix.casefold() == ".gz" else mapped  # noqa: SIM115
        while at not in seen:
            seen.add(at)
            file.seek(at)
            if len(tag := file.read(_FIF_TAG.size)) < _FIF_TAG.size:
                return
            size, following = _FIF_TAG.unpack(tag)
            if following < 0:
                return
            at = following or at + _FIF_TAG.size + size
    raise ValueError
