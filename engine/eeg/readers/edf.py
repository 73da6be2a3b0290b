"""EDF, EDF+ and BDF, after Kemp and Olivan, Clinical Neurophysiology 114 (2003) 1755.

Records are read here because mne closes gaps and resamples mixed rates, while edfio loads BDF whole and keeps
each EDF mapped, which holds the file open and lets a scan fill the memory.
"""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import compress
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import Recording
from .base import Reading
from .channels import NO_UNIT_NOTE, VOLTS_NOTE, make_channels
from .header import header_text
from .limits import MAX_SECONDS, refuse_many_channels, refuse_many_events
from .patient import Patient
from .records import RecordLayout, RecordSignals, Segment, calibration
from .triggers import MAX_TRIGGER_VALUES, TRIGGERS_NOTE, trigger_events

SIMULATED_MARK = "simulated"

_BLOCK = 256
SIGNAL_FIELDS = {
    "label": 16,
    "transducer": 80,
    "unit": 8,
    "physical minimum": 8,
    "physical maximum": 8,
    "digital minimum": 8,
    "digital maximum": 8,
    "filter": 80,
    "samples per record": 8,
}
_RANGE_FIELDS = ("physical minimum", "physical maximum", "digital minimum", "digital maximum")
_ANNOTATION_LABELS = ("EDF Annotations", "BDF Annotations")
_ANNOTATION = re.compile(rb"([+-]\d{1,12}(?:\.\d*)?)(?:\x15(\d{1,12}(?:\.\d*)?))?\x14([^\x00]*)")
# Nihon Kohden leaves out the zero between two annotations, so the second's time looks like a text.
_UNENDED_STAMP = re.compile(rb"(\+\d{1,12}\.\d{6})(?:\x15(\d{1,12}(?:\.\d*)?))?")
_RANGE_OF_VOLTS = 0.02  # no EEG fits in so few µV or mV
_TRIGGER_BYTES = (1, 256)  # BioSemi keeps the amplifier's state in the third


def is_edf(head: bytes) -> bool:
    return head[:8] == b"\xffBIOSEMI" or (head[:8] == b"0       " and head[252:256].strip(b" \0").isdigit())


def read_edf(path: Path, options: ReadOptions) -> Reading:
    head, fields, layout, notes = _read_header(path)
    labels = fields["label"]
    annotations = [at for at, label in enumerate(labels) if label in _ANNOTATION_LABELS]
    signals = [at for at in range(len(labels)) if at not in annotations and layout.counts[at]]
    discontinuous = head[192:197] in (b"EDF+D", b"BDF+D")
    onsets, events = _read_annotations(layout, annotations, discontinuous)
    if not signals:
        raise InputError(
            f"It holds no signal, only {len(events)} annotations. Give it as the events of its recording."
        )
    record_seconds = _number(header_text(head[244:252]), "record duration")
    if record_seconds < 1e-6:
        raise InputError("Its header is damaged: its records have no duration.")
    rates = [layout.counts[at] / record_seconds for at in signals]
    units = [fields["unit"][at] for at in signals]
    names = [labels[at] for at in signals]
    channels, scales, unit_notes = make_channels(names, rates, units, options)
    ranges = np.array([_numbers(fields[name], name) for name in _RANGE_FIELDS])[:, signals]
    is_eeg = np.array([channel.role == "eeg" for channel in channels])
    if NO_UNIT_NOTE in unit_notes and (np.abs(ranges[1] - ranges[0])[is_eeg] < _RANGE_OF_VOLTS).all():
        channels, scales, _ = make_channels(names, rates, units, options.replace(unit="V"))
        unit_notes = (VOLTS_NOTE,)
    gains, baselines = calibration(ranges, is_eeg)
    segments = _segments(onsets, layout, record_seconds, max(rates))
    values = RecordSignals(layout, signals, gains * scales, baselines * scales, record_seconds, segments)
    start = _start_time(head)
    recording = Recording(
        channels,
        values.duration,
        values,
        start and start + timedelta(seconds=min(abs(onsets[0]), MAX_SECONDS)),
        tuple((end, following.onset) for end, following in zip(values.ends, segments[1:], strict=False)),
        format="BDF" if head[0] == 0xFF else "EDF",
        instrument=_equipment(head),
        filters="; ".join(sorted({fields["filter"][at] for at in compress(signals, is_eeg.tolist())} - {""})),
    )
    if head[0] == 0xFF and "Status" in labels and len(segments) == 1:
        status = labels.index("Status")
        if layout.counts[status] * layout.records > MAX_TRIGGER_VALUES:
            notes.append(TRIGGERS_NOTE)
        else:
            codes = layout.signal_bytes(status).reshape(-1, 3)[:, :2] @ _TRIGGER_BYTES
            events += trigger_events(codes, layout.counts[status] / record_seconds)
    return Reading(
        recording,
        tuple(events),
        _patient(head),
        simulated=SIMULATED_MARK in header_text(head[8:168]).casefold(),
        notes=(*notes, *unit_notes),
    )


def read_edf_events(path: Path) -> tuple[list[Event], datetime | None]:
    """The annotations alone, as in a hypnogram file, and the time that they count from."""
    head, fields, layout, _ = _read_header(path)
    annotations = [at for at, label in enumerate(fields["label"]) if label in _ANNOTATION_LABELS]
    return list(_patient(head).hidden_in(_read_annotations(layout, annotations, False)[1])), _start_time(head)


