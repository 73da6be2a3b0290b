"""Whole commands, from starting Python to its exit, on the studies of scaling.py at both of their sizes.

Run `python benchmarks/commands.py`, or with `--only TEXT` for the studies whose name holds TEXT. Times are wall
seconds on all cores, with default settings. Memory is the peak of the process (not on Windows).
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scaling import STUDIES, Session
from study_data import print_header, print_row

COMMANDS = ("inspect", "features", "train", "train with reports", "classify")


def run(*arguments: object) -> tuple[float, float]:
    """Seconds and megabytes."""
    command = [sys.executable, "-m", "swarmscope.app", *map(str, arguments)]
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        if hasattr(os, "wait4"):
            _, process.returncode, usage = os.wait4(process.pid, 0)
            megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        else:
            megabytes = float("nan")
        if process.wait():
            errors.seek(0)
            raise SystemExit(errors.read().decode())
        return time.perf_counter() - start, megabytes


def costs(session: Session) -> list[tuple[float, float]]:
    source, folder, method = session.source, session.folder, session.study.method
    model, train = folder / "model.swarmmodel", ("train", source, "--method", method)
    return [
        run("inspect", source),
        run("features", source, "--csv", folder / "features.csv"),
        run(*train, "--model", model),
        run(*train, "--report", folder / "report.pdf"),
        run("classify", model, session.files_to_classify, "--csv", folder / "verdicts.csv"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT")
    only = parser.parse_args().only.casefold()
    print(f"--help: {min(run('--help')[0] for _ in range(3)):.2f} s\n")
    print_header("data", *COMMANDS, "peak, MB")
    for study in (study for study in STUDIES if only in study.name.casefold()):
        rounds = []
        for size in (study.usual, 10 * study.usual):
            with tempfile.TemporaryDirectory() as folder:
                rounds.append(costs(Session(study, size, Path(folder))))
        times = (f"{usual[0]:.1f} → {large[0]:.1f}" for usual, large in zip(*rounds, strict=True))
        peaks = " → ".join(f"{max(megabytes for _, megabytes in one):.0f}" for one in rounds)
        print_row(study.title, *times, peaks)


if __name__ == "__main__":
    main()
