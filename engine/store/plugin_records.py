"""The records of plug-ins, such as a fitted step, under tags like "plugin:steps/whiten/Whitened"."""

import sys
from collections.abc import Iterator
from importlib.metadata import entry_points

from ..base.plugins import plugins
from ..base.stored import Stored

PLUGIN_PREFIX = "plugin:"
_OWN_MODULES = __name__.partition(".")[0] + "."


class MissingPluginError(ValueError):
    """Its text follows the name of the file that needs the plug-in."""


def plugin_tag(of: type[Stored]) -> str | None:
    return next((tag for tag, own in _installed() if own is of), None)


def plugin_record(tag: str) -> type[Stored]:
    """The tag is only compared with those of what is installed, so a file cannot have anything imported."""
    installed = dict(_installed())
    if tag in installed:
        return installed[tag]
    plugin, _, part = tag.rpartition("/")
    name = plugin.partition("/")[2][:60]
    if any(each.startswith(f"{plugin}/") for each in installed):
        raise MissingPluginError(f"needs another version of the plug-in {name!r}, one that has {part[:60]!r}")
    raise MissingPluginError(f"needs the plug-in {name!r}, which is not installed or could not be loaded")


def _installed() -> Iterator[tuple[str, type[Stored]]]:
    """Each entry point's object and all else in its module, where that is a record class."""
    for group in ("steps", "methods", "readers"):
        loaded = plugins(group)
        for point in entry_points(group=f"swarmscope.{group}"):
            if point.name not in loaded or point.module.startswith(_OWN_MODULES):
                continue
            for each in (loaded[point.name], *vars(sys.modules[point.module]).values()):
                if _is_foreign_record(each):
                    yield f"{PLUGIN_PREFIX}{group}/{point.name}/{each.__name__}", each


def _is_foreign_record(value: object) -> bool:
    return (
        isinstance(value, type)
        and issubclass(value, Stored)
        and not value.__module__.startswith(_OWN_MODULES)
    )
