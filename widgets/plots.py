"""One themed plot, with the drawing that several kinds of data share."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.icons import getGraphPixmap
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QTransform
from PySide6.QtWidgets import QSizePolicy

from ..engine.data.thinning import thinned
from .theme import DENSE_SCREEN, Colours, colours, sign_colour, translucent

pg.setConfigOptions(imageAxisOrder="row-major")

# Smoothing costs too much beyond this many points.
_SMOOTH_POINTS = 3000
_RIBBON_POINTS = 300
_LONGEST_NAME = 36
_AXIS_CELLS = {"left": (0, 0), "bottom": (1, 1), "right": (0, 2)}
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


class Plot(pg.GraphicsView):
    """Titles and names are plain text. Keep pens 1 pixel wide on long lines: wider ones paint 7 to 20 times slower.

    pyqtgraph's own PlotWidget takes three times as long to make, for menus and axes that are never shown.
    The window finds plots by this class, to offer saving them as PNG or SVG.
    """

    hovered = Signal(float, float)
    clicked = Signal(float, float, bool)  # and whether it was a double click
    # Negative numbers count from the right and the bottom. With None it stands beside the plot, and hides nothing.
    legend_offset: tuple[int, int] | None = (-10, 6)
    legend_columns = 1
    _theme: Colours | None = None

    def __init__(self, x_title: str = "", y_title: str = "") -> None:
        super().__init__()
        self.box: Any = pg.ViewBox(enableMenu=False)
        self.drawn: list[Any] = []
        self.cells: Any = self.centralLayout
        self._axes: dict[str, Any] = {}
        self._titles = {"bottom": x_title, "left": y_title}
        self._legend: Any = None
        self._readout: Any = None
        self._fit_button: Any = None
        self._name = ""
        self._before_keys: dict[str, Any] | None = None  # the view that Home goes back to
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.cells.setContentsMargins(6, 10, 12, 4)
        self.cells.setSpacing(0)
        self.cells.addItem(self.box, 0, 1)
        scene: Any = self.scene()
        scene.sigMouseMoved.connect(self._mouse_moved)
        scene.sigMouseClicked.connect(self._mouse_clicked)
        self.box.sigRangeChangedManually.connect(self._offer_fit)
        self._apply_theme()

    def axis(self, side: str) -> Any:
        """Left, bottom or right. The right one is there only once it has been asked for."""
        if side not in self._axes:
            theme = colours()
            axis = self._axes[side] = pg.AxisItem(side, theme.line, theme.muted, linkView=self.box)
            axis.enableAutoSIPrefix(False)
            self.cells.addItem(axis, *_AXIS_CELLS[side])
        return self._axes[side]

    def set_titles(self, x_title: str, y_title: str) -> None:
        """Axis titles, each with its unit: "Time (s)"."""
        if tuple(self._titles.values()) != (x_title, y_title):
            self._titles = {"bottom": x_title, "left": y_title}
            self._write_titles()

    def set_name(self, name: str) -> None:
        """For screen readers and the menu of pictures, in place of the axes' titles."""
        self._name = name
        self.setAccessibleName(name)

    def lock(self) -> None:
        """It can no longer be dragged or zoomed."""
        self.box.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def reset(self) -> None:
        """Remove all that was drawn and fit the view to what comes next."""
        while self.drawn:
            self.box.removeItem(self.drawn.pop())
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

    def strokes(self, x0: Any, y0: Any, x1: Any, y1: Any, colour: str | QColor, dashed: bool = False) -> Any:
        """Many straight lines, as a single item."""
        ends = np.stack(np.broadcast_arrays(x0, x1, y0, y1), axis=1).astype(float)
        pen = pg.mkPen(colour, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        return self.add(pg.PlotCurveItem(ends[:, :2].ravel(), ends[:, 2:].ravel(), pen=pen, connect="pairs"))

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

    def ribbon(
        self, x: np.ndarray, mean: np.ndarray, spread: np.ndarray, colour: str | QColor, name: str = ""
    ) -> None:
        """A line with a band on both sides. A filled outline paints slowly, so the band is the coarser."""
        starts = np.arange(0, len(x), max(len(x) // _RIBBON_POINTS, 1))
        coarse = np.add.reduceat([x, mean - spread, mean + spread], starts, axis=1) / np.diff(
            starts, append=len(x)
        )
        across, low, high = coarse[:, np.isfinite(coarse).all(axis=0)]
        outline = np.concatenate([across, across[::-1]]), np.concatenate([low, high[::-1]])
        self.add(pg.PlotCurveItem(*outline, pen=None, brush=translucent(colour, 50), fillLevel="enclosed"))
        self.line(x, mean, colour, name)

    def shade(self, low: float, high: float, colour: str | QColor, alpha: int = 60) -> Any:
        """A band across the whole height, visible however narrow."""
        tint = translucent(colour, alpha)
        region = pg.LinearRegionItem((low, high), brush=pg.mkBrush(tint), pen=pg.mkPen(tint), movable=False)
        region.setZValue(-10)
        return self.overlay(region)

    def chosen_shade(self, low: float, high: float, stability: float) -> None:
        """A band that a model uses: the stronger, the larger the share of folds that chose it too."""
        self.shade(low, high, colours().muted, int(25 + 65 * stability))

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
        return self.overlay(item)

    def image(
        self, values: np.ndarray, area: QRectF, levels: tuple[float, float], diverging: bool = False
    ) -> Any:
        """Rows x columns over `area`; the first row lies at its smallest y."""
        item = pg.ImageItem(values, levels=levels, autoDownsample=True)
        item.setColorMap("CET-D1" if diverging else "viridis")
        item.setRect(area)
        return self.add(item)

    def set_ticks(self, side: str, ticks: Iterable[tuple[float, str]]) -> None:
        self.axis(side).setTicks([list(ticks), []])

    def set_tick_names(self, side: str, names: Sequence[str], offset: float = 0, most: int = 1000) -> None:
        """One for each whole number. Of more than `most`, some are left out."""
        named = thinned(range(len(names)), most)
        self.set_ticks(side, ((at + offset, names[at]) for at in named))

    def show_readout(self, describe: Callable[[float, float], str]) -> None:
        """Say in the top left corner what lies under the mouse."""
        if self._readout is None:
            self._readout = pg.TextItem(color=colours().ink, anchor=(0, 0))
            self._readout.setParentItem(self.box)
            self._readout.setZValue(100)
        self._describe = describe

    def add(self, item: Any, name: str = "") -> Any:
        """Add any item, and list it in the legend if it has a name."""
        self.drawn.append(item)
        self.box.addItem(item)
        if name:
            if self._legend is None:
                self._legend = pg.LegendItem(
                    offset=self.legend_offset, verSpacing=-4, colCount=self.legend_columns
                )
                if self.legend_offset:
                    self._legend.setParentItem(self.box)
                else:
                    self._legend.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
                    self._legend.size = ()  # or it would place itself
                    self.cells.addItem(self._legend, *_AXIS_CELLS["right"])
                self._tint_legend()
            self._legend.addItem(item, html.escape(shortened(name)))
            self._legend.show()
        return item

    def overlay(self, item: Any) -> Any:
        """Add an item that the view need not make room for."""
        self.drawn.append(item)
        self.box.addItem(item, ignoreBounds=True)
        return item

    def remove(self, item: Any) -> None:
        if item in self.drawn:
            self.drawn.remove(item)
            self.box.removeItem(item)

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
        if event.type() == QEvent.Type.PaletteChange and self._theme not in (None, colours()):
            self._apply_theme()
        super().changeEvent(event)

    def _mouse_moved(self, position: QPointF) -> None:
        inside = self.box.sceneBoundingRect().contains(position)
        point = self.box.mapSceneToView(position)
        if self._readout is not None:
            self._readout.setText(self._describe(point.x(), point.y()) if inside else "")
        if inside:
            self.hovered.emit(point.x(), point.y())

    def _mouse_clicked(self, click: Any) -> None:
        point = self.box.mapSceneToView(click.scenePos())
        if self._fit_button is None or not self._fit_button.sceneBoundingRect().contains(click.scenePos()):
            self.clicked.emit(point.x(), point.y(), click.double())

    def _offer_fit(self) -> None:
        """After a zoom with the mouse, a button in the corner shows everything again."""
        if self._fit_button is None:
            button = self._fit_button = pg.ButtonItem(getGraphPixmap("auto"), 14, self.centralWidget)
            button.setToolTip("Show everything")
            button.setPos(2, 2)
            button.clicked.connect(lambda: (self.box.enableAutoRange(), button.hide()))
        self._fit_button.show()

    def _apply_theme(self) -> None:
        theme = self._theme = colours()
        self.setBackground(theme.surface)
        for axis in self._axes.values():
            axis.setPen(theme.line)
            axis.setTextPen(theme.muted)
        self._write_titles()
        if self._legend is not None:
            self._tint_legend()
        if self._readout is not None:
            self._readout.setColor(theme.ink)

    def _write_titles(self) -> None:
        for side, title in self._titles.items():
            self.axis(side).setLabel(html.escape(title), color=colours().muted)
            self.axis(side).resizeEvent()  # centres the new title
        titles = " against ".join(filter(None, reversed(self._titles.values())))
        self.setAccessibleName(self._name or titles or "Plot")

    def _tint_legend(self) -> None:
        self._legend.setLabelTextColor(colours().ink)
        self._legend.setBrush(translucent(colours().surface, 200))


def shortened(name: str, letters: int = _LONGEST_NAME) -> str:
    """Cut in the middle, since names of files differ at the end and others at the start."""
    return name if len(name) <= letters else f"{name[: letters // 2]}…{name[1 - letters // 2 :]}"


def fixed_plot(name: str, x_title: str = "") -> Plot:
    plot = Plot(x_title)
    plot.set_name(name)
    plot.lock()
    return plot


def signed_bands_sentence(verdict: str | None) -> str:
    return f"Of the model's key bands, those marked + speak for {verdict} and those marked − against."
