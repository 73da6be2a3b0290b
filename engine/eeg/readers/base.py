"""What all readers share: limits, units, channel lists, and events from a channel of codes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ...base.errors import InputError, NeedsAnswerError
from ...data.dataset import Event, ReadOptions
from ...data.recording import DAY, ArraySignals, Channel, Recording, Role
from ..electrodes import channel_roles, electrode_name
from ..runs import true_runs
from .patient import Patient

MICROVOLTS = "µV"
MOST_CHANNELS = 4096
MOST_SECONDS = 62 * DAY
MOST_EVENTS = 200_000
MOST_TRIGGER_VALUES = 30_000_000  # that are read on opening a file, to find its triggers
TRIGGERS_NOTE = "The recording is too long for its trigger channel to be turned into events."
FILE_CHANGED = "The file was moved or cut short after it was opened."
PAUSES_NOTE = "The recording was paused or cut, and its parts are joined: later times leave the pauses out."
NO_UNIT_NOTE = "The unit is not stated, so values were taken as µV."
VOLTS_NOTE = "The unit is not stated, and the values are so small that they were taken as volts."

_TO_MICROVOLTS = {"": 1e6, "m": 1e3, "milli": 1e3, "u": 1.0, "μ": 1.0, "micro": 1.0, "n": 1e-3, "nano": 1e-3}
_TO_MICROVOLTS |= {"м": 1e3, "мк": 1.0}
# No amplifier resolves this little in µV, while as volts it is ordinary EEG.
_STEP_OF_VOLTS = 2e-4


@dataclass(frozen=True)
class Reading:
    recording: Recording
    events: tuple[Event, ...] = ()
    patient: Patient = field(default_factory=Patient)
    label: str | None = None
    ignored: tuple[str, ...] = ()
    simulated: bool = False
    notes: tuple[str, ...] = ()


@lru_cache(maxsize=256)
def microvolts_per(unit: str) -> float | None:
    """None if it is no voltage."""
    match = re.fullmatch(r"(\w*?)\s?(?:v(?:olts?)?|\N{CYRILLIC SMALL LETTER VE})", unit.strip().casefold())
    return _TO_MICROVOLTS.get(match[1]) if match else None


def given_scale(options: ReadOptions) -> float | None:
    if options.unit is None:
        return None
    if (scale := microvolts_per(options.unit)) is None:
        raise InputError(f"unit cannot be {options.unit!r} for EEG: it should be uV, mV, V or nV.")
    return scale


def given_rate(options: ReadOptions) -> float:
    if options.rate is None:
        raise NeedsAnswerError("rate", "The file does not state its sampling rate.")
    return options.rate


def make_channels(
    labels: Sequence[str],
    rates: Sequence[float],
    units: Sequence[str],
    options: ReadOptions,
    roles: Sequence[Role | None] | None = None,
) -> tuple[tuple[Channel, ...], list[float], tuple[str, ...]]:
    """The channels, the factor that brings each to its channel's unit, and notes. `roles` are the file's own."""
    refuse_many_channels(len(labels))
    channels, scales, notes = [], [], set()
    seen: dict[str, int] = {}
    for index, (label, role, unit) in enumerate(zip(labels, channel_roles(labels), units, strict=True)):
        role = (roles[index] if roles else None) or role
        scale = microvolts_per(unit)
        blank = unit.strip().casefold() in ("", "-", "?", "n/a")
        if scale is None and role == "eeg":
            if blank or electrode_name(label):
                scale = given_scale(options)
                if scale is None:
                    scale = 1.0
                    notes.add(
                        NO_UNIT_NOTE if blank else f"The unit {unit!r} is unknown; values were taken as µV."
                    )
            else:
                role = "other"
        name = label.strip() or f"Channel {index + 1}"
        seen[name] = seen.get(name, 0) + 1
        channels.append(
            Channel(
                name=name if seen[name] == 1 else f"{name} ({seen[name]})",
                rate=rates[index],
                role=role,
                unit=MICROVOLTS if scale else "" if blank else unit.strip(),
                electrode=electrode_name(label) if role == "eeg" else None,
            )
        )
        scales.append(scale or 1.0)
    return tuple(channels), scales, tuple(sorted(notes))


def array_reading(
    values: np.ndarray,
    rate: float,
    labels: Sequence[str],
    units: Sequence[str],
    options: ReadOptions,
) -> Reading:
    """A recording of channels x samples held in memory."""
    if values.shape[1] < 2:
        raise InputError("It holds too few values to be a recording.")
    channels, scales, notes = make_channels(labels, [rate] * len(labels), units, options)
    values = np.where(np.isfinite(values), values, np.nan)
    eeg = [index for index, channel in enumerate(channels) if channel.role == "eeg"]
    if NO_UNIT_NOTE in notes:
        head = values[eeg, :20_000]
        steps = np.abs(np.diff(head))
        if (steps > 0).any() and np.nanmax(np.abs(head)) < 1 and np.nanmean(steps) < _STEP_OF_VOLTS:
            channels, scales, _ = make_channels(
                labels, [rate] * len(labels), units, options.replace(unit="V")
            )
            notes = (VOLTS_NOTE,)
    values = np.ascontiguousarray(values * np.array(scales)[:, None])
    missing = np.logical_and.reduce(np.isnan(values[eeg] if eeg else values))
    gaps = tuple((first / rate, last / rate) for first, last in true_runs(missing).tolist())
    return Reading(
        Recording(channels, values.shape[1] / rate, ArraySignals(values, rate), gaps=gaps), notes=notes
    )


def missing_companion(name: str, role: str = "data file") -> InputError:
    return InputError(f"Its {role} {name} is missing. Keep the files of a recording together in one folder.")


def refuse_many_channels(count: float) -> None:
    if count < 1:
        raise InputError("It holds no signal.")
    if count > MOST_CHANNELS:
        raise InputError(f"It has {count:,.0f} channels; the limit is {MOST_CHANNELS:,}.")


def refuse_many_events(count: int) -> None:
    if count > MOST_EVENTS:
        raise InputError(f"It has more than {MOST_EVENTS:,} events, which is the limit.")


def refuse_overlong(seconds: float) -> None:
    if not seconds > 0:
        raise InputError("It holds no signal.")
    if seconds > MOST_SECONDS:
        raise InputError(
            f"Its header says that it lasts over {MOST_SECONDS // DAY} days, which is the limit."
        )


def trigger_events(codes: np.ndarray, rate: float) -> tuple[Event, ...]:
    """An event wherever a marker channel steps to a code other than its resting one."""
    codes = np.nan_to_num(codes)
    steps = np.flatnonzero(np.diff(codes)) + 1
    if len(steps) > min(len(codes) // 4, MOST_EVENTS):  # a signal or a counter, not markers
        return ()
    rest = np.median(codes)
    return tuple(
        Event(onset=at / rate, duration=0.0, label=f"Marker {codes[at]:g}")
        for at in steps.tolist()
        if codes[at] not in (0, rest)
    )
