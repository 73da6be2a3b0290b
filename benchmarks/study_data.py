"""The public data sets that the method benchmarks share, from the folder named by SWARMSCOPE_TEST_DATA."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from swarmscope.engine import Dataset, Monitor, load
from swarmscope.engine.workflow.planning import make_plan, make_request
from swarmscope.engine.workflow.problems import set_up

DATA = Path(os.environ.get("SWARMSCOPE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
GENE_SETS = ("leukemia", "colon", "breast", "lung", "brain")
HEALTHY_AGAINST_SEIZURE = {"healthy": "Z", "seizure": "S"}


@cache
def dataset(name: str) -> Dataset:
    """`bonn`, or one of `GENE_SETS`."""
    if not DATA.is_dir():
        raise SystemExit("Set SWARMSCOPE_TEST_DATA to the folder of real data.")
    if name == "bonn":
        return load(DATA / "eeg" / "bonn", rate=173.61)
    return load(next((DATA / "tables").glob(f"{name}_*.csv.gz")))


def rows(name: str, **request: object) -> tuple[np.ndarray, np.ndarray]:
    """The features and classes that `bgsa` would be trained on."""
    plan = make_plan(dataset(name), make_request(None, {"method": "bgsa", **request}), 1)
    data = set_up(dataset(name), plan, Monitor()).problem.data
    return data.rows.X.astype(np.float64), data.y


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
