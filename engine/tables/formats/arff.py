"""Weka's ARFF, dense and sparse. SciPy's reader refuses string attributes and sparse rows."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...data.identity import unique_names
from ...io.columns import LABEL_NAMES, find_column
from ...io.limits import refuse_oversize
from ...io.text import parse_number, read_text
from ..matrix import RawTable, raw_table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s][^,\t]*")
_SPARSE_VALUE = re.compile(rf"(?<!\d)(\d{{1,12}})\s+({_QUOTED}|[^,\s]+)")
_WEIGHT = re.compile(r",\s*\{[^{}]*\}$")


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool
    levels: tuple[str, ...]


def read_arff(path: Path) -> RawTable:
    attributes: list[_Attribute] = []
    lines = [(number, line.strip()) for number, line in enumerate(read_text(path).split("\n"), 1)]
    comments = [line for _, line in lines if line.startswith("%")]
    content = iter([(number, line) for number, line in lines if line and line[0] != "%"])
    for number, line in content:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(number, line))
    rows = list(content)
    if not attributes or not rows:
        raise InputError("It has no rows after @data.")
    refuse_oversize(len(rows), len(attributes))

    names = unique_names([attribute.name for attribute in attributes], "column")
    nominal = [name for name, attribute in zip(names, attributes, strict=True) if attribute.levels]
    label = find_column(names, LABEL_NAMES) or (nominal[-1] if nominal else None)
    measured = [at for at, attribute in enumerate(attributes) if attribute.numeric and names[at] != label]
    text: dict[int, list[str]] = {at: [] for at in sorted(set(range(len(names))) - set(measured))}
    values = np.empty((len(rows), len(measured)))
    absent = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    for row, (number, line) in enumerate(rows):
        cells = _cells(number, line, absent)
        for at, column in text.items():
            column.append(_unquoted(cells[at]) if cells[at].strip() != "?" else "")
        try:
            values[row] = [cells[at] for at in measured]
        except ValueError:
            values[row] = [_number(number, names[at], cells[at]) for at in measured]
        for at, column in text.items():
            if attributes[at].levels and column[-1] and column[-1] not in attributes[at].levels:
                raise InputError(
                    f"Line {number}: {column[-1][:40]!r} is not among the values of {names[at]!r}."
                )
    by_name = {names[at]: column for at, column in text.items()}
    table = raw_table("ARFF", "rows", by_name, [names[at] for at in measured], values)
    return replace(table, label=label, comments=comments)


def _attribute(number: int, line: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if match is None:
        raise InputError(f"Line {number} ({line[:40]!r}) should be an @attribute with its type, or @data.")
    name, kind = _unquoted(match[1]), match[2].lower()
    if kind.startswith("relational"):
        raise InputError(
            f"Line {number}: relational attributes cannot be read. Save the data as a flat table."
        )
    if kind.startswith("{"):
        levels = tuple(map(_unquoted, _VALUE.findall(match[2][1:].rpartition("}")[0])))
        return _Attribute(name, all(parse_number(level) is not None for level in levels), levels)
    return _Attribute(name, kind.startswith(("numeric", "real", "integer")), ())


def _cells(number: int, line: str, absent: list[str]) -> list[str]:
    if line.endswith("}"):
        line = _WEIGHT.sub("", line)
    if line.startswith("{"):
        cells = absent.copy()
        pairs = _SPARSE_VALUE.findall(line[1:-1])
        if not line.endswith("}") or any(int(at) >= len(cells) for at, _ in pairs):
            raise InputError(f"Line {number} is cut short, or names an attribute that is not declared.")
        for at, cell in pairs:
            cells[int(at)] = cell
        return cells
    cells = line.split(",")
    if len(cells) != len(absent):
        cells = _VALUE.findall(line) if "," in line else re.findall(rf"{_QUOTED}|\S+", line)
    if len(cells) != len(absent):
        raise InputError(f"Line {number} has {len(cells)} values, but {len(absent)} attributes are declared.")
    return cells


def _number(number: int, name: str, cell: str) -> float:
    text = _unquoted(cell)
    value = np.nan if text in ("?", "") else parse_number(text)
    if value is None:
        raise InputError(
            f"Line {number}, attribute {name!r}: {text[:40]!r} is not a number. Write ? if missing."
        )
    return value


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text
