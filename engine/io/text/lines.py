"""Cutting text into lines and cells: the separator, quotes and comments."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ..columns import INVISIBLE
from .numbers import is_missing, looks_numeric
from .source import read_pieces, unify_line_ends
from .workbook import holds_workbook, workbook_text

MAX_LINES = 25_000_000
MAX_LINE_LENGTH = 20_000_000
SPACES = " "
SEPARATORS = ("\t", ";", "|", ",")
COMMENT_MARKS = ("#", "%", "!", "//")
# Inside quotes, separators and line ends are swapped for these, so that `str.split` finds the cells.
HIDDEN_SEPARATOR, _HIDDEN_BREAK = "\x01", "\x02"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_FIXED_SPACE = re.compile("[\u00a0\u202f]")
_THOUSANDS_SPACE = re.compile(r"[\u00a0\u202f](?<=\d.)(?=\d{3}(?!\d))")
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|median|sd|std|stdev):?", re.IGNORECASE)
_SNIFFED_LINES = 24
_SNIFFED_CHARACTERS = 600


class Lines:
    """Lines with their quotes resolved, and each one's number in the file. Text is cut up when first needed."""

    def __init__(self, rows: list[str] | str, numbers: np.ndarray, separator: str) -> None:
        self._rows, self.numbers, self.separator = rows, numbers, separator

    @cached_property
    def rows(self) -> list[str]:
        return self._rows.split("\n") if isinstance(self._rows, str) else self._rows

    @property
    def delimiter(self) -> str | None:
        """The separator as `str.split` and NumPy take it."""
        return None if self.separator == SPACES else self.separator

    def cells(self, row: str) -> list[str]:
        cells = row.split(self.delimiter)
        if HIDDEN_SEPARATOR in row or _HIDDEN_BREAK in row:
            cells = map(self.reveal, cells)
        return list(map(str.strip, cells))

    def reveal(self, text: str) -> str:
        return text.replace(HIDDEN_SEPARATOR, self.separator).replace(_HIDDEN_BREAK, " ")

    def is_empty(self, row: str) -> bool:
        return not row.strip(" \t" + self.separator)

    def prose(self, start: int, stop: int | None) -> list[str]:
        """Lines outside the table, without the separators that a spreadsheet pads them with."""
        rows = (row for row in self.rows[start:stop] if not self.is_empty(row))
        return [self.reveal(row.rstrip(" \t" + self.separator)) for row in rows]


def load_text(
    path: Path | str, sheet: str | None, separator: str | None
) -> tuple[str | Iterable[str], int, str | None, str | None]:
    """A file's text, the number of its first line, the name of a workbook's sheet, and the separator if known."""
    if not holds_workbook(path):
        return read_pieces(path), 1, None, separator
    text, first_line, sheet = workbook_text(path, sheet)
    # Opened where the separator is another, each line of a CSV file lands in one cell.
    return text, first_line, sheet, "\t" if "\t" in text else separator


def split_lines(source: str | Iterable[str], first_line: int, separator: str | None, numeric: bool) -> Lines:
    """`numeric` says that the table holds numbers, which then show the separator better than widths do."""
    rows, has_quotes = _cut_lines([source] if isinstance(source, str) else source)
    if rows and (declared := _SEP_LINE.fullmatch(rows[0])):
        rows[0], separator = "", separator or declared[1]
    if not any(map(str.strip, rows)):
        raise InputError("It is empty.")
    separator = separator or _find_separator(rows, numeric)
    if not has_quotes:
        return Lines(rows, np.arange(first_line, first_line + len(rows)), separator)
    text = "\n".join(rows)
    if separator != SPACES and text.count('"') > 8 * len(rows):
        text = "\n".join(_without_needless_quotes(row, separator) for row in rows)
    rows = _unquote(text, separator).split("\n")
    heights = np.array([1 + row.count(_HIDDEN_BREAK) for row in rows])
    return Lines(rows, first_line + np.cumsum(heights) - heights, separator)


def _cut_lines(pieces: Iterable[str]) -> tuple[list[str], bool]:
    """The lines of some runs of whole lines, and whether any has a quote."""
    rows: list[str] = []
    has_quotes = False
    for text in map(unify_line_ends, pieces):
        if not text.isascii():
            text = _FIXED_SPACE.sub(" ", _THOUSANDS_SPACE.sub("", INVISIBLE.sub("", text)))
        # Only a long piece needs counting before it is cut.
        if len(rows) + len(text) > MAX_LINES and len(rows) + text.count("\n") > MAX_LINES:
            raise InputError(f"It has more than {MAX_LINES:,} lines, which is the limit. Split it.")
        cut = text.split("\n")
        if len(text) > MAX_LINE_LENGTH and max(map(len, cut)) > MAX_LINE_LENGTH:
            raise InputError(
                f"It has a line of more than {MAX_LINE_LENGTH:,} characters, which is the limit."
            )
        rows += cut[:-1] if text.endswith("\n") else cut
        has_quotes = has_quotes or '"' in text
    return rows, has_quotes


