"""Records to trees and back, by the table in `format.py`, for the model file and the project file alike."""

import pkgutil
from functools import cache
from typing import Any

from ..base.errors import InputError
from ..base.stored import Layout, Stored, from_tree, to_tree, tree_hash
from ..pipeline.model import Model
from .alias import Alias
from .format import RECORDS
from .plugin_records import PLUGIN_PREFIX, MissingPluginError, plugin_record, plugin_tag

# What reading raises on a tree that this program did not write.
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_ENGINE = __name__.removesuffix("store.records")
_TAGS = {_ENGINE + reference: tag for tag, (reference, _) in RECORDS.items()}


class UnknownPartError(ValueError):
    """A tag or a field that this version does not know."""


def pack(value: object) -> tuple[Any, bytes]:
    return to_tree(value, _layout)


def restore(tree: Any, arrays: bytes) -> Any:
    return from_tree(tree, arrays, lambda tag, fields: build(tag, **fields))


def build(tag: str, /, **fields: Any) -> Any:
    """The record with this tag, from fields by their stored names."""
    of, attributes = record_type(tag)
    if unknown := fields.keys() - attributes:
        raise UnknownPartError(f"its part {tag!r} has the unknown field {min(unknown)[:40]!r}")
    return of(**{attributes[key]: value for key, value in fields.items()})


@cache
def record_type(tag: str) -> tuple[type[Stored], dict[str, str]]:
    """A tag's class, and the attribute behind each stored field. No other class is ever built from a file."""
    if tag.startswith(PLUGIN_PREFIX):
        of = plugin_record(tag)
        return of, {name: name for name in of.model_fields}
    if tag not in RECORDS:
        raise UnknownPartError(f"it holds a part of the unknown type {tag[:40]!r}")
    reference, fields = RECORDS[tag]
    names = (field.partition("=") for field in fields.split())
    return pkgutil.resolve_name(_ENGINE + reference), {key: attribute or key for key, _, attribute in names}


def why_unreadable(error: Exception) -> str | None:
    """What follows a file's name in the message, if the file may well be sound."""
    if isinstance(error, MissingPluginError):
        return str(error)
    if isinstance(error, UnknownPartError):
        return f"was saved by a newer Swarmscope: {error}"
    return None


def stored_hash(record: object) -> str:
    """A hash for saving. It survives renamed classes, added fields and the upgrade of a model's format."""
    if isinstance(record, Model) and (alias := record.summary(Alias)):
        own = stored_hash(record.replace(summaries=[each for each in record.summaries if each is not alias]))
        return alias.former if own == alias.current else own
    tree, arrays = pack(record)
    return tree_hash(_without_defaults(tree), arrays)


def _without_defaults(tree: Any) -> Any:
    if isinstance(tree, list):
        return [_without_defaults(part) for part in tree]
    if not isinstance(tree, dict) or tree["$"] in ("float", "array"):
        return tree
    if tree["$"] == "dict":
        return tree | {"items": {key: _without_defaults(part) for key, part in tree["items"].items()}}
    defaults = _defaults(tree["$"])
    return {
        key: _without_defaults(part)
        for key, part in sorted(tree.items())
        if key not in defaults or part != defaults[key]
    }


@cache
def _defaults(tag: str) -> dict[str, Any]:
    of, attributes = record_type(tag)
    fields = {key: of.model_fields[name] for key, name in attributes.items()}
    return {
        key: pack(field.get_default(call_default_factory=True))[0]
        for key, field in fields.items()
        if not field.is_required()
    }


@cache
def _layout(of: type[Stored]) -> Layout:
    if (tag := _TAGS.get(f"{of.__module__}:{of.__qualname__}") or plugin_tag(of)) is None:
        raise InputError(
            f"This model cannot be saved without a pickle: its {of.__name__} belongs to neither Swarmscope nor "
            "an installed plug-in."
        )
    return tag, record_type(tag)[1]
