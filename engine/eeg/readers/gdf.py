"""GDF 1 and 2, after Schlögl, "GDF - a general dataformat for biosignals".

It is read here because mne refuses what BioSig writes today, and takes most units for volts.
"""

import struct
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import Recording
from .base import Reading
from .channels import make_channels
from .header import header_text, parsed_time
from .limits import refuse_many_channels, refuse_many_events
from .patient import Patient
from .records import RecordLayout, RecordSignals, calibration

_BLOCK = 256
_TYPES = {
    1: "<i1",
    2: "<u1",
    3: "<i2",
    4: "<u2",
    5: "<i4",
    6: "<u4",
    7: "<i8",
    16: "<f4",
    17: "<f8",
    279: "<i3",
}
_VOLTAGES = {4256: "V", 4274: "mV", 4275: "uV", 4276: "nV"}
_SPARSE_SAMPLE = 0x7FFF  # an event that only carries a value


def read_gdf(path: Path, options: ReadOptions) -> Reading:
    with path.open("rb") as file:
        head = file.read(_BLOCK)
        if len(head) < _BLOCK or head[:6] not in (b"GDF 1.", b"GDF 2.") or not head[6:8].isdigit():
            raise InputError("It does not start with a whole GDF header.")
        version = float(head[4:8])
        is_old = version < 1.9
        (blocks,) = struct.unpack_from("<H", head, 184)
        promised, above, below, count = struct.unpack_from("<qIIH", head, 236)
        header_bytes = _BLOCK * (count + 1 if is_old else max(blocks, count + 1))
        refuse_many_channels(count)
        table = file.read(header_bytes - _BLOCK)
    if len(table) < header_bytes - _BLOCK:
        raise InputError("It is cut short inside its header.")
    record_seconds = struct.unpack_from("<d", head, 244)[0] if version > 2.2 else above / (below or 1)
    if not record_seconds >= 1e-6:
        raise InputError("Its header is damaged: its records have no duration.")

    def column(before: int, kind: str) -> list:
        return np.frombuffer(table, kind, count, before * count).tolist()

    if not _TYPES.keys() >= set(column(220, "<u4")):
        raise InputError("Its values are of a type that cannot be read. Export it as EDF.")
    layout = RecordLayout(
        path, header_bytes, [_TYPES[code] for code in column(220, "<u4")], column(216, "<u4")
    )
    notes = layout.length_notes(promised) if layout.records < promised else []
    layout.records = min(layout.records, promised) if promised > 0 else layout.records
    signals = [at for at in range(count) if layout.counts[at]]
    units = list(map(header_text, column(96, "S8" if is_old else "S6")))
    if not is_old:
        units = [_VOLTAGES.get(code, unit) for code, unit in zip(column(102, "<u2"), units, strict=True)]
    labels = list(map(header_text, column(0, "S16")))
    # Equal labels are numbered as mne numbers them, and as the BCI competitions' users know them.
    names = [
        f"{each}-{labels[:at].count(each)}" if labels.count(each) > 1 else each
        for at, each in enumerate(labels)
    ]
    rates = [layout.counts[at] / record_seconds for at in signals]
    channels, scales, unit_notes = make_channels(
        [names[at] for at in signals], rates, [units[at] for at in signals], options
    )
    digital = "<i8" if is_old else "<f8"
    ranges = np.array([column(104, "<f8"), column(112, "<f8"), column(120, digital), column(128, digital)])
    gains, baselines = calibration(ranges[:, signals], np.array([each.role == "eeg" for each in channels]))
    values = RecordSignals(layout, signals, gains * scales, baselines * scales, record_seconds)
    events = (
        _read_events(layout, version, max(rates), _event_names(table[_BLOCK * count :]))
        if layout.records == promised
        else ()
    )
    start = parsed_time(header_text(head[168:182]), "%Y%m%d%H%M%S") if is_old else _time(head[168:176])
    born = None if is_old else _time(head[176:184])
    words = header_text(head[8 : 88 if is_old else 74]).split()
    return Reading(
        Recording(channels, values.duration, values, start),
        events,
        Patient(words[:2], words[2:], born.date().isoformat() if born else ""),
        notes=(*notes, *unit_notes),
    )


def _time(raw: bytes) -> datetime | None:
    """Days since the year 0, with 32 bits of fraction."""
    days = int.from_bytes(raw, "little") / 2**32
    return datetime.min + timedelta(seconds=round((days - 367) * 86400, 3)) if 367 < days < 3e6 else None


def _event_names(tagged: bytes) -> list[str]:
    """The texts of the user's own event codes, which come first among the header's optional parts."""
    length = int.from_bytes(tagged[1:4], "little")
    return list(map(header_text, tagged[4 : 4 + length].split(b"\0"))) if tagged[:1] == b"\1" else []


def _read_events(
    layout: RecordLayout, version: float, signal_rate: float, names: list[str]
) -> tuple[Event, ...]:
    with layout.path.open("rb") as file:
        file.seek(layout.header_bytes + layout.records * layout.size)
        if not (head := file.read(8)):
            return ()
        short, long = int.from_bytes(head[1:4], "little"), head[4:].ljust(4, b"\0")
        count, rate = (
            (int.from_bytes(long, "little"), short) if version < 1.94 else (short, *struct.unpack("<f", long))
        )
        refuse_many_events(count)
        size = count * (12 if head[0] & 2 else 6)
        table = file.read(size)
    if len(head) < 8 or len(table) < size:
        raise InputError("It is cut short inside its table of events.")
    rate, table = rate if rate > 0 else signal_rate, table.ljust(12 * count, b"\0")
    places, codes, lengths = (
        np.frombuffer(table, kind, count, before * count).tolist()
        for before, kind in ((0, "<u4"), (4, "<u2"), (8, "<u4"))
    )
    texts = dict(enumerate(names))
    return tuple(
        Event(onset=(place - 1) / rate, duration=length / rate, label=texts.get(code) or str(code))
        for place, code, length in zip(places, codes, lengths, strict=True)
        if code != _SPARSE_SAMPLE
    )
