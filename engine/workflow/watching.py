"""Giving files their verdicts as an instrument finishes writing them, and keeping a log of that."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..base.errors import CancelledError, InputError
from ..base.monitor import Monitor
from ..base.throttle import Throttle
from ..base.words import counted, listed
from ..data.dataset import ReadOptions
from ..evaluation.batch import Batch
from ..pipeline.model import Model, Target
from ..pipeline.verdict import CANNOT_JUDGE, Verdict
from ..reporting.summaries import verdicts_table
from ..reporting.verdict_log import Row, VerdictLog
from ..store.guard import Output, check_outputs
from ..store.records import stored_hash
from ..targets.regression import Quantity, QuantityVerdict
from .classifying import Judged, classify, with_file_names
from .folder_watch import FolderWatch
from .provenance import versions
from .sources import Paths, as_paths
from .watch_history import SUPERSEDED, Contents, History, judge_of, number_in

_MAX_POLL_SECONDS = 1.0


class Problem(NamedTuple):
    """Something that a watch keeps trying again."""

    code: str  # "folder", "locked", "log" or "report"
    text: str


@dataclass(frozen=True)
class Arrival:
    """The verdicts on one finished file or scan that were not in the log yet."""

    judged: Judged  # with only those verdicts
    rows: tuple[Row, ...]  # what the log says of each
    superseded: tuple[Row, ...]  # the earlier rows on a shorter state of the same file

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.judged.verdicts

    def as_dicts(self) -> list[dict[str, Any]]:
        """Each verdict's JSON form, with the log's facts. The first lists what is superseded."""
        earlier = [
            {key: row[key] for key in ("time", "sample", "verdict", "sha256")} for row in self.superseded
        ]
        return [
            verdict.as_dict()
            | {key: row[key] for key in ("time", "status", "model", "sha256")}
            | {"supersedes": [] if place else earlier}
            for place, (verdict, row) in enumerate(zip(self.verdicts, self.rows, strict=True))
        ]


class Watch:
    """Classify the files that appear in folders, each once, and add the verdicts to a log.

    Parameters
    ----------
    model, options, jobs
        As for `classify`.
    folders
        One folder or several.
    log
        A CSV, TSV or xlsx file. It is only ever added to, and what it already holds is not judged again.
    report
        A PDF or HTML file that is kept up to date with this model's verdicts.
    model_name
        What the log calls the model, beside its fingerprint.
    ignore
        Says which other files in the folders are not data.

    Examples
    --------
    >>> with Watch(model, "inbox", log="log.csv") as watch:
    ...     while True:
    ...         for arrival in watch.poll():
    ...             print(arrival.as_dicts())
    ...         time.sleep(0 if watch.backlog else 0.5)
    """

    def __init__(
        self,
        model: Model,
        folders: Paths,
        options: ReadOptions | None = None,
        *,
        log: str | Path | None = None,
        report: str | Path | None = None,
        model_name: str = "",
        jobs: int | None = None,
        quiet_seconds: float = 2.0,
        clock: Callable[[], float] = time.monotonic,
        ignore: Callable[[Path], bool] = lambda _: False,
    ) -> None:
        self._model, self._options, self._jobs, self._clock = model, options or ReadOptions(), jobs, clock
        self._report = Path(report).resolve() if report else None
        self._check_outputs(log)
        self._log = VerdictLog(log, clock) if log else None
        self._ignore = ignore
        self._folders = [
            FolderWatch(folder.resolve(), model.card.kind, quiet_seconds, clock, self._is_output)
            for folder in as_paths(folders)
        ]
        self._judge = {
            "model": f"{model_name or model.card.method} #{stored_hash(model)[:12]}",
            "options": _options_text(self._options),
        }
        self._history = History(self._log.earlier if self._log else ())
        self._queue: deque[tuple[FolderWatch, Path]] = deque()
        self._locked: set[Path] = set()
        self._failures: dict[str, str] = {}
        self._notes: dict[str, None] = {}
        self._verdicts: dict[int, Verdict] = {}  # for the report, by the id of their rows
        self._report_throttle, self._report_is_stale = Throttle(clock), bool(self._history.standing)
        self.all_readable = True

    @property
    def backlog(self) -> int:
        """How many files are ready. While there are some, `poll` can be called without a pause."""
        return len(self._queue)

    @property
    def problems(self) -> list[Problem]:
        problems = [
            Problem("folder", f"{each.folder} cannot be read now. {each.problem}")
            for each in self._folders
            if each.problem
        ]
        if names := sorted(path.name for path in self._locked):
            problems.append(Problem("locked", f"Waiting for what cannot be opened yet: {listed(names, 3)}."))
        return problems + [Problem(code, text) for code, text in self._failures.items()]

    def poll(self, monitor: Monitor | None = None) -> list[Arrival]:
        """Work for a second or so. If it is cancelled, it returns what it has logged until then."""
        monitor, arrivals = monitor or Monitor(), []
        if not self._queue:
            self._queue.extend((folder, path) for folder in self._folders for path in folder.poll())
            self._locked &= {path for _, path in self._queue}
        deadline = self._clock() + _MAX_POLL_SECONDS
        try:
            while self._queue and self._clock() < deadline:
                monitor.check()
                folder, path = self._queue[0]
                self._locked.discard(path)
                try:
                    if arrival := self._take(folder, path, monitor):
                        arrivals.append(arrival)
                except OSError:
                    self._locked.add(path)
                    folder.retry(path)
                self._queue.popleft()
        except CancelledError:
            pass
        finally:
            self._write(now=False)
        return arrivals

    def close(self) -> None:
        """Bring the log and the report up to date. What could not be written is in `problems`."""
        self._write(now=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def batch(self) -> Batch:
        """This model's verdicts that are not superseded, those from before a restart included."""
        own = [row for row in self._history.standing.values() if judge_of(row) == judge_of(self._judge)]
        verdicts = with_file_names(
            [self._verdicts.get(id(row)) or _verdict_of(row, self._model.target) for row in own]
        )
        names = [timed_name(each.sample, row) for each, row in zip(verdicts, own, strict=True)]
        return Batch(
            card=self._model.card,
            classes=self._model.classes,
            verdicts=tuple(each.replace(sample=name) for each, name in zip(verdicts, names, strict=True)),
            given=datetime.now(UTC).isoformat(timespec="seconds"),
            notes=tuple(self._notes),
            file_hashes={timed_name(Path(row["path"]).name, row): row["sha256"] for row in own},
            versions=versions(),
        )

    def _check_outputs(self, log: str | Path | None) -> None:
        if self._report:
            from ..reporting.report import check_report_name

            check_report_name(self._report)
        outputs = [Output(Path(log), "log")] if log else []
        check_outputs([*outputs, Output(self._report)] if self._report else outputs)

    def _is_output(self, path: Path) -> bool:
        return path == self._report or bool(self._log and self._log.owns(path)) or self._ignore(path)

    def _take(self, folder: FolderWatch, path: Path, monitor: Monitor) -> Arrival | None:
        """Each is judged alone, so that no verdict depends on what else came at that moment."""
        holds_log = self._log is not None and path in self._log.path.parents
        sources = sorted(folder.files(path)) if holds_log else path
        whole = Contents.read(folder.files(path))
        if self._history.knows(str(path), whole.sha256, self._judge):
            return None
        judged = classify(self._model, sources, self._options, jobs=self._jobs, monitor=monitor)
        if judged.dataset.unreadable:  # it may have been locked just then; if it still is, this raises
            whole = Contents.read(folder.files(path))
            judged = classify(self._model, sources, self._options, jobs=self._jobs, monitor=monitor)
        table, now = verdicts_table(judged.verdicts), _now()
        cells = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        by_file: dict[str, list[int]] = {}
        for place, verdict in enumerate(judged.verdicts):
            if not self._is_output(Path(verdict.path)):
                by_file.setdefault(verdict.path, []).append(place)
        superseded: list[Row] = []
        news: dict[int, Row] = {}
        for file, places in by_file.items():
            own = {each for at in places if (sample := judged.samples[at]) for each in sample.files}
            own = own or {Path(file)} & set(whole.files)
            contents = Contents.read(own) if own and file != str(path) else whole
            facts = {"status": "", **self._judge, "parts": contents.parts, "sha256": contents.sha256}
            rows = [{"time": now, **cells[at], **facts} for at in places]
            earlier, fresh = self._history.changes(rows, contents)
            superseded += earlier
            place_of = dict(zip(map(id, rows), places, strict=True))
            news |= {place_of[id(row)]: row for row in fresh}
        if folder.has_changed(path) or not (news or superseded):
            return None  # if it changed meanwhile, the hash may not be of what was judged
        return self._record(judged, dict(sorted(news.items())), superseded, now)

    def _record(self, judged: Judged, news: dict[int, Row], superseded: Sequence[Row], now: str) -> Arrival:
        rows = [*(_superseding(row, now) for row in superseded), *news.values()]
        self._history.add(rows)
        if self._log:
            self._log.add(rows)
        if self._report:
            self._verdicts |= {id(row): judged.verdicts[at] for at, row in news.items()}
        self._notes |= dict.fromkeys(judged.batch.notes)
        self._report_is_stale = True
        self.all_readable &= not judged.dataset.unreadable
        batch = judged.batch.replace(verdicts=tuple(judged.verdicts[at] for at in news))
        fresh = Judged(batch, tuple(judged.samples[at] for at in news), judged.dataset)
        return Arrival(fresh, tuple(news.values()), tuple(superseded))

    def _write(self, now: bool) -> None:
        if self._log:
            try:
                self._log.flush(now)
                self._failures.pop("log", None)
            except InputError as error:
                waiting = counted(len(self._log.waiting), "row") if now else "New verdicts"
                when = "when this watch is started again" if now else "once it can be written"
                self._failures["log"] = f"{error} {waiting} will be added {when}."
        if self._report and self._report_is_stale and (now or self._report_throttle.due):
            from ..reporting.report import write_report

            try:
                with self._report_throttle.timing():
                    write_report(self.batch(), self._report)
                self._report_is_stale = False
                self._failures.pop("report", None)
            except InputError as error:
                self._failures["report"] = str(error)


