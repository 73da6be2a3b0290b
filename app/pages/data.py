"""The Data step: the samples, their classes and groups, what could not be read, and the signal itself."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QTabWidget, QWidget

from ...engine.base.settings import Value
from ...engine.base.words import counted, listed
from ...engine.data.dataset import Dataset, Sample
from ...engine.kind import kind_named
from ...engine.reporting.columns import range_text
from ...engine.reporting.groups import Source
from ...engine.targets.classification import Classes
from ...engine.targets.regression import Quantity
from ...widgets.class_editor import MAX_LABELS
from ...widgets.column_dialog import ColumnDialog
from ...widgets.controls import button
from ...widgets.dialogs import NameDialog
from ...widgets.group_panel import GroupPanel
from ...widgets.kind_view import DataView
from ...widgets.label_panel import LabelPanel
from ...widgets.labels import Line, describe
from ...widgets.layout import column, panel, row
from ...widgets.notices import EmptyState, Notice
from ...widgets.sample_list import SampleList
from ...widgets.wording import in_window_words
from ..actions import Actions
from ..jobs import Lane
from ..session.groups import label_sources
from ..session.requests import suited_methods
from ..state import State
from .page import Page, ViewHost, split
from .positive import PositiveChoice

_MAX_SUGGESTED = 200
_MAX_LISTED = 500


class DataPage(Page):
    method_chosen = Signal(str)  # the name of one to train with at once

    def __init__(self, state: State, commands: Actions) -> None:
        super().__init__(state, commands)
        self._dataset: Dataset | None = None
        self.host = ViewHost(state, lambda views: views.data, self._connect_view)
        self._build()
        self.commands.bind(
            find=self._find,
            column=self._ask_column,
            groups=self.show_groups,
            label=lambda: self._ask_name("label"),
            group=lambda: self._ask_name("group"),
            remove=self._remove,
            bring_back=lambda: self.session.edit("Bring back", self.session.contents.removed, removed=False),
        )
        self.redraw_on(self.session.data_changed, self.session.request_changed, state.sources.changed)
        self.redraw_on(state.groups.changed)
        self.session.data_changed.connect(self._forget_drawn)
        state.theme_changed.connect(self._forget_drawn)
        self.session.replaced.connect(self._reset)

    def show_only(self, names: Sequence[str], why: str) -> None:
        """List only these samples, or those that these pieces were cut from."""
        self.state.go("data")
        self.tabs.setCurrentIndex(0)
        self.samples.narrow(names, why)

    def show_labels(self) -> None:
        self.state.go("data")
        self.tabs.setCurrentWidget(self.labels)

    def show_groups(self) -> None:
        self.state.go("data")
        self.tabs.setCurrentWidget(self.groups)

    def draw(self) -> None:
        contents, dataset = self.session.contents, self.session.dataset
        if dataset is None:
            self._draw_empty()
            return
        self.show_face(self._loaded)
        target = self.session.target
        self.labels.show_labels(contents.labels, contents.values, self.session.request, target)
        self.tabs.setTabText(
            self.tabs.indexOf(self.labels), "Values" if target == Quantity.name else "Classes"
        )
        self.positive.draw()
        self._draw_summary(dataset)
        self._draw_other_job()
        self._draw_notice(dataset)
        if self.host.view is not None:
            self.host.view.show_settings(self.session.request.settings)
        if dataset is not self._dataset:
            self._dataset = dataset
            self.samples.show_samples(
                dataset.samples, list(contents.labels) if target == Classes.name else []
            )
            self._draw_notes(dataset)
            self._selection_changed()
        self._draw_groups(dataset)

    def _build(self) -> None:
        commands = self.commands
        self._open_buttons = commands.button("open_folder", role="primary"), commands.button("open_files")
        self.locate = commands.button("locate", "Locate…", "primary")
        self._again = commands.button("read_again")
        self._empty = EmptyState("drop", "", "", *self._open_buttons, self.locate, self._again, role="drop")
        self.title, self.summary = Line(role="title"), Line(role="muted")
        self.unreadable = button(
            "", lambda: self.tabs.setCurrentWidget(self._notes_tab), "warning", "flat", "See why."
        )
        self.train = commands.button("train", role="primary")
        add = commands.menu_button(
            "Add",
            "Add more files, or labels or events from a file.",
            "add_folder",
            "add_files",
            "labels_file",
            "events_file",
        )
        self.notice, self.positive, self._other_method = Notice(), PositiveChoice(self.session), ""
        self._other_job = button("", lambda: self.method_chosen.emit(self._other_method))
        self._other_job.setEnabled(self.train.isEnabled())
        commands["train"].enabledChanged.connect(self._other_job.setEnabled)

        self.samples, self.notes = SampleList(), QPlainTextEdit(readOnly=True)
        self.labels = LabelPanel(commands.button("column", "Choose…"))
        self.notes.setAccessibleName("Notes on the files")
        self.notes.setTabChangesFocus(True)
        for name, text in (("label", "Label…"), ("group", "Group…"), ("remove", "")):
            self.samples.tools.addWidget(commands.button(name, text))
        grid = self.samples.grid
        grid.addActions([commands[name] for name in ("label", "group", "remove", "export_numbers")])
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        grid.doubleClicked.connect(lambda at: commands["group" if at.column() == 2 else "label"].trigger())
        delete = QShortcut(QKeySequence.StandardKey.Delete, grid, commands["remove"].trigger)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.samples.selection_changed.connect(self._selection_changed)
        self.labels.classes.classes_changed.connect(self._set_classes)
        self.labels.target_chosen.connect(self._set_target)
        self.groups = GroupPanel()
        self.groups.source_chosen.connect(lambda source: self.state.sources.choose(group=source))
        self.groups.members_chosen.connect(self.samples.select)
        self._notes_tab = panel((self.notes, 1), row(commands.button("reading"), None))
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Samples, classes, groups and notes")
        for widget, title in (
            (self.samples, "Samples"),
            (self.labels, "Classes"),
            (self.groups, "Groups"),
            (self._notes_tab, "Notes"),
        ):
            self.tabs.addTab(widget, title)

        self._nothing = EmptyState("data", "No sample is selected", "Select one in the list to see it here.")
        self._right = QStackedWidget()
        self._right.addWidget(self._nothing)
        self._right.addWidget(self.host)
        self._loaded = QWidget()
        body = split(
            self.state.preferences, "data", self.tabs, panel(self._right, role="card", margin=8), 350
        )
        top = row(
            self.title,
            (self.summary, 1),
            self.unreadable,
            add,
            self._other_job,
            self.positive,
            self.train,
            gap=10,
        )
        column(top, self.notice, (body, 1), gap=6, on=self._loaded)

    def _draw_empty(self) -> None:
        sources, busy = self.session.contents.sources, self.state.sources.busy
        missing = self.state.sources.missing
        if busy:
            self._empty.tell("Reading…", "The files are only read, never changed.")
        elif missing:
            self._empty.tell(
                f"{missing[0].name} has moved",
                f"It was at {missing[0]}.\nThe results and models are still here.",
            )
        elif sources:
            self._empty.tell("The files were not read", "The results and models are still here.")
        else:
            self._empty.tell(
                "Drop a folder here", "Put the files of each class in a subfolder, or drop a table."
            )
        for each in self._open_buttons:
            each.setVisible(not busy and not sources)
        self.locate.setVisible(bool(missing) and not busy)
        self._again.setVisible(bool(sources) and not busy)
        self.show_face(self._empty)

    def _draw_summary(self, dataset: Dataset) -> None:
        kind, request, labels = kind_named(dataset.kind), self.session.request, self.session.contents.labels
        self.title.setText(counted(len(dataset.samples), kind.noun))
        classes, values = list(request.classes or labels), self.session.contents.values
        task = f"{counted(len(classes), 'class')}: {listed(classes, 6)}" if classes else "no labels"
        if values and self.session.target == Quantity.name:
            task = f"{values.quantity.column or 'values'} from {range_text(values.quantity)}"
        parts = [kind.title, task]
        if found := self.state.groups.found:
            parts.append(f"grouped by {found.title}" if found.grouping.members else "no groups")
        self.summary.setText("  ·  ".join(parts))
        self.unreadable.setText(f" {counted(len(dataset.unreadable), 'file')} could not be read")
        self.unreadable.setAccessibleName(self.unreadable.text())
        self.unreadable.setVisible(bool(dataset.unreadable))

    def _draw_groups(self, dataset: Dataset) -> None:
        found = self.state.groups.found
        self.labels.source.setText((found and found.labels_from) or dataset.label_column or "no column")
        self.groups.show_grouping(found.grouping if found else None, self.state.groups.problem)
        if not self.state.sources.busy:  # or it would jump back while the files are read with a new choice
            self.groups.show_choice(dataset.options.group)
        if found:
            self.samples.show_groups(found.group_of)

    def _draw_other_job(self) -> None:
        """A method that does not tell classes apart, so that Train is no substitute for it."""
        offered = suited_methods(self.session.contents, self.session.request)
        method = next((each for each in offered if self.session.target not in each.estimators), None)
        self._other_job.setVisible(method is not None)
        if method:
            self._other_method = method.name
            self._other_job.setText(method.title)
            describe(self._other_job, method.title, method.summary)

    def _draw_notice(self, dataset: Dataset) -> None:
        sources, question = self.state.sources, dataset.question
        if sources.stale:
            text = f"Changed or gone since they were read: {listed(sources.stale, 3)}."
            self.notice.tell(text, "caution", "Read again", sources.read_again)
        elif question:
            self.notice.tell(
                f"Some files were not read. {in_window_words(str(question))}",
                "caution",
                "Answer…",
                lambda: sources.ask(question),
            )
        elif len(self.session.contents.labels) < 2 and len(dataset.samples) > 1:
            text = (
                "Training needs classes or a number. Select samples and press Label, add labels from a sheet, or "
                "take them from a column or from the names."
            )
            self.notice.tell(text, "info", "Choose the labels…", self.commands["column"].trigger)
        elif self.session.target == Quantity.name and not (
            dataset.options.target or self.session.request.settings.get("predict")
        ):
            text = "The labels are numbers, so they will be predicted as a quantity."
            offer = "Treat as classes" * (len(self.session.contents.labels) <= MAX_LABELS)
            self.notice.tell(text, "info", offer, lambda: self._set_target(Classes.name))
        else:
            self.notice.tell("")

    def _ask_column(self) -> None:
        dataset, store = self.session.dataset, self.session.store
        if dataset is None:
            return

        def answer(chosen: Source | None) -> None:
            named = {"target" if chosen.is_quantity else "label": chosen.value} if chosen else {}
            if store is self.session.store:
                self.state.sources.choose(self.show_labels, **{"label": None, "target": None} | named)

        self.state.runner.submit(
            Lane.VIEWS,
            lambda _: label_sources(dataset),
            lambda columns: ColumnDialog(self, columns, dataset.label_column, answer).open(),
            key="columns",
            owner=self.session,
        )

    def _draw_notes(self, dataset: Dataset) -> None:
        failures = [
            f"{each.name} could not be read. {each.reason}" for each in dataset.unreadable[:_MAX_LISTED]
        ]
        more = len(dataset.unreadable) - len(failures)
        lines = [*failures, *[f"{more:,} more could not be read."] * bool(more), *dataset.notes]
        self.notes.setPlainText(
            "\n\n".join(map(in_window_words, lines)) or "Every file was read, and there is nothing to note."
        )
        count = len(dataset.unreadable) + len(dataset.notes)
        self.tabs.setTabText(self.tabs.indexOf(self._notes_tab), f"Notes ({count:,})" if count else "Notes")

    def _forget_drawn(self) -> None:
        self._dataset = None

    def _reset(self) -> None:
        self.samples.show_samples((), ())
        self.samples.narrow(None)
        self.groups.clear()
        self.tabs.setCurrentIndex(0)

    def _selection_changed(self) -> None:
        self.state.selection_changed.emit()
        self.state.runner.soon(self._show_selection)

    def _show_selection(self) -> None:
        dataset, selected = self._dataset, self.samples.selected()
        self._right.setCurrentWidget(self.host if selected else self._nothing)
        if dataset and selected:
            self.host.draw(dataset.kind, partial(self._fill, dataset, selected))

    def _fill(self, dataset: Dataset, selected: Sequence[Sample], view: DataView) -> None:
        view.show_samples(dataset, selected)
        if piece := self.samples.take_piece():
            view.show_epoch(piece)

    def _connect_view(self, view: DataView) -> None:
        view.show_settings(self.session.request.settings)
        view.sample_edited.connect(self._sample_edited)
        view.settings_changed.connect(self._settings_changed)
        view.read_options_changed.connect(lambda options: self.state.sources.read_again(options))

    def _sample_edited(self, sample: Sample, title: str) -> None:
        self.session.edit(title, [sample.name], events=sample.events, ignored=sample.ignored)

    def _settings_changed(self, settings: dict[str, Value]) -> None:
        request = self.session.request
        merged = {key: value for key, value in (request.settings | settings).items() if value is not None}
        self.session.set_request(request.replace(settings=merged))

    def _set_classes(self, classes: dict[str, tuple[str, ...]]) -> None:
        request = self.session.request
        positive = request.positive if request.positive in (classes or self.session.contents.labels) else None
        self.session.set_task(request.replace(classes=classes, positive=positive))

    def _set_target(self, target: str) -> None:
        request = self.session.request
        self._forget_drawn()  # the list colours classes, but not values
        self.session.set_task(request.replace(settings=request.settings | {"predict": target}))

    def _find(self) -> None:
        self.state.go("data")
        self.tabs.setCurrentIndex(0)
        self.samples.filter.setFocus()
        self.samples.filter.selectAll()

    def _counted(self, samples: Sequence[Sample]) -> str:
        return counted(len(samples), kind_named(self.session.kind).noun)

    def _ask_name(self, field: str) -> None:
        dataset, selected, store = self.session.dataset, self.samples.selected(), self.session.store
        if not dataset or not selected:
            return
        value_of = self.samples.group_of if field == "group" else attrgetter("label")
        known = sorted(filter(None, set(map(value_of, dataset.samples))))[:_MAX_SUGGESTED]
        title = f"{field.capitalize()} {self._counted(selected)}"
        text = {
            "label": "Choose a label or type a new one. A sample with no label is not trained on.",
            "group": "Samples from one person or specimen belong in one group. A test never splits a group.",
        }[field]

        def answer(name: str) -> None:
            if store is self.session.store:
                others = self.state.groups.joining(name) if field == "group" else []
                names = dict.fromkeys([*(sample.name for sample in selected), *others])
                self.session.edit(title, names, **{field: name or None})

        NameDialog(self, title, text, known, value_of(selected[0]) or "", answer).open()

    def _remove(self) -> None:
        selected = self.samples.selected()
        self.session.edit(
            f"Remove {self._counted(selected)}", (sample.name for sample in selected), removed=True
        )
