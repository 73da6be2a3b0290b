"""Text exports and workbooks: spectra in rows, in columns or in long form."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.columns import GROUP_NAMES, LABEL_NAMES, SAMPLE_NAMES, column_key, find_column
from ...data.spectrum import NANOMETRE, PIXEL, SHIFT
from ...data.text import Grid, parse_number, read_grid
from .block import MIN_POINTS, Block, is_counting, is_monotonic, unit_in
from .header import Header, read_header

_SHIFT_HEADING = re.compile(
    r"(?:x|wn|shift|raman)?[ _]?([-+]?\d[\d.,]*(?:e[-+]?\d+)?)[ _]?(cm.{0,4}|1/cm|nm)?", re.I
)
# Best first. Instruments write several versions of each spectrum, and only one of them is wanted.
_VERSIONS = (r"darksubtracted\d*", r"processed\d*", r"corrected\w*", r"raw(data)?\d*")
_NOT_A_SPECTRUM = re.compile(r"dark\d*|reference\d*|index|metadata|unnamed0")
_INTENSITY = re.compile(r"intens|counts?|signal|value|^y$|^au$")
_NAMED_ROWS = (*LABEL_NAMES, *GROUP_NAMES, *SAMPLE_NAMES, "group")
_MAP_CELL = re.compile(r"\((\d+)/(\d+)\)\s*$")


def read_table(path: Path) -> list[Block]:
    grid = read_grid(path, min_columns=2)
    names = [grid.separator.join(row[:40]) for row in grid.headers]
    header = read_header([*grid.preamble, *names, *grid.trailer, *_closing_remarks(grid)], grid.separator)
    blocks = _in_rows(grid, header) or _in_columns(grid, header)
    notes = ()
    if header.points and grid.shape[0] != header.points and len(blocks) == 1:
        notes = (f"The header speaks of {header.points} points, but the file holds {grid.shape[0]}.",)
    count = sum(len(block.values) for block in blocks)
    listed = len(blocks) == 1 and len(header.exposures) == count
    return [
        replace(
            block,
            source=header.vendor or block.source,
            unit=block.unit or header.unit,
            laser=header.laser,
            names=block.names if count > 1 else (),
            exposures=block.exposures or (header.exposures if listed else header.exposures[:1]),
            one_specimen=block.one_specimen or header.vendor is not None,
            simulated=header.simulated,
            notes=block.notes + notes,
        )
        for block in blocks
    ]


def shift_headings(cells: Sequence[str], decimal: str | None = None) -> tuple[list[int], np.ndarray]:
    """The columns that are headed by a place on the axis, and those places; empty unless they are in order."""
    found = [(at, _SHIFT_HEADING.fullmatch(cell.strip())) for at, cell in enumerate(cells)]
    numbers = {at: parse_number(match[1], decimal) or parse_number(match[1]) for at, match in found if match}
    places = [at for at, number in numbers.items() if number is not None]
    axis = np.array([numbers[at] for at in places], dtype=float)
    # Some programs write a 0 or the number of rows in the corner.
    if len(axis) > MIN_POINTS and places[0] == 0:
        steps = np.diff(axis[:6])
        if not 0.05 < steps[0] / (steps[1:].mean() or 1) < 20:
            places, axis = places[1:], axis[1:]
    steps = np.sign(np.diff(axis))
    in_order = len(axis) >= MIN_POINTS and abs(steps.sum()) >= 0.98 * len(steps)
    return (places, axis) if in_order and 2 * len(places) > len(cells) else ([], np.empty(0))


def _closing_remarks(grid: Grid) -> list[str]:
    return [cell for cell in grid.row(grid.shape[0] - 1) if len(cell) > 40]


def _in_rows(grid: Grid, header: Header) -> list[Block]:
    for cells, first in [*((row, 0) for row in reversed(grid.headers)), (grid.row(0), 1)]:
        places, axis = shift_headings(cells, grid.decimal)
        if places and not _axis_runs_down(grid, first, axis, header):
            break
    else:
        return []
    others = sorted(set(range(grid.shape[1])) - set(places))
    titles = [cells[at] or grid.names[at] for at in others]
    texts = [grid.column(at)[first:] for at in others]
    if not any(titles) and len(others) == 2 and not set(others) & set(grid.text_columns):
        titles = ["x", "y"]  # a LabSpec map
    titles = [title or f"column {at + 1}" for title, at in zip(titles, others, strict=True)]
    columns = [dict(zip(titles, row, strict=True)) for row in zip(*texts, strict=True)]
    worded = [title for title, at in zip(titles, others, strict=True) if at in grid.text_columns]
    positions = _positions(columns)
    block = Block(
        source="Table of spectra in rows",
        axis=axis,
        values=grid.numbers(places)[first:],
        unit=unit_in(cells[places[0]]) or (None if is_counting(axis) else _unit_of_headings(titles, header)),
        names=_row_names(columns, worded),
        columns=columns,
        exposures=_listed_exposures(columns),
        positions=positions,
    )
    return [block]


def _unit_of_headings(titles: Sequence[str], header: Header) -> str | None:
    corner = unit_in(titles[0]) if titles else None
    return header.unit or (corner if corner != PIXEL else None)


def _axis_runs_down(grid: Grid, first: int, across: np.ndarray, header: Header) -> bool:
    """For a table with ordered numbers both along the top and down the side."""
    if grid.has_words(0) and not first or 0 in grid.text_columns or grid.shape[0] - first < MIN_POINTS:
        return False
    down = np.array([parse_number(cell, grid.decimal) for cell in grid.column(0)[first:]], dtype=float)
    if not is_monotonic(down) or is_counting(down) or header.vendor == "Horiba LabSpec":
        return False
    corner = grid.row(0)[0] if first else grid.names[0]
    if corner and parse_number(corner) is None and unit_in(corner) is None and not is_counting(across):
        return False
    return is_counting(across) or (down[0] != 0 and (len(down) > len(across) or across[0] == 0))


def _row_names(columns: Sequence[dict[str, str]], worded: Sequence[str]) -> list[str]:
    titles = list(columns[0]) if columns else []
    for title in filter(None, [find_column(titles, SAMPLE_NAMES), *worded]):
        names = [row[title] for row in columns]
        if len(set(names)) > 0.9 * len(names):
            return names
    return []


def _numbers_of(columns: Sequence[dict[str, str]], *keys: str) -> np.ndarray | None:
    title = next((title for title in (columns[0] if columns else ()) if column_key(title) in keys), None)
    return None if title is None else np.array([parse_number(row[title]) for row in columns], dtype=float)


def _positions(columns: Sequence[dict[str, str]]) -> np.ndarray | None:
    x, y = (_numbers_of(columns, name, f"{name}um", f"{name}μm", f"{name}pos") for name in "xy")
    return None if x is None or y is None else np.column_stack([x, y])


def _listed_exposures(columns: Sequence[dict[str, str]]) -> list[float]:
    seconds = _numbers_of(columns, "exposure", "exposures", "exposuretimes", "integrationtimes")
    return [] if seconds is None else seconds.tolist()


def _in_columns(grid: Grid, header: Header) -> list[Block]:
    titles, first = _column_titles(grid)
    numeric = [at for at in grid.number_columns if not _NOT_A_SPECTRUM.fullmatch(column_key(titles[at]))]
    if len(numeric) < 2:
        raise InputError("It needs a column of shifts and at least one column of intensities.")
    units = {at: _column_unit(grid, at, titles[at]) for at in numeric}
    axes = _axis_columns(titles, units) or numeric[:1]
    rest = [at for at in numeric if at not in axes and units[at] is None]
    if axes[0] and not titles[0] and 0 in rest:
        rest.remove(0)  # row numbers, as pandas and R write them
    if not rest:
        raise InputError("It has an axis, but no column of intensities.")
    axis = grid.numbers(axes[:1])[first:, 0]
    known = axis[np.isfinite(axis)]
    if len(known) >= MIN_POINTS and abs(np.sign(np.diff(known)).sum()) < len(known) - 1:
        if len(np.unique(known)) < 0.75 * len(known) or (
            units[axes[0]] and len(rest) > 1 and rest[0] < axes[0]
        ):
            return _long_form(grid, titles, axes[0] if units[axes[0]] else None, units)
        if units[axes[0]] is None and abs(np.sign(np.diff(known)).mean()) < 0.9:
            raise InputError(
                "Neither its first row nor its first column is an axis. Head each column with its Raman shift, "
                "or put the shifts in the first column."
            )
    blocks = []
    for start, stop in zip([0, *axes[1:]], [*axes[1:], grid.shape[1]], strict=True):
        at = max(start, axes[0])
        chosen = _best_version([column for column in rest if start <= column < stop], titles)
        if chosen:
            blocks.append(_column_block(grid, titles, first, at, units[at], chosen))
    return blocks


def _column_titles(grid: Grid) -> tuple[list[str], int]:
    """A row of numbers under a worded or empty corner, such as times or amounts, is a header."""
    top = grid.row(0)
    if not grid.headers and parse_number(top[0]) is None and 0 not in grid.text_columns:
        return top, 1
    kinds = next((row for row in grid.headers if any(map(_version, row))), None)
    return kinds or grid.names, 0


def _version(title: str) -> bool:
    return any(re.fullmatch(pattern, column_key(title)) for pattern in _VERSIONS)


def _column_unit(grid: Grid, at: int, title: str) -> str | None:
    """Names such as "sample 785 nm" or "shift 2" head spectra, so a column's numbers must agree."""
    if column_key(title) == "wave":
        return SHIFT
    named = (unit_in(cell) for cell in [title, *(row[at] for row in grid.headers)])
    unit = next(filter(None, named), None)
    if unit and at and not grid.has_words(at):
        values = grid.numbers([at])[:, 0]
        steps = np.sign(np.diff(values[np.isfinite(values)]))
        if steps.any() and abs(steps[steps != 0].mean()) < 0.6:
            return None
    return unit