def timed_name(name: str, row: Row) -> str:
    """Only the time tells apart the verdicts on a name that is used again."""
    return f"{name} ({row['time'][:19].replace('T', ' ')})"


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def _options_text(options: ReadOptions) -> str:
    given = options.model_dump(exclude={"settings"}, exclude_defaults=True) | options.settings
    return " ".join(f"{key}={value}" for key, value in sorted(given.items()))


def _superseding(earlier: Row, now: str) -> Row:
    """The log is only added to, so a row of its own withdraws an earlier one."""
    reason = f"The file grew after the verdict {earlier['verdict']} of {earlier['time']}."
    same = {key: earlier.get(key) for key in ("path", "sample", "model", "options", "sha256")}
    return {"time": now, **same, "reason": reason, "status": SUPERSEDED}


def _verdict_of(row: Row, target: Target) -> Verdict:
    fields = {
        "path": row["path"],
        "sample": str(row["sample"]),
        "verdict": None if row["verdict"] == CANNOT_JUDGE else str(row["verdict"]),
        "probability": number_in(row, "probability"),
        "reason": row.get("reason") or None,
        "warnings": (row["warnings"],) if row.get("warnings") else (),
    }
    if not isinstance(target, Quantity):
        return Verdict(**fields)
    value, low, high = (number_in(row, title) for title in ("value", "95% from", "95% to"))
    return QuantityVerdict(
        **fields,
        value=value,
        interval=None if low is None or high is None else (low, high),
        outside_range=value is not None and not target.low <= value <= target.high,
    )
