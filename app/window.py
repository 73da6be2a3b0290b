"""The window: it shows its frame at once, and loads the engine and the other pages behind it."""

from collections.abc import Callable, Generator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDropEvent

from .frame import Frame
from .loading import import_pages
from .upkeep import Upkeep

if TYPE_CHECKING:
    from .workbench import Workbench


class Window(Frame):
    def __init__(self) -> None:
        super().__init__()
        self._shut = False
        self._upkeep, self._loading = Upkeep(self), self._load()
        self.setAcceptDrops(True)
        self._connect_workbench()

    @cached_property
    def workbench(self) -> Workbench:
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
        if "workbench" in self.__dict__ and not self._shut and not self.workbench.may_leave(self.close):
            event.ignore()
            return
        if not self.isFullScreen():
            self.preferences.set("geometry", self.saveGeometry())
        self.hide()  # at once, even if a thread takes a moment to stop
        self.shut_down()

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

    def _load(self) -> Generator[None]:
        yield from import_pages()
        from .workbench import Workbench

        self._bench = Workbench(self)
        yield from self._bench.build()

    def _connect_workbench(self) -> None:
        later = self.once_loaded
        self.start_page.project_chosen.connect(
            lambda path: later(lambda: self.workbench.opening.open([path]))
        )
        self.demos.chosen.connect(lambda story: later(lambda: self.workbench.tour.start(story)))
        self.demos.presenting_asked.connect(lambda: later(lambda: self.workbench.tour.present()))
        self.commands.asked.connect(lambda name: later(lambda: self.commands.carry_out(name)))
        self.commands.menu_opening.connect(lambda: self.workbench)  # which binds and enables the commands


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