def _axis_columns(titles: Sequence[str], units: dict[int, str | None]) -> list[int]:
    """Several where each spectrum has its own. BWSpec's "Wavenumber" beside "Raman Shift" is absolute."""
    for wanted in (SHIFT, NANOMETRE, PIXEL):
        found = [at for at, unit in units.items() if unit == wanted]
        found = [at for at in found if "shift" in titles[at].casefold()] or found
        if found:
            return found
    return []


def _best_version(columns: Sequence[int], titles: Sequence[str]) -> list[int]:
    for pattern in _VERSIONS:
        if found := [at for at in columns if re.fullmatch(pattern, column_key(titles[at]))]:
            return found
    return list(columns)


def _column_block(
    grid: Grid, titles: Sequence[str], first: int, at: int, unit: str | None, chosen: Sequence[int]
) -> Block:
    axis = (
        np.array([parse_number(cell, grid.decimal) for cell in grid.column(at)[1:]], float) if first else None
    )
    axis = grid.numbers([at])[:, 0] if axis is None else axis
    notes = ()
    if (
        unit == PIXEL
        and len(axis) > 2
        and np.ptp(np.diff(axis[np.isfinite(axis)])) > 1e-3
        and (axis % 1).any()
    ):
        unit, notes = None, ('The column headed "Pixel" holds a calibrated axis, not pixel numbers.',)
    names = [titles[column] for column in chosen]
    named_rows = [
        row for row in grid.headers if find_column(row[:1], _NAMED_ROWS) and unit_in(row[0]) is None
    ]
    cells = [_MAP_CELL.search(name) for name in names]
    distinct = len(set(names)) == len(names) and not _version(names[0])
    return Block(
        source="Table of spectra in columns",
        axis=axis,
        values=np.ascontiguousarray(grid.numbers(chosen)[first:].T),
        unit=unit,
        names=names if distinct else (),
        columns=[{row[0]: row[column] for row in named_rows} for column in chosen] if named_rows else (),
        positions=np.array([cell.groups() for cell in cells if cell], dtype=float) if all(cells) else None,
        notes=notes,
    )


