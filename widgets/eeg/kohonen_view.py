"""Both levels of a trained Kohonen classifier."""

import html
import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QLabel, QSlider, QWidget

from ...engine.eeg.alpha.maps import KohonenMaps
from ...engine.eeg.alpha.model import AlphaExtractor, GradientRule
from ..labels import paragraph
from ..layout import row
from ..plots import fixed_plot
from ..theme import colours, series_colour
from .matrix_plot import bit_image

_MARGIN = 0.06  # around a unit, in units


class KohonenView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[KohonenMaps, AlphaExtractor] | None = None
        self.first, self.second = fixed_plot("First level"), fixed_plot("Second level")
        self.first_title, self.second_title, self.legend = paragraph(), paragraph(), QLabel()
        self.column = QSlider(Qt.Orientation.Horizontal)
        self.column.setAccessibleName("Second whose map is shown")
        self.column.valueChanged.connect(self._show_first)
        self._column_name = QLabel()
        chooser = row(self._column_name, (self.column, 1))
        key = row(self.legend)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(24)
        for place, (title, plot, foot) in enumerate(
            ((self.first_title, self.first, chooser), (self.second_title, self.second, key))
        ):
            plot.box.invertY()
            plot.axis("bottom").hide()
            title.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(title, 0, place)
            grid.addWidget(plot, 1, place)
            grid.addLayout(foot, 2, place)
            grid.setColumnStretch(place, 2 + place)
        grid.setRowStretch(1, 1)
        self.second.axis("left").hide()

    def show_maps(self, maps: KohonenMaps, extractor: AlphaExtractor, classes: Sequence[str]) -> None:
        self._shown = (maps, extractor)
        self.first_title.setText(
            f"First level: each of the {extractor.columns} seconds has its own map. A unit is a pattern of alpha "
            "over the electrodes; a longer bar is more alpha."
        )
        colour = "Its colour is its class, and its number the recordings that it won in training."
        if isinstance(maps, GradientRule):
            colour = "Its numbers count the recordings that it won, each typed by its own gradient."
        self.second_title.setText(
            f"Second level: each unit is a typical alpha matrix, with rows {', '.join(extractor.electrodes)} from "
            f"the top. {colour}"
        )
        self.column.setRange(1, extractor.columns)
        self._show_first()
        self._show_second(maps, extractor, classes)

    def _show_first(self) -> None:
        if self._shown is None:
            return
        maps, extractor = self._shown
        units, plot, theme = maps.first[self.column.value() - 1], self.first, colours()
        side, rows = math.isqrt(len(units)), len(extractor.electrodes)
        self._column_name.setText(f"Second {self.column.value():2}")
        plot.reset()
        inner = 1 - 2 * _MARGIN
        down, across = np.divmod(np.arange(len(units)), side)
        y = (down[:, None] + _MARGIN + inner * (np.arange(rows) + 0.5) / rows).ravel()
        bars = {"x0": np.repeat(across + _MARGIN, rows), "y": y, "height": 0.8 * inner / rows}
        plot.bars(theme.window, width=inner, **bars)
        plot.bars(theme.muted, width=inner * units.ravel(), **bars)
        places = y.reshape(side, side, rows)[:, 0].ravel().tolist()
        plot.set_ticks("left", zip(places, extractor.electrodes * side, strict=True))
        plot.box.setRange(QRectF(0, 0, side, side), padding=0)

    def _show_second(self, maps: KohonenMaps, extractor: AlphaExtractor, classes: Sequence[str]) -> None:
        plot, theme = self.second, colours()
        plot.reset()
        for unit, matrix in enumerate(extractor.as_matrices(maps.second)):
            down, across = divmod(unit, maps.side)
            code = int(maps.unit_classes[unit])
            image = bit_image(matrix, series_colour(code), QColor(theme.window))
            image.setRect(QRectF(across + _MARGIN, down + 0.3, 1 - 2 * _MARGIN, 0.7 - _MARGIN))
            plot.add(image)
            own, others = int(maps.hits[unit, code]), int(maps.hits[unit].sum() - maps.hits[unit, code])
            text = f"{own}" + (f" (+{others} other)" if others else "")
            plot.text(across + _MARGIN, down + 0.32, f"■ {text}", series_colour(code), (0.05, 1))
        plot.box.setRange(QRectF(0, 0, maps.side, maps.side), padding=0)
        self.legend.setText(
            "&nbsp;&nbsp;".join(
                f'<span style="color: {series_colour(code).name()}">■</span> {html.escape(name)}'
                for code, name in enumerate(classes)
            )
        )
