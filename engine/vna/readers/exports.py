"""Tables of traces: the CSV exports of instruments, and matrices with a column for each antenna pair."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...base.errors import InputError, NeedsAnswerError
from ...data.text import Grid, parse_grid, parse_number, parse_sheet, read_grid, read_text
from ..naming import pair_name
from ..settings import ReadSettings
from .anritsu import ANRITSU_HEADER, anritsu_titles
from .headers import Title, frequency_unit, in_degrees, is_frequency, parse_title, settle_format
from .traces import HERTZ, Reading, combine

FREQUENCY_FILES = ("frequencies", "frequency", "freqs", "freq")
PAIR_FILES = ("channel_names", "channels", "pairs")
COMPLEX_CELL = re.compile(r"\d ?[-+]{1,2} ?[\d.,]+(?:[eE][-+]?\d+)?[ij]\b")

_BLOCK_EDGE = re.compile(r'\n[ "]*(BEGIN|END)\b[^\n]*', re.IGNORECASE)
_FIELDFOX = re.compile(r'^"?! *(DATA UNIT|FREQ UNIT|DATA) +(.*?)[",;\t ]*$', re.IGNORECASE | re.MULTILINE)
_SURELY_HERTZ = 1e6  # no analyser reaches a million MHz

_Trace = tuple[str, str, np.ndarray]


def blocks(text: str) -> Iterator[tuple[Grid, list[str]]]:
    """Each table of a text, with its column titles. Keysight's lie between BEGIN and END."""
    text = "\n" + text
    edges = list(_BLOCK_EDGE.finditer(text))
    if not any(edge[1].upper() == "BEGIN" for edge in edges):
        grid = parse_grid(text[1:], min_columns=2)
        yield grid, titles_of(grid)
        return
    done, line = 0, 0
    for at in range(0, len(edges), 2):
        if [edge[1].upper() for edge in edges[at : at + 2]] != ["BEGIN", "END"]:
            raise InputError("A block that starts with BEGIN has no END. The file is cut short.")
        begin, end = edges[at : at + 2]
        line += text.count("\n", done, begin.end())
        grid = parse_grid(text[begin.end() : end.start()], first_line=line, min_columns=2)
        stated = {key.upper(): value for key, value in _FIELDFOX.findall(text[done : begin.start()])}
        yield grid, titles_of(grid) if grid.headers else _fieldfox_titles(stated, grid.shape[1])
        done = begin.end()


def titles_of(grid: Grid) -> list[str]:
    """Each column's name, with the unit from a row of its own."""
    if grid.find("PNT") is not None and any(map(ANRITSU_HEADER.match, grid.names)):
        return anritsu_titles(grid.names, grid.preamble)
    return [" ".join(cells).strip() for cells in zip(*grid.headers, strict=True)] or grid.names


def read_table(
    grid: Grid,
    titles: list[str],
    side_files: Sequence[Path],
    unit: str | None,
    settings: ReadSettings,
    reading: Reading,
) -> None:
    """Add one table's sweeps to `reading`."""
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
    worded = {at for at in grid.text_columns if not any(map(COMPLEX_CELL.search, grid.column(at)))}
    is_complex = len(worded) < len(grid.text_columns)
    # A column that is headed like a trace is read as one, which names its first faulty cell.
    remarks = {at for at in worded if not _is_meant_as_trace(titles[at], grid.column(at))}
    reading.notes += grid.text_notes(sorted(remarks))
    columns = [column for column in range(grid.shape[1]) if column not in axes and column not in remarks]
    if axes and columns and axes[0] < columns[-1]:
        # What stands before the frequencies is a row number or the like, unless its title says otherwise.
        columns = [column for column in columns if column > axes[0] or any(parse_title(titles[column])[1:])]
    if not columns:
        raise InputError("It has frequencies but no measured values.")
    meanings = {column: parse_title(titles[column]) for column in columns}
    if any(title.parameter for title in meanings.values()):
        # Beside named parameters, a column such as "Temperature" is no antenna pair.
        others = [
            at
            for at, title in meanings.items()
            if title.pair.replace("-", "").isalpha() and not any(title[1:])
        ]
        reading.notes += [f"The column {titles[at]!r} is passed over." for at in others]
        columns = [column for column in columns if column not in others]
    parsed = [meanings[column] for column in columns]
    if is_complex:
        values = _complex_columns(grid, columns)
        traces = [(title.pair, title.parameter, column) for title, column in zip(parsed, values, strict=True)]
    else:
        traces = _join_parts(parsed, grid.numbers(columns).T, settings, reading)
    traces = _named(traces, side_files, settings, reading)
    known = {(sweep.pair, sweep.parameter): sweep for sweep in reading.sweeps}
    if repeated := [parameter or pair for pair, parameter, _ in traces if (pair, parameter) in known]:
        reading.notes.append(f"{repeated[0]} is in the file more than once; the first is used.")
    reading.add(frequency, [trace for trace in traces if trace[:2] not in known], grid.lines.tolist())


def _is_meant_as_trace(title: str, cells: list[str]) -> bool:
    """Under "Phase" or "S21 check" there may be words."""
    _, parameter, part = parse_title(title)
    has_digits = any(re.match(r"\W*\d", cell) for cell in cells)
    return bool(parameter and part) or (bool(parameter or part) and has_digits)


def _is_ena(titles: list[str]) -> bool:
    """That instrument states no unit, and always means Hz."""
    return any("formatted data" in title.lower() for title in titles)


