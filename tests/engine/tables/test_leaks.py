"""Columns that nearly copy the label, and true markers that only look like them."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from swarmscope import engine
from swarmscope.engine.base.errors import InputError
from swarmscope.engine.tables.leaks import class_leaks, quantity_leaks

RNG = np.random.default_rng(0)
ILL = np.arange(60) % 2
NOISE = RNG.normal(size=(60, 5))
DAYS = RNG.integers(20, 3000, 60)
AMOUNT = np.round(RNG.uniform(3, 15, 60), 3)


def typos(values, wrong):
    return np.where(np.isin(np.arange(len(values)), (7, 30)), wrong, values)


def beside_noise(column):
    return np.column_stack([NOISE, column])


def write(path, columns):
    lines = [list(columns), *zip(*columns.values(), strict=True)]
    path.write_text("\n".join(",".join(map(str, line)) for line in lines).replace("nan", ""))
    return path


@pytest.mark.parametrize(
    "column",
    [
        typos(ILL, 1 - ILL),
        typos(ILL / 2, 11),
        np.where(DAYS % 4 == 0, np.nan, ILL),
        ILL * (1 + DAYS % 4),
        1 + 2 * ILL + DAYS % 2,
        np.where(ILL, DAYS, np.nan),
        np.where(ILL, DAYS, -1),
    ],
    ids=["typos", "other codes", "gaps", "stage", "early or late", "blank", "does not apply"],
)
def test_a_copy_of_the_classes(column):
    assert class_leaks(beside_noise(column), ILL) == [5]


def test_a_column_that_singles_out_one_of_several_classes():
    y = np.arange(60) % 3
    assert class_leaks(beside_noise(np.where(y == 0, np.nan, DAYS)), y) == [5]


@pytest.mark.parametrize(
    "column",
    [100 * ILL + NOISE[:, 0], np.round(50 * ILL + 4 * NOISE[:, 0]), np.where(DAYS % 6 == 0, 1 - ILL, ILL)],
    ids=["far apart", "whole numbers", "a symptom"],
)
def test_a_marker_of_the_classes(column):
    assert class_leaks(beside_noise(column), ILL) == []


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_known_tables_lose_nothing(load):
    X, y = load(return_X_y=True)
    assert class_leaks(X, y) == class_leaks(X[y < 2], y[y < 2]) == []


def test_a_gene_at_the_detection_limit_in_one_class_is_a_marker():
    genes = np.maximum(np.random.default_rng(1).normal(100, 200, (60, 50)), 20)
    assert class_leaks(np.column_stack([genes, np.where(ILL, DAYS + 100, 20)]), ILL) == []


def test_among_many_columns_one_fits_few_samples_by_chance():
    X = np.random.default_rng(1).integers(0, 2, (12, 5000)).astype(float)
    X[:, 0] = ILL[:12]
    assert class_leaks(X[:, :1], ILL[:12]) == [0]
    assert class_leaks(X, ILL[:12]) == []


@pytest.mark.parametrize(
    "column",
    [
        AMOUNT * 18.016,
        np.round(AMOUNT),
        typos(np.round(5 - AMOUNT * 1.8, 1), 999),
        np.round(np.log2(AMOUNT), 2),
    ],
    ids=["rescaled", "rounded", "typos", "logarithm"],
)
def test_a_copy_of_a_quantity(column):
    assert quantity_leaks(beside_noise(column), AMOUNT) == [5]


def test_the_quantity_may_be_the_rounded_one():
    assert quantity_leaks(beside_noise(AMOUNT * 18), np.round(AMOUNT, 1)) == [5]


@pytest.mark.parametrize("y", [AMOUNT, np.arange(60.0), np.arange(60.0) % 5])
def test_a_precise_marker_of_a_quantity(y):
    assert quantity_leaks(beside_noise(np.round(y + 0.02 * NOISE[:, 0], 3)), y) == []


def test_leaks_are_set_aside_until_they_are_kept(tmp_path):
    columns = {"label": np.where(ILL, "dead", "alive"), "a": NOISE[:, 0], "b": NOISE[:, 1]}
    columns |= {"stage": ILL * (1 + DAYS % 4), "days_to_death": np.where(ILL, DAYS, np.nan)}
    path = write(tmp_path / "t.csv", columns)
    run = engine.train(engine.load(path), method="svm", jobs=1)
    caveats = {each.code: each.values for each in run.evaluation.caveats}
    assert caveats["label_leak"] == {"columns": ("stage", "days_to_death")}
    assert "confounded" not in caveats
    assert run.features.names == ("a", "b") and not run.figures.beats_chance
    kept = engine.train(engine.load(path, keep="stage"), method="svm", jobs=1)
    assert kept.features.names == ("a", "b", "stage")


def test_a_copy_of_the_target_is_set_aside(tmp_path):
    path = write(tmp_path / "t.csv", {"a": NOISE[:, 0], "mg": np.round(AMOUNT * 18), "mmol": AMOUNT})
    assert engine.train(engine.load(path), target="mmol", method="pls", jobs=1).features.names == ("a",)


def test_nothing_but_a_leak(tmp_path):
    path = write(tmp_path / "t.csv", {"label": np.where(ILL, "dead", "alive"), "flag": ILL})
    with pytest.raises(InputError, match="keep"):
        engine.train(engine.load(path), method="svm", jobs=1)
