"""A read-only table that stays quick at any number of rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QRect,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from ..engine.data.table import Table
from .labels import plain_tip

Cells = Callable[[int], Sequence[object]]  # a row's number -> its values
Dots = Callable[[int, int], QColor | None]  # a row and a column -> the colour of the dot before the text

_DISPLAY, _TIP, _DOT = (
    role.value
    for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.DecorationRole)
)
_MEASURED_ROWS = 40
_WIDEST_LETTERS = 200
_MAX_LINES = 5
_PADDING, _DOT_WIDTH = 18, 22


def cell_text(value: object) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def dot(colour: QColor) -> QIcon:
    picture = QPixmap(32, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(7, 7, 18, 18)
    result = QIcon(picture)
    result.addPixmap(picture, QIcon.Mode.Selected)
    return result


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns: Sequence[str] = ()
        self.count = 0
        self.cells: Cells = lambda _: ()
        self.dots: Dots | None = None
        self._icons: dict[int, QIcon] = {}

    def rowCount(self, parent: Any = None) -> int:
        return self.count

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> str | None:
        named = role == _DISPLAY and orientation == Qt.Orientation.Horizontal and section < len(self.columns)
        return self.columns[section] if named else None

    def data(self, index: Any, role: int = _DISPLAY) -> Any:
        if role in (_DISPLAY, _TIP):
            text = cell_text(self.cells(index.row())[index.column()])
            return text if role == _DISPLAY else plain_tip(text)
        if role == _DOT and self.dots and (colour := self.dots(index.row(), index.column())) is not None:
            if colour.rgba() not in self._icons:
                self._icons[colour.rgba()] = dot(colour)
            return self._icons[colour.rgba()]
        return None


class Grid(QTableView):
    """Whole rows are selected, and Copy takes them as text."""

    chosen = Signal()  # the user changed the selection

    def __init__(self, name: str, stretch: int | None = None, bare: bool = False) -> None:
        """The column `stretch` takes the spare width; by default it is shared out."""
        super().__init__()
        self._rows, self._stretch = _Rows(self), stretch
        self._natural: list[int] = []
        self._wrapped: int | None = None
        self._samples: list[str] = []
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setProperty("role", "bare" if bare else "")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        # With the view's own selection, painting the header would visit every selected row.
        header.setSelectionModel(QItemSelectionModel(self._rows, self))
        self.selectionModel().selectionChanged.connect(lambda: self.chosen.emit())

    def show_rows(
        self,
        columns: Sequence[str],
        count: int,
        cells: Cells,
        dots: Dots | None = None,
        wrapped: int | None = None,
    ) -> None:
        """Rows grow to a few lines if the text of the column `wrapped` needs it."""
        rows, self._wrapped = self._rows, wrapped
        with QSignalBlocker(self):
            rows.beginResetModel()
            rows.columns, rows.count, rows.cells, rows.dots = columns, count, cells, dots
            rows.endResetModel()
        measured = range(0, count, max(1, count // _MEASURED_ROWS))
        metrics = self.fontMetrics()
        self._natural = [
            max(
                metrics.horizontalAdvance(line[:_WIDEST_LETTERS])
                for value in values
                for line in cell_text(value).split("\n")
            )
            + _PADDING
            + _DOT_WIDTH * bool(dots and any(dots(at, place) is not None for at in measured))
            for place, values in enumerate(zip(columns, *map(cells, measured), strict=False))
        ]
        self._samples = [] if wrapped is None else [cell_text(cells(at)[wrapped]) for at in measured]
        self._share_width()

    def set_stretch(self, stretch: int | None) -> None:
        """With None, columns that do not fit scroll instead of being cut."""
        self._stretch = stretch

    def show_table(self, table: Table, dots: Dots | None = None) -> None:
        rows = list(table.rows)
        self.show_rows(table.columns, len(rows), rows.__getitem__, dots)

    def fit_height(self, most_rows: int = 12) -> None:
        """Be as tall as the rows, up to a limit past which they scroll."""
        rows = min(self._rows.count, most_rows) * self.verticalHeader().defaultSectionSize()
        self.ensurePolished()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 14)

    def selected_rows(self) -> list[int]:
        spans: Any = self.selectionModel().selection()
        return sorted({at for span in spans for at in range(span.top(), span.bottom() + 1)})

    def select_rows(self, rows: Iterable[int]) -> None:
        """Silently, and scroll to the first."""
        spans: list[list[int]] = []
        for at in sorted(rows):
            if spans and spans[-1][1] == at - 1:
                spans[-1][1] = at
            else:
                spans.append([at, at])
        selection, index = QItemSelection(), self._rows.index
        for first, last in spans:
            selection.select(index(first, 0), index(last, len(self._rows.columns) - 1))
        with QSignalBlocker(self):
            if spans:
                self.selectionModel().setCurrentIndex(
                    index(spans[0][0], 0), QItemSelectionModel.SelectionFlag.NoUpdate
                )
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            lines = ("\t".join(map(cell_text, self._rows.cells(at))) for at in self.selected_rows())
            QApplication.clipboard().setText("\n".join(lines))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        widths, room = list(self._natural), self.viewport().width()
        if not widths:
            return
        if self._stretch is None:
            widest = widths.index(max(widths))
            widths[widest] = max(
                widths[widest] + min(room - sum(widths), 0), min(widths[widest], room * 2 // 5)
            )
            widths = [width + max(room - sum(widths), 0) // len(widths) for width in widths]
        else:
            widths = _cut_to_fit(widths, room, self._stretch if self._wrapped is None else self._wrapped)
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width)
        lines, metrics = 1, self.fontMetrics()
        if self._wrapped is not None:
            area = QRect(0, 0, widths[self._wrapped] - _PADDING, 0)
            heights = (
                metrics.boundingRect(area, Qt.TextFlag.TextWordWrap, text).height() for text in self._samples
            )
            lines = min(max(heights, default=0) // metrics.height() or 1, _MAX_LINES)
        self.setWordWrap(lines > 1)
        self.verticalHeader().setDefaultSectionSize(lines * metrics.lineSpacing() + 9)


def _cut_to_fit(natural: Sequence[int], room: int, main: int) -> list[int]:
    """The widest columns are cut first. The main one may be half as wide again, and takes what is left."""
    widths, shares = list(natural), {place: 3 if place == main else 2 for place in range(len(natural))}
    for place in sorted(shares, key=lambda place: natural[place] / shares[place]):
        widths[place] = min(natural[place], room * shares[place] // sum(shares.values()))
        room -= widths[place]
        del shares[place]
    widths[main] += room
    return widths
