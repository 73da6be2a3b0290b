"""A verdict on its recording: the evidence on the traces, a scan to review, or the alpha matrix."""

from functools import cached_property

import numpy as np
from PySide6.QtWidgets import QStackedLayout, QWidget

from ...engine.data.dataset import Sample
from ...engine.eeg.alpha import alpha_report
from ...engine.eeg.alpha.model import AlphaExtractor
from ...engine.eeg.features.extractor import EegExtractor
from ...engine.eeg.scanning.verdict import ScanVerdict
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ..kind_view import VerdictView
from ..labels import Line, paragraph, say
from ..layout import panel
from .alpha_report import AlphaReportView
from .browser import Browser
from .evidence import EvidencePanel
from .keys import key_table
from .marks import Track, event_marks
from .scan_review import ScanReview


class EegVerdictView(VerdictView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._verdict: Verdict | None = None
        self.browser = Browser(self)
        self.browser.keys |= key_table(self.browser)
        self.evidence = EvidencePanel(self.browser)
        self.review = ScanReview(self, self.browser)
        self.readout = Line(role="muted")
        self.browser.readout_changed.connect(self.readout.setText)
        self.browser.beside.addWidget(self.evidence)
        self.browser.beside.addWidget(self.review)
        self.note = paragraph(role="muted")
        self._reading = panel((self.browser, 1), self.note, self.readout, gap=0)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._reading)
        self.setFocusProxy(self.browser)

    @cached_property
    def alpha(self) -> AlphaReportView:
        alpha = AlphaReportView()
        self._pages.addWidget(alpha)
        return alpha

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        self._verdict = verdict
        if isinstance(model.extractor, AlphaExtractor):
            self._show_alpha(sample, model.extractor)
            return
        self._pages.setCurrentWidget(self._reading)
        has_evidence = verdict.evidence is not None and verdict.evidence.size > 0
        self.evidence.setVisible(has_evidence)
        self.review.setVisible(isinstance(verdict, ScanVerdict))
        is_value = verdict.verdict is not None and not model.classes
        say(
            self.note,
            "The value is the mean of the model's answers for this recording's clean windows." * is_value,
        )
        self.browser.show_band(None)
        if isinstance(verdict, ScanVerdict):
            self.review.show_scan(verdict, sample)
            return
        self._show_windows(verdict, sample, model)
        if has_evidence:
            self.evidence.show_evidence(verdict, model)

    def _show_windows(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        """The traces, over the verdict's probability in each window that was judged."""
        marks, windows = event_marks(sample.events), model.extractor
        rows, name = verdict.row_probabilities, verdict.verdict
        if rows is None or name is None or not isinstance(windows, EegExtractor):
            self.browser.show_sample(sample, marks)
            return
        starts = windows.window_starts(sample)

        def show(judged: np.ndarray) -> None:
            if self._verdict is verdict:
                values = np.full(len(starts), np.nan)
                if len(judged) == len(rows):
                    values[np.searchsorted(starts, judged)] = rows[:, model.classes.index(name)]
                track = Track.of_windows(name, starts + windows.window / 2, windows.window, values)
                self.browser.show_sample(sample, marks, track)

        show(starts)
        if len(starts) != len(rows):
            self.request("windows", lambda _: windows.usable_windows(sample)[0], show, self.readout.setText)

    def _show_alpha(self, sample: Sample, extractor: AlphaExtractor) -> None:
        self.alpha.show_message("Measuring the alpha rhythm…")
        self._pages.setCurrentWidget(self.alpha)
        self.request(
            "alpha",
            lambda _: alpha_report(sample, extractor.settings, extractor.peak_margin),
            lambda report: self.alpha.show_report(report, sample.content),
            self.alpha.show_message,
        )
