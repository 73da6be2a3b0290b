"""A table of timed things that stays quick with thousands of rows."""

import html
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
_ROWS_MEASURED = 30


class _Rows(QAbstractTableModel):
    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.titles = titles
        self.rows: Sequence[Sequence[str]] = ()
        self.swatches: Sequence[QColor] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.titles)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{html.escape(self.rows[index.row()][-1])}</p>"
        if role == Qt.ItemDataRole.DecorationRole and index.column() == len(self.titles) - 1:
            return self.swatches[index.row()]
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return self.titles[section] if role == Qt.ItemDataRole.DisplayRole else None


class EventList(QTableView):
    """The last column carries each row's colour."""

    row_chosen = Signal(int)

    def __init__(self, name: str, titles: Sequence[str]) -> None:
        super().__init__()
        self._rows = _Rows(titles)
        self._quiet = False
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setIconSize(self.iconSize().expandedTo(self.fontMetrics().size(0, "x") / 1.5))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(len(titles) - 1, QHeaderView.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.clicked.connect(self._announce)

    def show_rows(self, rows: Sequence[Sequence[str]], swatches: Sequence[QColor]) -> None:
        self._rows.beginResetModel()
        self._rows.rows, self._rows.swatches = rows, swatches
        self._rows.endResetModel()

    def chosen_row(self) -> int | None:
        return next((index.row() for index in self.selectionModel().selectedRows()), None)

    def point_at(self, row: int | None) -> None:
        """Choose a row without emitting `row_chosen`."""
        self._quiet = True
        if row is None:
            self.clearSelection()
        else:
            self.setCurrentIndex(self._rows.index(row, 0))
        self._quiet = False

    def keyboardSearch(self, search: str) -> None:
        """Letters are left to the viewer's keys."""

    def _announce(self) -> None:
        row = self.chosen_row()
        if row is not None and not self._quiet:
            self.row_chosen.emit(row)
