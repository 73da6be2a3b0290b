"""From the rows of a table's body to a matrix, by NumPy's parser wherever the cells are plain."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import repeat
from operator import contains

import numpy as np

from ...base.errors import InputError
from ..limits import refuse_oversize
from .layout import Layout
from .lines import HIDDEN_SEPARATOR, SPACES, Lines, is_comment, is_marked_name, without_trailing_blanks
from .numbers import MISSING, find_decimal, is_dressed_number, is_missing, looks_numeric, parse_number

_LARGE_CELLS = 3_000_000
_BLOCK_CELLS = 100_000
_MAX_CLASSES = 12
_NO_PLAIN_WORD = re.compile(r"\n(?:[^A-Za-z]|[iI][nN][fF])")


def plain_matrix(
    rows: Sequence[str], lines: Lines, columns: Sequence[int] | None = None
) -> np.ndarray | None:
    """The rows as numbers, if every cell is one that NumPy reads."""
    try:
        matrix = np.loadtxt(rows, delimiter=lines.delimiter, comments=None, usecols=columns, ndmin=2)
    except ValueError:
        return None
    return matrix if len(matrix) == len(rows) else None


def is_large(rows: int, width: int) -> bool:
    """Whether the compiled scanner repays the time that it takes to load."""
    refuse_oversize(rows, width)
    return rows * width >= _LARGE_CELLS


def scanned_matrix(
    rows: Sequence[str], separator: str, width: int, skipped: Collection[int], decimal: str
) -> np.ndarray | None:
    """The rows as numbers, if all are `width` wide and plain outside the skipped columns."""
    from .scanner import scan

    if separator == SPACES or not separator.isascii():
        return None
    mark = ord(HIDDEN_SEPARATOR if decimal == separator else decimal)
    mask = np.zeros(width, dtype=bool)
    mask[list(skipped)] = True
    matrix = np.empty((len(rows), width))
    step = max(1, _BLOCK_CELLS // width)
    for first in range(0, len(rows), step):
        text = np.frombuffer("\n".join([*rows[first : first + step], ""]).encode(errors="replace"), np.uint8)
        if not scan(text, ord(separator), mark, mask, matrix[first : first + step]):
            return None
    return matrix


def even_rows(lines: Lines, layout: Layout, ragged: bool) -> Lines:
    """The body without its empty rows and comments, and with every row as wide as the table."""
    separator = "\t" if lines.separator == SPACES else lines.separator
    width, rows, kept = layout.width, [], []
    for index in range(layout.start, layout.stop):
        row = lines.rows[index]
        if lines.is_empty(row):
            continue
        if lines.separator == SPACES:
            row = "\t".join(row.split()).replace(HIDDEN_SEPARATOR, " ")
        count = row.count(separator) + 1
        if is_comment(row) and not (
            0 in layout.wordy and count >= width and is_marked_name(row.split(separator))
        ):
            continue
        if count > width:
            row, *extra = row.rsplit(separator, count - width)
            if extra := without_trailing_blanks([cell.strip() for cell in extra]):
                raise _uneven(lines, index, width + len(extra), width)
        elif count < width:
            if count <= layout.numeric[-1] and not ragged:
                raise _uneven(lines, index, count, width)
            row += separator * (width - count)
        rows.append(row)
        kept.append(index)
    if not rows:
        raise InputError("It holds no table of numbers.")
    return Lines(rows, lines.numbers[kept], separator)


def _uneven(lines: Lines, index: int, count: int, width: int) -> InputError:
    text = lines.reveal(lines.rows[index]).strip()
    shown = text if len(text) <= 40 else text[:40] + "…"
    fix = (
        "Complete or delete that line." if count < width else "Remove the extra cells, or put text in quotes."
    )
    cells = "1 cell" if count == 1 else f"{count} cells"
    return InputError(
        f"Line {lines.numbers[index]} ({shown!r}) has {cells}, but the table has {width}. {fix}"
    )


def without_text_rows(body: Lines, layout: Layout) -> tuple[Lines, dict[int, list[str]]]:
    """Take out the rows that have words in place of all their numbers, and give them by line."""
    found = {}
    from_end = layout.width - layout.numeric[-1]
    for at, row in enumerate(body.rows):
        if parse_number(row.rsplit(body.separator, from_end)[-from_end]) is None:
            cells = body.cells(row)
            judged = [cells[column] for column in layout.numeric if not is_missing(cells[column])]
            if len(judged) > 1 and not any(map(looks_numeric, judged)):
                found[at] = cells
    kept = [at for at in range(len(body.rows)) if at not in found]
    rest = Lines([body.rows[at] for at in kept], body.numbers[kept], body.separator)
    return rest, {int(body.numbers[at]): cells for at, cells in found.items()}


def body_decimal(body: Lines, wordy: Sequence[int]) -> str:
    comma = HIDDEN_SEPARATOR if body.separator == "," else ","
    marks = re.compile(rf"[.{comma}{HIDDEN_SEPARATOR}]\d")
    if body.separator != ";" and not any(map(contains, body.rows, repeat(comma))):
        return "."

    def cells() -> Iterator[tuple[int, str]]:
        for line, row in zip(body.numbers, body.rows, strict=True):
            if marks.search(row):
                yield from ((line, cell) for at, cell in enumerate(body.cells(row)) if at not in wordy)

    return find_decimal(cells(), body.separator)


def parse_body(body: Lines, width: int, wordy: Sequence[int], decimal: str) -> tuple[np.ndarray, set[int]]:
    """The matrix, and the columns that may hold words. Those are left for the caller to fill."""
    matrix = np.full((len(body.rows), width), np.nan)
    unread, large = set(wordy), is_large(len(body.rows), width)
    step = max(1, _BLOCK_CELLS // width)
    columns: list[int] = []
    for first in range(0, len(body.rows), step):
        if len(columns) + len(unread) != width:
            columns = [column for column in range(width) if column not in unread]
        if not columns:
            break
        rows = body.rows[first : first + step]
        if large and (block := scanned_matrix(rows, body.separator, width, unread, decimal)) is not None:
            matrix[first : first + step] = block
            continue
        pointed = _with_points(rows, body.separator) if decimal == "," else rows
        block = plain_matrix(pointed, body, columns)
        if block is None:
            block = plain_matrix(_with_nan(pointed, body.separator), body, columns)
        if block is None:
            block = _cell_by_cell(rows, body, columns, decimal, unread)
        together = columns[-1] - columns[0] + 1 == len(columns)
        matrix[first : first + step, slice(columns[0], columns[-1] + 1) if together else columns] = block
    return matrix, unread


def parse_column(
    cells: Sequence[str], decimal: str, strict: bool = True
) -> tuple[np.ndarray, int | None, bool]:
    """A column's numbers, the row of its first word if it has any, and whether it is a column of text."""
    if cells and not is_missing(cells[0]) and not _NO_PLAIN_WORD.search("\n".join(["", *cells])):
        return np.full(len(cells), np.nan), 0, True
    counts = Counter(cells)
    filled = {cell: parse_number(cell, decimal) for cell in counts if not is_missing(cell)}
    words = [cell for cell, number in filled.items() if number is None]
    is_text = _is_text(counts, filled, words, strict)
    numbers = np.full(len(cells), np.nan) if is_text else np.array(list(map(filled.get, cells)), dtype=float)
    return numbers, cells.index(words[0]) if words else None, is_text


