"""What every reader returns, and how it becomes samples."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.dataset import ReadOptions, Sample
from ...data.identity import Identity, digest
from ...data.spectrum import NANOMETRE, PIXEL, SHIFT, Spectrum
from ...io.limits import refuse_oversize

MIN_POINTS = 8
MAX_VALUES = 500_000_000
DAMAGED = "It is damaged or cut short. Copy or export it again."
_WIDEST_SHIFT = 100_000

_PER_CENTIMETRE = r"cm\s*\^?\s*[({]?\s*[-−⁻_]\s*[1¹]|/\s*cm\b|^rcm$"
_UNITS = (
    (SHIFT, re.compile(_PER_CENTIMETRE + r"|raman[\s_]*shift|wave[\s_]*number|\bshifts?\b")),
    (NANOMETRE, re.compile(r"(?<![a-z])nm\b|nanomet|wave[\s_]*length|^wl$|^lambda$")),
    (PIXEL, re.compile(r"^(pixels?|px)(?![a-z])")),
)


@dataclass(frozen=True, eq=False)
class Block:
    """Spectra on one axis, in the file's order."""

    source: str
    axis: np.ndarray
    values: np.ndarray  # spectra x points
    unit: str | None = None  # None: the file does not say
    laser: float | None = None
    instrument: str = ""
    day: date | None = None
    exposures: Sequence[float | None] = ()  # one for all, or one each
    names: Sequence[str] = ()
    columns: Sequence[dict[str, str]] = ()
    positions: np.ndarray | None = None  # spectra x 2
    one_specimen: bool = False  # a map or a series, whose spectra belong in one fold
    simulated: bool = False
    notes: tuple[str, ...] = ()


def unit_in(text: str) -> str | None:
    """The axis unit that a column name or header value speaks of."""
    text = text.strip().lstrip("#").casefold()
    return next((unit for unit, pattern in _UNITS if pattern.search(text)), None)


