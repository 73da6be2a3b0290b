"""A run's chosen features: their values by class, and how steadily each was chosen."""

import numpy as np

from ...engine.data.dataset import Dataset
from ...engine.evaluation.run import Run
from ...engine.reporting.sentences import features_sentence
from ...engine.tables.chosen import chosen_map, chosen_table
from ...engine.tables.overview import HeatMap
from ..controls import button
from ..kind_view import RunView
from ..labels import paragraph
from ..layout import column, row
from ..plots import fixed_plot
from ..theme import colours
from .heat_map import HeatMapPlot

_MAX_FEATURES = 20


class TableRunView(RunView):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self.caption = paragraph()
        self.export_button = button("Export the &list…", self._export, tip="Save all the chosen features.")
        self.heat_map, self.steadiness = (
            HeatMapPlot(),
            fixed_plot("How often each feature was chosen", "Chosen in this share of folds (%)"),
        )
        self.steadiness.axis("left").hide()
        self.steadiness.box.invertY(True)
        plots = row((self.heat_map, 3), (self.steadiness, 1))
        column(row((self.caption, 1), self.export_button), (plots, 1), on=self)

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
        if run.selected == tuple(range(len(run.features.names))) and count > _MAX_FEATURES:
            text = (
                f"This method uses all {count:,} features alike. These are the table's first {_MAX_FEATURES}."
            )
        else:
            text = _describe(run)
        self.caption.setText(text)
        self.request("chosen", lambda monitor: chosen_map(run, dataset, _MAX_FEATURES, monitor), self._draw)

    def _draw(self, heat_map: HeatMap) -> None:
        self.heat_map.show_map(heat_map)
        if self._run is not None and self._run.frequency is not None:
            shares = 100 * self._run.frequency[list(self._run.selected[: len(heat_map.features)])]
            self.steadiness.bars(colours().accent, x0=0, width=shares, y=np.arange(len(shares)), height=0.7)
            self.steadiness.box.setRange(xRange=(-4, 108), yRange=self.heat_map.box.viewRange()[1], padding=0)

    def _export(self) -> None:
        if self._run is not None:
            self.export_requested.emit(chosen_table(self._run), "chosen features.csv")


def _describe(run: Run) -> str:
    shown = f" The first {_MAX_FEATURES} are shown." * (len(run.selected) > _MAX_FEATURES)
    return (
        f"{features_sentence(run)}{shown} They were picked on these same samples, so the picture "
        "flatters them: judge by the held-out accuracy."
    )
