"""The day and the instrument that the free text of a file's header names."""

import re
from contextlib import suppress
from datetime import date

# Keys start their line, so that a date of birth or a "device model" is never taken.
_START = r"^[^\w\n]*(?:var )?"
_END = r'"?[ ]*[=:;,\t ][=:\t "]*'
_DAY_KEY = re.compile(
    _START
    + r"(?:(?:long|meas\w* ?|acq\w*\.? ?)?date(?:\W?time| and time)?|time ?stamp|acquired)"
    + _END
    + r"(?! *of\b)(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_INSTRUMENT_KEY = re.compile(
    _START + r"(?:model|serial(?: n\w+\.?)?|instrument|spectrometer)" + _END + r'([^\t\n",;]+)',
    re.IGNORECASE | re.MULTILINE,
)
# Maker, model, serial number and firmware: an instrument's answer to *IDN? (IEEE 488.2).
_IDENTIFICATION = re.compile(r"^! ?[A-Za-z][\w &]+,([\w -]+,[\w -]+),[A-Z]?\.?\d+\.[\w.]+\s*$", re.MULTILINE)
_TIME = re.compile(r"T?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")
_FIRST_YEAR = 1970  # an earlier one is a blank or misread field
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def stated_day(header: str) -> date | None:
    return next(filter(None, map(parse_day, _DAY_KEY.findall(header))), None)


def stated_instrument(header: str) -> str:
    """Its model and serial number, as far as they are given."""
    found = _IDENTIFICATION.findall(header) or _INSTRUMENT_KEY.findall(header)
    return " ".join(dict.fromkeys(each.strip() for each in found))


def parse_day(text: str) -> date | None:
    """Where day and month could be either way round, the day is first. Equal texts give equal days."""
    text = _TIME.sub(" ", text.casefold())
    numbers = [int(digits) for digits in re.findall(r"\d{1,8}", text)[:3]]
    month = next((at for at, name in enumerate(_MONTHS, 1) if name in text), None)
    if month and len(numbers) >= 2:
        numbers = [numbers[0], month, numbers[1]]
    if len(numbers) < 3:
        return None
    first, second, third = numbers
    for year, month, day in ((third, second, first), (third, first, second), (first, second, third)):
        with suppress(ValueError):
            found = date(year if year > 99 else year + (1900 if year >= 70 else 2000), month, day)
            if found.year >= _FIRST_YEAR:
                return found
    return None
