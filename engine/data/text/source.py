"""From a file to its text."""

import gzip
import locale
import zlib
from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_bytes

from ...base.errors import InputError
from ..columns import narrowed

MAX_TEXT_BYTES = 1_000_000_000
HEAD_BYTES = 8192
_CHUNK_BYTES = 1 << 24
_GZIP_MAGIC = b"\x1f\x8b"
# Unicode, Western, Cyrillic and this machine's own. Among all code pages, "µV" is read as Korean.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1251", locale.getencoding()]


def read_text(path: Path | str) -> str:
    data = _read_bytes(Path(path), MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise _too_large()
    text = _as_text(data)
    if text is None:
        raise InputError("It is not a text file, or it is damaged.")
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


def decode(data: bytes, encodings: list[str]) -> str | None:
    """Valid UTF-8 is UTF-8: left to choose, the detector reads its rarer symbols as Cyrillic."""
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode()
    # Columns of numbers look like noise to the default threshold, which is meant for prose.
    match = from_bytes(data, threshold=1.0, cp_isolation=encodings, preemptive_behaviour=False).best()
    return None if match is None else str(match)


def _as_text(data: bytes) -> str | None:
    if (text := decode(data, _ENCODINGS)) is None or "\0" in text:
        return None
    return unify_line_ends(text.lstrip("\ufeff").rstrip("\x1a"))
