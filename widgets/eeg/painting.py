"""Drawing that the traces and the overview share."""

from collections.abc import Sequence

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from ...engine.eeg.display.filters import true_runs
from ..theme import DENSE_SCREEN, colours, translucent

_MAX_FINE_INK = 500_000  # device pixels


def small_font(widget: QWidget) -> QFont:
    font = QFont(widget.font())
    if font.pointSizeF() > 0:
        font.setPointSizeF(font.pointSizeF() * 0.88)
    else:
        font.setPixelSize(round(font.pixelSize() * 0.88))
    return font


def blank_picture(widget: QWidget) -> QPixmap:
    picture = QPixmap(widget.size() * widget.devicePixelRatioF())
    picture.setDevicePixelRatio(widget.devicePixelRatioF())
    picture.fill(QColor(colours().surface))
    return picture


def hairline(colour: str | QColor, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """One device pixel wide, which is the only width that Qt paints quickly."""
    return QPen(QColor(colour), 0, style)


def draw_curves(painter: QPainter, curves: Sequence[tuple[np.ndarray, np.ndarray, QColor]]) -> None:
    """Each x, y and colour; broken wherever y is NaN.

    On a dense screen each is drawn twice, a device pixel apart, so as not to fade. Painting time follows the
    length of the ink, so a page that is nearly solid with it is drawn once and not smoothed.
    """
    ratio = painter.device().devicePixelRatioF()
    fine = ratio * sum(np.nansum(np.abs(np.diff(y))) for _, y, _ in curves) < _MAX_FINE_INK
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(fine))
    for x, y, colour in curves:
        painter.setPen(hairline(colour))
        for first, last in true_runs(np.isfinite(y)):
            outline = arrayToQPolygonF(x[first:last], y[first:last])
            painter.drawPolyline(outline)
            if fine and ratio >= DENSE_SCREEN:
                painter.drawPolyline(outline.translated(0.5 / ratio, 0.8 / ratio))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def draw_area(painter: QPainter, edges: np.ndarray, tops: np.ndarray, floor: float, colour: QColor) -> None:
    """Steps between `edges`, filled down to `floor`; nothing where `tops` is NaN."""
    painter.setPen(hairline(translucent(colour, 255)))
    painter.setBrush(colour)
    for first, last in true_runs(np.isfinite(tops)):
        y = np.concatenate([[floor], np.repeat(tops[first:last], 2), [floor]])
        painter.drawPolygon(arrayToQPolygonF(np.repeat(edges[first : last + 1], 2), y))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def hatch(painter: QPainter, area: QRectF, text: str = "") -> None:
    """Time that holds no signal, or that was not judged."""
    theme = colours()
    painter.fillRect(area, QColor(theme.window))
    painter.fillRect(area, QBrush(translucent(theme.muted, 70), Qt.BrushStyle.BDiagPattern))
    if text and painter.fontMetrics().horizontalAdvance(text) + 12 < area.width():
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        corner = area.center() - QPointF(width / 2, painter.fontMetrics().height() / 2)
        draw_tag(painter, corner, text, QColor(theme.window), theme.muted)


def draw_tag(painter: QPainter, corner: QPointF, text: str, ground: QColor, ink: str) -> QRectF:
    """Plain text on a small patch, whose area is returned."""
    metrics = painter.fontMetrics()
    area = QRectF(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 8, metrics.height())
    painter.fillRect(area, ground)
    painter.setPen(QColor(ink))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
    return area
