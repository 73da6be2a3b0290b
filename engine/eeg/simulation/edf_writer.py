"""Writing simulated signals as EDF, block by block, so that a day of them need not fit in memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..readers.edf import SIGNAL_FIELDS, SIMULATED_MARK

_DIGITAL_LIMIT = 32000
_STEPS_PER_MICROVOLT = 10


def write_edf(
    path: Path, names: Sequence[str], rate: int, blocks: Iterable[np.ndarray], subject: str
) -> None:
    """Each block is channels x a whole number of seconds, in µV. Values beyond ±3200 µV are clipped."""
    seconds = 0
    with path.open("wb") as file:
        file.write(_header(names, rate, subject, -1))
        for block in blocks:
            digital = np.clip(np.rint(block * _STEPS_PER_MICROVOLT), -_DIGITAL_LIMIT, _DIGITAL_LIMIT)
            records = digital.astype("<i2").reshape(len(names), -1, rate).swapaxes(0, 1)
            file.write(records.tobytes())
            seconds += len(records)
        file.seek(0)
        file.write(_header(names, rate, subject, seconds))


def _header(names: Sequence[str], rate: int, subject: str, seconds: int) -> bytes:
    limit = _DIGITAL_LIMIT // _STEPS_PER_MICROVOLT
    cells: list[tuple[object, int]] = [
        (0, 8),
        (f"{subject.replace(' ', '_')} X X X", 80),
        (f"Startdate 01-JAN-2000 X X Swarmscope_{SIMULATED_MARK}", 80),
        ("01.01.0009.00.00", 16),
        (256 * (len(names) + 1), 52),
        (seconds, 8),
        (1, 8),
        (len(names), 4),
    ]
    shared = ("", "uV", -limit, limit, -_DIGITAL_LIMIT, _DIGITAL_LIMIT, "", rate, "")
    columns = [names, *([value] * len(names) for value in shared)]
    for column, width in zip(columns, (*SIGNAL_FIELDS.values(), 32), strict=True):
        cells += [(value, width) for value in column]
    return "".join(str(value)[:width].ljust(width) for value, width in cells).encode("ascii", "replace")
