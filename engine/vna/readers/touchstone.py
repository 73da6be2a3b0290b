"""Touchstone 1 and 2.

Version 2's keywords are left to scikit-rf's text parser; `skrf.Network` is never used, as it unpickles.
Version 1 is read here, because that parser takes any backward step of frequency for the start of the noise
block, and accepts empty files and rows of the wrong length.
"""

import io
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, product
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.simulated import is_simulated
from ...data.sweep import parameter_name
from ...io.text import is_missing, parse_number
from .traces import HERTZ, MAX_PORTS, Reading, combine

SUFFIX = re.compile(r"\.(?:[syzgh](\d{1,5})p|snp|ts)", re.IGNORECASE)

_OPTION_WORD = re.compile(r"[kmgt]?hz|[syzgh]|db|ma|ri|r|ohms?|r?[\d.,]+(?:e[-+]?\d+)?")
_KEYWORD = re.compile(r"\[([a-z -]+)\]\s*(.*)")
_NUMBER_STARTS = frozenset("0123456789+-.")
_NOISE_COLUMNS = 5
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class _Options:
    unit: str = "ghz"
    matrix: str = "s"
    notation: str = "ma"
    impedance: float = 50.0


def has_option_line(head: str) -> bool:
    """Whether text has an option line that is too full to be a comment of another format."""
    lines = (line.partition("!")[0].strip() for line in head.split("\n") if "#" in line)
    return any(line[:1] == "#" and len(line[1:].split()) >= 3 and _parse_options(line) for line in lines)


def read_touchstone(text: str, path: Path) -> Reading:
    # Most files are nothing but numbers below their header, and those lines need no closer look.
    marked = text[: max(map(text.rfind, "!#[")) + 1].count("\n") + 1
    lines = list(map(str.strip, text.split("\n")))
    lines[:marked] = header = [line.partition("!")[0].rstrip() for line in lines[:marked]]
    keywords = {match[1]: match[2] for line in header if (match := _KEYWORD.match(line.lower()))}
    reading = Reading(f"Touchstone {1 + ('version' in keywords)}", simulated=is_simulated(text[:200]))
    if not any(lines):
        raise InputError("It holds no sweep.")
    options = _find_options(header)
    if "version" in keywords:
        frequency, matrices = _read_version_2(lines, keywords, options, reading)
        starts = []
    else:
        suffix = SUFFIX.fullmatch(path.suffix)
        ports = int(suffix[1]) if suffix and suffix[1] else None
        frequency, matrices, starts = _read_version_1(lines, ports, options)
        reading.impedance = options.impedance
    _refuse_cut_number(text)
    reading.ports = ports = matrices.shape[1]
    places = [(0, 0), (1, 0), (0, 1), (1, 1)] if ports == 2 else product(range(ports), repeat=2)
    reading.add(frequency, [("", parameter_name(i + 1, j + 1), matrices[:, i, j]) for i, j in places], starts)
    if options.matrix != "s":
        reading.notes.append(f"{options.matrix.upper()}-parameters were converted to S-parameters.")
    return reading


@lru_cache(maxsize=64)
def _parse_options(line: str) -> _Options | None:
    """None for prose."""
    words = line[1:].lower().replace(";", " ").rstrip(", ").split()
    if not all(map(_OPTION_WORD.fullmatch, words)):
        return None
    found = {}
    for word in words:
        if word in HERTZ:
            found["unit"] = word
        elif word in ("db", "ma", "ri"):
            found["notation"] = word
        elif word in ("s", "y", "z", "g", "h"):
            found["matrix"] = word
        elif ohms := parse_number(word.lstrip("r")):
            found.setdefault("impedance", ohms)
    return _Options(**found)


def _find_options(lines: list[str]) -> _Options:
    """The fullest of the lines that can be the option line."""
    marked = [line for line in lines if line[:1] == "#"]
    for line in sorted(marked, key=lambda line: -min(len(line[1:].split()), 3)):
        # A bare "#" means the defaults, but beside a faulty option line it may be an empty comment.
        if (options := _parse_options(line)) and (line != "#" or len(marked) == 1):
            return options
    raise InputError(
        "It has no option line, such as '# Hz S RI R 50', to give the unit and notation of its numbers."
    )


