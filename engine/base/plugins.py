"""Readers, steps and methods, ours and other packages' alike, found through entry points."""

import logging
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

_log = logging.getLogger(__name__)


@cache
def plugins(group: Literal["readers", "steps", "methods"]) -> Mapping[str, Any]:
    """What is registered under "swarmscope.<group>", by name. A plug-in that cannot be loaded is passed over."""
    found = {}
    for point in entry_points(group=f"swarmscope.{group}"):
        try:
            found[point.name] = point.load()
        except Exception as error:
            if point.module.startswith("swarmscope."):
                raise
            _log.warning("The plug-in %s could not be loaded: %s", point.name, error)
    return found
