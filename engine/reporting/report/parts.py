"""What a report is made of. All text in it is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.settings import Value
from ...data.table import Table

# Okabe and Ito's colours, which colour-blind people can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999933")
GREY = "#9AA6B5"


@dataclass(frozen=True)
class Line:
    x: Sequence[float] | np.ndarray
    y: Sequence[float] | np.ndarray
    colour: str
    name: str = ""
    marked: bool = False
    joined: bool = True


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    y_title: str
    lines: Sequence[Line]
    unit_square: bool = False  # both axes run from 0 to 1, with the diagonal drawn

    def legend(self) -> list[tuple[str, str]]:
        return list({line.name: line.colour for line in self.lines if line.name}.items())


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table | list[Chart]]
    small: bool = False


@dataclass(frozen=True)
class Outline:
    title: str
    subtitle: str
    headline: str
    warnings: Sequence[str]
    sections: Sequence[Section]
    footer: str


def cell_text(value: Value) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
