"""Telling a file's format, and handing it to its reader."""

import csv
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import ParseError

import numpy as np

from ...base.errors import InputError
from ...data.dataset import ReadOptions, Sample
from ...data.spectrum import SHIFT
from ...io.text import parse_grid, read_head, table_head
from .block import DAMAGED, MIN_POINTS, Block, is_counting, orderliness, to_samples, unit_in
from .header import vendor_of
from .in_rows import shift_headings
from .spc import BIG_ENDIAN, NEW, OLD
from .text import read_table

_Format = Literal["jcamp", "labspec", "opus", "spc", "wdf"]
_FIRST_BYTES: dict[bytes, _Format] = {b"WDF1": "wdf", b"\n\n\xfe\xfe": "opus"}
_NOT_READ = {
    ".spa": "Thermo OMNIC",
    ".spg": "Thermo OMNIC",
    ".wip": "WITec Project",
    ".l6s": "LabSpec 6",
    ".l6m": "LabSpec 6",
    ".ngs": "LabSpec 5",
    ".ngc": "LabSpec 5",
    ".spe": "Princeton Instruments",
    ".sif": "Andor",
}
_OWN_SUFFIXES = {".wdf", ".spc", ".jdx", ".jcamp", ".jcm"}
_OTHER_SIGNALS = re.compile(
    r"freq|hz\b|\btime|\bsec|\bs[12][12]\b|\bdb\b|[µμu]v\b|\bgene|\bprobe", re.IGNORECASE
)
# What the libraries raise on damaged files.
_PARSING_ERRORS = (
    ValueError,
    LookupError,
    ArithmeticError,
    AttributeError,
    TypeError,
    struct.error,
    ParseError,
)


def read_spectra(path: Path, options: ReadOptions) -> list[Sample]:
    suffix = path.suffix.lower()
    if suffix in _NOT_READ:
        raise InputError(
            f"{_NOT_READ[suffix]} files ({suffix}) are not read. Export it as SPC, JCAMP-DX or text."
        )
    name = _own_format(path, read_head(path))
    if name is None:
        if suffix in (".wdf", ".spc"):
            raise InputError(f"It does not start like a {suffix} file: it is damaged, or in another format.")
        return to_samples(path, read_table(path), options)
    try:
        with np.errstate(all="ignore"):
            blocks = _reader(name)(path)
    except InputError:
        raise
    except (*_PARSING_ERRORS, OSError) as error:
        raise InputError(DAMAGED) from error
    return to_samples(path, blocks, options)


def recognise(path: Path) -> float:
    if path.suffix.lower() in _OWN_SUFFIXES | _NOT_READ.keys():
        return 1.0
    head = table_head(path)
    if _own_format(path, head) or vendor_of(head):
        return 1.0
    lines = [line for line in head.split("\n") if line.strip()]
    return max(_headed_by_shifts(lines), _shifts_down_the_side(lines[:-1]))


def _reader(name: _Format) -> Callable[[Path], list[Block]]:
    """Imported only now, since most rest on a library of their own."""
    match name:
        case "jcamp":
            from .jcamp import read_jcamp as read
        case "labspec":
            from .labspec import read_labspec as read
        case "opus":
            from .opus import read_opus as read
        case "spc":
            from .spc import read_spc as read
        case "wdf":
            from .wdf import read_wdf as read
    return read


def _own_format(path: Path, head: str) -> _Format | None:
    if "<LSX_Data" in head:
        return "labspec"
    if re.search(r"^\s*##\s*(JCAMP[- _]?DX|XYDATA|XYPOINTS)\s*=", head, re.MULTILINE | re.IGNORECASE):
        return "jcamp"
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError:
        return None
    if path.suffix.lower() == ".spc" and len(start) == 4 and start[1] in (NEW, BIG_ENDIAN, OLD):
        return "spc"
    return _FIRST_BYTES.get(start)


def _could_be_shifts(axis: np.ndarray) -> bool:
    step = abs(np.median(np.diff(axis)))
    return -5000 < axis.min() < axis.max() < 8000 and 0.03 < step < 40 and not is_counting(axis)


def _headed_by_shifts(lines: list[str]) -> float:
    for line in [line for line in lines if len(line) > 40][:6]:
        separator = next((mark for mark in "\t;|," if line.count(mark) >= MIN_POINTS), " ")
        places, axis = shift_headings(
            next(csv.reader([line], delimiter=separator, skipinitialspace=True))[:-1]
        )
        if len(places) >= 2 * MIN_POINTS and _could_be_shifts(axis):
            # Seconds or frequencies start at a round zero.
            return 0.25 if axis[0] == 0 else 0.8
    return 0.0


def _shifts_down_the_side(lines: list[str]) -> float:
    try:
        grid = parse_grid(lines, min_columns=2)
    except InputError:
        named = re.search(r"raman[ _]?shift|wavenumber|cm-1", " ".join(lines[:2]), re.IGNORECASE)
        return 0.7 if named else 0.0
    names = [cell for row in grid.headers for cell in row[:12]] + grid.row(0)[:1]
    units = {unit_in(name) for name in names} - {None}
    columns = [at for at in grid.number_columns[:12] if not grid.has_words(at)]
    if not columns or grid.shape[1] < 2:
        return 0.7 if SHIFT in units else 0.0
    ordered = [
        axis
        for axis in (column[np.isfinite(column)] for column in grid.numbers(columns).T)
        if len(axis) >= 3 and np.ptp(axis) and orderliness(axis) > 0.9
    ]
    if units and (ordered or SHIFT in units):
        return 0.9 if SHIFT in units else 0.7
    if _OTHER_SIGNALS.search(" ".join([*names, *grid.preamble])) or not ordered or grid.text_columns:
        return 0.0
    axis = ordered[0]
    if not _could_be_shifts(axis) or axis[0] == 0:
        return 0.2 if grid.shape[1] == 2 and is_counting(axis) else 0.0
    if len(axis) < MIN_POINTS and grid.shape[1] < 50:
        return 0.0
    # Only a grating spaces its points unevenly; clocks and synthesisers do not.
    is_even = np.ptp(np.diff(axis)) < 1e-3 * abs(axis[1] - axis[0])
    return 0.55 if is_even else 0.7
