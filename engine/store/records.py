"""Records to trees and back, by the table in `format.py`, for the model file and the project file alike."""

import hashlib
import json
import pkgutil
from functools import cache
from typing import Any

from ..base.errors import InputError
from ..base.stored import Layout, Stored, from_tree, to_tree
from .format import RECORDS

# What `restore` raises on a tree that this program did not write.
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)
_ENGINE = __name__.removesuffix("store.records")
_TAGS = {_ENGINE + reference: tag for tag, (reference, _) in RECORDS.items()}


def pack(value: object) -> tuple[Any, bytes]:
    return to_tree(value, _layout)


def restore(tree: Any, arrays: bytes) -> Any:
    return from_tree(tree, arrays, _build)


def stored_hash(record: object) -> str:
    """A hash of the stored form, for hashes that are themselves saved: renaming a class does not change it."""
    tree, arrays = pack(record)
    return hashlib.sha256(json.dumps(tree).encode() + arrays).hexdigest()


@cache
def _layout(of: type[Stored]) -> Layout:
    if (tag := _TAGS.get(f"{of.__module__}:{of.__qualname__}")) is None:
        raise InputError(
            "This model holds a fitted object from another library, which cannot be saved without a pickle."
        )
    return tag, _record(tag)[1]


@cache
def _record(tag: str) -> tuple[type[Stored], dict[str, str]]:
    """Only classes that the table names are ever built from a file."""
    if tag not in RECORDS:
        raise ValueError(f"it holds a part of the unknown type {tag!r}")
    reference, fields = RECORDS[tag]
    names = (field.partition("=") for field in fields.split())
    return pkgutil.resolve_name(_ENGINE + reference), {key: attribute or key for key, _, attribute in names}


def _build(tag: str, fields: dict[str, Any]) -> Stored:
    of, attributes = _record(tag)
    return of(**{attributes[key]: value for key, value in fields.items()})
