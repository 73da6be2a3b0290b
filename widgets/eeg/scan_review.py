"""Stepping through a scan's candidates, accepting or rejecting each, and training on the answers."""

from dataclasses import asdict, replace

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ...engine.base.stored import fingerprint
from ...engine.base.words import counted
from ...engine.data.dataset import Sample
from ...engine.eeg.display.clock import length_text, time_text
from ...engine.eeg.display.review import Item, Review
from ...engine.eeg.events.table import events_table
from ...engine.eeg.scanning.verdict import ScanVerdict
from ...engine.store.summaries import probability_text
from ..controls import button
from ..kind_view import VerdictView
from ..labels import paragraph
from ..layout import row
from ..theme import colours, series_colour
from .browser import Browser
from .event_list import EventList
from .marks import Mark, Track, events_file_name
from .parts import side_panel

_TELLING_VALUES = 10  # a trace with this many different values comes from one recording only


class ScanReview(QWidget):
    def __init__(self, view: VerdictView, browser: Browser) -> None:
        super().__init__()
        self._view, self._browser = view, browser
        self._shown: tuple[Review, Sample, Track] | None = None
        self.progress = paragraph()
        self.items = EventList("Candidate events", ("Time", "Length", "Answer"))
        self.accept_button = button(
            "Accept",
            lambda: self.answer(True),
            tip="It is a true event (A). Drag over the traces first to correct its extent or to add a missed one.",
        )
        self.reject_button = button("Reject", lambda: self.answer(False), tip="It is a false alarm (R).")
        self.train_button = button(
            "Add to training", self._train, tip="Add this recording, with your answers, to the training data."
        )
        self.export_button = button(
            "Export…", self._export, tip="Save the accepted events as a BIDS events.tsv."
        )
        side_panel(
            self,
            self.progress,
            (self.items, 1),
            row(self.accept_button, self.reject_button, gap=4),
            row((self.train_button, 1), self.export_button, gap=4),
        )
        self.items.row_chosen.connect(self._go_to)
        browser.selection_changed.connect(self._enable)
        browser.canvas.clicked.connect(self._choose_at)
        browser.keys |= {
            "A": lambda: self.answer(True),
            "R": lambda: self.answer(False),
            ".": lambda: self._step(1),
            ",": lambda: self._step(-1),
        }

    def show_scan(self, verdict: ScanVerdict, sample: Sample) -> None:
        review = self._review_of(verdict)
        again = (
            self._shown is not None and self._shown[0] is review and self._browser.sample is self._shown[1]
        )
        track = Track.of_windows(
            verdict.event_class, verdict.times, verdict.window, verdict.trace, verdict.threshold
        )
        self._shown = (review, sample, track)
        self._refresh(self.items.chosen_row() if again else review.next_open(-1))
        if not again and (first := self.items.chosen_row()) is not None:
            self._go_to(first)

    def answer(self, accepted: bool) -> None:
        """For the chosen item, then on to the next open one. A selection gives an accepted event its extent."""
        if self._shown is None or self.isHidden():
            return
        review, place, chosen = self._shown[0], self.items.chosen_row(), self._browser.selection
        if accepted and chosen:
            place = review.accept_stretch(chosen.start, chosen.stop)
            self._browser.select(None)
        elif place is None:
            return
        else:
            review.answer(place, accepted)
        self._view.answered.emit(_scan_key(review.verdict), tuple(map(asdict, review.items)))
        following = review.next_open(place)
        self._refresh(place if following is None else following)
        if following is not None:
            self._go_to(following)

    def _review_of(self, verdict: ScanVerdict) -> Review:
        same = self._shown is not None and self._shown[0].verdict is verdict
        review = self._shown[0] if self._shown and same else Review(verdict)
        if answers := self._view.earlier_answers(_scan_key(verdict)):
            review.items = [Item(**each) for each in answers]
        return review

    def _refresh(self, place: int | None) -> None:
        assert self._shown is not None
        review, sample, track = self._shown
        items, clock = list(review.items), sample.content.start
        marks = [Mark(item.onset, item.duration, _title(item), _colour(item)) for item in items]
        known = [Mark(e.onset, e.duration, f"marked: {e.label}", series_colour(3)) for e in sample.events]
        self._browser.show_sample(sample, known + marks, track)
        self.items.show_items(
            lambda at: (
                time_text(items[at].onset, clock),
                length_text(items[at].duration),
                _state(items[at]),
            ),
            [mark.colour for mark in marks],
        )
        self.items.point_at(place)
        answered = sum(item.accepted is not None for item in items)
        self.progress.setText(
            f"{answered} of {counted(len(items), 'stretch')} answered."
            if items
            else "Nothing was flagged. That does not rule out an event: read the recording."
        )
        self.train_button.setEnabled(answered > 0)
        self.export_button.setEnabled(any(item.accepted for item in items))
        self._enable()

    def _enable(self) -> None:
        on_item = self.items.chosen_row() is not None
        self.accept_button.setEnabled(on_item or self._browser.selection is not None)
        self.accept_button.setText("Accept selection" if self._browser.selection else "Accept")
        self.reject_button.setEnabled(on_item)

    def _go_to(self, place: int) -> None:
        assert self._shown is not None
        item, browser = self._shown[0].items[place], self._browser
        self.items.point_at(place)
        browser.select(None)
        browser.choose_trace(item.channel)
        browser.reveal(item.onset)

    def _step(self, by: int) -> None:
        place = self.items.chosen_row()
        place = 0 if place is None else place + by
        if self._shown is not None and not self.isHidden() and 0 <= place < len(self._shown[0].items):
            self._go_to(place)

    def _choose_at(self, time: float) -> None:
        if self._shown is not None and (place := self._shown[0].overlapping(time, time)) is not None:
            self.items.point_at(place)
            self._enable()

    def _train(self) -> None:
        assert self._shown is not None
        review, sample, _ = self._shown
        edited = replace(sample, events=review.training_events(sample.events))
        self._view.sample_edited.emit(edited, "Add the reviewed recording")

    def _export(self) -> None:
        assert self._shown is not None
        review, sample, _ = self._shown
        self._view.export_requested.emit(events_table(review.accepted_events()), events_file_name(sample))


def _scan_key(verdict: ScanVerdict) -> str:
    """The same whenever this model scans this recording, even from another folder. Projects store it."""
    telling = len(np.unique(verdict.trace)) >= _TELLING_VALUES
    stretches = [(each.onset, each.duration) for each in (*verdict.candidates, *verdict.review)]
    return fingerprint([verdict.event_class, verdict.trace, stretches, "" if telling else verdict.path])


def _state(item: Item) -> str:
    if item.accepted is not None:
        return "accepted" if item.accepted else "rejected"
    return "to review" if item.probability is None else f"{probability_text(item.probability)}?"


def _title(item: Item) -> str:
    return f"{item.title} {item.channel}".strip() + f": {_state(item)}"


def _colour(item: Item) -> QColor:
    if item.accepted is None:
        return series_colour(4 if item.probability is None else 1)
    return QColor(colours().good if item.accepted else colours().muted)
