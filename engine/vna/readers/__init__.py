"""Telling a sweep file from others, and reading it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.settings import build_settings
from ...data.dataset import ReadOptions, Sample
from ...io.columns import label_column
from ...io.stated import stated_day, stated_instrument
from ...io.text import (
    holds_workbook,
    parse_grid,
    parse_number,
    read_grid,
    read_head,
    read_text,
    rough_cells,
    table_head,
)
from ..naming import NamePattern, scan_in_name
from ..settings import ReadSettings
from .anritsu import ANRITSU_HEADER
from .blocks import blocks, titles_of
from .citi import is_citi, read_citi
from .exports import COMPLEX_CELL, FREQUENCY_FILES, PAIR_FILES, read_table
from .headers import frequency_unit, is_frequency, parse_title
from .touchstone import SUFFIX, has_option_line, read_touchstone
from .traces import Reading

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
_CITI_SUFFIXES = (".cti", ".citi", ".cit")
_SIDE_FILES = (*FREQUENCY_FILES, *PAIR_FILES, "antenna_locations")
_VENDOR_HEADER = re.compile(
    r'^"?(?:! ?CSV A\.0|! ?FILETYPE CSV|BEGIN CH\d+_DATA|freq\[\w*Hz\]"?[;,\t])'
    r"|Frequency\W+Formatted Data|Formatted Data\W+Frequency",
    re.IGNORECASE | re.MULTILINE,
)
_MAX_HEADER_LENGTH = 4000  # looking further would only slow the reading of many small files
_COMMENT = re.compile(r"^[^\w\n]*[!#A-Za-z].*", re.MULTILINE)
_RADIO = 1e5  # Hz; EEG and Raman axes stay far below


def recognise(path: Path) -> float:
    suffix = path.suffix.lower()
    if suffix in _CITI_SUFFIXES or (suffix != ".ts" and SUFFIX.fullmatch(suffix)):
        return 1.0
    if _is_side_file(path):
        return 0.7 if _side_files(path.parent) and path.stem.lower() != "channels" else 0.0
    head = table_head(path)
    if is_citi(head) or has_option_line(head) or _VENDOR_HEADER.search(head):
        return 1.0
    if "PNT" in head.upper() and ANRITSU_HEADER.search(head):
        return 1.0
    if suffix == ".ts":
        return float("[version]" in head.lower() or head.startswith("!"))
    if len(COMPLEX_CELL.findall(head[:2000])) >= 8:
        return 0.9
    return _recognise_table(head)


def bundle(paths: Sequence[Path]) -> list[tuple[Path, ...]]:
    """A matrix without an axis of its own rests on the lists of frequencies and pairs beside it."""
    mains = [path for path in paths if not _is_side_file(path)] or list(paths)
    tables = {path for path in mains if path.suffix.lower() in _TABLE_SUFFIXES}
    beside = {folder: _side_files(folder) for folder in {path.parent for path in tables}}
    return [(path, *beside[path.parent]) if path in tables else (path,) for path in mains]


def read(files: tuple[Path, ...], options: ReadOptions) -> Sample:
    path = files[0]
    settings = build_settings(ReadSettings, options.settings)
    if _is_side_file(path):
        raise InputError("It lists the frequencies or antennas of the scans beside it. Open those instead.")
    reading = _read(path, files[1:], options.unit, settings)
    header = "\n".join(_COMMENT.findall(read_head(path), 0, _MAX_HEADER_LENGTH))
    scan = replace(reading.scan(), instrument=stated_instrument(header), day=stated_day(header))
    columns = NamePattern(settings.pattern).match(path) if settings.pattern else None
    if columns is None and (scan_name := scan_in_name(path.stem)) and not scan.pairs:
        columns = {"scan": scan_name}
    notes = tuple(dict.fromkeys(reading.notes))
    return Sample(path, scan, columns=columns or {}, simulated=reading.simulated, notes=notes)


def sweep_files(sample: Sample) -> list[Path]:
    """A sample's files, without the lists that they rest on."""
    return [path for path in sample.files or (sample.path,) if not _is_side_file(path)]


def _read(path: Path, side_files: Sequence[Path], unit: str | None, settings: ReadSettings) -> Reading:
    if holds_workbook(path):
        grid = read_grid(path)
        tables = [(grid, titles_of(grid))]
    else:
        text = read_text(path)
        if is_citi(text) or path.suffix.lower() in _CITI_SUFFIXES:
            return read_citi(text, settings.trace_name.upper())
        if SUFFIX.fullmatch(path.suffix) or has_option_line(text[:8192]):
            return read_touchstone(text, path)
        tables = blocks(text)
    reading = Reading("table")
    for grid, titles in tables:
        read_table(grid, titles, side_files, unit, settings, reading)
    return reading


def _is_side_file(path: Path) -> bool:
    if path.suffix.lower() not in _TABLE_SUFFIXES or path.stem.lower() not in _SIDE_FILES:
        return False
    # A list of frequencies is one row or one column; a table may just happen to have its name.
    return path.stem.lower() not in FREQUENCY_FILES or not _holds_table(path)


def _holds_table(path: Path) -> bool:
    rows = (
        rough_cells(line) for line in read_head(path).split("\n") if parse_number(line.strip('"')) is None
    )
    return sum(len(cells) - cells.count("") > 2 and any(map(parse_number, cells)) for cells in rows) > 2


def _side_files(folder: Path) -> tuple[Path, ...]:
    """The list of frequencies and, if there is one, of pairs; beside the matrices or their class folders."""
    for place in (folder, folder.parent):
        try:
            found = sorted(filter(_is_side_file, place.iterdir()))
        except OSError:
            continue
        if any(path.stem.lower() in FREQUENCY_FILES for path in found):
            return tuple(path for path in found if path.stem.lower() in FREQUENCY_FILES + PAIR_FILES)
    return ()


def _recognise_table(head: str) -> float:
    lines = head.split("\n")
    for line in lines[:60]:
        cells = re.split(r"[,;\t]", line[:400])
        axis = next((cell for cell in cells if is_frequency(cell) and len(cell) < 30), None)
        if axis is None:
            continue
        titles = [parse_title(cell) for cell in cells if cell is not axis]
        if any(title.parameter for title in titles):
            return 0.9
        if label_column(cells, None):
            return 0.5
        leads = axis is cells[0]
        if (leads or frequency_unit(axis)) and any(title.part in ("re", "im", "db") for title in titles):
            return 0.9
        if leads and frequency_unit(axis) in ("mhz", "ghz"):
            return 0.8
    if not re.search(r"^\W{0,3}(?:\d{6}|\d[.,]\d*[eE]\+?0*(?:[5-9]|1[0-2])\b|\de\+?0*9)", head, re.MULTILINE):
        return 0.0
    try:
        grid = parse_grid(lines[:-1][:60] or lines, min_columns=2)
        axis = grid.numbers([0])[:, 0]
    except InputError:
        return 0.0
    # Time stamps and ids are large too, but they rise in steps that are tiny beside them.
    steps = np.diff(axis)
    rises = len(axis) > 2 and grid.shape[1] > 1 and (steps >= max(1e3, 1e-6 * axis[-1])).all()
    if not (rises and _RADIO <= axis[-1] <= 1.2e12):
        return 0.0
    return 0.8 if is_frequency(grid.names[0]) else 0.0 if grid.names[0] else 0.65
