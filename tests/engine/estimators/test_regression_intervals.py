"""The 95% prediction intervals cover 90 to 98% of new groups, on average over seeded training sets."""

import numpy as np
import pytest

from swarmscope.engine.estimators.regression.auto import AutoRegressor
from swarmscope.engine.estimators.regression.intervals import half_width
from swarmscope.engine.estimators.regression.plain import PlsRegressor, RidgeRegressor
from swarmscope.engine.estimators.regression.searches import GaRegressor


def draw(rng: np.random.Generator, groups: int, replicates: int, signal: float) -> tuple[np.ndarray, ...]:
    """Replicates share their group's quantity and most of its features."""
    X = rng.normal(size=(groups, 15))
    y = signal * X[:, :2].sum(axis=1) + rng.normal(size=groups)
    group_of = np.arange(groups).repeat(replicates)
    return X[group_of] + 0.2 * rng.normal(size=(len(group_of), 15)), y[group_of], group_of


@pytest.mark.parametrize(
    ("model", "groups", "replicates", "signal", "trials"),
    [
        pytest.param(AutoRegressor(), 40, 4, 2, 8, id="replicates"),
        pytest.param(AutoRegressor(inner_folds=3), 8, 10, 2, 14, id="few groups"),
        pytest.param(AutoRegressor(inner_folds=3), 70, 1, 0, 10, id="noise"),
        pytest.param(PlsRegressor(), 30, 4, 2, 30, id="pls"),
        pytest.param(RidgeRegressor(), 10, 4, 0, 30, id="ridge on noise"),
        pytest.param(GaRegressor(budget=60, inner_repeats=1), 40, 2, 0, 8, id="search on noise"),
    ],
)
def test_coverage(model, groups, replicates, signal, trials):
    rng, covered = np.random.default_rng(0), []
    for _ in range(trials):
        model.fit(*draw(rng, groups, replicates, signal))
        X, y, _ = draw(rng, 300, 1, signal)
        low, high = model.predict_interval(X).T
        covered.append((low <= y) & (y <= high))
    assert 0.90 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(("groups", "replicates"), [(5, 1), (5, 40), (12, 10), (50, 5), (400, 1)])
@pytest.mark.parametrize("shared", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("freedom", [4, 100], ids=["long tails", "normal"])
def test_the_width_however_much_replicates_agree(groups, replicates, shared, freedom):
    rng = np.random.default_rng(0)

    def errors(group_of: np.ndarray) -> np.ndarray:
        of_group, own = rng.standard_t(freedom, (2, len(group_of)))
        return np.sqrt(shared) * of_group[group_of] + np.sqrt(1 - shared) * own

    group_of, new = np.arange(groups).repeat(replicates), np.sort(np.abs(errors(np.arange(10_000))))
    widths = [half_width(errors(group_of)[None], group_of) for _ in range(100)]
    assert 0.90 <= np.searchsorted(new, widths).mean() / len(new) <= 0.98


def test_rows_of_one_sample_get_the_interval_of_their_mean():
    rng = np.random.default_rng(0)
    y, samples = rng.normal(size=60).repeat(9), np.arange(60).repeat(9)
    X = 10 * y[:, None] + rng.normal(size=(len(y), 1))
    of_rows = PlsRegressor().fit(X, y, groups=samples).predictor_.half_width
    of_means = PlsRegressor().fit(X, y, samples=samples).predictor_.half_width
    assert of_means == pytest.approx(of_rows / 3, rel=0.25)


@pytest.mark.parametrize("groups", [1, 3])
@pytest.mark.parametrize("kind", [AutoRegressor, PlsRegressor, GaRegressor])
def test_too_few_groups_give_a_value_but_no_interval(kind, groups):
    X, y, group_of = draw(np.random.default_rng(0), groups, 5, 2)
    model = kind().fit(X, y, group_of)
    assert np.isfinite(model.predict(X)).all() and np.isnan(model.predict_interval(X)).all()
    assert "at least 4 groups" in model.learned_.notes[-1]
