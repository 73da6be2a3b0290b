"""The Gene Expression Omnibus's SOFT files (data sets and families) and series matrices."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...io.limits import refuse_oversize
from ...io.text import Grid, parse_grid, parse_sheet, read_text
from ..matrix import RawTable, raw_table
from ..roles import likely_label

_START = re.compile(r'\s*"?(\^(database|dataset|series|platform|sample)\b|!(series|sample)_)', re.IGNORECASE)
_NO_TABLE = (
    "It holds no table of values. For sequencing studies, GEO gives the counts as a supplementary file."
)

Annotations = dict[str, dict[str, str]]  # heading -> sample -> text


def is_geo(head: str) -> bool:
    return _START.match(head) is not None


def read_geo(path: Path) -> RawTable:
    lines = read_text(path).split("\n")
    marks = [(at, line.lower()) for at, line in enumerate(lines) if line.lstrip('"').startswith(("!", "^"))]
    if found := next(_tables(marks, "dataset"), None):
        return _data_set(lines, *found)
    if found := next(_tables(marks, "series_matrix"), None):
        return _series_matrix(lines, *found)
    return _family(lines, list(_tables(marks, "sample")))


def _tables(marks: Sequence[tuple[int, str]], owner: str) -> Iterator[tuple[int, int]]:
    """The lines between each begin mark and its end mark."""
    start = None
    for at, line in marks:
        if line.lstrip('"').startswith(f"!{owner}_table_begin"):
            start = at + 1
        elif start is not None and line.lstrip('"').startswith(f"!{owner}_table_end"):
            yield start, at
            start = None
    if start is not None:
        raise InputError(f"It is cut short: the table from line {start} has no end. Download it again.")


def _grid(lines: Sequence[str], start: int, stop: int) -> Grid:
    if stop - start < 2:
        raise InputError(_NO_TABLE)
    return parse_grid(lines[start:stop], first_line=start + 1, header=True, min_columns=2)


def _entries(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        if line.startswith(("!", "^")):
            key, _, value = line.partition("=")
            yield key.strip().lower(), value.strip()


def _data_set(lines: Sequence[str], start: int, stop: int) -> RawTable:
    subsets: list[dict[str, str]] = [{}]
    for key, value in _entries(lines[:start]):
        if key == "^subset":
            subsets.append({})
        subsets[-1][key] = value
    annotations: Annotations = defaultdict(dict)
    for subset in subsets[1:]:
        for sample in subset.get("!subset_sample_id", "").split(","):
            annotations[subset.get("!subset_type", "subset")][sample.strip()] = subset.get(
                "!subset_description", ""
            )
    grid = _grid(lines, start, stop)
    # The "full" files put more columns about each gene after the samples.
    columns = [at for at, name in enumerate(grid.names) if name.upper().startswith("GSM")]
    if not columns:
        raise InputError(_NO_TABLE)
    samples = [grid.names[at] for at in columns]
    return _table("GEO SOFT", samples, annotations, grid.column(0), grid.numbers(columns).T)


def _series_matrix(lines: Sequence[str], start: int, stop: int) -> RawTable:
    grid = _grid(lines, start, stop)
    samples = grid.names[1:]
    annotations: Annotations = defaultdict(dict)
    described = [line for line in lines[:start] if line.lstrip('"').lower().startswith("!sample_")]
    for key, *cells in (
        parse_sheet(described, separator=grid.separator, header=False).rows if described else ()
    ):
        for sample, cell in zip(samples, cells, strict=False):
            _annotate(annotations, sample, key.lower(), cell)
    values = grid.numbers(range(1, grid.shape[1])).T
    return _table("GEO series matrix", samples, annotations, grid.column(0), values)


def _family(lines: Sequence[str], tables: Sequence[tuple[int, int]]) -> RawTable:
    """A file with one table for each sample."""
    annotations: Annotations = defaultdict(dict)
    samples: list[str] = []
    probes: dict[str, int] = {}
    measured = []
    after = 0
    for start, stop in tables:
        sample = f"sample {len(samples) + 1}"
        for key, value in _entries(lines[after:start]):
            sample = value if key == "^sample" else sample
            _annotate(annotations, sample, key, value)
        grid = _grid(lines, start, stop)
        column = grid.find("VALUE")
        if column is None:
            raise InputError(f"The table of {sample} has no VALUE column.")
        places = np.array([probes.setdefault(probe, len(probes)) for probe in grid.column(0)])
        measured.append((places, grid.numbers([column])[:, 0]))
        samples.append(sample)
        after = stop
    if not samples:
        raise InputError(_NO_TABLE)
    refuse_oversize(len(samples), len(probes))
    values = np.full((len(samples), len(probes)), np.nan)
    for row, (places, numbers) in zip(values, measured, strict=True):
        row[places] = numbers
    return _table("GEO SOFT", samples, annotations, list(probes), values)


def _annotate(annotations: Annotations, sample: str, key: str, value: str) -> None:
    """Samples need not list their characteristics in one order, so each cell's own heading counts."""
    if key.startswith("!sample_characteristics") and value:
        heading, colon, text = value.partition(":")
        annotations[heading.strip().lower() if colon else "characteristics"][sample] = (text or value).strip()
    elif key in ("!sample_title", "!sample_source_name_ch1"):
        annotations["title" if key.endswith("title") else "source"][sample] = value


def _table(
    format: str,
    samples: list[str],
    annotations: Mapping[str, Mapping[str, str]],
    features: list[str],
    values: np.ndarray,
) -> RawTable:
    # What the study varied comes before the free text that GEO asks of every sample.
    headings = sorted(
        (name for name in annotations if name != "sample"), key=("title", "source").__contains__
    )
    text = {name: [annotations[name].get(sample, "") for sample in samples] for name in headings}
    table = raw_table(format, "columns", {"sample": samples} | text, features, values)
    return replace(table, label=likely_label(text, any_will_do=True))
