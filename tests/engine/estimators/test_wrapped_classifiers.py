"""The fast scorers and stored predictors, against scikit-learn."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.estimators.base import Task
from swarmscope.engine.estimators.quantiles import column_quantiles
from swarmscope.engine.estimators.wrapper.ranking import CONSTANT, f_statistic, information_gain
from swarmscope.engine.estimators.wrapper.search import CLASSIFIERS
from swarmscope.engine.estimators.wrapper.settings import WrapperSettings
from swarmscope.engine.search.space import Candidates

PLAIN = WrapperSettings(objective="accuracy", balance_classes=False)
X, Y = make_classification(303, 10, n_informative=5, n_classes=3, weights=[0.5, 0.3], random_state=0)
X = scale(X)
SPLITS = list(StratifiedKFold(4, shuffle=True, random_state=0).split(X, Y))
TESTED = np.concatenate([test for _, test in SPLITS])
MASK = np.arange(10) % 3 > 0
CANDIDATE = Candidates(MASK[None], np.array([[0.85]]))
# Each peer, given the parameter's value, and the share of answers that must be the same. Trees break ties
# between equally good cuts at random, and forests draw at random.
PEERS = {
    "knn": (KNeighborsClassifier, 1.0),
    "bayes": (lambda value: GaussianNB(var_smoothing=value), 0.98),
    "tree": (lambda value: DecisionTreeClassifier(min_samples_leaf=value, random_state=0), 0.95),
    "forest": (lambda value: RandomForestClassifier(50, min_samples_leaf=value, random_state=0), 0.82),
}


def task(X=X, y=Y):
    return Task(X, y, np.arange(len(y)), np.random.default_rng(0), 1, Monitor())


@pytest.mark.parametrize("name", PEERS)
def test_held_out_answers_match(name):
    peer, agreement = PEERS[name]
    wrapped = CLASSIFIERS[name](task(), SPLITS, PLAIN)
    peer = peer(wrapped.values(CANDIDATE)[0].item())
    expected = cross_val_predict(peer, X[:, MASK], Y, cv=SPLITS)
    assert (wrapped.held_out_scores(CANDIDATE).argmax(axis=1) == expected[TESTED]).mean() >= agreement
    accuracy = np.mean([(expected[test] == Y[test]).mean() for _, test in SPLITS])
    assert wrapped.quality(CANDIDATE)[0] == pytest.approx(accuracy, abs=(1 - agreement) / 2 + 1e-9)


@pytest.mark.parametrize("name", PEERS)
def test_stored_predictors_match(name):
    peer, agreement = PEERS[name]
    value = CLASSIFIERS[name].values(CANDIDATE)[0].item()
    train, test = SPLITS[0]
    raw = X * 1e-9 + 1e-7
    predictor = CLASSIFIERS[name].fit(task(raw[train], Y[train]), np.flatnonzero(MASK), [value], PLAIN)
    standard = ((X - X[train].mean(axis=0)) / X[train].std(axis=0))[:, MASK]
    expected = peer(value).fit(standard[train], Y[train]).predict_proba(standard[test])
    assert np.abs(predictor.scores(raw[test]) - expected).mean() <= (1 - agreement) / 2 + 1e-6


def test_weighted_trees_match():
    settings = WrapperSettings(objective="accuracy")
    wrapped = CLASSIFIERS["tree"](task(), SPLITS, settings)
    peer = DecisionTreeClassifier(min_samples_leaf=11, class_weight="balanced", random_state=0)
    expected = cross_val_predict(peer, X[:, MASK], Y, cv=SPLITS, method="predict_proba")
    assert np.abs(wrapped.held_out_scores(CANDIDATE) - expected[TESTED]).mean() < 0.01


def test_svm_gamma_is_relative_to_the_subset():
    wrapped = CLASSIFIERS["svm"](task(), SPLITS, PLAIN)
    candidate = Candidates(MASK[None], wrapped.untuned(10).reals)
    expected = cross_val_score(SVC(gamma="auto"), X[:, MASK], Y, cv=SPLITS).mean()
    assert wrapped.quality(candidate)[0] == pytest.approx(expected, abs=0.005)


SUBSETS = np.array([np.ones(len(Y), bool), np.arange(len(Y)) % 5 > 0, Y > 0])


def test_f_statistic_matches_on_each_subset():
    for rows, merit in zip(SUBSETS, f_statistic(X + 1e6, Y, SUBSETS), strict=True):
        assert merit == pytest.approx(f_classif(X[rows], Y[rows])[0])


def test_information_gain_is_that_of_a_stump_on_each_subset():
    rounded = X.round(1)
    for rows, merit in zip(SUBSETS, information_gain(rounded, Y, SUBSETS), strict=True):
        for column, gain in zip(rounded[rows].T, merit, strict=True):
            stump = (
                DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(column[:, None], Y[rows]).tree_
            )
            assert gain == pytest.approx(stump.impurity * stump.n_node_samples @ [1, -1, -1] / rows.sum())


@pytest.mark.parametrize("rank", [f_statistic, information_gain])
def test_a_column_is_constant_by_the_subset_and_a_perfect_one_is_finite(rank):
    merit = rank(np.column_stack([np.full(len(Y), 0.1), Y == 0, Y]), Y, SUBSETS)
    assert (merit == CONSTANT).tolist() == [[True, False, False], [True, False, False], [True, True, False]]
    assert 0.5 < merit[:, 2].min() <= merit.max() < np.inf


def test_column_quantiles_pass_over_gaps():
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.3, np.nan, X)
    np.testing.assert_allclose(
        column_quantiles(gappy, [0, 0.3, 1]), np.nanquantile(gappy, [0, 0.3, 1], axis=0)
    )
    assert column_quantiles(np.array([[np.nan, -np.inf], [np.inf, 2]]), [0.5]).tolist() == [[0, 2]]
