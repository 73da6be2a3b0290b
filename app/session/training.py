"""The queue of runs, comparisons and checks."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from ...engine.base.errors import NeedsAnswerError
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Dataset
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.run import Request, Run
from ...engine.workflow.comparing import compare
from ...engine.workflow.planning import method_named
from ...engine.workflow.training import examine, train
from ..faults import explain
from ..jobs import Job, Lane
from .session import Session
from .sources import Sources
from .store import Entry

COMPARING = "Comparing"


class Training(QObject):
    started = Signal()
    finished = Signal(object)  # the Entry of a new run or comparison
    failed = Signal(str)

    def __init__(self, session: Session, sources: Sources) -> None:
        super().__init__(session)
        self._session, self._sources = session, sources

    @property
    def queue(self) -> list[Job]:
        return [job for job in self._session.runner.jobs(Lane.TRAINING) if job.title]

    @property
    def ready(self) -> bool:
        return bool(self._session.dataset and self._session.dataset.samples) and not self._sources.busy

    def train(self, request: Request | None = None) -> None:
        """Queue a run on the data as it is now; by default with the session's request."""

        def start() -> None:
            if dataset := self._session.dataset:
                own = request or self._session.request
                title = method_named(own.method, dataset.kind).title
                self._submit(title, lambda monitor: train(dataset, own, monitor=monitor), start)

        self._session.once_saved(start)

    def compare(self, methods: Sequence[str], repeats: int, request: Request | None = None) -> None:
        def start() -> None:
            if dataset := self._session.dataset:
                own = request or self._session.request
                self._submit(
                    f"{COMPARING} {', '.join(methods)}",
                    lambda monitor: compare(dataset, methods, own, repeats=repeats, monitor=monitor),
                    start,
                )

        self._session.once_saved(start)

    def repeat(self, record: Run | Comparison) -> None:
        """The column that it predicted is chosen again first, if another has been since."""
        request, options = record.provenance.request, self._session.contents.options

        def start() -> None:
            if isinstance(record, Run):
                self.train(request)
            else:
                self.compare([each.method for each in record.contenders], len(record.seeds), request)

        then = record.provenance.read_options or options
        if (then.label, then.target) == (options.label, options.target):
            start()
        else:
            self._sources.choose(start, label=then.label, target=then.target)

    def repeat_keeping(self, run: Run, column: str) -> None:
        """With a column that was set aside for nearly repeating the label."""
        options = self._session.contents.options
        keep = ",".join(filter(None, (str(options.settings.get("keep", "")), column)))
        self._sources.read_again(
            options.replace(settings=options.settings | {"keep": keep}), lambda: self.repeat(run)
        )

    def examine(self, entry: Entry, learning_curve: bool = False, permutations: int = 0) -> None:
        """Add a learning curve or a permutation test to a run."""
        session, dataset, run = self._session, self._session.dataset, entry.record

        def compute(monitor: Monitor) -> Run:
            assert isinstance(dataset, Dataset)
            return examine(
                run, dataset, learning_curve=learning_curve, permutations=permutations, monitor=monitor
            )

        if dataset is not None:
            session.runner.submit(
                Lane.TRAINING,
                compute,
                lambda examined: session.keep(entry, examined),
                session.fail,
                title="Learning curve" if learning_curve else "Test against luck",
                key=entry,
                owner=session,
            )

    def cancel_all(self) -> None:
        queue = self.queue
        self._session.runner.cancel_where(lambda job: job in queue)

    def accept(self, record: Run | Comparison) -> None:
        """Keep and show a result, such as one that was edited by hand."""
        entry = self._session.add(record)
        self._session.check_results()
        self.finished.emit(entry)

    def _submit(
        self, title: str, compute: Callable[[Monitor], Run | Comparison], again: Callable[[], None]
    ) -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, NeedsAnswerError):
                self._sources.ask(error, again)
            else:
                self.failed.emit(explain(error))

        self.started.emit()
        self._session.runner.submit(
            Lane.TRAINING, compute, self.accept, failed, title=title, owner=self._session
        )
