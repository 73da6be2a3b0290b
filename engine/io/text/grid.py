"""A table of numbers, with its headers, its text columns and the lines around it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ..columns import find_name, narrowed
from .bare import bare_column
from .body import (
    body_decimal,
    even_rows,
    is_large,
    parse_body,
    parse_column,
    plain_matrix,
    scanned_matrix,
    without_text_rows,
)
from .layout import find_layout, is_one_decimal_column
from .lines import SPACES, Lines, load_text, split_lines
from .numbers import is_dressed_number, may_be_negative, parse_number

_SPLIT_WHOLE_ROWS_FROM = 8  # columns wanted


@dataclass(frozen=True, eq=False)
class Grid:
    preamble: list[str]
    headers: list[list[str]]
    trailer: list[str]
    separator: str
    decimal: str
    _body: Lines = field(repr=False)
    _matrix: np.ndarray = field(repr=False)
    _places: Sequence[int] = field(repr=False)  # each column's place in a row, where empty ones count too
    text_columns: tuple[int, ...] = ()
    text_rows: dict[int, list[str]] = field(default_factory=dict)  # by line
    _first_words: dict[int, int] = field(default_factory=dict, repr=False)  # column: row
    sheet: str | None = None  # of a workbook
    corner: str = ""  # the table's first cell as written, with any comment mark

    @property
    def shape(self) -> tuple[int, int]:
        return self._matrix.shape[0], self._matrix.shape[1]

    @property
    def lines(self) -> np.ndarray:
        return self._body.numbers

    @cached_property
    def names(self) -> list[str]:
        """The header row that tells the columns apart best; of equals, the one nearest the body."""
        if not self.headers:
            return [""] * self.shape[1]
        return max(reversed(self.headers), key=lambda cells: (-cells[1:].count(""), len(set(cells))))

    @property
    def number_columns(self) -> list[int]:
        text = set(self.text_columns)
        return [column for column in range(self.shape[1]) if column not in text]

    @property
    def values(self) -> np.ndarray:
        self._refuse_words(self._first_words.keys() - set(self.text_columns))
        return self._matrix

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        self._refuse_words(self._first_words.keys() & set(columns))
        return self._matrix.take(np.asarray(columns, dtype=np.intp), axis=1)

    def has_words(self, column: int) -> bool:
        return column in self._first_words

    def text_notes(self, columns: Iterable[int]) -> list[str]:
        """What to tell the user of the text columns among these, which a reader of signals passes over."""
        return [
            f"The column {self.names[at] or at + 1!r} holds text, and is passed over."
            for at in columns
            if at in self.text_columns
        ]

    def find(self, *names: str) -> int | None:
        return find_name(self.names, names)

    def row(self, index: int) -> list[str]:
        cells = self._body.cells(self._body.rows[index])
        return [cells[place] for place in self._places]

    def column(self, index: int) -> list[str]:
        return _cut_columns(self._body, [self._places[index]])[0]

    def _refuse_words(self, columns: set[int]) -> None:
        if not columns:
            return
        row, column = min((self._first_words[column], column) for column in columns)
        cell = self.row(row)[column]
        where = f"column {self.names[column]!r}" if self.names[column] else f"column {column + 1}"
        if parse_number(cell) is not None:
            problem = f"does not have the decimal mark of the other numbers ({self.decimal!r}). Use one mark."
        elif may_be_negative(cell):
            problem = "may or may not be negative. Write a negative number with a minus sign in front."
        elif is_dressed_number(cell):
            problem = "is not a number alone. Keep only numbers in this column, and any unit in its header."
        else:
            problem = "is not a number. Correct it, or leave the cell empty if the value is missing."
        raise InputError(f"Line {self.lines[row]}, {where}: {cell[:40]!r} {problem}")


def read_grid(
    path: Path | str, *, sheet: str | None = None, separator: str | None = None, **options: Any
) -> Grid:
    text, first_line, sheet, separator = load_text(path, sheet, separator)
    grid = parse_grid(text, first_line=first_line, separator=separator, **options)
    return grid if sheet is None else replace(grid, sheet=sheet)


def parse_grid(
    source: str | Iterable[str],
    *,
    first_line: int = 1,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    min_columns: int = 1,
    ragged: bool = False,
    text_rows: bool = False,
    strict: bool = True,
) -> Grid:
    if (
        isinstance(source, str)
        and not (header or separator or decimal == ",")
        and (column := bare_column(source)) is not None
    ):
        body = Lines(source.rstrip("\n"), np.arange(first_line, first_line + len(column)), SPACES)
        return Grid([], [], [], SPACES, ".", body, column, range(1), corner=source[: source.index("\n")])
    lines = split_lines(source, first_line, separator, numeric=True)
    layout = find_layout(lines, header)
    in_doubt = separator is None and min_columns < 2 and decimal != "."
    if in_doubt and is_one_decimal_column(lines, layout, decimal):
        lines = Lines(lines.rows, lines.numbers, "\t")
        layout = find_layout(lines, header)
    span = slice(layout.start, layout.stop)
    body = Lines(lines.rows[span], lines.numbers[span], lines.separator)
    large = is_large(len(body.rows), layout.width)
    framed = partial(
        Grid,
        lines.prose(0, layout.top),
        layout.headers,
        lines.prose(layout.stop, None),
        lines.separator,
        corner=narrowed(lines.cells(lines.rows[layout.top])[0]),
    )
    if not large and not layout.wordy and decimal != "," and lines.separator != ";":
        matrix = plain_matrix(body.rows, body)
        if matrix is not None and matrix.shape[1] == layout.width:
            return framed(".", body, matrix, range(layout.width))

    unread, word_rows = set(layout.wordy), {}
    decimal = decimal or body_decimal(body, layout.wordy)
    matrix = scanned_matrix(body.rows, body.separator, layout.width, unread, decimal) if large else None
    # A row without numbers may be an empty one or a comment, and the scanner keeps those.
    if matrix is None or np.isnan(matrix[np.isnan(matrix[:, layout.numeric[0]])]).all(axis=1).any():
        body = even_rows(lines, layout, ragged)
        if text_rows:
            body, word_rows = without_text_rows(body, layout)
        matrix, unread = parse_body(body, layout.width, layout.wordy, decimal)
    grid = framed(decimal, body, matrix, range(layout.width), text_rows=word_rows)
    return _without_empty_columns(_with_columns_read(grid, sorted(unread), strict))


def _with_columns_read(grid: Grid, columns: Sequence[int], strict: bool) -> Grid:
    """Go through the columns that may hold words, cell by cell."""
    text_columns, first_words = [], {}
    for column, cells in zip(columns, _cut_columns(grid._body, columns), strict=True):
        grid._matrix[:, column], first_word, is_text = parse_column(cells, grid.decimal, strict)
        if first_word is not None:
            first_words[column] = first_word
        if is_text:
            text_columns.append(column)
    return replace(grid, text_columns=tuple(text_columns), _first_words=first_words)


def _without_empty_columns(grid: Grid) -> Grid:
    """Those with neither a name nor a cell."""
    blank = np.flatnonzero(np.isnan(grid._matrix[0])).tolist()
    unnamed = [at for at in blank if not any(row[at] for row in grid.headers)]
    empty = {
        at for at, cells in zip(unnamed, _cut_columns(grid._body, unnamed), strict=True) if not any(cells)
    }
    if not empty:
        return grid
    places = [place for place in range(grid.shape[1]) if place not in empty]
    column_at = {place: column for column, place in enumerate(places)}
    return replace(
        grid,
        headers=[[cells[place] for place in places] for cells in grid.headers],
        _matrix=grid._matrix[:, places],
        _places=places,
        text_columns=tuple(column_at[place] for place in grid.text_columns),
        text_rows={line: [cells[place] for place in places] for line, cells in grid.text_rows.items()},
        _first_words={column_at[place]: row for place, row in grid._first_words.items()},
    )


def _cut_columns(body: Lines, places: Sequence[int]) -> list[list[str]]:
    """Some columns' cells, splitting no more of each row than they need."""
    if len(places) >= _SPLIT_WHOLE_ROWS_FROM or body.separator == SPACES:
        picked = ([cells[place] for place in places] for cells in map(body.cells, body.rows))
        return [list(column) for column in zip(*picked, strict=True)]
    width = body.rows[0].count(body.separator) + 1
    columns = []
    for place in places:
        if 2 * place < width:
            # Splitting copies the rest of a row, which may be long.
            cell = re.compile(f"(?:[^{(edge := re.escape(body.separator))}]*+{edge}){{{place}}}([^{edge}]*+)")
            cells = [match[1] if match else "" for match in map(cell.match, body.rows)]
        else:
            cells = [row.rsplit(body.separator, width - place)[1] for row in body.rows]
        columns.append(list(map(str.strip, body.reveal("\n".join(cells)).split("\n"))))
    return columns
