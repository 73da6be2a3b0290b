"""From the paths that a user gives to the files in them."""

import atexit
import os
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..data.inputs import LABEL_SHEET_NAME
from ..data.labels import natural_order
from ..data.simulated import NEW_FOLDER, SIMULATED_FILE
from ..io.limits import most_unpacked
from ..io.text.encoding import EAST_ASIAN, decode

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 20 * 2**30

_CLUTTER = re.compile(r"\..*|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r|~\$.*|.*~|\$recycle\.bin")
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying|changes|sha\d+sums|records|simulated)(\.\w+)?"
    r"|.*\.(md|pdf|docx?|pptx?|html?|png|jpe?g|svg|json|py|ipynb|swarm|swarm-\w+|swarm\.lock|swarmmodel)"
)

_UTF8_FLAG = 0x800
_LATIN_CONSOLES = ("cp850", "cp852")
_ALL_CONSOLES = (*_LATIN_CONSOLES, "cp866", "cp737", *EAST_ASIAN)

# What Windows refuses in a name: these characters, a final dot or space, and the names of devices.
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*\x00-\x1f]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE
)


class _Entry(NamedTuple):
    name: str  # its real one, which an unpacked file may not have
    path: Path
    is_folder: bool


_unpacked: dict[tuple[Path, int, int], Path] = {}
_unpacked_entries: dict[Path, list[_Entry]] = {}  # by folder


@dataclass(frozen=True)
class Found:
    path: Path
    parts: tuple[str, ...]  # its folders under the source, and its name
    shown: Path  # as the user knows it, which differs inside a zip
    simulated: bool = False

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_label_sheet(self) -> bool:
        return LABEL_SHEET_NAME.fullmatch(self.path.name.casefold()) is not None


def as_paths(paths: Paths) -> tuple[Path, ...]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return tuple(dict.fromkeys(Path(path) for path in several))


