"""A run's chosen features by band and on the head, or both levels of its Kohonen maps."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QStackedLayout, QWidget

from ...engine.data.dataset import Dataset
from ...engine.eeg.alpha.maps import KohonenMaps
from ...engine.eeg.alpha.model import AlphaExtractor
from ...engine.eeg.display.bands import BANDS, EDGES, band_places, count_by_band, count_by_electrode
from ...engine.estimators.predictors.base import Classifier
from ...engine.evaluation.run import Run
from ...engine.reporting.sentences import features_sentence
from ...engine.targets.profile import Profile
from ..kind_view import RunView
from ..labels import paragraph
from ..plots import Plot, fixed_plot
from ..run_features import why_not_drawn
from ..theme import colours, series_colour
from .head_map import HeadMap
from .kohonen_view import KohonenView

_LISTED = 12
_COUNTED = 30
_COUNTS_TITLE = "Features in the band"
_WIDEST_NAME = 240


class EegRunView(RunView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.caption = paragraph()
        self.counts = fixed_plot("Features in each band")
        self.ranges = fixed_plot("The leading features", "Frequency (Hz)")
        self.counts.axis("bottom").hide()
        self.head = HeadMap("Features at each electrode")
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
        self.reason = paragraph(centred=True)
        self._pages.addWidget(self.reason)

    @cached_property
    def kohonen(self) -> KohonenView:
        kohonen = KohonenView()
        self._pages.addWidget(kohonen)
        return kohonen

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        model = run.model
        maps = model.predictor.predictor if isinstance(model.predictor, Classifier) else None
        if isinstance(maps, KohonenMaps) and isinstance(model.extractor, AlphaExtractor):
            self.kohonen.show_maps(maps, model.extractor, model.classes)
            self._pages.setCurrentWidget(self.kohonen)
            return
        if why_not := why_not_drawn(run, run.features.low is not None):
            self.reason.setText(why_not)
            self._pages.setCurrentWidget(self.reason)
            return
        self._pages.setCurrentWidget(self._features)
        by_band = count_by_band(run.features, run.selected[:_COUNTED])
        by_electrode = count_by_electrode(run.features, run.selected, _COUNTED)
        self._show_counts(by_band)
        self._show_ranges(run)
        self.head.show_values(by_electrode, "Leading features", smooth=False)
        self.head.setVisible(len(by_electrode) > 1)
        self.caption.setText(_caption(run, by_band, by_electrode))

    def _show_counts(self, counts: Sequence[int]) -> None:
        plot, theme = self.counts, colours()
        plot.reset()
        middles = np.arange(len(BANDS)) + 0.5
        plot.bars(theme.muted, x=middles, height=counts, width=0.5)
        for middle, band, count in zip(middles, BANDS, counts, strict=True):
            plot.text(middle, count, f"{band} {count}")
        top = max(*counts, 1)
        _draw_bands(plot, (0, top * 1.7))

    def _show_ranges(self, run: Run) -> None:
        plot, features = self.ranges, run.features
        columns = list(run.selected[:_LISTED])
        plot.reset()
        plot.box.invertY()
        assert features.low is not None and features.high is not None
        left = np.nan_to_num(band_places(features.low[columns]), nan=0.0)
        right = np.nan_to_num(band_places(features.high[columns]), nan=len(BANDS))
        highest, remarks = _remarks(run, columns)
        alphas = np.where(np.isfinite(features.low[columns]), 220, 60).tolist()
        brushes = [series_colour(code, alpha) for code, alpha in zip(highest, alphas, strict=True)]
        plot.bars(
            brushes, x0=left, width=np.maximum(right - left, 0.04), y=np.arange(len(columns)), height=0.62
        )
        plot.set_tick_names("bottom", [f"{edge:g}" for edge in EDGES[:-1]])
        _draw_bands(plot, (-0.6, max(len(columns), _LISTED / 2) - 0.4))
        self._name_rows("left", [features.names[column] for column in columns], _COUNTS_TITLE)
        self._name_rows("right", remarks, "")

    def _name_rows(self, side: str, names: Sequence[str], above: str) -> None:
        """Both plots give the side the same width, which keeps their bands in line."""
        metrics = self.fontMetrics()
        names = [metrics.elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME) for name in names]
        self.ranges.set_tick_names(side, names)
        self.counts.set_tick_names(side, [above], np.mean(self.counts.box.viewRange()[1]).item())
        for plot in (self.ranges, self.counts):
            plot.axis(side).setWidth(max(map(metrics.horizontalAdvance, [*names, above])) + 16)


def _remarks(run: Run, columns: Sequence[int]) -> tuple[list[int], list[str]]:
    """For each feature, its colour's number and a few words: the class it is highest in, or else its weight."""
    if profile := run.model.summary(Profile):  # whose columns are the first of the selected ones
        highest = profile.means.argmax(axis=0)[: len(columns)].tolist()
        return highest, [f"highest in {run.classes[code]}" for code in highest]
    weights = run.importance
    return [0] * len(columns), [
        "" if weights is None else f"{weights[at]:.1%} of the weight" for at in columns
    ]


def _draw_bands(plot: Plot, y_range: tuple[float, float]) -> None:
    for band in range(0, len(BANDS), 2):
        plot.shade(band, band + 1, colours().muted, 18)
    plot.box.setRange(xRange=(0, len(BANDS)), yRange=y_range, padding=0)


def _caption(run: Run, by_band: Sequence[int], by_electrode: dict[str, int]) -> str:
    leading = min(len(run.selected), _COUNTED)
    parts = [features_sentence(run)]
    if broad := leading - sum(by_band):
        parts.append(
            f"Of the leading {leading}, {broad} {'belongs' if broad == 1 else 'belong'} to no single band."
        )
    if len(by_electrode) <= 1:
        parts.append("There is no head map, since the model has no set of named electrodes.")
    else:
        parts.append(
            f"The head counts the leading {sum(by_electrode.values())} that belong to one electrode."
        )
    return " ".join(parts)
