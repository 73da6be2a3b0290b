"""What the window remembers between starts: its layout, its theme and the recent projects."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from ..engine.base.home import home_folder

_MAX_RECENT = 50


@dataclass(frozen=True)
class Recent:
    path: str
    name: str
    unnamed: bool
    opened: str  # ISO 8601

    def text(self) -> str:
        when = datetime.fromisoformat(self.opened)
        return f"{self.name}  ·  {'not named yet, ' * self.unnamed}{when.day} {when:%b %H:%M}"


class Preferences:
    def __init__(self) -> None:
        path = ""
        with suppress(OSError):  # with no folder of its own the window still opens, and remembers nothing
            path = str(home_folder("preferences") / "window.ini")
        self._settings = QSettings(path, QSettings.Format.IniFormat)

    def get(self, key: str, default: Any = None) -> Any:
        return self._settings.value(key, default)

    def set(self, key: str, value: object) -> None:
        self._settings.setValue(key, value)

    def recent(self) -> list[Recent]:
        """The latest first."""
        try:
            return [Recent(**fields) for fields in json.loads(self.get("recent", "[]"))]
        except ValueError, TypeError:
            return []

    def remember(self, path: Path, name: str, unnamed: bool) -> None:
        latest = Recent(str(path), name, unnamed, datetime.now().isoformat(timespec="seconds"))
        self._keep([latest, *(each for each in self.recent() if each.path != latest.path)])

    def forget(self, path: Path) -> None:
        self._keep([each for each in self.recent() if each.path != str(path)])

    def flush(self) -> None:
        self._settings.sync()

    def _keep(self, recent: list[Recent]) -> None:
        self.set("recent", json.dumps([asdict(each) for each in recent[:_MAX_RECENT]]))
