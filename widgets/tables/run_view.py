"""A run's chosen features: their values by class, and how steadily each was chosen."""

import numpy as np

from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Dataset
from ...engine.evaluation.run import Run
from ...engine.reporting.sentences import features_sentence
from ...engine.tables.chosen import chosen_map, chosen_table
from ...engine.tables.overview import HeatMap
from ..controls import button
from ..kind_view import RunView
from ..labels import paragraph
from ..layout import column, panel, row
from ..legends import run_legend
from ..plots import fixed_plot
from ..run_features import centre_if_alone, uses_all_alike, why_not_drawn
from ..theme import colours
from .heat_map import HeatMapPlot

_MAX_FEATURES = 20
_FOLDS_TITLE = "Chosen in this share of folds (%)"


class TableRunView(RunView):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self.caption = paragraph()
        self.export_button = button("Export the &list…", self._export, tip="Save all the chosen features.")
        self.heat_map, self.steadiness = (
            HeatMapPlot(),
            fixed_plot("How much each feature counts", _FOLDS_TITLE),
        )
        self.steadiness.axis("left").hide()
        self.steadiness.axis("bottom").setStyle(maxTickLevel=0)
        self.steadiness.box.invertY(True)
        self._plots = panel(row((self.heat_map, 3), (self.steadiness, 1)))
        column(row((self.caption, 1), self.export_button), (self._plots, 1), on=self)

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        self._run, count = run, len(run.selected)
        self.caption.setText("Drawing the features…")
        self.heat_map.reset()
        self.steadiness.reset()

        def compute(monitor: Monitor) -> HeatMap | None:
            return (
                chosen_map(run, dataset, run_legend(run, dataset), _MAX_FEATURES, monitor) if count else None
            )

        self.request("chosen", compute, lambda heat_map: self._draw(run, heat_map))

    def _draw(self, run: Run, heat_map: HeatMap | None) -> None:
        chooses = run.feature_count < len(run.features.names)
        shares = run.importance if run.importance is not None else run.frequency if chooses else None
        self._plots.setVisible(heat_map is not None)
        self.steadiness.setVisible(shares is not None)
        self.export_button.setVisible(bool(run.selected))
        centre_if_alone(self.caption, heat_map is None)
        if heat_map is None:
            why_not = why_not_drawn(run, run.model.derived_features is None)
            self.caption.setText(
                why_not or f"{features_sentence(run)} Open the run's data to see their values."
            )
            return
        self.caption.setText(_describe(run))
        self.heat_map.show_map(heat_map)
        if shares is not None:
            widths, by_folds = (
                100 * shares[list(run.selected[: len(heat_map.features)])],
                shares is run.frequency,
            )
            reach = 100 if by_folds else widths.max() or 1
            self.steadiness.set_titles(_FOLDS_TITLE if by_folds else "Share of the weight (%)", "")
            self.steadiness.bars(colours().accent, x0=0, width=widths, y=np.arange(len(widths)), height=0.7)
            rows = self.heat_map.box.viewRange()[1]
            self.steadiness.box.setRange(xRange=(-0.04 * reach, 1.08 * reach), yRange=rows, padding=0)

    def _export(self) -> None:
        if self._run is not None:
            self.export_requested.emit(chosen_table(self._run), "chosen features.csv")


def _describe(run: Run) -> str:
    total = len(run.features.names)
    if uses_all_alike(run) and total > _MAX_FEATURES:
        return f"This method uses all {total:,} features alike. These are the first {_MAX_FEATURES}."
    shown = f" The first {_MAX_FEATURES} are shown." * (len(run.selected) > _MAX_FEATURES)
    if run.evaluation.design == "outside":
        return f"{features_sentence(run)}{shown} The columns are the class means of its training data."
    return (
        f"{features_sentence(run)}{shown} They were picked on these same samples, so the picture "
        f"flatters them: judge by the held-out {'accuracy' if run.classes else 'error'}."
    )
