"""Merged cells of a workbook, which hold their value in the first cell only."""

import zipfile
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..columns import LABEL_NAMES, SAMPLE_NAMES, find_column
from ..limits import refuse_oversize
from .numbers import parse_number

Merge = tuple[tuple[int, int], tuple[int, int]]  # row and column of its first cell, and of its last

_LONGEST_NAME = 200  # letters; a longer cell is a remark
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill_merges(rows: list[list[Any]], merges: Sequence[Merge], start: tuple[int, int]) -> None:
    """Repeat a class or an id for each row or column that it spans. `start` is where `rows` begin."""
    inside = [
        (top - start[0], left - start[1], bottom - start[0] + 1, right - start[1] + 1)
        for (top, left), (bottom, right) in merges
        if 0 <= top - start[0] < len(rows) and 0 <= left - start[1] < len(rows[0])
    ]
    wide = Counter(top for top, left, _, right in inside if right - left > 1 and rows[top][left] != "")
    spanned = {column for _, left, _, right in inside for column in range(left + 1, min(right, len(rows[0])))}
    # Cells are also merged only to make room, and then the columns that they cover hold nothing.
    in_use = {column for column in spanned if any(row[column] != "" for row in rows)}
    starts = {(top, left) for top, left, _, _ in inside}
    heading = {top for top, count in wide.items() if _heads_columns(rows[top], count)}
    # In a sample or a total, a merged cell stands for one column.
    heading -= {top for top in heading if _holds_data(rows[top], top, starts)}
    for top, left, bottom, right in inside:
        value, across = rows[top][left], in_use.intersection(range(left, right)) if top in heading else ()
        if len(str(value)) <= _LONGEST_NAME:
            for row in rows[top:bottom]:
                for column in (left, *across):
                    row[column] = value
    for top in heading:
        if _is_over_numbered_columns(rows, top, inside):
            rows[top] = [""] * len(rows[top])


def _is_over_numbered_columns(rows: list[list[Any]], top: int, merges: Sequence[tuple[int, ...]]) -> bool:
    """As "Day" is over 1, 3 and 7, beside a "label" that spans both rows. The lower row is then the header."""
    tall = [rows[top][left] for first, left, bottom, _ in merges if (first, bottom) == (top, top + 2)]
    return bool(tall and find_column(list(map(str, tall)), (*LABEL_NAMES, *SAMPLE_NAMES))) and all(
        cell in (*tall, "") or parse_number(str(cell)) is not None for cell in rows[top + 1]
    )


def _heads_columns(row: Sequence[Any], merges: int) -> bool:
    """A title, or "Operator" and a name, is merged across the table too."""
    filled = [str(cell) for cell in row if cell != ""]
    return merges > 1 or len(filled) > 2 or (len(filled) == 2 and bool(find_column(filled[:1], LABEL_NAMES)))


def _holds_data(row: Sequence[Any], top: int, merged: set[tuple[int, int]]) -> bool:
    """Whether it has fractions, or mostly numbers, outside its merged cells."""
    cells = (parse_number(str(cell)) for at, cell in enumerate(row) if (top, at) not in merged)
    numbers = [number for number in cells if number is not None]
    return any(number % 1 for number in numbers) or 2 * len(numbers) >= len(row)


def open_document_merges(archive: zipfile.ZipFile, most_cells: int) -> dict[str, list[Merge]]:
    """By sheet; calamine does not give them. One element may stand for millions of cells, so it counts those too."""
    from defusedxml.ElementTree import iterparse

    found: dict[str, list[Merge]] = {}
    merges: list[Merge] = []
    top = filled = 0
    with archive.open("content.xml") as content:
        for _, element in iterparse(content):
            if element.tag == _TABLE + "table":
                found[element.get(_TABLE + "name", "")], merges, top = merges, [], 0
            elif element.tag == _TABLE + "table-row":
                repeats, left = _number(element, "rows-repeated"), 0
                for cell in element:
                    height, width = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
                    if height * width > 1:
                        merges.append(((top, left), (top + height - 1, left + width - 1)))
                    left += (count := _number(cell, "columns-repeated"))
                    filled += repeats * count * bool(len(cell))
                refuse_oversize(filled, most=most_cells)
                top += repeats
                element.clear()
    return found


def _number(element: Any, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
