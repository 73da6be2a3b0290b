"""Whole feature searches against sklearn-genetic-opt and NiaPy, on one core.

    pip install sklearn-genetic-opt niapy
    python benchmarks/peers_search.py [--folds 3] [--seeds 1]

Both sides score the same number of candidates with an RBF SVM on the same inner folds, after the same
prefilter. The peers maximise an untuned SVM's accuracy. Ours runs with its default score, which also tunes C
and gamma, and in brackets with the peers' score. Times are CPU seconds for one whole fit. NiaPy has no binary
swarm, so its continuous one is cut at 0.5.
"""

import argparse
import random
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from niapy.algorithms.basic import ParticleSwarmOptimization
from niapy.problems import Problem
from niapy.task import Task
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn_genetic import GAFeatureSelectionCV
from study_data import print_header, print_row, rows
from threadpoolctl import threadpool_limits

from swarmscope.engine.data.folds import Split, grouped_splits
from swarmscope.engine.estimators.wrapper.estimators import BpsoClassifier, GaClassifier
from swarmscope.engine.estimators.wrapper.search import SearchClassifier

AGENTS, GENERATIONS, INNER_FOLDS, PREFILTER = 20, 10, 5, 200
CANDIDATES = AGENTS + 2 * AGENTS * GENERATIONS  # sklearn-genetic-opt breeds two children for each parent
PEERS_SCORE = {"objective": "accuracy", "balance_classes": False, "tune": False, "size_weight": 0}
Predict = Callable[[np.ndarray], np.ndarray]


def ours(learner: type[SearchClassifier], values: dict, X: np.ndarray, y: np.ndarray, seed: int) -> Predict:
    size = {"agents": AGENTS, "budget": CANDIDATES, "inner_folds": INNER_FOLDS, "inner_repeats": 1}
    return learner(random_state=seed, prefilter=PREFILTER, **size, **values).fit(X, y).predict


def theirs(search: Callable[..., np.ndarray], X: np.ndarray, y: np.ndarray, seed: int) -> Predict:
    prepare = make_pipeline(SelectKBest(k=min(PREFILTER, X.shape[1])), StandardScaler())
    X = prepare.fit_transform(X, y)
    mask = search(X, y, grouped_splits(y, None, INNER_FOLDS, np.random.default_rng(seed)), seed)
    svc = SVC(gamma="auto").fit(X[:, mask], y)
    return lambda new: svc.predict(prepare.transform(new)[:, mask])


def genetic_opt(X: np.ndarray, y: np.ndarray, splits: list[Split], seed: int) -> np.ndarray:
    random.seed(seed)
    search = GAFeatureSelectionCV(
        SVC(gamma="auto"), splits, "accuracy", AGENTS, GENERATIONS, verbose=False, refit=False
    )
    return search.fit(X, y).support_


def niapy(X: np.ndarray, y: np.ndarray, splits: list[Split], seed: int) -> np.ndarray:
    class Selection(Problem):
        def _evaluate(self, x: np.ndarray) -> float:
            return 1 - cross_val_score(SVC(gamma="auto"), X[:, x > 0.5], y, cv=splits).mean()

    task = Task(Selection(X.shape[1], 0, 1), max_evals=CANDIDATES)
    return ParticleSwarmOptimization(AGENTS, seed=seed).run(task)[0] > 0.5


def measure(
    fit: Callable[..., Predict], X: np.ndarray, y: np.ndarray, folds: int, seeds: int
) -> tuple[float, float]:
    """Mean seconds for a fit, and held-out accuracy."""
    seconds, right = 0.0, 0
    for seed in range(seeds):
        for train, test in grouped_splits(y, None, folds, np.random.default_rng(seed)):
            start = time.process_time()
            predict = fit(X[train], y[train], seed)
            seconds += time.process_time() - start
            right += (predict(X[test]) == y[test]).sum()
    return seconds / (folds * seeds), right / (len(y) * seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--folds", type=int, default=3, help="outer folds")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="deap")
    pairs = [
        ("ga", GaClassifier, "sklearn-genetic-opt", genetic_opt),
        ("bpso", BpsoClassifier, "NiaPy", niapy),
    ]
    print_header("data", "method", "peer", "ours, s", "peer, s", "speed-up", "ours held out", "peer held out")
    for name in ("bonn", "colon", "leukemia"):
        X, y = rows(name)
        ours(GaClassifier, {}, X, y, 0)  # loads the compiled scorer
        for method, learner, peer, search in pairs:
            fits = partial(ours, learner, {}), partial(ours, learner, PEERS_SCORE), partial(theirs, search)
            times, right = np.transpose(
                [measure(fit, X, y, arguments.folds, arguments.seeds) for fit in fits]
            )
            print_row(
                f"{name} {len(X)} x {X.shape[1]}",
                method,
                peer,
                f"{times[0]:.3f} ({times[1]:.3f})",
                f"{times[2]:.2f}",
                f"{times[2] / times[0]:.0f}x ({times[2] / times[1]:.0f}x)",
                f"{right[0]:.3f} ({right[1]:.3f})",
                f"{right[2]:.3f}",
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
