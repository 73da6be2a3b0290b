import inspect
import threading
from typing import Any

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from swarmscope.engine import GaClassifier, SvmClassifier, SwarmSelector, classify, load, train
from swarmscope.engine.base.errors import CancelledError, InputError
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.estimators.foreign import foreign_method
from swarmscope.engine.estimators.settings import SvmSettings
from swarmscope.engine.estimators.wrapper.settings import GaSettings
from swarmscope.engine.store.records import pack

SEARCHES = ["ga", "bgsa", "bgsa-stepwise", "tpm", "bpso", "aco", "sa", "random"]


def planted(rows=90, classes=3, seed=0):
    """Columns 2 and 7 tell the classes apart."""
    X, y = np.random.default_rng(seed).normal(size=(rows, 10)), np.arange(rows) % classes
    X[:, 2] += 5 * (y == 1)
    X[:, 7] += 5 * (y == 2)
    return X, np.array(["low", "high", "mid"])[y]


def test_settings_are_flat_parameters():
    assert inspect.signature(GaClassifier).parameters["crossover"].default == 0.7
    assert "The chance that a bit flips." in (GaClassifier.__doc__ or "")
    whole = GaClassifier(GaSettings(budget=100, agents=5), random_state=3, agents=6)
    assert clone(whole).get_params() == GaClassifier(budget=100, agents=6, random_state=3).get_params()
    assert whole.set_params(mutation=0.1, settings=GaSettings(budget=50)).checked_settings() == GaSettings(
        budget=50, mutation=0.1
    )
    with pytest.raises(TypeError, match="budgte"):
        GaClassifier(budgte=100)


@pytest.mark.parametrize(
    "grid", [{"gamma": np.array([1e5, 0.1])}, {"settings": [SvmSettings(gamma=1e5), SvmSettings(gamma=0.1)]}]
)
def test_a_grid_search_overrides_the_given_settings(grid):
    search = GridSearchCV(SvmClassifier(SvmSettings(gamma=1e4)), grid, cv=3).fit(*planted())
    assert search.best_estimator_.learned_.parameters["gamma"] == 0.1
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (SvmClassifier(C=-1), "C cannot be -1"),
        (GaClassifier(SvmSettings()), "should be a GaSettings"),
        (SwarmSelector("pso"), "method cannot be 'pso'"),
        (SwarmSelector(estimator=SVC(C=-1), budget=10), "SVC could not be fitted"),
    ],
)
def test_bad_values_fail_in_fit(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*planted())


def test_data_frames_keep_their_names():
    X, y = planted()
    frame = pytest.importorskip("pandas").DataFrame(X, columns=list("abcdefghij"))
    assert SvmClassifier().fit(frame, y).feature_names_in_.tolist() == list("abcdefghij")
    selector: Any = SwarmSelector().set_output(transform="pandas")
    assert selector.fit_transform(frame, y).equals(frame[["c", "h"]])


def test_the_selector_picks_what_the_classifier_picks():
    X, y = planted()
    X[0, 2] = np.nan
    selector, classifier = SwarmSelector(budget=40).fit(X, y), GaClassifier(budget=40).fit(X, y)
    assert selector.search_score_ == classifier.learned_.search_score
    np.testing.assert_array_equal(selector.transform(X), X[:, np.sort(classifier.learned_.selected)])


@pytest.mark.parametrize("method", SEARCHES)
def test_every_search_selects_for_a_given_classifier(method):
    selector = SwarmSelector(method, LinearDiscriminantAnalysis(), budget=60, inner_folds=2).fit(*planted())
    assert selector.selected_[:2].tolist() in ([2, 7], [7, 2])
    assert selector.get_support().sum() <= 6


def test_the_selector_serves_a_regressor_that_fails_on_few_columns():
    X = np.random.default_rng(0).normal(size=(80, 10))
    selector = SwarmSelector("sa", PLSRegression(2), budget=150, inner_folds=3).fit(X, X[:, 3] - X[:, 8])
    assert selector.get_feature_names_out().tolist() == ["x3", "x8"]
    assert selector.search_score_ == pytest.approx(0.9 + 0.1 * 0.8)


def test_the_selector_keeps_groups_whole():
    rng, groups = np.random.default_rng(0), np.arange(160) // 4
    X, y = rng.normal(size=(40, 10))[groups], groups % 2
    selector = SwarmSelector(estimator=SVC(C=100, gamma=5), budget=10, objective="accuracy", size_weight=0)
    assert selector.fit(X, y, groups).search_score_ < 0.8
    assert selector.fit(X, y).search_score_ > 0.95


