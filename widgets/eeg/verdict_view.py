"""A verdict on its recording: the evidence on the traces, a scan to review, or the alpha matrix."""

import numpy as np
from PySide6.QtWidgets import QStackedLayout, QVBoxLayout, QWidget

from ...engine.data.dataset import Sample
from ...engine.eeg.alpha import alpha_report
from ...engine.eeg.alpha.model import AlphaExtractor
from ...engine.eeg.features.extractor import EegExtractor
from ...engine.results.class_model import ClassModel
from ...engine.results.model import Model
from ...engine.results.verdict import Verdict
from ..kind_view import VerdictView
from .alpha_report import AlphaReportView
from .browser import Browser
from .evidence import EvidencePanel
from .marks import Track, event_marks
from .parts import plain_label


class EegVerdictView(VerdictView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.browser = Browser(self)
        self.evidence = EvidencePanel(self.browser)
        self.alpha = AlphaReportView()
        self.readout = plain_label(wrap=False)
        self.browser.readout_changed.connect(self.readout.setText)
        for panel in (self.evidence,):
            panel.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 32))
            self.browser.beside.addWidget(panel)
        self._reading = QWidget()
        layout = QVBoxLayout(self._reading)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.browser, 1)
        layout.addWidget(self.readout)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._reading)
        self._pages.addWidget(self.alpha)

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        assert isinstance(model, ClassModel)
        if isinstance(model.extractor, AlphaExtractor):
            self._show_alpha(sample, model.extractor)
            return
        self._pages.setCurrentWidget(self._reading)
        has_evidence = verdict.evidence is not None and verdict.evidence.size > 0
        self.evidence.setVisible(has_evidence)
        self.browser.show_sample(sample, event_marks(sample.events), _window_track(verdict, sample, model))
        if has_evidence:
            self.evidence.show_evidence(verdict, model)
        else:
            self.browser.show_band(None)

    def _show_alpha(self, sample: Sample, extractor: AlphaExtractor) -> None:
        self.alpha.show_message("Measuring the alpha rhythm…")
        self._pages.setCurrentWidget(self.alpha)
        self.request(
            "alpha",
            lambda _: alpha_report(sample, extractor.settings),
            lambda report: self.alpha.show_report(report, sample.content),
            self.alpha.show_message,
        )


def _window_track(verdict: Verdict, sample: Sample, model: ClassModel) -> Track | None:
    """The verdict's probability in each window, where it is known which windows were judged."""
    extractor, rows = model.extractor, verdict.row_probabilities
    if rows is None or verdict.verdict is None or not isinstance(extractor, EegExtractor):
        return None
    starts = extractor.window_starts(sample.content)
    if len(starts) != len(rows):
        return None
    step = float(np.diff(starts).min())
    return Track(
        verdict.verdict, starts + extractor.window / 2, step, rows[:, model.classes.index(verdict.verdict)]
    )
