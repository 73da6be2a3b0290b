"""Opening and paging a 24-hour, 23-channel, 256 Hz EDF, beside mne-qt-browser.

    pip install mne-qt-browser
    python benchmarks/viewer.py [--hours 24]

It writes a simulated 1 GB file to the temporary folder, and gives each viewer a process of its own with a
1300 x 680 window. Both show all 23 channels, 10 s a page, filtered from 1 to 70 Hz. The first page is timed from
opening the file in a running program, and a page turn from the key to the painted window. Our memory includes
reading the whole day for the overview strip. With no display, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

RATE, PAGES, SIZE = 256, 60, (1300, 680)
ELECTRODES = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2 FT9 FT10 TP9 TP10".split()  # noqa: SIM905


def write_day(path: Path, hours: int) -> None:
    from swarmscope.engine.eeg.simulation.edf_writer import write_edf
    from swarmscope.engine.eeg.simulation.signals import pink_noise

    block = 15 * pink_noise(np.random.default_rng(0), (len(ELECTRODES), 600 * RATE), RATE, 1.5)
    write_edf(path, ELECTRODES, RATE, (block for _ in range(6 * hours)), "benchmark")


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU milliseconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def ours(path: Path) -> tuple[float, list[tuple[float, float]]]:
    from PySide6.QtCore import QEventLoop, Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from swarmscope.app.jobs import JobRunner, Lane
    from swarmscope.engine import load
    from swarmscope.widgets.appearance import apply_theme
    from swarmscope.widgets.kind_view import views_for

    app = QApplication([])
    apply_theme(app, dark=False)
    jobs, shown = JobRunner(), []

    def wait(done: Callable[[], object]) -> None:
        while not done():
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        app.processEvents()

    began = time.perf_counter()
    dataset = load(path)
    view = views_for("eeg").data()
    view.work_requested.connect(lambda work: jobs.submit(Lane.VIEWS, work.compute, work.done, key=work.key))
    view.browser.page_shown.connect(lambda: shown.append(view.browser.page))
    view.resize(*SIZE)
    view.show()
    view.show_samples(dataset, dataset.samples)
    wait(lambda: shown)
    first = time.perf_counter() - began
    view.browser.controls.montage.setCurrentText("As recorded")
    wait(lambda: jobs.idle)

    def turn() -> None:
        shown.clear()
        QTest.keyClick(view.browser.canvas, Qt.Key.Key_PageDown)
        wait(lambda: shown)

    turns = [timed(turn) for _ in range(PAGES)]
    assert shown[0].start == 10 * PAGES and len(shown[0].lines) == len(ELECTRODES)
    jobs.shut_down()
    return first, turns


def peer(path: Path) -> tuple[float, list[tuple[float, float]]]:
    import mne
    from PySide6.QtWidgets import QApplication

    app = QApplication([])
    mne.set_log_level("error")
    mne.viz.set_browser_backend("qt")
    began = time.perf_counter()
    options = {"precompute": False, "use_opengl": False, "splash": False}
    browser = mne.io.read_raw_edf(path).plot(duration=10, n_channels=23, highpass=1, lowpass=70, **options)
    browser.resize(*SIZE)
    app.processEvents()
    first = time.perf_counter() - began

    def turn() -> None:
        browser.hscroll("+full")
        # The first pass marks the scene as changed and the second paints it.
        app.processEvents()
        app.processEvents()

    turns = [timed(turn) for _ in range(PAGES)]
    assert browser.mne.t_start == 10 * PAGES
    return first, turns


def peak_megabytes() -> str:
    try:
        import resource
    except ImportError:
        return "not measured"
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == 'darwin' else 1e3):.0f}"


def main() -> None:
    viewers = {"Swarmscope": ours, "mne-qt-browser": peer}
    parser = argparse.ArgumentParser()
    parser.add_argument("--hours", type=int, default=24)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.one:
        print(json.dumps([*viewers[asked.one[0]](Path(asked.one[1])), peak_megabytes()]), flush=True)
        return
    print(
        "| Viewer | First page (s) | Page turn, median (ms) | 95th percentile | CPU (ms) | Peak memory (MB) |"
    )
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "day.edf"
        write_day(path, asked.hours)
        for name in viewers:
            ran = subprocess.run(
                [sys.executable, __file__, "--one", name, path], capture_output=True, text=True
            )
            if not ran.stdout:
                print(f"| {name} | {ran.stderr.strip().splitlines()[-1]} |")
                continue
            first, turns, memory = json.loads(ran.stdout.splitlines()[-1])
            wall, cpu = np.array(turns).T
            figures = f"{np.median(wall):.1f} | {np.percentile(wall, 95):.1f} | {np.median(cpu):.1f}"
            print(f"| {name} | {first:.2f} | {figures} | {memory} |")


if __name__ == "__main__":
    main()
