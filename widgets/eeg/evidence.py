"""The features that spoke for and against a verdict, each of which can be shown on the traces."""

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ...engine.data.rows import Features
from ...engine.eeg.display.bands import feature_band
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ...engine.targets.profile import Profile
from ..labels import paragraph
from ..theme import sign_colour
from .browser import Browser
from .event_list import EventList
from .parts import side_panel


class EvidencePanel(QWidget):
    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self._features = Features(names=())
        self._columns: list[int] = []
        self.title, self.caption = paragraph(), paragraph(role="muted")
        self.rows = EventList("Evidence", ("Weight", "Feature"))
        self.rows.setToolTip(
            "How much nearer the value is to the verdict's class than to the next, in deviations."
        )
        side_panel(self, self.title, (self.rows, 1), self.caption)
        self.rows.row_chosen.connect(self._show_feature)
        browser.trace_changed.connect(self._follow_trace)

    def show_evidence(self, verdict: Verdict, model: Model) -> None:
        profile = model.summary(Profile)
        assert verdict.evidence is not None and profile
        order = np.argsort(-verdict.evidence, kind="stable")
        weights = verdict.evidence[order]
        self._features, self._columns = model.features(), profile.columns[order].tolist()
        self.title.setText(
            f"{(weights > 0).sum()} of the {len(weights)} leading features speak for {verdict.verdict}."
        )
        cells = [
            (f"{weight:+.1f}", self._features.names[at])
            for weight, at in zip(weights, self._columns, strict=True)
        ]
        self.rows.show_items(cells.__getitem__, [QColor(sign_colour(weight)) for weight in weights])
        banded = (row for row, column in enumerate(self._columns) if feature_band(self._features, column))
        row = next(banded, 0)
        self.rows.point_at(row)
        self._show_feature(row)

    def _follow_trace(self) -> None:
        row = self.rows.chosen_row()
        if row is not None and not self.isHidden():
            self._show_feature(row)

    def _show_feature(self, row: int) -> None:
        column, browser = self._columns[row], self._browser
        band = feature_band(self._features, column)
        electrode = self._features.channels[column] if self._features.channels else ""
        channels = browser.recording.channels
        traces = [
            trace
            for trace in browser.traces
            if electrode in (trace.name, channels[trace.channel].electrode, *trace.name.split("-"))
        ] or [browser.current_trace]
        browser.show_band(band, {trace.name for trace in traces})
        if band is None:
            self.caption.setText("This feature describes the whole trace, not one band.")
        else:
            names = ", ".join(trace.name for trace in traces)
            self.caption.setText(f"Over the grey trace: the {band[0]:.3g}–{band[1]:.3g} Hz part of {names}.")