def _equipment(head: bytes) -> str:
    """EDF+ names it after the date, the hospital's number and the technician. Plain EDF may hold anything there."""
    words = header_text(head[88:168]).split()
    return words[4] if len(words) > 4 and words[0] == "Startdate" and words[4] != "X" else ""


def _patient(head: bytes) -> Patient:
    """EDF+ gives a code, sex, birth date and name, and then the hospital's number for the recording."""
    words, recording = header_text(head[8:88]).split(), header_text(head[88:168]).split()
    number = recording[2:3] if recording[:1] == ["Startdate"] else []
    if len(words) >= 4 and words[1] in ("F", "M", "X"):
        # Further words are remarks, such as the study's conditions; only their numbers may tell who it is.
        codes = [word for word in words[4:] if re.search(r"\d", word)]
        return Patient([words[0], words[3]], [*codes, *number], words[2])
    return Patient(words, number)


def _read_header(path: Path) -> tuple[bytes, dict[str, list[str]], RecordLayout, list[str]]:
    with path.open("rb") as file:
        head = file.read(_BLOCK)
        if len(head) < _BLOCK or not (head.startswith(b"\xffBIOSEMI") or head[:8].strip(b" \0") == b"0"):
            raise InputError("It does not start with a whole EDF or BDF header.")
        count = int(_number(header_text(head[252:256]), "number of signals"))
        refuse_many_channels(count)
        table = file.read(_BLOCK * count)
    if len(table) < _BLOCK * count:
        raise InputError("It is cut short inside its header.")
    fields, at = {}, 0
    for name, width in SIGNAL_FIELDS.items():
        if name != "transducer":
            cells = [table[start : start + width] for start in range(at, at + width * count, width)]
            texts = {cell: header_text(cell) for cell in set(cells)}
            fields[name] = [texts[cell] for cell in cells]
        at += width * count
    counts = list(map(int, _numbers(fields["samples per record"], "number of samples in a record")))
    layout = RecordLayout(path, _BLOCK * (count + 1), ["<i3" if head[0] == 0xFF else "<i2"] * count, counts)
    promised = int(_number(header_text(head[236:244]) or "-1", "number of records"))
    return head, fields, layout, layout.length_notes(promised)


def _number(text: str, meaning: str) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"Its header is damaged: the {meaning} is not a number.")


def _numbers(texts: Sequence[str], meaning: str) -> list[float]:
    numbers = {text: _number(text or "0", meaning) for text in set(texts)}
    return [numbers[text] for text in texts]


def _start_time(head: bytes) -> datetime | None:
    """None if it is malformed. Writers use all kinds of separators."""
    try:
        day, month, year = map(int, re.findall(rb"\d+", head[168:176]))
        hour, minute, second = map(int, re.findall(rb"\d+", head[176:184]))
        return datetime(year + (1900 if year >= 85 else 2000), month, day, hour, minute, second)
    except ValueError:
        return None


def _read_annotations(
    layout: RecordLayout, signals: Sequence[int], discontinuous: bool
) -> tuple[list[float], list[Event]]:
    """The onset of the first record, or of each if there may be gaps, and the events from the first sample."""
    onsets, found = [0.0], []
    for signal in signals:
        raw = layout.signal_bytes(signal)
        keeps_time = signal == signals[0]
        if keeps_time:
            stamps = [_ANNOTATION.match(row[:64].tobytes()) for row in (raw if discontinuous else raw[:1])]
            if discontinuous and not all(stamps):
                raise InputError("It has gaps (EDF+D), but the time of a record is missing.")
            onsets = [float(stamp[1]) if stamp else 0.0 for stamp in stamps]
        # A record that only keeps time has two separators and nothing between them.
        separators = raw == 0x14
        bare = (separators.sum(axis=1) == 2) & (separators[:, 1:] & separators[:, :-1]).any(axis=1)
        for record in np.flatnonzero(separators.any(axis=1) & ~bare):
            found += _record_annotations(raw[record].tobytes())
            refuse_many_events(len(found))
    events = [
        Event(onset=round(onset - onsets[0], 9), duration=duration, label=header_text(text))
        for onset, duration, text in found
    ]
    return onsets, events


def _record_annotations(record: bytes) -> Iterator[tuple[float, float, bytes]]:
    for onset, duration, texts in _ANNOTATION.findall(record):
        for text in texts.split(b"\x14"):
            if stamp := _UNENDED_STAMP.fullmatch(text):
                onset, duration = stamp.groups()
            elif text:
                yield float(onset), float(duration or 0), text


def _segments(
    onsets: Sequence[float], layout: RecordLayout, record_seconds: float, rate: float
) -> list[Segment]:
    if len(onsets) == 1:
        return [Segment(0.0, layout.header_bytes, layout.records)]
    pauses = np.diff(onsets) - record_seconds
    tolerance = max(0.5 / rate, 1e-3 * record_seconds)
    if (pauses < -2 * tolerance).any():
        raise InputError("It has gaps (EDF+D), but the times of its records overlap or run backwards.")
    firsts = [0, *(np.flatnonzero(pauses > tolerance) + 1).tolist()]
    return [
        Segment(round(onsets[first] - onsets[0], 9), layout.header_bytes + first * layout.size, last - first)
        for first, last in zip(firsts, [*firsts[1:], layout.records], strict=True)
    ]
