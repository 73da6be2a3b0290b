"""Sweeps drawn in each of their forms: curves, class means, a Smith chart or a map of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF

from ...engine.base.monitor import Monitor
from ...engine.base.settings import Value
from ...engine.data.dataset import Dataset, Sample
from ...engine.targets.display import Legend
from ...engine.vna.display import (
    PAIR_MAP,
    SMITH,
    TIME,
    Choice,
    Curves,
    Summaries,
    class_summaries,
    sample_curves,
)
from ..legends import ColourBar, data_legend, legend_colour, mean_colour
from ..plots import Plot
from ..theme import colours, series_colour, translucent
from .pair_plots import name_rows
from .smith import draw_smith_grid

_NAMED_CURVES = 6
_TIME_DEPTH = 40  # dB below the peak, within which the time domain is first shown


@dataclass(frozen=True)
class Picture:
    choice: Choice
    curves: list[Curves]
    note: str
    legend: Legend
    x: np.ndarray | None = None
    summaries: Summaries = field(default_factory=dict)


def make_picture(
    dataset: Dataset,
    selected: Sequence[Sample],
    choice: Choice,
    with_means: bool,
    predict: Value,
    monitor: Monitor,
) -> Picture:
    others = [sample for sample in selected if sample.content is not choice.reference]
    # The reference less itself is nothing, so alone it is shown as it is.
    curves, note = sample_curves(
        others or selected, choice if others else replace(choice, reference=None), monitor
    )
    if not others:
        note = "This is the reference. Select another scan to see the difference."
    legend = data_legend(dataset, predict)
    if not (with_means and curves and others):
        return Picture(choice, curves, note, legend)
    x, summaries = class_summaries(dataset.samples, legend, choice, curves[0].sweeps[0].frequency, monitor)
    note = f"The means are over ranges of {legend.title}." * bool(legend.values)
    return Picture(choice, curves, note if summaries else "No scan has a label.", legend, x, summaries)


class SweepPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Any, ...] = ()
        self.colour_bar = ColourBar(self)

    def show_picture(self, picture: Picture) -> None:
        """The zoom is kept while the same curves are shown."""
        quantity = picture.choice.quantity
        shown = (
            picture.choice,
            bool(picture.summaries),
            *(curves.sample.content for curves in picture.curves),
        )
        place = (
            self.box.viewRange() if shown == self._shown and not all(self.box.autoRangeEnabled()) else None
        )
        self._shown = shown
        self.reset()
        self.set_titles(quantity.x_title, quantity.y_title)
        self.box.setAspectLocked(quantity is SMITH)
        self.box.invertY(False)
        for side in ("left", "bottom"):
            self.axis(side).setVisible(bool(picture.curves))
            self.axis(side).setGrid(quantity not in (SMITH, PAIR_MAP) and 0.25)
        self.axis("left").setTicks(None)
        self.colour_bar.remove()
        if quantity is PAIR_MAP and picture.curves:
            self._draw_map(picture.curves[0])
        elif picture.curves:
            self._draw_curves(picture)
        else:
            self.show_readout(lambda x, y: "")
        if place:
            self.box.setRange(xRange=place[0], yRange=place[1], padding=0)

    def _draw_curves(self, picture: Picture) -> None:
        quantity, legend = picture.choice.quantity, picture.legend
        self.colour_bar.show_legend(legend, bool(picture.summaries))
        self.show_readout(
            lambda x, y: "" if quantity is SMITH else f"{x:.4g} {quantity.x_unit}, {y:.4g} {quantity.unit}"
        )
        if quantity is SMITH:
            draw_smith_grid(self)
        for name, (mean, spread) in picture.summaries.items():
            assert picture.x is not None
            self.ribbon(picture.x, mean, spread, mean_colour(legend, name), name)
        few = len(picture.curves) <= _NAMED_CURVES
        if picture.summaries and not few:
            return
        listed = set(picture.summaries)
        for number, curves in enumerate(picture.curves):
            label = curves.sample.label or ""
            own = series_colour(number) if few and not legend.values else legend_colour(legend, label)
            colour = colours().ink if picture.summaries else own
            name = curves.sample.name if few else "" if legend.values else label
            rows = curves.rows.mean(axis=0, keepdims=True) if picture.summaries else curves.rows
            colour = translucent(colour, 255 if (few or legend.values) and len(rows) == 1 else 130)
            self._draw_rows(curves.x, rows, colour, "" if name in listed else name)
            listed.add(name)
        if quantity is TIME:
            x, peak = picture.curves[0].x, picture.curves[0].rows.max(axis=0)
            last = x[peak > peak.max() - _TIME_DEPTH][-1]
            self.box.setXRange(max(x[0], -0.2 * last), min(1.5 * abs(last), x[-1]), padding=0)

    def _draw_rows(self, x: np.ndarray, rows: np.ndarray, colour: Any, name: str) -> None:
        if np.iscomplexobj(rows):
            joined = np.append(rows, np.full((len(rows), 1), np.nan), axis=1).ravel()
            across, up = np.real(joined), np.imag(joined)
        else:
            across, up = np.tile(x, len(rows)), rows.ravel()
        if len(x) == 1:
            self.points(across[np.isfinite(across)], up[np.isfinite(across)], colour, name)
        elif len(rows) == 1 or np.iscomplexobj(rows):
            self.line(across, up, colour, name)
        else:
            self.lines(x, rows, colour, name)

    def _draw_map(self, curves: Curves) -> None:
        x, rows = curves.x, curves.rows
        low, high = np.percentile(rows[:, :: 1 + rows.size // 50_000], [1, 99.9])
        half_step = np.ptp(x) / max(len(x) - 1, 1) / 2 or 0.5
        area = QRectF(x[0] - half_step, 0, np.ptp(x) + 2 * half_step, len(rows))
        image = self.image(rows, area, (low, high + 1e-6))
        name_rows(self, [sweep.pair for sweep in curves.sweeps])
        self.box.setRange(area, padding=0)
        self.colour_bar.show_image(image, "Magnitude (dB)")

        def describe(across: float, down: float) -> str:
            if not area.contains(across, down) or down >= len(rows):
                return ""
            point = np.abs(x - across).argmin()
            return f"{curves.sweeps[int(down)].name}, {x[point]:.4g} GHz: {rows[int(down), point]:.2f} dB"

        self.show_readout(describe)