def stamp(path: Path) -> tuple[int, int]:
    """Size and time of last change; zeros for a file that is gone."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


def is_collection(source: Path) -> bool:
    return source.is_dir() or source.suffix.casefold() == ".zip"


def list_files(source: Path, monitor: Monitor) -> list[Found]:
    """A file itself, or those in a folder or zip in natural order, without clutter and documents."""
    if not source.exists():
        raise InputError("There is no such file or folder.")
    if not is_collection(source):
        marked = any((folder / SIMULATED_FILE).is_file() for folder in list(source.absolute().parents)[:3])
        return [Found(source, (source.name,), source, marked)]
    found = []
    root = source if source.is_dir() else _unpack(source, monitor)
    for file in _walk(root, (), source, False, set(), source.is_dir(), monitor):
        found.append(file)
        if len(found) > MAX_FILES:
            raise InputError(
                f"It holds more than {MAX_FILES:,} files, which is the limit. Choose a smaller folder."
            )
    return found


def _walk(
    folder: Path,
    parts: tuple[str, ...],
    shown: Path,
    simulated: bool,
    seen: set[Path],
    open_zips: bool,
    monitor: Monitor,
) -> Iterator[Found]:
    monitor.check()
    if (real := folder.resolve()) in seen:
        return
    try:
        entries = sorted(_entries(folder), key=lambda entry: natural_order(entry.name))
    except OSError:
        yield Found(folder, parts or (folder.name,), shown)  # reading it then gives the reason
        return
    names = {entry.name for entry in entries}
    marked = SIMULATED_FILE in names
    for entry in entries:
        name, path = entry.name.casefold(), entry.path
        below = (shown / entry.name, simulated or marked, seen | {real})
        if _CLUTTER.fullmatch(name) or (marked and name == NEW_FOLDER):
            continue
        if entry.is_folder:
            yield from _walk(path, (*parts, entry.name), *below, open_zips, monitor)
        elif name.endswith(".zip") and path.stem in names:
            continue  # already unpacked beside itself
        elif name.endswith(".zip") and open_zips and zipfile.is_zipfile(path):
            yield from _walk(_unpack(path, monitor), (*parts, path.stem), *below, False, monitor)
        elif not _NOT_DATA.fullmatch(name):
            yield Found(path, (*parts, entry.name), *below[:2])


def _entries(folder: Path) -> list[_Entry]:
    if folder in _unpacked_entries:
        return _unpacked_entries[folder]
    return [
        _Entry(entry.name, folder / entry.name, entry.is_dir())
        for entry in os.scandir(folder)
        if entry.is_dir() or entry.is_file() or entry.is_symlink()
    ]


def _unpack(archive: Path, monitor: Monitor) -> Path:
    """Into a temporary folder that lasts as long as the program, since long recordings are read lazily."""
    key = (archive.resolve(), *stamp(archive))
    if key in _unpacked:
        return _unpacked[key]
    try:
        with zipfile.ZipFile(archive) as packed:
            members = packed.infolist()
            size = sum(member.file_size for member in members)
            if len(members) > MAX_FILES or size > most_unpacked(archive, MAX_UNPACKED_BYTES):
                raise InputError(
                    f"{archive.name} would unpack to {size / 2**30:,.1f} GB in {len(members):,} files, which is "
                    "past the limit. Unpack it yourself and open the folder."
                )
            temporary = tempfile.mkdtemp(prefix="swarmscope-")
            atexit.register(shutil.rmtree, temporary, ignore_errors=True)
            # A scan goes by its folder's name.
            layout = _Layout(Path(temporary), archive.stem.strip(". ") or "zip")
            _mend_names(members)
            for member in reversed(members):  # of equal names the last is the newest, so it comes first
                monitor.check()
                name = member.filename.replace("\\", "/")
                parts = tuple(part for part in name.split("/") if part not in ("", ".", ".."))
                if parts and not name.endswith("/"):
                    with packed.open(member) as source, layout.add_file(parts).open("xb") as target:
                        shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(f"{archive.name} cannot be unpacked: {error}") from None
    _unpacked_entries.update(layout.entries)
    return _unpacked.setdefault(key, layout.root)


class _Layout:
    """A path of its own for each member of a zip, on any file system.

    One whose name could be taken for another's goes into a spare folder. It keeps its name there, and its
    companions, which collide as it does, lie beside it.
    """

    def __init__(self, temporary: Path, name: str) -> None:
        self._temporary = temporary
        self.root = temporary / "0" / name
        self.root.mkdir(parents=True)
        self.entries: dict[Path, list[_Entry]] = {self.root: []}
        self._folders: dict[tuple[str, ...], Path] = {(): self.root}
        self._spares: dict[tuple[Path, int], Path] = {}
        self._uses: Counter[tuple[Path, str]] = Counter()

    def add_file(self, parts: tuple[str, ...]) -> Path:
        for depth in range(1, len(parts)):
            if parts[:depth] not in self._folders:
                folder = self._add(self._folders[parts[: depth - 1]], parts[depth - 1], is_folder=True)
                folder.mkdir()
                self._folders[parts[:depth]], self.entries[folder] = folder, []
        return self._add(self._folders[parts[:-1]], parts[-1], is_folder=False)

    def _add(self, folder: Path, name: str, is_folder: bool) -> Path:
        portable = _NOT_ON_WINDOWS.sub("_", name)
        key = folder, unicodedata.normalize("NFD", portable.upper().casefold())
        home, earlier = folder, self._uses[key]
        self._uses[key] += 1
        if earlier:
            below = folder.relative_to(self._temporary).parts[1:]
            spare = self._temporary.joinpath(str(len(self._spares) + 1), *below)
            home = self._spares.setdefault((folder, earlier), spare)
            home.mkdir(parents=True, exist_ok=True)
        path = home / (portable if os.name == "nt" else name)
        self.entries[folder].append(_Entry(name, path, is_folder))
        return path


def _mend_names(members: list[zipfile.ZipInfo]) -> None:
    """A Mac zips names in UTF-8 without saying so, and Windows in its console's code page."""
    unmarked = [member for member in members if _is_unmarked(member)]
    raw = "\n".join(member.filename for member in unmarked).encode("cp437")
    # With no two bytes in a row outside ASCII, they are accents: "âge" would also be valid Japanese.
    names = decode(raw, _ALL_CONSOLES if re.search(rb"[\x80-\xff]{2}", raw) else _LATIN_CONSOLES)
    if names and names.count("\n") == len(unmarked) - 1:
        for member, name in zip(unmarked, names.split("\n"), strict=True):
            member.filename = name


def _is_unmarked(member: zipfile.ZipInfo) -> bool:
    """Newer Pythons take a name from the Unicode field that some programs add, and it then differs."""
    own = member.filename == member.orig_filename.replace(os.sep, "/")
    return own and not member.flag_bits & _UTF8_FLAG
