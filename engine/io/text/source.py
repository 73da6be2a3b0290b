"""From a file to its text."""

import gzip
import os
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...base.errors import InputError
from ..columns import narrowed
from ..limits import most_unpacked
from .encoding import decode

MAX_TEXT_BYTES = 1_000_000_000
HEAD_BYTES = 8192
_CHUNK_BYTES = 1 << 24
_PIECE_BYTES = 1 << 16
_PIECES_FROM_BYTES = 1 << 22
_GZIP_MAGIC = b"\x1f\x8b"


def read_text(path: Path | str) -> str:
    text = _as_text(_read_bytes(Path(path), head=False))
    if text is None:
        raise InputError("It is not a text file, or it is damaged. If it is text, save it as UTF-8.")
    return text


def read_pieces(path: Path | str) -> str | Iterator[str]:
    """The same text, but a large UTF-8 file in runs of whole lines, which give up their memory as they are used."""
    with suppress(OSError, UnicodeDecodeError):
        if _PIECES_FROM_BYTES < Path(path).stat().st_size <= MAX_TEXT_BYTES:
            with Path(path).open("rb") as file:
                pieces = deque(
                    piece.decode() for piece in iter(lambda: file.read(_PIECE_BYTES) + file.readline(), b"")
                )
            if not any("\0" in piece for piece in pieces) and not pieces[-1].endswith("\x1a"):
                return (pieces.popleft() for _ in range(len(pieces)))
    return read_text(path)


def read_head(path: Path | str) -> str:
    try:
        data = _read_bytes(Path(path), head=True)
    except InputError:
        return ""
    if len(data) == HEAD_BYTES:
        # The cut must not fall inside a character. In UTF-16 and the others, a byte below "0" ends one.
        data = data[: next((end for end in range(len(data), 0, -2) if data[end - 1] < 48), len(data))]
    return narrowed(_as_text(data) or "")


def unify_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    if "\n" not in text:
        return text.replace("\r", "\n")
    return text.translate({13: None}) if text.isascii() else text.replace("\r", "")  # each the quicker


def _read_bytes(path: Path, head: bool) -> bytes:
    try:
        with path.open("rb") as file:
            if file.peek(2)[:2] == _GZIP_MAGIC:
                with gzip.open(file) as unpacked:
                    return unpacked.read(HEAD_BYTES) if head else _unpack(unpacked, path)
            size = os.fstat(file.fileno()).st_size
            if size > MAX_TEXT_BYTES and not head:
                raise InputError(
                    f"It holds more than {MAX_TEXT_BYTES / 1e9:g} GB of text, which is the limit. Split it."
                )
            return file.read(min(size, HEAD_BYTES) if head else size)
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError("The gzip file is damaged or cut short. Download or copy it again.") from None
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror or error}.") from None


def _unpack(unpacked: gzip.GzipFile, path: Path) -> bytes:
    """A gzip file does not reliably state its size, so it is unpacked until it passes the limit."""
    most, chunks = most_unpacked(path, MAX_TEXT_BYTES), []
    while chunk := unpacked.read(_CHUNK_BYTES):
        if unpacked.tell() > most:
            raise InputError(
                f"It unpacks to more than {most / 1e9:.2g} GB, which is the limit for a file of its size."
            )
        chunks.append(chunk)
    return b"".join(chunks)


def _as_text(data: bytes) -> str | None:
    text = decode(data)
    return text and unify_line_ends(text.lstrip("\ufeff").rstrip("\x1a"))
