"""Drawing for moving pictures. Sizes are in units of the type's height, so one picture suits a tab and a wall."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QPixmap

from ..theme import colours, translucent

Colour = str | QColor

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def eased(share: float) -> float:
    """From 0 to 1, gently at both ends."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def padded(values: Any, margin: float = 0.06, least: float = 1e-6) -> tuple[float, float]:
    """A range that holds the finite values with room to spare."""
    values = np.asarray(values, dtype=float)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    room = max(margin * (high - low), (least - (high - low)) / 2)
    return low - room, high + room


def round_ticks(low: float, high: float, most: float) -> dict[float, str]:
    rough = (high - low) / max(most, 2)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)
    return {count * step: f"{count * step:,.8g}" for count in counts}


def best_grid(count: int, area: QRectF) -> tuple[int, float]:
    """The columns and the side of the largest equal squares of which `count` fit in the area."""
    columns = np.arange(1, max(count, 1) + 1)
    sides = np.minimum(area.width() / columns, area.height() / np.ceil(max(count, 1) / columns))
    return int(columns[sides.argmax()]), max(float(sides.max()), 0.0)


@dataclass(frozen=True)
class Axes:
    """Turns values, or arrays of them, into pixels."""

    area: QRectF
    across: tuple[float, float]
    up: tuple[float, float]

    def x(self, value: Any) -> Any:
        return (
            self.area.left()
            + (value - self.across[0]) / (self.across[1] - self.across[0]) * self.area.width()
        )

    def y(self, value: Any) -> Any:
        return self.area.bottom() - (value - self.up[0]) / (self.up[1] - self.up[0]) * self.area.height()


