"""The start page: drop or open data, or go back to a recent project."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QListWidget, QListWidgetItem, QWidget

from ...widgets.icons import application_icon
from ...widgets.labels import label, paragraph, plain_tip
from ...widgets.layout import card, column, row, scrolled
from ...widgets.notices import EmptyState
from ..actions import Actions
from ..preferences import Preferences

_WIDEST = 1120
_INVITATION = "Drop a folder here"


class StartPage(QWidget):
    """`below` is an empty layout under the drop area, for more ways to begin."""

    project_chosen = Signal(object)  # Path

    def __init__(self, actions: Actions, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        mark = QLabel()
        mark.setPixmap(application_icon().pixmap(52, 52))
        name = column(
            label("Swarmscope", "display"),
            label("From a folder of labelled signals to a verdict on a new one.", "muted"),
            gap=0,
        )
        self.open_folder = actions.button("open_folder", role="primary")
        self.open_files = actions.button("open_files")
        drop = self._drop = EmptyState(
            "drop",
            _INVITATION,
            "EEG recordings, Raman spectra, VNA sweeps or a table.\nPut the files of each class in a subfolder.",
            self.open_folder,
            self.open_files,
            role="drop",
        )
        drop.setFixedHeight(drop.sizeHint().height() + 40)
        recent = self._build_recent(actions)
        recent.setFixedHeight(drop.maximumHeight())
        self.below = column()
        middle = QWidget()
        middle.setMaximumWidth(_WIDEST)
        top = row((drop, 3), (recent, 2), gap=16)
        column(row(mark, name, None, gap=14), top, self.below, gap=16, margin=16, on=middle)
        column(scrolled(None, row(None, (middle, 100), None), None, None), on=self)

    def show_recent(self) -> None:
        self.recent.clear()
        for each in self._preferences.recent():
            item = QListWidgetItem(each.text(), self.recent)
            item.setData(Qt.ItemDataRole.UserRole, each.path)
            item.setToolTip(plain_tip(each.path))
        self.recent.setVisible(self.recent.count() > 0)
        self._none.setVisible(self.recent.count() == 0)

    def show_reading(self, reading: bool) -> None:
        self._drop.title.setText("Reading…" if reading else _INVITATION)

    def showEvent(self, event: QShowEvent) -> None:
        self.show_recent()
        self.open_folder.setFocus()

    def _build_recent(self, actions: Actions) -> QFrame:
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent projects")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setProperty("role", "links")
        self.recent.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)
        forget = QAction("Remove from this list", self.recent)
        forget.triggered.connect(self._forget)
        self.recent.addAction(forget)
        self.recent.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._none = paragraph(
            "Your work is saved as you go,\nand will be listed here.", "muted", centred=True
        )
        buttons = row(actions.button("open_project"), actions.button("open_model"), None)
        return card(label("Recent projects", "heading"), (self.recent, 1), (self._none, 1), buttons)

    def _choose(self, item: QListWidgetItem) -> None:
        self.project_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))

    def _forget(self) -> None:
        if item := self.recent.currentItem():
            self._preferences.forget(Path(item.data(Qt.ItemDataRole.UserRole)))
            self.show_recent()
