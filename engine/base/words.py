"""Counts and lists in sentences."""

from collections.abc import Sequence

_IRREGULAR = {"spectrum": "spectra", "person": "people", "mouse": "mice"}


def plural(noun: str) -> str:
    *first, last = noun.split(" ")
    return " ".join([*first, _IRREGULAR.get(last) or last + ("es" if last.endswith(("s", "ch")) else "s")])


def counted(count: int, noun: str) -> str:
    """ "1 spectrum", "1,200 spectra"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def joined(names: Sequence[str]) -> str:
    """ "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "") or "none"
