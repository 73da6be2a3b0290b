"""Tables with one spectrum in each row. Only the columns headed by a shift hold intensities."""

import re
from collections.abc import Sequence

import numpy as np

from ...base.errors import InputError
from ...data.spectrum import PIXEL
from ...io.columns import SAMPLE_NAMES, column_key, find_column, narrowed
from ...io.text import Grid, parse_number
from .block import MIN_POINTS, Block, is_counting, is_monotonic, orderliness, unit_in
from .header import Header

_SHIFT_HEADING = re.compile(
    r"(?:[xwi]|wn|wl|cm|(?:raman[ _]?)?shift|raman|wavenumber|wavelength|intensity)?[ _]?"
    r"([-+−]?\d(?:[\d.,]|\s\d{3})*(?:e[-+]?\d+)?)[ _]?[(\[]?(cm.{0,4}|1/cm|nm)?[)\]]?",
    re.IGNORECASE,
)
_EXPOSURE_NAMES = ("exposure", "exposuretime", "integrationtime", "acquisitiontime")

Cells = Sequence[dict[str, str]]  # each spectrum's text, by column


def spectra_in_rows(grid: Grid, header: Header) -> list[Block]:
    """None if the table is not laid out like that."""
    for cells, first in [*((row, 0) for row in reversed(grid.headers)), (grid.row(0), 1)]:
        places, axis = shift_headings(cells, grid.decimal)
        if places and not _axis_runs_down(grid, first, axis, header):
            break
    else:
        return []
    others = sorted(set(range(grid.shape[1])) - set(places))
    for at in others:
        if places[0] < at < places[-1] and at not in grid.text_columns:
            raise InputError(
                f"Column {at + 1} lies among the shifts, but is headed {cells[at][:40]!r}. Give its shift, or move it."
            )
    titles = [cells[at] or grid.names[at] for at in others]
    if not any(titles) and len(others) == 2 and not set(others) & set(grid.text_columns):
        titles = ["x", "y"]  # a LabSpec map
    titles = [title or f"column {at + 1}" for title, at in zip(titles, others, strict=True)]
    texts = [grid.column(at)[first:] for at in others]
    columns = [dict(zip(titles, row, strict=True)) for row in zip(*texts, strict=True)]
    worded = [title for title, at in zip(titles, others, strict=True) if at in grid.text_columns]
    corner = unit_in(titles[0]) if titles and not is_counting(axis) else None
    block = Block(
        source="Table of spectra in rows",
        axis=axis,
        values=grid.numbers(places)[first:],
        unit=unit_in(re.sub(r"[\d.,]{2,}|_", " ", cells[places[0]]))
        or header.unit
        or (corner if corner != PIXEL else None),
        names=_row_names(columns, worded),
        columns=columns,
        exposures=exposures_in(columns),
        positions=positions_in(columns),
    )
    return [block]


def shift_headings(cells: Sequence[str], decimal: str | None = None) -> tuple[list[int], np.ndarray]:
    """The columns that are headed by a place on the axis, and those places; empty unless they are in order."""
    found = [(at, _SHIFT_HEADING.fullmatch(narrowed(cell).strip())) for at, cell in enumerate(cells)]
    numbers = {at: parse_number(match[1], decimal) or parse_number(match[1]) for at, match in found if match}
    places = [at for at, number in numbers.items() if number is not None]
    axis = np.array([numbers[at] for at in places], dtype=float)
    # Some programs write a 0 or the number of rows in the corner.
    if len(axis) > MIN_POINTS and places[0] == 0:
        steps = np.diff(axis[:6])
        if not 0.05 < steps[0] / (steps[1:].mean() or 1) < 20:
            places, axis = places[1:], axis[1:]
    in_order = len(axis) >= MIN_POINTS and orderliness(axis) >= 0.98
    return (places, axis) if in_order and 2 * len(places) > len(cells) else ([], np.empty(0))


def positions_in(columns: Cells) -> np.ndarray | None:
    x, y = (_numbers_of(columns, name, f"{name}um", f"{name}μm", f"{name}pos") for name in "xy")
    return None if x is None or y is None else np.column_stack([x, y])


def exposures_in(columns: Cells) -> list[float]:
    """In seconds."""
    for unit, seconds in (("ms", 1e-3), ("s", 1.0), ("sec", 1.0), ("", 1.0)):
        if (found := _numbers_of(columns, *(name + unit for name in _EXPOSURE_NAMES))) is not None:
            return (found * seconds).tolist()
    return []


def _axis_runs_down(grid: Grid, first: int, across: np.ndarray, header: Header) -> bool:
    """Settles a table with ordered numbers both along the top and down the side."""
    if 0 in grid.text_columns or grid.shape[0] - first < MIN_POINTS or header.vendor == "Horiba LabSpec":
        return False
    down = np.array([parse_number(cell, grid.decimal) for cell in grid.column(0)[first:]], dtype=float)
    if not is_monotonic(down) or is_counting(down):
        return False
    if is_counting(across):
        return True
    corner = grid.row(0)[0] if first else grid.names[0]
    if corner and parse_number(corner) is None and unit_in(corner) is None:
        return False
    # Times start at 0, and spectra mostly have more points than a file has spectra.
    return down[0] != 0 and (len(down) > len(across) or across[0] == 0)


def _row_names(columns: Cells, worded: Sequence[str]) -> list[str]:
    for title in filter(None, [find_column(columns[0] if columns else (), SAMPLE_NAMES), *worded]):
        names = [row[title] for row in columns]
        if len(set(names)) > 0.9 * len(names):
            return names
    return []


def _numbers_of(columns: Cells, *keys: str) -> np.ndarray | None:
    title = next((title for title in (columns[0] if columns else ()) if column_key(title) in keys), None)
    return None if title is None else np.array([parse_number(row[title]) for row in columns], dtype=float)
