"""BCI2000's .dat. It is read here because mne leaves out the channels' gains and names."""

import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import Recording
from .base import Reading
from .channels import make_channels, microvolts_per
from .header import header_text
from .limits import refuse_many_channels
from .patient import Patient
from .records import RecordLayout, RecordSignals
from .triggers import MAX_TRIGGER_VALUES, TRIGGERS_NOTE, trigger_events

BCI2000_MARKS = (b"BCI2000V", b"HeaderLen")

_TYPES = {"int16": "<i2", "int32": "<i4", "float32": "<f4"}
_MAX_HEADER_BYTES = 10_000_000
_QUANTITY = re.compile(r"([-+\d.eE]*)(.*)")


def read_bci2000(path: Path, options: ReadOptions) -> Reading:
    try:
        with path.open("rb") as file:
            first = dict(re.findall(r"(\w+)= *(\S+)", header_text(file.readline(256)).casefold()))
            header_bytes, count, state_bytes = (
                int(first[key]) for key in ("headerlen", "sourcech", "statevectorlen")
            )
            header = header_text(file.read(min(max(header_bytes - file.tell(), 0), _MAX_HEADER_BYTES)))
        kind = _TYPES[first.get("dataformat", "int16")]
        values = {name: text.partition("//")[0].split() for name, text in re.findall(r" (\w+)= (.*)", header)}
        rate = _quantity(values["SamplingRate"][0])
        gains, offsets = (
            np.array([_quantity(values[key][at + 1]) for at in range(count)])
            for key in ("SourceChGain", "SourceChOffset")
        )
        record_seconds = 1 / rate
    except LookupError, ValueError, ZeroDivisionError:
        raise InputError(
            "Its header is cut short, or lacks a sound sampling rate, gain or number of channels."
        ) from None
    refuse_many_channels(count)
    layout = RecordLayout(path, header_bytes, [*[kind] * count, "<u1"], [*[1] * count, state_bytes])
    listed = values.get("ChannelNames", [])
    names = listed[1 : count + 1] if listed[:1] == [str(count)] else []
    names = [unquote(name) for name in names] + [f"Channel {at + 1}" for at in range(len(names), count)]
    channels, _, _ = make_channels(names, [rate] * count, ["uV"] * count, options)
    signals = RecordSignals(layout, range(count), gains, -offsets * gains, record_seconds)
    is_long = layout.records * state_bytes > MAX_TRIGGER_VALUES
    return Reading(
        Recording(channels, signals.duration, signals),
        () if is_long else _stimuli(header, layout, rate),
        Patient(details=[unquote(name) for name in values.get("SubjectName", [])[:1]]),
        notes=(*layout.length_notes(), *([TRIGGERS_NOTE] if is_long else [])),
    )


def _quantity(text: str) -> float:
    """Such as 256Hz, 0.1muV or 2mV, in Hz or µV."""
    ((number, unit), *_) = _QUANTITY.findall(text)
    return float(number) * (1000 if unit == "kHz" else microvolts_per(unit.replace("mu", "u")) or 1)


def _stimuli(header: str, layout: RecordLayout, rate: float) -> tuple[Event, ...]:
    """A state is a run of bits in the bytes that follow each sample."""
    if not (state := re.search(r"^(?:Stimulus|Target)Code (\d\d?) \d+ (\d+) (\d)", header, re.MULTILINE)):
        return ()
    length, byte, bit = map(int, state.groups())
    own = layout.signal_bytes(len(layout.counts) - 1)[:, byte : byte + 5].astype(np.int64)
    codes = (own @ 256 ** np.arange(own.shape[1])) >> bit
    return trigger_events(codes & (2 ** min(length, 32) - 1), rate)
