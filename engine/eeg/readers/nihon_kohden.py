"""Nihon Kohden's .EEG, with its names (.21E), patient (.PNT) and notes (.LOG).

It is read here because mne misreads across a pause, drops notes with accents, and misses lower-case files.
"""

import re
import struct
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import Recording, Role
from .base import PAUSES_NOTE, Reading
from .channels import make_channels
from .folder import beside
from .header import header_text, parsed_time
from .patient import Patient
from .records import RecordLayout, RecordSignals, Segment

NIHON_KOHDEN_MARKS = (b"EEG-", b"QI-", b"DAE-")

_FIRST_NAMES = "FP1 FP2 F3 F4 C3 C4 P3 P4 O1 O2 F7 F8 T3 T4 T5 T6 FZ CZ PZ E PG1 PG2 A1 A2 T1 T2"
_USUAL_NAMES = dict(enumerate(_FIRST_NAMES.split())) | {code: f"X{code - 25}" for code in range(26, 37)}
_DC_CODES = (*range(42, 74), 76, 77)
_RANGES = {"uV": (-3200.0, 3199.902), "mV": (-12002.9, 12002.56)}
_INDEX = 0x91  # where both .EEG and .LOG list their blocks
_MORE_TEXT = 22  # places further on in the index lies the block with the rest of each note
_NOTE_BYTES = 45
_MAX_SIDE_BYTES = 4_000_000


def read_nihon_kohden(path: Path, options: ReadOptions) -> Reading:
    try:
        with path.open("rb") as file:
            blocks = [
                _data_block(file, at)
                for control in _addresses(file, _INDEX)
                for at in _addresses(file, control + 17)
            ]
        ((rate, codes),) = {form for form, _, _ in blocks}
        record_seconds = 1 / rate
    except struct.error, ValueError, ZeroDivisionError:
        raise InputError(
            "It is damaged, or its channels or rate change on the way. Export it as EDF."
        ) from None
    onsets = accumulate((samples for _, _, samples in blocks), initial=0)
    segments = [
        Segment(onset / rate, at, samples) for onset, (_, at, samples) in zip(onsets, blocks, strict=False)
    ]
    # After the channels comes one more value, of marker bits.
    layout = RecordLayout(path, segments[-1].position, ["<u2"] * (len(codes) + 1), [1] * (len(codes) + 1))
    if layout.records > 2 * segments[-1].records + rate:
        raise InputError(
            "Most of its data lies in a newer kind of block, which cannot be read. Export it as EDF."
        )
    notes = [PAUSES_NOTE] if len(segments) > 1 else []
    if layout.records < segments[-1].records:
        notes += layout.length_notes(segments[-1].records)
        segments[-1] = segments[-1]._replace(records=layout.records)
    sides = {ending: beside(path, path.stem + ending) for ending in (".21E", ".PNT", ".LOG")}
    if lost := " and ".join(ending for ending, side in sides.items() if side is None):
        notes.append(f"The companion {lost} is missing, so channel names, clock time or notes may be.")
    names, facts = _USUAL_NAMES | _stated_names(_side_bytes(sides[".21E"])), _side_bytes(sides[".PNT"])
    units = ["mV" if code in _DC_CODES else "uV" for code in codes]
    roles: list[Role | None] = ["other" if code in _DC_CODES else None for code in codes]
    labels = [names.get(code, "") for code in codes]
    channels, scales, _ = make_channels(labels, [float(rate)] * len(codes), units, options, roles)
    low, high = np.array([_RANGES[unit] for unit in units]).T * scales
    signals = RecordSignals(layout, range(len(codes)), (high - low) / 65535, low, record_seconds, segments)
    began, code, name, born = (
        header_text(facts[at : at + size]) for at, size in ((0x40, 14), (0x604, 10), (0x62E, 20), (0x660, 10))
    )
    return Reading(
        Recording(channels, signals.duration, signals, parsed_time(began, "%Y%m%d%H%M%S")),
        _read_log(sides[".LOG"]) if sides[".LOG"] else (),
        Patient([name], [code], born),  # the code numbers the recording, not the person
        notes=tuple(notes),
    )


def _read_at(file: BinaryIO, position: int, form: str) -> tuple:
    file.seek(position)
    return struct.unpack(form, file.read(struct.calcsize(form)))


def _addresses(file: BinaryIO, position: int) -> tuple[int, ...]:
    """A count, and then an entry for each block."""
    return _read_at(file, position + 1, "<" + "I16x" * _read_at(file, position, "B")[0])


def _data_block(file: BinaryIO, address: int) -> tuple[tuple[int, tuple[int, ...]], int, int]:
    """Its rate and electrode codes, where its values start, and how many samples it holds."""
    rate, tenths, count = _read_at(file, address + 0x1A, "<HI6xB")
    rate &= 0x3FFF
    if not count:
        raise ValueError
    return (rate, _read_at(file, address + 0x27, "B9x" * count)), file.tell(), tenths * rate // 10


def _side_bytes(path: Path | None) -> bytes:
    if path is None:
        return b""
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, _MAX_SIDE_BYTES))


def _stated_names(raw: bytes) -> dict[int, str]:
    parts = re.findall(r"\[[^\]\n]*(?:ELECTRODE|REFERENCE)[^\]\n]*\]([^\[]*)", header_text(raw))
    return {int(code): name.strip() for code, name in re.findall(r"\n(0?[0-2]?\d\d?)=(.*)", "".join(parts))}


def _read_log(path: Path) -> tuple[Event, ...]:
    def notes(place: int) -> tuple[bytes, ...]:
        (address,) = _read_at(file, _INDEX + 1 + 20 * place, "<I")
        count = address and _read_at(file, address + 0x12, "B")[0]
        return _read_at(file, address + 0x14, f"{_NOTE_BYTES}s" * count)

    events = []
    try:
        with path.open("rb") as file:
            (blocks,) = _read_at(file, _INDEX, "B")
            for place in range(blocks):
                own, more = notes(place), notes(place + _MORE_TEXT) if blocks < _MORE_TEXT else ()
                for note, rest in zip(own, more if len(more) == len(own) else [b""] * len(own), strict=True):
                    seconds = int(note[20:22]) * 3600 + int(note[22:24]) * 60 + int(note[24:26])
                    onset = round(seconds + int(rest[24:30] or 0) / 1e6, 6)
                    events.append(Event(onset=onset, duration=0.0, label=header_text(note[:20] + rest[:20])))
    except struct.error, ValueError:
        raise InputError(f"Its notes in {path.name} are damaged or cut short.") from None
    return tuple(events)
