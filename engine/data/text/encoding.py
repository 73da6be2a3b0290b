"""From bytes to text."""

import re
from collections.abc import Sequence
from contextlib import suppress

EAST_ASIAN = ("cp932", "gb18030", "cp949", "cp950")
_WINDOWS = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874")
_IN_TEXT_FILES = (*_WINDOWS, *EAST_ASIAN, "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ONLY_WORDS = bytes.maketrans(bytes(range(64)), b" " * 64)
# µV, °C, mm² and a sign on its own belong to no language, and would pass for Chinese or Thai.
_UNITS = re.compile(
    rb"(?<![A-Za-z\x80-\xff])(?:[\xb0\xb5][A-Za-z]{0,3}|[a-z]?m[\xaf\xb2\xb3]\xb9?|[\x80-\xbf])(?![A-Za-z\x80-\xff])"
)


def decode(data: bytes, encodings: Sequence[str] = _IN_TEXT_FILES) -> str | None:
    """None if it is no text. With no word to go by, the first of the encodings is taken."""
    sample = data
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode()
        # The detector is made for prose, so it is shown the words of a table without the numbers.
        words = dict.fromkeys(data.translate(_ONLY_WORDS).split())
        sample = b"".join(
            word + b"\n" for word in words if not (word.isascii() or _UNITS.sub(b"", word).isascii())
        )
    from chardet import detect

    found = detect(
        sample,
        include_encodings=encodings,
        empty_input_encoding=encodings[0],
        no_match_encoding=encodings[0],
        compat_names=False,
    )
    try:
        text = data.decode(found["encoding"]) if found["encoding"] else None
    except UnicodeDecodeError:
        return None
    return None if text is None or "\0" in text else text
