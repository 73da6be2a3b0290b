"""BrainVision, EEGLAB, FIF, Nihon Kohden and the other formats that mne reads."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.matlab import refuse_damaged
from ...data.recording import Recording, Role, Signals
from ...data.text import read_text
from ..electrodes import electrode_name
from .base import (
    FILE_CHANGED,
    MOST_SECONDS,
    MOST_TRIGGER_VALUES,
    PAUSES_NOTE,
    TRIGGERS_NOTE,
    Reading,
    hashed_origin,
    make_channels,
    microvolts_per,
    missing_companion,
    trigger_events,
)
from .folder import beside

SUFFIXES = tuple(".vhdr .ahdr .set .fif .fif.gz .eeg .gdf .cnt .mff .egi .nxe .nedf .cdt .ns3".split())  # noqa: SIM905

_ROLES: dict[str, Role | None] = {
    **dict.fromkeys(("eeg", "ecog", "seeg", "dbs")),
    "ecg": "ecg",
    "eog": "eog",
    "emg": "emg",
    "stim": "marker",
}
_JOINS = re.compile(r"(BAD |EDGE )?boundary|New Segment.*|BAD_ACQ_SKIP")
# Opening changes mne's log level for the whole process.
_opening = threading.Lock()


@dataclass(frozen=True, eq=False)
class _MneSignals(Signals):
    raw: Any
    scales: np.ndarray

    def read(self, channels: Sequence[int], start: float, stop: float) -> list[np.ndarray]:
        rate = self.raw.info["sfreq"]
        first, last = round(start * rate), min(round(stop * rate), self.raw.n_times)
        if last <= first or not len(channels):
            return [np.empty(0) for _ in channels]
        distinct, places = np.unique(channels, return_inverse=True)
        try:
            values = self.raw.get_data(distinct, first, last)
        except (OSError, ValueError, RuntimeError, AssertionError):
            raise InputError(FILE_CHANGED) from None
        values *= self.scales[distinct, None]
        return [values[place] for place in places]


def read_with_mne(path: Path, options: ReadOptions) -> Reading:
    raw, notes = _open(path)
    from mne.io.constants import FIFF

    rate, names = float(raw.info["sfreq"]), raw.ch_names
    if not raw.n_times or not names:
        raise InputError("It holds no signal.")
    if not 0 < raw.n_times / rate <= MOST_SECONDS:
        raise InputError(
            f"Its header says that it lasts over {MOST_SECONDS // 86400} days, which is the limit."
        )
    types = raw.get_channel_types()
    roles, units = [], []
    stated = _brainvision_units(path) if path.suffix.casefold() == ".vhdr" else {}
    for at, (name, kind, channel) in enumerate(zip(names, types, raw.info["chs"], strict=True)):
        in_volts = kind != "stim" and channel["unit"] == FIFF["FIFF_UNIT_V"]
        unit = "V" if in_volts else stated.get(at, "")
        # Nihon Kohden's reader knows only the 10-20 names, and calls every other electrode miscellaneous.
        roles.append(_ROLES.get(kind, None if unit and electrode_name(name) else "other"))
        units.append(unit)
    channels, scales, _ = make_channels(names, [rate] * len(names), units, options, roles)
    signals = _MneSignals(raw, np.array(scales))
    date = raw.info["meas_date"]
    recording = Recording(channels, raw.n_times / rate, signals, date and date.replace(tzinfo=None))
    try:
        if path.suffix.casefold() != ".vhdr":  # whose length is taken from the size of its data file
            recording.read([0], recording.duration - 2 / rate)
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
        if raw.n_times * len(names) > MOST_TRIGGER_VALUES:
            notes.append(TRIGGERS_NOTE)
        else:
            events += trigger_events(recording.read([types.index("stim")])[0], rate)
    person = raw.info["subject_info"] or {}
    return Reading(
        recording,
        tuple(events),
        origin=hashed_origin(*(str(person.get(key, "")) for key in ("his_id", "last_name"))),
        ignored=tuple(channels[names.index(name)].name for name in raw.info["bads"]),
        notes=tuple(notes),
    )


def _open(path: Path) -> tuple[Any, list[str]]:
    suffix, notes = path.suffix.casefold(), []
    extra: dict[str, Any] = {}
    if suffix == ".vhdr":
        extra, notes = _brainvision_files(path)
    elif suffix == ".set":
        refuse_damaged(path)
        # With the data inside the .set, every lazy read would load all of it again.
        extra = {"preload": beside(path, f"{path.stem}.fdt") is None}
    elif suffix == ".eeg":
        lost = [ending for ending in (".21E", ".PNT", ".LOG") if not beside(path, path.stem + ending)]
        if lost:
            notes.append(
                f"The companion {' and '.join(lost)} is missing, so channel names, clock time or notes may be."
            )
    import mne

    is_egi = suffix in (".egi", ".raw", ".mff")
    read = mne.io.read_raw_egi if is_egi else mne.io.read_raw_bci2k if suffix == ".dat" else mne.io.read_raw
    try:
        with _opening:
            return read(path, verbose="error", **extra), notes
    except FileNotFoundError:
        if suffix == ".set":
            raise missing_companion(f"{path.stem}.fdt") from None
        raise InputError(
            "One of its companion files is missing. Keep a recording's files together."
        ) from None
    except ImportError as error:
        raise InputError(f"Reading {suffix} files needs another package. {error}") from None
    except Exception as error:
        if suffix == ".set" and "trials" in str(error):
            raise InputError("It holds separate epochs. Save the continuous recording instead.") from None
        # mne's own text may quote the header, and with it a patient's name.
        raise InputError(
            f"It is damaged, cut short, or not a {suffix} recording ({type(error).__name__})."
        ) from None


def _brainvision_units(path: Path) -> dict[int, str]:
    """Each channel's voltage as it is spelled. mne leaves a channel unscaled if it does not know the spelling."""
    found = re.findall(r"^Ch(\d+)=(?:[^,\n]*,){3}([^,\n]*)", read_text(path), re.MULTILINE)
    return {int(number) - 1: unit for number, unit in found if microvolts_per(unit)}


def _brainvision_files(path: Path) -> tuple[dict[str, Any], list[str]]:
    """Renaming the three files leaves the old names inside the header."""
    header = {
        key.casefold(): value.strip()
        for key, value in re.findall(r"^(\w+)=(.*)", read_text(path), re.MULTILINE)
    }
    data = beside(path, header.get("datafile", ""), f"{path.stem}.eeg", f"{path.stem}.dat")
    if data is None:
        raise missing_companion(f"{path.stem}.eeg")
    markers = beside(path, header.get("markerfile", ""), f"{path.stem}.vmrk")
    notes = []
    if markers is None and header.get("markerfile"):
        notes.append("The marker file (.vmrk) is missing, so there are no events.")
    count, points = header.get("numberofchannels", ""), header.get("datapoints", "")
    if header.get("dataformat", "").upper() == "BINARY" and count.isdecimal() and int(count):
        frames, rest = divmod(
            data.stat().st_size, int(count) * (2 if "16" in header.get("binaryformat", "") else 4)
        )
        if rest or (points.isdecimal() and frames < int(points)):
            # Channel after channel, a wrong length would shift them into each other.
            if header.get("dataorientation", "").upper() == "VECTORIZED":
                raise InputError(f"Its data file {data.name} is cut short.")
            notes.append("The data file is cut short; what it holds was read.")
    files = {"data_fname": data.absolute(), "marker_fname": markers.absolute() if markers else False}
    return {"overrides": files}, notes
