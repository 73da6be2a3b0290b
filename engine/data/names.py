"""What folders, files, names and columns say of each sample, and the short syntax that chooses one of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from ..base.errors import InputError
from ..io.columns import column_key, fold_value, named_column
from ..io.text import is_missing
from .dataset import Sample, column_titles

Values = list[str | None]

# These are matched against `_shape`.
_UNITS = {
    "word": re.compile(r"(?:[^\W_]|\+)+"),
    "piece": re.compile(r"\d+|[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+"),
    "char": re.compile(r"."),
}
_RUN = re.compile(r"\d+|[^\W\d_]+|\+")  # COV+ is not COV-
_RANGE = r"(word|piece|char)?(-?[1-9]\d{0,2})(?:\.\.(-?[1-9]\d{0,2}))?"
_SOURCE = re.compile(rf"(.+):(?:(letters|rare|core|down)|{_RANGE})")
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?", re.IGNORECASE)
_START = re.compile(r"^\D{0,16}")
_MAX_PLACES = 8  # parts of a name, or levels of folders, from either end
_EXAMPLES = 4
_MAX_SPLIT_COLUMNS = 4
_MIN_RARE_WORDS = 6  # a word that more than one name in six has is a condition or a batch
MAX_ENDINGS = 8  # a running number ends in all ten digits
_MIN_ID_DIGITS = 3  # for a number that stands apart; a shorter one may count takes or days
_GLUED = re.compile(r"\d{9}")  # longer than a date or an id alone
_MAX_GLUED, _MIN_CUT_OFF = 16, 4  # characters; fewer off the end would only make blocks of a running number


def id_key(text: str) -> str:
    """Equal for P1, p001 and P-1."""
    folded = fold_value(text)
    if not folded.isdecimal() and _NUMBER.fullmatch(folded):  # 0.05 is not 0.5
        return folded
    return " ".join([run.lstrip("0") or "0" for run in _RUN.findall(folded)]) or folded


def is_name_source(source: str | None) -> bool:
    """Whether a value of `--label` or `--group` is written in this syntax. A column of that title comes first."""
    return source in ("file", "name") or _SOURCE.fullmatch(source or "") is not None


class Choice(NamedTuple):
    """Something that labels or groups can be taken from."""

    source: str  # the value for `--label` or `--group`
    title: str  # to follow "grouped by"
    values: Values  # of each sample

    @property
    def distinct(self) -> int:
        """How many different values there are."""
        return len({id_key(value) for value in set(self.values) if value})

    @property
    def examples(self) -> tuple[str, ...]:
        first: dict[str, None] = {}
        for value in filter(None, self.values):
            first[value] = None
            if len(first) == _EXAMPLES:
                break
        return tuple(first)


class _Place(NamedTuple):
    folders: list[str]
    file: str
    stem: str
    own: str  # its name within a file of several


@dataclass(frozen=True, eq=False)
class Names:
    samples: Sequence[Sample]

    @cached_property
    def columns(self) -> list[str]:
        return column_titles(self.samples)

    def choose(self, source: str, option: str) -> Choice:
        """Raises `InputError` if there is no such thing. `option` is for the message."""
        if source in self.columns or not is_name_source(source):
            column = named_column(self.columns, source, option)
            return Choice(column, f"the column '{column}'", self._cells(column))
        if source == "name" and source in map(column_key, self.columns):
            return self.choose(named_column(self.columns, source, option), option)
        if source == "file":
            return Choice(source, "the file", [place.file for place in self._places])
        if source == "name":
            return Choice(source, "the name", self._texts("name", option)[1])
        match = _SOURCE.fullmatch(source)
        assert match
        base, rule, unit = match[1], match[2], match[3] or "word"
        first, last = int(match[4] or 1), int(match[5] or match[4] or 1)
        if base == "folder" and not rule:
            title = _span_title("folder level", first, last)
            values = ["/".join(_span(place.folders, first, last)) or None for place in self._places]
        else:
            whole, texts = self._texts(base, option)
            if rule:
                title, values = _RULES[rule][0].format(whole), _RULES[rule][1](texts)
            else:
                title = f"{_span_title(unit.replace('char', 'character'), first, last)} of {whole}"
                cut = {text: _cut(text, self._parts(unit, text), first, last) for text in set(texts) if text}
                values = [cut.get(text or "") for text in texts]
        if not any(values):
            raise InputError(f"{option} cannot be {source!r}: no sample has {title}.")
        return Choice(source, title, values)

    def choices(self) -> Iterator[Choice]:
        """All that could tell samples apart, plainest first. Many divide them in the same way."""
        for source in dict.fromkeys(self._sources()):
            try:
                yield self.choose(source, "group")
            except InputError:
                continue

    def _sources(self) -> Iterator[str]:
        yield from self.columns
        yield "file"
        depths = {len(place.folders) for place in self._places}
        yield from (f"folder:{span}" for span in _spans(depths))
        yield "name"
        bases = ["name"]
        if any(place.own for place in self._places):
            bases.append("file")
        coded = []
        for column in self.columns:
            cells = self._cells(column)
            filled = list(filter(None, cells))
            distinct = set(filled)
            if cells[0] and len(cells) > len(filled) == len(distinct) > 1:
                yield f"{column}:down"
            # Parts of a few categories, or of measurements, name nobody.
            counts_takes = len(distinct) == len(cells) and len({own[-1] for own in distinct}) <= MAX_ENDINGS
            if len(distinct) ** 2 > len(cells) and (
                counts_takes or not all(map(_NUMBER.fullmatch, distinct))
            ):
                coded.append(column)
        bases += [each for each in coded if each not in ("name", "file", "folder")][:_MAX_SPLIT_COLUMNS]
        done = []
        for base in bases:
            texts = set(filter(None, self._texts(base, "group")[1]))
            if len(texts) < 2 or texts in done:
                continue
            done.append(texts)
            for unit in ("word", "piece"):
                counts = {len(self._parts(unit, text)) for text in texts}
                yield from (f"{base}:{unit.removeprefix('word')}{span}" for span in _spans(counts))
            yield from (f"{base}:letters", f"{base}:rare", f"{base}:core")
            for size in (1, 2):
                if 1 < len({text[-size:] for text in texts}) <= MAX_ENDINGS:
                    yield f"{base}:char1..-{size + 1}"
            if 1 < len({text[0] for text in texts}) <= MAX_ENDINGS and all(map(str.isdecimal, texts)):
                yield f"{base}:char2..-1"
            if all(map(_GLUED.search, texts)):
                cuts = range(_MIN_CUT_OFF, min(_MAX_GLUED, *map(len, texts)))
                yield from (
                    f"{base}:char{span}" for at in cuts for span in (f"{at + 1}..-1", f"1..-{at + 1}")
                )

    def _texts(self, base: str, option: str) -> tuple[str, Values]:
        if base == "name":
            return "the name", [place.own or place.stem for place in self._places]
        if base == "file":
            return "the file name", [place.stem for place in self._places]
        column = named_column(self.columns, base, option)
        return f"the column '{column}'", self._cells(column)

    def _cells(self, column: str) -> Values:
        if column not in self._read:
            cells = [sample.columns.get(column, "") for sample in self.samples]
            clean = {cell: None if is_missing(cell) else cell.strip() or None for cell in set(cells)}
            self._read[column] = list(map(clean.__getitem__, cells))
        return self._read[column]

    def _parts(self, unit: str, text: str) -> list[tuple[int, int]]:
        if (unit, text) not in self._split:
            self._split[unit, text] = _places_of(unit, text)
        return self._split[unit, text]

    @cached_property
    def _read(self) -> dict[str, Values]:
        return {}

    @cached_property
    def _split(self) -> dict[tuple[str, str], list[tuple[int, int]]]:
        return {}

    @cached_property
    def _places(self) -> list[_Place]:
        alone, places = len({sample.path for sample in self.samples}) == 1, []
        for sample in self.samples:
            file, _, own = (sample.path.name, "", sample.name) if alone else sample.name.partition(": ")
            *folders, stem = file.split("/")
            if stem.endswith(ending := sample.path.suffix) and ending:
                stem = re.sub(r"(\.\w+)?\.(gz|bz2|xz)$|\.\w+$", "", stem)
            # A mere position, as in "spectrum 3", is no name.
            places.append(_Place(folders, file, stem, sample.identity.name if sample.identity else own))
        return places


def _places_of(unit: str, text: str) -> list[tuple[int, int]]:
    shape = text if text.isascii() else "".join(map(_shape, text))
    return [match.span() for match in _UNITS[unit].finditer(shape)]


@cache
def _shape(char: str) -> str:
    """So that names part in the same places in any alphabet, and never at an accent that is stored apart."""
    category = unicodedata.category(char)
    return "A" if category == "Lu" else "a" if category in ("Ll", "Mn", "Mc") else char


def _spans(counts: set[int]) -> Iterator[str]:
    """Each part, pair, start and end. Counting from the back matters only where the counts differ."""
    most = min(max(counts), _MAX_PLACES)
    yield from map(str, range(1, most + 1))
    yield from (f"1..{at}" for at in range(2, most + 1))
    yield from (f"{at}..{at + 1}" for at in range(2, most))
    yield from (f"{at}..-1" for at in range(2, min(most - 1, 4)))
    for at in range(1, min(most, 4) + 1) if len(counts) > 1 or max(counts) > most else ():
        yield from (f"-{at}", f"1..-{at + 1}", f"-{at + 1}..-{at}")


def _span[T](parts: Sequence[T], first: int, last: int) -> Sequence[T]:
    """Counted from 1, or from -1 at the end. A start is never empty, so that "Anna" goes with "Anna 2"."""
    start, stop = (at - 1 if at > 0 else len(parts) + at for at in (first, last))
    return parts[max(start, 0) : max(stop + 1, first == 1)]


def _cut(text: str, parts: Sequence[tuple[int, int]], first: int, last: int) -> str | None:
    own = _span(parts, first, last)
    return text[own[0][0] : own[-1][1]] if own else None


def _span_title(unit: str, first: int, last: int) -> str:
    if first == last:
        return f"the last {unit}" if first == -1 else f"{unit} {abs(first)}{' from the end' * (first < 0)}"
    if first == 1 and last < -1:
        return f"all but the last {unit}" if last == -2 else f"all but the last {-last - 1} {unit}s"
    if last == -1 and first > 0:
        return f"{unit}s {first} and on"
    return f"{unit}s {abs(first)} to {abs(last)}{' from the end' * (last < 0)}"


def _letters(texts: Values) -> Values:
    """Sorted, so that "Anna Rossi" goes with "Rossi, Anna"."""
    words = (re.findall(r"[^\W\d_]+", text or "") for text in texts)
    return [" ".join(sorted(own, key=str.casefold)) or None for own in words]


def _core(texts: Values) -> Values:
    """An id that nothing sets off: what is left of "preannaleft" without a start and an end that many names have."""
    cores = [text or "" for text in texts]
    for _ in range(2):  # each turn cuts the starts and reverses the rest
        starts = [_START.findall(text)[0] for text in cores]
        counts = Counter(start[:size] for start in starts for size in range(1, len(start) + 1))
        common = {start for start, count in counts.items() if count > len(texts) / _MIN_RARE_WORDS}
        cut = {start: sum(start[: at + 1] in common for at in range(len(start))) for start in set(starts)}
        cores = [text[cut[start] :][::-1] for text, start in zip(cores, starts, strict=True)]
    return [core or None for core in cores]


def _rarest(texts: Values) -> Values:
    """An id that has no fixed place: of a name's words, the one that fewest other names have."""

    def words(text: str) -> list[str]:
        found, before, end = [], "", -1
        for start, stop in _places_of("piece", text):
            run = id_key(text[start:stop])
            # A number goes with the letters before it, or person 2 would be mistaken for take 2.
            is_bound = run.isdecimal() and (start == end or len(run) < _MIN_ID_DIGITS)
            found.append((before if before.isalpha() else "#" * bool(before)) * is_bound + run)
            before, end = run, stop
        return found

    own = {text: words(text) for text in set(texts) if text}
    counts = Counter(word for text in texts if text for word in set(own[text]))
    rarest = {
        text: min(
            (word for word in each if 1 < counts[word] <= len(texts) / _MIN_RARE_WORDS),
            key=counts.__getitem__,
            default=None,
        )
        for text, each in own.items()
    }
    return [rarest.get(text or "") for text in texts]


def _filled_down(texts: Values) -> Values:
    last = None
    return [last := text or last for text in texts]


_RULES = {
    "letters": ("the letters of {}", _letters),
    "rare": ("the rarest word of {}", _rarest),
    "core": ("{} without its common start and end", _core),
    "down": ("{}, filled down", _filled_down),
}
