"""Headed rows of text and numbers: what is exported, printed or shown in a grid."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..base.settings import Value


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Iterable[Sequence[Value]]  # may be a generator, so that a day of EEG need not fit in memory
    length: int | None = None  # of a generator, for the progress bar
    text: Sequence[str] = ()  # that a generator's rows hold, which decides the encoding before they are made
