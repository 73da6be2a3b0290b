"""Tables with the axis in a column: a column for each spectrum, or all of them in one (long form)."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.errors import InputError
from ...data.spectrum import NANOMETRE, PIXEL, SHIFT
from ...io.columns import GROUP_NAMES, LABEL_NAMES, SAMPLE_NAMES, column_key, find_column
from ...io.text import Grid, is_missing, parse_number
from .block import MIN_POINTS, Block, is_monotonic, orderliness, unit_in
from .in_rows import exposures_in, positions_in

# Best first. Instruments write several versions of each spectrum, and only one of them is wanted.
_VERSIONS = (r"darksubtracted\d*", r"processed\d*", r"corrected\w*", r"raw(data)?\d*")
_NOT_A_SPECTRUM = re.compile(r"dark\d*|index|metadata|unnamed0")
_INTENSITY = re.compile(r"intens|counts?|signal|value|^y$|^au$")
_NAMED_ROWS = (*LABEL_NAMES, *GROUP_NAMES, *SAMPLE_NAMES, "group")
_MAP_CELL = re.compile(r"\((\d+)/(\d+)\)\s*$")  # WITec's way to name a place

Units = dict[int, str | None]  # for each column of numbers, its unit if it is an axis


def spectra_in_columns(grid: Grid) -> list[Block]:
    titles, first = _titles(grid)
    numeric = [at for at in grid.number_columns if not _NOT_A_SPECTRUM.fullmatch(column_key(titles[at]))]
    units = {at: _unit_of(grid, at, titles[at]) for at in numeric}
    axes = _axis_columns(titles, units) or numeric[:1]
    rest = [at for at in numeric if at not in axes and units[at] is None]
    if not rest:
        raise InputError("It needs a column of shifts and at least one column of intensities.")
    if axes[0] and not titles[0] and rest[0] == 0 and len(rest) > 1:
        rest.remove(0)  # row numbers, as pandas and R write them
    axis = _axis(grid, axes[0], first)
    known = axis[np.isfinite(axis)]
    if len(known) >= MIN_POINTS:
        order = orderliness(known)
        repeats = len(np.unique(known)) < 0.75 * len(known)
        keyed = any(len(set(grid.column(at))) == 1 for at in rest if at < axes[0])
        if repeats or keyed or (order > 0.7 and len(_restarts(known))):
            return _long_form(grid, titles, axes[0] if units[axes[0]] or len(numeric) == 2 else None, units)
        if units[axes[0]] is None and order < 0.9:
            raise InputError(
                "Neither its first row nor its first column is an axis. Head each column with its Raman shift, "
                "or put the shifts in the first column."
            )
    blocks = []
    for at, start, stop in zip(axes, [0, *axes[1:]], [*axes[1:], grid.shape[1]], strict=True):
        if chosen := _best_version([column for column in rest if start <= column < stop], titles):
            block = _block(grid, titles, first, at, units[at], chosen)
            unread = [
                column
                for column in grid.text_columns
                if not _NOT_A_SPECTRUM.fullmatch(column_key(titles[column]))
            ]
            blocks.append(replace(block, notes=(*block.notes, *grid.text_notes(unread))))
    return blocks


def _titles(grid: Grid) -> tuple[list[str], int]:
    """With the first row of values: numbers such as times, beside a worded or empty corner, are a header."""
    top = grid.row(0)
    if not grid.headers and parse_number(top[0]) is None and 0 not in grid.text_columns and len(top) > 2:
        return top, 1
    return next((row for row in grid.headers if any(map(_is_version, row))), grid.names), 0


def _is_version(title: str) -> bool:
    return any(re.fullmatch(pattern, column_key(title)) for pattern in _VERSIONS)


def _axis(grid: Grid, at: int, first: int) -> np.ndarray:
    if not first:
        return grid.numbers([at])[:, 0]
    cells = grid.column(at)[first:]
    axis = [parse_number(cell, grid.decimal) for cell in cells]
    for line, cell, shift in zip(grid.lines[first:], cells, axis, strict=True):
        if shift is None and not is_missing(cell):
            raise InputError(f"Line {line}: {cell[:40]!r} is not a number. Correct it, or delete that line.")
    return np.array(axis, dtype=float)


def _unit_of(grid: Grid, at: int, title: str) -> str | None:
    """A name such as "sample 785 nm" heads a spectrum, so the column's numbers must be in order too."""
    if column_key(title) == "wave":
        return SHIFT
    unit = next(filter(None, map(unit_in, [title, *(row[at] for row in grid.headers)])), None)
    if unit and at and not grid.has_words(at):
        values = grid.numbers([at])[:, 0]
        steps = np.sign(np.diff(values[np.isfinite(values)]))
        if steps.any() and abs(steps[steps != 0].mean()) < 0.6:
            return None
    return unit


