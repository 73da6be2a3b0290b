"""Matching column names as people type them."""

import re
from collections.abc import Sequence

_FILLER = re.compile(r"[\s_\-]+")


def plain_name(name: str) -> str:
    """Without case, spaces, hyphens and underscores: "Subject ID" and "subject_id" are one name."""
    return _FILLER.sub("", name).casefold()


def find_name(columns: Sequence[str], names: Sequence[str]) -> int | None:
    """The position in `columns` of the first of `names` that is among them."""
    plain = [plain_name(column) for column in columns]
    for name in names:
        if name in columns:
            return columns.index(name)
        if plain_name(name) in plain:
            return plain.index(plain_name(name))
    return None
