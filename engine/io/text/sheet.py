"""A small table of text with named columns, such as labels or events."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ..columns import FILE_NAMES, GROUP_NAMES, LABEL_NAMES, SAMPLE_NAMES, column_key, find_name
from .body import parse_column
from .lines import is_comment, is_marked_name, is_summary, load_text, split_lines, without_trailing_blanks
from .numbers import find_decimal, is_missing

MAX_SHEET_CELLS = 20_000_000
_TITLE_ROWS = 50
_MARKDOWN = re.compile(r"```|[-:]{3,}")  # the end of a code block, or the rule under a header
_USUAL_NAMES = {*LABEL_NAMES, *GROUP_NAMES, *SAMPLE_NAMES, *FILE_NAMES, "filename", "sampleid"}


@dataclass(frozen=True)
class Sheet:
    """Every row is as wide as `columns`, and cells have no spaces around them."""

    columns: list[str]
    rows: list[list[str]]
    lines: list[int]
    preamble: list[str]
    separator: str

    def find(self, *names: str) -> int | None:
        return find_name(self.columns, names)

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def numbers(self, index: int) -> np.ndarray:
        cells = self.column(index)
        evidence = ((line, cell) for line, row in zip(self.lines, self.rows, strict=True) for cell in row)
        has_marks = any("." in cell or "," in cell for cell in cells)
        numbers, word, _ = parse_column(cells, find_decimal(evidence, self.separator) if has_marks else ".")
        if word is not None:
            raise InputError(
                f"Line {self.lines[word]}, column {self.columns[index]!r}: {cells[word][:40]!r} is not a "
                "number like the others. Correct it, or leave the cell empty."
            )
        return numbers


def read_sheet(
    path: Path | str, *, expect: Sequence[str] = (), sheet: str | None = None, separator: str | None = None
) -> Sheet:
    text, first_line, _, separator = load_text(path, sheet, separator)
    return parse_sheet(text, expect=expect, first_line=first_line, separator=separator)


def parse_sheet(
    source: str | Iterable[str],
    *,
    expect: Sequence[str] = (),
    first_line: int = 1,
    separator: str | None = None,
    header: bool = True,
) -> Sheet:
    lines = split_lines(source, first_line, separator, numeric=False)
    filled = [index for index, row in enumerate(lines.rows) if not lines.is_empty(row)]
    if not filled:
        raise InputError("It is empty.")
    if len(filled) * max(row.count(lines.separator) + 1 for row in lines.rows) > MAX_SHEET_CELLS:
        raise InputError(f"The sheet has more than {MAX_SHEET_CELLS:,} cells, which is the limit.")
    table = [without_trailing_blanks(lines.cells(lines.rows[index])) for index in filled]
    if not header:
        width = max(map(len, table))
        padded = [cells + [""] * (width - len(cells)) for cells in table]
        return Sheet([""] * width, padded, lines.numbers[filled].tolist(), [], lines.separator)
    top = _header_position(table, expect)
    while (
        len(table) > top + 1
        and is_summary(table[-1])
        and sum(map(bool, table[-1])) < sum(map(bool, table[-2]))
    ):
        del table[-1], filled[-1]
    columns = [table[top][0].lstrip("#").strip(), *table[top][1:]]
    # Notes beside the table have no name above them, but a spreadsheet pads the header to their width.
    width = lines.rows[filled[top]].count(lines.separator) + 1
    rows, numbers = [], []
    for index, cells in zip(filled[top + 1 :], table[top + 1 :], strict=True):
        if (
            all(map(is_missing, cells))
            or (cells == table[top] and width > 1)
            or _MARKDOWN.fullmatch("".join(cells))
            or (is_comment(cells[0]) and width > 1 and not is_marked_name(cells))
        ):
            continue
        if len(cells) > width:
            raise InputError(
                f"Line {lines.numbers[index]} has {len(cells)} cells, but the header has {width}. Name the "
                f"column of {cells[-1][:40]!r}, or put text that holds {lines.separator!r} in quotes."
            )
        rows.append(cells + [""] * (width - len(cells)))
        numbers.append(int(lines.numbers[index]))
    columns += [""] * (width - len(columns))
    used = [at for at in range(width) if columns[at] or any(row[at] for row in rows)]
    return Sheet(
        [columns[at] for at in used],
        [[row[at] for at in used] for row in rows],
        numbers,
        lines.prose(0, filled[top]),
        lines.separator,
    )


def _header_position(table: list[list[str]], expect: Sequence[str]) -> int:
    """The row with the most expected names; failing that, the first that is as full as the usual row."""
    wanted = set(map(column_key, expect))
    counts = [len(cells) - cells.count("") for cells in table]
    usual = Counter(reversed(counts)).most_common(1)[0][0]

    def merit(at: int) -> tuple[int, bool, bool]:
        cells = table[at] or [""]
        names = {column_key(cell) for cell in cells} if counts[at] >= min(2, usual) else set()
        # One usual name could be a value, such as the class "target"; two make a header.
        known = len(wanted & names) + (len(_USUAL_NAMES & names) > 1)
        full = counts[at] >= usual - (not cells[0] and len(cells) >= usual)
        return known, full and not cells[0].endswith(":"), not is_comment(cells[0])

    return max(range(min(len(table), _TITLE_ROWS)), key=merit)
