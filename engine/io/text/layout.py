"""Where a table of numbers lies in its text: titles, header rows, body and trailer."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...base.errors import InputError
from ..columns import LABEL_NAMES, find_column, narrowed
from .lines import SPACES, Lines, is_comment, is_marked_name, is_summary, spread, without_trailing_blanks
from .numbers import is_missing, looks_numeric

_SAMPLED_ROWS = 16
_JUDGED_COLUMNS = 24  # at each end of a wide table
_METADATA_ROWS = 200
_DIGITS = re.compile(r"\d+")
_INTEGER_PAIR = re.compile(r" *([-−+]?\d+)(?:,(\d+(?:[eE][-+]?\d+)?))?-? *")


@dataclass(frozen=True)
class Layout:
    """Positions are indexes into the lines. `numeric` and `wordy` are first guesses, from a sample."""

    top: int
    start: int
    stop: int
    headers: list[list[str]]
    width: int
    numeric: list[int]
    wordy: list[int]


class _Tally(NamedTuple):
    """What one row holds in the columns of numbers, and how many cells it has and fills in all."""

    numbers: int
    words: int
    absent: int
    cells: int
    filled: int


class _Profile:
    """What the table's usual row looks like."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        sample = [lines.cells(row) for row in spread(lines.rows, _SAMPLED_ROWS)]
        if not sample:
            raise InputError("It is empty.")
        weights: Counter[int] = Counter()
        for cells in reversed(sample):
            weights[len(cells)] += 1 + 2 * sum(map(looks_numeric, cells[:4] + cells[4:][-4:]))
        self.cells = weights.most_common(1)[0][0]
        usual = [cells for cells in sample if len(cells) == self.cells]
        self.width = max(len(without_trailing_blanks(cells)) for cells in usual)
        self.numeric: list[int] = []
        self.wordy: list[int] = []
        columns = range(self.width)
        for column in sorted({*columns[:_JUDGED_COLUMNS], *columns[-_JUDGED_COLUMNS:]}):
            # The later rows decide, since metadata above a short table can outnumber it.
            found = [looks_numeric(cells[column]) for cells in usual if not is_missing(cells[column])]
            found = found[len(found) // 2 :] if len(found) < _SAMPLED_ROWS else found
            if found:
                (self.numeric if 2 * sum(found) >= len(found) else self.wordy).append(column)

    def tally(self, index: int) -> _Tally:
        cells = self.lines.cells(self.lines.rows[index])
        judged = [cells[column] for column in self.numeric if column < len(cells) and cells[column]]
        numbers, absent = sum(map(looks_numeric, judged)), sum(map(is_missing, judged))
        return _Tally(
            numbers, len(judged) - numbers - absent, absent, len(cells), len(cells) - cells.count("")
        )

    def is_skipped(self, index: int) -> bool:
        row = self.lines.rows[index]
        if is_comment(row):
            return not (0 in self.wordy and self.is_clean(index) and is_marked_name(self.lines.cells(row)))
        return self.lines.is_empty(row)

    def is_clean(self, index: int) -> bool:
        tally = self.tally(index)
        return tally.numbers > 0 and tally.words == 0 and tally.cells > self.numeric[-1]

    def is_data(self, index: int) -> bool:
        """Whether it is meant as a row of the body, sound or not."""
        tally = self.tally(index)
        if tally.words > tally.numbers:
            return tally.cells == self.cells and self._is_named_like_next(index)
        if tally.words:
            return tally.cells >= self.width or tally.numbers > 1
        return tally.numbers + tally.absent > 0

    def _is_named_like_next(self, index: int) -> bool:
        """Whether a row of mostly words is sample "s1" above "s2", and so no header."""
        own, *below = map(self.lines.cells, self.lines.rows[index : index + 2])
        if not below or len(below[0]) != len(own):
            return False
        if any(own[at].startswith(("<", ">")) and looks_numeric(own[at][1:]) for at in self.numeric):
            return True
        moulds = ([_DIGITS.sub("0", cells[at]) for cells in (own, *below)] for at in self.wordy)
        return any(first and first == second for first, second in moulds)

    def header(self, index: int) -> list[str] | None:
        """The row's cells, one to a column, if it can be a header."""
        row = self.lines.rows[index]
        if marked := is_comment(row):
            row = row.lstrip().lstrip("#%!/").lstrip(" ")
        cells = self.lines.cells(row)
        if self.lines.separator == SPACES and len(cells) != self.width:
            spaced = [self.lines.reveal(cell) for cell in re.split(r"\s{2,}|\t", row.strip())]
            cells = spaced if len(spaced) == self.width else cells
        if marked:
            cells = [cell.lstrip("#") for cell in cells]
        named = [cell for cell in cells if cell]
        if not named or (named[0].endswith(("=", ":")) and len(named) <= 2):
            return None
        span = len(without_trailing_blanks(cells))
        if span > self.cells and len(named) == self.width:
            return named
        if len(cells) == self.cells - 1 and span == self.width - 1 and span > 1 and self._has_row_names():
            return ["", *named] if len(named) == span else None
        if len(cells) < self.width or (span > self.cells and (marked or self.lines.separator == SPACES)):
            return None
        corner_only = self.width == 2 and not cells[0]
        some_labels = len(named) > 2 and find_column(cells[:1], LABEL_NAMES)
        mostly_named = len(named) >= max(min(2, self.width), self.width / 2)
        return cells[: max(span, self.width)] if mostly_named or corner_only or some_labels else None

    def _has_row_names(self) -> bool:
        """R's write.table puts no cell above the row names."""
        spaced = self.lines.separator == SPACES and self.width > 4  # a short title has as many words
        return 0 in self.wordy or self.lines.separator == "\t" or spaced


def find_layout(lines: Lines, header: bool | None) -> Layout:
    profile = _Profile(lines)
    if not profile.numeric:
        raise InputError("It holds no table of numbers.")
    start = _first_clean_row(profile)
    above = [index for index in range(start) if not lines.is_empty(lines.rows[index])]
    # Faulty or sparse rows just above the first clean one belong to the body, where they are reported.
    for index in reversed(above):
        if profile.is_skipped(index):
            continue
        tally = profile.tally(index)
        short_note = tally.cells < profile.width and tally.numbers < tally.filled
        only_named = tally.numbers + tally.words == 0 and tally.cells == profile.cells and bool(profile.wordy)
        is_data = profile.is_data(index)
        if not (is_data and not short_note) and not (
            (is_data or only_named) and _header_rows(profile, index)
        ):
            break
        start = index
    headers = _header_rows(profile, start)
    stop = _end_of_body(profile, start)
    if not headers and header is not False and (header or profile.tally(start).words):
        while profile.header(start) is None and start + 1 < stop and not profile.is_clean(start):
            start += 1
        headers = {start: profile.header(start) or lines.cells(lines.rows[start])}
        start = next((index for index in range(start + 1, stop) if not profile.is_skipped(index)), stop)
    if start == stop:
        raise InputError("It has a header row but no rows of numbers.")
    if header is False:
        headers = {}
    elif not headers:
        _refuse_narrow_header(profile, start)
    width = max([profile.width, *(len(without_trailing_blanks(cells)) for cells in headers.values())])
    rows = [[*map(narrowed, cells), *[""] * width][:width] for _, cells in sorted(headers.items())]
    return Layout(min(headers, default=start), start, stop, rows, width, profile.numeric, profile.wordy)


def _first_clean_row(profile: _Profile) -> int:
    rows = range(len(profile.lines.rows))
    clean = (index for index in rows if not profile.is_skipped(index) and profile.is_clean(index))
    first = next(clean, None)
    if first is None:
        first = next((index for index in rows if profile.is_data(index)), None)
        if first is None:
            raise InputError("It holds no table of numbers.")
    # "Rate,250" above the header looks like a row with a name, and a lone count like a sparse row.
    like_metadata = profile.wordy or profile.tally(first).filled < profile.width
    if like_metadata and not _header_rows(profile, first):
        for index in rows[first + 1 : first + _METADATA_ROWS]:
            all_words = profile.tally(index).words == len(profile.numeric) and not profile.is_skipped(index)
            if all_words and profile.header(index) and not profile.is_data(index):
                return next((later for later in clean if later > index), first)
            if not profile.wordy and profile.is_clean(index):
                break
    return first


def _header_rows(profile: _Profile, start: int) -> dict[int, list[str]]:
    lines = profile.lines
    above = range(start)[::-1][:_METADATA_ROWS]
    filled = [index for index in above if lines.rows[index].strip(" \t#-=" + lines.separator)]  # nor rules
    plain = [index for index in filled if not is_comment(lines.rows[index])]
    # Under "% fat,weight", the row of units "%,kg" starts like a comment too.
    under_percent = (
        bool(filled) and lines.cells(lines.rows[filled[0]])[0] == "%" and lines.separator != SPACES
    )
    for nearest in plain[:1] + filled[under_percent:][:1] + filled[:1]:
        if (cells := profile.header(nearest)) is not None:
            break
    else:
        return {}
    found = {nearest: cells}
    for index in range(nearest - 1, -1, -1):
        cells = None if is_comment(lines.rows[index]) else profile.header(index)
        if cells is None or len(cells) != len(found[nearest]) or 2 * cells.count("") >= len(cells):
            break
        found[index] = cells
    return found


def _end_of_body(profile: _Profile, start: int) -> int:
    for index in range(len(profile.lines.rows) - 1, start, -1):
        if profile.is_skipped(index) or _sums_up(profile.lines, start, index):
            continue
        tally = profile.tally(index)
        named_row = bool(profile.wordy) and tally.filled > 1 and tally.cells == profile.cells
        cut_short = tally.cells < profile.cells and _shares_label(profile, index)
        if profile.is_data(index) or named_row or cut_short:
            return index + 1
    return start + 1


def _sums_up(lines: Lines, start: int, index: int) -> bool:
    """Where "average" heads other rows too, it is a class."""
    cells = lines.cells(lines.rows[index])
    heading = next(filter(None, cells), "") + lines.separator
    return is_summary(cells) and not any(row.startswith(heading) for row in lines.rows[start:index])


def _shares_label(profile: _Profile, index: int) -> bool:
    """Whether a row without numbers repeats a text cell of the row above, as one that is cut short does."""
    last, before = (profile.lines.cells(profile.lines.rows[at]) for at in (index, index - 1))
    return any(cell and cell == other for cell, other in zip(last[1:], before[1:], strict=False))


def _refuse_narrow_header(profile: _Profile, start: int) -> None:
    """Commas that serve as both separator and decimal mark make the rows wider than their header."""
    lines = profile.lines
    if lines.separator != "," or start == 0 or is_comment(lines.rows[start - 1]):
        return
    above, first = (without_trailing_blanks(lines.cells(lines.rows[at])) for at in (start - 1, start))
    fits = 1 < len(above) < len(first) <= 2 * len(above) and not any(map(looks_numeric, above))
    if fits and ", " not in lines.rows[start - 1] and not any("." in row for row in lines.rows[start:]):
        raise InputError(
            f"Line {lines.numbers[start]} has {len(first)} cells, but the header has {len(above)}. If the "
            "comma is also the decimal mark, save the file with semicolons between the columns."
        )


def is_one_decimal_column(lines: Lines, layout: Layout, decimal: str | None) -> bool:
    """Tell a column of values such as 12,5 from two columns of whole numbers."""
    if lines.separator != "," or layout.width > 2 or (layout.headers and layout.width == 2):
        return False
    pairs = []
    for row in lines.rows[layout.start : layout.stop]:
        if pair := _INTEGER_PAIR.fullmatch(row):
            pairs.append(pair)
        elif not (lines.is_empty(row) or is_comment(row) or is_missing(row)):
            return False
    fractions = [pair[2] for pair in pairs]
    if not any(fractions):
        return False
    wholes = [pair[1].replace("−", "-") for pair in pairs]
    no_integer = (not part or (part[0] == "0" and part != "0") or not part.isdigit() for part in fractions)
    if decimal == "," or "-0" in wholes or any(no_integer):
        return True
    steps = {float(later) - float(earlier) for earlier, later in pairwise(wholes)}
    if len(pairs) > 3 and len(steps) == 1 and steps != {0}:
        return False
    if layout.start and not lines.is_empty(above := lines.rows[layout.start - 1]) and len(above.split()) == 1:
        return "," not in above
    raise InputError(
        f"Line {lines.numbers[layout.start]}: {pairs[0][0].strip()!r} could be one number with a decimal "
        "comma, or two. Add a header row that names each column, or save the file with decimal points."
    )
