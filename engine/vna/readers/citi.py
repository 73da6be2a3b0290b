"""CITIfile, the text format of HP, Agilent and Keysight analysers and of ADS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...base.errors import InputError
from ...io.text import parse_grid, parse_number
from .headers import find_parameter
from .traces import Reading, combine

_NOTATIONS = {"RI": "ri", "MAGANGLE": "ma", "MA": "ma", "MAG": "ma", "DBANGLE": "db", "DB": "db"}
_CLOSERS = {"BEGIN": "END", "VAR_LIST_BEGIN": "VAR_LIST_END", "SEG_LIST_BEGIN": "SEG_LIST_END"}

_Block = tuple[int, list[str]]  # the number of its first line, and its lines


@dataclass
class _Package:
    variables: list[list[str]] = field(default_factory=list)  # name, format, count
    lists: list[tuple[str, _Block]] = field(default_factory=list)  # the values of each variable
    names: list[list[str]] = field(default_factory=list)  # name, notation
    blocks: list[_Block] = field(default_factory=list)


def is_citi(head: str) -> bool:
    return re.search(r"^\s*CITIFILE\b", head[:2000], re.IGNORECASE | re.MULTILINE) is not None


def read_citi(text: str, unnamed: str) -> Reading:
    """`unnamed` is the parameter of a trace that is just called S."""
    reading = Reading("CITIfile")
    for package in _packages(text):
        if len(package.blocks) != len(package.names):
            raise InputError(
                f"It announces {len(package.names)} traces but holds {len(package.blocks)}. It is cut short."
            )
        known, traces = {sweep.parameter for sweep in reading.sweeps}, {}
        for (name, *notation), block in zip(package.names, package.blocks, strict=True):
            parameter = unnamed if name.upper() == "S" else find_parameter(name, whole=True)
            if parameter is None or parameter in known or parameter in traces:
                reading.notes.append(f"The trace {name} is passed over: it is a repeat, or no S-parameter.")
            else:
                traces[parameter] = _values(block, "".join(notation[:1]).upper())
        if traces:
            frequency = _frequencies(package, {len(values) for values in traces.values()})
            reading.add(frequency, [("", parameter, values) for parameter, values in traces.items()])
    if not reading.sweeps:
        raise InputError("It holds no S-parameters.")
    return reading


def _packages(text: str) -> Iterator[_Package]:
    lines = [line.strip() for line in text.split("\n")]
    upper = [line.upper() for line in lines]
    package, at = _Package(), 0
    while at < len(lines):
        keyword, *rest = lines[at].split() or [""]
        keyword = keyword.upper()
        if keyword == "CITIFILE" and package.names:
            yield package
            package = _Package()
        elif keyword == "VAR" and len(rest) == 3:
            package.variables.append(rest)
        elif keyword == "DATA" and rest:
            package.names.append(rest)
        elif keyword in _CLOSERS:
            try:
                end = upper.index(_CLOSERS[keyword], at)
            except ValueError:
                raise InputError(
                    f"Line {at + 1}: {keyword} is never closed. The file is cut short."
                ) from None
            block = at + 2, lines[at + 1 : end]
            if keyword == "BEGIN":
                package.blocks.append(block)
            else:
                package.lists.append((keyword, block))
            at = end
        at += 1
    yield package


def _values(block: _Block, notation: str) -> np.ndarray:
    if notation not in _NOTATIONS:
        raise InputError(f"Its notation {notation[:20]!r} is none of {', '.join(_NOTATIONS)}.")
    columns = 1 if notation in ("MAG", "DB") else 2
    grid = parse_grid(block[1], first_line=block[0], header=False, min_columns=columns)
    if grid.shape[1] != columns:
        raise InputError(f"Line {block[0]}: {notation} needs {columns} numbers a line, not {grid.shape[1]}.")
    table = grid.numbers(range(columns))
    return combine(_NOTATIONS[notation], table[:, 0], table[:, 1] if columns == 2 else None)


def _frequencies(package: _Package, lengths: set[int]) -> np.ndarray:
    at = next((at for at, (name, *_) in enumerate(package.variables) if "freq" in name.lower()), None)
    if at is None or at >= len(package.lists):
        raise InputError("It does not list its frequencies.")
    keyword, (first_line, rows) = package.lists[at]
    points = max(lengths)
    if keyword == "VAR_LIST_BEGIN":
        frequency = parse_grid(rows, first_line=first_line, header=False).numbers([0])[:, 0]
    else:
        segments = np.array(
            [_segment(row, first_line + at) for at, row in enumerate(rows) if row] or [[0] * 3]
        )
        fits = segments[:, 2].sum() == points
        frequency = np.concatenate([np.linspace(a, b, int(n) if fits else 0) for a, b, n in segments])
    if lengths != {len(frequency)} or parse_number(package.variables[at][2]) != points:
        raise InputError(
            f"It announces {package.variables[at][2]} frequencies, which its lists do not match. It is "
            "damaged, or it also sweeps something other than frequency."
        )
    return frequency


def _segment(row: str, line: int) -> list[float]:
    numbers = [number for word in row.split()[1:] if (number := parse_number(word)) is not None]
    if len(numbers) != 3 or numbers[2] < 1 or not np.isfinite(numbers).all():
        raise InputError(f"Line {line} should read SEG, then start, stop and the number of points.")
    return numbers
