"""Opening MATLAB files, for tables and for EEG."""

import math
import mmap
import struct
import warnings
import zlib
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from .limits import most_unpacked

_DAMAGED = "It is not a MATLAB file, or it is damaged or cut short."
_HEADER = 128
_BYTE_ORDER = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
_TEXT, _SPARSE, _LAST_NUMERIC = 4, 5, 15
_COMPLEX = 0x800
_CELL = 1
_MAX_UNPACKED_BYTES = 4_000_000_000
_CHECKED_BYTES = 1_000_000  # a larger packed variable has its checksum, and is not unpacked twice


def read_variables(path: Path, most_values: int) -> dict[str, Any]:
    from pymatreader import read_mat, whosmat

    refuse_damaged(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if sum(math.prod(shape) for _, shape, _ in whosmat(path)) <= most_values:
                return read_mat(path)
    except Exception:  # SciPy and h5py raise a dozen kinds of error on a damaged file
        raise InputError(_DAMAGED) from None
    raise InputError(f"It holds more than {most_values:,} values, which is the limit.")


def refuse_damaged(path: Path) -> None:
    """SciPy trusts a version 5 file: a wrong type code crashes the process, and a wrong size fills the memory."""
    with path.open("rb") as file:
        if order := _BYTE_ORDER.get(file.read(_HEADER)[_HEADER - 4 :]):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                try:
                    size = sum(
                        _check_variable(data, order, *each)
                        for each in _elements(data, order, _HEADER, len(data))
                    )
                except struct.error, zlib.error, RecursionError:
                    raise InputError(_DAMAGED) from None
                if size > max(len(data), most_unpacked(path, _MAX_UNPACKED_BYTES)):
                    raise InputError(f"It unpacks to {size / 1e9:.1f} GB, which is past the limit.")


def _check_variable(data: mmap.mmap, order: str, code: int, at: int, end: int) -> int:
    """Gives its size, unpacked."""
    if code != _COMPRESSED:
        return end - at
    start = zlib.decompressobj().decompress(data[at : min(end, at + 2 * _CHECKED_BYTES)], _CHECKED_BYTES)
    size = 8 + struct.unpack_from(order + "II", start)[1]
    if size <= len(start):
        _elements(start, order, 0, size)
    return size


def _elements(data: mmap.mmap | bytes, order: str, at: int, end: int) -> list[tuple[int, int, int]]:
    """The type, start and end of each element in that stretch, once checked."""
    elements = []
    while at < end:
        code, size = struct.unpack_from(order + "II", data, at)
        if code >> 16:  # a small element, whose value lies in the tag
            code, size = code & 0xFFFF, 0
        at += 8
        if at + size > end or code not in {*_VALUE_TYPES, _MATRIX, _COMPRESSED}:
            raise InputError(_DAMAGED)
        if code == _MATRIX and size:
            _check_matrix(data, order, at, at + size)
        elements.append((code, at, at + size))
        at += size if code == _COMPRESSED else size + -size % 8
    return elements


def _check_matrix(data: mmap.mmap | bytes, order: str, at: int, end: int) -> None:
    parts = [code for code, *_ in _elements(data, order, at, end)]
    _, flags_size, flags, _, shape_type, shape_size = struct.unpack_from(order + "6I", data, at)
    array_class = flags & 0xFF
    if array_class == _CELL or _TEXT <= array_class <= _LAST_NUMERIC:
        if flags_size != 8 or shape_type not in _VALUE_TYPES or shape_size < 8:
            raise InputError(_DAMAGED)
        # Flags, shape, name and values; a sparse one also has two indexes, a complex one imaginary values.
        needed = 4 + 2 * (array_class == _SPARSE) + bool(flags & _COMPLEX)
        if array_class == _CELL:
            needed = 3 + math.prod(struct.unpack_from(f"{order}{min(shape_size // 4, 32)}I", data, at + 24))
        if len(parts) < needed or not (array_class == _CELL or _VALUE_TYPES.issuperset(parts)):
            raise InputError(_DAMAGED)
