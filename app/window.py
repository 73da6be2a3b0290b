"""The frame of the window and its start page. They need only Qt, so they show before the engine is imported."""

from collections.abc import Callable, Generator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QActionGroup, QCloseEvent, QContextMenuEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from ..widgets.appearance import apply_theme
from ..widgets.header import STEPS, Header
from ..widgets.icons import application_icon
from ..widgets.layout import column, panel
from ..widgets.messages import Messages
from ..widgets.theme import colours
from .actions import Actions
from .demo.cards import Cards
from .loading import import_pages
from .pages.start import StartPage
from .preferences import Preferences
from .upkeep import Upkeep

if TYPE_CHECKING:
    from .workbench import Workbench

_USUAL_SIZE = QSize(1440, 880)
_THEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


class Window(QMainWindow):
    first_painted = Signal()
    page_changed = Signal()
    theme_changed = Signal()
    activated = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.current = "start"
        self._painted = self._shut = False
        self._theme = "system"
        self._upkeep, self._loading = Upkeep(self), self._load()
        self.setWindowTitle("Swarmscope")
        QApplication.setWindowIcon(application_icon())
        self.setAcceptDrops(True)
        self.commands = Actions(self)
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

    @cached_property
    def workbench(self) -> "Workbench":
        """The session and the other pages. Used before they have loaded, it waits for them."""
        for _ in self._loading:
            pass
        return self._bench

    def begin(self, paths: Sequence[Path]) -> None:
        """Load the workbench, and open what the program was started with."""
        self.start_page.show_reading(bool(paths))
        QTimer.singleShot(0, self, lambda: self._load_then(lambda: self.workbench.begin(paths)))

    def once_loaded(self, action: Callable[[], object]) -> None:
        """For what the user asks of the workbench, perhaps before it is there."""
        if "workbench" in self.__dict__:
            action()
        else:
            self.header.show_work("Getting ready…")
            self._load_then(action)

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

    def shut_down(self) -> None:
        if self._shut:
            return
        self._shut = True
        self._loading.close()
        if "workbench" in self.__dict__:
            self.workbench.shut_down()
        self._upkeep.stop()
        self.preferences.flush()

    def closeEvent(self, event: QCloseEvent) -> None:
        if "workbench" in self.__dict__ and not self.workbench.may_leave(self.close):
            event.ignore()
            return
        if not self.isFullScreen():
            self.preferences.set("geometry", self.saveGeometry())
        self.hide()  # at once, even if a thread takes a moment to stop
        self.shut_down()

    def paintEvent(self, event: Any) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            self.first_painted.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.activated.emit()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDropEvent) -> None:
        if _dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete them
            event.accept()

    dragMoveEvent = dragEnterEvent  # pyright: ignore[reportAssignmentType]

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragEnterEvent(event)
        paths = _dropped_paths(event)
        self.once_loaded(lambda: self.workbench.opening.dropped(paths))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.current != "start":
            self.workbench.exports.offer_picture(self.childAt(event.pos()), event.globalPos())

    def _load_then(self, action: Callable[[], object]) -> None:
        if self._shut:
            return
        if next(self._loading, True):
            self.workbench.refresh_soon()
            action()
        else:
            QTimer.singleShot(1, self, lambda: self._load_then(action))

    def _load(self) -> Generator[None, None, None]:
        yield from import_pages()
        from .workbench import Workbench

        self._bench = Workbench(self)
        yield from self._bench.build()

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
        later = self.once_loaded
        self.start_page.project_chosen.connect(
            lambda path: later(lambda: self.workbench.opening.open([path]))
        )
        self.demos.chosen.connect(lambda story: later(lambda: self.workbench.tour.start(story)))
        self.demos.presenting_asked.connect(lambda: later(lambda: self.workbench.tour.present()))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)

    def _follow_theme(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        scheme = app.styleHints().colorScheme() if self._theme == "system" else _THEMES[self._theme]
        dark = scheme == Qt.ColorScheme.Dark
        if dark != colours().dark or not app.styleSheet():
            apply_theme(app, dark)
            self.theme_changed.emit()


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
