"""Sweeps as an instrument shows them, with class means, a reference and markers."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QTabBar

from ...engine.base.monitor import Monitor
from ...engine.base.settings import Value
from ...engine.data.dataset import Dataset, Sample
from ...engine.data.sweep import REFLECTION, Scan
from ...engine.targets.display import Legend
from ...engine.vna.display import (
    PAIR_MAP,
    QUANTITIES,
    SMITH,
    Choice,
)
from ...engine.vna.naming import preview_pattern
from ...engine.vna.readers import sweep_files
from ..controls import Chooser, button, tick_box, toggle_button
from ..kind_view import DataView
from ..labels import paragraph, say
from ..layout import column, row
from .markers import MAX_MARKERS, Markers
from .pattern_panel import PatternPanel
from .sweep_plot import Picture, SweepPlot, make_picture

_MAP_TAB = QUANTITIES.index(PAIR_MAP)


class SweepDataView(DataView):
    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._selected: Sequence[Sample] = ()
        self._reference: Sample | None = None
        self._reference_name: Value = None
        self._predict: Value = None

        self.tabs = QTabBar()
        self.tabs.setAccessibleName("What to show")
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        for quantity in QUANTITIES:
            self.tabs.addTab(quantity.title)
        self.parameter, self.pair = Chooser("S-parameter", 4), Chooser("Antenna pair", 7)
        self.means = tick_box(
            "Class mean ± SD", "Show the average and the spread of each class, or range of values."
        )
        self.subtract = tick_box(
            "Subtract as reference", "Subtract the selected scan from all others, here and in training."
        )
        self.use_band = tick_box(
            "Train on M1 to M2", "Train only on the frequencies between the first two markers."
        )
        self.add_marker = button(
            "Add marker", tip="Read the sweep at one place. Drag the marker, or type its place."
        )
        self.clear_markers = button("Clear markers", tip="Remove the markers from this plot.")
        self.names_button = toggle_button(
            "File names…", "Say where scan and antenna pair stand in the names of the files."
        )
        self.plot = SweepPlot()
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
        self.parameter.offer_or_hide(_parameter_choices(scan), self.parameter.value())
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
        if (values.get("reference"), values.get("predict")) != (self._reference_name, self._predict):
            self._reference_name, self._predict = values.get("reference"), values.get("predict")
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
        self.pair.offer_or_hide([("All pairs", None), *pairs], self.pair.value())
        self.pair.setEnabled(quantity is not PAIR_MAP)
        self.means.setEnabled(quantity not in (SMITH, PAIR_MAP))
        with_means = self.means.isEnabled() and self.means.isChecked()
        pair = None if quantity is PAIR_MAP else self.pair.value()
        reference = self._reference.content if self._reference else None
        choice = Choice(quantity, parameter, pair, reference)

        self.request(
            "picture",
            partial(make_picture, dataset, selected, choice, with_means, self._predict),
            self._draw,
            self._draw_failure,
        )

    def _draw_failure(self, message: str) -> None:
        self._draw(Picture(Choice(QUANTITIES[self.tabs.currentIndex()]), [], message, Legend()))

    def _draw(self, picture: Picture) -> None:
        quantity = picture.choice.quantity
        self.plot.show_picture(picture)
        self.means.setText(picture.legend.means_title)
        readable = picture.curves[0] if picture.curves and quantity is not PAIR_MAP else None
        self.markers.show_on(readable, quantity)
        self._update_marker_buttons(readable is not None)
        subtracted = f"Less the reference, {self._reference.name}." if self._reference else ""
        say(self.note, picture.note or subtracted)

    def _reference_toggled(self, on: bool) -> None:
        self._reference_name = self._selected[0].name if on and self._selected else None
        self._find_reference()
        self.settings_changed.emit({"reference": self._reference_name})
        self._refresh()

    def _update_marker_buttons(self, usable: bool) -> None:
        self.add_marker.setEnabled(usable and len(self.markers.places) < MAX_MARKERS)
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