def _long_form(
    grid: Grid, titles: Sequence[str], at: int | None, units: dict[int, str | None]
) -> list[Block]:
    """One row for each point. The other columns say which spectrum it belongs to."""
    numeric = list(units)
    at = numeric[-2] if at is None else at
    after = [column for column in numeric if column != at and units[column] is None]
    named = [column for column in after if _INTENSITY.search(column_key(titles[column]))]
    value_at = named[-1] if named else next((column for column in after if column > at), after[-1])
    axis, values = grid.numbers([at, value_at]).T
    keys = {
        titles[column] or ("xyz"[column] if column < min(at, 3) else f"column {column + 1}"): grid.column(
            column
        )
        for column in range(grid.shape[1])
        if column not in (at, value_at) and units.get(column) is None
    }
    keys = {
        title.lstrip("#"): cells for title, cells in keys.items() if len(set(cells)) * MIN_POINTS <= len(axis)
    }
    rows_of: dict[tuple[str, ...], list[int]] = {}
    for row, key in enumerate(zip(*keys.values(), strict=True) if keys else [()] * len(axis)):
        rows_of.setdefault(key, []).append(row)
    blocks = []
    for key, found in rows_of.items():
        rows = np.array(found)
        # Repeats that nothing names follow one another, each starting the axis again.
        steps = np.diff(axis[rows])
        if len(rows) > 1 and not np.median(steps):
            raise InputError("Its shifts repeat, but no column says which spectrum each row belongs to.")
        restarts = (
            np.flatnonzero(steps * np.sign(np.median(steps)) < -0.5 * np.ptp(axis[rows])) + 1
            if len(steps)
            else []
        )
        repeats = len(np.unique(axis[rows])) < len(rows) or is_monotonic(axis[rows[:MIN_POINTS]])
        columns = [dict(zip(keys, key, strict=True))]
        name_column = find_column(keys, (*SAMPLE_NAMES, "spectrum"))
        for part in np.split(rows, restarts if repeats else []):
            blocks.append(
                Block(
                    source="Table of spectra in long form",
                    axis=axis[part],
                    values=values[part][None],
                    unit=units[at],
                    names=[columns[0][name_column]] if name_column else (),
                    columns=columns,
                    positions=_positions(columns),
                )
            )
    return blocks
