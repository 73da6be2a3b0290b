"""A table at a glance: a heat map and a PCA scatter, both by class or by value."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg

from ...engine.base.settings import Value
from ...engine.data.dataset import Dataset, Sample
from ...engine.data.thinning import stride
from ...engine.tables.overview import Overview, make_overview
from ..controls import button
from ..kind_view import DataView
from ..labels import paragraph
from ..layout import column, row
from ..legends import ColourBar, data_legend, legend_colour, value_brushes
from ..plots import Plot, shortened
from ..theme import colours
from .heat_map import LONGEST_NAME, HeatMapPlot
from .import_dialog import ImportDialog

_SYMBOLS = ("o", "t1", "s", "d", "t", "p", "star")
_MAX_POINTS = 3000
_MAX_RINGS = 200
_MAX_CLASSES = 12
_NEAR_PIXELS = 10


class TableDataView(DataView):
    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._overview: Overview | None = None
        self._selected: set[str] = set()
        self._predict: Value = None
        self._rings = pg.ScatterPlotItem()
        self._drawn_dark = colours().dark
        self.summary = paragraph()
        tip = "See how the table was understood, and correct it."
        self.import_button = button("&Import settings…", self._open_import, tip=tip)
        self.heat_map, self.scatter = HeatMapPlot(), Plot()
        self.scatter.legend_offset = None
        self.colour_bar = ColourBar(self.scatter)
        self.scatter.show_readout(self._nearest_sample)
        self.caption = paragraph(role="muted")
        plots = row((self.heat_map, 1), (self.scatter, 1))
        column(row((self.summary, 1), self.import_button), (plots, 1), self.caption, on=self)

    def show_samples(self, dataset: Dataset, selected: Sequence[Sample]) -> None:
        self._selected = {sample.name for sample in selected[: _MAX_RINGS + 1]}
        same = self._dataset is not None and dataset.samples is self._dataset.samples
        self._dataset = dataset
        matrix = selected[0].content.matrix
        self.summary.setText(
            f"{len(dataset.samples):,} samples with {len(matrix.features):,} features each, read from the "
            f"{matrix.reading.samples_in} of {selected[0].path.name}."
        )
        if not same or self._overview is None:
            self._refresh(dataset)
        elif self._drawn_dark != colours().dark:
            self._draw(self._overview)
        else:
            self._mark_selected(self._overview)

    def show_settings(self, values: Mapping[str, Value]) -> None:
        before, self._predict = self._predict, values.get("predict")
        if self._dataset is not None and self._predict != before:
            self._refresh(self._dataset)

    def _refresh(self, dataset: Dataset) -> None:
        self._overview, predict = None, self._predict
        self.request(
            "overview",
            lambda monitor: make_overview(dataset.samples, data_legend(dataset, predict), monitor),
            self._draw,
        )

    def _draw(self, overview: Overview) -> None:
        self._overview, self._drawn_dark = overview, colours().dark
        self.heat_map.show_map(overview.heat_map)
        scale = ", on a log scale" if overview.logged else ""
        self.caption.setText(
            f"Left: the {len(overview.heat_map.features)} features that vary most{scale}, picked without the "
            "labels. Right: similar samples lie close together (PCA)."
        )
        self.scatter.reset()
        first, second = overview.explained
        self.scatter.set_titles(f"Component 1 ({first:.0%} of variance)", f"Component 2 ({second:.0%})")
        step = stride(len(overview.codes), _MAX_POINTS)
        legend = overview.heat_map.legend
        self.colour_bar.show_legend(legend)
        if legend.values:
            brushes = value_brushes(legend, overview.labels[::step], 230)
            size = 9 if step == 1 else 5
            self.scatter.add(
                pg.ScatterPlotItem(pos=overview.components[::step], brush=brushes, pen=None, size=size)
            )
        else:
            self._draw_classes(overview, step)
        self._rings = self.scatter.add(
            pg.ScatterPlotItem(size=17, brush=None, pen=pg.mkPen(colours().ink, width=1.5))
        )
        self._mark_selected(overview)

    def _draw_classes(self, overview: Overview, step: int) -> None:
        classes, legend = overview.heat_map.classes, overview.heat_map.legend
        for code, name in enumerate(classes[: _MAX_CLASSES - 1] if len(classes) > _MAX_CLASSES else classes):
            x, y = overview.components[overview.codes == code][::step].T
            colour, symbol = legend_colour(legend, name, 210), _SYMBOLS[code % len(_SYMBOLS)]
            self.scatter.points(
                x, y, colour, shortened(name, LONGEST_NAME), size=9 if step == 1 else 5, symbol=symbol
            )
        if len(classes) > _MAX_CLASSES:
            x, y = overview.components[overview.codes >= _MAX_CLASSES - 1][::step].T
            self.scatter.points(x, y, colours().muted, "other classes", size=5)

    def _mark_selected(self, overview: Overview) -> None:
        few = len(self._selected) < min(len(overview.samples), _MAX_RINGS)
        names = self._selected & overview.samples.keys() if few else set()
        self._rings.setData(pos=overview.components[[overview.samples[name] for name in names]])
        self.heat_map.mark(names)

    def _nearest_sample(self, x: float, y: float) -> str:
        if self._overview is None:
            return ""
        distances = np.hypot(*((self._overview.components - (x, y)) / self.scatter.box.viewPixelSize()).T)
        at = int(distances.argmin())
        if distances[at] > _NEAR_PIXELS:
            return ""
        return f"{list(self._overview.samples)[at]}: {self._overview.labels[at]}"

    def _open_import(self) -> None:
        if self._dataset is None:
            return
        dialog = ImportDialog(self._dataset.sources, self._dataset.options, self)
        dialog.work_requested.connect(self.work_requested)
        dialog.options_chosen.connect(self.read_options_changed)
        dialog.show_dataset(self._dataset)
        dialog.open()
