"""What a table's rows show of how they were measured: their total, and the values that they lack."""

import zlib
from weakref import WeakKeyDictionary

import numpy as np

from .matrix import Matrix, TableRows

# Fewer columns are separate clinical measures, whose sum means nothing. Whole numbers suggest counts sooner.
_MIN_INTENSITIES, _MIN_COUNTS = 50, 20
_MAX_SCORE = 10  # ratings, genotypes and shares stay within this, and their total is a finding
_PROBED_ROWS = 20

_in_one_unit: WeakKeyDictionary[Matrix, bool] = WeakKeyDictionary()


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
    return found


def _holds_amounts(values: np.ndarray) -> bool:
    """Counts or intensities, whose total follows the depth or brightness of the measurement. Ratios sum to 0."""
    probed = values[:: max(1, len(values) // _PROBED_ROWS)]
    probed = probed[np.isfinite(probed)]
    if values.shape[1] < (_MIN_INTENSITIES if (probed % 1).any() else _MIN_COUNTS):
        return False
    return bool(probed.max(initial=0) > _MAX_SCORE and 2 * probed.sum() > np.abs(probed).sum())
