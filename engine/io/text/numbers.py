"""One cell as a number: decimal marks, thousands marks and the spellings of "missing"."""

import re
from collections.abc import Iterable

from ...base.errors import InputError

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "missing", "?", "-", "--", "—", "–", ".", "<na>"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#num!", "#value!", "#null!"}
)
_PLAIN = re.compile(r"[-+]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([.,' ])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d*))?", re.ASCII)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_COMPLEX = re.compile(r"\(?[-+]?[\d.,]+(?:e[-+]?\d+)? ?[-+] ?[\d.,]+(?:e[-+]?\d+)?[ij]\)?", re.IGNORECASE)
# Accountants write negatives so, but "4-" is also a muscle grade, and "(0.4)" an estimate.
_MAYBE_NEGATIVE = re.compile(r"\( ?[\d.,]+(?:[eE][-+]?\d+)? ?\)|[\d.,]+(?:[eE][-+]?\d+)?-")
_FORTRAN = re.compile(r"([-+]?\d*\.\d+)[dD]([-+]\d+)")
_DRESSED = re.compile(
    r"[<>≤≥~≈']? ?[-−+(]?[$€£¥]? ?[-−+(]?(?:\d+(?:[, ]\d{3})*(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?\)? ?"
    r"(?:± ?[\d.,]+|\*+|[$€£°]|dB[cmi]?|[kMG]?Hz|[µμumn]V|deg|rad|nm|cm-1|counts|cts|a\.u\.)?"
)
_TYPOGRAPHY = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．，－＋", "--   '0123456789.,-+")
_ENOUGH_EVIDENCE = 50


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def parse_number(text: str, decimal: str | None = None) -> float | None:
    text = text.strip()
    if text[:1].isalpha() and text[0] not in "iI":
        return None
    if text.endswith("%") and text.count("%") == 1:
        share = parse_number(text[:-1], decimal)
        return None if share is None else share / 100
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    thousands = {".": ",", ",": "."}.get(decimal or "")
    if _PLAIN.fullmatch(text) and not (thousands and thousands in text):
        return float(text.replace(",", "."))
    grouped = _GROUPED.fullmatch(text)
    if grouped is None:
        return _parse_unusual(text, decimal)
    if grouped[2] == decimal or (thousands and grouped[3] == thousands):
        return None
    return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}")


def _parse_unusual(text: str, decimal: str | None) -> float | None:
    fortran = _FORTRAN.fullmatch(text)
    return parse_number(f"{fortran[1]}e{fortran[2]}", decimal) if fortran else None


def is_dressed_number(text: str) -> bool:
    """Whether a cell that is no number would be one without its bound, currency or unit: "<5", "-20 dB"."""
    if may_be_negative(text):
        return "." in text or "," in text  # whole numbers written so are more often ids and bands
    return _DRESSED.fullmatch(text) is not None


def may_be_negative(text: str) -> bool:
    return _MAYBE_NEGATIVE.fullmatch(text) is not None


def looks_numeric(text: str) -> bool:
    """Whether a cell is a measurement and not a name. Complex values count, though they are read as text."""
    text = text.strip()
    return parse_number(text) is not None or may_be_negative(text) or _COMPLEX.fullmatch(text) is not None


def doubtful_mark(text: str) -> str | None:
    """The mark in a number such as "1,234", which may stand before decimals or after thousands."""
    text = text.translate(_TYPOGRAPHY).strip("-% ")
    return text[-4] if _EITHER.fullmatch(text) else None


def shown_decimal(cells: Iterable[tuple[int, str]]) -> tuple[str | None, dict[str, tuple[int, str]]]:
    """The decimal mark that (line, cell) pairs prove, if any, and the first doubtful pair with each mark.

    "1,234" proves nothing, and "1,23" or "1.234,5" does.
    """
    votes = {".": 0, ",": 0}
    doubtful: dict[str, tuple[int, str]] = {}
    for line, cell in cells:
        marks = [character for character in cell if character in votes]
        if not marks or parse_number(cell) is None:
            continue
        if doubtful_mark(cell):
            doubtful.setdefault(marks[0], (line, cell))
        elif marks.count(marks[-1]) > 1:
            votes["." if marks[-1] == "," else ","] += 1
        else:
            votes[marks[-1]] += 1
        if sum(votes.values()) >= _ENOUGH_EVIDENCE:
            break
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None, doubtful


def usual_marks(separator: str) -> tuple[str, str]:
    """The decimal mark to expect, and the other. Semicolons separate columns where it is the comma."""
    return (",", ".") if separator == ";" else (".", ",")


def find_decimal(cells: Iterable[tuple[int, str]], separator: str) -> str:
    """The decimal mark of (line, cell) pairs. Refuses where it is in doubt."""
    shown, doubtful = shown_decimal(cells)
    if shown:
        return shown
    usual, other = usual_marks(separator)
    if other in doubtful:
        line, cell = doubtful[other]
        raise InputError(
            f"Line {line}: {cell!r} could be {cell.replace(other, '.')} or {cell.replace(other, '')}, and no "
            "other number shows which. Save the file without thousands marks, with commas between the "
            "columns and a point as the decimal mark."
        )
    return usual if doubtful else "."
