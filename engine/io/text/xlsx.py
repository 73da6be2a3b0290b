"""Refusing a small xlsx file that would take gigabytes, which calamine allocates before it can be asked."""

import re
import zipfile

from ...base.errors import InputError
from ..limits import refuse_oversize

_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_SHARED_TEXT = re.compile(rb't="s"[^>]*><v>(\d{1,9})<')
_SMALLEST_CELL = 20  # bytes of XML


def refuse_huge_sheets(archive: zipfile.ZipFile, most_cells: int, most_bytes: int) -> None:
    """By a stray cell far from the rest, or by long text that many cells share."""
    shared = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in archive.namelist() else b""
    lengths = dict(enumerate(map(len, shared.split(b"<si>")[1:])))
    longest = max(lengths.values(), default=0)
    for member in archive.infolist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            continue
        with archive.open(member) as sheet:
            stated = _DIMENSION.search(sheet.read(4096))
        # The stated size counts cells that are only formatted.
        if stated and _column_number(stated[1]) * int(stated[2]) > most_cells:
            height = width = 0
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                height, width = max(height, int(cell[2])), max(width, _column_number(cell[1]))
            refuse_oversize(height, width, most=most_cells)
        if longest * member.file_size // _SMALLEST_CELL > most_bytes:
            uses = _SHARED_TEXT.finditer(archive.read(member))
            if sum(lengths.get(int(use[1]), 0) for use in uses) > most_bytes:
                raise InputError(
                    f"Its cells hold more than {most_bytes / 1e9:g} GB of text, which is the limit."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
