"""Painting one page of EEG: the time grid, events, traces, their names and the scale bar."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ...engine.data.recording import Recording
from ...engine.eeg.display.clock import length_text, ticks, time_text
from ...engine.eeg.display.filters import true_runs
from ...engine.eeg.display.page import Line, Page
from ..theme import colours, translucent
from .marks import Mark, Track
from .painting import draw_area, draw_curves, draw_tag, hairline, hatch

_CHAIN_GAP = 0.4  # lanes
_FARTHEST_SWING = 4  # lanes; beyond this a trace is cut off, as a pen would be
_SCALE_BAR_ROOM = 0.4  # lanes
_OWN_SCALE_FILL = 0.9
_SCALE_BARS = tuple(step * 10**power for power in range(7) for step in (1, 2, 5))
_RIGHT_MIDDLE = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True, eq=False)
class PagePicture:
    """Where everything on a page lies, in pixels, and how it is painted."""

    recording: Recording
    page: Page
    area: QRectF  # of the traces; the times go above it, the names to its left and the track below
    microvolts_per_pixel: float
    negative_up: bool
    marks: Sequence[Mark]
    track: Track | None
    track_height: float
    overlay: Page | None = None  # one band of some of the traces, drawn over them

    def x_of(self, time: np.ndarray | float) -> np.ndarray | float:
        return self.area.left() + (time - self.page.start) * (self.area.width() / self.page.length)

    def time_at(self, x: float) -> float:
        return self.page.start + (x - self.area.left()) * self.page.length / self.area.width()

    def band(self, start: float, stop: float) -> QRectF:
        """The part of the page between two times, at least a pixel wide."""
        left, right = np.clip(self.x_of(np.array([start, stop])), self.area.left(), self.area.right())
        return QRectF(left, self.area.top(), max(right - left, 1), self.area.height())

    def lanes(self) -> tuple[np.ndarray, float]:
        """Each trace's baseline, and the height of a lane."""
        gaps = [place > 0 and line.trace.starts_chain for place, line in enumerate(self.page.lines)]
        places = np.arange(len(gaps)) + _CHAIN_GAP * np.cumsum(gaps)
        lane = self.area.height() / (places[-1] + 2 + _SCALE_BAR_ROOM * (len(gaps) > 1))
        return self.area.top() + (places + 1) * lane, lane

    def visible_marks(self) -> list[Mark]:
        start, stop = self.page.start, self.page.start + self.page.length
        return [mark for mark in self.marks if mark.end >= start and mark.onset <= stop]

    def paint(self, painter: QPainter) -> None:
        marks = self.visible_marks()
        for mark in marks:
            band = self.band(mark.onset, mark.end)
            if not mark.fills(self.recording):
                painter.fillRect(band, translucent(mark.colour, 22))
            painter.fillRect(QRectF(band.left(), band.top(), band.width(), 3), mark.colour)
            if mark.onset >= self.page.start:
                painter.fillRect(QRectF(band.left(), band.top(), 1.5, band.height()), mark.colour)
        self._paint_grid(painter)
        self._paint_gaps(painter)
        self._paint_names(painter)
        if self.track:
            self._paint_track(painter, self.track)
        painter.setClipRect(self.area)
        self._paint_traces(painter)
        self._paint_mark_labels(painter, marks)
        self._paint_scale_bar(painter)
        painter.setClipping(False)

    def _paint_grid(self, painter: QPainter) -> None:
        theme, area, page = colours(), self.area, self.page
        start, stop = page.start, page.start + page.length
        seconds_per_pixel = page.length / area.width()
        clock = self.recording.start

        def rule(times: Sequence[float], colour: QColor) -> None:
            painter.setPen(hairline(colour))
            places = [round(float(self.x_of(time))) for time in times]
            painter.drawLines([QLineF(x, area.top(), x, area.bottom() + self.track_height) for x in places])

        if seconds_per_pixel < 0.2 / 24:
            rule(ticks(start, stop, 0.2, clock)[0], translucent(theme.line, 80))
        rule(ticks(start, stop, max(1, 12 * seconds_per_pixel), clock)[0], QColor(theme.line))
        painter.drawLine(area.topLeft(), area.topRight())
        width = painter.fontMetrics().horizontalAdvance(time_text(stop, clock)) + 14
        painter.setPen(QColor(theme.muted))
        for time in ticks(start, stop, max(1, width * seconds_per_pixel), clock)[0]:
            box = QRectF(float(self.x_of(time)) - width / 2, 0, width, area.top())
            if box.right() - 7 <= area.right():
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, time_text(time, clock))

    def _paint_gaps(self, painter: QPainter) -> None:
        start, stop = self.page.start, self.page.start + self.page.length
        for first, last in self.recording.gaps:
            if last > start and first < stop:
                hatch(painter, self.band(first, last), f"gap {length_text(last - first)}")
        if stop > self.recording.duration + self.page.length / 500:
            hatch(painter, self.band(self.recording.duration, stop), "end of recording")

    def _paint_names(self, painter: QPainter) -> None:
        baselines, lane = self.lanes()
        font, width = painter.font(), self.area.left() - 6
        for line, baseline in zip(self.page.lines, baselines, strict=True):
            font.setStrikeOut(line.trace.bad)
            painter.setFont(font)
            painter.setPen(translucent(_colour(line), 255))
            name = painter.fontMetrics().elidedText(line.trace.name, Qt.TextElideMode.ElideMiddle, int(width))
            painter.drawText(QRectF(0, baseline - lane, width, 2 * lane), _RIGHT_MIDDLE, name)
        font.setStrikeOut(False)
        painter.setFont(font)

    def _paint_traces(self, painter: QPainter) -> None:
        theme, (baselines, lane) = colours(), self.lanes()
        swing = min(_FARTHEST_SWING * lane, self.area.height())
        bands = {line.trace: line for line in self.overlay.lines} if self.overlay else {}

        def curve(line: Line, baseline: float, colour: QColor) -> tuple[np.ndarray, np.ndarray, QColor]:
            if line.trace.own_scale:
                gain = -_OWN_SCALE_FILL * lane / (line.extent or 1)
            else:
                gain = (1 if self.negative_up else -1) / self.microvolts_per_pixel
            y = baseline + np.clip((line.points - line.centre) * gain, -swing, swing)
            return np.asarray(self.x_of(line.times)), y, colour

        curves = []
        for line, baseline in zip(self.page.lines, baselines, strict=True):
            if band := bands.get(line.trace):
                curves.append(curve(line, baseline, translucent(theme.muted, 150)))
                curves.append(curve(band, baseline, QColor(theme.good)))
            else:
                curves.append(curve(line, baseline, _colour(line)))
        draw_curves(painter, curves)

    def _paint_mark_labels(self, painter: QPainter, marks: Sequence[Mark]) -> None:
        metrics, theme = painter.fontMetrics(), colours()
        row_ends = [0.0, 0.0, 0.0]
        for mark in marks:
            band = self.band(mark.onset, mark.end)
            text = metrics.elidedText(mark.label, Qt.TextElideMode.ElideRight, 260)
            left = min(band.left(), self.area.right() - metrics.horizontalAdvance(text) - 8)
            row = next((row for row, end in enumerate(row_ends) if end <= left), None)
            if row is not None:
                corner = QPointF(left, band.top() + 1 + row * (metrics.height() + 1))
                tag = draw_tag(painter, corner, text, translucent(theme.surface, 225), theme.ink)
                painter.fillRect(tag, translucent(mark.colour, 80))
                row_ends[row] = tag.right()

    def _paint_scale_bar(self, painter: QPainter) -> None:
        if all(line.trace.own_scale for line in self.page.lines):
            return
        theme, metrics = colours(), painter.fontMetrics()
        size = next((size for size in _SCALE_BARS if size / self.microvolts_per_pixel >= 22), _SCALE_BARS[-1])
        height = size / self.microvolts_per_pixel
        seconds = ticks(0, 0, 45 * self.page.length / self.area.width(), None)[1]
        text = f"{size:,} µV, {length_text(seconds)}"
        length = seconds * self.area.width() / self.page.length
        corner = self.area.bottomRight() - QPointF(8, 5)
        painter.fillRect(QRectF(corner.x() - 2, corner.y() - height, 2, height), QColor(theme.ink))
        painter.fillRect(QRectF(corner.x() - length, corner.y() - 2, length, 2), QColor(theme.ink))
        place = corner - QPointF(metrics.horizontalAdvance(text) + 11, metrics.height() + 3)
        draw_tag(painter, place, text, translucent(theme.surface, 215), theme.ink)

    def _paint_track(self, painter: QPainter, track: Track) -> None:
        theme = colours()
        lane = QRectF(self.area.left(), self.area.bottom() + 3, self.area.width(), self.track_height - 4)
        painter.setPen(QColor(theme.muted))
        painter.drawText(QRectF(0, lane.top(), lane.left() - 6, lane.height()), _RIGHT_MIDDLE, "Probability")
        painter.setClipRect(lane.adjusted(0, -1, 0, 1))
        hatch(painter, lane)
        first, last = np.searchsorted(track.edges, (self.page.start, self.page.start + self.page.length))
        first = max(first - 1, 0)
        edges = np.clip(self.x_of(track.edges[first : last + 1]), lane.left() - 2, lane.right() + 2)
        values = track.values[first:last]
        for left, right in edges[true_runs(np.isfinite(values))]:
            painter.fillRect(QRectF(left, lane.top(), right - left, lane.height()), QColor(theme.surface))
        draw_area(
            painter,
            edges,
            lane.bottom() - values * lane.height(),
            lane.bottom(),
            translucent(theme.accent, 90),
        )
        if track.threshold is not None:
            y = lane.bottom() - track.threshold * lane.height()
            painter.setPen(hairline(theme.muted, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(lane.left(), y, lane.right(), y))
        draw_tag(painter, lane.topLeft(), track.name, translucent(theme.surface, 200), theme.muted)
        painter.setClipping(False)


def _colour(line: Line) -> QColor:
    theme = colours()
    if line.trace.bad:
        return translucent(theme.muted, 110)
    if line.trace.own_scale:
        return QColor(theme.good)
    return QColor({-1: theme.accent, 0: theme.ink, 1: theme.bad}[line.trace.side])
