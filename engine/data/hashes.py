"""Telling whether a file still holds the same bytes."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from .inputs import note_inputs


def hash_file(path: Path) -> str:
    """SHA-256, or "" for a file that cannot be read. It is read again only if its size or time has changed."""
    try:
        status = path.stat()
        return _digest(path.absolute(), status.st_size, status.st_mtime_ns)
    except OSError:
        return ""


def setting_hashes(paths: Iterable[Path]) -> dict[str, str]:
    """For the `Provenance` of a run that a setting gave more files to: their hashes, by absolute path."""
    hashes = {str(path.absolute()): hash_file(path) for path in paths}
    note_inputs(hashes)
    return hashes


@lru_cache(maxsize=100_000)
def _digest(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
