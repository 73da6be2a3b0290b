"""The search over bands against cross_val_score(PLSRegression) and ikpls's fast cross-validation, on one core.

Run `python benchmarks/regression_search.py`. ikpls is no dependency: `pip install --target DIR ikpls` and put DIR
on PYTHONPATH. Ours is a whole genetic search with its set-up and its optimiser, per distinct candidate. The others
score an even sample of the same candidates on the same folds, and must give the same RMSE. ikpls gets the quicker
of its two algorithms. Times are of the processor, and the best of three.
"""

import contextlib
import csv
import gzip
import io
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from study_data import DATA, print_header, print_row

from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.base.threads import single_blas_thread
from swarmscope.engine.data.rows import Transform
from swarmscope.engine.estimators.regression.bands import Bands, PlsObjective
from swarmscope.engine.estimators.regression.settings import BandSettings
from swarmscope.engine.estimators.regression.task import Folds, RegressionTask
from swarmscope.engine.estimators.wrapper.problem import SelectionProblem
from swarmscope.engine.search.ga import Genetic
from swarmscope.engine.search.runner import Limits, run_search
from swarmscope.engine.search.space import Candidates

SETS = (
    ("bioprocess/anton_532.csv.gz", "glucose", "specimen"),
    ("bioprocess/anton_785.csv.gz", "glucose", "specimen"),
    ("tablets/tablets.csv.gz", "active_percent", "batch"),
)
LABEL_COLUMNS = 4
COMPARED = 20  # candidates that the others score
SETTINGS = BandSettings()


def read(file: str, target: str, group: str) -> RegressionTask:
    with gzip.open(DATA / "raman" / file, "rt") as stream:
        header, *lines = csv.reader(stream)
    cells = np.array(lines)
    X, y = cells[:, LABEL_COLUMNS:].astype(float), cells[:, header.index(target)].astype(float)
    groups = np.unique(cells[:, header.index(group)], return_inverse=True)[1]
    return RegressionTask(
        X, y, groups, np.random.default_rng(0), 1, Monitor(), np.arange(len(y)), (Transform(),), True
    )


def search(task: RegressionTask, folds: Folds) -> list[tuple[np.ndarray, int, float]]:
    """The columns, components and RMSE of every candidate that it scored."""
    centred = task.X - task.X.mean(axis=0)
    bands, scored = Bands.runs(centred, task.y, SETTINGS.search_bands), []

    class Recording(PlsObjective):
        def rmse(self, candidates: Candidates) -> np.ndarray:
            errors = super().rmse(candidates)
            scored.extend(
                zip(
                    candidates.masks.repeat(bands.sizes, axis=1),
                    self.values(candidates)[0],
                    errors,
                    strict=True,
                )
            )
            return errors

    objective, count = Recording(task, centred, bands, folds), len(bands.sizes)
    nothing = Candidates(np.zeros((1, count), bool), objective.untuned(count).reals)
    problem = SelectionProblem(
        objective,
        np.arange(count),
        bands.merit,
        nothing,
        select=True,
        tune=True,
        size_weight=SETTINGS.size_weight,
    )
    run_search(
        Genetic(problem.space, np.random.default_rng(0), SETTINGS.agents),
        problem,
        Limits(SETTINGS.iterations),
    )
    return scored


def with_scikit_learn(X: np.ndarray, y: np.ndarray, fold_of: np.ndarray, components: int) -> float:
    model, splits = PLSRegression(components, scale=False), PredefinedSplit(fold_of)
    squares = -cross_val_score(model, X, y, cv=splits, scoring="neg_mean_squared_error")
    return np.sqrt(np.average(squares, weights=np.bincount(fold_of)))


def with_ikpls(X: np.ndarray, y: np.ndarray, fold_of: np.ndarray, components: int, algorithm: int) -> float:
    from ikpls.fast_cross_validation.numpy import PLS

    def squares(truth: np.ndarray, predicted: np.ndarray) -> float:
        return np.sum((truth - predicted[-1]) ** 2)

    with contextlib.redirect_stdout(io.StringIO()):
        model = PLS(algorithm, scale_X=False, scale_Y=False)
        sums = model.cross_validate(X, y, components, fold_of, squares, n_jobs=1, verbose=0)
    return np.sqrt(sum(sums.values()) / len(y))


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compare(file: str, target: str, group: str) -> None:
    task = read(file, target, group)
    folds = Folds.of(task, SETTINGS.inner_folds)
    scored = search(task, folds)
    ours, sample = seconds(partial(search, task, folds)) / len(scored), scored[:: len(scored) // COMPARED]

    def time_of(peer: Callable[..., float]) -> float:
        def work() -> None:
            for mask, components, rmse in sample:
                theirs = peer(task.X[:, mask], task.y, folds.split_of[0], int(components))
                assert np.isclose(theirs, rmse, rtol=1e-4), (theirs, rmse)

        return seconds(work) / len(sample)

    peers = [time_of(with_scikit_learn)]
    if find_spec("ikpls"):
        peers.append(min(time_of(partial(with_ikpls, algorithm=number)) for number in (1, 2)))
    cells = [f"{1000 * one:.1f} ms ({one / ours:.0f}x)" for one in peers]
    print_row(file, "{} x {}".format(*task.X.shape), f"{1000 * ours:.2f} ms", *[*cells, "not installed"][:2])


if __name__ == "__main__":
    print_header("data", "size", "ours, per candidate", "scikit-learn", "ikpls")
    with single_blas_thread():
        for case in SETS:
            compare(*case)
