"""Values at electrodes, drawn on a head seen from above."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QLinearGradient, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...engine.eeg.electrodes import position
from ..theme import colours
from .painting import small_font

_GRID = 64
_MAX_NAMED = 24
_MIN_FOR_FIELD = 6
_STOPS = 16


class HeadMap(QWidget):
    """The colour between electrodes is a weighted mean of theirs, so it never goes beyond a measured value."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.places: dict[str, tuple[float, float]] = {}
        self._shares: dict[str, float] = {}
        self._field: QImage | None = None
        self._scale = ("", "", "")
        self._palette: Any = pg.colormap.get("viridis")
        self.setAccessibleName(name)
        self.setMinimumSize(150, 160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setProperty("saveable", True)

    def sizeHint(self) -> QSize:
        return QSize(260, 280)

    def show_values(
        self,
        values: Mapping[str, float],
        title: str,
        text: str = "{:.0f}",
        top: float | None = None,
        smooth: bool = True,
    ) -> None:
        """From 0 to `top`, whose labels are `text` formatted. Names that are not electrodes are left out."""
        self.places = {name: place for name in values if (place := position(name))}
        top = top or max((values[name] for name in self.places), default=0) or 1
        self._shares = {name: min(values[name] / top, 1) for name in self.places}
        self._scale = (text.format(0), title, text.format(top))
        self._field = self._interpolate() if smooth and len(self.places) >= _MIN_FOR_FIELD else None
        self.setAccessibleDescription(
            ", ".join(f"{name} {text.format(values[name])}" for name in self.places)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.surface))
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setFont(small_font(self))
            foot = painter.fontMetrics().height() + 18
            radius = min(self.width() / 2.3, (self.height() - foot) / 2.25)
            centre = QPointF(self.width() / 2, (self.height() - foot) / 2 + radius * 0.06)
            self._paint_head(painter, centre, radius)
            self._paint_electrodes(painter, centre, radius)
            self._paint_scale(painter, centre.y() + radius + 8)

    def _interpolate(self) -> QImage:
        axis = np.linspace(-1, 1, _GRID)
        x, y = np.array(list(self.places.values())).T
        apart = (axis[None, :, None] - x) ** 2 + (-axis[:, None, None] - y) ** 2
        weights = 1 / (apart + 1 / len(x)) ** 4
        field = weights @ np.array(list(self._shares.values())) / weights.sum(axis=2)
        pixels = np.ascontiguousarray(self._palette.map(field, "byte"))
        return QImage(pixels.tobytes(), _GRID, _GRID, QImage.Format.Format_RGBA8888).copy()

    def _paint_head(self, painter: QPainter, centre: QPointF, radius: float) -> None:
        theme = colours()
        painter.setPen(QPen(QColor(theme.muted), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPolyline(
            [centre + QPointF(x, -y) * radius for x, y in ((-0.13, 0.99), (0, 1.13), (0.13, 0.99))]
        )
        for side in (-1, 1):
            painter.drawEllipse(centre + QPointF(side * radius, 0), radius * 0.08, radius * 0.18)
        brush = QBrush(QColor(theme.window))
        if self._field is not None:
            brush = QBrush(self._field)
            zoom = 2 * (radius + 2) / _GRID
            brush.setTransform(QTransform(zoom, 0, 0, zoom, centre.x() - radius - 2, centre.y() - radius - 2))
        painter.setBrush(brush)
        painter.drawEllipse(centre, radius, radius)
        painter.drawText(centre + QPointF(-1.1, -0.8) * radius, "L")
        painter.drawText(centre + QPointF(1.0, -0.8) * radius, "R")

    def _paint_electrodes(self, painter: QPainter, centre: QPointF, radius: float) -> None:
        named = len(self.places) <= _MAX_NAMED
        size = radius * (0.15 if named else 0.075)
        font = painter.font()
        font.setPixelSize(int(min(max(size * 0.8, 8), painter.fontInfo().pixelSize())))
        painter.save()
        painter.setFont(font)
        for name, (x, y) in self.places.items():
            spot, share = centre + QPointF(x, -y) * radius, self._shares[name]
            blank = self._field is None and not share
            ink = QColor(colours().muted if blank else "black" if share > 0.55 else "white")
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._palette.mapToQColor(share) if self._field is None and share else ink)
            if self._field is None and not blank:
                painter.drawEllipse(spot, size, size)
            elif not named:
                painter.drawEllipse(spot, 1.5, 1.5)
            if named:
                painter.setPen(ink)
                box = QRectF(spot - QPointF(30, 30), spot + QPointF(30, 30))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name.replace("-", "\n"))
        painter.restore()

    def _paint_scale(self, painter: QPainter, top: float) -> None:
        width = min(self.width() - 16, 260)
        bar = QRectF((self.width() - width) / 2, top, width, 6)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for share in np.linspace(0, 1, _STOPS).tolist():
            gradient.setColorAt(share, self._palette.mapToQColor(share))
        painter.fillRect(bar, gradient)
        painter.setPen(QColor(colours().muted))
        box = QRectF(bar.left(), bar.bottom() + 1, width, painter.fontMetrics().height())
        sides = (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
        for text, side in zip(self._scale, sides, strict=True):
            painter.drawText(box, side, text)
