"""CSV, TSV and workbooks, with the samples in rows or in columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ...base.errors import InputError
from ...base.words import listed
from ...data.dataset import ReadOptions
from ...data.identity import unique_names
from ...data.labels import holds_classes
from ...io.columns import LABEL_NAMES, SAMPLE_NAMES, column_key, find_column
from ...io.text import Grid, parse_number, read_grid, sheet_names
from ..matrix import RawTable, numbered_features, raw_table
from ..orientation import FEATURE_HEADING, find_orientation
from ..settings import DECIMAL_MARKS, SEPARATORS, TableSettings

# Numbers that describe a gene, beside those that measure it.
_ABOUT_FEATURES = {"start", "end", "length", "chr", "chromosome", "position", "strand", "gweight", "basemean"}


def read_delimited(path: Path, options: ReadOptions, settings: TableSettings) -> RawTable:
    def read(header: bool) -> Grid:
        return read_grid(
            path,
            sheet=settings.sheet,
            separator=SEPARATORS.get(settings.separator or ""),
            decimal=DECIMAL_MARKS.get(settings.decimal or ""),
            header=header,
            min_columns=2,
            text_rows=True,
            strict=False,  # a table may well have a column of doses or prices, which is left out with a note
        )

    try:
        grid = read(header=True)
    except InputError as error:
        if settings.sheet or len(sheets := sheet_names(path)) < 2:
            raise
        raise InputError(
            f"{error} That is its largest sheet. Set sheet to one of: {listed(sheets)}."
        ) from None
    if _header_is_data(grid):
        grid = read(header=False)
    if not grid.number_columns:
        raise InputError("It has no columns of numbers.")
    format = "text table" if grid.sheet is None else "workbook"
    if (settings.samples_in or find_orientation(grid, options)) == "columns":
        table = _samples_in_columns(format, grid)
    else:
        table = _samples_in_rows(format, grid)
    table = replace(table, text_is_annotation=False)
    notes = list(table.notes)
    if grid.trailer:
        notes.append(f"What stands below the table was passed over, from {grid.trailer[0][:40]!r} on.")
    if grid.sheet is None:
        named = {"separator": (SEPARATORS, grid.separator), "decimal": (DECIMAL_MARKS, grid.decimal)}
        choices = {key: name for key, (names, mark) in named.items() for name in names if names[name] == mark}
        return replace(table, comments=grid.preamble, notes=notes, choices=choices)
    sheets = sheet_names(path)
    if len(sheets) > 1 and not settings.sheet:
        notes.append(f"Of the workbook's {len(sheets)} sheets, the largest was read: {grid.sheet!r}.")
    return replace(table, comments=grid.preamble, notes=notes, choices={"sheet": grid.sheet}, sheets=sheets)


def _samples_in_columns(format: str, grid: Grid) -> RawTable:
    described = [at for at in range(grid.shape[1]) if _describes_features(grid, at)]
    columns = sorted(set(range(grid.shape[1])) - set(described))
    if not columns:
        raise InputError("It has no columns of samples.")
    notes = []
    if described[1:]:
        names = [grid.names[at] or f"column {at + 1}" for at in described]
        notes.append(f"These columns describe the features and are no samples: {listed(names)}.")

    rows = [*grid.headers, *grid.text_rows.values()]
    text = _sample_text(
        [
            (next(filter(None, (cells[at] for at in described)), ""), [cells[at] for at in columns])
            for cells in rows
        ]
    )
    values = grid.numbers(columns).T
    features = _feature_names(grid, described) if described else numbered_features(grid.shape[0])
    numbered = set(values[:, 0].tolist())
    if FEATURE_HEADING.fullmatch(column_key(features[0])) and numbered == set(range(1, len(numbered) + 1)):
        # Under a row of classes, "gene,1,2,3" is a header and no measurement.
        features[0] = "sample" if len(numbered) == len(values) else "replicate"
    table = raw_table(format, "columns", text, features, values)

    def cells(column: int) -> list[str]:
        if column < len(text):
            return table.cells(column)
        row = grid.row(column - len(text))
        return [row[at] for at in columns]

    return replace(table, cells=cells, notes=notes)


def _samples_in_rows(format: str, grid: Grid) -> RawTable:
    for line, cells in grid.text_rows.items():
        if cells not in grid.headers:
            words = listed([repr(cells[at]) for at in grid.number_columns], 3)
            raise InputError(
                f"Line {line} has words ({words}) where the other rows have numbers. Delete it or, if each "
                "column is a sample, set samples_in to columns."
            )
    named = [cells for cells in grid.headers if find_column(cells[:9] + cells[-9:], LABEL_NAMES)]
    names = (
        max(named, key=lambda cells: len(set(cells)), default=grid.names) if grid.headers[1:] else grid.names
    )
    if not grid.headers:
        numbered = dict(zip(grid.number_columns, numbered_features(grid.shape[1]), strict=False))
        names = [numbered.get(at, "") for at in range(grid.shape[1])]
    notes = [
        f"This row was read as a second header, not a sample: {listed(list(filter(None, cells)), 4)}."
        for cells in grid.headers
        if cells is not names
    ]
    if grid.sheet is not None and grid.headers[1:]:  # a heading merged across several columns
        uses, whole = (
            Counter(names),
            (" ".join(filter(None, cells)) for cells in zip(*grid.headers, strict=True)),
        )
        names = [name if uses[name] == 1 else joined for name, joined in zip(names, whole, strict=True)]
    if names[0] and grid.corner.lstrip("% ") == names[0]:  # the sign of "% fat" passed for a comment mark
        names = [grid.corner, *names[1:]]
    return RawTable(format, "rows", names, grid.text_columns, grid.column, grid.numbers, notes=notes)


def _header_is_data(grid: Grid) -> bool:
    """Numbers are names only if they rise or fall like an axis, or stand beside a heading."""
    if len(grid.headers) > 1:
        return False
    numbers = [parse_number(grid.names[at]) for at in grid.number_columns[:100] if grid.names[at]]
    if None in numbers or not numbers or not grid.names[0]:
        return False
    headings = [grid.names[at] for at in grid.text_columns]
    if find_column(headings, (*LABEL_NAMES, *SAMPLE_NAMES)) or FEATURE_HEADING.fullmatch(
        column_key(grid.names[0])
    ):
        return False
    if any(grid.names[at] in grid.column(at) for at in grid.text_columns):
        return True
    rises = {later > earlier for earlier, later in pairwise(number or 0.0 for number in numbers)}
    return len(rises) != 1 or len(set(numbers)) < max(len(numbers), 8)


def _describes_features(grid: Grid, column: int) -> bool:
    name = column_key(grid.names[column])
    if column in grid.text_columns or name in _ABOUT_FEATURES or FEATURE_HEADING.fullmatch(name):
        return True
    heads_rows = not name or find_column([name], (*SAMPLE_NAMES, *LABEL_NAMES)) is not None
    return column == 0 and bool(grid.headers) and heads_rows


def _feature_names(grid: Grid, described: Sequence[int]) -> list[str]:
    """The column that tells the features apart best, unless it is a row count."""
    columns = [grid.column(at) for at in described[:3] if column_key(grid.names[at]) not in _ABOUT_FEATURES]
    counted = [str(number) for number in range(grid.shape[0] + 1)]
    named = [cells for cells in columns if cells not in (counted[1:], counted[:-1])] or columns
    return max(named or [grid.column(described[0])], key=lambda cells: len(set(cells)))


def _sample_text(rows: list[tuple[str, list[str]]]) -> dict[str, list[str]]:
    """Name the rows of text above the samples. The corner cell usually names the column below it instead."""
    headings: list[str] = []
    for at, (heading, cells) in enumerate(rows):
        is_corner = not heading or FEATURE_HEADING.fullmatch(column_key(heading))
        if is_corner or find_column([heading], SAMPLE_NAMES[1:]) or len(rows) == 1:
            labels = _as_labels(cells)
            if labels and not find_column([other for other, _ in rows if other != heading], LABEL_NAMES):
                heading, rows[at] = "label", (heading, labels)
            elif not find_column([heading], LABEL_NAMES):
                heading = "sample"
        headings.append(heading)
    return dict(zip(unique_names(headings, "row"), (cells for _, cells in rows), strict=True))


def _as_labels(names: list[str]) -> list[str] | None:
    """A header of classes, also after R or pandas has told the repeats apart as ALL, ALL.1, ALL.2."""
    stems = [re.sub(r"\.\d+$", "", name) for name in names]
    labels = stems if set(stems) <= set(names) else names
    counts = Counter(labels)
    return labels if holds_classes(labels) or (len(counts) == 1 and len(labels) > 1) else None
