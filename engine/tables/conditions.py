"""What a table's rows show of how they were measured: their total, and the values that they lack."""

import zlib
from weakref import WeakKeyDictionary

import numpy as np

from ..data.candidates import MEASURING, SETUP_NAMES
from ..io.columns import find_column
from .matrix import Matrix, TableRows, number_text

# Fewer columns are separate clinical measures, whose sum means nothing. Whole numbers suggest counts sooner.
MIN_INTENSITIES, _MIN_COUNTS = 50, 20
_MAX_SCORE = 10  # ratings, genotypes and shares stay within this, and their total is a finding
_PROBED_ROWS = 20

_in_one_unit: WeakKeyDictionary[Matrix, bool] = WeakKeyDictionary()
_setups: WeakKeyDictionary[Matrix, list[int]] = WeakKeyDictionary()


def conditions(content: TableRows) -> dict[str, str | float]:
    matrix = content.matrix
    values = matrix.values.take(content.rows, axis=0)
    known = np.isfinite(values)
    absent = sorted(matrix.features[at] for at in np.flatnonzero(~known.any(axis=0)).tolist())
    found: dict[str, str | float] = {
        "file format": matrix.reading.format,
        "pattern of missing values": f"{zlib.crc32(repr(absent).encode()):08x}" if absent else "none",
        "number of missing values": float(len(absent)),
    }
    if matrix not in _in_one_unit:
        _in_one_unit[matrix] = _holds_amounts(matrix.values)
    if _in_one_unit[matrix] and known.any():
        # Rounded, since the totals of a normalised table differ only in their last digits.
        found["row total"] = float(f"{values[known].mean() * values.shape[1]:.4g}")
    if matrix not in _setups:
        _setups[matrix] = _coded_setups(matrix)
    return found | {matrix.features[at]: number_text(values[0, at]) for at in _setups[matrix]}


def _coded_setups(matrix: Matrix) -> list[int]:
    """Sites, instruments and the like that are written as numbers, and so were read as features."""
    named = [at for at, name in enumerate(matrix.features) if MEASURING.match(name)]
    return [
        at
        for at in named
        if find_column([matrix.features[at]], SETUP_NAMES)
        and not (np.nan_to_num(matrix.values[:, at]) % 1).any()
    ]


def _holds_amounts(values: np.ndarray) -> bool:
    """Counts or intensities, whose total follows the depth or brightness of the measurement. Ratios sum to 0."""
    probed = values[:: max(1, len(values) // _PROBED_ROWS)]
    probed = probed[np.isfinite(probed)]
    if values.shape[1] < (MIN_INTENSITIES if (probed % 1).any() else _MIN_COUNTS):
        return False
    return bool(probed.max(initial=0) > _MAX_SCORE and 2 * probed.sum() > np.abs(probed).sum())
