import threading

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from swarmscope.engine.base.errors import CancelledError
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.base.threads import cancellable
from swarmscope.engine.estimators.auto import classifier
from swarmscope.engine.estimators.auto.classifier import AutoClassifier
from swarmscope.engine.estimators.auto.discriminant import fit_discriminants
from swarmscope.engine.estimators.auto.searches import budget_for
from swarmscope.engine.estimators.base import Task
from swarmscope.engine.estimators.plain import SvmClassifier
from swarmscope.engine.estimators.predictors.ensemble import RowRanks
from swarmscope.engine.estimators.settings import AutoSettings, SvmSettings
from swarmscope.engine.estimators.svm import final
from swarmscope.engine.estimators.svm.scorer import SvmScorer
from swarmscope.engine.store.records import pack, restore

QUICK = AutoSettings(searches=2, budget=20)


def blobs(rows=150, classes=3, features=10):
    X, y = make_classification(rows, features, n_informative=6, n_classes=classes, random_state=1)
    return X * np.geomspace(1e-3, 1e3, features) + 500, y


def sparse(rows, features, seed=0, shift=1.6):
    """Only the first five columns carry the class."""
    X, y = np.random.default_rng(seed).normal(size=(rows, features)), np.arange(rows) % 2
    X[:, :5] += shift * y[:, None]
    return X, y


def task_of(X, y):
    return Task(X, y, np.arange(len(y)), np.random.default_rng(0), 1, Monitor())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [SvmClassifier(), AutoClassifier(QUICK)])
def test_scikit_learn_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_svm_is_scikit_learns_on_standardised_features(classes, kernel):
    X, y = blobs(300, classes)
    ours = SvmClassifier(SvmSettings(kernel=kernel, C=2, balance_classes=True)).fit(X[:150], y[:150])
    svc = SVC(kernel=kernel, C=2, class_weight="balanced", decision_function_shape="ovo")
    theirs = make_pipeline(StandardScaler(), svc).fit(X[:150], y[:150])
    if classes == 2:
        np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.01)
    won_every_duel = ours.predictor_.scores(X).max(axis=1) > 0
    assert won_every_duel.mean() > 0.85
    np.testing.assert_array_equal(ours.predict(X)[won_every_duel], theirs.predict(X)[won_every_duel])


@pytest.mark.parametrize("gamma", [0.1, None])
def test_the_final_fit_scores_on_the_scorers_scale(gamma):
    X, y = blobs(classes=4)
    rows, kernel = np.arange(len(y)), "rbf" if gamma else "linear"
    scorer = SvmScorer(final.standardised(X), y, [(rows, rows)], kernel=kernel)
    expected = scorer.held_out(np.arange(10) < 7, 3.0, gamma).class_scores[0]
    fitted = final.fit_svm(task_of(X, y), np.arange(7), 3.0, gamma)
    np.testing.assert_allclose(fitted.scores(X), expected, atol=0.01)


def test_cancelling_does_not_wait_for_a_fit():
    monitor, release = Monitor(), threading.Event()
    with pytest.raises(CancelledError):
        cancellable(lambda: (monitor.cancel.set(), release.wait()), monitor)
    release.set()


def test_a_column_that_was_constant_changes_no_answer():
    X, y = blobs()
    X[:, 3] = 0.1
    moved = X + 50 * (np.arange(10) == 3)
    for model in (SvmClassifier().fit(X, y), AutoClassifier(QUICK).fit(X, y)):
        np.testing.assert_array_equal(model.predict_proba(moved), model.predict_proba(X))


@pytest.mark.parametrize("features", [10, 400])
def test_discriminant_matches_its_definition_when_narrow_and_wide(features):
    X, y = blobs(features=features)
    (fitted,) = fit_discriminants(X, y, 3, np.arange(features), [0.5], balance=True)
    Z = final.standardised(X)
    means = np.array([Z[y == label].mean(axis=0) for label in range(3)])
    within = np.cov((Z - means[y]).T, bias=True)
    weights = np.linalg.solve(within + 0.5 * np.diag(np.diag(within) + 0.05), means.T)
    expected = Z @ weights - np.diag(means @ weights) / 2
    assert np.corrcoef(fitted.scores(X).ravel(), expected.ravel())[0, 1] == pytest.approx(1)


def test_an_unshrunken_discriminant_is_scikit_learns():
    X, y = blobs()
    X, y = X[:-40, :6], np.minimum(y[:-40], 1)
    (fitted,) = fit_discriminants(X, y, 2, np.arange(6), [1e-9], balance=False)
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict(X)
    np.testing.assert_array_equal(fitted.scores(X).argmax(axis=1), expected)


def test_ranks_share_ties():
    X = np.random.default_rng(0).integers(5, size=(4, 30)).astype(float)
    np.testing.assert_array_equal(RowRanks().transform(X), 2 * rankdata(X, axis=1) - 1)


def test_auto_finds_a_few_columns_among_many():
    model = AutoClassifier().fit(*sparse(60, 1000))
    assert model.score(*sparse(400, 1000, seed=1)) > 0.9
    assert set(model.learned_.selected[:5]) == set(range(5))
    assert len(model.learned_.selected) <= 20


