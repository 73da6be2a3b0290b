"""Writing tables as CSV, TSV or xlsx, so that text stays text."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.settings import Value
from ..data.inputs import noting_output
from ..data.table import Table
from ..store.files import replacing

_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
_FORMULA = re.compile(r"\s*[=+\-@]")
_HARMLESS = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]")


def write_table(table: Table, path: str | Path, monitor: Monitor | None = None) -> None:
    """The ending picks the format: .xlsx, .tsv, or else CSV. Raises `OutputError` rather than replace an input."""
    suffix = Path(path).suffix.casefold()
    rows = _watched(table, monitor or Monitor())
    with noting_output(Path(path), table.columns), replacing(path, "table", table.columns) as draft:
        if suffix == ".xlsx":
            _write_workbook(table.columns, rows, draft)
            return
        # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark, which other readers may dislike.
        known = [table.columns, table.text, *(table.rows if isinstance(table.rows, Sequence) else ())]
        plain = suffix == ".tsv" or all(
            cell.isascii() for row in known for cell in row if isinstance(cell, str)
        )
        with draft.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",", lineterminator="\n")
            writer.writerow(map(_inert, table.columns))
            writer.writerows(
                [cell if type(cell) is float and cell == cell else _inert(cell) for cell in row]
                for row in rows
            )


def _watched(table: Table, monitor: Monitor) -> Iterator[Sequence[Value]]:
    length = len(table.rows) if isinstance(table.rows, Sequence) else table.length
    every = max(1, 20_000 // max(len(table.columns), 1))
    for index, row in enumerate(table.rows):
        if index % every == 0:
            monitor.progress(index / length if length else 0, "Writing")
        yield row


def _inert(cell: Value) -> Value:
    """A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _write_workbook(columns: Sequence[str], rows: Iterator[Sequence[Value]], path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    too_large = InputError(
        f"Excel holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns at most. Save it as CSV."
    )
    if len(columns) > _SHEET_COLUMNS:
        raise too_large
    try:
        with Workbook(path, {"constant_memory": True}) as book:
            sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(columns) - 1, 18)
            for column, title in enumerate(columns):
                sheet.write_string(0, column, title, bold)
            for number, row in enumerate(rows, start=1):
                if number >= _SHEET_ROWS:
                    raise too_large
                for column, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(number, column, cell)
                    elif cell is not None and math.isfinite(cell):
                        sheet.write(number, column, cell)
    except FileCreateError as error:
        raise error.args[0] from None
