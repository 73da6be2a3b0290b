"""A run's chosen features: their values by class, and how steadily each was chosen."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout

from ...engine.data.dataset import Dataset
from ...engine.results.run import Run
from ...engine.tables.chosen import chosen_map, chosen_table
from ...engine.tables.overview import HeatMap
from ..kind_view import RunView
from ..plots import Plot
from ..theme import colours
from ..vna.parts import plain_label
from .heat_map import HeatMapPlot

_MOST_FEATURES = 20


class TableRunView(RunView):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self.caption = plain_label(wrap=True)
        self.export_button = QPushButton("Export the &list…")
        self.export_button.setToolTip("Save all the chosen features as a table.")
        self.export_button.clicked.connect(self._export)
        self.heat_map, self.steadiness = HeatMapPlot(), Plot("Chosen in this share of folds (%)")
        self.steadiness.chart.hideAxis("left")
        self.steadiness.chart.hideButtons()
        self.steadiness.box.invertY(True)
        self.steadiness.box.setMouseEnabled(False, False)

        top, plots = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.caption, 1)
        top.addWidget(self.export_button)
        plots.addWidget(self.heat_map, 3)
        plots.addWidget(self.steadiness, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top)
        layout.addLayout(plots, 1)

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        self._run = run
        self.heat_map.reset()
        self.steadiness.reset()
        count = len(run.selected)
        self.export_button.setEnabled(count > 0)
        self.steadiness.setVisible(run.frequency is not None and 0 < count < len(run.features.names))
        if not count:
            self.caption.setText("This method does not single out features.")
            return
        which = (
            f"The {_MOST_FEATURES} most important of the {count:,}"
            if count > _MOST_FEATURES
            else f"The {count}"
        )
        self.caption.setText(
            f"{which} features that the model uses. They were picked on these same samples, so the "
            "picture flatters them: judge by the held-out accuracy."
        )
        self.request("chosen", lambda monitor: chosen_map(run, dataset, _MOST_FEATURES, monitor), self._draw)

    def _draw(self, heat_map: HeatMap) -> None:
        self.heat_map.show_map(heat_map)
        if self._run is not None and self._run.frequency is not None:
            shares = 100 * self._run.frequency[list(self._run.selected[: len(heat_map.features)])]
            bars = {"x0": 0, "width": shares, "y": np.arange(len(shares)), "height": 0.7}
            self.steadiness.add(pg.BarGraphItem(**bars, brush=colours().accent, pen=pg.mkPen(None)))
            self.steadiness.box.setRange(xRange=(-4, 108), yRange=self.heat_map.box.viewRange()[1], padding=0)

    def _export(self) -> None:
        if self._run is not None:
            self.export_requested.emit(chosen_table(self._run), "chosen features.csv")
