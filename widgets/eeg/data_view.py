"""The clinical viewer: read a recording, mark events and bad channels, and see its spectra and its alpha rhythm."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QStackedLayout, QToolButton, QWidget

from ...engine.base.settings import Value
from ...engine.data.dataset import Dataset, Event, Sample
from ...engine.eeg.display.clock import length_text, time_text
from ...engine.eeg.display.montages import Trace
from ...engine.eeg.events.table import events_table
from ..controls import button, name_box
from ..kind_view import DataView
from ..labels import Line, no_mnemonic
from ..layout import panel, row
from .alpha_panel import AlphaPanel
from .browser import Browser
from .event_list import EventList
from .keys import key_table
from .marks import Selection, event_marks, events_file_name, in_time_order
from .parts import side_panel, tool_button
from .spectra import SpectraPanel

_USUAL_LABELS = ("seizure", "artefact", "background", "eyes closed", "eyes open", "spike")
_MAX_LABELS = 40
_CLICK_REACH = 5  # pixels
_HINT = "Drag over the traces to measure or mark."


class EegDataView(DataView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._settings: Mapping[str, Value] = {}
        self.browser = Browser(self)
        self.browser.keys |= key_table(self.browser)
        self.events = EventList("Events", ("Time", "Length", "Label"))
        self._build_event_panel()
        self._build_reading_page()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._reading)
        self._connect()
        self.setFocusProxy(self.browser)

    @property
    def sample(self) -> Sample:
        assert self.browser.sample is not None
        return self.browser.sample

    # Plots are slow to make, so these two panels wait until they are asked for.
    @cached_property
    def spectra(self) -> SpectraPanel:
        spectra = SpectraPanel(self, self.browser)
        self.browser.below.addWidget(spectra)
        return spectra

    @cached_property
    def alpha(self) -> AlphaPanel:
        alpha = AlphaPanel(self)
        alpha.closed.connect(self._close_alpha)
        self._pages.addWidget(alpha)
        return alpha

    def show_samples(self, dataset: Dataset, selected: Sequence[Sample]) -> None:
        self._show(selected[0])

    def show_settings(self, values: Mapping[str, Value]) -> None:
        self._settings = dict(values)
        if self._pages.currentWidget() is not self._reading:
            self.alpha.show_settings(self._settings)

    def show_epoch(self, epoch: str) -> None:
        if start := re.fullmatch(r"@ ([\d.]+) s", epoch):
            self._close_alpha(float(start[1]))

    def _show(self, sample: Sample) -> None:
        before, self._events = self._events, in_time_order(sample.events)
        marks = event_marks(self._events)
        self.browser.show_sample(sample, marks)
        if self._pages.currentWidget() is not self._reading:
            self.alpha.show_sample(sample)
        place = self.events.chosen_row()
        clock = sample.content.start
        self.events.show_items(
            lambda at: (
                time_text(marks[at].onset, clock),
                length_text(marks[at].duration) if marks[at].duration else "",
                marks[at].label,
            ),
            [mark.colour for mark in marks],
        )
        self.events_button.setText(f"Events ({len(marks)})" if marks else "Events")
        self.export_button.setEnabled(bool(marks))
        typed = self.label.currentText()
        self.label.clear()
        self.label.addItems([*dict.fromkeys([*_USUAL_LABELS, *(mark.label for mark in marks)])][:_MAX_LABELS])
        self.label.setCurrentText(typed or _USUAL_LABELS[0])
        if place is not None and self._events == before:
            self.events.point_at(place)
        self._enable()

    def _edit(self, name: str, **changes: object) -> None:
        edited = replace(self.sample, **changes)
        self._show(edited)
        self.sample_edited.emit(edited, f"{name} in {edited.name}")

    def _mark(self) -> None:
        chosen, label = self.browser.selection, " ".join(self.label.currentText().split())
        if chosen is None or not label:
            return
        event = Event(
            onset=round(chosen.start, 3), duration=round(chosen.stop - chosen.start, 3), label=label
        )
        place = self.events.chosen_row()
        others = [each for at, each in enumerate(self._events) if at != place]
        self.browser.select(None)
        self._edit(
            f"{'Mark' if place is None else 'Relabel as'} {label}", events=in_time_order([*others, event])
        )
        self.browser.setFocus()

    def _remove(self) -> None:
        place = self.events.chosen_row()
        if place is not None:
            name = f"Remove {self._events[place].label}"
            self.browser.select(None)
            self._edit(name, events=self._events[:place] + self._events[place + 1 :])

    def _toggle_bad(self, name: str) -> None:
        ignored = self.sample.ignored
        if name in ignored:
            self._edit(f"Mark {name} good", ignored=tuple(other for other in ignored if other != name))
        else:
            self._edit(f"Mark {name} bad", ignored=(*ignored, name))

    def _channel_names(self, trace: Trace) -> list[str]:
        """Those that could be at fault: both ends of a pair, but not all of an average."""
        indices = (trace.channel, *trace.reference) if len(trace.reference) <= 2 else (trace.channel,)
        return [self.browser.recording.channels[index].name for index in indices]

    def _ask_bad(self, trace: Trace) -> None:
        names = self._channel_names(trace)
        if len(names) == 1:
            self._toggle_bad(names[0])
        else:
            self._open_menu(self.browser.canvas.rect().topLeft() + QPoint(40, 40))

    def _open_menu(self, position: QPoint) -> None:
        if self.browser.page is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in self._channel_names(self.browser.current_trace):
            text = f"Mark {name} {'good' if name in self.sample.ignored else 'bad'}"
            menu.addAction(no_mnemonic(text), lambda name=name: self._toggle_bad(name))
        menu.addSeparator()
        menu.addAction("Mark the selection", self._mark).setEnabled(self.mark_button.isEnabled())
        menu.addAction("Remove the chosen event", self._remove).setEnabled(self.remove_button.isEnabled())
        menu.popup(self.browser.canvas.mapToGlobal(position))

    def _choose_event(self, place: int) -> None:
        event = self._events[place]
        self.browser.select(Selection(event.onset, event.onset + event.duration))
        self.events.point_at(place)
        self._enable()

    def _go_to_event(self, place: int) -> None:
        self.browser.reveal(self._events[place].onset)
        self._choose_event(place)

    def _step_event(self, by: int) -> None:
        place = self.events.chosen_row()
        if place is None:
            place = sum(event.onset < self.browser.start for event in self._events) - (by > 0)
        if 0 <= place + by < len(self._events):
            self._go_to_event(place + by)

    def _choose_event_at(self, time: float) -> None:
        """The shortest one there, so that an event inside another can be reached."""
        reach = _CLICK_REACH * self.browser.length / self.browser.canvas.width()
        there = [
            (event.duration, place)
            for place, event in enumerate(self._events)
            if event.onset - reach <= time <= event.onset + event.duration + reach
        ]
        if there:
            self._choose_event(min(there)[1])

    def _selection_changed(self) -> None:
        place, chosen = self.events.chosen_row(), self.browser.selection
        if place is not None:
            event = self._events[place]
            if chosen != Selection(event.onset, event.onset + event.duration):
                self.events.point_at(None)
        self._enable()

    def _enable(self) -> None:
        on_event = self.events.chosen_row() is not None
        self.remove_button.setEnabled(on_event)
        self.mark_button.setText("Relabel" if on_event else "Mark")
        self.mark_button.setEnabled(self.browser.selection is not None)

    def _export(self) -> None:
        self.export_requested.emit(events_table(self._events), events_file_name(self.sample))

    def _open_alpha(self) -> None:
        self.alpha.show_settings(self._settings)
        self.alpha.show_sample(self.sample)
        self.alpha.use_stretch(self.browser.selection)
        self._pages.setCurrentWidget(self.alpha)
        self.alpha.setFocus()

    def _close_alpha(self, time: float | None = None) -> None:
        self._pages.setCurrentWidget(self._reading)
        self.browser.setFocus()
        if time is not None:
            self.browser.reveal(time)

    def _build_event_panel(self) -> None:
        self._events: tuple[Event, ...] = ()
        self.remove_button = button("Remove", self._remove, tip="Remove the chosen event (Delete).")
        self.export_button = button("Export…", self._export, tip="Save the events as a BIDS events.tsv file.")
        self.event_panel = QWidget()
        side_panel(self.event_panel, (self.events, 1), row(self.remove_button, self.export_button, gap=4))

    def _build_reading_page(self) -> None:
        self.browser.beside.addWidget(self.event_panel)
        self.event_panel.hide()
        self.readout = Line(_HINT)
        self.label = name_box("Label of the new event", "The label of the new event: choose or type one.")
        self.mark_button = tool_button(
            "Mark", "Give this label to the selection, or to the chosen event (Enter).", self._mark
        )
        self.events_button = _toggle("Events", "List the events (E).", lambda: self.event_panel)
        self.spectra_button = _toggle(
            "Spectrum", "Show the chosen trace's spectra (S).", lambda: self.spectra
        )
        self.alpha_button = tool_button("Alpha", "Report on the alpha rhythm (A).", self._open_alpha)
        marking = row(self.label, self.mark_button, gap=4)
        panels = row(self.events_button, self.spectra_button, self.alpha_button, gap=4)
        self._reading = panel((self.browser, 1), row((self.readout, 1), marking, panels, gap=12), gap=2)

    def _connect(self) -> None:
        browser, canvas = self.browser, self.browser.canvas
        browser.readout_changed.connect(lambda text: self.readout.setText(text or _HINT))
        browser.selection_changed.connect(self._selection_changed)
        browser.keys |= {
            "Return": self._mark,
            "Enter": self._mark,
            "Del": self._remove,
            "Backspace": self._remove,
            "B": lambda: self._ask_bad(browser.current_trace),
            "E": self.events_button.toggle,
            "S": self.spectra_button.toggle,
            "A": self._open_alpha,
            ".": lambda: self._step_event(1),
            ",": lambda: self._step_event(-1),
        }
        canvas.clicked.connect(self._choose_event_at)
        canvas.name_double_clicked.connect(lambda line: self._ask_bad(line.trace))
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._open_menu)
        self.events.row_chosen.connect(self._go_to_event)
        if editor := self.label.lineEdit():
            editor.returnPressed.connect(self._mark)


def _toggle(text: str, tip: str, shown: Callable[[], QWidget]) -> QToolButton:
    toggle = tool_button(text, tip)
    toggle.setCheckable(True)
    toggle.toggled.connect(lambda on: shown().setVisible(on))
    return toggle
