"""Excel and OpenDocument sheets, as tab-separated text, so that one parser serves both."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from ...base.errors import InputError
from ..limits import most_unpacked, refuse_oversize
from .merges import Merge, fill_merges, open_document_merges
from .source import HEAD_BYTES, MAX_TEXT_BYTES
from .xlsx import refuse_huge_sheets

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_WORKBOOK_CELLS = 30_000_000
_LARGEST_PEEKED_BYTES = 5_000_000
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, RuntimeError, ValueError, OSError)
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
    with _opened(Path(path)) as (book, _):
        return book.sheet_names


def workbook_head(path: Path | str) -> str:
    """Like `read_head`, with tabs between cells. Peeking costs a whole read, so large workbooks give ""."""
    try:
        status = Path(path).stat()
        small = status.st_size <= _LARGEST_PEEKED_BYTES and holds_workbook(path)
        return _head(Path(path), (status.st_size, status.st_mtime_ns)) if small else ""
    except OSError:
        return ""


@lru_cache(maxsize=32)
def _head(path: Path, _stamp: tuple[int, int]) -> str:
    """Remembered, since each kind of data asks for it."""
    try:
        return workbook_text(path, None)[0][:HEAD_BYTES]
    except InputError:
        return ""


def workbook_text(path: Path | str, sheet: str | None) -> tuple[str, int, str]:
    """The named sheet, or else the visible one with the most cells, with its first row's number and its name."""
    with _opened(Path(path)) as (book, merges):
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"There is no sheet {sheet!r}. The sheets are: {', '.join(book.sheet_names)}.")
        visible = [each.name for each in book.sheets_metadata if each.visible == type(each.visible).Visible]
        names = [sheet] if sheet else visible or book.sheet_names
        if not names:
            raise InputError("The workbook has no sheets.")
        sheets = (book.get_sheet_by_name(name, load_merged_cells=merges is None) for name in names)
        chosen = max(sheets, key=lambda found: found.height * found.width)
        refuse_oversize(chosen.height, chosen.width, most=MAX_WORKBOOK_CELLS)
        rows, start = chosen.to_python(), chosen.start or (0, 0)
        fill_merges(rows, chosen.merged_cell_ranges if merges is None else merges.get(chosen.name, []), start)
        lines = ("\t".join(map(_cell_text, row)) if row.count("") < len(row) else "" for row in rows)
        return "\n".join(lines), start[0] + 1, chosen.name


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, list[Merge]] | None]]:
    """The workbook and, if it is an OpenDocument one, its merged cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        merges = None
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
                if size > most_unpacked(path, MAX_TEXT_BYTES):
                    raise InputError(
                        f"It unpacks to {size / 1e9:.1f} GB, which is past the limit. Save it as CSV."
                    )
                refuse_huge_sheets(archive, MAX_WORKBOOK_CELLS, MAX_TEXT_BYTES)
                if "content.xml" in archive.namelist():
                    merges = open_document_merges(archive, MAX_WORKBOOK_CELLS)
        with CalamineWorkbook.from_path(path) as book:
            yield book, merges
    except InputError:
        raise
    except (CalamineError, *_ARCHIVE_ERRORS) as error:
        raise InputError(f"The workbook is damaged, too large or has a password ({error}).") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    text = str(cell)
    if '"' in text or not text.isprintable():
        return '"' + " ".join(text.split()).replace('"', '""') + '"'
    return text
