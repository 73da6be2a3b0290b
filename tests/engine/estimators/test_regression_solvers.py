"""The closed forms give scikit-learn's values."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import KernelCenterer, scale
from sklearn.svm import SVR

from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.data.rows import Transform
from swarmscope.engine.estimators.regression.additive import additive_gains
from swarmscope.engine.estimators.regression.bands import Bands, PlsObjective
from swarmscope.engine.estimators.regression.families import EPSILON, Pls
from swarmscope.engine.estimators.regression.plain import PlsRegressor, RidgeRegressor, SvrRegressor
from swarmscope.engine.estimators.regression.solvers import forward_selection, kernel_ridge
from swarmscope.engine.estimators.regression.task import Folds, RegressionTask
from swarmscope.engine.search.space import Candidates

TALL_AND_WIDE = pytest.mark.parametrize("columns", [12, 90])


def problem(columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, columns)) * rng.uniform(0.5, 3, columns) + 10
    return X, X[:, :4] @ [1, -2, 0.5, 1] + rng.normal(size=40)


def task_of(X: np.ndarray, y: np.ndarray) -> RegressionTask:
    rows = np.arange(len(y))
    return RegressionTask(X, y, rows // 2, np.random.default_rng(0), 1, Monitor(), rows, (Transform(),), True)


@TALL_AND_WIDE
@pytest.mark.parametrize("standardise", [False, True])
def test_pls(columns, standardise):
    X, y = problem(columns)
    ours = PlsRegressor(components=5, standardise=standardise).fit(X[:30], y[:30])
    assert ours.predict(X) == pytest.approx(
        PLSRegression(5, scale=standardise).fit(X[:30], y[:30]).predict(X)
    )


@TALL_AND_WIDE
def test_pls_on_all_folds_at_once(columns):
    X, y = problem(columns)
    folds = Folds.of(task_of(X, y), 4)
    path = Pls(Monitor()).path(X - X.mean(axis=0), y, folds.train, np.array([[1], [6]]))
    for components, ours in zip((1, 6), folds.held_out(path), strict=True):
        model, splits = PLSRegression(components, scale=False), PredefinedSplit(folds.split_of[0])
        assert ours[0] == pytest.approx(cross_val_predict(model, X, y, cv=splits))


def test_the_score_of_a_choice_of_bands():
    X, y = problem(90)
    task, centred = task_of(X, y), X - X.mean(axis=0)
    folds, bands = Folds.of(task, 4), Bands.runs(centred, y, 6)
    objective = PlsObjective(task, centred, bands, folds)
    rng = np.random.default_rng(1)
    candidates = Candidates(np.tri(6, dtype=bool)[[1, 4]], rng.random((2, 1)) / 2)
    counts = objective.values(candidates)[0]
    for mask, count, ours in zip(candidates.masks, counts, objective.rmse(candidates), strict=True):
        model, splits = PLSRegression(int(count), scale=False), PredefinedSplit(folds.split_of[0])
        theirs = cross_val_predict(model, X[:, bands.columns_of(mask)], y, cv=splits)
        assert ours == pytest.approx(np.sqrt(np.mean((theirs - y) ** 2)))


@TALL_AND_WIDE
def test_ridge(columns):
    X, y = problem(columns)
    ours = RidgeRegressor(penalty=0.2, standardise=False).fit(X[:30], y[:30])
    theirs = Ridge(0.2 * X[:30].var(axis=0).sum()).fit(X[:30], y[:30])
    assert ours.predict(X) == pytest.approx(theirs.predict(X))


def test_kernel_ridge():
    X, y = problem(12)
    kernel = rbf_kernel(X, gamma=0.01)
    centred = KernelCenterer().fit_transform(kernel)
    coefficients, intercepts = kernel_ridge(kernel, y, np.array([0.1]), Monitor().check)
    theirs = KernelRidge(0.1 * centred.trace() / len(y), kernel="precomputed").fit(centred, y - y.mean())
    assert kernel @ coefficients[:, 0] + intercepts == pytest.approx(theirs.predict(centred) + y.mean())


def test_svr():
    X, y = problem(12)
    ours = SvrRegressor(C=3, gamma=0.5).fit(X, y)
    theirs = SVR(C=3, gamma=0.5 / (2 * 12), epsilon=EPSILON).fit(scale(X), scale(y))
    assert (ours.predict(X) - y.mean()) / y.std() == pytest.approx(theirs.predict(scale(X)), abs=0.01)


def test_forward_selection():
    X, y = problem(8)
    X, rows = scale(X), np.arange(len(y))
    selector = SequentialFeatureSelector(LinearRegression(), n_features_to_select=3, cv=[(rows, rows)])
    chosen, ours = selector.fit(X, y).get_support(), forward_selection(X, y, 3)[:, -1]
    assert ours[chosen] == pytest.approx(LinearRegression().fit(X[:, chosen], y).coef_)
    assert not ours[~chosen].any()


def test_additive_gains_find_a_curve_that_has_no_slope():
    X = scale(np.random.default_rng(0).normal(size=(200, 50)))
    gains = additive_gains(X, np.abs(X[:, 7]) + X[:, 3], Monitor().check)
    assert np.argsort(-gains)[:2].tolist() == [3, 7]
