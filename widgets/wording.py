"""The engine names settings and methods as the command line does. The window names them by their titles."""

import re
from functools import cache

from ..engine.kind import all_kinds
from ..engine.workflow.planning import methods
from .settings_form import described

READING_MENU = "Data ▸ How to read the files"
CLASSIFYING_MENU = "Classify ▸ How to read new files"
_ADVANCED = "Train ▸ Advanced"


def in_window_words(text: str, reading_menu: str = "") -> str:
    """With `reading_menu`, it also says where to find the settings that the text names."""
    titles, mention = _settings()
    places: dict[str, None] = {}

    def retitle(found: re.Match[str]) -> str:
        title, for_reading = titles[found["key"]]
        places[reading_menu if for_reading else _ADVANCED] = None
        return f"“{title}”" + " to " * bool(found["equals"])

    text = mention.sub(retitle, text)
    for method in methods():
        text = text.replace(f"method '{method.name}'", f"method “{method.title}”")
    return f"{text} See {' and '.join(places)}." if places and reading_menu else text


@cache
def _settings() -> tuple[dict[str, tuple[str, bool]], re.Pattern[str]]:
    titles = {
        info.key: (info.title, declared is kind.read_settings)
        for kind in all_kinds()
        for declared in (kind.train_settings, kind.read_settings)
        for info in described(declared)
    }
    # A key that is an ordinary word counts only after "set" or "setting", and none counts inside a name.
    lead = r"(?:(?<=\b[Ss]et )(?=\w+(?: to |=))|(?<=\bsetting )|(?<![^\s(])(?=[a-z]+_))"
    return titles, re.compile(rf"{lead}(?P<key>{'|'.join(titles)})(?:(?P<equals>=)|(?=[.,)]*(?:\s|$)))")
