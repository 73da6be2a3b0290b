"""Immutable records that turn into JSON plus raw arrays, and back, without running any stored code."""

import hashlib
import json
import math
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

_NUMBER_KINDS = "biufc"
_ALIGNMENT = 16
_PLAIN = frozenset({str, int, bool, type(None)})
_TYPES: dict[str, type["Stored"]] = {}


class Stored(BaseModel):
    """A record of numbers, strings, tuples, string-keyed dicts, numeric arrays and other records.

    Declare one as `class Thing(Stored, tag="thing")`. The tag and the field names are the file format:
    once released, a new field needs a default and a rename needs a migration.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True)
    tag: ClassVar[str | None] = None

    def __init_subclass__(cls, tag: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.tag = tag
        if tag is not None and _TYPES.setdefault(tag, cls) is not cls:
            raise TypeError(f"The tag {tag!r} already belongs to {_TYPES[tag].__name__}.")

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)


def pack(value: object) -> tuple[Any, bytes]:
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
        if isinstance(item, Stored) and item.tag is not None:
            return {"$": item.tag} | {name: walk(getattr(item, name)) for name in type(item).model_fields}
        raise TypeError(f"A {type(item).__name__} cannot be stored.")

    return walk(value), bytes(arrays)


def unpack(tree: Any, arrays: bytes) -> Any:
    """Rebuild what `pack` split. Arrays are read-only views, so a header cannot make it allocate."""
    if isinstance(tree, list):
        return tuple(unpack(part, arrays) for part in tree)
    if not isinstance(tree, dict):
        return tree
    match tag := tree["$"]:
        case "float":
            return float(tree["value"])
        case "dict":
            return {key: unpack(part, arrays) for key, part in tree["items"].items()}
        case "array":
            dtype = np.dtype(tree["dtype"])
            if dtype.kind not in _NUMBER_KINDS:
                raise ValueError(f"an array holds {dtype}, not numbers")
            return np.frombuffer(arrays, dtype, math.prod(tree["shape"]), tree["offset"]).reshape(
                tree["shape"]
            )
    if tag not in _TYPES:
        raise ValueError(f"it holds a part of the unknown type {tag!r}")
    return _TYPES[tag](**{name: unpack(part, arrays) for name, part in tree.items() if name != "$"})


def fingerprint(value: object) -> str:
    """A hash that is equal for equal contents. Records that hold arrays cannot be compared with `==`."""
    tree, arrays = pack(value)
    return hashlib.sha256(json.dumps(tree).encode() + arrays).hexdigest()
