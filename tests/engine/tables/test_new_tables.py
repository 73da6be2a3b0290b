"""A new table is read with the model's columns in mind."""

import numpy as np
import pytest

from swarmscope import engine

FEATURES = [f"m{at}" for at in range(6)]


def write(path, count, before=(), after=(), seed=1):
    X = np.random.default_rng(seed).normal(size=(count, 6)).round(3)
    columns = {**dict(before), **dict(zip(FEATURES, X.T / (1 + seed), strict=True)), **dict(after)}
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    y = 10 + 3 * np.random.default_rng(0).normal(size=(40, 6))[:, 0].round(3) + np.arange(40) % 3
    path = write(tmp_path_factory.mktemp("model") / "t.csv", 40, after={"conc (mM)": y}, seed=0)
    return engine.train(engine.load(path, target="conc (mM)"), method="pls").model


def names(model, path, **options):
    verdicts = engine.classify(model, path, **options).verdicts
    assert all(each.value for each in verdicts)
    return [each.sample for each in verdicts]


@pytest.mark.parametrize(("title", "cells"), [("Platte", [1, 1, 2, 2]), ("day", [0.5, 1, 1.5, 2])])
def test_any_column_that_the_model_does_not_use_parts_rows(model, tmp_path, title, cells):
    path = write(tmp_path / "t.csv", 4, {"sample": "abab"}, {title: cells})
    assert len(names(model, path)) == 4
    assert names(model, path, replicates=title) == ["a", "b"]


def test_row_numbers_and_a_larger_panel_do_not_part_replicates(model, tmp_path):
    panel = {f"x{at}": np.arange(12) * 7 + at for at in range(30)}
    for extra, count in (({"Zeile": range(12)}, 6), (panel, 6), (panel | {"rack": [1] * 6 + [2] * 6}, 12)):
        assert len(names(model, write(tmp_path / "t.csv", 12, {"sample": "abcdef" * 2}, extra))) == count


@pytest.mark.parametrize("count", [1, 3, 12])
def test_the_features_show_which_way_a_table_lies(model, tmp_path, count):
    ids = [str(101 + at) for at in range(count)]
    assert names(model, write(tmp_path / "t.csv", count, {"Probe": ids})) == ids


@pytest.mark.parametrize("word", ["pending", "<LOD"])
def test_a_word_for_a_reference_value_costs_only_that_value(model, tmp_path, word):
    cells = [word, 3.5, 4.5, word, 6.5, 7.5]
    path = write(
        tmp_path / "t.csv", 6, {"sample": "abcdef"}, {"conc (mM)": cells, "age": [*range(30, 35), word]}
    )
    assert [each.truth for each in engine.classify(model, path).verdicts] == [None, 3.5, 4.5, None, 6.5, 7.5]
    run = engine.evaluate(model, path)
    assert run.held_out.truth.tolist() == [3.5, 4.5, 6.5, 7.5] and len(run.excluded) == 2
