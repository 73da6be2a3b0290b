"""The small picture on each card, drawn on a sheet of `WIDTH` by `HEIGHT`. They are illustrations, not data."""

import math
import random
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...widgets.theme import colours, series_colour, translucent

WIDTH, HEIGHT = 160, 76


def _curve(
    painter: QPainter, height: Callable[[float], float], colour: QColor | str, width: float = 1.4
) -> None:
    """`height` takes the share of the way across."""
    painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline([QPointF(6 + (WIDTH - 12) * at / 240, height(at / 240)) for at in range(241)])


def _fill(painter: QPainter, colour: QColor | str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))


def _bump(x: float, centre: float, width: float) -> float:
    return 1 / (1 + ((x - centre) / width) ** 2)


def _ripple(x: float, seed: int) -> float:
    return sum(math.sin((37 + 41 * part + 7 * seed) * x + seed * part) / (1 + part) for part in range(4))


def _seizure(painter: QPainter) -> None:
    _fill(painter, series_colour(1, 55))
    painter.drawRoundedRect(QRectF(74, 3, 62, HEIGHT - 6), 4, 4)
    for row in range(3):

        def height(x: float, row: int = row) -> float:
            burst = max(1 - ((x - 0.67) / 0.2) ** 4, 0)
            return 17 + 21 * row + 1.5 * _ripple(x, row) + 8 * burst * math.sin(125 * x + row)

        _curve(painter, height, series_colour(0), 1.2)


def _alpha(painter: QPainter) -> None:
    _curve(
        painter, lambda x: 22 + 13 * math.sin(95 * x) * (0.3 + 0.7 * math.sin(6.3 * x) ** 2), series_colour(1)
    )
    _curve(painter, lambda x: 57 + 4.5 * _ripple(x, 3) + 2 * math.sin(13 * x), series_colour(0))


def _mixture(painter: QPainter) -> None:
    parts = (((0.16, 34), (0.6, 18)), ((0.37, 46), (0.68, 15)), ((0.47, 16), (0.84, 30)))

    def peaks(x: float, bands: tuple[tuple[float, int], ...]) -> float:
        return sum(size * _bump(x, centre, 0.028) for centre, size in bands)

    for code, bands in enumerate(parts):
        _curve(painter, lambda x, bands=bands: 70 - 0.72 * peaks(x, bands), series_colour(code))
    _curve(painter, lambda x: 57 - sum(peaks(x, bands) for bands in parts), colours().ink, 1.2)


def _stroke(painter: QPainter) -> None:
    centre = QPointF(WIDTH / 2, HEIGHT / 2)
    antennas = [
        centre + QPointF(44 * math.cos(at * math.pi / 6), 33 * math.sin(at * math.pi / 6)) for at in range(12)
    ]
    painter.setPen(QPen(QColor(colours().muted), 1.6))
    painter.setBrush(translucent(colours().muted, 30))
    painter.drawEllipse(centre, 34, 25)
    painter.setPen(QPen(series_colour(0, 130), 1))
    for other in (*antennas[9:], *antennas[:3]):
        painter.drawLine(antennas[6], other)
    for colour, radius in ((series_colour(5, 70), 11), (series_colour(5), 6.5)):
        _fill(painter, colour)
        painter.drawEllipse(centre + QPointF(12, -6), radius, radius)
    _fill(painter, series_colour(0))
    for antenna in antennas:
        painter.drawEllipse(antenna, 2.8, 2.8)


def _genes(painter: QPainter) -> None:
    draw = random.Random(4)
    for row in range(6):
        for column in range(13):
            lit = (5 * column + 3 * row * row) % 13 == 2
            _fill(painter, series_colour(1) if lit else series_colour(0, draw.randint(20, 110)))
            painter.drawRoundedRect(QRectF(7 + 11.4 * column, 5 + 11.4 * row, 9.4, 9.4), 2, 2)


def _trap(painter: QPainter) -> None:
    _curve(painter, lambda x: 61 + 1.6 * _ripple(x / 3, 2), colours().bad, 2)
    _curve(painter, lambda x: 9 + 46 * math.exp(-2.6 * math.floor(9 * x) / 8), series_colour(0), 2)


SKETCHES: dict[str, Callable[[QPainter], None]] = {
    "seizure": _seizure,
    "alpha": _alpha,
    "mixture": _mixture,
    "stroke": _stroke,
    "genes": _genes,
    "trap": _trap,
}
