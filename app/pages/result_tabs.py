"""The tabs of the Results page, each tied to the session. To add one, list it in `TABS`."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...engine.base.words import counted
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.run import Request, Run
from ...engine.raman.rules.predictor import RulePredictor
from ...engine.reporting import run_tables, summaries
from ...engine.targets.classification import ClassMetrics
from ...engine.targets.regression import Quantity
from ...widgets.convergence import Convergence
from ...widgets.grid import Grid
from ...widgets.kind_view import RunView
from ...widgets.labels import paragraph, say
from ...widgets.layout import card, column
from ...widgets.replay.history import histories_of
from ...widgets.replay.player import Replay
from ...widgets.results.charts import Checks, MethodScores, Probabilities, Synapses, synapse_net
from ...widgets.results.confusion import cell_words
from ...widgets.results.summary import Summary
from ...widgets.wording import in_window_words
from ..session.runs_table import runs_table
from ..session.store import Entry
from ..state import State
from .page import ViewHost, split


class Tab(QWidget):
    """Made when it is first chosen, and drawn only while it shows."""

    title: str

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        column(self.build(), on=self)

    @staticmethod
    def suits(record: Run | Comparison) -> bool:
        return isinstance(record, Run)

    @classmethod
    def title_for(cls, record: Run | Comparison) -> str:
        return cls.title

    def build(self) -> QWidget:
        raise NotImplementedError

    def draw(self, entry: Entry) -> None:
        raise NotImplementedError


class SummaryTab(Tab):
    title = "Summary"

    def build(self) -> QWidget:
        self._run: Run | None = None
        self.summary = Summary()
        self.summary.confusion.cell_chosen.connect(self._open_cell)
        self.summary.predictions.sample_chosen.connect(self._open_point)
        return self.summary

    def draw(self, entry: Entry) -> None:
        self._run = entry.record
        self.summary.show_run(entry.record)

    def _open_cell(self, truth: int, said: int) -> None:
        if (run := self._run) and run.held_out:
            names = run.held_out.in_cell(truth, said)
            why = f"{counted(len(names), run.evaluation.noun)} {cell_words(run.classes, truth, said)}."
            self._open(run, names, why)

    def _open_point(self, name: str) -> None:
        if (run := self._run) and (held := run.held_out) and isinstance(target := run.model.target, Quantity):
            at = held.samples.index(name)
            value, low, high = held.outputs[at].tolist()
            why = f"Predicted {target.text(value, (high - low) / 2)}, for a reference of {target.text(held.truth[at])}."
            self._open(run, [name], f"{why} {in_window_words(held.reasons.get(name, ''))}".strip())

    def _open(self, run: Run, names: Sequence[str], why: str) -> None:
        """An evaluation's samples are among the verdicts, not in the training data."""
        if run.evaluation.design == "outside":
            self.state.verdicts_requested.emit(run, names, why)
        else:
            self.state.samples_requested.emit(names, why)


class MethodsTab(Tab):
    title = "Methods"

    @staticmethod
    def suits(record: Run | Comparison) -> bool:
        return isinstance(record, Comparison)

    def build(self) -> QWidget:
        self.grid, self._validation = Grid("Methods compared", bare=True), paragraph(role="muted")
        self.scores = MethodScores()
        return card(self.grid, self._validation, (self.scores, 1))

    def draw(self, entry: Entry) -> None:
        table = run_tables.comparison_table(entry.record)
        self.grid.show_table(table)
        self.grid.fit_height(8)
        self.scores.show_comparison(entry.record)
        self._validation.setText(entry.record.validation)


def _own_title(run: Run) -> str:
    """Of the view of a model of mixtures, which has no list of features."""
    predictor = run.model.predictor
    if isinstance(predictor, RulePredictor):
        return "Rules" if predictor.rules else "Components"
    return ""


class FeaturesTab(Tab):
    """The kind's own view of a run. A run of another shape, such as rules, has it to itself, under its name."""

    title = "Features"

    @classmethod
    def title_for(cls, record: Run | Comparison) -> str:
        return (isinstance(record, Run) and _own_title(record)) or cls.title

    @staticmethod
    def suits(record: Run | Comparison) -> bool:
        return isinstance(record, Run) and bool(record.evaluation.design != "outside" or record.selected)

    def build(self) -> QWidget:
        state = self.state
        self.host = ViewHost(state, lambda views: views.run, self._connect_view)
        self.grid, self._count = Grid("Chosen features", stretch=0, bare=True), paragraph(role="heading")
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._parameters = paragraph(role="muted")
        self._list = card(self._count, (self.grid, 1), self._parameters)
        return split(state.preferences, "features", card(self.host), self._list, 975)

    def draw(self, entry: Entry) -> None:
        run, dataset = entry.record, self.state.session.dataset
        self._list.setVisible(bool(run.selected) and not _own_title(run))
        self._count.setText(counted(len(run.selected), "leading feature"))
        self.grid.show_table(run_tables.features_table(run))
        say(self._parameters, f"Final model: {summaries.parameters_text(run)}" * bool(run.parameters))
        kind = run.model.card.kind
        usable = dataset is not None and dataset.kind == kind and dataset.samples
        self.host.draw(kind, lambda view: view.show_run(run, dataset if usable else None))

    def _connect_view(self, view: RunView) -> None:
        view.run_edited.connect(self._edited)
        view.training_requested.connect(self._train)

    def _train(self, request: Request) -> None:
        self.state.training.train(request)
        self.state.go("train")

    def _edited(self, run: Run) -> None:
        entry = self.state.session.add(run)
        self.state.session.show(entry)
        self.state.session.check_results()


