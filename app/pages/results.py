"""The Results step: one plain sentence first, then the figures, and all that can be asked of them."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QApplication, QMenu, QTabWidget, QWidget

from ...engine.base.words import listed
from ...engine.data.simulated import SIMULATED
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.run import Run
from ...engine.reporting.caveats import caveat_text
from ...engine.workflow.provenance import command_line
from ...widgets.controls import Chooser, button
from ...widgets.dialogs import ChoiceDialog
from ...widgets.labels import Line, no_mnemonic, paragraph, say
from ...widgets.layout import column, row
from ...widgets.notices import EmptyState, Notice
from ...widgets.wording import in_window_words
from ..actions import Actions
from ..session.store import Entry
from ..state import State
from .page import Page
from .result_tabs import TABS, Tab

T = TypeVar("T", bound=Tab)


class ResultsPage(Page):
    def __init__(self, state: State, commands: Actions) -> None:
        super().__init__(state, commands)
        self._made: dict[type[Tab], Tab] = {}
        self._drawn: dict[type[Tab], tuple[object, ...]] = {}
        self._build()
        self.commands.bind(
            repeat=self._repeat, copy_command=self._copy_command, delete_result=self._ask_delete
        )
        self.redraw_on(self.session.records_changed, self.session.data_changed)
        state.theme_changed.connect(self._drawn.clear)
        self.session.replaced.connect(self._reset)

    def open_tab(self, which: type[T]) -> T:
        """Bring a tab that suits the shown result to the front."""
        tab = self._tab(which)
        self.draw()
        self.tabs.setCurrentIndex(TABS.index(which))
        assert isinstance(tab, which)
        return tab

    def draw(self) -> None:
        entry = self.session.shown
        self.show_face(self._loaded if entry else self._empty)
        if entry is None:
            return
        record = entry.record
        self.chooser.offer([(each.title, each) for each in reversed(self.session.results)], entry)
        say(self.subject, f"Evaluation of a saved model on {entry.subject}" if entry.is_evaluation else "")
        self._draw_headline(entry)
        self._draw_notice(entry)
        for needs_model in (self._save_model, self.classify):
            needs_model.setVisible(isinstance(record, Run) and not entry.is_evaluation)
        self.verdicts.setVisible(entry.is_evaluation)
        with QSignalBlocker(self.tabs):
            current, suited = self.tabs.currentIndex(), [tab.suits(record) for tab in TABS]
            for place, suits in enumerate(suited):
                self.tabs.setTabVisible(place, suits)
                self.tabs.setTabText(place, TABS[place].title_for(record))
            self.tabs.setCurrentIndex(current if suited[current] else suited.index(True))
        self._draw_tab()

    def _build(self) -> None:
        commands = self.commands
        go = button("Go to Train", lambda: self.state.go("train"), role="primary")
        self._empty = EmptyState("results", "No results yet", "Train a model, and its test appears here.", go)
        self.headline, self.caveats = paragraph(role="title"), paragraph()
        self.warnings, self.set_aside, self.notice = Notice(), Notice(), Notice()
        self.chooser = Chooser("Result to show", 36)
        self.chooser.on_choice(self.session.show)
        self.classify = button("Classify new files", self._classify, "classify", "primary", "Use this model.")
        self.subject = Line(role="muted")
        self.verdicts = button("See the verdicts", self._show_verdicts, "classify", "primary")
        self._save_model = commands.button("save_model")
        more = commands.menu_button(
            "More",
            "Export, repeat or delete this result.",
            "export_tables",
            "repeat",
            "copy_command",
            "delete_result",
        )
        tools = row(commands.button("report"), self._save_model, more, self.classify, self.verdicts)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Parts of the result")
        holders = {tab: QWidget() for tab in TABS}
        self._holders = {tab: column(on=holder) for tab, holder in holders.items()}
        for tab, holder in holders.items():
            self.tabs.addTab(holder, tab.title)
        self.tabs.currentChanged.connect(self._draw_tab)
        corner = QWidget()
        row(self.chooser, on=corner).setContentsMargins(0, 0, 0, 2)
        self.tabs.setCornerWidget(corner)
        self._loaded = QWidget()
        self._groups = button("Choose the groups", self.state.groups_requested.emit, "group", "flat")
        head = row((column(self.subject, self.headline, gap=0), 1), tools, gap=16)
        top = column(head, row((self.caveats, 1), self._groups), gap=2)
        column(top, self.warnings, self.set_aside, self.notice, (self.tabs, 1), gap=6, on=self._loaded)
        self.faces.addWidget(self._loaded)

    def _draw_headline(self, entry: Entry) -> None:
        """The sentence with the result is large, and the warnings among those that follow it stand out."""
        record: Run | Comparison = entry.record
        headline, trained = (
            record.headline,
            record if isinstance(record, Run) and not entry.is_evaluation else None,
        )
        warnings = record.warnings if isinstance(record, Run) else ()
        end = headline.find(". ", len(SIMULATED) if headline.startswith(SIMULATED) else 0) + 1 or len(
            headline
        )
        rest = headline[end:]
        for warning in warnings:
            rest = rest.replace(f" {warning}", "")
        for each in trained.evaluation.caveats if trained else ():
            if trained and each.code in (
                "chance",
                "label_leak",
            ):  # a notice says it, and what follows from it
                rest = rest.replace(f" {caveat_text(trained, each)}", "")
        self.headline.setText(headline[:end])
        say(self.caveats, in_window_words(rest.strip()))
        marked = headline.startswith(SIMULATED)
        shown = [
            each for each in warnings if each not in headline[:end] and not (marked and "simulated" in each)
        ]
        if shown and entry.is_evaluation:
            shown.insert(0, "From the model's training:")
        offer = "Choose the classes" * bool(
            trained and trained.classes and trained.evaluation.has("too_few_groups")
        )
        self.warnings.tell(
            in_window_words(" ".join(shown)), "caution", offer, self.state.labels_requested.emit
        )
        self._groups.setVisible(bool(trained and trained.evaluation.has("no_groups")))
        self._draw_set_aside(trained)

    def _draw_set_aside(self, run: Run | None) -> None:
        leaks = [each for each in run.evaluation.caveats if each.code == "label_leak"] if run else []
        if not (run and leaks):
            self.set_aside.tell("")
            return
        columns = leaks[0].values["columns"]
        assert isinstance(columns, tuple)
        text = f"Set aside for nearly repeating the answer: {listed(columns)}. Keep only what is known beforehand."
        offer = "Keep it and train again" if len(columns) == 1 else "Keep one and train again…"
        self.set_aside.tell(
            text, "caution", offer * bool(self.session.dataset), partial(self._offer_columns, run, columns)
        )

    def _offer_columns(self, run: Run, columns: Sequence[str]) -> None:
        def keep(name: str) -> None:
            self.state.training.repeat_keeping(run, name)
            self.state.go("train")

        if len(columns) == 1:
            keep(columns[0])
            return
        menu, under = QMenu(self), self.set_aside.button
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in columns:
            menu.addAction(no_mnemonic(name), partial(keep, name))
        menu.popup(under.mapToGlobal(under.rect().bottomLeft()))

    def _draw_notice(self, entry: Entry) -> None:
        if entry.unsaved:
            text = "This result could not be saved in the project, and will be lost when it is closed."
            self.notice.tell(text, "problem", "Save the project elsewhere…", self.commands["save_as"].trigger)
        elif entry.outdated:
            self.notice.tell(entry.outdated, "caution", "Train again", self.commands["repeat"].trigger)
        else:
            self.notice.tell("")

    def _draw_tab(self) -> None:
        entry, which = self.session.shown, TABS[self.tabs.currentIndex()]
        if entry is None or not which.suits(entry.record):
            return
        if which not in self._made:  # making, drawing and showing it each get a turn
            self.state.runner.soon(lambda: (self._tab(which), self.state.runner.soon(self._draw_tab)))
            return
        # Records hold arrays, so they are compared by identity; keeping them keeps their ids their own.
        marks = [(each.unsaved, each.outdated) for each in self.session.results]
        before, now = self._drawn.get(which), (entry.record, self.session.dataset, marks)
        if before is None or before[0] is not now[0] or before[1:] != now[1:]:
            self._drawn[which] = now
            self._made[which].draw(entry)
        self.state.runner.soon(self._made[which].show)

    def _tab(self, which: type[Tab]) -> Tab:
        if which not in self._made:
            self._made[which] = which(self.state)
            self._made[which].hide()
            self._holders[which].addWidget(self._made[which])
        return self._made[which]

    def _reset(self) -> None:
        self._drawn.clear()
        self.tabs.setCurrentIndex(0)

    def _classify(self) -> None:
        latest = self.session.shown is self.session.runs[-1]
        self.state.classifying.use(None if latest else self.session.shown)
        self.state.go("classify")

    def _show_verdicts(self) -> None:
        self.state.verdicts_requested.emit(self.session.shown_run, None, "")

    def _repeat(self) -> None:
        if self.session.shown:
            self.state.training.repeat(self.session.shown.record)
            self.state.go("train")

    def _copy_command(self) -> None:
        if run := self.session.shown_run:
            contents = self.session.contents
            in_project = contents.edited and run.evaluation.design != "outside"
            QApplication.clipboard().setText(command_line(run, contents.path if in_project else None))
            self.state.told.emit("The command that repeats this run is on the clipboard.", "good")

    def _ask_delete(self) -> None:
        if entry := self.session.shown:
            model = ", with its model" * (entry in self.session.runs)
            text = f"{entry.title} is removed from the project{model}. This cannot be undone."
            ChoiceDialog(
                self, "Delete this result?", text, {"Delete": lambda: self.session.discard(entry)}
            ).open()
