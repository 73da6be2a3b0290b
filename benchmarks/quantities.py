"""Predicting a quantity on default settings, against plain PLS on the same folds.

Run `python benchmarks/quantities.py`. A cell is the mean over three seeds, and the range. Times are of `train`
alone, on every core. `--others` runs the sets that took no part in choosing the defaults.
"""

import sys
import time
from typing import Any

import numpy as np
from study_data import DATA, print_header, print_row

from swarmscope import engine

SEEDS = (0, 1, 2)
# Source, target, and the column of groups.
SPECTRA = (
    *(
        (f"raman/bioprocess/anton_{laser}.csv.gz", target, "specimen")
        for laser in (532, 785)
        for target in ("glucose", "Mg_SO4")
    ),
    ("raman/tablets/tablets.csv.gz", "active_percent", "batch"),
)
SWEEPS = (("vna/echo-range", "distance", None),)
OTHERS = (
    ("raman/bioprocess/anton_785.csv.gz", "Na_acetate", "specimen"),
    *(("raman/sugars/mixtures_5s.csv", target, None) for target in ("sucrose_ul", "glucose_ul")),
    *(("raman/sugars/mixtures_0.5s.csv", target, None) for target in ("fructose_ul", "maltose_ul")),
    *(
        ("raman/amino-acids/mixtures_mean.csv", target, None)
        for target in ("Alanine", "Histidine", "Glucosamine")
    ),
)


def cell(values: np.ndarray, digits: int) -> str:
    return f"{values.mean():.{digits}f} ({values.min():.{digits}f} to {values.max():.{digits}f})"


def measure(source: str, target: str, group: str | None) -> np.ndarray:
    """Prints a row, and returns each seed's RMSE over plain PLS's."""
    dataset, results, refused = engine.load(DATA / source, target=target, group=group), [], 0
    for seed in SEEDS:
        start = time.perf_counter()
        run: Any = engine.train(dataset, seed=seed)
        seconds, ours, plain = time.perf_counter() - start, run.figures, run.evaluation.baselines["pls"]
        results.append((ours.rmse, ours.rmse / plain.rmse, ours.r2, plain.r2, ours.coverage, seconds))
        refused = max(refused, len(dataset.samples) - ours.count)
    rmse, ratio, r2, plain_r2, coverage, seconds = np.transpose(results)
    cells = cell(ratio, 2), cell(r2, 3), f"{plain_r2.mean():.3f}", cell(coverage, 3)
    print_row(source, target, f"{rmse.mean():.3g}", *cells, refused, f"{seconds.mean():.1f} s")
    return ratio


if __name__ == "__main__":
    print_header("data", "target", "RMSE", "over PLS's", "R²", "PLS's R²", "coverage", "most refused", "time")
    others = "--others" in sys.argv
    ratios = [measure(*case) for case in (OTHERS if others else SPECTRA)]
    for case in () if others else SWEEPS:
        measure(*case)
    print(f"\nGeometric mean of the spectra's ratios: {cell(np.exp(np.log(ratios).mean(axis=0)), 2)}")
