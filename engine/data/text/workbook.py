"""Excel and OpenDocument sheets, as tab-separated text, so that one parser serves both."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from .source import HEAD_BYTES, MAX_TEXT_BYTES

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_WORKBOOK_CELLS = 30_000_000
_LARGEST_PEEKED_BYTES = 5_000_000
_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(path: Path | str) -> bool:
    return Path(path).suffix.lower() in WORKBOOK_SUFFIXES


def holds_workbook(path: Path | str) -> bool:
    """Instruments give plain text the suffix .xls, and people rename a workbook to .csv."""
    if Path(path).suffix.lower() not in (*WORKBOOK_SUFFIXES, ".csv") or not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(4) in _MAGIC


def sheet_names(path: Path | str) -> list[str]:
    if not holds_workbook(path):
        return []
    with _opened(Path(path)) as book:
        return book.sheet_names


def workbook_head(path: Path | str) -> str:
    """Like `read_head`, with tabs between cells. Peeking costs a whole read, so large workbooks give ""."""
    try:
        small = holds_workbook(path) and Path(path).stat().st_size <= _LARGEST_PEEKED_BYTES
        return workbook_text(path, None)[0][:HEAD_BYTES] if small else ""
    except (InputError, OSError):
        return ""


def workbook_text(path: Path | str, sheet: str | None) -> tuple[str, int, str]:
    """The named sheet, or else the one with the most cells, with its first row's number and its name."""
    with _opened(Path(path)) as book:
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"There is no sheet {sheet!r}. The sheets are: {', '.join(book.sheet_names)}.")
        names = [sheet] if sheet else book.sheet_names
        if not names:
            raise InputError("The workbook has no sheets.")
        sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
        chosen = max(sheets, key=lambda found: found.height * found.width)
        if chosen.height * chosen.width > MAX_WORKBOOK_CELLS:
            raise InputError(f"The sheet has more than {MAX_WORKBOOK_CELLS:,} cells. Save it as CSV.")
        text = "\n".join("\t".join(map(_cell_text, row)) for row in _rows(chosen))
        return text, chosen.start[0] + 1 if chosen.start else 1, chosen.name


def _rows(sheet: Any) -> list[list[Any]]:
    """A cell that is merged downwards, such as a patient's id beside their rows, counts for each row."""
    rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_TEXT_BYTES:
                    raise InputError(f"It unpacks to more than {MAX_TEXT_BYTES / 1e9:g} GB. Save it as CSV.")
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError, OSError) as error:
        raise InputError(f"The workbook is damaged, too large or has a password ({error}).") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    text = str(cell)
    if '"' in text or not text.isprintable():
        return '"' + " ".join(text.split()).replace('"', '""') + '"'
    return text
