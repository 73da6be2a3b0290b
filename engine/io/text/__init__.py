"""The one reader of text tables and sheets. Every refusal is an `InputError` that names the line.

Messages do not name the file: the caller lists them beside its path.

Text
    read_text(path) -> str        The whole file, unpacked if gzip, with "\\n" line ends.
    read_head(path) -> str        Its first few kB, for recognising a format; "" if binary or unreadable.
    is_workbook(path) -> bool     Whether it is named like an Excel or OpenDocument file.
    holds_workbook(path) -> bool  Whether it is one, by its first bytes.
    table_head(path) -> str       The head of either a workbook or a text file.
    rough_cells(line)             A line of a head, cut at any separator.
    parse_number(text) -> float | None
                                  One value with either decimal mark; None if it is no number (or is NA).
                                  A lone mark is a decimal mark unless `decimal=` names the other.

Tables of numbers
    read_grid(path, **options) -> Grid                  Delimited text or a workbook (pick with `sheet=`).
    parse_grid(text_or_lines, first_line=1, **options)  The same for text in hand, such as part of a file.

    separator=    ",", ";", "\\t", "|" or " " (runs of white space). Found if not given.
    decimal=      "." or ",". Found if not given.
    header=       True: there is a header row, even if it holds numbers. False: there is none.
                  Not given: rows with words above columns of numbers are headers, so a row such as
                  "name,400,402" or ",400,402" stays row 0 of the body.
    min_columns=  2 settles that "12,5" is two columns.
    ragged=       True pads short rows with NaN instead of refusing them.
    text_rows=    True moves rows of words out of the body, into `grid.text_rows`, instead of refusing them.
    strict=       False takes a column that is mostly like "20 dB" or "<0.1" for text, instead of refusing it.

    grid.values         Rows x columns of floats; NaN for blanks, NA spellings and text columns.
                        Refuses if a column of numbers holds a stray word.
    grid.numbers(cols)  Only those columns, refusing any word in them. Use it if other columns may hold ids.
    grid.text_columns   The columns that mostly hold words; `grid.number_columns` are all the others.
    grid.text_notes(cols)   A note for each text column that is passed over.
    grid.column(i), grid.row(i)     The cells as written ("007" stays "007").
    grid.names          One name a column, "" where there is none; `grid.find("time", "t")` gives an index.
    grid.headers        All header rows (names, units), each as wide as the grid; empty if there are none.
    grid.preamble, grid.trailer     The lines above the headers and below the body, without empty ones.
    grid.lines          Each row's line number in the file.
    grid.shape, grid.separator, grid.decimal, grid.sheet, grid.corner

Sheets of text, such as labels and events
    read_sheet(path, expect=("file", "label")) -> Sheet     `expect` helps to find the header under titles.
    parse_sheet(text_or_lines, ...) -> Sheet                With `header=False`, every line is a row.

    sheet.columns, sheet.rows, sheet.lines, sheet.preamble, sheet.column(i)
    sheet.find(*names) -> int | None    The column with the first of these names that is present,
                                        whatever its case, spaces and punctuation.
    sheet.numbers(i)                    A column as floats, with either decimal mark.
"""

from .grid import Grid, parse_grid, read_grid
from .head import rough_cells, table_head
from .numbers import is_missing, parse_number
from .sheet import Sheet, parse_sheet, read_sheet
from .source import read_head, read_text
from .workbook import holds_workbook, is_workbook, sheet_names

__all__ = [
    "Grid",
    "Sheet",
    "holds_workbook",
    "is_missing",
    "is_workbook",
    "parse_grid",
    "parse_number",
    "parse_sheet",
    "read_grid",
    "read_head",
    "read_sheet",
    "read_text",
    "rough_cells",
    "sheet_names",
    "table_head",
]
