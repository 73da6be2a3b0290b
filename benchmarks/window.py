"""Every feature through the window: how long it takes, and how long the event loop ever stalls.

Run `python benchmarks/window.py`, or with `--only TEXT` for the data whose name holds TEXT. It takes the studies
of scaling.py at both sizes, and 10,000 samples of each kind; training has two outer folds. With no display it
draws off screen. A stall is the longest gap between two turns of a 2 ms timer, and its limit is 50 ms. "Own work"
is the GUI thread's CPU time in a gap, which other programs do not inflate.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog
from scaling import SEED, STUDIES, Session, write_tall_table
from study_data import print_header, print_row

from swarmscope.app.pages.result_tabs import SummaryTab
from swarmscope.app.window import Window
from swarmscope.engine import ReadOptions, Request
from swarmscope.widgets.grid import Grid

Action = Callable[[], object]

MANY, RATE, POINTS = 10_000, 173.61, 400
CALM_TURNS = 20
# For each kind with a file for each sample: the suffix, the first line, and the columns around a signal.
FILES = {
    "EEG": ("txt", "", lambda signal: [signal]),
    "Raman": (
        "csv",
        "Raman shift (cm-1),Intensity",
        lambda signal: [400 + 3 * np.arange(POINTS), 500 + signal],
    ),
    "VNA": ("s1p", "# MHz S DB R 50", lambda signal: [100 + np.arange(POINTS), signal / 50 - 9, signal]),
}
START_UP = """
import time
from itertools import pairwise
from PySide6.QtCore import QTimer
from swarmscope.app import cli, window

show = window.Window.show

def show_and_report(self):
    show(self)
    turns, ticker = [], QTimer(self, interval=2)
    def turn():
        turns.append((time.time(), time.thread_time()))
        if "workbench" in self.__dict__:
            stall = [max(b - a for a, b in pairwise(each)) for each in zip(*turns)]
            print(*turns[0], *turns[-1], *stall, flush=True)
            ticker.stop()
            self.close()
    ticker.timeout.connect(turn)
    self.first_painted.connect(lambda: (turn(), ticker.start()))

