"""The Classify step: drop files, and see a verdict, a probability and the evidence for each."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...engine.base.stored import fingerprint
from ...engine.base.words import counted, listed
from ...engine.data.dataset import ReadOptions
from ...engine.evaluation.batch import Batch
from ...engine.evaluation.run import Run
from ...engine.kind import kind_named
from ...engine.pipeline.verdict import CANNOT_JUDGE, GroupVerdict, Verdict
from ...engine.reporting import summaries
from ...engine.targets.regression import Quantity, QuantityVerdict
from ...widgets.controls import Chooser, button
from ...widgets.dialogs import ReadingDialog
from ...widgets.grid import Grid
from ...widgets.kind_view import VerdictView
from ...widgets.labels import Line, label, paragraph, plain_tip, say, set_role
from ...widgets.layout import card, column, panel, row
from ...widgets.notices import EmptyState, Notice
from ...widgets.prevalence import Prevalence
from ...widgets.range_scale import RangeScale
from ...widgets.theme import series_colour
from ...widgets.verdict_list import VerdictList, interval_text, tally, truth_text
from ...widgets.wording import CLASSIFYING_MENU, in_window_words
from ..actions import Actions
from ..session.scoring import scores, verdicts_named
from ..session.store import Entry
from ..session.verdict_list import GREW
from ..state import State
from .page import Page, ViewHost, split

# More than this is a table, which the kind's own view shows.
_MAX_REMARKS = 4
_MAX_NOTES = 3
_GROUP_ROWS = 5
_LONGEST_LARGE_VERDICT = 22


class ClassifyPage(Page):
    def __init__(self, state: State, commands: Actions) -> None:
        super().__init__(state, commands)
        self.classifying = state.classifying
        self._batch: Batch | None = None
        self._entry: Entry | None = None  # that the batch came from
        self._wanted: Verdict | None = None
        self._groups: Sequence[GroupVerdict] = ()
        self._only: tuple[Entry, set[tuple[str, str]]] | None = (
            None  # the paths and names that a list is narrowed to
        )
        self.host = ViewHost(state, lambda views: views.verdict, self._connect_view)
        self._build()
        self.commands.bind(classify_options=self._ask_options, new_list=lambda: self.classifying.show(None))
        self.redraw_on(self.classifying.changed, self.session.records_changed)
        self.session.replaced.connect(lambda: self._list(None))
        self.classifying.judged.connect(self._select)
        self.classifying.model_opened.connect(self._show_soon)
        state.theme_changed.connect(self._show_soon)

    def show_only(self, run: Run, names: Sequence[str] | None, why: str) -> None:
        """The verdicts behind an evaluation: those on these samples, or all."""
        entry = next((each for each in reversed(self.classifying.batches) if scores(run, each.record)), None)
        if entry is None:
            self.state.told.emit("The verdicts of this evaluation are no longer in the project.", "info")
            return
        self.classifying.show(entry)
        named = verdicts_named(run, entry.record, names or ())
        self._narrow((entry, {(each.path, each.sample) for each in named}) if named else None, why)
        self.state.go("classify")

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
        self.prevalence.show_target(state.prevalence_target, state.prevalence)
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
        self._draw_score()
        notes = [state.not_scored] * bool(state.not_scored) + list(batch.notes[:_MAX_NOTES] if batch else ())
        if batch and (model is None or fingerprint(batch.card) != fingerprint(model.card)):
            notes.insert(0, f"These verdicts are from another model. {batch.card.headline}")
        say(self._notes, in_window_words(" ".join(notes), CLASSIFYING_MENU))

    def _draw_score(self) -> None:
        def show() -> None:
            if entry:
                self.session.show(entry)
                self.state.go("results")

        entry = self.classifying.evaluation
        text = f"Scored on {entry.subject}. {in_window_words(entry.record.headline)}" if entry else ""
        self.score.tell(text, "info", "See the results", show)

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
            self.state.told.emit("The log is started with the first verdict.", "info")

    def _build(self) -> None:
        commands = self.commands
        go = button("Go to Train", lambda: self.state.go("train"), role="primary")
        text = "Train one, or open one that was saved earlier."
        self._empty = EmptyState("classify", "No model yet", text, go, commands.button("open_model"))
        self.model, self.about = (
            Chooser("Model", 34, "The model that gives the verdicts."),
            Line(role="muted"),
        )
        self.model.on_choice(self.classifying.use)
        self.lists = Chooser("List of verdicts", 26, "Show an earlier list of verdicts, or start a new one.")
        self.lists.on_choice(self.classifying.show)
        self.prevalence = Prevalence()
        self.prevalence.chosen.connect(self.classifying.set_prevalence)
        self.watching = Notice()
        self._open_log = button("Open log", self._show_log)
        self._choose_log = commands.button("choose_log", "Choose log…")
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
        self.grid, self._tally = VerdictList(), paragraph(role="muted")
        self.score, self.narrowed, self.scale = Notice(), Notice(), RangeScale()
        self.grid.chosen.connect(self._show_soon)
        self.by_group, self._by_group_title = Grid("Verdicts by group", stretch=0), label(role="heading")
        self.by_group.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.by_group.chosen.connect(self._go_to_group)
        export = commands.button("export_group_verdicts", "Export…", "flat")
        export.setAccessibleName("Export the verdicts by group")
        self._by_group = panel(row(self._by_group_title, None, export), self.by_group, gap=2)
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
        right = card(head, self.remarks, self.scale, self.warnings, (self._evidence, 1))
        self._judged = split(
            self.state.preferences,
            "classify",
            panel(self._by_group, self.narrowed, (self.grid, 1), self._tally, self._notes, tools),
            right,
            460,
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
        column(top, self.prevalence, self.watching, self.score, (self._body, 1), on=self._loaded)

    def _select(self, verdict: Verdict) -> None:
        self._wanted = verdict
        self._narrow(None)

    def _narrow(self, only: tuple[Entry, set[tuple[str, str]]] | None, why: str = "") -> None:
        if only or self._only:
            self._only, self._batch, self._entry = only, None, None
            self.narrowed.tell(why if only else "", "info", "Show all", lambda: self._narrow(None))
            self.mark_stale()

    def _list(self, batch: Batch | None) -> None:
        if self._only and self._only[0] is not self.classifying.shown:
            self._narrow(None)
        # A review changes the list, and must leave the user on the recording that is being reviewed.
        kept = self.grid.selected_rows() if self._entry is self.classifying.shown else []
        self._batch, self._entry, chosen, self._wanted = batch, self.classifying.shown, self._wanted, None
        verdicts: Sequence[Verdict] = batch.verdicts if batch else ()
        if self._only:
            verdicts = [each for each in verdicts if (each.path, each.sample) in self._only[1]]
        classes = batch.classes if batch else ()
        self.grid.show_verdicts(verdicts, classes)
        wanted = next((at for at, each in enumerate(verdicts) if each is chosen), kept[0] if kept else 0)
        self.grid.select_rows([min(wanted, len(verdicts) - 1)] * bool(verdicts))
        self._tally.setText(tally([each for each in verdicts if GREW not in each.warnings], classes))
        self._list_groups(batch)
        self._show_soon()

    def _list_groups(self, batch: Batch | None) -> None:
        self._groups = batch.by_group if batch else ()
        self._by_group.setVisible(bool(self._groups))
        if batch and self._groups:
            self._by_group_title.setText(f"One verdict for each {kind_named(batch.card.kind).group_noun}")
            groups, colour = self._groups, {name: series_colour(at) for at, name in enumerate(batch.classes)}
            self.by_group.show_table(
                summaries.group_verdicts_table(batch),
                lambda at, place: colour.get(groups[at].verdict or "") if place == 1 else None,
            )
            self.by_group.fit_height(_GROUP_ROWS)

    def _go_to_group(self) -> None:
        """To its first sample."""
        if rows := self.by_group.selected_rows():
            group = self._groups[rows[0]]
            own = (
                at
                for at, each in enumerate(self.grid.verdicts)
                if (its := each.of_group) and its.group == group.group
            )
            if (first := next(own, None)) is not None:
                self.grid.select_rows([first])
                self._show_soon()

    def _show_soon(self) -> None:
        self.state.runner.soon(self._show_verdict)

    def _show_verdict(self) -> None:
        shown = self.classifying.shown
        # With a newer list about to be drawn, this one would take the latest answer back.
        if (
            (verdict := self.grid.chosen_verdict()) is None
            or shown is None
            or shown.record is not self._batch
        ):
            return
        self.grid.scrollTo(self.grid.currentIndex())  # now that the text under the list has its height
        self.verdict.setText(verdict.verdict or CANNOT_JUDGE.capitalize())
        set_role(self.verdict, "display" if len(self.verdict.text()) <= _LONGEST_LARGE_VERDICT else "title")
        self.probability.setText(", ".join(filter(None, (_certainty(verdict), verdict.review_state))))
        self._draw_scale(verdict, shown.record)
        self.sample.setText(verdict.sample)
        evidence, brief = self.classifying.evidence(verdict), len(verdict.cells()) <= _MAX_REMARKS
        told = isinstance(verdict, QuantityVerdict) or (evidence and not brief)
        remarks = verdict.reason or "" if told else summaries.remarks(verdict)
        if verdict.review_state:
            remarks = f"The model said: {summaries.model_text(verdict)}. {remarks}".strip()
        if verdict.truth is not None:
            word = "reference" if isinstance(verdict, QuantityVerdict) else "true class"
            remarks = f"{remarks} Its {word} is {truth_text(verdict)}.".strip()
        if len(verdict.probabilities) > 2:
            remarks = f"{remarks} {_other_classes(verdict)}".strip()
        if (group := verdict.of_group) and group.samples > 1:
            remarks = f"{remarks} Group {group.group} as a whole: {group.verdict or CANNOT_JUDGE}.".strip()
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

    def _draw_scale(self, verdict: Verdict, batch: Batch) -> None:
        self.scale.hide()
        if isinstance(verdict, QuantityVerdict) and verdict.value is not None:
            card = fingerprint(batch.card)
            target = next(
                (each.target for each in self.classifying.models if fingerprint(each.card) == card), None
            )
            if isinstance(target, Quantity):
                self.scale.show_verdict(verdict, target)
                self.scale.show()

    def _no_signal(self, verdict: Verdict, reason: str) -> None:
        if verdict is self.grid.chosen_verdict():
            self._gone.tell("No signal to show", reason)
            self.again.setEnabled(self.classifying.model is not None)

    def _classify_again(self) -> None:
        if verdict := self.grid.chosen_verdict():
            self.classifying.classify([Path(verdict.path)])

    def _connect_view(self, view: VerdictView) -> None:
        view.reviewed.connect(self.state.reviewing.keep)
        view.added_to_training.connect(self.state.reviewing.add_to_training)

    def _ask_options(self) -> None:
        def answer(options: ReadOptions) -> None:
            self.classifying.read_with(options)
            verdicts, chosen = self._batch.verdicts if self._batch else (), self.grid.chosen_verdict()
            again = dict.fromkeys(each.path for each in verdicts if each.verdict is None or each is chosen)
            if again:
                self.classifying.classify([Path(path) for path in again])

        if model := self.classifying.model:
            ReadingDialog(self, self.classifying.options, model.card.kind, answer, fixed=True).open()


def _certainty(verdict: Verdict) -> str:
    if isinstance(verdict, QuantityVerdict):
        return f"95% interval {interval_text(verdict)}" if verdict.interval else ""
    return (
        "" if verdict.probability is None else f"{summaries.probability_text(verdict.probability)} probable"
    )


def _other_classes(verdict: Verdict) -> str:
    others = sorted(
        verdict.probabilities.keys() - {verdict.verdict},
        key=lambda name: (-verdict.probabilities[name], name),
    )
    shares = [f"{name} {summaries.probability_text(verdict.probabilities[name])}" for name in others]
    return f"Otherwise {listed(shares, 5)}."
