import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from swarmscope.engine import methods
from swarmscope.engine.base.errors import CancelledError
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.base.settings import build_settings, describe_settings
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.estimators.base import Task
from swarmscope.engine.estimators.wrapper.inner import inner_splits
from swarmscope.engine.estimators.wrapper.search import CLASSIFIERS
from swarmscope.engine.store.records import pack, restore

METHODS = [method for method in methods("table") if "classes" in method.estimators]
BY_NAME = {method.name: method for method in METHODS}
SEARCHES = [name for name in BY_NAME if "classifier" in BY_NAME[name].settings_type.model_fields]


def estimator(name, jobs=1, paper=False, **values):
    method = BY_NAME[name]
    values = {**method.presets["paper"], **values} if paper else values
    return method.estimator("classes", build_settings(method.settings_type, values), 0, jobs)


def planted(rows=90, columns=12, seed=0):
    """Three classes told apart by columns 2 and 7, in wildly different units."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    X = rng.normal(size=(rows, columns))
    X[:, 2] += 5 * (y == 1)
    X[:, 7] += 5 * (y == 2)
    return X * np.logspace(-9, 6, columns), y


@pytest.mark.parametrize("name", SEARCHES)
def test_every_method_finds_the_planted_columns_within_its_budget(name):
    fitted = estimator(name, budget=200).fit(*planted())
    assert fitted.score(*planted(300, seed=1)) > 0.9
    assert set(fitted.learned_.selected[:2]) == {2, 7}
    assert (len(fitted.learned_.selected) == 12) == (name in ("pso", "grid"))
    assert 190 < sum(curve.steps[-1].evaluations for curve in fitted.curves_) <= 200
    last = max(fitted.curves_, key=lambda curve: curve.name).steps[-1]
    assert last.chosen.tolist() == sorted(fitted.learned_.selected)
    assert last.best == fitted.learned_.search_score
    assert last.positions.shape == (len(last.scores), 2)
    assert fitted.learned_.parameters["gamma"] == pytest.approx(fitted.learned_.predictor.gamma, rel=1e-3)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_classifier_learns_is_stored_and_ignores_the_thread_count(classifier):
    one, two = (estimator("ga", jobs, classifier=classifier, budget=60).fit(*planted()) for jobs in (1, 2))
    X, y = planted(300, seed=1)
    assert one.score(X, y) > 0.9
    assert fingerprint((one.predictor_, one.curves_)) == fingerprint((two.predictor_, two.curves_))
    assert (restore(*pack(one.predictor_)).scores(X) == one.predictor_.scores(X)).all()


@pytest.mark.parametrize(
    ("name", "classifier"), [("bgsa", "svm"), ("tpm", "knn"), ("bgsa-stepwise", "tree"), ("pso", "bayes")]
)
def test_passes_the_estimator_checks(name, classifier):
    check_estimator(estimator(name, classifier=classifier, budget=16, inner_repeats=1), on_skip=None)


def test_works_in_a_pipeline():
    assert (
        cross_val_score(make_pipeline(StandardScaler(), estimator("bpso", budget=50)), *planted()).mean()
        > 0.9
    )


@pytest.mark.parametrize("name", ["bgsa", "tpm"])
@pytest.mark.parametrize(("columns", "flattered"), [(2000, 0.85), (150, 0.6)])
def test_noise_gets_a_high_search_score_but_no_confidence(name, columns, flattered):
    rng = np.random.default_rng(0)
    fitted = estimator(name, budget=200).fit(rng.normal(size=(60, columns)), np.arange(60) % 2)
    assert fitted.learned_.search_score > flattered
    assert fitted.predict_proba(rng.normal(size=(200, columns))).max(axis=1).mean() < 0.65


def test_features_that_only_work_together_earn_confidence():
    X = np.random.default_rng(0).normal(size=(400, 10))
    y = X[:, 3] * X[:, 6] > 0
    fitted = estimator("ga").fit(X[:200], y[:200])
    assert fitted.score(X[200:], y[200:]) > 0.9
    assert fitted.predict_proba(X[200:]).max(axis=1).mean() > 0.85


def test_near_copies_of_a_group_cannot_raise_the_search_score():
    rng = np.random.default_rng(0)
    groups = np.arange(160) // 4
    X, y = rng.normal(size=(40, 10))[groups] + rng.normal(0, 0.01, (160, 10)), groups % 2
    assert estimator("grid").fit(X, y, groups).learned_.search_score < 0.7
    assert estimator("grid").fit(X, y).learned_.search_score > 0.9


def test_inner_folds_test_only_what_they_train_on():
    groups = np.arange(50) // 5
    y = np.where(groups == 9, 2, groups % 2)
    splits = inner_splits(Task(np.empty((50, 0)), y, groups, np.random.default_rng(0), 1, Monitor()), 5)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(45))
    assert all(not set(groups[train]) & set(groups[test]) for train, test in splits)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_copes_with_one_group_a_class_a_class_of_one_row_and_constant_columns(classifier):
    X, y = planted()
    fitted = estimator("bgsa", classifier=classifier).fit(X, y, groups=y)
    assert fitted.learned_.search_score is None
    assert "too few groups" in fitted.learned_.notes[0]
    assert fitted.score(X, y) > 0.9
    X[:, 0], y[0] = 5.0, 3
    fitted = estimator("bgsa", classifier=classifier, budget=20).fit(X, y)
    assert 0 not in fitted.learned_.selected
    assert np.isfinite(fitted.predict_proba(X)).all()
    blank = estimator("tpm", classifier=classifier, budget=20).fit(np.ones((20, 3)), np.arange(20) % 2)
    assert blank.predict_proba(np.ones((1, 3))) == pytest.approx(0.5, abs=0.1)


def test_large_data_is_searched_on_a_stated_subsample():
    X, y = planted(600)
    fitted = estimator("sa", search_rows=60, budget=50).fit(X, y)
    assert fitted.learned_.notes == ("The search used 60 rows, drawn evenly from the classes and groups.",)
    assert (fitted.learned_.inner_scores.argmax(axis=1) == y[fitted.learned_.inner_rows]).mean() > 0.85


def test_only_the_papers_bgsa_stops_at_a_perfect_score():
    X, y = planted()
    X[:, 5] = y
    assert len(estimator("bgsa", paper=True).fit(X, y).curves_[0].steps) < 4
    fitted = estimator("bgsa").fit(X, y)
    assert len(fitted.curves_[0].steps) == 20
    assert fitted.learned_.selected.tolist() == [5]


def test_tpm_keeps_its_core_and_stepwise_its_features():
    X, y = planted(columns=300)
    first, second = estimator("tpm", budget=600).fit(X, y).curves_
    assert all(set(first.steps[-1].chosen) <= set(step.chosen) for step in second.steps)
    first, second = estimator("bgsa-stepwise", budget=100).fit(X, y).curves_
    assert all(step.chosen.tolist() == first.steps[-1].chosen.tolist() for step in second.steps)
    assert np.concatenate([step.positions[:, 0] for step in first.steps]) == pytest.approx(0)


def test_untuned_search_reports_the_usual_parameters():
    learned = estimator("bpso", paper=True, budget=50).fit(*planted()).learned_
    assert learned.parameters == pytest.approx({"C": 1, "gamma": 1 / len(learned.selected)}, rel=1e-3)


def test_a_whole_parameter_is_scored_once_for_each_value(monkeypatch):
    family, scored = CLASSIFIERS["knn"], []
    monkeypatch.setattr(
        family, "quality", lambda _, new: scored.extend(family.values(new)[0]) or new.reals[:, 0]
    )
    assert estimator("grid", classifier="knn").fit(*planted()).learned_.parameters == {"neighbours": 25}
    assert sorted(scored) == list(range(1, 26))


def test_cancelling_stops_a_fit():
    cancel = threading.Event()
    with pytest.raises(CancelledError):
        estimator("tpm").fit(*planted(), monitor=Monitor(on_step=lambda *_: cancel.set(), cancel=cancel))


@pytest.mark.parametrize("method", METHODS, ids=BY_NAME)
def test_presets_name_real_settings(method):
    keys = {info.key for info in describe_settings(method.settings_type)}
    assert "budget" in keys or method.name not in SEARCHES
    assert method.estimator("classes").settings_type is method.settings_type
    for preset in method.presets.values():
        assert set(preset) <= keys | {"features", "learning_curve"}
        build_settings(method.settings_type, preset)


def test_listing_methods_and_predicting_load_no_heavy_library():
    code = (
        "import sys, swarmscope.engine.estimators.methods;"
        "from swarmscope.engine.estimators.predictors import bayes, ensemble, neighbours, svm, synapse, trees;"
        "sys.exit(bool({'sklearn', 'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
