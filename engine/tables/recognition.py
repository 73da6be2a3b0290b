"""Telling tables from the text files of other kinds of data, by name and first lines."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from ..io.columns import GROUP_NAMES, LABEL_NAMES, SAMPLE_NAMES, find_column, fold_text
from ..io.text import is_workbook, parse_number, rough_cells, table_head
from .formats.gct import is_gct
from .formats.geo import is_geo
from .orientation import moulds

_OWN_SUFFIXES = (".gct", ".cls", ".arff", ".soft")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".counts", ".xls", "")
_ARFF = re.compile(r"^\s*@relation\s", re.IGNORECASE | re.MULTILINE)
_AXIS = re.compile(r"time|sec(ond)?s?\b|t\b|wave|raman|shift|freq(uency)?_?(\w?hz)?\b", re.IGNORECASE)
_PERCENT_HEADER = re.compile(r"%[^,;\t|]+[,;\t|]\S")  # "% fat,protein" is no comment
_WIDE = 30  # columns


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def is_arff(head: str) -> bool:
    return _ARFF.search(head) is not None


def table_likeness(path: Path) -> float:
    suffix = suffix_of(path)
    if suffix in _OWN_SUFFIXES:
        return 1.0
    if suffix == ".mat":
        return 0.5
    head = table_head(path) if suffix in _TEXT_SUFFIXES or is_workbook(path) else ""
    if not head:
        return 0.4 if is_workbook(path) else 0.0
    if is_gct(head) or is_geo(head) or is_arff(head):
        return 1.0
    lines = [
        line
        for line in head.split("\n")
        if line.strip(" \t,;") and (not line.startswith(("#", "!", "%")) or _PERCENT_HEADER.match(line))
    ]
    rows = [[cell for cell in rough_cells(line) if cell][:200] for line in lines[:12]]
    widest = max(map(len, rows), default=0)
    header = next((row for row in rows if 2 * len(row) > widest), [])
    words = [cell for cell in header if parse_number(cell) is None]
    if len(header) < 2:
        return 0.0
    labelled = find_column(words, LABEL_NAMES) is not None
    body = rows[rows.index(header) + 1 :]
    if body and not any(parse_number(cell) is not None for row in body for cell in row):
        return 0.0 if len(header) < _WIDE else 0.5
    named_rows = bool(body) and all(row and parse_number(row[0]) is None for row in body)
    if 2 * len(words) <= len(header):  # numbers as names are more likely a spectrum's axis
        ends_in_class = bool(body) and all(row and parse_number(row[-1]) is None for row in body)
        return 0.35 if labelled else 0.3 if named_rows or ends_in_class else 0.1
    if labelled and _lists_samples(header, body):
        return 0.95
    if labelled or (named_rows and len(header) > 2):
        return 0.6
    return 0.45 if len(header) >= _WIDE or find_column(words, SAMPLE_NAMES) or named_rows else 0.2


def _lists_samples(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Features may be named after electrodes or S-parameters, but in a signal the rows have one owner."""
    if 2 * moulds(header) <= len(header) or any(_AXIS.match(name) for name in header):
        return False
    columns = dict(
        zip(header, zip(*(row for row in body if len(row) == len(header)), strict=True), strict=False)
    )
    labels, owners, names = (
        columns.get(find_column(header, role) or "", ())
        for role in (LABEL_NAMES, (*GROUP_NAMES, "id"), SAMPLE_NAMES)
    )
    named = {name for name in names if parse_number(name) is None}
    return sum(a != b for a, b in pairwise(labels)) > 2 or len(set(owners)) > 1 or len(named) > 1


def names_some(path: Path, columns: Sequence[str]) -> bool:
    """A file that names some of `columns` is a table of them, whatever else it looks like."""
    cells = {fold_text(cell.strip(' "')) for cell in re.split(r"[,;\t\n]", table_head(path))}
    return sum(fold_text(name) in cells for name in columns) >= min(len(columns), 3) > 0


def pair_with_cls(paths: Sequence[Path]) -> list[tuple[Path, ...]]:
    """A CLS file goes with the table of its name or, where a folder holds one of each, with that one."""
    classes = [path for path in paths if suffix_of(path) == ".cls"]
    tables = [path for path in paths if suffix_of(path) != ".cls"]
    partners: dict[Path, Path] = {}
    for path in classes:
        beside = [table for table in tables if table.parent == path.parent]
        named = [table for table in beside if stem_of(table).casefold() == stem_of(path).casefold()]
        alone = sum(other.parent == path.parent for other in classes) == 1
        likely = tables if len(tables) == len(classes) == 1 else beside
        partners |= dict.fromkeys(named or (likely if alone and len(likely) == 1 else []), path)
    bundles = [(table, partners[table]) if table in partners else (table,) for table in tables]
    return bundles + [(path,) for path in classes if path not in partners.values()]
