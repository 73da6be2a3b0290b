"""Stepping through a scan's candidates, accepting or rejecting each, and training on the answers."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ...engine.base.words import counted
from ...engine.data.dataset import Sample
from ...engine.eeg.display import review
from ...engine.eeg.display.clock import length_text, time_text
from ...engine.eeg.events.table import events_table
from ...engine.eeg.scanning.verdict import ReviewItem, ScanVerdict
from ...engine.reporting.summaries import probability_text
from ..controls import button
from ..kind_view import VerdictView
from ..labels import paragraph
from ..layout import row
from ..theme import colours, series_colour
from .browser import Browser
from .event_list import EventList
from .marks import Mark, Track, events_file_name
from .parts import side_panel


class ScanReview(QWidget):
    """A selection only measures, until Set extent or Add event is pressed."""

    def __init__(self, view: VerdictView, browser: Browser) -> None:
        super().__init__()
        self._view, self._browser = view, browser
        self._shown: tuple[ScanVerdict, Sample, Track] | None = None
        self.progress = paragraph()
        self.items = EventList("Candidate events", ("Time", "Length", "Answer"))
        self.accept_button = button("Accept", lambda: self.answer(True), tip="It is a true event (A).")
        self.reject_button = button("Reject", lambda: self.answer(False), tip="It is a false alarm (R).")
        self.extent_button = button(
            "Set extent",
            self.set_extent,
            tip="Drag over a candidate first: it then starts and ends with the selection (X).",
        )
        self.add_button = button(
            "Add event", self.add_event, tip="Drag over a missed event first, to add it to the list (Enter)."
        )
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
            row(self.extent_button, self.add_button, gap=4),
            row((self.train_button, 1), self.export_button, gap=4),
        )
        # These two are disabled by their own click, and the keyboard would be left nowhere.
        for each in (self.extent_button, self.add_button):
            each.clicked.connect(lambda: browser.setFocus())
        self.items.row_chosen.connect(self._go_to)
        browser.selection_changed.connect(self._enable)
        browser.canvas.clicked.connect(self._choose_at)
        browser.keys |= {
            "A": lambda: self.answer(True),
            "R": lambda: self.answer(False),
            "X": self.set_extent,
            "Return": self.add_event,
            "Enter": self.add_event,
            ".": lambda: self._step(1),
            ",": lambda: self._step(-1),
        }

    @property
    def verdict(self) -> ScanVerdict:
        assert self._shown is not None
        return self._shown[0]

    def show_scan(self, verdict: ScanVerdict, sample: Sample) -> None:
        again = self._shown is not None and self._shown[1] is sample and self._browser.sample is sample
        before = self.verdict.items if again else ()
        track = Track.of_windows(
            verdict.event_class, verdict.times, verdict.window, verdict.trace, verdict.threshold
        )
        self._shown, items = (verdict, sample, track), verdict.items
        if not again:
            place = review.next_open(items, -1)
            self._refresh(0 if place is None and items else place, go=True)
        elif items == before:
            self._refresh(self.items.chosen_row())
        else:  # after Undo or Redo, which the user should see
            changed = next((at for at, item in enumerate(items) if item not in before), None)
            self._refresh(review.next_open(items, -1) if changed is None else changed, go=changed is not None)

    def answer(self, accepted: bool) -> None:
        """For the chosen item, then on to the next open one."""
        if not self._active() or (place := self.items.chosen_row()) is None:
            return
        edited = review.answer(self.verdict, place, accepted)
        self._edit(edited, f"{'Accept' if accepted else 'Reject'} the stretch", edited.items[place].onset)
        following = review.next_open(edited.items, place)
        self._refresh(place if following is None else following, go=following is not None)

    def set_extent(self) -> None:
        if (chosen := self._browser.selection) and (place := self._under_selection()) is not None:
            edited = review.set_extent(self.verdict, place, chosen.start, chosen.stop)
            self._take_selection(edited, "Change the extent of the stretch")

    def add_event(self) -> None:
        if self._has_selection() and (chosen := self._browser.selection):
            self._take_selection(review.add_event(self.verdict, chosen.start, chosen.stop), "Add an event")

    def _active(self) -> bool:
        return self._shown is not None and not self.isHidden()

    def _has_selection(self) -> bool:
        chosen = self._browser.selection
        return self._active() and chosen is not None and 0 <= chosen.start < chosen.stop

    def _under_selection(self) -> int | None:
        """The chosen item if the selection touches it, else the one that it covers most."""
        if not self._has_selection() or (chosen := self._browser.selection) is None:
            return None
        items, place = self.verdict.items, self.items.chosen_row()
        if place is not None and review.overlapping(items[place : place + 1], chosen.start, chosen.stop) == 0:
            return place
        return review.overlapping(items, chosen.start, chosen.stop)

    def _take_selection(self, edited: ScanVerdict, action: str) -> None:
        before = self.verdict.items
        if (
            place := next((at for at, item in enumerate(edited.items) if item not in before), None)
        ) is not None:
            self._edit(edited, action, edited.items[place].onset)
            self._refresh(place)
        self._browser.select(None)

    def _edit(self, edited: ScanVerdict, action: str, onset: float) -> None:
        assert self._shown is not None
        before, sample, track = self._shown
        if edited.items != before.items:
            self._shown = (edited, sample, track)
            title = f"{action} at {time_text(onset, sample.content.start)} in {sample.name}"
            self._view.reviewed.emit(before, edited, title)

    def _refresh(self, place: int | None, go: bool = False) -> None:
        assert self._shown is not None
        verdict, sample, track = self._shown
        items, clock = verdict.items, sample.content.start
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
        if go and place is not None:
            self._go_to(place)

    def _enable(self) -> None:
        on_item = self.items.chosen_row() is not None
        self.accept_button.setEnabled(on_item)
        self.reject_button.setEnabled(on_item)
        self.extent_button.setEnabled(self._under_selection() is not None)
        self.add_button.setEnabled(self._has_selection())

    def _go_to(self, place: int) -> None:
        item, browser = self.verdict.items[place], self._browser
        self.items.point_at(place)
        browser.select(None)
        browser.choose_trace(item.channel)
        browser.reveal(item.onset)

    def _step(self, by: int) -> None:
        place = self.items.chosen_row()
        place = 0 if place is None else place + by
        if self._active() and 0 <= place < len(self.verdict.items):
            self._go_to(place)

    def _choose_at(self, time: float) -> None:
        if self._active() and (place := review.overlapping(self.verdict.items, time, time)) is not None:
            self.items.point_at(place)
            self._enable()

    def _train(self) -> None:
        assert self._shown is not None
        self._view.added_to_training.emit(self.verdict, self._shown[1])

    def _export(self) -> None:
        assert self._shown is not None
        table = events_table(review.accepted_events(self.verdict))
        self._view.export_requested.emit(table, events_file_name(self._shown[1]))


def _state(item: ReviewItem) -> str:
    if item.accepted is not None:
        return "accepted" if item.accepted else "rejected"
    return "to review" if item.probability is None else f"{probability_text(item.probability)}?"


def _title(item: ReviewItem) -> str:
    return f"{item.title} {item.channel}".strip() + f": {_state(item)}"


def _colour(item: ReviewItem) -> QColor:
    if item.accepted is None:
        return series_colour(4 if item.probability is None else 1)
    return QColor(colours().good if item.accepted else colours().muted)
