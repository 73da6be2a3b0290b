"""Labels that are numbers, and telling a measured quantity from codes for classes."""

import math
import re
import unicodedata
from collections.abc import Mapping

from ..io.text import parse_number

_WITH_UNIT = re.compile(r"(.*?\d)[\s_]*((?:[^\W\d_]|[%°‰])[^\s_]*(?: \S+)?)")
_PADDED = re.compile(r"0\d")
_MIN_LEVELS = 5  # the fewest that a calibration for linearity may have (ICH Q2)


def number_part(label: str) -> str:
    """The text before its unit."""
    label = label.strip()
    bare = "%" not in label and parse_number(label) is not None
    return found[1] if not bare and (found := _WITH_UNIT.fullmatch(label)) else label


def parse_quantity(label: str) -> tuple[float, str] | None:
    """The number and the unit of "0.5", "0,5 mM" or "10%". A percentage keeps its unit and its size.

    A lone mark is a decimal mark. `workflow.labelling.plain_labels` removes those that are thousands marks.
    """
    label = label.strip()
    number, unit = None if "%" in label else parse_number(label), ""
    if number is None and (found := _WITH_UNIT.fullmatch(label)):
        number, unit = parse_number(found[1]), found[2]
    return (number, unit) if number is not None and math.isfinite(number) else None


def same_unit(first: str, second: str) -> bool:
    """But for spelling, as µg/mL and ug/ml are. Case counts in a prefix: mW is not MW."""

    def folded(unit: str) -> str:
        unit = "".join(unicodedata.normalize("NFKC", unit).replace("μ", "u").split())
        return unit[:1] + unit[1:].casefold() if unit[1:] and unit[0] in "mM" else unit.casefold()

    return folded(first) == folded(second)


def is_continuous(counts: Mapping[str, int]) -> bool:
    """Whether labels, given with their counts, are plainly the values of a quantity.

    Codes count up from 0 or 1 in whole steps and repeat, or are padded with zeros. A few labels that are no number,
    such as "<LOD", do not turn a quantity into classes.
    """
    parsed = {label: own for label in counts if (own := parse_quantity(label))}
    values = sorted({value for value, _ in parsed.values()})
    if len(values) < _MIN_LEVELS or len(counts) - len(parsed) > len(parsed) // _MIN_LEVELS:
        return False
    units = {unit for _, unit in parsed.values()} - {""}
    if units or not all(value.is_integer() for value in values):
        return len(units) <= 1 or all(len(unit) > 1 for unit in units)  # 1a, 1b and 2a are stages
    counting = abs(values[0]) <= 1 and values[-1] - values[0] < 1.5 * len(values)
    repeating = sum(counts.values()) >= 2 * len(values)
    return not ((counting and repeating) or any(map(_PADDED.match, parsed)))
