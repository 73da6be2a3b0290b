"""What the column titles of an exported trace mean, and what its numbers mean where the titles do not say."""

import re
from typing import NamedTuple

import numpy as np

from ...base.errors import NeedsAnswerError
from ...data.sweep import parameter_name
from ..settings import TraceFormat

_PARAMETER = re.compile(
    r"(?:(?<![a-z])|(?<=re|im|db)|(?<=ang|mag))s ?(?:[(\[]?(\d+) ?[,_] ?(\d+)[)\]]?|([1-9])([1-9]))(?!\d)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+|°")
# The first part that a title has a word of is what its column holds.
_PART_WORDS = {
    "other": {"swr", "vswr", "delay", "ohm", "ohms", "impedance", "admittance", "resistance", "reactance"},
    "radians": {"rad", "radians"},
    "degrees": {"deg", "degree", "degrees", "°"},
    "angle": {"ang", "angle", "phase", "arg", "phs", "unwrapped"},
    "re": {"re", "real"},
    "im": {"im", "imag", "imaginary"},
    "db": {"db", "dbmag", "log", "logmag", "mlog", "logm"},
    "linear": {"lin", "linear", "linmag", "mlin", "abs", "u"},
    "magnitude": {"mag", "magnitude", "amplitude", "amp"},
}
_IDLE_WORDS = re.compile(r"formatted|data|value|part|(?:trc|trace|tr)\d*|y")
_KEYWORDS = frozenset().union(*_PART_WORDS.values())
_PASSIVE = 1.1  # the most that a linear value of a passive device reaches, with calibration error
_CLEARLY_DB = -1.5


class Title(NamedTuple):
    pair: str
    parameter: str
    part: str  # a key of `_PART_WORDS`, or ""

    @property
    def names_a_trace(self) -> bool:
        return bool(self.parameter or self.part)


def find_parameter(text: str, whole: bool = False) -> str | None:
    """S21 from "S21", "Trc1_S21", "S[2,1]" or "dB(S(2,1))"."""
    match = _PARAMETER.fullmatch(text) if whole else _PARAMETER.search(text)
    return parameter_name(int(match[1] or match[3]), int(match[2] or match[4])) if match else None


def parse_title(title: str) -> Title:
    words = _WORD.findall(_PARAMETER.sub(" ", re.sub(r"(?i)\btrace \d+", " ", title)))
    lower = {word.casefold() for word in words}
    part = next((part for part, names in _PART_WORDS.items() if lower & names), "")
    rest = [
        word for word in words if word.casefold() not in _KEYWORDS and not _IDLE_WORDS.fullmatch(word.lower())
    ]
    return Title("-".join(rest), find_parameter(title) or "", part)


def is_frequency(title: str) -> bool:
    return re.match(r"\W*(?:fre[qck]|fréq|stimulus|f\b|f_|[kmgt]?hz\b)", title, re.IGNORECASE) is not None


def frequency_unit(title: str) -> str | None:
    match = re.search(r"(?:(?<![a-z])|(?<=freq))[kmgt]?hz(?![a-z])", title.lower())
    return match[0] if match else None


def in_degrees(angle: np.ndarray) -> np.ndarray:
    """An angle without a unit is in degrees, unless it wraps round at π as a script's does."""
    known = np.nan_to_num(angle)
    wraps_at_pi = np.abs(known).max() < 3.15 and np.abs(np.diff(known)).max(initial=0) > 1.5 * np.pi
    return np.degrees(angle) if wraps_at_pi else angle


def settle_format(first: np.ndarray, second: np.ndarray | None, answer: TraceFormat | None) -> TraceFormat:
    """What untitled columns hold. `second` is None where there is none, or it is all zeros."""
    if answer:
        return answer
    first = np.nan_to_num(first)
    low, high = first.min(), first.max()
    if second is None:
        wraps_like_phase = high > 90 and low >= -180 and np.abs(np.diff(first, axis=0)).max(initial=0) > 270
        # A constant is flat in any notation.
        if (low < _CLEARLY_DB and not wraps_like_phase) or low == high:
            return "db"
    else:
        reach = np.abs(np.nan_to_num(second)).max()
        # Small losses in dB are never above zero, and a real part seldom stays below it.
        if high > 0.05 and np.nanmax(np.hypot(first, second)) <= _PASSIVE:
            return "real-imaginary"
        if 10 < reach <= 360 and low < 0 and high <= 0.5:
            return "db"
        if 10 < reach <= 360 and low >= 0 and 0.5 < high <= _PASSIVE:
            return "magnitude"
    raise NeedsAnswerError(
        "trace_format",
        "The header does not say whether the values are dB, real and imaginary parts or linear magnitudes, "
        "and the numbers do not settle it. Set trace_format to db, real-imaginary or magnitude.",
    )
