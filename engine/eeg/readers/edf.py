"""EDF, EDF+ and BDF, after Kemp and Olivan, Clinical Neurophysiology 114 (2003) 1755.

Records are read here because mne closes gaps and resamples mixed rates, while edfio loads BDF whole and keeps
each EDF mapped, which holds the file open and lets a scan fill the memory.
"""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.dataset import Event, ReadOptions
from ...data.recording import Recording
from .base import (
    MOST_EVENTS,
    MOST_SECONDS,
    MOST_TRIGGER_VALUES,
    NO_UNIT_NOTE,
    TRIGGERS_NOTE,
    VOLTS_NOTE,
    Reading,
    hashed_origin,
    make_channels,
    trigger_events,
)
from .records import RecordLayout, RecordSignals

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
_ANNOTATION_LABELS = ("EDF Annotations", "BDF Annotations")
_ANNOTATION = re.compile(rb"([+-]\d{1,12}(?:\.\d*)?)(?:\x15(\d{1,12}(?:\.\d*)?))?\x14([^\x00]*)")
# Nihon Kohden leaves out the zero between two annotations, so the second's time looks like a text.
_UNENDED_STAMP = re.compile(rb"(\+\d{1,12}\.\d{6})(?:\x15(\d{1,12}(?:\.\d*)?))?")
_RANGE_OF_VOLTS = 0.02  # no EEG fits in so few µV or mV
_TRIGGER_BITS = 0xFFFF  # BioSemi keeps the amplifier's state in the bits above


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
    record_seconds = _number(_text(head[244:252]), "record duration")
    if record_seconds < 1e-6:
        raise InputError("Its header is damaged: its records have no duration.")
    rates = [layout.counts[at] / record_seconds for at in signals]
    units = [fields["unit"][at] for at in signals]
    names = [labels[at] for at in signals]
    channels, scales, unit_notes = make_channels(names, rates, units, options)
    eeg = [signal for channel, signal in zip(channels, signals, strict=True) if channel.role == "eeg"]
    if NO_UNIT_NOTE in unit_notes and all(_is_range_of_volts(fields, signal) for signal in eeg):
        channels, scales, _ = make_channels(names, rates, units, options.replace(unit="V"))
        unit_notes = (VOLTS_NOTE,)
    gains, baselines = [], []
    for channel, signal, scale in zip(channels, signals, scales, strict=True):
        gain, baseline = _calibration(fields, signal, channel.role == "eeg")
        gains.append(gain * scale)
        baselines.append(baseline * scale)
    segments = _segments(onsets, layout.records, record_seconds, max(rates))
    ends = [onset + (last - first) * record_seconds for onset, first, last in segments]
    if ends[-1] > MOST_SECONDS:
        raise InputError(
            f"Its header says that it lasts over {MOST_SECONDS // 86400} days, which is the limit."
        )
    start = _start_time(head)
    recording = Recording(
        channels,
        ends[-1],
        RecordSignals(layout, signals, gains, baselines, record_seconds, segments),
        start and start + timedelta(seconds=min(abs(onsets[0]), MOST_SECONDS)),
        tuple((end, following[0]) for end, following in zip(ends, segments[1:], strict=False)),
    )
    if layout.width == 3 and "Status" in labels and len(segments) == 1:
        status = labels.index("Status")
        if layout.counts[status] * layout.records > MOST_TRIGGER_VALUES:
            notes.append(TRIGGERS_NOTE)
        else:
            codes = layout.integers(layout.signal_bytes(status)).ravel() & _TRIGGER_BITS
            events += trigger_events(codes, layout.counts[status] / record_seconds)
    patient = _text(head[8:88]).split()
    is_plus = len(patient) >= 4 and patient[1] in ("F", "M", "X")
    return Reading(
        recording,
        tuple(events),
        # EDF+ gives a code, sex, birth date and name; the middle two do not tell people apart.
        origin=hashed_origin(*patient[:1], *patient[3:4]) if is_plus else hashed_origin(*patient),
        simulated=SIMULATED_MARK in _text(head[8:168]).casefold(),
        notes=(*notes, *unit_notes),
    )


def read_edf_events(path: Path) -> tuple[list[Event], datetime | None]:
    """The annotations alone, as in a hypnogram file, and the time that they count from."""
    head, fields, layout, _ = _read_header(path)
    annotations = [at for at, label in enumerate(fields["label"]) if label in _ANNOTATION_LABELS]
    return _read_annotations(layout, annotations, False)[1], _start_time(head)


