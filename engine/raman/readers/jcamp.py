"""JCAMP-DX (McDonald and Wilks, 1988), plain or compressed, with one block or several."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...io.stated import parse_day
from ...io.text import parse_number, read_text
from .block import Block, check_size, unit_in

MAX_POINTS = 2_000_000

# An exponent needs its sign, since E and e are also the compressed digits 5 and -5.
_TOKEN = re.compile(
    r"([@A-Ia-i%J-Rj-rS-Zs])(\d*\.?\d*)|([-+]?(?:\d+\.?\d*|\.\d+)(?:[Ee][-+]\d+)?)|(\?)|([^\s,;])"
)
_PLAIN_TOKEN = re.compile(r"()()([-+]?(?:\d+\.?\d*|\.\d+)(?:[Ee][-+]?\d+)?)|(\?)|([^\s,;])")
_COMPRESSED = re.compile(r"[@A-DF-Za-df-s%]")
_VALUES = {letter: str(digit) for digit, letter in enumerate("@ABCDEFGHI")}
_VALUES |= {letter: f"-{digit}" for digit, letter in enumerate("abcdefghi", start=1)}
_DIFFERENCES = {letter: str(digit) for digit, letter in enumerate("%JKLMNOPQR")}
_DIFFERENCES |= {letter: f"-{digit}" for digit, letter in enumerate("jklmnopqr", start=1)}
_REPEATS = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", start=1)}


def read_jcamp(path: Path) -> list[Block]:
    text = re.sub(r"\$\$.*", "", read_text(path))
    open_blocks: list[dict[str, str]] = []
    blocks: list[Block] = []
    for record in re.split(r"^[ \t]*##", text, flags=re.MULTILINE)[1:]:
        label, _, value = record.partition("=")
        label = re.sub(r"[\s_/-]", "", label).upper()
        if label == "TITLE":
            open_blocks.append({})
        if open_blocks:
            open_blocks[-1][label] = value.strip()
        if label == "END" and open_blocks:
            fields = open_blocks.pop()
            if "XYDATA" in fields or "XYPOINTS" in fields:
                blocks.append(_block(fields))
                check_size(len(blocks), len(blocks[-1].axis))
    if open_blocks:
        raise InputError("It stops before its ##END= line, so it is cut short.")
    if not blocks:
        raise InputError("It holds no ##XYDATA= or ##XYPOINTS= table. Peak lists and NTUPLES are not read.")
    return blocks if len(blocks) > 1 else [replace(blocks[0], names=())]


def _block(fields: dict[str, str]) -> Block:
    def number(label: str, default: float | None = None) -> float:
        value = parse_number(fields[label]) if fields.get(label) else default
        if value is None:
            raise InputError(f"Its ##{label}= line is missing or holds no number.")
        return value

    form, _, table = (fields.get("XYDATA") or fields.get("XYPOINTS", "")).partition("\n")
    promised = number("NPOINTS", None if "++" in form else 0)
    if not 0 <= promised <= MAX_POINTS:
        raise InputError(f"It claims {promised:,.0f} points; the limit is {MAX_POINTS:,}.")
    pattern = (
        _TOKEN if _COMPRESSED.search(table) or re.search(r"\n[\d. ]+[Ee]\d+[Ee]", table) else _PLAIN_TOKEN
    )
    if "++" in form:
        starts, counts, values = _decode_lines(table, pattern, int(promised))
        axis = np.linspace(number("FIRSTX"), number("LASTX"), len(values))
        listed = starts * number("XFACTOR", 1)
        # Some programs write uneven axes this way, with one point to a line.
        if len(starts) == len(values):
            axis = listed
        elif len(starts) > 1 and np.abs(listed - axis[counts]).max() > 2 * abs(axis[1] - axis[0]) + 1:
            axis = np.interp(np.arange(len(values)), [*counts, len(values) - 1], [*listed, axis[-1]])
    else:
        pairs = np.array(_decode_line(table, _PLAIN_TOKEN, 2 * MAX_POINTS)[0])
        axis, values = pairs[: len(pairs) // 2 * 2 : 2] * number("XFACTOR", 1), pairs[1::2]
    if promised and len(values) != promised:
        raise InputError(f"Its header promises {promised:.0f} points, but it holds {len(values)}.")
    unit = unit_in(fields.get("XUNITS", ""))
    if unit is None and fields.get("XUNITS", "").upper() not in ("", "ARBITRARY UNITS"):
        raise InputError(f"Its axis is in {fields['XUNITS'][:30]!r}, so it is not read as a Raman spectrum.")
    technique = fields.get("DATATYPE", "raman").casefold()
    laser = next(
        (
            value
            for label, value in fields.items()
            if re.search("LASER|EXCITATION", label) and "WAVEL" in label
        ),
        "",
    )
    return Block(
        source="JCAMP-DX",
        axis=axis,
        values=values[None] * number("YFACTOR", 1),
        unit=unit,
        laser=parse_number(laser.casefold().removesuffix("nm")),
        instrument=fields.get("SPECTROMETERDATASYSTEM", ""),
        day=parse_day(fields.get("LONGDATE") or fields.get("DATE", "")),
        names=[" ".join(fields["TITLE"].split())],
        notes=() if "raman" in technique else ("The JCAMP file holds another kind of spectrum than Raman.",),
    )


def _decode_lines(
    table: str, pattern: re.Pattern[str], most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each line's x, the number of the point that it belongs to, and all y."""
    starts, counts, values, repeats_last = [], [], [], False
    for line in table.split("\n"):
        numbers, ends_in_difference = _decode_line(line, pattern, most + 2 - len(values))
        if len(numbers) < 2:
            continue
        start, *found = numbers
        # After a difference, the next line repeats the last value as a check. Some writers end with a 0.
        if repeats_last:
            check = found.pop(0)
            if abs(check - values[-1]) > 1e-6 * max(abs(check), 1) and (found or check):
                raise InputError(
                    f"Its compressed values fail their own check near {start:g}, so it is damaged."
                )
        if found:
            starts.append(start)
            counts.append(len(values) - repeats_last)
            values += found
        repeats_last = ends_in_difference
    return np.array(starts), np.array(counts, dtype=np.intp), np.array(values)


def _decode_line(line: str, pattern: re.Pattern[str], most: int) -> tuple[list[float], bool]:
    numbers: list[float] = []
    difference = None
    for letter, digits, plain, missing, stray in pattern.findall(line):
        if stray or (not numbers and letter):
            raise InputError(f"Its table holds {(stray or letter)!r} where a number should be.")
        if letter in _REPEATS:
            times = int(float(_REPEATS[letter] + digits[:12])) - 1
            if len(numbers) + times > most + 1:
                raise InputError("It holds more points than its header promises.")
            last = numbers[-1]
            numbers += [last + (difference or 0) * step for step in range(1, times + 1)]
        elif letter in _DIFFERENCES:
            difference = float(_DIFFERENCES[letter] + digits)
            numbers.append(numbers[-1] + difference)
        else:
            difference = None
            numbers.append(np.nan if missing else float(plain or _VALUES[letter] + digits))
    return numbers, difference is not None
