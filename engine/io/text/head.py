"""A quick look at the start of a file, for telling which kind of data it holds."""

import re
from pathlib import Path

from ..columns import narrowed
from .source import read_head
from .workbook import workbook_head

_SEPARATOR = re.compile(r"[,;\t|]")


def table_head(path: Path) -> str:
    return narrowed(workbook_head(path)) or read_head(path)


def rough_cells(line: str) -> list[str]:
    """Cut at every separator, or else at spaces, before the file's own separator is known."""
    cells = _SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split() or [""]
    return [cell.strip(" \"'") for cell in cells]
