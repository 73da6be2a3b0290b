"""Finding a file's scan and antenna pair in its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from ..base.errors import InputError
from ..data.table import Table

_GAP = r"[-_ .]?"
_ANTENNA = r"(?:antenna|ant|port|a)"
_PAIR = re.compile(
    rf"(?<![a-z])(?:tx?{_GAP}(\d+){_GAP}rx?{_GAP}(\d+)|rx{_GAP}(\d+){_GAP}tx{_GAP}(\d+)"
    rf"|{_ANTENNA}{_GAP}(\d+){_GAP}(?:to{_GAP})?{_ANTENNA}{_GAP}(\d+)|pair{_GAP}(\d+)(?:[-_](\d+))?)",
    re.IGNORECASE,
)
_SCAN = re.compile(r"(.*?(?<![a-z])scan[-_ ]?\d+)[-_ .]+(.+)", re.IGNORECASE)
_NUMBERS = re.compile(r"(\d+)(?:[-_ ,>]+(\d+))?")
_FIELD = re.compile(r"\{([^{}]*)\}|(\*)")
_EDGES = "-_ ."
_MAX_FIELDS = 6
_PREVIEW_ROWS = 200


def pair_name(text: str) -> str:
    """One name however it is spelled: "tx01_rx14", "A1-A14" and "01_14" are all "1-14"."""
    text = text.strip(_EDGES)
    match = _PAIR.fullmatch(text) or _NUMBERS.fullmatch(text)
    return _numbered(match) if match else text


def split_pair(stem: str) -> tuple[str, str] | None:
    """The rest of a name and its pair, if it has a part that can only mean an antenna pair."""
    match = _PAIR.search(stem)
    if match is None:
        return None
    rest = (stem[: match.start()].strip(_EDGES), stem[match.end() :].strip(_EDGES))
    return "_".join(filter(None, rest)), _numbered(match)


def split_scan(stem: str) -> tuple[str, str] | None:
    """The two halves of a name such as "scan03_17"."""
    match = _SCAN.fullmatch(stem)
    return (match[1], pair_name(match[2])) if match else None


def scan_in_name(stem: str) -> str:
    """Where a name has both a scan and an antenna pair, the scan."""
    return (split_pair(stem) or ("",))[0]


def _numbered(match: re.Match[str]) -> str:
    numbers = [number.lstrip("0") or "0" for number in match.groups() if number]
    return "-".join(reversed(numbers) if match[0].lower().startswith("rx") else numbers)


class NamePattern:
    """Text with {fields} and * for anything else, matched against the end of a path, with or without suffix.

    The fields become columns, as if a label sheet had them. {tx} and {rx} together give {pair}.
    """

    def __init__(self, pattern: str) -> None:
        pattern = pattern.strip().replace("\\", "/")
        pieces = _FIELD.split(pattern)
        self.fields = [name.strip().lower() for name in pieces[1::3] if name is not None]
        if not self.fields or not all(self.fields) or set("{}") & set("".join(pieces[::3])):
            raise InputError(
                f"pattern cannot be {pattern!r}: it should have fields, as in {{scan}}_{{pair}}."
            )
        if len(set(self.fields)) < len(self.fields) or len(pieces) // 3 > _MAX_FIELDS:
            raise InputError(f"pattern should name each field once, and have at most {_MAX_FIELDS} parts.")
        if not all(pieces[3:-1:3]):
            raise InputError("pattern needs some text between its fields, to show where each one ends.")
        expression = re.escape(pieces[0])
        for name, text in zip(pieces[1::3], pieces[3::3], strict=True):
            # The pair takes what is left over, unless that is the scan's: names of scans have more parts.
            expression += "[^/]*" if name is None else "([^/]+)" if name.lower() == "scan" else "([^/]+?)"
            expression += re.escape(text)
        self._expression = re.compile(expression, re.IGNORECASE)
        self._depth = pattern.count("/") + 1

    def match(self, path: PurePath) -> dict[str, str] | None:
        folders = path.parts[-self._depth : -1]
        endings = ("/".join([*folders, name]) for name in (path.stem, path.name))
        match = next(filter(None, map(self._expression.fullmatch, endings)), None)
        if match is None:
            return None
        found = dict(zip(self.fields, match.groups(), strict=True))
        if "tx" in found and "rx" in found:
            found.setdefault("pair", f"{found['tx']}-{found['rx']}")
        return found


@dataclass(frozen=True)
class PatternPreview:
    summary: str
    usable: bool
    table: Table  # some of the files, and their fields


def preview_pattern(pattern: str, paths: Sequence[Path]) -> PatternPreview:
    """What a pattern would find. Files that it does not match are listed first."""
    plain = Table(["File"], [[_short(path)] for path in paths[:_PREVIEW_ROWS]])
    if not pattern.strip():
        return PatternPreview("Without a pattern, scans come from folders, names and the sheet.", True, plain)
    try:
        matcher = NamePattern(pattern)
    except InputError as error:
        return PatternPreview(str(error), False, plain)
    found = [(path, matcher.match(path)) for path in paths]
    matches = [cells for _, cells in found if cells]
    fields = list(matches[0]) if matches else matcher.fields
    counts = ", ".join(f"{name} {len({cells[name] for cells in matches})}" for name in fields)
    summary = f"{len(matches)} of {len(paths)} files match." + f" Different values: {counts}." * bool(matches)
    shown = sorted(found, key=lambda row: row[1] is not None)[:_PREVIEW_ROWS]
    rows = [
        [_short(path), *(cells[name] if cells else "no match" for name in fields)] for path, cells in shown
    ]
    return PatternPreview(summary, bool(matches), Table(["File", *fields], rows))


def _short(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"
