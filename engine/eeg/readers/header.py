"""The text, sections and dates of headers."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime


def header_text(raw: bytes) -> str:
    """Standards ask for ASCII or UTF-8; clinical systems write Latin-1."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.replace(b"\x83\xca", b"\xb5").decode("latin-1")  # the first is µ in Shift JIS
    return text.replace("\0", " ").strip()


def ini_sections(text: str) -> Mapping[str, list[tuple[str, str]]]:
    """The keys and values under each [name], in lower case. configparser refuses the prose that vendors add."""
    parts, sections = re.split(r"^\[([\w ]+)\]\s*$", text, flags=re.MULTILINE), defaultdict(list)
    for name, body in zip(parts[1::2], parts[2::2], strict=True):
        cut = (line.partition("=") for line in body.split("\n") if not line.startswith(";"))
        sections[name.casefold()] += [(key.strip(), value.strip()) for key, equals, value in cut if equals]
    return sections


def parsed_time(text: str, *forms: str) -> datetime | None:
    """By the first form that fits. A malformed or blanked date is no reason to refuse the signals."""
    for form in forms if text[:1].isdigit() else ():
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None
