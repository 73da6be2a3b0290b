"""Dates in headers."""

from contextlib import suppress
from datetime import datetime


def parsed_time(text: str, *forms: str) -> datetime | None:
    """By the first form that fits. A malformed or blanked date is no reason to refuse the signals."""
    for form in forms if text[:1].isdigit() else ():
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None
