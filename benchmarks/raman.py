"""Raman: accuracy on the public sets, rules scored per second beside gplearn, and scanning 10,000 spectra.

Run `python benchmarks/raman.py`, or name any of mixtures, gplearn, preparing, scanning, browsing and classes.
Needs `pip install gplearn`.
"""

# ruff: noqa: B023  each lambda is called at once, by `timed`

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from study_data import DATA, print_header, print_row

from swarmscope.engine import Monitor, classify, load, simulate, train
from swarmscope.engine.base.threads import single_blas_thread
from swarmscope.engine.data.axes import mean_step
from swarmscope.engine.raman.preparation import Preparation
from swarmscope.engine.raman.rules import evolution, kernels
from swarmscope.engine.raman.rules.mixtures import grid_amounts
from swarmscope.engine.raman.simulator import pure_spectra

RAMAN = DATA / "raman"
SUGARS = ("fructose", "glucose", "maltose", "sucrose")
AMINO_ACIDS = ("Glucosamine", "Alanine", "Asparagine", "Aspartic Acid", "Glutamic Acid", "Histidine")
MANY = 10_000


def timed(work: Callable[[], Any]) -> tuple[Any, float, str]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return result, cpu, f"{wall:.1f} s ({cpu:.1f} s CPU)"


def field(verdicts: Any, name: str) -> np.ndarray:
    return np.array([[getattr(part, name) for part in verdict.components] for verdict in verdicts])


def mixtures() -> None:
    print_header("Pure spectra", "Mixtures", "Presence accuracy (3 seeds)", "RMSE", "Training")
    for pure, scanned in (("5s", ("5s", "0.5s")), ("0.5s", ("0.5s",))):
        dataset = load(RAMAN / "sugars" / f"pure_{pure}.csv")
        runs = [timed(lambda: train(dataset, method="rules", seed=seed)) for seed in range(3)]
        for mixed in scanned:
            batches = [classify(run.model, RAMAN / "sugars" / f"mixtures_{mixed}.csv") for run, _, _ in runs]
            truth = np.array(
                [[float(s.columns[f"{name}_ul"]) / 375 for name in SUGARS] for s in batches[0].samples]
            )
            right = [np.mean(field(batch.verdicts, "present")[:, :4] == (truth > 0)) for batch in batches]
            error = np.sqrt(np.mean((field(batches[0].verdicts, "amount")[:, :4] - truth) ** 2))
            print_row(
                f"sugars, {pure}",
                mixed,
                ", ".join(f"{each:.3f}" for each in right),
                f"{error:.4f}",
                runs[-1][2],
            )
    run, _, took = timed(lambda: train(load(RAMAN / "amino-acids" / "pure"), method="rules"))
    batch = classify(run.model, RAMAN / "amino-acids" / "mixtures_mean.csv")
    truth = np.array([[float(sample.columns[name]) for name in AMINO_ACIDS] for sample in batch.samples])
    error = np.sqrt(np.mean((field(batch.verdicts, "proportion") - truth) ** 2))
    found = field(batch.verdicts, "present")[truth > 0.1].mean()
    print_row("amino acids", "in clay", f"{found:.3f} of those above 10%", f"{error:.4f} (proportions)", took)
    with tempfile.TemporaryDirectory() as folder:
        print_row("simulated", "", "", "", timed(lambda: train(load(simulate("raman", folder))))[2])


def gplearn() -> None:
    """The same trees, mixtures and fitness, on one thread. Only scoring is timed, not breeding."""
    from gplearn._program import _Program
    from gplearn.fitness import _Fitness
    from gplearn.functions import add2, sub2

    def papers_fitness(y: np.ndarray, values: np.ndarray, _: np.ndarray) -> float:
        wrong = np.count_nonzero((values >= 0) != y)
        return len(y) - 3 * wrong + (0 if wrong else np.abs(values).min())

    rng = np.random.default_rng(0)
    amounts = grid_amounts(5, 10, rng)
    X, present = (amounts @ pure_spectra()).round(), amounts[:, 0] > 0
    ours, trees = (
        evolution.counting_fitness(X, present, 1.0),
        evolution.random_trees(2000, 5, 5, X.shape[1], rng),
    )
    print_header(f"Rules on {len(X):,} mixtures", "Leaves", "Swarmscope per s", "gplearn per s", "Ratio")
    for name in ("first generation", "after 20 generations"):
        programs = []
        for tree in trees:
            length = int(np.argmax(np.cumsum(np.where(tree < 0, 1, -1)) == -1)) + 1
            tokens = [
                {kernels.PLUS: add2, kernels.MINUS: sub2}.get(token, token)
                for token in tree[:length].tolist()
            ]
            metric = _Fitness(papers_fitness, greater_is_better=True)
            programs.append(
                _Program(
                    [add2, sub2],
                    {2: [add2, sub2]},
                    (1, 4),
                    "grow",
                    X.shape[1],
                    None,
                    metric,
                    0,
                    0,
                    None,
                    program=tokens,
                )
            )
        scores, weights = ours.score(trees), np.ones(len(X))
        own = min(timed(lambda: ours.score(trees))[1] for _ in range(10))
        theirs, peer, _ = min(
            (timed(lambda: [each.raw_fitness(X, present, weights) for each in programs]) for _ in range(3)),
            key=lambda result: result[1],
        )
        assert np.array_equal(scores, theirs)
        leaves = np.mean([(len(each.program) + 1) / 2 for each in programs])
        print_row(
            name,
            f"{leaves:.1f}",
            f"{len(trees) / own:,.0f}",
            f"{len(trees) / peer:,.0f}",
            f"{peer / own:.0f}x",
        )
        for _ in range(20):
            parents = trees[np.argsort(-ours.score(trees))[:30]]
            trees = kernels.breed(parents, trees[::5], rng.random((len(trees), 8)), 0.1, X.shape[1], 5)