def test_the_selector_is_tuned_in_a_pipeline():
    pipeline = make_pipeline(SwarmSelector(budget=30), LinearDiscriminantAnalysis())
    grid = {"swarmselector__method": ["ga", "sa"], "swarmselector__prefilter": [1, 5]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(*planted())
    assert search.best_params_["swarmselector__prefilter"] == 5
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("estimator", [None, RidgeClassifier()])
def test_the_selector_passes_the_estimator_checks(estimator):
    check_estimator(SwarmSelector("ga", estimator, budget=10, inner_folds=2, inner_repeats=1), on_skip=None)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(copy=False), LogisticRegression(class_weight={"low": 2})),
        RidgeClassifier(),
        SVC(decision_function_shape="ovo"),
        OutputCodeClassifier(RidgeClassifier(), code_size=4, random_state=0),
    ],
)
def test_a_foreign_classifier_gives_its_own_verdicts(estimator, classes):
    (X, y), (new, truth) = planted(classes=classes), planted(200, classes, seed=1)
    fitted = foreign_method(estimator).estimator("classes").fit(X, y)
    np.testing.assert_array_equal(fitted.predict(new), clone(estimator).fit(X, y).predict(new.copy()))
    assert fitted.predict_proba(new).max(axis=1).mean() == pytest.approx(fitted.score(new, truth), abs=0.1)
    assert np.isfinite(fitted.predict_proba(np.full((1, 10), np.nan))).all()
    with pytest.raises(InputError, match="pickle"):
        pack(fitted.predictor_)


def test_a_foreign_estimator_follows_the_seed():
    X, y = planted()
    method = foreign_method(make_pipeline(StandardScaler(), RandomForestClassifier(3)))
    first, again, other = (
        method.estimator("classes", seed=seed).fit(X, y).predict_proba(X) for seed in (1, 1, 2)
    )
    assert method.name == "StandardScaler + RandomForestClassifier"
    assert (first == again).all()
    assert (first != other).any()


def test_a_foreign_search_is_given_the_groups():
    search = GridSearchCV(SVC(), {"gamma": [1e5, 0.1]}, cv=GroupKFold(2))
    fitted = foreign_method(search).estimator("classes").fit(*planted(), groups=np.arange(90) // 9)
    assert fitted.learned_.parameters == {"gamma": 0.1}


def test_a_foreign_fit_can_be_cancelled():
    monitor, release = Monitor(), threading.Event()

    class Slow(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            monitor.cancel.set()
            release.wait()

    with pytest.raises(CancelledError):
        foreign_method(Slow()).estimator("classes").fit(*planted(), monitor=monitor)
    release.set()


def test_a_foreign_regressor_gives_its_own_values_and_an_interval():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 6))
    y = 3 * X[:, 4] + rng.normal(size=1200)
    fitted = foreign_method(PLSRegression(3)).estimator("quantity").fit(X[:200], y[:200])
    np.testing.assert_allclose(fitted.predict(X), PLSRegression(3).fit(X[:200], y[:200]).predict(X))
    low, high = fitted.predict_interval(X[200:]).T
    assert ((low < y[200:]) & (y[200:] < high)).mean() == pytest.approx(0.95, abs=0.03)
    assert fitted.learned_.selected[0] == 4


def test_one_of_ours_is_a_method_that_can_be_stored():
    fitted = foreign_method(SvmClassifier(C=7)).estimator("classes").fit(*planted())
    assert fitted.learned_.parameters["C"] == 7
    assert pack(fitted.predictor_)[0]["predictor"]["$"] == "svm"


def test_only_classifiers_and_regressors_are_methods():
    for wrong in (StandardScaler(), SVC):
        with pytest.raises(InputError, match="classifier or regressor"):
            foreign_method(wrong)
    with pytest.raises(InputError, match="SVC cannot predict a quantity"):
        foreign_method(SVC()).estimator("quantity")


@pytest.mark.parametrize("labels", [(1, 2), (10, 9), ("well", "ill")])
def test_a_foreign_estimator_can_name_the_users_labels(labels):
    X, y = np.random.default_rng(0).normal(size=(40, 3)), np.tile(labels, 20)
    eager = LogisticRegression(class_weight={labels[0]: 1000})
    model = train(load(X, labels=y), method=eager, outer_folds=2).model
    assert {each.verdict for each in classify(model, X).verdicts} - {None} == {str(labels[0])}
