"""The strip that shows the whole recording, its events and the place of the page."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...engine.data.recording import Recording
from ...engine.data.spans import without
from ...engine.eeg.display.clock import ticks, time_text
from ...engine.eeg.display.overview import column_peaks
from ..theme import colours, translucent
from .marks import Mark, Track
from .painting import blank_picture, draw_area, hairline, hatch, small_font

_STRIP_HEIGHT = 30
_MARK_HEIGHT = 5


class OverviewStrip(QWidget):
    """Its height is the EEG's size, or a scan's probability when there is one."""

    time_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._recording: Recording | None = None
        self._marks: Sequence[Mark] = ()
        self._track: Track | None = None
        self._activity = np.empty(0)
        self._page = (0.0, 0.0)
        self._kept: QPixmap | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(_STRIP_HEIGHT + QFontMetrics(small_font(self)).height() + 1)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Overview of the whole recording")

    def show_recording(self, recording: Recording, marks: Sequence[Mark], track: Track | None) -> None:
        if recording is not self._recording:
            self._activity = np.empty(0)
        self._recording, self._marks, self._track, self._kept = recording, marks, track, None
        height = "the probability" if track else "the size of the EEG"
        self.setToolTip(f"The whole recording; the height is {height}. Click to go there.")
        self.update()

    def show_activity(self, activity: np.ndarray) -> None:
        self._activity, self._kept = activity, None
        self.update()

    def show_page(self, start: float, length: float) -> None:
        self._page = (start, start + length)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._recording is None:
            return
        if self._kept is None:
            self._kept = blank_picture(self)
            with QPainter(self._kept) as keeper:
                keeper.setFont(small_font(self))
                self._paint_recording(keeper, self._recording)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._kept)
            painter.setPen(hairline(colours().ink))
            painter.setBrush(translucent(colours().accent, 45))
            painter.drawRect(self._band(self._recording, *self._page, 4).adjusted(0, 0, -1, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._kept = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._recording is not None:
            self.time_chosen.emit(event.position().x() / self.width() * self._recording.duration)

    def _band(self, recording: Recording, start: float, stop: float, least: float) -> QRectF:
        scale = self.width() / (recording.duration or 1)
        width = max((min(stop, recording.duration) - start) * scale, least)
        return QRectF(min(start * scale, self.width() - least), 0, width, _STRIP_HEIGHT)

    def _paint_recording(self, painter: QPainter, recording: Recording) -> None:
        theme = colours()
        for gap in recording.gaps:
            hatch(painter, self._band(recording, *gap, 1))
        # Thousands of events fall on the same few pixels, and are painted once.
        scale = self.width() / (recording.duration or 1)
        for mark in {
            (int(each.onset * scale), int(each.duration * scale)): each for each in self._marks
        }.values():
            band = self._band(recording, mark.onset, mark.end, 2)
            if not mark.fills(recording):
                painter.fillRect(band, translucent(mark.colour, 50))
            band.setHeight(_MARK_HEIGHT)
            painter.fillRect(band, mark.colour)
        if self._track:
            self._paint_track(painter, recording, self._track)
        elif np.isfinite(self._activity).any():
            # One electrode pop must not flatten the rest.
            ceiling = min(np.nanmax(self._activity), 5 * np.nanpercentile(self._activity, 75)) or 1
            heights = column_peaks(np.minimum(self._activity / ceiling, 1), self.width())
            self._paint_heights(painter, 0, self.width(), heights, translucent(theme.muted, 90))
        painter.setPen(hairline(theme.line))
        painter.drawRect(0, 0, self.width() - 1, _STRIP_HEIGHT)
        width = painter.fontMetrics().horizontalAdvance(time_text(recording.duration, recording.start)) + 6
        least_step = max(1, (width + 24) * recording.duration / self.width())
        painter.setPen(QColor(theme.muted))
        for time in ticks(0, recording.duration, least_step, recording.start)[0]:
            x = time / (recording.duration or 1) * self.width()
            if x + width <= self.width():
                painter.drawLine(QLineF(x, _STRIP_HEIGHT, x, _STRIP_HEIGHT + 4))
                box = QRectF(x + 3, _STRIP_HEIGHT + 1, width, self.height() - _STRIP_HEIGHT)
                painter.drawText(box, time_text(time, recording.start))

    def _paint_track(self, painter: QPainter, recording: Recording, track: Track) -> None:
        for start, stop in without([(0, recording.duration)], map(tuple, track.judged().tolist())):
            hatch(painter, self._band(recording, start, stop, 0))
        span = self._band(recording, track.edges[0], track.edges[-1], 1)
        heights = column_peaks(track.values, self.width())
        self._paint_heights(painter, span.left(), span.right(), heights, translucent(colours().accent, 120))

    @staticmethod
    def _paint_heights(
        painter: QPainter, left: float, right: float, shares: np.ndarray, colour: QColor
    ) -> None:
        tops = _STRIP_HEIGHT - shares * (_STRIP_HEIGHT - _MARK_HEIGHT - 1)
        draw_area(painter, np.linspace(left, right, len(tops) + 1), tops, _STRIP_HEIGHT, colour)
