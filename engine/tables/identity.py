"""Digests of a table's rows that do not depend on the order of its rows or columns."""

import zlib
from collections.abc import Sequence

import numpy as np

from ..io.text import parse_number
from .matrix import Matrix, flag_value

_CHUNK_VALUES = 1_000_000


def value_digests(matrix: Matrix) -> np.ndarray:
    """One number for each row, from its features."""
    salts, step = _salts(matrix.features), max(1, _CHUNK_VALUES // len(matrix.features))
    digests = np.zeros(len(matrix.values), np.uint64)
    for start in range(0, len(digests), step):
        digests[start : start + step] = _mixed(_bits(matrix.values[start : start + step]) | salts).sum(axis=1)
    return digests


def text_digests(matrix: Matrix, columns: Sequence[str]) -> np.ndarray:
    """The same for other columns. A number counts as it would in a feature, so roles do not change the sum."""
    digests = np.zeros(len(matrix.values), np.uint64)
    for column, salt in zip(columns, _salts(columns), strict=True):
        cells = matrix.text[column]
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        numbers = [_number(cell) for cell in code_of]
        words = np.array([_checksum(cell) for cell in code_of], np.uint64)
        bits = np.where([number is None for number in numbers], words, _bits(np.array(numbers, float)))
        digests += _mixed(bits | salt)[[code_of[cell] for cell in cells]]
    return digests


def _number(cell: str) -> float | None:
    number = parse_number(cell)
    return flag_value(cell) if number is None else number


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def _salts(names: Sequence[str]) -> np.ndarray:
    return np.array([_checksum(name) << 32 for name in names], np.uint64)


def _bits(values: np.ndarray) -> np.ndarray:
    """In single precision, since a spreadsheet that sorts a table may save it with fewer digits."""
    with np.errstate(all="ignore"):
        single = values.astype(np.float32) + np.float32(0)  # which makes -0 into 0
    single[np.isnan(single)] = np.nan
    return single.view(np.uint32).astype(np.uint64)


def _mixed(bits: np.ndarray) -> np.ndarray:
    """The SplitMix64 finaliser."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
