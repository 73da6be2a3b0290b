"""What a column's name says about its role, for tables and label sheets of every kind."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ..base.errors import InputError

# Each in order of preference.
LABEL_NAMES = (
    "label",
    "class",
    "classlabel",
    "component",
    "diagnosis",
    "target",
    "outcome",
    "category",
    "condition",
)
GROUP_NAMES = (
    "subject",
    "patient",
    "participant",
    "person",
    "individual",
    "donor",
    "mouse",
    "rat",
    "animal",
    "specimen",
    "scan",
)
SAMPLE_NAMES = ("sample", "id", "name")
FILE_NAMES = ("file", "path", "filepath", "recording", "folder")
BATCH_NAMES = ("session", "batch")

_ENDINGS = ("", "s", "id", "name", "no", "nr", "num", "number", "code")


def fold_text(text: str) -> str:
    """The form in which names that differ only in case, spacing or Unicode composition are equal."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def column_key(name: str) -> str:
    return re.sub(r"[\W_]", "", fold_text(name))


def find_column(columns: Iterable[str], names: Sequence[str]) -> str | None:
    """The column named like the first of `names` that has one: `Patient ID` is named like `patient`."""
    by_key = {column_key(column): column for column in reversed(list(columns))}
    return next((by_key[name + end] for name in names for end in _ENDINGS if name + end in by_key), None)


def named_column(columns: Sequence[str], name: str, option: str) -> str:
    """The column that the user named for `option`."""
    matches = [column for column in columns if column == name] or [
        column for column in columns if column_key(column) == column_key(name)
    ]
    if not matches:
        shown = ", ".join(columns[:12]) + (", ..." if len(columns) > 12 else "")
        raise InputError(f"There is no {option} column {name!r}. The columns are: {shown or 'none'}.")
    return matches[0]


def label_column(columns: Sequence[str], chosen: str | None) -> str | None:
    return named_column(columns, chosen, "label") if chosen else find_column(columns, LABEL_NAMES)


def group_column(columns: Sequence[str], chosen: str | None, label: str | None) -> str | None:
    """A column called just `group` comes last, since people also call their classes that."""
    if chosen:
        return None if chosen.casefold() == "none" else named_column(columns, chosen, "group")
    return find_column((column for column in columns if column != label), (*GROUP_NAMES, "group"))
