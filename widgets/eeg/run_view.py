"""A run's chosen features by band and on the head, or both levels of its Kohonen maps."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QStackedLayout, QWidget

from ...engine.base.words import counted
from ...engine.data.dataset import Dataset
from ...engine.eeg.alpha.maps import KohonenMaps
from ...engine.eeg.alpha.model import AlphaExtractor
from ...engine.eeg.display.bands import BANDS, EDGES, band_places, count_by_band, count_by_electrode
from ...engine.results.class_model import ClassModel
from ...engine.results.run import Run
from ..kind_view import RunView
from ..plots import Plot
from ..theme import colours, series_colour
from .head_map import HeadMap
from .kohonen_view import KohonenView
from .parts import fixed_plot, plain_label

_LISTED = 12
_COUNTED = 30


class EegRunView(RunView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.caption = plain_label()
        self.counts, self.ranges = fixed_plot("Features in each band"), fixed_plot("The leading features")
        self.counts.chart.hideAxis("bottom")
        self.head = HeadMap("Features at each electrode")
        self.kohonen = KohonenView()
        self._features = QWidget()
        grid = QGridLayout(self._features)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self.caption, 0, 0, 1, 2)
        grid.setRowMinimumHeight(1, 6)
        grid.addWidget(self.counts, 2, 0)
        grid.addWidget(self.ranges, 3, 0)
        grid.addWidget(self.head, 2, 1, 2, 1)
        grid.setRowStretch(2, 1)
        grid.setRowStretch(3, 4)
        grid.setColumnStretch(0, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._features)
        self._pages.addWidget(self.kohonen)

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        model = run.model
        assert isinstance(model, ClassModel)
        maps = model.classifier.predictor
        if isinstance(maps, KohonenMaps) and isinstance(model.extractor, AlphaExtractor):
            self.kohonen.show_maps(maps, model.extractor, model.classes)
            self._pages.setCurrentWidget(self.kohonen)
            return
        self._pages.setCurrentWidget(self._features)
        by_band = count_by_band(run.features, run.selected[:_COUNTED])
        by_electrode = count_by_electrode(run.features, run.selected, _COUNTED)
        self._show_counts(by_band)
        self._show_ranges(run, model)
        self.head.show_values(by_electrode, "Leading features", smooth=False)
        self.head.setVisible(len(by_electrode) > 1)
        self.caption.setText(_caption(run, by_band, by_electrode))

    def _show_counts(self, counts: Sequence[int]) -> None:
        plot, theme = self.counts, colours()
        plot.reset()
        middles = np.arange(len(BANDS)) + 0.5
        plot.add(pg.BarGraphItem(x=middles, height=counts, width=0.5, brush=theme.muted, pen=None))
        for middle, count in zip(middles, counts, strict=True):
            plot.text(middle, count, str(count))
        top = max(*counts, 1)
        plot.chart.getAxis("left").setTicks([[(top / 2, "Features in the band")], []])
        _draw_bands(plot, (0, top * 1.7))

    def _show_ranges(self, run: Run, model: ClassModel) -> None:
        plot, features = self.ranges, run.features
        columns = list(run.selected[:_LISTED])
        plot.reset()
        plot.box.invertY()
        assert features.low is not None and features.high is not None
        left = np.nan_to_num(band_places(features.low[columns]), nan=0.0)
        right = np.nan_to_num(band_places(features.high[columns]), nan=len(BANDS))
        highest = dict(
            zip(model.profile.columns.tolist(), model.profile.means.argmax(axis=0).tolist(), strict=True)
        )
        for row, column in enumerate(columns):
            code = highest.get(column)
            colour = QColor(colours().muted) if code is None else series_colour(code)
            colour.setAlpha(220 if np.isfinite(features.low[column]) else 70)
            width = max(right[row] - left[row], 0.04)
            plot.add(
                pg.BarGraphItem(x0=[left[row]], width=[width], y=[row], height=0.62, brush=colour, pen=None)
            )
            if code is not None:
                plot.text(
                    len(BANDS) + 0.05, row, f"highest in {model.classes[code]}", colours().muted, (0, 0.5)
                )
        names = [features.names[column] for column in columns]
        plot.set_tick_names("left", names)
        limits = [f"{low:g}–{high:g}" for low, high in pairwise(EDGES[:-1])]
        limits.append(f"> {EDGES[-2]:g}")
        plot.set_tick_names("bottom", [f"{b} {hz} Hz" for b, hz in zip(BANDS, limits, strict=True)], 0.5)
        _draw_bands(plot, (-0.6, max(len(columns), _LISTED / 2) - 0.4))
        width = max(map(self.fontMetrics().horizontalAdvance, [*names, "Features in the band"])) + 16
        for each in (plot, self.counts):
            each.chart.getAxis("left").setWidth(min(width, 300))


def _draw_bands(plot: Plot, y_range: tuple[float, float]) -> None:
    for band in range(0, len(BANDS), 2):
        plot.shade(band, band + 1, colours().muted, 18)
    plot.box.setRange(xRange=(0, len(BANDS) + 1.6), yRange=y_range, padding=0)


def _caption(run: Run, by_band: Sequence[int], by_electrode: dict[str, int]) -> str:
    leading = min(len(run.selected), _COUNTED)
    parts = [f"The model uses {len(run.selected):,} of {counted(len(run.features.names), 'feature')}."]
    if broad := leading - sum(by_band):
        parts.append(f"Of the leading {leading}, {broad} belong to no single band.")
    if len(by_electrode) <= 1:
        parts.append("There is no head map, since the model has no set of named electrodes.")
    else:
        parts.append(
            f"The head counts the leading {sum(by_electrode.values())} that belong to one electrode."
        )
    return " ".join(parts)
