"""A chart as a vector drawing, which both formats embed. Names from the user stay outside it, in the legend."""

from typing import Any

import numpy as np
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Drawing, Group, String
from reportlab.graphics.widgets.markers import makeMarker
from reportlab.lib.colors import HexColor

from .parts import GREY, Chart, Line

WIDTH, HEIGHT = 240, 180
_MAX_POINTS = 600
_INK, _GRID = HexColor("#5A6675"), HexColor("#E6EAF0")


def draw(chart: Chart) -> Drawing:
    lines = [Line([0, 1], [0, 1], GREY), *chart.lines] if chart.unit_square else chart.lines
    plot: Any = LinePlot()
    plot.x, plot.y, plot.width, plot.height = 42, 30, WIDTH - 52, HEIGHT - 38
    plot.data = [_points(line) for line in lines]
    for index, line in enumerate(lines):
        style = plot.lines[index]
        style.strokeColor, style.strokeWidth = HexColor(line.colour), 0.6 if line.colour == GREY else 1.3
        if line.marked or not line.joined:
            size = 3.5 if line.joined else 2.5
            style.symbol = makeMarker(
                "FilledCircle", size=size, fillColor=style.strokeColor, strokeColor=None
            )
        if not line.joined:
            style.strokeColor = None
    for axis in (plot.xValueAxis, plot.yValueAxis):
        axis.strokeColor, axis.strokeWidth, axis.labelTextFormat = _INK, 0.5, "%.4g"
        axis.labels.fontName, axis.labels.fontSize, axis.labels.fillColor = "Helvetica", 7, _INK
        axis.visibleGrid, axis.gridStrokeColor, axis.rangeRound = True, _GRID, "both"
        if chart.unit_square:
            axis.valueMin, axis.valueMax, axis.valueStep = 0, 1, 0.2
    plot.yValueAxis.labels.dx = -7
    upright: Any = Group(_title(0, 0, chart.y_title))
    upright.translate(9, plot.y + plot.height / 2)
    upright.rotate(90)
    return Drawing(WIDTH, HEIGHT, plot, _title(plot.x + plot.width / 2, 4, chart.x_title), upright)


def _title(x: float, y: float, text: str) -> String:
    return String(x, y, text, fontName="Helvetica", fontSize=8, fillColor=_INK, textAnchor="middle")


def _points(line: Line) -> list[list[float]]:
    points = np.column_stack([line.x, line.y]).astype(float)
    points = points[np.isfinite(points).all(axis=1)]
    return points[np.linspace(0, len(points) - 1, min(len(points), _MAX_POINTS)).round().astype(int)].tolist()