def _read_header(path: Path) -> tuple[bytes, dict[str, list[str]], RecordLayout, list[str]]:
    with path.open("rb") as file:
        head = file.read(_BLOCK)
        if len(head) < _BLOCK or not (head.startswith(b"\xffBIOSEMI") or head[:8].strip(b" \0") == b"0"):
            raise InputError("It does not start with a whole EDF or BDF header.")
        count = int(_number(_text(head[252:256]), "number of signals"))
        if not 0 < count < 10_000:
            raise InputError("It holds no signal.")
        table = file.read(_BLOCK * count)
    if len(table) < _BLOCK * count:
        raise InputError("It is cut short inside its header.")
    fields, at = {}, 0
    for name, width in SIGNAL_FIELDS.items():
        if name not in ("transducer", "filter"):
            cells = [table[start : start + width] for start in range(at, at + width * count, width)]
            texts = {cell: _text(cell) for cell in set(cells)}
            fields[name] = [texts[cell] for cell in cells]
        at += width * count
    width = 3 if head[0] == 0xFF else 2
    counts = [int(_number(text, "samples per record")) for text in fields["samples per record"]]
    if min(counts) < 0 or not 0 < max(counts) < 10**8:
        raise InputError("Its header is damaged: a signal has an impossible number of samples.")
    offsets = [0, *np.cumsum(np.array(counts) * width).tolist()]
    header_bytes = _BLOCK * (count + 1)
    records = (path.stat().st_size - header_bytes) // offsets[-1]
    if not records:
        raise InputError("It holds no signal: it ends before its first record does.")
    promised, notes = int(_number(_text(head[236:244]) or "-1", "number of records")), []
    if 0 < promised != records:
        length = "is cut short" if records < promised else "is longer than its header says"
        notes.append(f"The file {length}: {records:,} records were read, where {promised:,} are stated.")
    return head, fields, RecordLayout(path, header_bytes, width, counts, offsets, records), notes


def _text(raw: bytes) -> str:
    """The standard asks for ASCII headers and UTF-8 annotations; clinical systems write Latin-1 in both."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.replace(b"\x83\xca", b"\xb5").decode("latin-1")  # the first is µ in Shift JIS
    return text.replace("\0", " ").strip()


def _number(text: str, meaning: str) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"Its header is damaged: the {meaning} is not a number.")


def _calibration(fields: dict[str, list[str]], signal: int, needed: bool) -> tuple[float, float]:
    low, high, digital_low, digital_high = (
        _number(fields[name][signal] or "0", name)
        for name in ("physical minimum", "physical maximum", "digital minimum", "digital maximum")
    )
    if digital_high == digital_low:
        if needed:
            raise InputError(f"Its header is damaged: channel {signal + 1} has no digital range.")
        return 1.0, 0.0
    gain = (high - low) / (digital_high - digital_low)
    return gain, low - gain * digital_low


def _is_range_of_volts(fields: dict[str, list[str]], signal: int) -> bool:
    low, high = (
        _number(fields[name][signal] or "0", name) for name in ("physical minimum", "physical maximum")
    )
    return abs(high - low) < _RANGE_OF_VOLTS


def _start_time(head: bytes) -> datetime | None:
    """None for a malformed date or time, which is no reason to refuse the signals."""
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
            if len(found) > MOST_EVENTS:
                raise InputError(f"It has more than {MOST_EVENTS:,} annotations, which is the limit.")
    events = [
        Event(onset=round(onset - onsets[0], 9), duration=duration, label=_text(text))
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
    onsets: Sequence[float], records: int, record_seconds: float, rate: float
) -> list[tuple[float, int, int]]:
    pauses = np.diff(onsets) - record_seconds
    tolerance = max(0.5 / rate, 1e-3 * record_seconds)
    if (pauses < -2 * tolerance).any():
        raise InputError("It has gaps (EDF+D), but the times of its records overlap or run backwards.")
    firsts = [0, *(np.flatnonzero(pauses > tolerance) + 1).tolist()]
    return [
        (round(onsets[first] - onsets[0], 9), first, last)
        for first, last in zip(firsts, [*firsts[1:], records], strict=True)
    ]
