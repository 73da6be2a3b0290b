"""Opening MATLAB files, for tables and for EEG."""

import math
import mmap
import struct
import warnings
from pathlib import Path
from typing import Any

from ..base.errors import InputError

_DAMAGED = "It is not a MATLAB file, or it is damaged or cut short."
_HEADER = 128
_BYTE_ORDER = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
_TEXT, _SPARSE, _LAST_NUMERIC = 4, 5, 15
_COMPLEX = 0x800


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
    """SciPy trusts the type codes in an uncompressed version 5 file, and a wrong one crashes the process."""
    with path.open("rb") as file:
        if order := _BYTE_ORDER.get(file.read(_HEADER)[_HEADER - 4 :]):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                try:
                    _check_elements(data, order, _HEADER, len(data))
                except (struct.error, RecursionError):
                    raise InputError(_DAMAGED) from None


def _check_elements(data: mmap.mmap, order: str, at: int, end: int) -> list[int]:
    """The types of the elements in that stretch."""
    types = []
    while at < end:
        code, size = struct.unpack_from(order + "II", data, at)
        if code >> 16:  # a small element, whose value lies in the tag
            code, size = code & 0xFFFF, 0
        at += 8
        if at + size > end or code not in {*_VALUE_TYPES, _MATRIX, _COMPRESSED}:
            raise InputError(_DAMAGED)
        if code == _MATRIX and size:
            _check_matrix(data, order, at, at + size)
        types.append(code)
        at += size if code == _COMPRESSED else size + -size % 8
    return types


def _check_matrix(data: mmap.mmap, order: str, at: int, end: int) -> None:
    parts = _check_elements(data, order, at, end)
    _, flags_size, flags, _, shape_type, shape_size = struct.unpack_from(order + "6I", data, at)
    if _TEXT <= (array_class := flags & 0xFF) <= _LAST_NUMERIC:
        # Flags, shape, name and values; a sparse one also has two indexes, a complex one imaginary values.
        needed = 4 + 2 * (array_class == _SPARSE) + bool(flags & _COMPLEX)
        has_shape = flags_size == 8 and shape_type in _VALUE_TYPES and shape_size >= 8
        if len(parts) < needed or not has_shape or not _VALUE_TYPES.issuperset(parts):
            raise InputError(_DAMAGED)
