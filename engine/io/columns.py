"""What a column's name says about its role, for tables and label sheets of every kind."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from ..base.errors import InputError

# Each in order of preference.
LABEL_NAMES = (
    "label",
    "class",
    "classlabel",
    "classification",
    "component",
    "diagnosis",
    "target",
    "outcome",
    "category",
    "condition",
)
GROUP_NAMES = (
    "subject",
    "subj",
    "patient",
    "ptid",
    "patid",
    "participant",
    "volunteer",
    "proband",
    "person",
    "userid",
    "individual",
    "donor",
    "mouse",
    "rat",
    "animal",
    "specimen",
    "scan",
)
# Classes and measurements are also headed like this, so these give groups only where nothing above does.
LOOSE_GROUP_NAMES = ("mrn", "pid", "user", "group")
SAMPLE_NAMES = ("sample", "id", "name")
FILE_NAMES = ("file", "path", "filepath", "recording", "folder")
BATCH_NAMES = ("session", "batch")
ID_ENDING = re.compile(r"(?i:[\W_]id)$|[a-z]I[Dd]$")

# Text that is pasted from a web page or from Windows brings these along, and so do files that are joined.
INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")

_ENDINGS = ("", "s", "id", "name", "no", "nr", "num", "number", "code")
_BRACKETED = re.compile(r"(.+?)[(\[]([^()\[\]]+)[)\]]")
_WHOLE_DECIMAL = re.compile(r"([-+]?\d+)[.,]0")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)} | {0x3000: ord(" ")}


def narrowed(text: str) -> str:
    """Without the full-width forms that East Asian keyboards type. NFKC would also change µV and cm⁻¹."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def fold_text(text: str) -> str:
    """The form in which names that differ only in case, spacing, width or Unicode composition are equal."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", narrowed(INVISIBLE.sub("", text)))
    return " ".join(text.casefold().split())


def fold_value(cell: str) -> str:
    """The same for labels and ids, which may also be saved as 1 or as 1.0."""
    text = fold_text(unicodedata.normalize("NFKC", cell))
    return whole[1] if (whole := _WHOLE_DECIMAL.fullmatch(text)) else text


def column_key(name: str) -> str:
    """Only its letters and digits: "Subject ID" and "subject_id" are one name."""
    return re.sub(r"[\W_]", "", fold_text(name))


def find_column(columns: Iterable[str], names: Sequence[str]) -> str | None:
    """The column named like the first of `names` that has one: `Patient ID` is named like `patient`."""
    by_key = {column_key(column): column for column in reversed(list(columns))}
    return next((by_key[name + end] for name in names for end in _ENDINGS if name + end in by_key), None)


def find_name(columns: Sequence[str], names: Sequence[str]) -> int | None:
    """The position in `columns` of the first of `names` that is among them, with no ending added."""
    keys = [column_key(column) for column in columns]
    for name in names:
        if name in columns:
            return columns.index(name)
        if (key := column_key(name)) and key in keys:
            return keys.index(key)
    return None


def split_unit(name: str) -> tuple[str, str]:
    """The name without the brackets that end it, as in "Glucose (mg/dL)", and what they hold."""
    found = _BRACKETED.fullmatch(narrowed(name).strip())
    return (found[1], found[2].strip()) if found else (name, "")


def similar_columns(columns: Sequence[str], name: str) -> list[str]:
    """Those named like it but for a unit or a slip of the hand, the closest first."""
    stems = {column: column_key(split_unit(column)[0]) for column in columns}
    close = difflib.get_close_matches(column_key(split_unit(name)[0]), set(stems.values()), cutoff=0.8)
    return [column for stem in close for column in columns if stems[column] == stem][:3]


def named_column(columns: Sequence[str], name: str, option: str) -> str:
    """The column that the user named for `option`."""
    matches = [column for column in columns if column == name] or [
        column for column in columns if column_key(column) == column_key(name)
    ]
    if not matches:
        like = similar_columns(columns, name)
        columns = [*like, *(column for column in columns if column not in like)]
        shown = ", ".join(columns[:12]) + (", ..." if len(columns) > 12 else "")
        hint = f" Did you mean {like[0]!r}?" if like else ""
        raise InputError(f"There is no {option} column {name!r}.{hint} The columns are: {shown or 'none'}.")
    return matches[0]


def label_column(columns: Sequence[str], chosen: str | None) -> str | None:
    return named_column(columns, chosen, "label") if chosen else find_column(columns, LABEL_NAMES)


def group_column(columns: Sequence[str], chosen: str | None, label: str | None) -> str | None:
    if chosen:
        return None if chosen.casefold() == "none" else named_column(columns, chosen, "group")
    return find_column((column for column in columns if column != label), (*GROUP_NAMES, *LOOSE_GROUP_NAMES))
