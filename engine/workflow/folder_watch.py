"""Noticing the files that an instrument has finished writing."""

import time
from collections.abc import Callable
from pathlib import Path

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..kind import kind_named
from .sources import list_files, stamp

_UNFINISHED = (".tmp", ".part", ".partial", ".crdownload")

_Stamp = frozenset[tuple[Path, int, int]]


class FolderWatch:
    """Call `poll` about twice a second. Polling also works on network shares, where change events do not.

    What is offered is a file, or the folder of a scan. It counts as finished once none of its files has changed for
    `quiet_seconds`, and is offered again if one changes later. Files for which `ignore` is true are not data.
    """

    def __init__(
        self,
        folder: str | Path,
        kind: str,
        quiet_seconds: float = 2.0,
        clock: Callable[[], float] = time.monotonic,
        ignore: Callable[[Path], bool] = lambda _: False,
    ) -> None:
        self.folder = Path(folder)
        if not self.folder.is_dir():
            raise InputError(f"{self.folder} is not a folder, so it cannot be watched.")
        self.problem = ""  # why the folder could not be listed last time
        self._kind = kind_named(kind)
        self._quiet_seconds = quiet_seconds
        self._clock, self._ignore = clock, ignore
        self._since: dict[Path, tuple[_Stamp, float]] = {}
        self._offered: dict[Path, _Stamp] = {}

    def poll(self) -> list[Path]:
        """The paths that are ready to classify, those that were there from the start included."""
        now, ready = self._clock(), []
        stamps = self._stamps()
        self._since = {
            path: self._since[path] if path in self._since and self._since[path][0] == state else (state, now)
            for path, state in stamps.items()
        }
        for path, (state, since) in self._since.items():
            if now - since >= self._quiet_seconds and self._offered.get(path) != state:
                self._offered[path] = state
                ready.append(path)
        return ready

    def files(self, offered: Path) -> list[Path]:
        return [path for path, *_ in self._offered[offered]]

    def has_changed(self, offered: Path) -> bool:
        return any(stamp(path) != (size, modified) for path, size, modified in self._offered[offered])

    def retry(self, offered: Path) -> None:
        """Offer it again at the next poll."""
        del self._offered[offered]

    def _stamps(self) -> dict[Path, _Stamp]:
        """A subfolder is offered whole, since its files may be the parts of one scan or recording."""
        stamps: dict[Path, set[tuple[Path, int, int]]] = {}
        try:
            files = dict.fromkeys(
                found.path if found.path == found.shown else _archive(found.shown)
                for found in list_files(self.folder, Monitor())
                if not found.is_label_sheet
            )
            files = [path for path in files if not (path.name.endswith(_UNFINISHED) or self._ignore(path))]
            if self.folder in files:
                raise InputError("Its files cannot be listed.")
            depth = len(self.folder.parts)
            loose = [path for path in files if len(path.parts) == depth + 1]
            units = [(self.folder / path.parts[depth], path) for path in files if len(path.parts) > depth + 1]
            units += [(bundle[0], path) for bundle in self._kind.bundle(loose) for path in bundle]
            for unit, path in units:
                size, modified = stamp(path)
                if size:
                    stamps.setdefault(unit, set()).add((path, size, modified))
        except (InputError, OSError) as error:  # in mid-rename or offline: look again later
            self.problem = str(error)
            return {path: state for path, (state, _) in self._since.items()}
        self.problem = ""
        return {path: frozenset(state) for path, state in stamps.items()}


def _archive(member: Path) -> Path:
    return next((parent for parent in member.parents if parent.is_file()), member)
