"""From a file to its text."""

import gzip
import zlib
from pathlib import Path

from ...base.errors import InputError
from ..columns import narrowed
from .encoding import decode

MAX_TEXT_BYTES = 1_000_000_000
HEAD_BYTES = 8192
_CHUNK_BYTES = 1 << 24
_GZIP_MAGIC = b"\x1f\x8b"


def read_text(path: Path | str) -> str:
    data = _read_bytes(Path(path), MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise _too_large()
    text = _as_text(data)
    if text is None:
        raise InputError("It is not a text file, or it is damaged. If it is text, save it as UTF-8.")
    return text


def read_head(path: Path | str) -> str:
    try:
        data = _read_bytes(Path(path), HEAD_BYTES)
    except InputError:
        return ""
    if len(data) == HEAD_BYTES:
        # The cut must not fall inside a character. In UTF-16 and the others, a byte below "0" ends one.
        data = data[: next((end for end in range(len(data), 0, -2) if data[end - 1] < 48), len(data))]
    return narrowed(_as_text(data) or "")


def unify_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r", "") if "\n" in text else text.replace("\r", "\n")


def _read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            if file.peek(2)[:2] != _GZIP_MAGIC:
                size = path.stat().st_size
                if min(size, most) > MAX_TEXT_BYTES:
                    raise _too_large()
                return file.read(min(size, most))
            chunks = []
            with gzip.open(file) as unpacked:
                while most > 0 and (chunk := unpacked.read(min(most, _CHUNK_BYTES))):
                    chunks.append(chunk)
                    most -= len(chunk)
                    if most == 0 and len(chunks) > 1:
                        raise _too_large()
            return b"".join(chunks)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Download or copy it again.") from None
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror or error}.") from None


def _too_large() -> InputError:
    return InputError(
        f"It holds more than {MAX_TEXT_BYTES / 1e9:g} GB of text, which is the limit. Split it."
    )


def _as_text(data: bytes) -> str | None:
    if (text := decode(data)) is None or "\0" in text:
        return None
    return unify_line_ends(text.lstrip("\ufeff").rstrip("\x1a"))
