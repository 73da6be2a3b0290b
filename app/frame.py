"""The frame of the window and its start page. They need only Qt, so they show before the engine is imported."""

from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from ..widgets.appearance import apply_theme
from ..widgets.header import STEPS, Header
from ..widgets.icons import application_icon
from ..widgets.layout import column, panel
from ..widgets.messages import Messages
from ..widgets.theme import colours
from .actions import Actions
from .demo.cards import Cards
from .pages.start import StartPage
from .preferences import Preferences

_USUAL_SIZE = QSize(1440, 880)
_THEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


class Frame(QMainWindow):
    first_painted = Signal()
    page_changed = Signal()
    theme_changed = Signal()
    activated = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.current = "start"
        self._painted = False
        self._theme = "system"
        self.setWindowTitle("Swarmscope")
        QApplication.setWindowIcon(application_icon())
        self.commands = Actions(self.menuBar())
        self.set_theme(self.preferences.get("theme", "system"))
        self.header, self._stack = Header(), QStackedWidget()
        self.pages: dict[str, QWidget] = {}
        self.start_page = StartPage(self.commands, self.preferences)
        self.add_page("start", self.start_page)
        self.demos, self.banner = Cards(), column()
        self.start_page.below.addWidget(self.demos)
        self.setCentralWidget(panel(self.header, self.banner, (self._stack, 1), gap=0))
        self.messages = Messages(self._stack)
        self._connect()
        if not self.restoreGeometry(self.preferences.get("geometry", b"")):
            room = self.screen().availableGeometry().size()
            self.resize(_USUAL_SIZE.boundedTo(room))
            if self.size() != _USUAL_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.go("start")

    def add_page(self, name: str, page: QWidget) -> None:
        self.pages[name] = page
        self._stack.addWidget(page)

    def go(self, name: str) -> None:
        if name in self.pages:
            self.current = name
            self._stack.setCurrentWidget(self.pages[name])
            self.messages.clear("good")
            self.messages.raise_()
            self.page_changed.emit()
        self.header.mark(self.current)

    def set_theme(self, name: str) -> None:
        """`name` is system, light or dark."""
        self._theme = name if name in _THEMES else "system"
        self.preferences.set("theme", self._theme)
        self.commands[f"theme_{self._theme}"].setChecked(True)
        QApplication.styleHints().setColorScheme(_THEMES[self._theme])  # for the title bar
        self._follow_theme()

    def paintEvent(self, event: Any) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            self.first_painted.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.activated.emit()
        super().changeEvent(event)

    def _connect(self) -> None:
        themes = QActionGroup(self)
        for name in _THEMES:
            themes.addAction(self.commands[f"theme_{name}"])
            self.commands.bind(**{f"theme_{name}": lambda name=name: self.set_theme(name)})
        self.commands.bind(**{f"go_{name}": lambda name=name: self.go(name) for name in STEPS})
        self.commands.bind(
            quit=self.close,
            dismiss=self.messages.clear,
            full_screen=lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen),
        )
        self.header.step_chosen.connect(lambda name: self.commands[f"go_{name}"].trigger())
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)

    def _follow_theme(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        scheme = app.styleHints().colorScheme() if self._theme == "system" else _THEMES[self._theme]
        dark = scheme == Qt.ColorScheme.Dark
        if dark != colours().dark or not app.styleSheet():
            apply_theme(app, dark)
            self.theme_changed.emit()
