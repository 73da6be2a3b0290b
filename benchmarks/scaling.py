"""Every step from files to a report, on simulated data of the usual size and of ten times that.

Run `python benchmarks/scaling.py`, or with `--only TEXT` for the rows whose name holds TEXT. Times are CPU
seconds on one thread, without imports and compiling; training has two outer folds. Memory is the peak of the
whole process during the step (Linux only). The last column is the longest stretch, at the larger size, in
which a step that takes a monitor could not be cancelled.
"""

import argparse
import gc
import multiprocessing
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from study_data import print_header, print_row

from swarmscope import engine
from swarmscope.engine import Dataset, Model, Monitor, Project, Run
from swarmscope.engine.base.threads import single_blas_thread
from swarmscope.engine.workflow.planning import make_plan, make_request
from swarmscope.engine.workflow.problems import set_up

SEED = 2027
SEARCHES = ("bgsa", "bgsa-stepwise", "pso", "tpm", "bpso", "ga", "aco", "sa", "random", "grid")
BUDGET = 60  # searches grow in step with their budget, so a short one tells


@dataclass(frozen=True)
class Study:
    """One kind of input, and the setting of its simulator that grows."""

    name: str
    simulator: str
    grows: str
    usual: int
    fixed: dict[str, Any]
    features: tuple[str, ...] = ()
    method: str = "auto"
    all_methods: bool = False

    @property
    def title(self) -> str:
        return f"{self.name}, {self.usual:,} → {10 * self.usual:,} {self.grows}"


STUDIES = (
    Study("tall table", "tall", "rows", 2000, {}),
    Study("wide table", "genes", "genes", 2000, {}),
    Study("small table", "genes", "samples", 60, {"genes": 100}, all_methods=True),
    Study("seizure EEG", "eeg-seizure", "minutes", 3, {"subjects": 3}, ("standard", "wavelet", "frft")),
    Study("resting EEG", "eeg-alpha", "patients", 12, {}, method="kohonen"),
    Study("Raman classes", "raman", "repeats", 5, {}),
    Study("Raman mixtures", "raman", "mixtures", 50, {}, method="rules"),
    Study("VNA", "vna", "scans", 4, {}, ("all", "magnitude", "phase", "time")),
)


class Stopwatch(threading.Event):
    """A cancel token that is never set, and notes the longest wait for someone to look at it."""

    def __init__(self) -> None:
        super().__init__()
        self.last, self.longest, self.looks = time.process_time(), 0.0, 0

    def is_set(self) -> bool:
        now = time.process_time()
        self.last, self.longest, self.looks = now, max(self.longest, now - self.last), self.looks + 1
        return False


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    uncancellable: float | None


