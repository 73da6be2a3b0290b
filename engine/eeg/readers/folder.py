"""Finding the files that lie beside a recording, whatever their letter case."""

import os
import time
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path, PureWindowsPath

# A folder's time is kept too coarsely to show a second change this soon after the first.
_SETTLING_NANOSECONDS = 50_000_000


def folder_state(folder: Path) -> int:
    """A number that changes whenever the folder's list of files may have."""
    changed, now = folder.stat().st_mtime_ns, time.time_ns()
    return now if 0 <= now - changed < _SETTLING_NANOSECONDS else changed


def files_in(folder: Path) -> Mapping[str, str]:
    """The names of a folder's files, by their case-folded form. A thousand files share one listing."""
    try:
        return _listing(folder.absolute(), folder_state(folder))
    except OSError:
        return {}


@lru_cache(maxsize=32)
def _listing(folder: Path, state: int) -> Mapping[str, str]:
    with os.scandir(folder) as entries:
        return {each.name.casefold(): each.name for each in entries if each.name[0] != "." and each.is_file()}


def beside(path: Path, *names: str) -> Path | None:
    """The first of these files that is in the same folder. A name may be a path from another computer."""
    listing = files_in(path.parent)
    found = (listing.get(PureWindowsPath(name).name.casefold()) for name in names)
    return next((path.with_name(name) for name in found if name), None)