def preparing() -> None:
    """Baseline, smoothing and unit length. The peer fits the whole spectrum, with our widths and stopping rules."""
    from pybaselines import Baseline
    from scipy.signal import savgol_filter

    print_header("Spectra", "Baseline", "Swarmscope per s", "pybaselines and SciPy per s", "Ratio")
    for path in (RAMAN / "mouse-colon" / "spectra.csv", RAMAN / "sugars" / "mixtures_5s.csv"):
        samples = load(path).samples
        X, axis = np.array([each.content.values for each in samples], float), samples[0].content.shifts
        fitter, step = Baseline(axis, check_finite=False, assume_sorted=True), mean_step(axis)
        reach, window = 150 / step, 2 * round((20 / step - 1) / 2) + 1
        peers = {
            "none": None,
            "arpls": lambda row: fitter.arpls(row, lam=reach**4 / 30, tol=0.05, max_iter=7),
            "asls": lambda row: fitter.asls(row, lam=reach**4 / 300, p=0.01, max_iter=6),
            "snip": lambda row: fitter.snip(row, int(reach / 2), pad_kwargs={"mode": "edge"}),
            "polynomial": lambda row: fitter.imodpoly(row, poly_order=5, tol=0.01),
        }
        for name, fit in peers.items():

            def theirs() -> np.ndarray:
                rows = savgol_filter(X - [fit(row)[0] for row in X] if fit else X, window, 2, mode="nearest")
                return rows / np.linalg.norm(rows, axis=1, keepdims=True)

            ours = Preparation(step=step, baseline=name, smoothing=20.0, normalise="length")
            with single_blas_thread():
                own, peer = np.min(
                    [(timed(lambda: ours.transform(X))[1], timed(theirs)[1]) for _ in range(5)], axis=0
                )
            rates = (f"{len(X) / seconds:,.0f}" for seconds in (own, peer))
            print_row(f"{len(X)} of {len(axis):,} points", name, *rates, f"{peer / own:.1f}x")


def many_spectra(folder: str) -> Path:
    """The measured sugar mixtures, over and over, as a map."""
    header, *lines = (RAMAN / "sugars" / "mixtures_5s.csv").read_text().splitlines()
    path = Path(folder) / "many.csv"
    rows = (f"{at % 100},{at // 100},{'ab'[at % 2]},{lines[at % len(lines)]}\n" for at in range(MANY))
    path.write_text(f"x,y,label,{header}\n" + "".join(rows))
    return path


def scanning() -> None:
    pure = load(RAMAN / "sugars" / "pure_5s.csv")
    print_header(f"{MANY:,} spectra of 2,000 points", "Read, prepared and judged")
    with tempfile.TemporaryDirectory() as folder:
        path = many_spectra(folder)
        for name, request in {
            "rules": {"method": "rules"},
            "rules after an arPLS baseline": {"method": "rules", "baseline": "arpls", "generations": 5},
            "a classifier": {"method": "svm"},
        }.items():
            model = train(pure, **request).model
            print_row(name, timed(lambda: classify(model, path))[2])


def browsing() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    from swarmscope.widgets.raman.views import VIEWS

    app, view, waiting = QApplication([]), VIEWS.data(), []
    view.work_requested.connect(waiting.append)
    view.resize(900, 560)
    view.show()
    with tempfile.TemporaryDirectory() as folder:
        dataset = load(many_spectra(folder))
    print_header(f"Browsing {MANY:,} spectra", "Longest step on the GUI thread", "In the background")
    for name, mode, count in (
        ("one", 0, 1),
        ("all, overlaid", 0, MANY),
        ("all, stacked", 1, MANY),
        ("class means", 2, 1),
    ):
        view.mode.setCurrentIndex(mode)
        for _ in range(2):
            waiting.clear()
            steps, background = [timed(lambda: view.show_samples(dataset, dataset.samples[:count]))[1]], 0.0
            for work in waiting:
                result, seconds, _ = timed(lambda: work.compute(Monitor()))
                steps += [timed(lambda: work.done(result))[1], timed(app.processEvents)[1]]
                background += seconds
        print_row(name, f"{max(steps) * 1000:.0f} ms", f"{background * 1000:.0f} ms")


def classes() -> None:
    print_header("auto", "Balanced accuracy", "Turned away", "Preparation", "Training")
    tumours = {"normal": ("Normal",), "tumour": ("Adenom", "Karzinom")}
    for name, label, merged in (("chlorinated", None, {}), ("mouse-colon", "annotation", tumours)):
        run, _, took = timed(lambda: train(load(RAMAN / name, label=label), classes=merged))
        away = next(finding.values["share"] for finding in run.findings if finding.key == "unfamiliar")
        print_row(name, run.figures.balanced_accuracy, f"{away:.1%}", run.parameters["preparation"], took)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mixtures, gplearn, preparing, scanning, browsing, classes)}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