class Session:
    """The steps on one data set. What a step needs is made before its clock starts."""

    def __init__(self, study: Study, size: int, folder: Path) -> None:
        self.study, self.size, self.folder = study, size, folder

    @cached_property
    def source(self) -> Path:
        study, folder = self.study, self.folder / "data"
        if study.simulator == "tall":
            return write_tall_table(folder, self.size)
        return engine.simulate(study.simulator, folder, seed=SEED, **study.fixed, **{study.grows: self.size})

    @property
    def files_to_classify(self) -> Path:
        return self.source / "new" if self.study.method == "rules" else self.source

    @cached_property
    def data(self) -> Dataset:
        return engine.load(self.source, jobs=1)

    @cached_property
    def run(self) -> Run:
        return self._train(method=self.study.method)()

    def steps(self) -> Iterator[tuple[str, Callable[[], Callable[..., Any]]]]:
        """Each name, with what prepares the step and gives the work, which takes `monitor`."""
        study = self.study
        yield "open", lambda: self._keep("data", partial(engine.load, self.source, jobs=1))
        for features in study.features:
            yield f"features {features}", partial(self._features, features)
        yield f"train {study.method}", lambda: self._keep("run", self._train(method=study.method))
        if study.all_methods:
            for method in SEARCHES:
                yield f"train {method}", partial(self._train, method=method, budget=BUDGET)
            for classifier in ("knn", "tree", "bayes", "forest"):
                yield (
                    f"wrapped {classifier}",
                    partial(self._train, method="ga", classifier=classifier, budget=BUDGET),
                )
            yield "train synapse-net", partial(self._train, method="synapse-net")
            yield "train svm", partial(self._train, method="svm")
            yield "learning curve", partial(self._train, method="svm", learning_curve=True)
            yield "permutation test", partial(self._train, method="svm", permutations=5)
            return
        yield "classify", self._classify
        yield "save and load model, project", lambda: partial(self._store, self.run)
        yield "PDF and HTML report", lambda: partial(self._report, self.run)

    def _keep(self, name: str, work: Callable[..., Any]) -> Callable[..., None]:
        return lambda monitor: setattr(self, name, work(monitor=monitor))

    def _train(self, **request: Any) -> Callable[..., Run]:
        return partial(engine.train, self.data, jobs=1, outer_folds=2, **request)

    def _features(self, features: str) -> Callable[..., Any]:
        plan = make_plan(self.data, make_request(None, {"features": features}), 1)
        return partial(set_up, self.data, plan)

    def _classify(self) -> Callable[..., Any]:
        return partial(engine.classify, self.run.model, self.files_to_classify, jobs=1)

    def _store(self, run: Run, monitor: Monitor) -> Model:
        with Project.create(self.folder / "study.swarm") as project:
            project.adopt(self.data)
            project.add(run)
        with Project(self.folder / "study.swarm") as project:
            project.records(Run)
        engine.save_model(run.model, self.folder / "model.swarmmodel")
        return engine.load_model(self.folder / "model.swarmmodel")

    def _report(self, run: Run, monitor: Monitor) -> None:
        for name in ("report.pdf", "report.html"):
            engine.write_report(run, self.folder / name)


def write_tall_table(folder: Path, rows: int, columns: int = 60) -> Path:
    rng = np.random.default_rng(SEED)
    X = rng.normal(size=(rows, columns))
    y = X[:, :5].sum(axis=1) + X[:, 5] * X[:, 6] + rng.normal(size=rows) > 0
    header = ",".join([*(f"simulated{column}" for column in range(columns)), "label"])
    folder.mkdir()
    np.savetxt(folder / "table.csv", np.column_stack([X, y]), "%.5g", ",", header=header, comments="")
    return folder / "table.csv"


def measure(work: Callable[..., Any]) -> Cost:
    gc.collect()
    if linux := sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    watch, start = Stopwatch(), time.process_time()
    work(monitor=Monitor(cancel=watch))
    watch.is_set()
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) if linux else np.nan
    return Cost(watch.last - start, peak / 1024, watch.longest if watch.looks > 1 else None)


def costs(study: Study, only: str) -> list[dict[str, Cost]]:
    """At the usual size and at ten times it, after a round that imports and compiles."""
    rounds = []
    for size in (study.usual, study.usual, 10 * study.usual):
        with tempfile.TemporaryDirectory() as folder, single_blas_thread():
            steps = Session(study, size, Path(folder)).steps()
            rounds.append({name: measure(prepare()) for name, prepare in steps if wanted(study, name, only)})
    return rounds[1:]


def wanted(study: Study, step: str, only: str) -> bool:
    return only.casefold() in f"{study.name}: {step}".casefold()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help='such as "VNA" or "train auto"')
    only = parser.parse_args().only
    print_header("data", "step", "usual, s", "ten times, s", "growth", "peak, MB", "no cancel, s")
    for study in STUDIES:
        if not any(wanted(study, name, only) for name, _ in Session(study, 0, Path()).steps()):
            continue
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            usual, large = pool.submit(costs, study, only).result()
        title = study.title
        for step, (one, ten) in zip(usual, zip(usual.values(), large.values(), strict=True), strict=True):
            times = f"{one.seconds:.3f}", f"{ten.seconds:.2f}", f"{ten.seconds / one.seconds:.1f}×"
            deaf = "" if ten.uncancellable is None else f"{ten.uncancellable:.2f}"
            print_row(title, step, *times, f"{one.megabytes:.0f} → {ten.megabytes:.0f}", deaf)
            title = ""


if __name__ == "__main__":
    main()
