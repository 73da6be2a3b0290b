"""A list of timed things beside the traces."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView

from ..grid import Cells, Grid

_OWN_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down)


class EventList(Grid):
    """One row is chosen at a time, and the last column carries its colour."""

    row_chosen = Signal(int)

    def __init__(self, name: str, titles: Sequence[str]) -> None:
        super().__init__(name, stretch=len(titles) - 1)
        self._titles = titles
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.chosen.connect(self._announce)
        self.clicked.connect(self._announce)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 3 * self.fontMetrics().height())

    def show_items(self, cells: Cells, colours: Sequence[QColor]) -> None:
        last = len(self._titles) - 1
        self.show_rows(
            self._titles, len(colours), cells, lambda row, column: colours[row] if column == last else None
        )

    def chosen_row(self) -> int | None:
        return next(iter(self.selected_rows()), None)

    def point_at(self, row: int | None) -> None:
        """Choose a row without emitting `row_chosen`."""
        self.select_rows([] if row is None else [row])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The viewer's keys keep working while the list has the focus."""
        if event.key() in _OWN_KEYS or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
        else:
            event.ignore()

    def _announce(self) -> None:
        row = self.chosen_row()
        if row is not None:
            self.row_chosen.emit(row)
