"""Reading stored records back, for the model file and the project file alike."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from ..base.stored import unpack
from ..kind import all_kinds

# What `restore` raises on a tree that this program did not write.
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


@cache
def _import_stored_types() -> None:
    all_kinds()
    for name in ("..results", "..estimators.predictors"):
        package = import_module(name, __package__)
        for module in pkgutil.iter_modules(package.__path__):
            import_module(f"{package.__name__}.{module.name}")


def restore(tree: Any, arrays: bytes) -> Any:
    _import_stored_types()
    return unpack(tree, arrays)
