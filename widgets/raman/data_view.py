"""Browsing spectra, and trying out their preparation."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit

from ...engine.base.errors import InputError
from ...engine.base.settings import Value, build_settings
from ...engine.data.dataset import Dataset, ReadOptions, Sample
from ...engine.data.spectrum import NANOMETRE, PIXEL, SHIFT
from ...engine.raman import display
from ...engine.raman.display import MapImage, MapSpectra, Trace
from ...engine.raman.preparation import SpectrumSettings
from ..controls import Chooser, button, tick_box, toggle_button
from ..kind_view import DataView
from ..labels import Line, paragraph
from ..layout import column, panel, row
from ..legends import ColourBar, legend_colour, mean_colour
from ..notices import Notice
from ..plots import shortened
from ..settings_form import SettingsForm
from ..theme import colours, series_colour, translucent
from .map_panel import MapPanel
from .picture import MEANS, OVERLAY, STACK, Picture, make_picture
from .spectrum_plot import INTENSITY, SpectrumPlot

_MAX_NAMED = 6
_MODES = (OVERLAY, STACK, MEANS)


class SpectraView(DataView):
    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._selected: Sequence[Sample] = ()
        self._map_source: tuple[tuple[Sample, ...], SpectrumSettings | None] = ((), None)
        self._map_spectra: MapSpectra | None = None  # None while they are being prepared
        self._extent: tuple[object, ...] = ()
        self._band = (0.0, 0.0)
        self._fixed: dict[str, Value] = {}
        self._predict: Value = None
        self.mode = Chooser("How to show the spectra", 14)
        self.mode.offer([(name, name) for name in _MODES])
        self.peaks = tick_box("Peak labels", "Write the position of the strongest bands above them.")
        self.peaks.setChecked(True)
        self.caption = Line(role="muted")
        self.prepare = toggle_button(
            "Prepare…", "Try cropping, smoothing, baselines and more, and fix them for training."
        )
        self.notice, self.laser = Notice(), QLineEdit()
        self.laser.setAccessibleName("Laser wavelength (nm)")
        self.laser.setPlaceholderText("Laser (nm)")
        self.laser.setMaximumWidth(110)
        self.notice.parts.insertWidget(2, self.laser)
        self.plot, self.after, self.map = SpectrumPlot(), SpectrumPlot(), MapPanel()
        self.after.box.setXLink(self.plot.box)
        self.colour_bar, self._after_bar = ColourBar(self.plot), ColourBar(self.after)
        self.band = pg.LinearRegionItem()
        self.form = SettingsForm(SpectrumSettings)
        hint = paragraph(
            "Steps left on Automatic are not shown here: training chooses them. All are saved in the model.",
            "muted",
        )
        self.steps = panel(
            self.form,
            hint,
            row(button("Reset", self._reset_steps, tip="Leave every step to training."), None),
            None,
        )
        self.steps.setFixedWidth(self.fontMetrics().averageCharWidth() * 42)
        column(
            row(self.mode, self.peaks, (self.caption, 1), self.prepare),
            self.notice,
            (row((column((self.plot, 1), (self.after, 1), gap=2), 5), (self.map, 3), self.steps), 1),
            on=self,
        )
        for part in (self.after, self.map, self.steps):
            part.hide()
        for changed in (self.mode.currentIndexChanged, self.peaks.toggled, self.prepare.toggled):
            changed.connect(self._refresh)
        self.form.changed.connect(self._steps_changed)
        self.laser.returnPressed.connect(self._give_laser)
        self.band.sigRegionChangeFinished.connect(self._band_moved)
        self.map.picked.connect(self._pick)
        for plot in (self.plot, self.after):
            for keys, by in (("Shift+Left", -1), ("Shift+Right", 1)):
                shortcut = QShortcut(QKeySequence(keys), plot, partial(self._step_band, by))
                shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)

    def show_samples(self, dataset: Dataset, selected: Sequence[Sample]) -> None:
        self._dataset, self._selected = dataset, selected
        self._refresh()

    def show_settings(self, values: Mapping[str, Value]) -> None:
        """The training settings as they stand, which may have been changed elsewhere."""
        self.form.set_values(values)
        if (self.form.values(), values.get("predict")) != (self._fixed, self._predict):
            self._fixed, self._predict = self.form.values(), values.get("predict")
            self._refresh()

    def _pick(self, sample: Sample) -> None:
        self._selected = [sample]
        self._refresh()

    def _reset_steps(self) -> None:
        self.form.set_values({})
        self._steps_changed()

    def _steps_changed(self) -> None:
        now, before = self.form.values(), self._fixed
        self._fixed = now
        self.settings_changed.emit(
            {key: now.get(key) for key in now | before if now.get(key) != before.get(key)}
        )
        self._refresh()

    def _give_laser(self) -> None:
        assert self._dataset is not None
        try:
            laser = self.laser.text().replace(",", ".").removesuffix("nm").strip()
            options = build_settings(ReadOptions, self._dataset.options.model_dump() | {"laser": laser})
        except InputError as error:
            self.notice.tell(str(error).capitalize(), "problem", "Convert", self._give_laser)
        else:
            self.read_options_changed.emit(options)

    def _refresh(self) -> None:
        dataset, selected, mode, with_peaks = (
            self._dataset,
            self._selected,
            self.mode.value(),
            self.peaks.isChecked(),
        )
        self.steps.setVisible(self.prepare.isChecked())
        if dataset is None:
            return
        # Steps that are set stay in force when their form is closed, so they stay on screen too.
        values = self.form.values()
        settings = build_settings(SpectrumSettings, values) if values or self.prepare.isChecked() else None
        self.request(
            "picture",
            partial(make_picture, dataset, selected, mode, settings, with_peaks, self._predict),
            self._draw,
            self._failed,
        )

    def _failed(self, message: str) -> None:
        self.laser.hide()
        self.notice.tell(message, "problem")
        for plot in (self.plot, self.after):
            plot.reset()
        self.map.hide()

    def _draw(self, picture: Picture) -> None:
        self.caption.setText(picture.caption)
        self._tell_about(picture.unit)
        self.mode.setItemText(_MODES.index(MEANS), picture.legend.means_title)
        for bar in (self.colour_bar, self._after_bar):  # both, which keeps the two plots in line
            bar.show_legend(picture.legend, picture.mode == MEANS)
        first = picture.before[0]
        extent = picture.unit, round(first.axis[0]), round(first.axis[-1])
        zoom = (
            None
            if self.plot.box.autoRangeEnabled()[0] or extent != self._extent
            else self.plot.box.viewRange()[0]
        )
        self.after.setVisible(bool(picture.after))
        title = (
            "Scaled and stacked" if picture.mode == STACK else "As measured" if picture.after else INTENSITY
        )
        self.plot.start(picture.unit, title, x_title=not picture.after)
        self.after.start(picture.unit, "Prepared")
        self._draw_traces(self.plot, picture.before, picture, named=True)
        self._draw_traces(self.after, picture.after, picture, named=False)
        if picture.peaks:
            (self.after if picture.after else self.plot).label_peaks(picture.outline, picture.peaks)
        self.after.box.enableAutoRange(x=False)
        self.plot.box.enableAutoRange()
        if zoom:
            self.plot.box.setXRange(*zoom, padding=0)
            self.plot.box.setAutoVisible(y=True)
        mapped = (picture.after or picture.before)[0]
        if extent != self._extent or self._band[1] < mapped.axis[0] or self._band[0] > mapped.axis[-1]:
            centre = mapped.axis[np.nan_to_num(mapped.values, nan=-np.inf).argmax()]
            self._band = centre - np.ptp(mapped.axis) / 100, centre + np.ptp(mapped.axis) / 100
        self._extent = extent
        self._draw_map(picture)

    def _draw_map(self, picture: Picture) -> None:
        source = picture.on_map, picture.settings
        if source != self._map_source:
            self._map_source, self._map_spectra = source, None
        self.map.setVisible(bool(picture.on_map))
        if not picture.on_map:
            return
        self.band.setBrush(translucent(colours().caution, 50))
        with QSignalBlocker(self.band):
            self.band.setRegion(self._band)
        (self.after if picture.after else self.plot).overlay(self.band)

        def show(spectra: MapSpectra) -> None:
            if source == self._map_source:
                self._map_spectra = spectra
                self._band_moved()

        if self._map_spectra:
            self._band_moved()
        else:
            self.map.show_message("Preparing the map…")
            self.request("map", partial(display.map_spectra, *source), show, self.map.show_message)

    def _draw_traces(self, plot: SpectrumPlot, traces: list[Trace], picture: Picture, named: bool) -> None:
        """Coloured by value, or by class where there are several, and otherwise one by one."""
        legend = picture.legend
        by_class = picture.mode == MEANS or len({trace.label for trace in traces}) > 1
        listed: set[str | None] = set()
        for place, trace in enumerate(traces):
            own = legend.names.index(trace.label) if trace.label in legend.names else None
            if legend.values and picture.mode == MEANS:
                colour, name = mean_colour(legend, trace.name), trace.name
            elif legend.values:
                colour, name = legend_colour(legend, trace.label), ""
            elif by_class or len(traces) == 1:
                unlabelled = colours().muted if len(traces) > 1 else series_colour(0)
                colour = unlabelled if own is None else series_colour(own)
                name = "" if trace.label in listed or len(traces) == 1 else trace.label or "No label"
            else:
                colour, name = series_colour(place), trace.name if len(traces) <= _MAX_NAMED else ""
            listed.add(trace.label)
            plot.trace(trace, colour, name if named and picture.mode != STACK else "")
            if trace.background is not None:
                plot.line(trace.axis, trace.background, colours().ink, dashed=True)
            if picture.mode == STACK and named:
                title = " · ".join(shortened(each) for each in (trace.name, by_class and trace.label) if each)
                plot.text(trace.axis[-1], len(traces) - place - 0.1, title, colour, anchor=(1, 0))
        plot.axis("left").setStyle(showValues=picture.mode != STACK)

    def _tell_about(self, unit: str) -> None:
        self.laser.setVisible(unit == NANOMETRE)
        if unit == NANOMETRE:
            self.notice.tell(
                "The axis is in nm. To see Raman shift and to train, give the laser's wavelength.",
                "caution",
                "Convert",
                self._give_laser,
            )
        else:
            self.notice.tell(
                "The axis counts pixels. Calibrate it in the instrument's program to train on it."
                * (unit == PIXEL),
                "caution",
            )

    def _step_band(self, by: int) -> None:
        low, high = self._band
        if self.map.isVisible():
            self.band.setRegion([edge + by * (high - low) / 2 for edge in self._band])

    def _band_moved(self) -> None:
        low, high = self._band = tuple(map(float, self.band.getRegion()))  # pyright: ignore[reportAttributeAccessIssue, reportArgumentType]
        spectra, marked = self._map_spectra, self._selected[0]
        band = f"{low:.0f} to {high:.0f} {self._extent[0] if self._extent else SHIFT}"

        if spectra is None or not marked.content.position:
            return

        def show(image: MapImage) -> None:
            self.map.show_map(image, band, spectra.steps, marked)

        self.request("map", lambda _: display.map_image(spectra, low, high), show, self.map.show_message)
