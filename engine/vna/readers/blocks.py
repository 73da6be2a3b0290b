"""Finding the tables in an instrument's export, and a title for each of their columns."""

import re
from collections.abc import Iterator

from ...base.errors import InputError
from ...io.text import Grid, parse_grid
from .anritsu import ANRITSU_HEADER, anritsu_titles
from .headers import parse_title

_BLOCK_EDGE = re.compile(r'\n[ "]*(BEGIN|END)\b[^\n]*', re.IGNORECASE)
_FIELDFOX = re.compile(r'^"?! *(DATA UNIT|FREQ UNIT|DATA) +(.*?)[",;\t ]*$', re.IGNORECASE | re.MULTILINE)


def blocks(text: str) -> Iterator[tuple[Grid, list[str]]]:
    """Each table of a text, with its column titles. Keysight's lie between BEGIN and END."""
    text = "\n" + text
    edges = list(_BLOCK_EDGE.finditer(text))
    if not any(edge[1].upper() == "BEGIN" for edge in edges):
        grid = parse_grid(text[1:], min_columns=2)
        yield grid, titles_of(grid)
        return
    done, line = 0, 0
    for at in range(0, len(edges), 2):
        if [edge[1].upper() for edge in edges[at : at + 2]] != ["BEGIN", "END"]:
            raise InputError("A block that starts with BEGIN has no END. The file is cut short.")
        begin, end = edges[at : at + 2]
        line += text.count("\n", done, begin.end())
        grid = parse_grid(text[begin.end() : end.start()], first_line=line, min_columns=2)
        stated = {key.upper(): value for key, value in _FIELDFOX.findall(text[done : begin.start()])}
        yield grid, titles_of(grid) if grid.headers else _fieldfox_titles(stated, grid.shape[1])
        done = begin.end()


def titles_of(grid: Grid) -> list[str]:
    """Each column's name, with the unit from a row of its own."""
    if grid.find("PNT") is not None and any(map(ANRITSU_HEADER.match, grid.names)):
        return anritsu_titles(grid.names, grid.preamble)
    return [" ".join(cells).strip() for cells in zip(*grid.headers, strict=True)] or grid.names


def _fieldfox_titles(stated: dict[str, str], width: int) -> list[str]:
    names = re.split(r"[,;\t]", stated.get("DATA", ""))
    if len(names) != width:
        names = names[:1] + names[1:2] * (width - 1) if len(names) == 2 else [""] * width
        return [f"Frequency {stated.get('FREQ UNIT', '')}", *names[1:]]
    units = re.split(r"[,;\t]", stated.get("DATA UNIT", ""))
    units = units if len(units) == width - 1 else units[:1] * (width - 1)
    titles = [
        name if parse_title(name).part else f"{name} {unit}"
        for name, unit in zip(names[1:], units, strict=True)
    ]
    return [f"Frequency {stated.get('FREQ UNIT', '')}", *titles]
