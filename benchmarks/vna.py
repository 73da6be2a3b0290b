"""Accuracy and speed on sweeps, on one core.

    python benchmarks/vna.py [--seeds 3]

Times are CPU seconds from the files to the result, without starting Python. The plain swarm is given the very
candidates that ours scored; a random sample of them is timed and scaled up, since all would take minutes.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from skrf.io.touchstone import Touchstone
from study_data import DATA, print_header, print_row
from threadpoolctl import threadpool_limits

from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.data.dataset import Dataset, ReadOptions, Sample
from swarmscope.engine.data.rows import extract_rows
from swarmscope.engine.data.sweep import Scan, Sweep
from swarmscope.engine.evaluation.run import FINAL_CURVE, Run
from swarmscope.engine.vna.kind import KIND
from swarmscope.engine.workflow.classifying import classify
from swarmscope.engine.workflow.loading import load
from swarmscope.engine.workflow.simulating import simulate
from swarmscope.engine.workflow.training import train

MATERIALS, MANITOBA = DATA / "vna" / "materials-s21", DATA / "vna" / "breast-phantom-manitoba"
TUMOUR_OR_NONE = {"tumour": ("glycerin_tumour", "saline_tumour"), "none": ("adipose_only",)}
TIMED_CANDIDATES = 40


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def from_files(folder: Path, **request: Any) -> Run:
    return train(load(folder, jobs=1), jobs=1, **request)


def finding(run: Run, key: str, value: str) -> float:
    return next((found.values.get(value, np.nan) for found in run.findings if found.key == key), np.nan)


def accuracy_row(name: str, folder: Path, seeds: int, **request: Any) -> Run:
    runs, seconds = zip(
        *(timed(from_files, folder, seed=seed, **request) for seed in range(seeds)), strict=True
    )
    across = np.mean([finding(run, "across_session", "accuracy") for run in runs])
    print_row(
        name,
        request["method"],
        ", ".join(f"{run.figures.accuracy.value:.3f}" for run in runs),
        f"{np.mean([run.evaluation.baselines['svm'].figure for run in runs]):.3f}",
        "" if np.isnan(across) else f"{across:.2f}",
        f"{np.mean([finding(run, 'unfamiliar', 'share') for run in runs]):.1%}",
        f"{np.mean(seconds):.1f} s",
    )
    return runs[0]


def plain_swarm_seconds(run: Run, dataset: Dataset) -> tuple[int, float]:
    """The run's number of candidates, and the time that `cross_val_score` takes for them on the same rows."""
    rows = extract_rows(run.model.extractor, dataset.samples, 1, Monitor())
    y, fold = run.held_out.truth[rows.sample_of], run.held_out.folds[rows.sample_of]
    candidates = [
        (-1 if curve.name.startswith(FINAL_CURVE) else int(curve.name.split()[1]) - 1, *10**position)
        for curve in run.curves
        for step in curve.steps
        for position in step.positions
    ]
    seconds = []
    for at in np.random.default_rng(0).choice(len(candidates), TIMED_CANDIDATES, replace=False):
        held_out, C, gamma = candidates[at]
        own = fold != held_out
        X = scale(rows.X[own])
        splits = list(StratifiedGroupKFold(5).split(X, y[own], rows.sample_of[own]))
        seconds.append(timed(cross_val_score, SVC(C=C, gamma=gamma), X, y[own], cv=splits)[1])
    return len(candidates), float(np.mean(seconds)) * len(candidates)


def refused_shares(run: Run, dataset: Dataset) -> list[str]:
    rng = np.random.default_rng(0)

    def noise(sweep: Sweep) -> np.ndarray:
        values = rng.normal(size=2 * len(sweep.values)).view(complex) * np.abs(sweep.values).mean()
        return values if sweep.has_phase else np.abs(values)

    def spoiled(sample: Sample, fault: Callable[[Sweep], np.ndarray]) -> Sample:
        sweeps = tuple(replace(sweep, values=fault(sweep)) for sweep in sample.content.choose())
        return Sample(sample.path, Scan(sweeps))

    shares = []
    for fault in (
        noise,
        lambda sweep: np.full_like(sweep.values, sweep.values[0]),
        lambda sweep: 50 * sweep.values,
        lambda sweep: sweep.values / (30 if sweep.pair in ("", "1-5") else 1),
    ):
        samples = tuple(spoiled(sample, fault) for sample in dataset.samples)
        verdicts = run.model.predict(samples).verdicts
        shares.append(f"{np.mean([verdict.verdict is None for verdict in verdicts]):.0%}")
    return shares


def main(seeds: int, scratch: Path) -> None:
    phantom, simulating = timed(simulate, "vna", scratch / "phantom")
    for method in ("auto", "svm"):  # loads the compiled code
        from_files(phantom, method=method, outer_folds=2)
    print_header(
        "data", "method", "accuracy by seed", "untuned SVM", "across sessions", "genuine refused", "time"
    )
    runs = {}
    for method in ("auto", "pso"):
        runs[MATERIALS, method] = accuracy_row("materials", MATERIALS, seeds, method=method)
        runs[phantom, method] = accuracy_row("simulated stroke", phantom, seeds, method=method)
    accuracy_row("Manitoba, 7 scans", MANITOBA, seeds, method="auto", classes=TUMOUR_OR_NONE)

    print()
    curve = runs[phantom, "pso"].evaluation.learning_curve
    print_header("simulated scans in training", *map(str, curve.sizes))
    print_row("untuned SVM", *(f"{value:.2f}" for value in curve.untuned))
    print_row("tuned by pso", *(f"{value:.2f}" for value in curve.tuned))

    print()
    print_header("cannot judge", "white noise", "flat line", "50 times too strong", "one pair 30 dB down")
    for (folder, method), run in runs.items():
        print_row(f"{folder.name}, {method}", *refused_shares(run, load(folder, jobs=1)))

    print()
    print_header("task", "ours", "peer", "ratio")
    run, ours = timed(from_files, phantom, method="pso", learning_curve=False)
    count, plain = plain_swarm_seconds(run, load(phantom, jobs=1))
    task = f"stroke study from files, against cross_val_score alone on its {count:,} candidates"
    print_row(task, f"{ours:.1f} s", f"{plain:.0f} s", f"{plain / ours:.0f}x")
    files = [path for label in run.classes for path in (phantom / label).rglob("*.s2p")]
    ours, peer = (
        timed(lambda: [KIND.read((path,), ReadOptions()) for path in files])[1],
        timed(lambda: list(map(Touchstone, files)))[1],
    )
    print_row(
        f"reading {len(files)} .s2p files, against scikit-rf",
        f"{ours:.2f} s",
        f"{peer:.2f} s",
        f"{peer / ours:.1f}x",
    )
    for copy in range(5):
        shutil.copytree(MATERIALS / "sweeps", scratch / "many" / f"copy{copy}", copy_function=shutil.copyfile)
    judged, seconds = timed(classify, runs[MATERIALS, "auto"].model, scratch / "many", jobs=1)
    print_row(f"classifying {len(judged.verdicts):,} files", f"{seconds:.1f} s", "", "")
    print_row("simulating the study", f"{simulating:.1f} s", "", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=3)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        main(parser.parse_args().seeds, Path(folder))
