"""The column titles of Anritsu's VectorStar and ShockLine, which number their traces and name them above."""

import re
from collections.abc import Sequence

from ...base.errors import InputError
from ...data.labels import natural_order
from .headers import find_parameter

ANRITSU_HEADER = re.compile(r"\bFREQ\d+\.[KMG]?HZ\b", re.IGNORECASE)

_COLUMN = re.compile(r"([a-z_]+)(\d+)(?:\.(\w+))?", re.IGNORECASE)  # FREQ1.GHZ, LOGMAG1, PHASE1.DEG
_NAMES = re.compile(r"!\s*PARAMETER\W*(.*)", re.IGNORECASE)


def anritsu_titles(names: Sequence[str], preamble: Sequence[str]) -> list[str]:
    """Titles such as "S21 LOGMAG". Traces over time, or of a receiver ratio, get one that is passed over."""
    columns = [_COLUMN.fullmatch(name) for name in names]
    traces = sorted({column[2] for column in columns if column}, key=natural_order)
    stated = next((match[1] for line in preamble if (match := _NAMES.match(line))), "")
    parameters = re.findall(r"[^\s,;]+", stated)
    if len(traces) > 1 and len(parameters) != len(traces):
        raise InputError(
            f"It has {len(traces)} traces, but no !PARAMETER line that names each. Save it again, whole."
        )
    parameter_of = dict(zip(traces, parameters, strict=False))
    swept = {column[2] for column in columns if column and column[1].upper() == "FREQ"}

    def title(column: re.Match[str]) -> str:
        quantity, trace, unit = column.groups("")
        if quantity.upper() == "FREQ":
            return f"Frequency {unit}"
        parameter = find_parameter(parameter_of[trace], whole=True) if parameter_of else ""
        return f"{parameter} {quantity} {unit}" if trace in swept and parameter is not None else "Other"

    return [title(column) if column else name for name, column in zip(names, columns, strict=True)]
