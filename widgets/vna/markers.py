"""Markers on a sweep, each read against the first, as on an instrument."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QLabel, QWidget

from ...engine.data.sweep import decibels, ports_of
from ...engine.vna.display import MAGNITUDE, SMITH, Curves, Quantity
from ..labels import Line
from ..plots import Plot
from ..theme import colours

MAX_MARKERS = 4

_FIRST_PLACES = (0.25, 0.75, 0.5, 0.9)  # across the visible range


class Markers(QWidget):
    """They read the first curve that is shown. Those in time and those in frequency are kept apart."""

    moved = Signal()

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._plot = plot
        self._places: dict[str, list[float]] = {"GHz": [], "ns": []}
        self._curves: Curves | None = None
        self._quantity = MAGNITUDE
        self._items: list[Any] = []
        self.boxes = [QDoubleSpinBox() for _ in range(MAX_MARKERS)]
        self.readings = [Line() for _ in range(MAX_MARKERS)]
        self._names = [QLabel(f"M{number + 1}") for number in range(MAX_MARKERS)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(2, 1)
        for number, row in enumerate(zip(self._names, self.boxes, self.readings, strict=True)):
            for column, widget in enumerate(row):
                grid.addWidget(widget, number, column)
            row[1].setKeyboardTracking(False)
            row[1].setAccessibleName(f"Marker {number + 1}")
            row[1].valueChanged.connect(self._typed)
        self.hide()

    @property
    def places(self) -> list[float]:
        return self._places[self._quantity.x_unit]

    @property
    def band(self) -> tuple[float, float] | None:
        """The frequencies between the first two markers, in GHz."""
        first_two = sorted(set(self._places["GHz"][:2]))
        return (first_two[0], first_two[1]) if len(first_two) == 2 else None

    def show_on(self, curves: Curves | None, quantity: Quantity) -> None:
        """Call after the plot was reset."""
        self._curves, self._quantity, self._items = curves, quantity, []
        self._draw()

    def add(self) -> None:
        if self._curves is not None and len(self.places) < MAX_MARKERS:
            x = self._curves.x
            low, high = (
                (x[0], x[-1])
                if self._quantity is SMITH
                else np.clip(self._plot.box.viewRange()[0], x[0], x[-1])
            )
            self.places.append(float(x[self._nearest(low + (high - low) * _FIRST_PLACES[len(self.places)])]))
            self._draw()
            self.moved.emit()

    def clear(self) -> None:
        self.places.clear()
        self._draw()
        self.moved.emit()

    def set_band(self, low: float, high: float) -> None:
        """Silently put the first two markers at these frequencies, in GHz."""
        if self.band != (low, high):
            self._places["GHz"][:2] = low, high
            self._draw()

    def forget(self) -> None:
        """Remove those in time and in frequency."""
        self._places = {unit: [] for unit in self._places}
        self.clear()

    def _draw(self) -> None:
        for item in self._items:
            self._plot.remove(item)
        count = len(self.places) if self._curves else 0
        self._items = [self._item(number) for number in range(count)]
        for number, row in enumerate(zip(self._names, self.boxes, self.readings, strict=True)):
            for widget in row:
                widget.setVisible(number < count)
        self.setVisible(count > 0)
        self._read()

    def _item(self, number: int) -> Any:
        ink, name = colours().ink, f"M{number + 1}"
        if self._quantity is SMITH:
            item = pg.TargetItem(size=9, pen=ink, label=name, labelOpts={"color": ink})
        else:
            item = pg.InfiniteLine(
                movable=True, pen=ink, label=name, labelOpts={"color": ink, "position": 0.04}
            )
        item.sigPositionChanged.connect(self._dragged)
        self._plot.overlay(item)
        return item

    def _nearest(self, place: float) -> int:
        assert self._curves is not None
        return int(np.abs(self._curves.x - place).argmin())

    def _dragged(self, item: Any) -> None:
        if self._curves is None or not item.moving:
            return
        at = item.pos()
        if self._quantity is SMITH:
            point = int(np.abs(self._curves.rows[0] - complex(at.x(), at.y())).argmin())
        else:
            point = self._nearest(at.x())
        self._move(self._items.index(item), point)

    def _typed(self, place: float) -> None:
        number = next(at for at, box in enumerate(self.boxes) if box is self.sender())
        self._move(number, self._nearest(place))

    def _move(self, number: int, point: int) -> None:
        assert self._curves is not None
        place = float(self._curves.x[point])
        changed, self.places[number] = place != self.places[number], place
        self._read()
        if changed:
            self.moved.emit()

    def _read(self) -> None:
        if self._curves is None:
            return
        x, y = self._curves.x, self._curves.rows[0]
        points = [self._nearest(place) for place in self.places]
        for number, (point, item) in enumerate(zip(points, self._items, strict=True)):
            step = np.diff(x[max(point - 1, 0) : point + 2]).max(initial=0) or 1.0
            box = self.boxes[number]
            with QSignalBlocker(box):
                box.setDecimals(max(3, 1 - int(np.floor(np.log10(step)))))
                box.setRange(x[0], x[-1])
                box.setSingleStep(step)
                box.setSuffix(f" {self._quantity.x_unit}")
                box.setValue(x[point])
            moving, item.moving = item.moving, False
            item.setPos((y[point].real, y[point].imag) if self._quantity is SMITH else x[point])
            item.moving = moving
            text = self._value(y[point])
            if number:
                apart = f"{x[point] - x[points[0]]:+.6g} {self._quantity.x_unit}"
                text += f"      from M1: {apart}, {self._difference(y[point], y[points[0]])}"
            else:
                text += f"      on {self._curves.sweeps[0].name} of {self._curves.sample.name}"
            self.readings[number].setText(text)

    def _value(self, value: Any) -> str:
        if self._quantity is not SMITH:
            return f"{value:.3f} {self._quantity.unit}"
        assert self._curves is not None
        text = f"{decibels(value):.2f} dB at {np.angle(value, deg=True):.1f}°"
        ports, ohms = ports_of(self._curves.sweeps[0].parameter), self._curves.sample.content.impedance
        if ports and ports[0] == ports[1] and ohms and value != 1:
            impedance = ohms * (1 + value) / (1 - value)
            text += f", {impedance.real:.1f} {impedance.imag:+.1f}j Ω"
        return text

    def _difference(self, value: Any, first: Any) -> str:
        if self._quantity is not SMITH:
            return f"{value - first:+.3f} {self._quantity.unit}"
        return (
            f"{decibels(value) - decibels(first):+.2f} dB, {np.angle(value * np.conj(first), deg=True):+.1f}°"
        )
