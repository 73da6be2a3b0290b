"""Immutable records that turn into JSON plus raw arrays, and back, without running any stored code."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

_NUMBER_KINDS = "biufc"
_ALIGNMENT = 16
_MAX_LENGTH = 2**30  # of an axis, which the bytes do not limit in an empty array
_PLAIN = frozenset({str, int, bool, type(None)})

type Layout = tuple[str, Mapping[str, str]]  # a tag, and the attribute behind each stored field


class Stored(BaseModel):
    """A record of numbers, strings, tuples, string-keyed dicts, numeric arrays and other records.

    Those that files may hold are listed in `store/format.py`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)


def to_tree(value: object, layout: Callable[[type[Stored]], Layout]) -> tuple[Any, bytes]:
    """Split a value into a JSON-ready tree and the bytes of its arrays."""
    arrays = bytearray()

    def walk(item: object) -> Any:
        if type(item) in _PLAIN:
            return item
        if isinstance(item, tuple | list):
            return [part if type(part) in _PLAIN else walk(part) for part in item]
        if isinstance(item, np.generic):
            item = item.item()
        if isinstance(item, float) and not math.isfinite(item):
            return {"$": "float", "value": str(item)}
        if isinstance(item, str | int | float):
            return item
        if isinstance(item, dict):
            return {"$": "dict", "items": {key: walk(part) for key, part in item.items()}}
        if isinstance(item, np.ndarray) and item.dtype.kind in _NUMBER_KINDS:
            dtype = item.dtype.newbyteorder("<")
            arrays.extend(bytes(-len(arrays) % _ALIGNMENT))
            node = {"$": "array", "dtype": dtype.str, "shape": list(item.shape), "offset": len(arrays)}
            arrays.extend(item.astype(dtype, copy=False).tobytes())
            return node
        if isinstance(item, Stored):
            tag, fields = layout(type(item))
            return {"$": tag} | {key: walk(getattr(item, name)) for key, name in fields.items()}
        raise TypeError(f"A {type(item).__name__} cannot be stored.")

    return walk(value), bytes(arrays)


def from_tree(tree: Any, arrays: bytes, build: Callable[[str, dict[str, Any]], Any]) -> Any:
    """Rebuild what `to_tree` split. Arrays are read-only views, so a header cannot make it allocate."""
    if isinstance(tree, list):
        return tuple(from_tree(part, arrays, build) for part in tree)
    if not isinstance(tree, dict):
        return tree
    match tag := tree["$"]:
        case "float":
            return float(tree["value"])
        case "dict":
            return {key: from_tree(part, arrays, build) for key, part in tree["items"].items()}
        case "array":
            return array_of(tree, arrays)
    return build(tag, {name: from_tree(part, arrays, build) for name, part in tree.items() if name != "$"})


def array_of(node: Mapping[str, Any], arrays: bytes) -> np.ndarray:
    dtype, shape = np.dtype(node["dtype"]), node["shape"]
    if dtype.kind not in _NUMBER_KINDS:
        raise ValueError(f"an array holds {dtype}, not numbers")
    if not all(type(size) is int and 0 <= size <= _MAX_LENGTH for size in shape):
        raise ValueError("an array has no proper shape")
    return np.frombuffer(arrays, dtype, math.prod(shape), node["offset"]).reshape(shape)


def tree_hash(tree: Any, arrays: bytes) -> str:
    return hashlib.sha256(json.dumps(tree).encode() + arrays).hexdigest()


@cache
def _own_layout(of: type[Stored]) -> Layout:
    return of.__name__.lower(), {name: name for name in of.model_fields}


def fingerprint(value: object) -> str:
    """A hash that is equal for equal contents. Records that hold arrays cannot be compared with `==`."""
    return tree_hash(*to_tree(value, _own_layout))
