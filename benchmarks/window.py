"""How soon the window shows, how long its event loop ever stalls, and how quickly it cancels and closes.

    python benchmarks/window.py

It makes its own simulated data. With no display it draws off screen. A stall is the longest gap between two turns
of a 2 ms timer. "Own work" is the GUI thread's CPU time in a gap, which other programs do not inflate.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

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


def report(what: str, wall: float, own: float | None, limit: str) -> None:
    print(
        f"| {what} | {1000 * wall:.0f} | {'' if own is None else f'{1000 * own:.0f}'} | {limit} |", flush=True
    )


def time_start_up() -> None:
    times = []
    for _ in range(3):
        began = time.time()
        output = subprocess.run(
            [sys.executable, "-c", START_UP], capture_output=True, text=True, check=True
        ).stdout
        times.append(np.array(output.split(), dtype=float) - (began, 0, began, 0, 0, 0))
    shown, shown_own, ready, ready_own, stall, stall_own = map(statistics.median, zip(*times, strict=True))
    report("Start: the window is painted", shown, shown_own, "1000")
    report("Start: the engine is imported", ready, ready_own, "")
    report("Start: longest stall meanwhile", stall, stall_own, "")


def write_recordings(folder: Path, count: int, length: int) -> Path:
    rng, time_axis = np.random.default_rng(0), np.arange(length) / 173.61
    for number in range(count):
        path = folder / "abc"[number % 3] / f"{number:05}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        wave = 20 * np.sin(2 * np.pi * (6 + 2 * (number % 3) + rng.normal()) * time_axis) + rng.normal(
            0, 30, length
        )
        path.write_text("\n".join(map(str, wave.astype(int).tolist())))
    return folder


class Driver:
    def __init__(self) -> None:
        from swarmscope.app.window import Window

        self.window = Window()
        self.window.resize(1366, 700)
        self.window.show()
        self.bench = self.window.workbench
        self.bench.begin([])
        self.watch(lambda: None)

    def watch(
        self, action: Callable[[], object], until: Callable[[], object] | None = None
    ) -> tuple[float, float]:
        """Act, and go on until all is done. Returns the longest stall, and the most own work in one."""
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        turns, calm = [(time.perf_counter(), time.thread_time())], [0]

        def turn() -> None:
            turns.append((time.perf_counter(), time.thread_time()))
            calm[0] = calm[0] + 1 if self.bench.runner.idle else 0
            if until() if until else calm[0] > 20:
                loop.quit()

        timer.timeout.connect(turn)
        timer.start()
        QTimer.singleShot(0, action)
        loop.exec()
        timer.stop()
        wall, own = np.diff(turns, axis=0).max(axis=0)
        return wall, own

    def stall(self, what: str, action: Callable[[], object]) -> None:
        report(f"Stall: {what}", *self.watch(action), "50")

    def start_run(self, method: str, until_fraction: float) -> None:
        session, queue = self.bench.session, lambda: self.bench.training.queue
        session.set_request(session.request.replace(method=method))
        self.watch(
            self.window.commands["train"].trigger, lambda: queue() and queue()[0].fraction >= until_fraction
        )

    def open(self, folder: Path) -> None:
        from swarmscope.engine import ReadOptions

        self.bench.sources.open([folder], ReadOptions(rate=173.61))


def time_runs(driver: Driver, folder: Path) -> None:
    bench, commands = driver.bench, driver.window.commands
    driver.watch(lambda: driver.open(write_recordings(folder, 300, 4097)))
    for method in ("auto", "bgsa", "tpm"):
        bench.session.set_request(bench.session.request.replace(method=method))
        driver.stall(f"a run of {method} on 300 recordings, to its results", commands["train"].trigger)
    slowest = 0.0
    for method, fraction in (("auto", 0.02), ("auto", 0.3), ("bgsa", 0.5), ("tpm", 0.2)):
        driver.start_run(method, fraction)
        began = time.perf_counter()
        driver.watch(commands["cancel"].trigger, lambda: bench.runner.idle)
        slowest = max(slowest, time.perf_counter() - began)
    report("Cancel, until every thread has stopped (slowest of 4)", slowest, None, "500")


def time_many_samples(driver: Driver, folder: Path) -> None:
    bench, samples = driver.bench, driver.bench.data_page.samples
    write_recordings(folder, 10_000, 400)
    driver.stall("opening 10,000 files", lambda: driver.open(folder))
    names = [sample.name for sample in bench.session.dataset.samples]
    driver.stall("filtering them", lambda: samples.filter.setText("a/"))
    driver.stall("clearing the filter", samples.filter.clear)
    driver.stall("selecting them all", samples.grid.selectAll)
    driver.stall("labelling them all", lambda: bench.session.edit("Label", names, label="x"))
    driver.stall("undoing that", bench.session.undo)


def main() -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SWARMSCOPE_HOME"] = scratch
        print("| What | ms | Own work (ms) | Limit (ms) |\n|---|---|---|---|")
        time_start_up()
        app = QApplication([])
        driver = Driver()
        time_runs(driver, Path(scratch, "few"))
        time_many_samples(driver, Path(scratch, "many"))
        driver.start_run("bgsa", 0.02)
        began = time.perf_counter()
        driver.window.close()
        report("Closing in the middle of a run", time.perf_counter() - began, None, "")
        app.quit()


if __name__ == "__main__":
    main()
