"""Counts in sentences."""

_IRREGULAR = {"spectrum": "spectra", "person": "people", "mouse": "mice"}


def plural(noun: str) -> str:
    *first, last = noun.split(" ")
    return " ".join([*first, _IRREGULAR.get(last) or last + ("es" if last.endswith(("s", "ch")) else "s")])


def counted(count: int, noun: str) -> str:
    """ "1 spectrum", "1,200 spectra"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"