window.Window.show = show_and_report
cli.main([])
"""


def time_start_up() -> None:
    times = []
    for _ in range(3):
        began = time.time()
        output = subprocess.run(
            [sys.executable, "-c", START_UP], capture_output=True, text=True, check=True
        ).stdout
        times.append(np.array(output.split(), dtype=float) - (began, 0, began, 0, 0, 0))
    shown, ready, stall, own = map(statistics.median, np.array(times).T[[0, 2, 4, 5]])
    print_row("start-up", "the window is painted", f"{shown:.2f}", "", "")
    print_row("", "the pages are ready", f"{ready:.2f}", f"{1000 * stall:.0f}", f"{1000 * own:.0f}")


def write_files(kind: str, count: int, folder: Path) -> Path:
    """Three classes of noisy waves."""
    (suffix, header, columns), rng = FILES[kind], np.random.default_rng(SEED)
    for number in range(count):
        path = folder / "abc"[number % 3] / f"{number:05}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        hertz = 6 + 2 * (number % 3) + rng.normal()
        signal = 40 * np.sin(2 * np.pi * hertz * np.arange(POINTS) / RATE) + rng.normal(0, 20, POINTS)
        separator = "," if suffix == "csv" else " "
        np.savetxt(path, np.transpose(columns(signal)), "%.5g", separator, header=header, comments="")
    return folder


def cases() -> Iterator[tuple[str, str, Callable[[Path], Path]]]:
    """Each name, its method, and what writes its files into a folder."""
    for study in STUDIES:
        for size in (study.usual, 10 * study.usual):
            write = partial(lambda *arguments: Session(*arguments).source, study, size)
            yield f"{study.name}, {size:,} {study.grows}", study.method, write
    yield f"{MANY:,} table rows", "auto", lambda folder: write_tall_table(folder / "data", MANY)
    for kind in FILES:
        yield f"{MANY:,} {kind} files", "auto", partial(write_files, kind, MANY)


class Driver:
    def __init__(self) -> None:
        self.window = Window()
        self.window.resize(1366, 700)
        self.window.show()
        self.bench = self.window.workbench
        self.bench.begin([])
        self.watch(lambda: None)

    def watch(self, action: Action, until: Action | None = None) -> np.ndarray:
        """Act, and go on until all is done. Returns the seconds, the longest stall, and the most own work in one."""
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        turns, calm = [(time.perf_counter(), time.thread_time())], [0]

        def turn() -> None:
            turns.append((time.perf_counter(), time.thread_time()))
            calm[0] = calm[0] + 1 if self.bench.runner.idle else 0
            if until() if until else calm[0] > CALM_TURNS:
                loop.quit()

        timer.timeout.connect(turn)
        timer.start()
        QTimer.singleShot(0, action)
        loop.exec()
        timer.stop()
        waited = 0 if until else CALM_TURNS * timer.interval() / 1000
        return np.array([turns[-1][0] - turns[0][0] - waited, *np.diff(turns, axis=0).max(axis=0)])

    def command(self, name: str) -> Action:
        return self.window.commands[name].trigger

    def saving(self, name: str, path: Path) -> Action:
        def save() -> None:
            QFileDialog.getSaveFileName = lambda *_: (str(path), "")  # pyright: ignore[reportAttributeAccessIssue]
            self.command(name)()

        return save

    def open(self, source: Path) -> None:
        plain = any(source.glob("*/*.txt"))
        self.bench.sources.open([source], ReadOptions(rate=RATE if plain else None))

    def steps(self, source: Path, method: str, out: Path) -> Iterator[tuple[str, list[Action]]]:
        """Each is asked for once the one before it is done. Of several actions, the worst is reported."""
        bench, command = self.bench, self.command
        session, samples, results = bench.session, bench.data_page.samples, bench.results_page
        yield "open and draw", [partial(self.open, source)]
        yield "next sample", stepping(samples.grid)
        yield "filter, select all", [
            partial(samples.filter.setText, "1"), samples.filter.clear, samples.grid.selectAll
        ]  # fmt: skip
        names = [sample.name for sample in session.dataset.samples]
        yield "label all, undo", [lambda: session.edit("Label", names, label="x"), session.undo]
        session.set_request(Request(method=method, settings={} if method == "rules" else {"outer_folds": 2}))
        yield f"train {method}", [command("train")]
        tabs = [at for at in range(results.tabs.count()) if results.tabs.isTabVisible(at)]
        for at in (*tabs[1:], tabs[0]):
            yield f"{results.tabs.tabText(at)} tab", [partial(results.tabs.setCurrentIndex, at)]
        if session.shown_run.held_out:
            confusion = results.open_tab(SummaryTab).summary.confusion
            yield "confusion cell", [partial(confusion.cell_chosen.emit, 0, 0)]
        yield "report", [self.saving("report", out / "report.pdf")]
        new = source / "new" if method == "rules" else source
        yield "classify", [command("go_classify"), lambda: bench.opening.dropped([new])]
        yield "next verdict", stepping(bench.classify_page.grid)
        yield "export verdicts", [self.saving("export_verdicts", out / "verdicts.csv")]
        yield "report on verdicts", [self.saving("report_verdicts", out / "verdicts.pdf")]
        yield "save project", [self.saving("save_as", out / "study.swarm")]
        yield "close project", [command("close_project")]
        yield "reopen project", [lambda: bench.opening.open([out / "study.swarm"])]
        yield "its results, verdicts", [command("go_results"), command("go_classify")]

    def time_steps(self, name: str, source: Path, method: str, out: Path) -> None:
        for step, actions in self.steps(source, method, out):
            seconds, stall, own = np.max([self.watch(action) for action in actions], axis=0)
            print_row(name, step, f"{seconds:.2f}", f"{1000 * stall:.0f}", f"{1000 * own:.0f}")
            name = ""
            if problems := [
                each for each in self.window.messages.notices if each.property("role") == "problem"
            ]:
                raise SystemExit(problems[0].text.text())
        self.watch(self.command("close_project"))

    def time_cancelling(self, folder: Path) -> None:
        """Until every thread has stopped; the limit is 0.5 s."""
        bench = self.bench
        self.watch(partial(self.open, write_files("EEG", 300, folder)))
        for method, share in (("auto", 0.02), ("auto", 0.3), ("bgsa", 0.5), ("tpm", 0.2)):
            bench.session.set_request(Request(method=method))
            self.watch(self.command("train"), partial(self._has_reached, share))
            seconds, stall, own = self.watch(self.command("cancel"), lambda: bench.runner.idle)
            figures = f"{seconds:.2f}", f"{1000 * stall:.0f}", f"{1000 * own:.0f}"
            print_row("cancelling", f"{method} at {share:.0%}", *figures)

    def _has_reached(self, share: float) -> bool:
        return self.bench.runner.idle or any(job.fraction >= share for job in self.bench.training.queue)


def stepping(grid: Grid) -> list[Action]:
    count = grid.model().rowCount()
    return [partial(grid.selectRow, at) for at in (1 % count, 2 % count, count // 2, count - 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help='such as "VNA", "10,000" or "start-up"')
    only = parser.parse_args().only.casefold()
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SWARMSCOPE_HOME"] = scratch
        print_header("data", "step", "seconds", "stall, ms", "own work, ms")
        if only in "start-up":
            time_start_up()
        app = QApplication([])
        driver = Driver()
        for name, method, write in cases():
            if only in name.casefold():
                with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as out:
                    driver.time_steps(name, write(Path(data)), method, Path(out))
        if only in "cancelling":
            driver.time_cancelling(Path(scratch, "few"))
        driver.window.close()
        app.quit()


if __name__ == "__main__":
    main()
