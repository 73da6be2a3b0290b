"""One themed plot, with the drawing that several kinds of data share."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QTransform
from PySide6.QtWidgets import QWidget

from .theme import DENSE_SCREEN, colours, series_colour, sign_colour, translucent

pg.setConfigOptions(imageAxisOrder="row-major")

# Smoothing costs too much beyond this many points.
_SMOOTH_POINTS = 3000
_ZOOM_STEP, _PAN_SHARE = 1.5, 0.1
_ZOOM_KEYS = {"+": 1, "=": 1, "-": -1}
_PAN_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class _Curve(pg.PlotCurveItem):
    """On a dense screen it is drawn twice, a device pixel apart: a wider pen would paint ten times slower."""

    def paint(self, p: Any, opt: Any, widget: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        super().paint(p, opt, widget)
        if (ratio := p.device().devicePixelRatioF()) >= DENSE_SCREEN:
            p.setTransform(p.transform() * QTransform.fromTranslate(0.7 / ratio, 0.7 / ratio))
            super().paint(p, opt, widget)


class Plot(pg.PlotWidget):
    """Titles and names are plain text. Keep pens 1 pixel wide on long lines: wider ones paint 7 to 20 times slower.

    The window finds plots by this class, to offer saving them as PNG or SVG.
    """

    hovered = Signal(float, float)
    legend_offset: tuple[int, int] = (-10, 6)  # negative numbers count from the right and the bottom

    def __init__(
        self, x_title: str = "", y_title: str = "", parent: QWidget | None = None, **options: Any
    ) -> None:
        super().__init__(parent, enableMenu=False, **options)
        self.chart: Any = self.getPlotItem()
        self.box: Any = self.chart.getViewBox()
        self._titles = {"bottom": x_title, "left": y_title}
        self._legend: Any = None
        self._readout: Any = None
        self._name = ""
        self._before_keys: dict[str, Any] | None = None  # the view that Home goes back to
        self.chart.layout.setContentsMargins(6, 10, 12, 4)
        for side in self._titles:
            self.chart.getAxis(side).enableAutoSIPrefix(False)
        self.chart.scene().sigMouseMoved.connect(self._mouse_moved)
        self._apply_theme()

    def set_titles(self, x_title: str, y_title: str) -> None:
        """Axis titles, each with its unit: "Time (s)"."""
        self._titles = {"bottom": x_title, "left": y_title}
        self._apply_theme()

    def set_name(self, name: str) -> None:
        """For screen readers and the menu of pictures, in place of the axes' titles."""
        self._name = name
        self.setAccessibleName(name)

    def lock(self) -> None:
        """It can no longer be dragged or zoomed."""
        self.box.setMouseEnabled(False, False)
        self.chart.hideButtons()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def reset(self) -> None:
        """Remove all that was drawn and fit the view to what comes next."""
        self.chart.clear()
        self._before_keys = None
        if self._legend is not None:
            self._legend.clear()
            self._legend.hide()
        self.box.enableAutoRange()

    def line(
        self, x: Any, y: Any, colour: str | QColor, name: str = "", width: float = 1, dashed: bool = False
    ) -> Any:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen = pg.mkPen(colour, width=width, style=style)
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        return self.add(
            _Curve(x, y, pen=pen, connect="finite", antialias=len(x) <= _SMOOTH_POINTS),
            name,
        )

    def lines(self, x: np.ndarray, rows: np.ndarray, colour: str | QColor, name: str = "") -> Any:
        """Many curves on one axis, as a single item."""
        joined = np.ones(rows.shape, dtype=bool)
        joined[:, -1] = False
        item = _Curve(np.tile(x, len(rows)), rows.ravel(), pen=pg.mkPen(colour), connect=joined.ravel())
        return self.add(item, name)

    def points(
        self, x: Any, y: Any, colour: str | QColor, name: str = "", size: float = 8, symbol: str = "o"
    ) -> Any:
        return self.add(
            pg.ScatterPlotItem(x, y, brush=pg.mkBrush(colour), pen=None, size=size, symbol=symbol), name
        )

    def bars(self, colour: Any, name: str = "", **edges: Any) -> Any:
        """`colour` may be a list with one for each bar; `edges` are those of pyqtgraph's BarGraphItem."""
        fill = {"brushes" if isinstance(colour, list) else "brush": colour}
        return self.add(pg.BarGraphItem(**edges, **fill, pen=pg.mkPen(None)), name)

    def ribbon(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str | QColor) -> Any:
        outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
        brush = pg.mkBrush(translucent(colour, 50))
        return self.add(pg.PlotCurveItem(*outline, pen=None, brush=brush, fillLevel="enclosed"))

    def class_means(self, x: np.ndarray, summaries: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
        """Each class's mean and standard deviation."""
        for index, (name, (mean, spread)) in enumerate(summaries.items()):
            self.ribbon(x, mean - spread, mean + spread, series_colour(index))
            self.line(x, mean, series_colour(index), name)

    def shade(self, low: float, high: float, colour: str | QColor, alpha: int = 60) -> Any:
        """A band across the whole height, visible however narrow."""
        tint = translucent(colour, alpha)
        region = pg.LinearRegionItem((low, high), brush=pg.mkBrush(tint), pen=pg.mkPen(tint), movable=False)
        region.setZValue(-10)
        self.chart.addItem(region, ignoreBounds=True)
        return region

    def signed_shade(self, low: float, high: float, weight: float, alpha: int = 55) -> None:
        """A band with a plus at its top, or a minus at its foot."""
        region = self.shade(low, high, sign_colour(weight), alpha)
        sign, height = ("+", 0.97) if weight > 0 else ("−", 0.03)
        mark = pg.InfLineLabel(region.lines[0], sign, position=height, color=colours().ink)
        mark.anchors = [(0.3, 0.5)] * 2
        mark.setAnchor(mark.anchors[0])

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str | QColor | None = None,
        anchor: tuple[float, float] = (0.5, 1),
    ) -> Any:
        item = pg.TextItem(text, color=colour or colours().ink, anchor=anchor)
        item.setPos(x, y)
        self.chart.addItem(item, ignoreBounds=True)
        return item

    def image(
        self, values: np.ndarray, area: QRectF, levels: tuple[float, float], diverging: bool = False
    ) -> Any:
        """Rows x columns over `area`; the first row lies at its smallest y."""
        item = pg.ImageItem(values, levels=levels, autoDownsample=True)
        item.setColorMap("CET-D1" if diverging else "viridis")
        item.setRect(area)
        return self.add(item)

    def set_tick_names(self, side: str, names: Sequence[str], offset: float = 0) -> None:
        self.chart.getAxis(side).setTicks([[(index + offset, name) for index, name in enumerate(names)], []])

    def show_readout(self, describe: Callable[[float, float], str]) -> None:
        """Say in the top left corner what lies under the mouse."""
        if self._readout is None:
            self._readout = pg.TextItem(anchor=(0, 0))
            self._readout.setParentItem(self.box)
            self._readout.setZValue(100)
            self._apply_theme()
        self._describe = describe

    def add(self, item: Any, name: str = "") -> Any:
        """Add any item, and list it in the legend if it has a name."""
        self.chart.addItem(item)
        if name:
            if self._legend is None:
                self._legend = pg.LegendItem(offset=self.legend_offset, verSpacing=-4)
                self._legend.setParentItem(self.box)
                self._apply_theme()
            self._legend.addItem(item, html.escape(name))
            self._legend.show()
        return item

    def keyPressEvent(self, ev: QKeyEvent) -> None:
        """Plus and minus zoom along x, Left and Right move, and Home goes back."""
        zoom, pan = _ZOOM_KEYS.get(ev.text(), 0), _PAN_KEYS.get(ev.key(), 0)  # pyright: ignore[reportCallIssue, reportArgumentType]
        if zoom or pan:
            self._before_keys = self._before_keys or self.box.getState()
            self.box.scaleBy(x=_ZOOM_STEP**-zoom)
            self.box.translateBy(x=pan * _PAN_SHARE * self.box.viewRect().width())
        elif ev.key() == Qt.Key.Key_Home and self._before_keys:
            self.box.setRange(xRange=self._before_keys["viewRange"][0], padding=0)
            self.box.enableAutoRange(x=self._before_keys["autoRange"][0])
        else:
            ev.ignore()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "_titles" in self.__dict__:
            self._apply_theme()
        super().changeEvent(event)

    def _mouse_moved(self, position: QPointF) -> None:
        inside = self.box.sceneBoundingRect().contains(position)
        point = self.box.mapSceneToView(position)
        if self._readout is not None:
            self._readout.setText(self._describe(point.x(), point.y()) if inside else "")
        if inside:
            self.hovered.emit(point.x(), point.y())

    def _apply_theme(self) -> None:
        theme = colours()
        self.setBackground(theme.surface)
        for side, title in self._titles.items():
            axis = self.chart.getAxis(side)
            axis.setPen(theme.line)
            axis.setTextPen(theme.muted)
            axis.setLabel(html.escape(title), color=theme.muted)
            axis.showLabel(bool(title))
        titles = " against ".join(filter(None, reversed(self._titles.values())))
        self.setAccessibleName(self._name or titles or "Plot")
        if self._legend is not None:
            self._legend.setLabelTextColor(theme.ink)
            self._legend.setBrush(translucent(theme.surface, 200))
        if self._readout is not None:
            self._readout.setColor(theme.ink)


def fixed_plot(name: str, x_title: str = "") -> Plot:
    plot = Plot(x_title)
    plot.set_name(name)
    plot.lock()
    return plot


def signed_bands_sentence(verdict: str | None) -> str:
    return f"Of the model's key bands, those marked + speak for {verdict} and those marked − against."
