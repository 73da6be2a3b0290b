"""Tables of traces: the CSV exports of instruments, and matrices with a column for each antenna pair."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...base.errors import InputError, NeedsAnswerError
from ...io.text import Grid, parse_number, parse_sheet, read_grid, read_text
from ..naming import pair_name
from ..settings import ReadSettings
from .blocks import titles_of
from .headers import frequency_unit, is_frequency, parse_title
from .parts import join_parts
from .traces import HERTZ, Reading, Trace

FREQUENCY_FILES = ("frequencies", "frequency", "freqs", "freq")
PAIR_FILES = ("channel_names", "channels", "pairs")
COMPLEX_CELL = re.compile(r"\d ?[-+]{1,2} ?[\d.,]+(?:[eE][-+]?\d+)?[ij]\b")

_SURELY_HERTZ = 1e6  # no analyser reaches a million MHz


def read_table(
    grid: Grid,
    titles: list[str],
    side_files: Sequence[Path],
    unit: str | None,
    settings: ReadSettings,
    reading: Reading,
) -> None:
    """Add one table's sweeps to `reading`."""
    frequency, axes = _frequencies(grid, titles, side_files, unit)
    worded = {at for at in grid.text_columns if not any(map(COMPLEX_CELL.search, grid.column(at)))}
    is_complex = len(worded) < len(grid.text_columns)
    columns = _value_columns(grid, titles, axes, worded, reading)
    parsed = [parse_title(titles[column]) for column in columns]
    if is_complex:
        values = _complex_columns(grid, columns)
        traces = [(title.pair, title.parameter, column) for title, column in zip(parsed, values, strict=True)]
    else:
        traces = join_parts(parsed, grid.numbers(columns).T, settings, reading)
    traces = _named(traces, side_files, settings, reading)
    known = {(sweep.pair, sweep.parameter): sweep for sweep in reading.sweeps}
    if repeated := [parameter or pair for pair, parameter, _ in traces if (pair, parameter) in known]:
        reading.notes.append(f"{repeated[0]} is in the file more than once; the first is used.")
    reading.add(frequency, [trace for trace in traces if trace[:2] not in known], grid.lines.tolist())


def _frequencies(
    grid: Grid, titles: list[str], side_files: Sequence[Path], unit: str | None
) -> tuple[np.ndarray, list[int]]:
    """In Hz, and the table's own columns that hold them."""
    axes = [
        column for column, title in enumerate(titles) if is_frequency(title) and column in grid.number_columns
    ]
    listed = next((path for path in side_files if path.stem.lower() in FREQUENCY_FILES), None)
    if listed and not axes:
        side = read_grid(listed)
        frequency = _in_hertz(side.values.ravel(), titles_of(side)[0], unit)
        if len(frequency) != grid.shape[0]:
            raise InputError(f"It has {grid.shape[0]} rows, but {listed.name} has {len(frequency)} values.")
    elif 0 in grid.text_columns and not axes:
        raise InputError(
            "It has no frequencies: put them in its first column, or in frequencies.csv beside it."
        )
    else:
        axes = axes or [0]
        repeats = grid.numbers(axes)
        if not np.array_equal(repeats, repeats[:, [0] * len(axes)], equal_nan=True):
            raise InputError("Its traces have different frequencies. Save each in a file of its own.")
        title = " ".join(titles[axes[0] : axes[0] + 2])
        frequency = _in_hertz(repeats[:, 0], title, unit or ("Hz" if _is_ena(titles) else None))
    return frequency, axes


def _value_columns(
    grid: Grid, titles: list[str], axes: list[int], worded: set[int], reading: Reading
) -> list[int]:
    """The columns that hold traces or their parts. The others are noted as passed over."""
    # A column that is headed like a trace is read as one, which names its first faulty cell.
    remarks = {at for at in worded if not _is_meant_as_trace(titles[at], grid.column(at))}
    reading.notes += grid.text_notes(sorted(remarks))
    columns = [column for column in range(grid.shape[1]) if column not in axes and column not in remarks]
    if axes and columns and axes[0] < columns[-1]:
        # What stands before the frequencies is a row number or the like, unless its title says otherwise.
        columns = [
            column for column in columns if column > axes[0] or parse_title(titles[column]).names_a_trace
        ]
    if not columns:
        raise InputError("It has frequencies but no measured values.")
    meanings = {column: parse_title(titles[column]) for column in columns}
    if any(title.parameter for title in meanings.values()):
        # Beside named parameters, a column such as "Temperature" is no antenna pair.
        others = [
            at
            for at, title in meanings.items()
            if title.pair.replace("-", "").isalpha() and not title.names_a_trace
        ]
        reading.notes += [f"The column {titles[at]!r} is passed over." for at in others]
        columns = [column for column in columns if column not in others]
    return columns