def is_counting(axis: np.ndarray) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ...: detector pixels or row numbers."""
    return axis.min() in (0, 1) and bool((np.abs(np.diff(axis)) == 1).all())


def is_monotonic(axis: np.ndarray) -> bool:
    steps = np.diff(axis)
    return bool((steps > 0).all() or (steps < 0).all())


def orderliness(axis: np.ndarray) -> float:
    """1 if every step goes the same way, and near 0 for noise."""
    return float(abs(np.sign(np.diff(axis)).mean()))


def check_size(spectra: int, points: int) -> None:
    refuse_oversize(spectra, points, most=MAX_VALUES)


def to_samples(path: Path, blocks: Sequence[Block], options: ReadOptions) -> list[Sample]:
    total = sum(len(block.values) for block in blocks)
    if not total:
        raise InputError("It holds no spectra.")
    # Tells files of one name apart, and stays the same when their folder moves.
    origin = f"{path.stem} ({zlib.crc32(np.asarray(blocks[0].values)[:1].tobytes()):08x})"
    samples: list[Sample] = []
    for block in blocks:
        axis, values, descending, notes = _ascending(block)
        laser = block.laser if block.laser and 100 <= block.laser <= 3000 else options.laser
        unit, unit_notes = _unit(block, axis, options, laser)
        shifts = axis if unit == SHIFT else None
        if unit == NANOMETRE and laser and axis[0] > 0:
            shifts = _as_shifts(axis, laser)
            notes += (f"The axis in nm was converted to Raman shift for a laser of {laser:g} nm.",)
        exposures = list(block.exposures) * len(values) if len(block.exposures) == 1 else block.exposures
        for row, intensities in enumerate(values):
            exposure = exposures[row] if exposures else None
            place = None if block.positions is None else block.positions[row].tolist()
            spectrum = Spectrum(
                axis=axis,
                values=intensities,
                unit=unit,
                shifts=shifts,
                descending=descending,
                laser=laser,
                exposure=exposure if exposure and 0 < exposure < np.inf else None,
                position=(place[0], place[1]) if place and np.isfinite(place).all() else None,
                source=block.source,
                instrument=block.instrument,
                day=block.day,
            )
            name = block.names[row] if block.names else ""
            columns = block.columns[row] if block.columns else {}
            samples.append(
                Sample(
                    path=path,
                    content=spectrum,
                    name=name or (f"spectrum {len(samples) + 1}" if total > 1 else ""),
                    columns=columns,
                    origin=origin if block.one_specimen and total > 1 else None,
                    simulated=block.simulated,
                    notes=block.notes + notes + unit_notes,
                    identity=_identity(name, columns, block.values[row]),
                )
            )
    return samples


def _identity(name: str, columns: dict[str, str], intensities: np.ndarray) -> Identity:
    # In single precision, since a spreadsheet that sorts a table may save it with fewer digits.
    with np.errstate(all="ignore"):
        values = digest(np.asarray(intensities, "<f4").tobytes())
    context = digest(*sorted(columns.values()))
    return Identity(name, context, values, digest(name, context, values))


def _ascending(block: Block) -> tuple[np.ndarray, np.ndarray, bool, tuple[str, ...]]:
    """Without the points that have no place on the axis, or no value in any spectrum."""
    with np.errstate(invalid="ignore"):  # damaged files hold signalling NaNs
        axis, values = np.asarray(block.axis, dtype=float), np.asarray(block.values)
        if np.isinf(values).any():
            values = np.where(np.isinf(values), np.nan, values)
    kept = np.isfinite(axis) & ~np.isnan(values).all(axis=0)
    if not kept.all():
        axis, values = axis[kept], values[:, kept]
    if len(axis) < MIN_POINTS:
        raise InputError(
            f"It is not a spectrum: that needs {MIN_POINTS} points with values, and it has {len(axis)}."
        )
    if np.abs(axis).max() > _WIDEST_SHIFT or not np.ptp(axis):
        raise InputError(f"Its axis runs from {axis[0]:g} to {axis[-1]:g}, which is no spectral range.")
    descending = bool(axis[0] > axis[-1])
    if is_monotonic(axis):
        order = slice(None, None, -1 if descending else 1)
        return np.ascontiguousarray(axis[order]), values[:, order], descending, ()
    order = np.argsort(axis, kind="stable")
    points, starts, counts = np.unique(axis[order], return_index=True, return_counts=True)
    if len(points) < MIN_POINTS:
        raise InputError(f"Its axis has only {len(points)} different values, so it is not a spectrum.")
    note = "The axis was out of order or had repeated points: it was sorted, and repeats were averaged."
    return points, np.add.reduceat(values[:, order], starts, axis=1) / counts, descending, (note,)


def _as_shifts(nanometres: np.ndarray, laser: float) -> np.ndarray:
    return 1e7 / laser - 1e7 / nanometres


def _suits_wavelengths(axis: np.ndarray, laser: float) -> bool:
    """Whether, read as nm, it starts and ends where Raman spectra do, with a spectrometer's spacing."""
    if axis[0] <= 0:
        return False
    first, last = _as_shifts(axis[[0, -1]], laser)
    return -1000 < first < 1000 and last < 5000 and np.median(np.diff(axis)) < 0.5


def _unit(
    block: Block, axis: np.ndarray, options: ReadOptions, laser: float | None
) -> tuple[str, tuple[str, ...]]:
    if block.unit:
        return block.unit, ()
    if options.unit:
        if (unit := unit_in(options.unit)) is None:
            raise InputError(
                f"unit cannot be {options.unit!r} for a spectrum: it should be cm-1, nm or pixel."
            )
        return unit, ()
    if is_counting(axis):
        return PIXEL, ("The axis only counts up and names no unit, so it was taken as detector pixels.",)
    if laser and _suits_wavelengths(axis, laser):
        return NANOMETRE, (
            "The axis names no unit and lies just above the laser's line, so it was taken as nm.",
        )
    return SHIFT, ("The axis names no unit, so it was taken as Raman shift. If it is in nm, give the unit.",)
