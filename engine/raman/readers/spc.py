"""Galactic (Thermo GRAMS) SPC files, in the new layout and the old."""

import io
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...data.spectrum import NANOMETRE, PIXEL, SHIFT
from ...io.stated import parse_day, stated_instrument
from .block import DAMAGED, Block, check_size, unit_in
from .header import read_header

NEW, BIG_ENDIAN, OLD = 0x4B, 0x4C, 0x4D
_UNITS = {0: None, 1: SHIFT, 3: NANOMETRE, 13: SHIFT, 15: None, 16: PIXEL, 17: PIXEL, 22: PIXEL}
_SHORT_VALUES, _SEVERAL, _UNORDERED, _OWN_LABELS, _OWN_AXES, _LISTED_AXIS = 0x01, 0x04, 0x08, 0x20, 0x40, 0x80
_LOG_OFFSET = slice(248, 252)
_DATE_AT = 32  # year, month, day, hour and minute in 12, 4, 5, 5 and 6 bits
_LABELS = slice(218, 248)
_OLD_HEADER, _SUBHEADER, _LOG_HEADER = 224, 32, 64


def read_spc(path: Path) -> list[Block]:
    data = path.read_bytes()
    if data[1] == BIG_ENDIAN:
        raise InputError("It is a big-endian SPC file. Save it again with a current program.")
    return [_read_old(data)] if data[1] == OLD else _read_new(data)


def _unit(code: int) -> str | None:
    if code not in _UNITS:
        raise InputError("Its axis is not in cm⁻¹, nm or pixels, so it is not read as a Raman spectrum.")
    return _UNITS[code]


def _read_new(data: bytes) -> list[Block]:
    from spc_io import SpcRaw

    flags, exponent, points, first, last, count, axis_code = struct.unpack_from("<BxxbIddIB", data)
    check_size(count, 1 if flags & _OWN_AXES else points)
    (log_at,) = struct.unpack("<I", data[_LOG_OFFSET])
    # The library expects the log and the directory straight after the data, where they need not be.
    body = bytearray(data)
    body[0] &= ~_UNORDERED
    body[_LOG_OFFSET] = bytes(4)
    if flags & _OWN_AXES:
        body[4:8] = bytes(4)
    raw: Any = SpcRaw.from_bytes_io(_WithoutTail(body))
    if not flags & _SEVERAL:
        raw.subs[0].header.subexp = exponent  # a lone spectrum is scaled by the main header
    log = data[log_at + _LOG_HEADER :].decode("latin-1") if log_at else ""
    header = read_header(re.split(r"[\r\n\0]+", log)[:-1], " ")  # the last piece is empty, or cut short
    own_label = unit_in(data[_LABELS].split(b"\0")[0].decode("latin-1")) if flags & _OWN_LABELS else None
    packed, source = struct.unpack_from("<I9x9s", data, _DATE_AT)
    shared = Block(
        source="SPC",
        axis=np.empty(0),
        values=np.empty(0),
        unit=own_label or _unit(axis_code),
        laser=header.laser,
        instrument=stated_instrument(log.replace("\r", "\n")) or source.split(b"\0")[0].decode("latin-1"),
        day=parse_day(f"{packed >> 11 & 31} {packed >> 16 & 15} {packed >> 20}"),
        exposures=header.exposures[:1],
        one_specimen=True,
    )
    if flags & _OWN_AXES:
        return [replace(shared, axis=sub.xarray, values=np.atleast_2d(sub.yarray)) for sub in raw.subs]
    axis = raw.xarray if flags & _LISTED_AXIS else np.linspace(first, last, points)
    return [replace(shared, axis=axis, values=np.array([sub.yarray for sub in raw.subs]))]


class _WithoutTail(io.BytesIO):
    """The library logs a warning about any bytes after the data."""

    def read(self, size: int | None = -1, /) -> bytes:
        return b"" if size == -1 else super().read(size)


def _read_old(data: bytes) -> Block:
    flags, exponent, length, first, last, axis_code = struct.unpack_from("<BxhfffB", data)
    points, width = int(length), 2 if flags & _SHORT_VALUES else 4
    count, left = divmod(len(data) - _OLD_HEADER, _SUBHEADER + width * max(points, 0))
    several = bool(flags & _SEVERAL)
    if points < 1 or count < 1 or (several and left) or flags & (_OWN_AXES | _LISTED_AXIS):
        raise InputError(DAMAGED)
    rows = []
    for index in range(count if several else 1):
        at = _OLD_HEADER + index * (_SUBHEADER + width * points)
        words = np.frombuffer(data, "<i2", points * width // 2, at + _SUBHEADER).astype(float)
        # A 32-bit value is two little-endian words, the more significant first.
        whole = words if width == 2 else words[::2] * 65536 + words[1::2] % 65536
        scale = struct.unpack_from("b", data, at + 1)[0] if several else exponent
        rows.append(whole * 2.0 ** (scale - 8 * width))
    axis = np.linspace(first, last, points)
    return Block("SPC, old layout", axis, np.array(rows), _unit(axis_code), one_specimen=True)