def _is_text(counts: Counter[str], filled: dict[str, float | None], words: list[str], strict: bool) -> bool:
    """A number with the wrong decimal mark, or if `strict` with a unit, is a fault and no sign of a text column."""
    # A few values that repeat, such as "10 Hz" and "12 Hz", are classes.
    are_classes = not strict or len(words) <= min(_MAX_CLASSES, sum(map(counts.__getitem__, words)) // 2)
    names = [
        cell for cell in words if parse_number(cell) is None and (are_classes or not is_dressed_number(cell))
    ]
    # One word, such as "overload", may stand in for most of a column's measurements.
    fractions = sum(bool(number and number % 1) for number in filled.values())
    mostly_names = 2 * sum(map(counts.__getitem__, names)) > sum(map(counts.__getitem__, filled))
    return mostly_names and (not strict or fractions <= 2 * len(names))


def _with_points(rows: list[str], separator: str) -> list[str]:
    """Points become a letter, so that NumPy refuses 1.234 instead of reading it as a fraction."""
    comma = HIDDEN_SEPARATOR if separator == "," else ","
    return [row.replace(".", "x").replace(comma, ".") for row in rows]


def _with_nan(rows: list[str], separator: str) -> list[str]:
    spellings = "|".join(map(re.escape, sorted(MISSING - {""}, key=len, reverse=True)))
    edge = re.escape(separator)
    gap = re.compile(rf"{edge}(?!-?\d) *(?i:{spellings})? *(?={edge}|$)")
    return [gap.sub(separator + "nan", separator + row)[1:] for row in rows]


def _cell_by_cell(
    rows: list[str], body: Lines, columns: list[int], decimal: str, unread: set[int]
) -> np.ndarray:
    block = np.empty((len(rows), len(columns)))
    for at, row in enumerate(rows):
        cells = body.cells(row)
        numbers = [parse_number(cells[column], decimal) for column in columns]
        block[at] = numbers
        unread.update(
            column
            for column, number in zip(columns, numbers, strict=True)
            if number is None and not is_missing(cells[column])
        )
    return block
