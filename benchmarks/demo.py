"""How long each demo card takes to its results, and the presenter's frame rate and memory in each round.

    python benchmarks/demo.py               the six cards, then two rounds at ten times the pace
    python benchmarks/demo.py --minutes 30  only the presenter, at its real pace

With no display it draws off screen, at 1920x1080. Frames are counted as they are painted. "Own work" is the CPU time
of painting a frame, which other programs do not inflate. A card's seconds include its pauses for reading.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QApplication

from swarmscope.app.demo.presenter import Presenter
from swarmscope.app.jobs import JobRunner
from swarmscope.app.upkeep import Upkeep
from swarmscope.app.window import Window
from swarmscope.widgets.appearance import apply_theme

QUICK_PACE, QUICK_ROUNDS = 10, 2


def wait_until(condition: Callable[[], object], seconds: float = 120) -> None:
    loop, timer, end = QEventLoop(), QTimer(interval=20), time.monotonic() + seconds
    timer.timeout.connect(lambda: (condition() or time.monotonic() > end) and loop.quit())
    timer.start()
    loop.exec()


def megabytes() -> float:
    """In use now, where the system says so as Linux does."""
    status = Path("/proc/self/statm")
    return (
        int(status.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20 if status.exists() else np.nan
    )


def time_cards() -> None:
    window = Window()
    window.show()
    bench = window.workbench
    bench.begin([])  # the first card is clicked at once, before the warm-up is over
    print("| Card | Seconds to results (limit 10) | Of which training | Result |\n|---|---|---|---|")
    for card in window.demos.cards.values():
        window.go("start")
        began = time.perf_counter()
        card.click()
        wait_until(lambda: window.current == "results" and bench.session.shown_run)
        seconds, run = time.perf_counter() - began, bench.session.shown_run
        assert run, window.messages.texts()
        print(
            f"| {card.text()} | {seconds:.1f} | {run.provenance.seconds:.1f} | {bench.tour.guide.text.text()} |"
        )
        wait_until(lambda: bench.runner.idle)
    window.close()
    print(flush=True)


class Measured(Presenter):
    def __init__(self, runner: JobRunner, pace: float) -> None:
        super().__init__(runner, pace=pace)
        self.frames: list[tuple[float, float]] = []
        self.rounds = 0
        self.round_ended.connect(self.end_round)

    def paintEvent(self, event: QPaintEvent) -> None:
        began = time.thread_time()
        super().paintEvent(event)
        if self.slides:
            self.frames.append((time.perf_counter(), time.thread_time() - began))

    def end_round(self) -> None:
        self.rounds += 1
        self.report(str(self.rounds))

    def report(self, name: str) -> None:
        times, work = np.array(self.frames).T
        self.frames.clear()
        seconds = times[-1] - times[0]
        slowest = np.bincount((times - times[0]).astype(int))[:-1].min()
        print(
            f"| {name} | {seconds:.0f} | {len(times) / seconds:.1f} | {slowest} | {1000 * np.diff(times).max():.0f} "
            f"| {1000 * work.mean():.1f}, {1000 * work.max():.0f} | {megabytes():.0f} |",
            flush=True,
        )


def time_presenter(app: QApplication, minutes: float | None) -> None:
    apply_theme(app, True)
    runner, began = JobRunner(), time.perf_counter()
    upkeep = Upkeep(runner)
    presenter = Measured(runner, 1 if minutes else QUICK_PACE)
    presenter.resize(1920, 1080)
    presenter.show()
    wait_until(lambda: presenter.slides or presenter.problem)
    assert presenter.slides, presenter.problem
    print(
        f"The first slide came after {time.perf_counter() - began:.1f} s, with {megabytes():.0f} MB in use.\n"
    )
    print(
        "| Round | Seconds | Frames a second (at least 30) | In its slowest second | Longest gap (ms) "
        "| Own work a frame: mean, most (ms) | Memory (MB) |\n|---|---|---|---|---|---|---|"
    )
    wait_until(lambda: not minutes and presenter.rounds >= QUICK_ROUNDS, 60 * (minutes or 2))
    if len(presenter.frames) > 200:
        presenter.report("unfinished")
    presenter.close()
    runner.shut_down()
    upkeep.stop()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, help="run only the presenter, for this long")
    minutes = parser.parse_args().minutes
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SWARMSCOPE_HOME"] = home
        if not minutes:
            time_cards()
        time_presenter(app, minutes)


if __name__ == "__main__":
    main()