def _fieldfox_titles(stated: dict[str, str], width: int) -> list[str]:
    names = re.split(r"[,;\t]", stated.get("DATA", ""))
    if len(names) != width:
        names = names[:1] + names[1:2] * (width - 1) if len(names) == 2 else [""] * width
        return [f"Frequency {stated.get('FREQ UNIT', '')}", *names[1:]]
    units = re.split(r"[,;\t]", stated.get("DATA UNIT", ""))
    units = units if len(units) == width - 1 else units[:1] * (width - 1)
    titles = [
        name if parse_title(name).part else f"{name} {unit}"
        for name, unit in zip(names[1:], units, strict=True)
    ]
    return [f"Frequency {stated.get('FREQ UNIT', '')}", *titles]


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


def _join_parts(
    titles: list[Title], columns: np.ndarray, settings: ReadSettings, reading: Reading
) -> list[_Trace]:
    """Bring together the columns that make up each trace."""
    if (
        len({title[:2] for title in titles}) == 1
        and len(titles) > 2
        and not any(title.part for title in titles)
    ):
        return _untitled_matrix(columns, settings)
    if len({title[1:] for title in titles}) == len(titles) and not any(
        re.search(r"\d", t.pair) for t in titles
    ):
        # Parameter and part tell the columns apart, so the other words of a title name no antenna pair.
        titles = [title._replace(pair="") if title.parameter else title for title in titles]
    by_trace: dict[tuple[str, str], list[tuple[str, np.ndarray]]] = {}
    for title, column in zip(titles, columns, strict=True):
        # In "S21 (dB), Phase (deg)" the second column belongs to the first.
        follows = by_trace and not title.pair and not title.parameter
        by_trace.setdefault(list(by_trace)[-1] if follows else title[:2], []).append((title.part, column))
    # Columns that each hold a pair are judged together: one of them alone may be too even to tell.
    alone = [parts[0][1] for parts in by_trace.values() if len(parts) == 1 and not parts[0][0]]
    if any(parameter for _, parameter in by_trace):
        alone = []
    answer = settle_format(np.array(alone).T, None, settings.trace_format) if alone else settings.trace_format
    traces = []
    for (pair, parameter), parts in by_trace.items():
        values = _trace(parts, settings.replace(trace_format=answer) if alone else settings)
        if values is None:
            reading.notes.append(f"{parameter or pair or 'A trace'} has no magnitude, and is passed over.")
        else:
            traces.append((pair, parameter, values))
        if len({part for part, _ in parts if part}) < sum(bool(part) for part, _ in parts):
            reading.notes.append(f"{parameter or pair} is in the file more than once; the first is used.")
    if not traces:
        raise InputError("It has no column of dB, magnitude, or real and imaginary parts.")
    return traces


def _trace(titled: list[tuple[str, np.ndarray]], settings: ReadSettings) -> np.ndarray | None:
    parts = dict(reversed(titled))
    if "re" in parts and "im" in parts:
        return combine("ri", parts["re"], parts["im"])
    angle = np.degrees(parts["radians"]) if "radians" in parts else parts.get("degrees")
    angle = in_degrees(parts["angle"]) if angle is None and "angle" in parts else angle
    angle = angle if angle is not None and np.nan_to_num(angle).any() else None
    if "db" in parts:
        return combine("db", parts["db"], angle)
    if "linear" in parts:
        return combine("ma", parts["linear"], angle)
    if "magnitude" in parts:
        in_db = (parts["magnitude"] < 0).any() or settings.trace_format == "db"
        return combine("db" if in_db else "ma", parts["magnitude"], angle)
    untitled = [column for part, column in titled if not part]
    if not untitled:
        return None
    second = untitled[1] if untitled[1:] and np.nan_to_num(untitled[1]).any() else None
    return _untitled_trace(untitled[0], second, angle, settings)


def _untitled_trace(
    first: np.ndarray, second: np.ndarray | None, angle: np.ndarray | None, settings: ReadSettings
) -> np.ndarray:
    notation = settle_format(first, second, settings.trace_format)
    if notation == "real-imaginary":
        return combine("ri", first, np.zeros_like(first) if second is None else second)
    if notation == "magnitude" and (first < 0).any():
        raise InputError("trace_format is 'magnitude', but the file has values below zero.")
    return combine("db" if notation == "db" else "ma", first, angle if second is None else second)


def _untitled_matrix(columns: np.ndarray, settings: ReadSettings) -> list[_Trace]:
    """Either every column is a pair's magnitude, or every two are one pair."""
    in_twos = len(columns) % 2 == 0
    firsts, seconds = columns[0::2], columns[1::2]
    if in_twos and not seconds.any():
        return [("", "", _untitled_trace(first, None, None, settings)) for first in firsts]
    like_angles = in_twos and np.nanmax(seconds) > 10 > np.nanmax(firsts)
    notation = settings.trace_format
    if notation is None:
        single = not in_twos or (not like_angles and np.nanmax(columns) <= 0.5 and np.nanmin(firsts) < -1.5)
        notation = (
            settle_format(columns.T, None, None) if single else settle_format(firsts.T, seconds.T, None)
        )
    settings = settings.replace(trace_format=notation)
    if notation == "real-imaginary" and not in_twos:
        raise InputError(f"Its {len(columns)} columns of values cannot be pairs of real and imaginary parts.")
    if notation == "real-imaginary" or like_angles:
        return [("", "", _untitled_trace(*two, None, settings)) for two in zip(firsts, seconds, strict=True)]
    return [("", "", _untitled_trace(column, None, None, settings)) for column in columns]


def _named(
    traces: list[_Trace], side_files: Sequence[Path], settings: ReadSettings, reading: Reading
) -> list[_Trace]:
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
