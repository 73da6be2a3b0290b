"""The widget that shows a page of traces and follows the mouse over it."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from ...engine.eeg.display.page import Line
from ..theme import colours, translucent
from .marks import Selection
from .page_picture import PagePicture
from .painting import blank_picture, hairline, small_font


class TraceCanvas(QWidget):
    """The page is painted once and kept, so that the cursor and the selection cost nothing to move."""

    resized = Signal()
    hovered = Signal(object, float)  # the Line under the mouse or None, and the time
    line_chosen = Signal(object)  # Line
    name_double_clicked = Signal(object)  # Line
    dragged = Signal(object)  # Selection
    clicked = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.picture: PagePicture | None = None
        self.selection: Selection | None = None
        self.current_name = ""
        self._message = ""
        self._kept: QPixmap | None = None
        self._cursor_x: float | None = None
        self._anchor: float | None = None
        self._pressed_at: QPointF | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 110)
        self.setAccessibleName("EEG traces")
        self.setProperty("saveable", True)

    def text_metrics(self) -> QFontMetrics:
        return QFontMetrics(small_font(self))

    def show_picture(self, picture: PagePicture) -> None:
        self.picture, self._kept = picture, None
        self.update()

    def show_message(self, message: str) -> None:
        self.picture, self._message = None, message
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.surface))
            if self.picture is None:
                painter.setPen(QColor(theme.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self._message)
                return
            if self._kept is None:
                self._kept = blank_picture(self)
                with QPainter(self._kept) as keeper:
                    keeper.setFont(small_font(self))
                    self.picture.paint(keeper)
            painter.drawPixmap(0, 0, self._kept)
            self._paint_pointers(painter, self.picture)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.picture is None:
            return
        position = event.position()
        self.line_chosen.emit(self._line_at(self.picture, position))
        if event.button() != Qt.MouseButton.LeftButton or position.x() < self.picture.area.left():
            return
        time = self._time_at(self.picture, position)
        if self.selection and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = max(self.selection.start, self.selection.stop, key=lambda end: abs(end - time))
            self.dragged.emit(Selection(*sorted((self._anchor, time))))
        else:
            self._anchor, self._pressed_at = time, position

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.picture is None:
            return
        position = event.position()
        time = self._time_at(self.picture, position)
        inside = self.picture.area.contains(position)
        self._cursor_x = position.x() if inside else None
        self.update()
        if self._anchor is None:
            self.hovered.emit(self._line_at(self.picture, position) if inside else None, time)
        elif (
            not self._pressed_at
            or abs(position.x() - self._pressed_at.x()) > QApplication.startDragDistance() / 3
        ):
            self._pressed_at = None
            self.dragged.emit(Selection(*sorted((self._anchor, time))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor is not None and self._pressed_at is not None:
            self.clicked.emit(self._anchor)
        self._anchor = self._pressed_at = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.picture is not None and event.position().x() < self.picture.area.left():
            self.name_double_clicked.emit(self._line_at(self.picture, event.position()))

    def leaveEvent(self, event: object) -> None:
        self._cursor_x = None
        self.hovered.emit(None, 0.0)
        self.update()

    def _paint_pointers(self, painter: QPainter, picture: PagePicture) -> None:
        theme, area, page = colours(), picture.area, picture.page
        baselines, _ = picture.lanes()
        for line, baseline in zip(page.lines, baselines, strict=True):
            if line.trace.name == self.current_name and len(page.lines) > 1:
                height = self.text_metrics().height()
                painter.fillRect(
                    QRectF(0, baseline - height / 2, area.left() - 2, height), translucent(theme.accent, 40)
                )
        chosen = self.selection
        if chosen and chosen.stop >= page.start and chosen.start <= page.start + page.length:
            band = picture.band(chosen.start, chosen.stop)
            painter.fillRect(band, translucent(theme.accent, 26))
            painter.setPen(hairline(theme.accent))
            painter.drawRect(band.adjusted(0, 0, 0, -1))
        if self._cursor_x is not None:
            painter.setPen(hairline(theme.muted, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(self._cursor_x, area.top(), self._cursor_x, self.height()))

    @staticmethod
    def _line_at(picture: PagePicture, position: QPointF) -> Line:
        return picture.page.lines[int(np.abs(picture.lanes()[0] - position.y()).argmin())]

    @staticmethod
    def _time_at(picture: PagePicture, position: QPointF) -> float:
        x = min(max(position.x(), picture.area.left()), picture.area.right())
        return min(picture.time_at(x), picture.recording.duration)
