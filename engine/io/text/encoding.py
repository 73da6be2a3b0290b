"""From bytes to text."""

import locale
import re
from collections.abc import Sequence
from contextlib import suppress

EAST_ASIAN = ("cp932", "gb18030", "cp949", "cp950")
_WINDOWS = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874")
_IN_TEXT_FILES = (*_WINDOWS, *EAST_ASIAN, "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# A word or two give confidences near 0.01, where this computer's code page or a common one should win.
_HEAD_STARTS: dict[str | None, float] = {
    "cp1252": 0.012,
    "cp1251": 0.009,
    "cp932": 0.009,
    locale.getencoding(): 0.02,
}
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
    from chardet import detect_all

    guesses = detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=encodings,
        empty_input_encoding=encodings[0],
        no_match_encoding=encodings[0],
        compat_names=False,
    )
    sure = {encodings[0]: 0.0} | {guess["encoding"]: guess["confidence"] for guess in guesses}
    for name in sorted(sure, key=lambda name: sure[name] + _HEAD_STARTS.get(name, 0), reverse=True):
        with suppress(UnicodeDecodeError):
            return None if name is None or "\0" in (text := data.decode(name)) else text
    return None
