"""The colours of classes and of a quantity's values, and the colour bar that explains the latter."""

import html
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QBrush, QColor

from ..engine.base.settings import Value
from ..engine.data.dataset import Dataset
from ..engine.data.quantities import parse_quantity
from ..engine.evaluation.run import Request, Run
from ..engine.targets.display import Legend
from ..engine.targets.regression import Quantity
from ..engine.workflow.planning import label_target
from .plots import Plot, shortened
from .theme import colours, series_colour, translucent

_SHADES = 64
_BAR_CELL = 0, 3  # beyond the right axis, or a legend that stands there


def data_legend(dataset: Dataset, predict: Value = None) -> Legend:
    """Of the labels as training would take them. `predict` is that setting's value."""
    labels = list(dataset.label_counts())
    if label_target(dataset, Request(settings={"predict": predict})) != Quantity.name:
        return Legend.of_classes(labels)
    unit = next((own[1] for own in map(parse_quantity, labels) if own and own[1]), "")
    target = Quantity(column=dataset.label_column, unit=unit)
    legend = Legend.of_quantity(target, [sample.label for sample in dataset.samples])
    return legend if legend.values else Legend.of_classes(labels)


def run_legend(run: Run, dataset: Dataset | None) -> Legend:
    """Its `name_of` is empty unless the data set holds the labels that the run was trained on."""
    target = run.model.target
    if dataset is None or run.evaluation.design == "outside":
        return Legend(run.classes)
    if not isinstance(target, Quantity):
        return Legend(run.classes, run.provenance.request.class_of(dataset.label_counts(), run.classes))
    same = dataset.label_column == target.column
    return Legend.of_quantity(target, [sample.label for sample in dataset.samples] if same else [])


def legend_colour(legend: Legend, name: str | None, alpha: int = 255) -> QColor:
    """Of a label, a class or a range. One that the legend does not know is grey."""
    if name is not None and name in legend.values:
        low, high = legend.limits
        share = (legend.values[name] - low) / (high - low or 1)
        return translucent(_value_map(colours().dark).map(share, "qcolor"), alpha)
    if name is not None and name in legend.names:
        return series_colour(legend.names.index(name), alpha)
    return translucent(colours().muted, alpha)


def value_brushes(legend: Legend, labels: Sequence[str | None], alpha: int) -> list[QBrush]:
    """For a scatter plot, which draws fast only if its points share a few brushes."""
    low, high = legend.limits
    shades = _value_map(colours().dark).map(np.linspace(0, 1, _SHADES), "qcolor")
    brushes = [QBrush(translucent(shade, alpha)) for shade in (*shades, colours().muted)]
    shares = (np.array([legend.values.get(label or "", np.nan) for label in labels]) - low) / (
        high - low or 1
    )
    return [brushes[at] for at in np.nan_to_num(np.rint(shares * (_SHADES - 1)), nan=-1).astype(int)]


def mean_colour(legend: Legend, name: str) -> QColor:
    """Of a class's or a range's mean curve. Ranges go by their rank, since those of skewed values lie close."""
    if name in legend.values:
        return _value_map(colours().dark).map(
            legend.names.index(name) / max(len(legend.names) - 1, 1), "qcolor"
        )
    return legend_colour(legend, name)


class ColourBar:
    """To the right of a plot. It outlasts the plot's `reset`, until it is shown again or removed."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.item: Any = None

    def show_legend(self, legend: Legend, of_means: bool = False) -> None:
        """Classes have none, and nor have mean curves, which are named."""
        if legend.values and not of_means:
            self._show(legend.limits, _value_map(colours().dark), shortened(legend.title))
        else:
            self.remove()

    def show_image(self, image: Any, title: str) -> None:
        self._show(tuple(image.getLevels()), image.getColorMap(), title)

    def remove(self) -> None:
        if self.item is not None:
            self._plot.cells.removeItem(self.item)
            self._plot.scene().removeItem(self.item)
            self.item = None

    def _show(self, limits: tuple[float, ...], colour_map: Any, title: str) -> None:
        self.remove()
        bar: Any = pg.ColorBarItem(limits, 12, colour_map, interactive=False, colorMapMenu=False)
        self.item = bar
        bar.layout.setContentsMargins(8, 0, 0, 0)
        bar.axis.enableAutoSIPrefix(False)
        bar.axis.setTextPen(colours().muted)
        bar.axis.setLabel(html.escape(title), color=colours().muted)
        bar.axis.setWidth(None)
        bar.axis.setTickDensity(0.6)
        self._plot.cells.addItem(bar, *_BAR_CELL)


@cache
def _value_map(dark: bool) -> Any:
    """Viridis, without the end at which a line would vanish into the background."""
    viridis: Any = pg.colormap.get("viridis")
    return pg.ColorMap(None, viridis.map(np.linspace(0.3, 1, 16) if dark else np.linspace(0, 0.85, 16)))
