"""From a file's channel names and units to channels in µV."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...base.errors import InputError
from ...data.dataset import ReadOptions
from ...data.recording import Channel, Role
from ..electrodes import channel_roles, electrode_name
from .limits import refuse_many_channels

MICROVOLTS = "µV"
NO_UNIT_NOTE = "The unit is not stated, so values were taken as µV."
VOLTS_NOTE = "The unit is not stated, and the values are so small that they were taken as volts."
# The μ of GBK, Shift JIS and Big5, as it reads in each other or in Western. A header has no other word to go by.
_EAST_ASIAN_MICRO = re.compile("米|¦Ì|ƒÊ|£g")
_TO_MICROVOLTS = {"": 1e6, "m": 1e3, "milli": 1e3, "u": 1.0, "μ": 1.0, "micro": 1.0, "n": 1e-3, "nano": 1e-3}
_TO_MICROVOLTS |= {"м": 1e3, "мк": 1.0}


@lru_cache(maxsize=256)
def microvolts_per(unit: str) -> float | None:
    """None if it is no voltage."""
    unit = _EAST_ASIAN_MICRO.sub("u", unit)
    match = re.fullmatch(r"(\w*?)\s?(?:v(?:olts?)?|\N{CYRILLIC SMALL LETTER VE})", unit.strip().casefold())
    return _TO_MICROVOLTS.get(match[1]) if match else None


def _given_scale(options: ReadOptions) -> float | None:
    if options.unit is None:
        return None
    if (scale := microvolts_per(options.unit)) is None:
        raise InputError(f"unit cannot be {options.unit!r} for EEG: it should be uV, mV, V or nV.")
    return scale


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
                scale = _given_scale(options)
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
