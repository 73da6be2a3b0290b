"""Rebuilds the tables of the BGSA paper and the TPM paper, with held-out figures beside the search scores.

    python benchmarks/papers.py [bgsa] [tpm] [classifiers] [--full] [--jobs N]

`bgsa` and `tpm` use the papers' own settings. `classifiers` is the TPM paper's five searches by five
classifiers; without --full, each of its searches gets a small, equal budget. --full takes an hour or so.
"""

import argparse
import itertools
from collections.abc import Sequence

import numpy as np
from study_data import GENE_SETS, HEALTHY_AGAINST_SEIZURE, dataset, print_header, print_row

from swarmscope.engine import Run, train

SEARCHES = ("tpm", "ga", "aco", "bpso", "sa")
CLASSIFIERS = ("svm", "knn", "tree", "bayes", "forest")
SMALL_BUDGET = 200


def spread(values: Sequence[float], digits: int = 1) -> str:
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


def inner_percent(run: Run) -> float:
    """The search score without its reward for few features: the figure that the papers call accuracy."""
    weight = float(run.provenance.settings["size_weight"]) * (run.provenance.request.method != "tpm")
    left_out = 1 - len(run.selected) / len(run.features.names)
    return 100 * (run.search_score - weight * left_out) / (1 - weight)


def held_out_percent(run: Run) -> float:
    return 100 * run.figures.accuracy.value


def bgsa_table(jobs: int | None, full: bool) -> None:
    print("\nBonn Z against S, the paper's settings, mean ± SD of 10 runs. Seconds are for all six fits.\n")
    print_header(
        "features",
        "method",
        "search score %",
        "held out %",
        "sensitivity %",
        "specificity %",
        "chosen",
        "seconds",
    )
    for features, method in itertools.product(("wavelet", "frft"), ("bgsa", "bgsa-stepwise")):
        request = {
            "method": method,
            "features": features,
            "classes": HEALTHY_AGAINST_SEIZURE,
            "preset": "paper",
        }
        train(
            dataset("bonn"), jobs=jobs, budget=10, **request
        )  # measures the features, so that they are not timed
        runs = [train(dataset("bonn"), seed=seed, jobs=jobs, **request) for seed in range(10)]
        seizure = runs[0].classes.index("seizure")
        print_row(
            features,
            method,
            spread([inner_percent(run) for run in runs]),
            spread([held_out_percent(run) for run in runs]),
            spread([100 * run.figures.sensitivity[seizure].value for run in runs]),
            spread([100 * run.figures.specificity[seizure].value for run in runs]),
            spread([len(run.selected) for run in runs]),
            spread([run.provenance.seconds for run in runs], 2),
        )


def gene_runs(method: str, seeds: int, jobs: int | None, **settings: object) -> list[list[Run]]:
    """For each gene set, a run for each seed."""
    request = {"method": method, "preset": "paper", **settings}
    return [
        [train(dataset(name), seed=seed, jobs=jobs, **request) for seed in range(seeds)] for name in GENE_SETS
    ]


def mean_cell(runs: Sequence[Run]) -> str:
    figures = np.mean(
        [(held_out_percent(run), inner_percent(run), len(run.selected)) for run in runs], axis=0
    )
    return "{:.1f} ({:.1f}), {:.0f}".format(*figures)


def tpm_table(jobs: int | None, full: bool) -> None:
    seeds = 3 if full else 1
    print(f"\nSVM, the paper's settings, {seeds} seed(s). Cells: held out % (search score %), genes.\n")
    print_header("method", *GENE_SETS, "mean", "slowest run, s")
    for method in SEARCHES:
        by_set = gene_runs(method, seeds, jobs)
        runs = list(itertools.chain(*by_set))
        slowest = max(run.provenance.seconds for run in runs)
        print_row(method, *map(mean_cell, by_set), mean_cell(runs), f"{slowest:.1f}")
    untuned = [100 * np.mean([run.evaluation.baselines["svm"].figure for run in runs]) for runs in by_set]
    print_row("untuned SVM, all genes", *(f"{value:.1f}" for value in (*untuned, np.mean(untuned))), "")


def classifier_table(jobs: int | None, full: bool) -> None:
    budget = None if full else SMALL_BUDGET
    size = f"{budget} candidates a search" if budget else "the paper's settings"
    print(f"\nMeans of the five gene sets, {size}. Cells: held out % (search score %), genes.\n")
    print_header("method", *CLASSIFIERS)
    for method in SEARCHES:
        by_classifier = (gene_runs(method, 1, jobs, classifier=name, budget=budget) for name in CLASSIFIERS)
        print_row(method, *(mean_cell(list(itertools.chain(*by_set))) for by_set in by_classifier))


def main() -> None:
    tables = {"bgsa": bgsa_table, "tpm": tpm_table, "classifiers": classifier_table}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; all by default")
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()!r}")
    for name in arguments.tables or tables:
        tables[name](arguments.jobs, arguments.full)


if __name__ == "__main__":
    main()