class ProbabilitiesTab(Tab):
    title = "Probabilities"

    @staticmethod
    def suits(record: Run | Comparison) -> bool:
        return (
            isinstance(record, Run)
            and isinstance(record.figures, ClassMetrics)
            and bool(record.figures.auc and record.held_out)
        )

    def build(self) -> QWidget:
        self.charts = Probabilities()
        return self.charts

    def draw(self, entry: Entry) -> None:
        self.charts.show_run(entry.record)


class SearchTab(Tab):
    title = "Search"

    @staticmethod
    def suits(record: Run | Comparison) -> bool:
        return (
            bool(record.curves) if isinstance(record, Run) else any(each.curves for each in record.contenders)
        )

    def build(self) -> QWidget:
        self.convergence = Convergence()
        return card(self.convergence)

    def draw(self, entry: Entry) -> None:
        record = entry.record
        compared = isinstance(record, Comparison)
        curves = [curve for each in record.contenders for curve in each.curves] if compared else record.curves
        self.convergence.show_curves({curve.name: curve.steps for curve in curves}, overlaid=compared)


class ReplayTab(Tab):
    title = "Replay"
    suits = staticmethod(SearchTab.suits)

    def build(self) -> QWidget:
        self.replay, self._entry = Replay(), None
        return self.replay

    def draw(self, entry: Entry) -> None:
        show = self.replay.follow if entry is self._entry else self.replay.start
        self._entry = entry
        show(histories_of(entry.record))


class SynapsesTab(Tab):
    title = "Synapses"

    @staticmethod
    def suits(record: Run | Comparison) -> bool:
        return isinstance(record, Run) and bool(record.selected) and synapse_net(record) is not None

    def build(self) -> QWidget:
        self.synapses = Synapses()
        return self.synapses

    def draw(self, entry: Entry) -> None:
        self.synapses.show_run(entry.record)


class ChecksTab(Tab):
    title = "Checks"

    @staticmethod
    def suits(record: Run | Comparison) -> bool:
        return (
            isinstance(record, Run)
            and record.held_out is not None
            and not (record.evaluation.design == "outside" or record.evaluation.has("edited_rules"))
        )

    def build(self) -> QWidget:
        self.checks = Checks()
        self.checks.asked.connect(self._ask)
        self.state.runner.changed.connect(self._follow_queue)
        return self.checks

    def draw(self, entry: Entry) -> None:
        obstacle = ""
        if any(job.key is entry for job in self.state.training.queue):
            obstacle = "Working on it. The progress is at the top of the window."
        elif entry.outdated or not self.state.training.ready:
            obstacle = "These checks need the data as it was when this run was trained."
        self.checks.show_run(entry.record, obstacle)

    def _follow_queue(self) -> None:
        if (entry := self.state.session.shown) and self.suits(entry.record):
            self.draw(entry)

    def _ask(self, learning_curve: bool, permutations: int) -> None:
        if entry := self.state.session.shown:
            self.state.training.examine(entry, learning_curve, permutations)


class AllRunsTab(Tab):
    title = "All runs"

    def build(self) -> QWidget:
        self._entries: list[Entry] = []
        self.grid = Grid("All runs", bare=True)
        self.grid.chosen.connect(self._choose)
        return card(paragraph("Select a run to see it in the other tabs.", "muted"), (self.grid, 1))

    def draw(self, entry: Entry) -> None:
        self._entries = self.state.session.runs_and_evaluations[::-1]
        self.grid.show_table(runs_table(self._entries))
        self.grid.select_rows([self._entries.index(entry)])

    def _choose(self) -> None:
        if rows := self.grid.selected_rows():
            self.state.session.show(self._entries[rows[0]])


TABS: list[type[Tab]] = [
    SummaryTab,
    MethodsTab,
    FeaturesTab,
    ProbabilitiesTab,
    SearchTab,
    ReplayTab,
    SynapsesTab,
    ChecksTab,
    AllRunsTab,
]
