"""GenePattern's GCT tables (1.2 and 1.3) and the CLS files that label their samples."""

import re
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ...data.identity import unique_names
from ...io.limits import refuse_oversize
from ...io.text import parse_grid, parse_sheet, read_text
from ..matrix import RawTable, raw_table
from ..roles import likely_label

_HEAD = re.compile(
    r'\s*"?#1\.[23]\W*?\n\W*?(\d{1,12})\W+(\d{1,12})(?:[^\w\n]+(\d{1,9})[^\w\n]+(\d{1,9}))?[^\n]*\n'
)


def is_gct(head: str) -> bool:
    return _HEAD.match(head) is not None


def read_gct(path: Path) -> RawTable:
    text = read_text(path)
    head = _HEAD.match(text)
    if head is None:
        raise InputError("A GCT file starts with #1.2 or #1.3, and then its numbers of rows and columns.")
    features, samples = int(head[1]), int(head[2])
    leading, annotations = 1 + int(head[3] or 1), int(head[4] or 0)
    refuse_oversize(leading + samples, annotations + features)
    first_line = head[0].count("\n") + 1
    *top, body = text[head.end() :].lstrip("\n").split("\n", 1 + annotations)
    header = parse_sheet(top, first_line=first_line, header=False)
    grid = parse_grid(
        [top[0], *[""] * annotations, *body.split("\n")],
        first_line=first_line,
        separator=header.separator,
        header=True,
    )
    if grid.shape != (features, leading + samples) or len(header.columns) != grid.shape[1]:
        raise InputError(
            f"Its second line promises {features:,} rows of {samples:,} samples, but it holds "
            f"{grid.shape[0]:,} rows of {grid.shape[1] - leading:,}. If complete, correct that line."
        )
    headings = unique_names(["sample", *(row[0] for row in header.rows[1:])], "row")
    text_rows = {heading: row[leading:] for heading, row in zip(headings, header.rows, strict=True)}
    values = grid.numbers(range(leading, leading + samples)).T
    table = raw_table("GCT", "columns", text_rows, grid.column(0), values)
    return replace(table, label=likely_label(text_rows, any_will_do=False))


def read_cls(path: Path) -> tuple[list[str], list[str]]:
    """Each sample's class, in the table's order, and notes for the user."""
    lines = [line.strip() for line in read_text(path).split("\n") if line.strip()]
    if lines and lines[0].lower().startswith("#numeric"):
        raise InputError(f"{path.name} holds a continuous value for each sample, not classes.")
    counts = re.match(r"(\d{1,12})\s+\d", lines[0]) if lines else None
    if counts is None:
        raise InputError(
            f"{path.name} should start with the numbers of samples and classes, such as '38 2 1'."
        )
    named = len(lines) > 1 and lines[1].startswith("#")
    classes = lines[1][1:].split() if named else []
    codes = " ".join(lines[2 if named else 1 :]).split()
    if len(codes) != int(counts[1]):
        raise InputError(f"{path.name} promises {counts[1]} labels but holds {len(codes)}.")
    met = list(dict.fromkeys(codes))
    if not classes or set(met) <= set(classes):
        return codes, []
    for first in (0, 1):
        by_number = {str(number): name for number, name in enumerate(classes, first)}
        if set(met) <= set(by_number):
            # GenePattern numbers the names; GSEA gives them out in the order that the codes are met.
            key = ", ".join(f"{code} is {name}" for code, name in by_number.items())
            notes = [] if met == list(by_number)[: len(met)] else [f"In {path.name}, {key}."]
            return [by_number[code] for code in codes], notes
    if len(met) != len(classes):
        raise InputError(f"{path.name} names {len(classes)} classes but uses {len(met)} different labels.")
    return [classes[met.index(code)] for code in codes], []


def with_cls(table: RawTable, path: Path) -> RawTable:
    labels, notes = read_cls(path)
    samples = len(table.cells(0))
    if len(labels) != samples:
        raise InputError(f"{path.name} has {len(labels)} labels, but the table has {samples} samples.")
    name = unique_names([*table.names, "label"], "column")[-1]
    added = len(table.names)
    return replace(
        table,
        names=[*table.names, name],
        text_columns=[*table.text_columns, added],
        cells=lambda column: labels if column == added else table.cells(column),
        label=name,
        notes=[*table.notes, *notes],
    )