def _data_rows(lines: list[str], start: int, stop: int) -> tuple[list[str], np.ndarray]:
    while start < stop and not lines[stop - 1]:
        stop -= 1
    rows, numbers = lines[start:stop], np.arange(start + 1, stop + 1)
    text = "\n".join(rows)
    if "#" in text or "[" in text or not all(rows):
        kept = [row[:1] not in "#[" for row in rows]
        rows, numbers = list(compress(rows, kept)), numbers[kept]
        text = "\n".join(rows)
    if not rows:
        raise InputError("It has a header but no rows of numbers.")
    if "," not in text and ";" not in text:
        return rows, numbers
    text = text.replace(";", " ")
    decimal_comma = "." not in text and re.search(r"\d,\d[^\n]{0,99}[ \t]", text)
    return text.replace(",", "." if decimal_comma else " ").split("\n"), numbers


def _parse_rows(rows: list[str], numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All values in a run, and how many each row gave."""
    if not any(map(str.strip, rows)):
        raise InputError("It has a header but no rows of numbers.")
    with suppress(ValueError):
        table = np.loadtxt(rows, comments=None, ndmin=2)
        if len(table) == len(rows):
            return table.ravel(), np.full(len(table), table.shape[1])
    values = []
    for at in range(0, len(rows), _ROWS_AT_ONCE):
        cells = " ".join(rows[at : at + _ROWS_AT_ONCE]).split()
        try:
            values.append(np.fromiter(map(float, cells), float, len(cells)))
        except ValueError:
            own = range(at, min(at + _ROWS_AT_ONCE, len(rows)))
            values.append([_parse_cell(cell, numbers[row]) for row in own for cell in rows[row].split()])
    return np.concatenate(values), _count_cells(rows)


def _count_cells(rows: list[str]) -> np.ndarray:
    return np.fromiter(map(len, map(str.split, rows)), np.intp, len(rows))


def _parse_cell(cell: str, line: int) -> float:
    number = np.nan if is_missing(cell) else parse_number(cell)
    if number is None:
        raise InputError(f"Line {line}: {cell[:40]!r} is not a number.")
    return number


def _read_version_1(
    lines: list[str], ports: int | None, options: _Options
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    option_line = next(at for at, line in enumerate(lines) if line[:1] == "#")
    below = range(option_line, len(lines))
    first = next((at for at in below if _starts_with_number(lines[at])), len(lines))
    rows, numbers = _data_rows(lines, first, len(lines))
    values, counts = _parse_rows(rows, numbers)
    numbers, counts = numbers[counts > 0], counts[counts > 0]
    # A point starts with its frequency, so only its first row has an odd count.
    starts = np.flatnonzero((counts % 2 == 1) | (np.arange(len(counts)) == 0))
    sizes = np.add.reduceat(counts, starts)
    ports = _checked_ports(ports or round(np.sqrt(sizes[0] // 2)))
    size = 1 + 2 * ports**2
    points = int(np.argmax(sizes != size)) if (sizes != size).any() else len(sizes)
    if points < len(sizes):
        is_noise = ports == 2 and points > 0 and (sizes[points:] == _NOISE_COLUMNS).all()
        if not (is_noise and values[points * size] <= values[(points - 1) * size]):
            raise InputError(
                f"Line {numbers[starts[points]]} starts a point of {sizes[points]} numbers, but a "
                f"{ports}-port file has {size}. The file is cut short or damaged, or its suffix is wrong."
            )
    table = values[: points * size].reshape(points, size)
    # Scalar instruments fill the angles with zeros.
    is_scalar = (
        options.notation != "ri"
        and points > 1
        and not table[:, 2::2].any()
        and (options.notation == "db" or (table >= 0).all())
    )
    matrices = combine(options.notation, table[:, 1::2], None if is_scalar else table[:, 2::2]).reshape(
        points, ports, ports
    )
    if ports == 2:
        matrices = matrices.transpose(0, 2, 1)
    if options.matrix != "s":
        matrices = _to_scattering(matrices, options.matrix)
    return table[:, 0] * HERTZ[options.unit], matrices, numbers[starts].tolist()


def _starts_with_number(line: str) -> bool:
    """Below the option line, only a row of column titles may come before the numbers."""
    return line[:1] in _NUMBER_STARTS or (
        line[:1] != "#" and sum(parse_number(cell) is not None for cell in line.split()) > 1
    )


def _checked_ports(ports: int) -> int:
    if not 1 <= ports <= MAX_PORTS:
        raise InputError(f"It claims {ports} ports; 1 to {MAX_PORTS} can be read.")
    return ports


def _to_scattering(normalised: np.ndarray, matrix: str) -> np.ndarray:
    from skrf import network

    try:
        return getattr(network, f"{matrix}2s")(normalised, 1)
    except ValueError, IndexError, np.linalg.LinAlgError:
        raise InputError(f"Its {matrix.upper()}-parameters cannot be converted to S-parameters.") from None


def _read_version_2(
    lines: list[str], keywords: dict[str, str], options: _Options, reading: Reading
) -> tuple[np.ndarray, np.ndarray]:
    from skrf.io.touchstone import Touchstone

    declared = keywords.get("number of ports", "")
    start = next((at for at, line in enumerate(lines) if line.lower() == "[network data]"), None)
    if start is None or not re.fullmatch(r"[0-9]{1,9}", declared):
        raise InputError("It lacks [Number of Ports] or [Network Data], which Touchstone 2 requires.")
    ports = _checked_ports(int(declared))
    stop = next((at for at in range(start + 1, len(lines)) if lines[at][:1] == "["), len(lines))
    rows, numbers = _data_rows(lines, start, stop)
    count = int(_count_cells(rows).sum())
    layout = keywords.get("matrix format", "full")
    size = 1 + (2 * ports**2 if layout == "full" else ports * (ports + 1))
    promised = keywords.get("number of frequencies", str(count // size))
    if count % size or parse_number(promised) != count // size:
        raise InputError(
            f"It should hold {promised} points of {size} numbers, but has {count} numbers. "
            "The file is cut short or damaged."
        )
    reference = re.search(r"\[reference\]([^[#]*)", " ".join(lines[:start]).lower())
    # A triangle has no order, and scikit-rf would transpose the half that it has not filled.
    order = keywords.get("two-port data order", "21_12") if layout == "full" else "12_21"
    clean = [
        "[Version] 2.0",
        f"# {options.unit} {options.matrix} {options.notation} R {options.impedance}",
        f"[Number of Ports] {ports}",
        f"[Two-Port Data Order] {order}" if ports == 2 else "",
        f"[Reference] {reference[1].replace(',', '.')}" if reference else "",
        f"[Matrix Format] {layout}",
        "[Network Data]",
        *rows,
    ]
    if reference and len(reference[1].split()) != ports:
        raise InputError(f"Its [Reference] should list {ports} impedances.")
    stream = io.StringIO("\n".join(filter(None, clean)))
    stream.name = "sweep.ts"
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = Touchstone(stream)
    except (ValueError, IndexError, TypeError, np.linalg.LinAlgError) as error:
        _parse_rows(rows, numbers)  # names the line of a word
        raise InputError(f"Its Touchstone 2 keywords cannot be followed: {error}.") from None
    if len(parsed.f) != count // size:
        raise InputError("Each frequency should start a new line, with its first values beside it.")
    impedances = np.unique(np.real(np.asarray(parsed.z0)))
    reading.impedance = float(impedances[0]) if len(impedances) == 1 else None
    if modes := keywords.get("mixed-mode order"):
        reading.notes.append(f"The ports are the mixed modes {modes.upper()}, numbered in that order.")
    return parsed.get_sparameter_arrays()


def _refuse_cut_number(text: str) -> None:
    """A file that ends inside its last number shows it, where the numbers above have a fixed width."""
    if not text[-1:].strip():
        return
    rows = [line.split() for line in text[-4000:].split("\n")[1:]]
    ends = [row[-1].partition(".")[2] for row in rows if row and len(row) == len(rows[-1]) and "!" not in row]
    if len(ends) > 5 and len({len(end) for end in ends[:-1]}) == 1 and len(ends[-1]) < len(ends[0]):
        raise InputError("It ends in the middle of a number, so it is cut short.")