def _is_meant_as_trace(title: str, cells: list[str]) -> bool:
    """Under "Phase" or "S21 check" there may be words."""
    _, parameter, part = parse_title(title)
    has_digits = any(re.match(r"\W*\d", cell) for cell in cells)
    return bool(parameter and part) or (bool(parameter or part) and has_digits)


def _is_ena(titles: list[str]) -> bool:
    """That instrument states no unit, and always means Hz."""
    return any("formatted data" in title.lower() for title in titles)


def _in_hertz(values: np.ndarray, title: str, answer: str | None) -> np.ndarray:
    unit = frequency_unit(title)
    if unit is None and answer:
        unit = answer.strip().lower()
        if unit not in HERTZ:
            raise InputError(f"unit cannot be {answer!r} for a sweep: it should be Hz, kHz, MHz or GHz.")
    if unit is None and not (values >= _SURELY_HERTZ).any():
        raise NeedsAnswerError(
            "unit", "The file does not say whether its frequencies are in Hz, kHz, MHz or GHz."
        )
    return values * HERTZ[unit or "hz"]


def _complex_columns(grid: Grid, columns: list[int]) -> np.ndarray:
    table = np.empty((grid.shape[0], len(columns)), dtype=complex)
    plain = str.maketrans({"i": "j", ",": ".", " ": None, "−": "-"})
    for index, line in enumerate(grid.lines):
        cells = grid.row(index)
        for at, column in enumerate(columns):
            try:
                table[index, at] = complex(cells[column].translate(plain).replace("+-", "-") or "nan")
            except ValueError:
                raise InputError(f"Line {line}: {cells[column][:40]!r} is not a complex number.") from None
    return table.T


def _named(
    traces: list[Trace], side_files: Sequence[Path], settings: ReadSettings, reading: Reading
) -> list[Trace]:
    """Give every trace its pair, or its parameter where the table is not a scan."""
    pairs, parameters, values = map(list, zip(*traces, strict=True))
    if len(set(parameters)) == len(traces) and all(parameters):
        return [("", *trace[1:]) for trace in traces]
    if len(traces) == 1:
        name = settings.trace_name.upper()
        reading.notes.append(f"Where a file does not name its parameter, it is taken as {name} (trace_name).")
        return [("", name, values[0])]
    if any(parameters) and not all(parameters):
        reading.notes.append("Columns that name no S-parameter are passed over.")
        return _named([trace for trace in traces if trace[1]], side_files, settings, reading)
    if not any(pairs):
        listed = next((path for path in side_files if path.stem.lower() in PAIR_FILES), None)
        pairs = _listed_pairs(listed, len(traces)) if listed else [str(at + 1) for at in range(len(traces))]
        pairs = list(map(pair_name, pairs))
    else:
        pairs = [
            pair_name(pair) if re.search(r"\d\D+\d|pair", pair, re.IGNORECASE) else pair for pair in pairs
        ]
    if len(set(zip(pairs, parameters, strict=True))) < len(traces):
        raise InputError("Two of its columns are named after the same antenna pair.")
    return list(zip(pairs, parameters, values, strict=True))


def _listed_pairs(path: Path, count: int) -> list[str]:
    sheet = parse_sheet(read_text(path))
    headed = len(sheet.rows) == count and any(parse_number(cell) is None for cell in sheet.columns)
    rows = sheet.rows if headed else [sheet.columns, *sheet.rows]
    if len(rows) != count:
        raise InputError(f"It has {count} columns, but {path.name} names {len(rows)} pairs.")
    return ["-".join(row) for row in rows]