def test_auto_finds_columns_that_matter_only_together():
    X = np.random.default_rng(0).normal(size=(600, 30))
    y = X[:, 11] * X[:, 23] > 0
    model = AutoClassifier().fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.85
    assert set(model.learned_.selected[:2]) == {11, 23}


def test_auto_sees_through_each_rows_own_gain():
    X, y = sparse(400, 150, shift=2.0)
    X = (X + 5) * np.random.default_rng(1).lognormal(0, 2, (400, 1))
    assert AutoClassifier(QUICK).fit(X[:80], y[:80]).score(X[80:], y[80:]) > 0.9


def test_auto_does_not_ignore_a_rare_class():
    X, y = sparse(2000, 20, shift=0.8)
    train = np.flatnonzero((y[:400] == 0) | (np.arange(400) < 30))
    predicted = AutoClassifier(QUICK).fit(X[train], y[train]).predict(X[400:])
    assert predicted[y[400:] == 1].mean() > 0.6


def test_auto_is_not_confident_on_noise():
    confidence = [
        AutoClassifier().fit(*sparse(60, 1000, seed, 0)).predict_proba(sparse(200, 1000, 9, 0)[0]).max(axis=1)
        for seed in range(3)
    ]
    assert np.mean(confidence) < 0.68


def test_copies_within_a_group_do_not_flatter_the_inner_scores():
    X, y = sparse(40, 50, shift=0)
    groups = np.repeat(np.arange(40), 5)
    learned = AutoClassifier(QUICK).fit(X[groups], y[groups], groups).learned_
    assert (learned.inner_scores.argmax(axis=1) == y[groups][learned.inner_rows]).mean() < 0.75


def test_auto_repeats_exactly_on_any_number_of_threads_and_survives_storing():
    X, y = blobs(90, features=120)
    settings = AutoSettings(budget=200)
    one, many = (AutoClassifier(settings, n_jobs=jobs).fit(X, y) for jobs in (1, 12))
    assert fingerprint((one.predictor_, one.curves_)) == fingerprint((many.predictor_, many.curves_))
    np.testing.assert_array_equal(restore(*pack(one.predictor_)).scores(X), one.predictor_.scores(X))


def test_searches_report_live_steps_and_can_be_cancelled():
    X, y = sparse(60, 300)
    model = AutoClassifier(QUICK).fit(X, y)
    assert [curve.name for curve in model.curves_] == ["search 1", "search 2"]
    last = model.curves_[0].steps[-1]
    assert last.positions.shape == (len(last.scores), 2)
    assert last.size == len(last.chosen)
    monitor = Monitor(on_step=lambda *_: monitor.cancel.set())
    with pytest.raises(CancelledError):
        AutoClassifier().fit(X, y, monitor=monitor)


def test_one_group_for_each_class_gives_an_untuned_svm():
    X, y = sparse(40, 8)
    model = AutoClassifier().fit(X, y, groups=y)
    assert model.score(X, y) > 0.9
    assert "too few groups" in model.learned_.notes[-1]


@pytest.mark.parametrize("seed", range(12))
def test_awkward_small_data_gives_finite_probabilities(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(5, 25), rng.integers(2, 6)
    X = rng.integers(rng.choice([1, 2, 50]), size=(rows, rng.choice([1, 3, 120]))).astype(float)
    y = np.r_[np.arange(classes), rng.integers(2, size=rows - classes)]
    model = AutoClassifier(QUICK.replace(searches=4)).fit(X, y, rng.integers(rng.integers(2, 9), size=rows))
    assert np.isfinite(model.predict_proba(np.vstack([X, X[:1] + 1e300]))).all()
    assert len(model.learned_.selected)


def test_large_data_is_subsampled_and_says_so(monkeypatch):
    monkeypatch.setattr(classifier, "_SELECTION_ROWS", 600)
    monkeypatch.setattr(classifier, "_POOL_ROWS", 800)
    monkeypatch.setattr(final, "FIT_ROWS", 300)
    X, y = sparse(1000, 8)
    model = AutoClassifier(QUICK).fit(X, y)
    assert model.score(*sparse(400, 8, seed=1)) > 0.93
    assert "compared on 600 rows and fitted on 800" in " ".join(model.learned_.notes)
    assert "at most 300 rows" in model.learned_.notes[-1]
    assert (model.learned_.inner_scores.argmax(axis=1) == y[model.learned_.inner_rows]).mean() > 0.9
    assert len(final.fit_svm(task_of(X, y), np.arange(5, 8), 1.0, 1.0).vectors) <= 300


def test_the_budget_peaks_on_middling_data():
    assert budget_for(30, 2) < budget_for(200, 2) > budget_for(600, 2) > budget_for(600, 10)


@pytest.mark.parametrize("budget", [10, 60])
def test_the_searches_share_a_given_budget(budget):
    curves = AutoClassifier(AutoSettings(budget=budget)).fit(*sparse(40, 8)).curves_
    assert sum(curve.steps[-1].evaluations for curve in curves) == budget


def test_svm_lists_its_features_best_first():
    X, y = sparse(100, 12)
    assert set(SvmClassifier().fit(X[:, ::-1], y).learned_.selected[:5]) == set(range(7, 12))