class Painter:
    """All text is plain, and is shortened or shrunk to fit."""

    def __init__(self, qt: QPainter, unit: float) -> None:
        self.qt, self.unit, self.theme = qt, unit, colours()
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def inset(self, area: QRectF, left: float, top: float, right: float, bottom: float) -> QRectF:
        return area.adjusted(left * self.unit, top * self.unit, -right * self.unit, -bottom * self.unit)

    def strip(self, x: float, middle: float, width: float) -> QRectF:
        """Room for a line of text, from `x` on."""
        return QRectF(x, middle - 2 * self.unit, width, 4 * self.unit)

    def width(self, text: str, size: float = 1, bold: bool = False) -> float:
        return QFontMetricsF(self._font(size, bold)).horizontalAdvance(text) + 2

    def text(
        self,
        area: QRectF,
        text: str,
        size: float = 1,
        colour: Colour = "",
        align: Qt.AlignmentFlag = LEFT,
        bold: bool = False,
    ) -> None:
        font = self._font(size, bold)
        self.qt.setFont(font)
        self.qt.setPen(QColor(colour or self.theme.ink))
        shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        self.qt.drawText(area, int(align), shown)

    def paragraph(
        self,
        area: QRectF,
        text: str,
        size: float = 1,
        colour: Colour = "",
        align: Qt.AlignmentFlag = LEFT,
        bold: bool = False,
    ) -> None:
        flags = int(align) | int(Qt.TextFlag.TextWordWrap)
        for shrunk in np.linspace(size, size / 2, 11).tolist():
            self.qt.setFont(self._font(shrunk, bold))
            needed = self.qt.boundingRect(area, flags, text)
            if needed.height() <= area.height() and needed.width() <= area.width():
                break
        self.qt.setPen(QColor(colour or self.theme.ink))
        self.qt.drawText(area, flags, text)

    def line(self, x: Any, y: Any, colour: Colour, width: float = 0.07, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pixels = max(width * self.unit, 1)
        self.qt.setPen(QPen(QColor(colour), pixels, style, Qt.PenCapStyle.RoundCap))
        self.qt.drawPolyline(arrayToQPolygonF(np.asarray(x, dtype=float), np.asarray(y, dtype=float)))

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self.qt.setPen(Qt.PenStyle.NoPen)
        self.qt.setBrush(QColor(colour))
        self.qt.drawEllipse(QPointF(x, y), radius * self.unit, radius * self.unit)

    def ring(self, x: float, y: float, radius: float, colour: Colour, width: float = 0.12) -> None:
        self.qt.setPen(QPen(QColor(colour), width * self.unit))
        self.qt.setBrush(Qt.BrushStyle.NoBrush)
        self.qt.drawEllipse(QPointF(x, y), radius * self.unit, radius * self.unit)

    def cross(self, x: float, y: float, radius: float, colour: Colour) -> None:
        reach = radius * self.unit
        for lean in (reach, -reach):
            self.line((x - reach, x + reach), (y - lean, y + lean), colour, radius / 2)

    def box(self, area: QRectF, colour: Colour, radius: float = 0.2, edge: Colour = "") -> None:
        self.qt.setPen(QPen(QColor(edge), 1) if edge else Qt.PenStyle.NoPen)
        self.qt.setBrush(QColor(colour))
        self.qt.drawRoundedRect(area, radius * self.unit, radius * self.unit)

    def grid(
        self, axes: Axes, across: Mapping[float, str], up: Mapping[float, str], x_title: str = ""
    ) -> None:
        """Labelled ticks, which take about 2.6 units below the axes and 3 to their left."""
        area, unit, muted, faint = axes.area, self.unit, self.theme.muted, translucent(self.theme.line, 130)
        for value, text in across.items():
            x = round(axes.x(value))
            self.qt.fillRect(QRectF(x, area.top(), 1, area.height()), faint)
            self.text(
                self.strip(x - 4 * unit, area.bottom() + 0.7 * unit, 8 * unit), text, 0.85, muted, CENTRE
            )
        for value, text in up.items():
            y = round(axes.y(value))
            self.qt.fillRect(QRectF(area.left(), y, area.width(), 1), faint)
            self.text(self.strip(area.left() - 6.4 * unit, y, 6 * unit), text, 0.85, muted, RIGHT)
        self.text(
            self.strip(area.left(), area.bottom() + 1.8 * unit, area.width()), x_title, 0.85, muted, CENTRE
        )

    def _font(self, size: float, bold: bool) -> QFont:
        font = QFont()
        font.setPixelSize(max(round(size * self.unit), 1))
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        return font


class Scene:
    """A picture on a card. What stands still is drawn once and kept, so a frame costs only what moves."""

    title = ""

    def __init__(self) -> None:
        self._still, self._drawn = QPixmap(), None

    def phase(self, at: float) -> Hashable:
        """The still part is drawn again whenever this changes."""
        return int(at)

    def note(self, at: float) -> str:
        """Stands beside the title, and belongs to the still part."""
        return ""

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        """`area` lies inside the card, under the title."""

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        """Always follows a `draw_still` of the same area."""

    def paint(self, qt: QPainter, place: QRect, unit: float, at: float) -> None:
        painter, whole = Painter(qt, unit), QRectF(0, 0, place.width(), place.height())
        area = painter.inset(whole, 0.9, 2.6 if self.title else 0.9, 0.9, 0.6)
        if min(area.width(), area.height()) < 2 * unit:
            return
        ratio = qt.device().devicePixelRatioF()
        drawn = (place.size(), unit, ratio, painter.theme.dark, self.phase(at))
        if drawn != self._drawn:
            self._drawn = drawn
            if self._still.size() != place.size() * ratio:
                self._still = QPixmap(place.size() * ratio)
            self._still.setDevicePixelRatio(ratio)
            self._still.fill(painter.theme.window)
            with QPainter(self._still) as own:
                self._draw_card(Painter(own, unit), whole, at)
                self.draw_still(Painter(own, unit), area, at)
        qt.drawPixmap(place.topLeft(), self._still)
        qt.save()
        qt.translate(place.topLeft())
        self.draw_moving(painter, area, at)
        qt.restore()

    def _draw_card(self, painter: Painter, whole: QRectF, at: float) -> None:
        theme, unit = painter.theme, painter.unit
        painter.box(whole.adjusted(0.5, 0.5, -0.5, -0.5), theme.surface, 0.6, theme.line)
        top = painter.strip(0.9 * unit, 1.35 * unit, whole.width() - 1.8 * unit)
        painter.text(top, self.title, bold=True)
        beside = top.adjusted(painter.width(self.title, bold=True) + unit, 0, 0, 0)
        painter.text(beside, self.note(at), 0.9, theme.muted, RIGHT)
