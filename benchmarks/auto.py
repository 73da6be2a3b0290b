"""Held-out accuracy of `auto` on defaults, beside a standardised linear SVM on the same outer folds.

Run `python benchmarks/auto.py` for Bonn and the gene tables, or name any of bonn, genes, raman and vna.
Figures are means of three seeds. The time is that of the slowest run, its features included.
"""

import sys
from collections.abc import Iterator

import numpy as np
from study_data import DATA, GENE_SETS, HEALTHY_AGAINST_SEIZURE, dataset, print_header, print_row

from swarmscope.engine import Dataset, load, train
from swarmscope.engine.estimators.svm.scorer import warm_up

SEEDS = range(3)
Case = tuple[str, Dataset, dict]


def bonn() -> Iterator[Case]:
    yield "Bonn A-B-C-D-E", dataset("bonn"), {}
    yield "Bonn AB-CD-E", dataset("bonn"), {"healthy": ("Z", "O"), "between": ("N", "F"), "seizure": "S"}
    yield "Bonn ABCD-E", dataset("bonn"), {"rest": ("Z", "O", "N", "F"), "seizure": "S"}
    yield "Bonn A-E", dataset("bonn"), HEALTHY_AGAINST_SEIZURE


def genes() -> Iterator[Case]:
    for name in GENE_SETS:
        yield name, dataset(name), {}


def raman() -> Iterator[Case]:
    yield "chlorinated", load(DATA / "raman" / "chlorinated"), {}
    colon = load(DATA / "raman" / "mouse-colon" / "spectra.csv", label="annotation")
    yield "mouse colon", colon, {"normal": "Normal", "tumour": ("Adenom", "Karzinom")}


def vna() -> Iterator[Case]:
    yield "materials", load(DATA / "vna" / "materials-s21"), {}


def measure(name: str, data: Dataset, classes: dict) -> float:
    runs = [train(data, seed=seed, classes=classes) for seed in SEEDS]
    linear = [train(data, method="svm", kernel="linear", seed=seed, classes=classes) for seed in SEEDS]
    accuracy = np.mean([run.figures.accuracy.value for run in runs])
    print_row(
        name,
        f"{accuracy:.3f}",
        f"{np.mean([run.figures.balanced_accuracy.value for run in runs]):.3f}",
        f"{np.mean([run.figures.accuracy.value for run in linear]):.3f}",
        f"{np.mean([run.evaluation.baselines['svm'].figure for run in runs]):.3f}",
        f"{np.mean([len(run.selected) for run in runs]):.0f}",
        f"{np.mean([run.frequency[list(run.selected)].mean() for run in runs]):.0%}",
        f"{max(run.provenance.seconds for run in runs):.1f}",
    )
    return float(accuracy)


def main() -> None:
    suites = {suite.__name__: suite for suite in (bonn, genes, raman, vna)}
    names = sys.argv[1:] or ["bonn", "genes"]
    if not set(names) <= set(suites):
        raise SystemExit(__doc__)
    warm_up()
    print_header(
        "data", "auto", "balanced", "linear SVM", "untuned SVM", "listed", "folds that agree", "seconds"
    )
    accuracy = {case[0]: measure(*case) for name in names for case in suites[name]()}
    if "genes" in names:
        print(f"\nMean of the gene tables: {np.mean([accuracy[name] for name in GENE_SETS]):.3f}.")


if __name__ == "__main__":
    main()
