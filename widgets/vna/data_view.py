"""Sweeps as an instrument shows them, with class means, a reference and markers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QPushButton, QStackedWidget, QTabBar

from ...engine.base.monitor import Monitor
from ...engine.base.settings import Value
from ...engine.data.dataset import Dataset, Sample
from ...engine.data.sweep import REFLECTION, Scan
from ...engine.vna.display import (
    PAIR_MAP,
    QUANTITIES,
    SMITH,
    TIME,
    Choice,
    Curves,
    Summaries,
    class_summaries,
    sample_curves,
)
from ...engine.vna.naming import preview_pattern
from ...engine.vna.readers import sweep_files
from ..controls import Chooser, column, paragraph, row, say
from ..kind_view import DataView
from ..plots import Plot
from ..theme import colours, series_colour, translucent
from .markers import MOST_MARKERS, Markers
from .parts import draw_smith_grid, name_rows, offer
from .pattern_panel import PatternPanel

_MAP_TAB = QUANTITIES.index(PAIR_MAP)
_NAMED_CURVES = 6
_TIME_DEPTH = 40  # dB below the peak, within which the time domain is first shown


@dataclass(frozen=True)
class _Picture:
    choice: Choice
    curves: list[Curves]
    note: str
    labels: list[str]
    x: np.ndarray | None = None
    summaries: Summaries = field(default_factory=dict)


class SweepDataView(DataView):
    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._selected: Sequence[Sample] = ()
        self._reference: Sample | None = None
        self._reference_name: Value = None
        self._shown: tuple[Any, ...] = ()
        self._colour_bar: Any = None

        self.tabs = QTabBar()
        self.tabs.setAccessibleName("What to show")
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        for quantity in QUANTITIES:
            self.tabs.addTab(quantity.title)
        self.parameter, self.pair = Chooser("S-parameter", 4), Chooser("Antenna pair", 7)
        self.means = QCheckBox("Class mean ± SD")
        self.subtract = QCheckBox("Subtract as reference")
        self.subtract.setToolTip("Subtract the selected scan from all others, here and in training.")
        self.add_marker, self.clear_markers = QPushButton("Add marker"), QPushButton("Clear markers")
        self.use_band = QCheckBox("Train on M1 to M2")
        self.use_band.setToolTip("Train only on the frequencies between the first two markers.")
        self.names_button = QPushButton("File names…")
        self.names_button.setToolTip("Say where scan and antenna pair stand in the names of the files.")
        self.names_button.setCheckable(True)
        self.plot = Plot()
        self.markers = Markers(self.plot)
        self.pattern = PatternPanel()
        self.note = paragraph(role="muted")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.plot)
        self._pages.addWidget(self.pattern)

        markers = self.use_band, self.clear_markers, self.add_marker
        column(
            row(self.tabs, None, self.parameter, self.pair),
            (self._pages, 1),
            self.note,
            self.markers,
            row(self.means, self.subtract, None, *markers, self.names_button),
            gap=6,
            on=self,
        )

        for changed in (self.tabs.currentChanged, self.pair.currentIndexChanged, self.means.toggled):
            changed.connect(self._refresh)
        self.parameter.currentIndexChanged.connect(self._refresh)
        self.subtract.toggled.connect(self._reference_toggled)
        self.add_marker.clicked.connect(self.markers.add)
        self.clear_markers.clicked.connect(self.markers.clear)
        self.markers.moved.connect(self._markers_moved)
        self.use_band.toggled.connect(self._emit_band)
        self.names_button.toggled.connect(self._show_names)
        self.pattern.edited.connect(self._preview)
        self.pattern.applied.connect(self._apply_pattern)

    def show_samples(self, dataset: Dataset, selected: Sequence[Sample]) -> None:
        if self._dataset is None or dataset.options.settings != self._dataset.options.settings:
            self.pattern.edit.setText(str(dataset.options.settings.get("pattern") or ""))
        if self._dataset is not None and set(dataset.sources).isdisjoint(self._dataset.sources):
            self._start_afresh()
        changed, self._dataset, self._selected = dataset is not self._dataset, dataset, selected
        if changed:
            self._find_reference()
        scan: Scan = selected[0].content
        offer(self.parameter, _parameter_choices(scan), self.parameter.value())
        if not scan.pairs and self.tabs.currentIndex() == _MAP_TAB:
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentIndex(0)
        # Told what it already knows, Qt drops a pending layout of the tabs.
        if self.tabs.isTabVisible(_MAP_TAB) != bool(scan.pairs):
            self.tabs.setTabVisible(_MAP_TAB, bool(scan.pairs))
        self._refresh()

    def show_settings(self, values: Mapping[str, Value]) -> None:
        low, high = values.get("band_low"), values.get("band_high")
        with QSignalBlocker(self.use_band):
            self.use_band.setChecked(False)
            if isinstance(low, int | float) and isinstance(high, int | float):
                self.markers.set_band(low, high)
                self.use_band.setChecked(True)
                self._update_marker_buttons(True)
        if values.get("reference") != self._reference_name:
            self._reference_name = values.get("reference")
            self._find_reference()
            self._refresh()

    def _find_reference(self) -> None:
        samples = self._dataset.samples if self._dataset and self._reference_name else ()
        before, self._reference = (
            self._reference,
            next((s for s in samples if s.name == self._reference_name), None),
        )
        with QSignalBlocker(self.subtract):
            self.subtract.setChecked(self._reference is not None)
        self.subtract.setText("Subtract the reference" if self._reference else "Subtract as reference")
        if before and not self._reference and before.name == self._reference_name:  # it was removed
            self._reference_name = None
            self.settings_changed.emit({"reference": None})

    def _start_afresh(self) -> None:
        """Silently, since other data has training settings of its own."""
        with QSignalBlocker(self):
            self._dataset = None
            self.subtract.setChecked(False)
            self.markers.forget()

    def _refresh(self) -> None:
        if self._dataset is None:
            return
        self.names_button.setChecked(False)
        dataset, selected = self._dataset, self._selected
        quantity, parameter = QUANTITIES[self.tabs.currentIndex()], self.parameter.value()
        pairs = [(sweep.pair, sweep.pair) for sweep in selected[0].content.choose(parameter) if sweep.pair]
        offer(self.pair, [("All pairs", None), *pairs], self.pair.value())
        self.pair.setEnabled(quantity is not PAIR_MAP)
        self.means.setEnabled(quantity not in (SMITH, PAIR_MAP))
        with_means = self.means.isEnabled() and self.means.isChecked()
        pair = None if quantity is PAIR_MAP else self.pair.value()
        reference = self._reference.content if self._reference else None
        choice = Choice(quantity, parameter, pair, reference)

        def compute(monitor: Monitor) -> _Picture:
            others = [sample for sample in selected if sample.content is not reference]
            # The reference less itself is nothing, so alone it is shown as it is.
            curves, note = sample_curves(
                others or selected, choice if others else Choice(quantity, parameter, pair), monitor
            )
            if not others:
                note = "This is the reference. Select another scan to see the difference."
            labels = list(dataset.label_counts())
            if not (with_means and curves and others):
                return _Picture(choice, curves, note, labels)
            x, summaries = class_summaries(dataset.samples, choice, curves[0].sweeps[0].frequency, monitor)
            return _Picture(choice, curves, "" if summaries else "No scan has a label.", labels, x, summaries)

        self.request("picture", compute, self._draw, self._draw_failure)

    def _draw_failure(self, message: str) -> None:
        self._draw(_Picture(Choice(QUANTITIES[self.tabs.currentIndex()]), [], message, []))

    def _draw(self, picture: _Picture) -> None:
        quantity, plot = picture.choice.quantity, self.plot
        shown = (
            picture.choice,
            bool(picture.summaries),
            *(curves.sample.content for curves in picture.curves),
        )
        place = (
            plot.box.viewRange() if shown == self._shown and not all(plot.box.autoRangeEnabled()) else None
        )
        self._shown = shown
        plot.reset()
        plot.set_titles(quantity.x_title, quantity.y_title)
        plot.box.setAspectLocked(quantity is SMITH)
        plot.box.invertY(False)
        for side in ("left", "bottom"):
            plot.chart.showAxis(side, bool(picture.curves))
        plot.chart.getAxis("left").setTicks(None)
        plot.chart.showGrid(*[quantity not in (SMITH, PAIR_MAP)] * 2, alpha=0.25)
        self._remove_colour_bar()
        if quantity is PAIR_MAP and picture.curves:
            self._draw_map(picture.curves[0])
        elif picture.curves:
            self._draw_curves(picture)
        else:
            plot.show_readout(lambda x, y: "")
        if place:
            plot.box.setRange(xRange=place[0], yRange=place[1], padding=0)
        readable = picture.curves[0] if picture.curves and quantity is not PAIR_MAP else None
        self.markers.show_on(readable, quantity)
        self._update_marker_buttons(readable is not None)
        subtracted = f"Less the reference, {self._reference.name}." if self._reference else ""
        say(self.note, picture.note or subtracted)

    def _draw_curves(self, picture: _Picture) -> None:
        plot, quantity = self.plot, picture.choice.quantity
        plot.show_readout(
            lambda x, y: "" if quantity is SMITH else f"{x:.4g} {quantity.x_unit}, {y:.4g} {quantity.unit}"
        )
        if quantity is SMITH:
            draw_smith_grid(plot)
        for name, (mean, spread) in picture.summaries.items():
            assert picture.x is not None
            colour = series_colour(picture.labels.index(name))
            plot.ribbon(picture.x, mean - spread, mean + spread, colour)
            plot.line(picture.x, mean, colour, name)
        few = len(picture.curves) <= _NAMED_CURVES
        if picture.summaries and not few:
            return
        listed = set(picture.summaries)
        for number, curves in enumerate(picture.curves):
            label = curves.sample.label or ""
            by_label = series_colour(picture.labels.index(label)) if label else colours().muted
            colour = colours().ink if picture.summaries else series_colour(number) if few else by_label
            name = curves.sample.name[-40:] if few else label
            rows = curves.rows.mean(axis=0, keepdims=True) if picture.summaries else curves.rows
            colour = translucent(colour, 255 if few and len(rows) == 1 else 130)
            self._draw_rows(curves.x, rows, colour, "" if name in listed else name)
            listed.add(name)
        if quantity is TIME:
            x, peak = picture.curves[0].x, picture.curves[0].rows.max(axis=0)
            last = x[peak > peak.max() - _TIME_DEPTH][-1]
            plot.box.setXRange(max(x[0], -0.2 * last), min(1.5 * abs(last), x[-1]), padding=0)

    def _draw_rows(self, x: np.ndarray, rows: np.ndarray, colour: Any, name: str) -> None:
        if np.iscomplexobj(rows):
            joined = np.append(rows, np.full((len(rows), 1), np.nan), axis=1).ravel()
            across, up = np.real(joined), np.imag(joined)
        else:
            across, up = np.tile(x, len(rows)), rows.ravel()
        if len(x) == 1:
            self.plot.points(across[np.isfinite(across)], up[np.isfinite(across)], colour, name)
        elif len(rows) == 1 or np.iscomplexobj(rows):
            self.plot.line(across, up, colour, name)
        else:
            self.plot.lines(x, rows, colour, name)

    def _draw_map(self, curves: Curves) -> None:
        x, rows, plot = curves.x, curves.rows, self.plot
        low, high = np.percentile(rows[:, :: 1 + rows.size // 50_000], [1, 99.9])
        half_step = np.ptp(x) / max(len(x) - 1, 1) / 2 or 0.5
        area = QRectF(x[0] - half_step, 0, np.ptp(x) + 2 * half_step, len(rows))
        image = plot.image(rows, area, (low, high + 1e-6))
        name_rows(plot, [sweep.pair for sweep in curves.sweeps])
        plot.box.setRange(area, padding=0)
        self._colour_bar = pg.ColorBarItem((low, high + 1e-6), 14, image.getColorMap(), interactive=False)
        self._colour_bar.setImageItem(image, insert_in=plot.chart)
        self._colour_bar.axis.setTextPen(colours().muted)
        self._colour_bar.axis.setLabel("Magnitude (dB)", color=colours().muted)

        def describe(across: float, down: float) -> str:
            if not area.contains(across, down) or down >= len(rows):
                return ""
            point = np.abs(x - across).argmin()
            return f"{curves.sweeps[int(down)].name}, {x[point]:.4g} GHz: {rows[int(down), point]:.2f} dB"

        plot.show_readout(describe)

    def _remove_colour_bar(self) -> None:
        if self._colour_bar is not None:
            self.plot.chart.layout.removeItem(self._colour_bar)
            self.plot.scene().removeItem(self._colour_bar)
            self._colour_bar = None

    def _reference_toggled(self, on: bool) -> None:
        self._reference_name = self._selected[0].name if on and self._selected else None
        self._find_reference()
        self.settings_changed.emit({"reference": self._reference_name})
        self._refresh()

    def _update_marker_buttons(self, usable: bool) -> None:
        self.add_marker.setEnabled(usable and len(self.markers.places) < MOST_MARKERS)
        self.clear_markers.setVisible(usable and bool(self.markers.places))
        self.use_band.setVisible(self.markers.band is not None)

    def _markers_moved(self) -> None:
        self._update_marker_buttons(True)
        if self.markers.band is None:
            self.use_band.setChecked(False)
        elif self.use_band.isChecked():
            self._emit_band()

    def _emit_band(self) -> None:
        low, high = (self.markers.band if self.use_band.isChecked() else None) or (None, None)
        self.settings_changed.emit({"band_low": low, "band_high": high})

    def _show_names(self, on: bool) -> None:
        self._pages.setCurrentWidget(self.pattern if on else self.plot)
        if on:
            self.pattern.edit.setFocus()
            self._preview(self.pattern.edit.text())

    def _preview(self, pattern: str) -> None:
        samples = self._dataset.samples if self._dataset else ()

        def compute(monitor: Monitor) -> Any:
            return preview_pattern(pattern, [path for sample in samples for path in sweep_files(sample)])

        self.request("pattern", compute, self.pattern.show_preview)

    def _apply_pattern(self, pattern: str) -> None:
        if self._dataset is not None:
            options = self._dataset.options
            settings = {key: value for key, value in options.settings.items() if key != "pattern"}
            self.read_options_changed.emit(
                options.replace(settings=settings | ({"pattern": pattern} if pattern else {}))
            )


def _parameter_choices(scan: Scan) -> list[tuple[str, str | None]]:
    """The default comes first. A many-port file has a parameter for each pair, so the pair picks it."""
    usual = {sweep.parameter for sweep in scan.choose()}
    if len(usual) > 1:
        return [("Sij", None), *[("Sii", REFLECTION)] * bool(scan.choose(REFLECTION))]
    return [(min(usual), None), *((name, name) for name in scan.parameters if name not in usual)]
