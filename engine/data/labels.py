"""Labels: from folders, made uniform, and merged into classes."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..base.errors import InputError
from ..base.words import listed
from ..io.columns import fold_text, fold_value
from ..io.text import is_missing
from .groups import DIVISION, OCCASION, subject_id

_NO_LABEL = re.compile(r"|NA|na|(?i:n/a|nan|#n/a|null)|\?")  # "Na" is sodium
_FULL_STOP = re.compile(r"(?<=[^\W\d])\.$")
_SHORT_ID = re.compile(r"(p|s|pt|vp|id)[-_ ]?\d+")
# Names that mean "the reference" in any study. A negation does not: "abnormal" is to be found, "uninfected" is not.
_REFERENCE = re.compile(
    r"(healthy|normal|negative|controls?|ctrl|sham|untreated|wild.?type|background|baseline|rest|organi[sz]ed"
    r"|benign|absent)\b.*|0|-1?|no|neg|none|false|hc|wt"
)
_ABSENCE = re.compile(r"(?:non[ -]?|(?:no|without)[ -])(.+)|(.+?)[ -]?(?:free|negative|-)")


def folder_labels(folders: Sequence[tuple[str, ...]]) -> list[str | None]:
    """For each file's folders under its source, the first one at which files differ and that is no subject."""
    shared = shared_depth(folders)
    if all(len(parts) == shared for parts in folders):
        shared = max(shared - 1, 0)
    distinct = dict.fromkeys(folders)
    names = {parts: list(filter(_names_a_class, parts[shared:])) for parts in distinct}
    # In P01/rest and 2024-03-01/wet the classes are one level down.
    below = {own[1] if own[1:] and _is_numbered(own[0]) else "" for own in names.values()}
    level = int(len(below) > 1 and "" not in below and not re.search(r"\d", "".join(below)))
    labels = {parts: own[level] if own else None for parts, own in names.items()}
    if len(set(labels.values()) - {None}) == 1:  # beside "control" alone, "test" is a class
        tests = [parts for parts in distinct if fold_text("".join(parts[shared:])) == "test"]
        labels |= {parts: parts[-1] for parts in tests}
    return [labels[parts] for parts in folders]


def shared_depth(folders: Sequence[tuple[str, ...]]) -> int:
    """How many leading folders all paths have in common."""
    levels = list(zip(*set(folders), strict=False))
    return next((depth for depth, names in enumerate(levels) if len(set(names)) > 1), len(levels))


def could_name_class(name: str) -> bool:
    """Whether a file's name is no subject, date, or division such as "train"."""
    parts = re.split(r"[\W_]+", name)
    return all(map(_names_a_class, (name, *parts))) and not _is_numbered(name)


def _names_a_class(folder: str) -> bool:
    return subject_id(folder) is None and not DIVISION.fullmatch(fold_text(folder))


def _is_numbered(folder: str) -> bool:
    return any(pattern.fullmatch(fold_text(folder)) for pattern in (_SHORT_ID, OCCASION))


def uniform_labels(labels: Iterable[str | None]) -> list[str | None]:
    """Spellings that differ only in case, spaces or a full stop become the first of them; blanks and NA become None."""
    labels = list(labels)
    spelling: dict[str, str] = {}
    uniform: dict[str | None, str | None] = dict.fromkeys(labels)
    for label in uniform:
        if not _NO_LABEL.fullmatch(text := " ".join((label or "").split())):
            uniform[label] = spelling.setdefault(_FULL_STOP.sub("", fold_value(text)), text)
    return [uniform[label] for label in labels]


def holds_classes(cells: Sequence[str]) -> bool:
    """Whether a column has a few values that repeat."""
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 <= len(set(filled)) <= min(len(filled) // 2, 50)


def class_of_label(classes: Mapping[str, Sequence[str]], labels: Sequence[str]) -> dict[str, str]:
    """The class of each kept label, in the order of the classes."""
    if not classes:
        return {label: label for label in labels}
    known = {fold_value(label): label for label in labels}
    merged: dict[str, str] = {}
    for name, members in classes.items():
        for member in members:
            if fold_value(member) not in known:
                raise InputError(f"No sample has the label {member!r}. The labels are: {listed(labels)}.")
            if merged.setdefault(known[fold_value(member)], name) != name:
                raise InputError(f"The label {member!r} cannot be in two classes.")
    return merged


def class_named(name: str, classes: Sequence[str]) -> str:
    for known in classes:
        if fold_value(known) == fold_value(name):
            return known
    raise InputError(f"The positive class cannot be {name!r}. The classes are: {listed(classes)}.")


def names_reference(name: str) -> bool:
    """Whether a class is named as what others are held against, such as "control"."""
    return _REFERENCE.fullmatch(fold_text(name).replace("_", " ")) is not None


def named_positive(classes: Sequence[str]) -> str | None:
    """Of two classes, the one to detect if the other is named as the reference or as its absence. It never guesses."""
    if len(classes) != 2:
        return None
    words = [fold_text(name).replace("_", " ") for name in classes]
    negative = list(map(names_reference, classes))
    if not any(negative):
        lacked = [(match[1] or match[2]) if (match := _ABSENCE.fullmatch(own)) else None for own in words]
        present = [re.sub(r"^with |[ -]?(positive|\+)$", "", own) for own in words]
        negative = [lacked[0] == present[1], lacked[1] == present[0]]
    return classes[negative.index(False)] if negative.count(True) == 1 else None


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts 2 before 10."""
    parts = re.split(r"(\d{1,18})", name.casefold())
    return [(int(part) if part.isdecimal() else -1, part) for part in parts]
