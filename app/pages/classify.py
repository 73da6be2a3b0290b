"""The Classify step: drop files, and see a verdict, a probability and the evidence for each."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...engine.base.stored import fingerprint
from ...engine.base.words import counted, listed
from ...engine.data.dataset import ReadOptions
from ...engine.evaluation.batch import Batch
from ...engine.pipeline.verdict import CANNOT_JUDGE, Verdict
from ...engine.reporting import summaries
from ...widgets.controls import Chooser, button
from ...widgets.dialogs import ReadingDialog
from ...widgets.grid import Grid
from ...widgets.kind_view import VerdictView
from ...widgets.labels import Line, label, paragraph, plain_tip, say, set_role
from ...widgets.layout import card, column, panel, row
from ...widgets.notices import EmptyState, Notice
from ...widgets.theme import series_colour
from ...widgets.wording import CLASSIFYING_MENU, in_window_words
from ..session.classifying import GREW
from ..session.store import Entry
from .page import Page, ViewHost

if TYPE_CHECKING:
    from ..workbench import Workbench

# More than this is a table, which the kind's own view shows.
_MOST_REMARKS = 4
_MOST_NOTES = 3
_LONGEST_LARGE_VERDICT = 22


class ClassifyPage(Page):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        self.classifying = bench.classifying
        self._batch: Batch | None = None
        self._entry: Entry | None = None  # that the batch came from
        self._wanted: Verdict | None = None
        self.host = ViewHost(bench, lambda views: views.verdict, self._connect_view)
        self._build()
        self.commands.bind(classify_options=self._ask_options, new_list=lambda: self.classifying.show(None))
        self.redraw_on(self.classifying.changed, self.session.records_changed)
        self.session.replaced.connect(lambda: self._list(None))
        self.classifying.judged.connect(self._select)
        self.classifying.model_opened.connect(self._show_soon)
        bench.window.theme_changed.connect(self._show_soon)

    def draw(self) -> None:
        state, model = self.classifying, self.classifying.model
        if model is None and not (state.batches or state.watching.interrupted):
            self.show_face(self._empty)
            return
        self.show_face(self._loaded)
        models = [(entry.title, entry) for entry in reversed(self.session.runs)]
        self.model.offer([*models, *((each.path.name, each) for each in state.files)], state.source)
        self.model.setEnabled(model is not None)
        self.about.setText(
            in_window_words(model.card.headline) if model else "Open a model to classify more files."
        )
        self._drop.text.setText(f"This model takes {model.expects()}." if model else "")
        lists = [
            (f"{entry.title}, {counted(len(entry.record.verdicts), 'verdict')}", entry)
            for entry in state.batches
        ]
        self.lists.offer([("New list", None), *reversed(lists)], state.shown)
        self.lists.setVisible(bool(lists))
        self._draw_watch()
        self._body.setCurrentWidget(self._judged if state.shown else self._drop)
        batch = state.shown.record if state.shown else None
        if batch is not self._batch:
            self._list(batch)
        notes = list(batch.notes[:_MOST_NOTES]) if batch else []
        if batch and (model is None or fingerprint(batch.card) != fingerprint(model.card)):
            notes.insert(0, f"These verdicts are from another model. {batch.card.headline}")
        say(self._notes, in_window_words(" ".join(notes), CLASSIFYING_MENU))

    def _draw_watch(self) -> None:
        watching = self.classifying.watching
        plan, interrupted = watching.plan, watching.interrupted
        if plan:
            text = "New files get a verdict once they are fully written."
            if watching.problems:
                text = " ".join(each.text for each in watching.problems)
            elif watching.backlog:
                text = f"{counted(watching.backlog, 'file')} to go."
            tone = "caution" if watching.problems else "info"
            self.watching.tell(f"Watching {plan.folder}. {text}", tone, "Stop watching", watching.stop)
            self._open_log.setToolTip(plain_tip(f"Every verdict is added to {plan.log}."))
        else:
            can = self.classifying.model is not None
            text = f"The watch of {interrupted} has stopped. " + (
                "Resume it to classify the files that came since." if can else "Open its model to resume it."
            )
            offer = "Resume watching" if can else ""
            self.watching.tell(
                text if interrupted else "", "caution", offer, self.classifying.resume_watching
            )
        self._open_log.setVisible(bool(plan))
        self._choose_log.setVisible(bool(plan))
        self._dismiss.setVisible(not plan)

    def _show_log(self) -> None:
        if (plan := self.classifying.watching.plan) and plan.log.exists():
            QDesktopServices.openUrl(QUrl.fromLocalFile(plan.log))
        else:
            self.bench.window.messages.tell("The log is started with the first verdict.")

    def _build(self) -> None:
        commands = self.commands
        go = button("Go to Train", lambda: self.bench.window.go("train"), role="primary")
        text = "Train one, or open one that was saved earlier."
        self._empty = EmptyState("classify", "No model yet", text, go, commands.button("open_model"))
        self.model, self.about = (
            Chooser("Model", 34, "The model that gives the verdicts."),
            Line(role="muted"),
        )
        self.model.on_choice(self.classifying.use)
        self.lists = Chooser("List of verdicts", 26, "Show an earlier list of verdicts, or start a new one.")
        self.lists.on_choice(self.classifying.show)
        self.watching = Notice()
        self._open_log = button("Open log", self._show_log)
        self._choose_log = button("Choose log…", self.bench.opening.choose_log)
        self._dismiss = button("Dismiss", self.classifying.watching.stop)
        for place, each in ((2, self._open_log), (3, self._choose_log), (-1, self._dismiss)):
            self.watching.parts.insertWidget(place, each)
        self.choose_files = commands.button("classify_files", "Choose files…", "primary")
        self._drop = EmptyState(
            "drop",
            "Drop new files here",
            "",
            self.choose_files,
            commands.button("classify_folder", "Choose a folder…"),
            commands.button("watch"),
            role="drop",
        )
        self.grid, self._tally = Grid("Verdicts", stretch=0), paragraph(role="muted")
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.chosen.connect(self._show_soon)
        tools = row(
            commands.button("classify_files", "Add files…", "primary"),
            None,
            commands.button("export_verdicts", "Export…"),
            commands.button("report_verdicts", "Report…"),
            gap=6,
        )
        self.verdict, self.sample = Line(role="display"), Line(role="muted")
        self.probability, self.remarks = label(role="title"), paragraph()
        self.warnings, self._notes = Notice(), paragraph(role="muted")
        self.again = button("Classify it again", self._classify_again)
        self._gone = EmptyState("data", "", "", self.again)
        self._evidence = QStackedWidget()
        self._evidence.addWidget(self._gone)
        self._evidence.addWidget(self.host)
        self.read_otherwise = commands.button("classify_options", "Read it another way…")
        head = row(self.verdict, self.probability, None, self.sample, self.read_otherwise, gap=14)
        right = card(head, self.remarks, self.warnings, (self._evidence, 1))
        self._judged = self.split(
            "classify", panel((self.grid, 1), self._tally, self._notes, tools), right, 400
        )
        self._body = QStackedWidget()
        self._body.addWidget(self._drop)
        self._body.addWidget(self._judged)
        more = commands.menu_button(
            "More",
            "Other ways to classify, and another model.",
            "classify_folder",
            "watch",
            "classify_options",
            "open_model",
            "new_list",
        )
        self._loaded = QWidget()
        top = row(label("Model", "heading"), self.model, (self.about, 1), self.lists, more)
        column(top, self.watching, (self._body, 1), on=self._loaded)

    def _select(self, verdict: Verdict) -> None:
        self._wanted = verdict

    def _list(self, batch: Batch | None) -> None:
        # A review changes the list, and must leave the user on the recording that is being reviewed.
        kept = self.grid.selected_rows() if self._entry is self.classifying.shown else []
        self._batch, self._entry, chosen, self._wanted = batch, self.classifying.shown, self._wanted, None
        verdicts: Sequence[Verdict] = batch.verdicts if batch else ()
        codes = {name: code for code, name in enumerate(batch.classes if batch else ())}
        reviewed = any(each.review_state for each in verdicts)
        beside = summaries.model_text if reviewed else _odds

        def cells(at: int) -> tuple[str, str, str]:
            return verdicts[at].sample, verdicts[at].verdict or CANNOT_JUDGE, beside(verdicts[at])

        def dot(at: int, place: int) -> QColor | None:
            name = verdicts[at].verdict
            return series_colour(codes[name]) if place == 1 and name in codes else None

        standing = [each for each in verdicts if GREW not in each.warnings]
        tally = Counter(each.verdict or CANNOT_JUDGE for each in standing)
        titles = "Sample", "Verdict", "Model" if reviewed else "Probability"
        outcomes = {name for each in verdicts for name in each.other_outcomes}
        if tally.keys() <= {*codes, *outcomes, CANNOT_JUDGE}:
            self.grid.show_rows(titles, len(verdicts), cells, dot)
        else:  # mixtures, which are long, and too many to count one by one
            self.grid.show_rows(titles, len(verdicts), cells, wrapped=1)
            tally = Counter("Judged" if each.verdict else CANNOT_JUDGE for each in standing)
        wanted = next((at for at, each in enumerate(verdicts) if each is chosen), kept[0] if kept else 0)
        self.grid.select_rows([min(wanted, len(verdicts) - 1)] * bool(verdicts))
        self._tally.setText(listed([f"{name}: {count:,}" for name, count in tally.most_common()], 6))
        self._show_soon()

    def _chosen(self) -> Verdict | None:
        rows = self.grid.selected_rows()
        return self._batch.verdicts[rows[0]] if self._batch and rows else None

    def _show_soon(self) -> None:
        self.bench.runner.soon(self._show_verdict)

    def _show_verdict(self) -> None:
        shown = self.classifying.shown
        # With a newer list about to be drawn, this one would take the latest answer back.
        if (verdict := self._chosen()) is None or shown is None or shown.record is not self._batch:
            return
        self.grid.scrollTo(self.grid.currentIndex())  # now that the text under the list has its height
        self.verdict.setText(verdict.verdict or CANNOT_JUDGE.capitalize())
        set_role(self.verdict, "display" if len(self.verdict.text()) <= _LONGEST_LARGE_VERDICT else "title")
        odds = _odds(verdict) and f"{_odds(verdict)} probable"
        self.probability.setText(", ".join(filter(None, (odds, verdict.review_state))))
        self.sample.setText(verdict.sample)
        evidence, brief = self.classifying.evidence(verdict), len(verdict.cells()) <= _MOST_REMARKS
        remarks = summaries.remarks(verdict) if brief or not evidence else verdict.reason or ""
        if verdict.review_state:
            remarks = f"The model said: {summaries.model_text(verdict)}. {remarks}".strip()
        say(self.remarks, in_window_words(remarks))
        self.read_otherwise.setVisible(verdict.verdict is None)
        self.warnings.tell(in_window_words(" ".join(verdict.warnings)), "caution")
        self._evidence.setCurrentWidget(self.host if evidence else self._gone)
        if evidence:
            sample, model = evidence
            self.host.draw(model.card.kind, lambda view: view.show_verdict(verdict, sample, model))
        else:
            self._gone.tell("Reading the signal…", "")
            self.again.setEnabled(False)
            self.classifying.recall(verdict, self._show_soon, partial(self._no_signal, verdict))

    def _no_signal(self, verdict: Verdict, reason: str) -> None:
        if verdict is self._chosen():
            self._gone.tell("No signal to show", reason)
            self.again.setEnabled(self.classifying.model is not None)

    def _classify_again(self) -> None:
        if verdict := self._chosen():
            self.classifying.classify([Path(verdict.path)])

    def _connect_view(self, view: VerdictView) -> None:
        view.reviewed.connect(self.bench.reviewing.keep)
        view.added_to_training.connect(self.bench.reviewing.add_to_training)

    def _ask_options(self) -> None:
        def answer(options: ReadOptions) -> None:
            self.classifying.read_with(options)
            verdicts, chosen = self._batch.verdicts if self._batch else (), self._chosen()
            again = dict.fromkeys(each.path for each in verdicts if each.verdict is None or each is chosen)
            if again:
                self.classifying.classify([Path(path) for path in again])

        if model := self.classifying.model:
            ReadingDialog(self, self.classifying.options, model.card.kind, answer, fixed=True).open()


def _odds(verdict: Verdict) -> str:
    return "" if verdict.probability is None else summaries.probability_text(verdict.probability)