def _axis_columns(titles: Sequence[str], units: Units) -> list[int]:
    """Several where each spectrum has its own. BWSpec's "Wavenumber" beside "Raman Shift" is absolute."""
    for wanted in (SHIFT, NANOMETRE, PIXEL):
        if found := [at for at, unit in units.items() if unit == wanted]:
            return [at for at in found if "shift" in titles[at].casefold()] or found
    return []


def _best_version(columns: Sequence[int], titles: Sequence[str]) -> list[int]:
    for pattern in _VERSIONS:
        if found := [at for at in columns if re.fullmatch(pattern, column_key(titles[at]))]:
            return found
    return list(columns)


def _block(
    grid: Grid, titles: Sequence[str], first: int, at: int, unit: str | None, chosen: list[int]
) -> Block:
    axis, notes = _axis(grid, at, first), ()
    known = axis[np.isfinite(axis)]
    if unit == PIXEL and (known % 1).any() and len(known) > 2 and np.ptp(np.diff(known)) > 1e-3:
        unit, notes = None, ('The column headed "Pixel" holds a calibrated axis, not pixel numbers.',)
    names = [titles[column] for column in chosen]
    named_rows = [row for row in grid.headers if find_column(row[:1], _NAMED_ROWS)]
    cells = [_MAP_CELL.search(name) for name in names]
    return Block(
        source="Table of spectra in columns",
        axis=axis,
        values=np.ascontiguousarray(grid.numbers(chosen)[first:].T),
        unit=unit,
        names=() if _is_version(names[0]) else names,
        columns=[{row[0]: row[column] for row in named_rows} for column in chosen] if named_rows else (),
        positions=np.array([cell.groups() for cell in cells if cell], dtype=float) if all(cells) else None,
        notes=notes,
    )


def _restarts(axis: np.ndarray) -> np.ndarray:
    """Where it jumps back by most of its range."""
    steps = np.diff(axis)
    return np.flatnonzero(steps * np.sign(np.sign(steps).sum()) < -0.5 * np.ptp(axis)) + 1


def _long_form(grid: Grid, titles: Sequence[str], at: int | None, units: Units) -> list[Block]:
    """One row for each point. The other columns say which spectrum it belongs to."""
    at = list(units)[-2] if at is None else at
    others = [column for column in units if column != at and units[column] is None]
    named = [column for column in others if _INTENSITY.search(column_key(titles[column]))]
    value_at = named[-1] if named else next((column for column in others if column > at), others[-1])
    axis, values = grid.numbers([at, value_at]).T
    keys = {}
    for column in range(grid.shape[1]):
        if column not in (at, value_at) and units.get(column) is None:
            cells = grid.column(column)
            if len(set(cells)) * MIN_POINTS <= len(cells):
                place = "xyz"[column] if column < min(at, 3) else f"column {column + 1}"
                keys[titles[column].lstrip("#") or place] = cells
            elif column in others and column > at and not named:
                raise InputError(
                    "Its shifts repeat, so it needs one column of intensities, but it has several."
                )
    rows_of: dict[tuple[str, ...], list[int]] = {}
    for row in np.flatnonzero(np.isfinite(axis)).tolist():
        rows_of.setdefault(tuple(cells[row] for cells in keys.values()), []).append(row)
    name_column = find_column(keys, (*SAMPLE_NAMES, "spectrum"))
    blocks = []
    for key, found in rows_of.items():
        rows, columns = np.array(found), dict(zip(keys, key, strict=True))
        if 2 * np.count_nonzero(np.diff(axis[rows])) < len(rows) - 1:
            raise InputError("Its shifts repeat, but no column says which spectrum each row belongs to.")
        # Repeats that nothing names follow one another, each starting the axis again.
        starts = _restarts(axis[rows]) if is_monotonic(axis[rows[:MIN_POINTS]]) else []
        blocks += [
            Block(
                source="Table of spectra in long form",
                axis=axis[part],
                values=values[part][None],
                unit=units[at],
                names=[columns[name_column]] if name_column else (),
                columns=[columns],
                exposures=exposures_in([columns]),
                positions=positions_in([columns]),
            )
            for part in np.split(rows, starts)
        ]
    return blocks
