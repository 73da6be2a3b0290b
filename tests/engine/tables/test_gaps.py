"""A blank is filled in only where the answer does not rest on it."""

import numpy as np
import pytest

from swarmscope import engine
from swarmscope.engine.tables.gaps import GapCheck


def table(seed, width=6, count=60):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, width))
    return X, 10 + 3 * X[:, 2] + rng.normal(size=count) * 0.3


def trained(X, y, method, **settings):
    labels = {"labels": y, "target": "y"} if method in ("pls", "svr") else {"labels": y > 10}
    return engine.train(engine.load(X, **labels), method=method, outer_folds=2, **settings)


def reasons(model, blank, width=6):
    X = table(1, width, 10)[0] / 2
    X[:, blank] = np.nan
    return [each.reason for each in engine.classify(model, X).verdicts]


@pytest.mark.parametrize(("method", "width"), [("pls", 6), ("svr", 6), ("svm", 6), ("auto", 100)])
def test_a_blank_key_column_is_named_and_an_idle_one_is_filled_in(tmp_path, method, width):
    run = trained(*table(0, width), method)
    engine.save_model(run.model, tmp_path / "m.swarmmodel")
    model = engine.load_model(tmp_path / "m.swarmmodel")
    assert all("feature 3" in reason for reason in reasons(model, [2], width))
    assert not any(reasons(model, [0, 5], width))
    older = model.replace(checks=tuple(each for each in model.checks if not isinstance(each, GapCheck)))
    assert not any(reasons(older, [2], width))


def test_columns_are_weighed_through_the_steps():
    X, y = table(0)
    assert all(reasons(trained(X, y, "pls", steps="pca").model, [2]))


def test_the_limit_is_what_training_samples_lacked():
    X, y = table(0)
    X[0, 2] = np.nan
    run = trained(X, y, "pls")
    assert len(run.held_out.reasons) == 1 and "feature 3" in "".join(run.held_out.reasons.values())
    assert all(reasons(run.model, [2]))
    X[::5, 2] = np.nan
    assert not any(reasons(trained(X, y, "pls").model, [2]))