def is_comment(row: str) -> bool:
    row = row.lstrip()
    return row.startswith(COMMENT_MARKS) and not is_missing(re.split(r"[,;|\s]", row[:12])[0])


def is_marked_name(cells: Sequence[str]) -> bool:
    """Whether a row that starts like a comment is a sample named like "#12"."""
    return (
        len(cells) > 1
        and any(cells[1:])
        and cells[0][1:2].strip() != ""
        and not cells[0].endswith(("=", ":"))
    )


def is_summary(cells: Sequence[str]) -> bool:
    """Whether a row at the foot of a table sums it up."""
    return _SUMMARY.fullmatch(next(filter(None, cells), "")) is not None


def without_trailing_blanks(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def spread(rows: Sequence[str], count: int) -> list[str]:
    """About `count` rows from all over the text, leaving out comments and empty rows if there are others."""
    for step in (max(1, len(rows) // count), 1):
        filled = [row for row in rows[step // 2 :: step] if row.strip(" \t,;|")]
        found = [row for row in filled if not is_comment(row)]
        if 2 * len(found) >= count or (step == 1 and len(found) > 1):
            return found[:: max(1, len(found) // count)]
    return [row for row in rows if row.strip(" \t,;|")][-count:]


def _without_needless_quotes(row: str, separator: str) -> str:
    """Some programs quote every number, and going through those one by one is slow."""
    gaps = row.count(separator)
    all_quoted = row[:1] == row[-1:] == '"' and row[1:-1].count(f'"{separator}"') == gaps
    return row.replace('"', "") if all_quoted and row.count('"') == 2 * gaps + 2 else row


def _unquote(text: str, separator: str) -> str:
    edge = re.escape(separator) + ("\\t" if separator == SPACES else "")
    quoted = re.compile(rf'"(?<![^{edge}\n =]")((?:[^"]++|"")*+)"(?= *(?:[{edge}\n]|$))')

    def hide(match: re.Match[str]) -> str:
        cell = match[1].replace('""', '"').replace(separator, HIDDEN_SEPARATOR).replace("\n", _HIDDEN_BREAK)
        return cell or (HIDDEN_SEPARATOR if separator == SPACES else "")

    # ="007" is how exports keep Excel from turning an id into a number.
    if '="' in text:
        text = re.sub(rf'=(?<![^{edge}\n]=)(?=")', "", text)
    return quoted.sub(hide, text)


def _find_separator(rows: Sequence[str], numeric: bool) -> str:
    sample = [_QUOTED.sub(_stand_in, row[:_SNIFFED_CHARACTERS]) for row in spread(rows, _SNIFFED_LINES)]
    joined = "".join(sample)
    present = [mark for mark in SEPARATORS if mark in joined]
    if not present:
        return SPACES if numeric else "\t"

    def digits(mark: str) -> int:
        cells = (cell for row in sample for cell in row.split(mark) if mark in row and looks_numeric(cell))
        return sum(len(cell.strip(" \t").replace(",", "")) for cell in cells)

    def agreement(mark: str) -> int:
        counts = Counter(row.count(mark) for row in sample if mark in row)
        return max(counts.values()) + counts.total()

    if not numeric:
        return max(present, key=agreement)
    best = max(present, key=lambda mark: (digits(mark), agreement(mark))) if present[1:] else present[0]
    unlisted = [row for row in sample if ", " not in row and " ," not in row]
    all_numbers = [row for row in unlisted if all(map(looks_numeric, row.split()))]
    cut_by_best = [row for row in sample if best in row and any(map(looks_numeric, row.split(best)))]
    # "12,5" may be two cells, and "(12,5)" may not.
    maybe_pairs = best == "," and cut_by_best and "(" not in "".join(all_numbers) and " " not in joined
    if len(all_numbers) > len(cut_by_best) and not maybe_pairs:
        return SPACES
    spaced = [row for row in all_numbers if len(row.split()) > 1]
    if 2 * len(spaced) > len(sample) and best == ",":
        return SPACES
    return best if cut_by_best or agreement(best) > len(sample) else SPACES


def _stand_in(quoted: re.Match[str]) -> str:
    return "0" if looks_numeric(quoted[0][1:-1]) else "x"
