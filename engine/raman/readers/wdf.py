"""Renishaw WiRE files: single spectra, series and maps."""

import struct
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from renishawWiRE import WDFReader
from renishawWiRE.types import UnitType

from ...base.errors import InputError
from ...data.spectrum import NANOMETRE, PIXEL, SHIFT
from .block import DAMAGED, Block, check_size

_UNITS = {
    UnitType.Arbitrary: None,
    UnitType.RamanShift: SHIFT,
    UnitType.Nanometre: NANOMETRE,
    UnitType.Pixels: PIXEL,
}
_BLOCK_HEAD = struct.Struct("<4siq")
_COUNTS = struct.Struct("<IQQIIII")  # points, planned, collected, accumulations, y length, x length, origins
_COUNTS_AT = 60
_START_AT = 136  # a Windows FILETIME: tenths of a microsecond since 1601
_MAX_BLOCKS = 10_000


class _Reader(WDFReader):
    """The photograph and the map's outline are not needed, and the library refuses good files over them."""

    def _parse_img(self) -> None:
        pass

    def _parse_wmap(self) -> None:
        pass


def read_wdf(path: Path) -> list[Block]:
    points, planned, collected = _checked_counts(path)
    reader: Any = _Reader.__new__(_Reader)  # so that its file can be closed if opening fails
    try:
        reader.__init__(path)
    finally:
        reader.close()
    if reader.spectra.size != collected * points or len(reader.xdata) != points:
        raise InputError(DAMAGED)
    axis, unit = np.asarray(reader.xdata, dtype=float), reader.xlist_unit
    if unit == UnitType.Wavenumber:
        axis, unit = 1e7 / axis, UnitType.Nanometre
    if unit not in _UNITS:
        raise InputError(f"Its axis is in {unit.name}; export it from WiRE as Raman shift.")
    places = np.column_stack([reader.xpos, reader.ypos]) if hasattr(reader, "xpos") else None
    stopped = f"The measurement was stopped after {collected} of {planned} spectra."
    block = Block(
        source="Renishaw WiRE",
        axis=axis,
        values=reader.spectra.reshape(collected, points),
        unit=_UNITS[unit],
        laser=round(reader.laser_length or 0.0, 3),
        day=_day(path),
        positions=places if places is not None and np.ptp(places, axis=0).any() else None,
        one_specimen=True,
        notes=(stopped,) if collected < planned else (),
    )
    return [block]


def _day(path: Path) -> date | None:
    with path.open("rb") as file:
        file.seek(_START_AT)
        days = int.from_bytes(file.read(8), "little") // (86_400 * 10**7)
    return date(1601, 1, 1) + timedelta(days) if 0 < days < 365_000 else None


def _checked_counts(path: Path) -> tuple[int, int, int]:
    """The library trusts every size: a block of length 0 would hang it, and a huge count exhaust memory."""
    size, lengths = path.stat().st_size, {}
    with path.open("rb") as file:
        file.seek(_COUNTS_AT)
        points, planned, collected, _, y_length, x_length, origins = _COUNTS.unpack(file.read(_COUNTS.size))
        at = 0
        for _ in range(_MAX_BLOCKS):
            file.seek(at)
            head = file.read(_BLOCK_HEAD.size)
            if len(head) < 4 or not head[:4].isascii():
                break
            name, _, length = _BLOCK_HEAD.unpack(head)
            if length < _BLOCK_HEAD.size or at + length > size:
                raise InputError(DAMAGED)
            lengths[name], at = length, at + length
        else:
            raise InputError(DAMAGED)
    check_size(collected, points)
    if not collected:
        raise InputError("The measurement was stopped before its first spectrum.")
    fits = (
        4 * points * collected <= lengths.get(b"DATA", 0) - 16
        and 4 * x_length <= lengths.get(b"XLST", 0) - 24
    )
    if not fits or 4 * y_length > size or 8 * origins * planned > size or collected > planned:
        raise InputError(DAMAGED)
    return points, planned, collected
