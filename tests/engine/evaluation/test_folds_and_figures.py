import numpy as np
import pytest
from sklearn import metrics

from swarmscope.engine.data.folds import assign_folds, subsample
from swarmscope.engine.data.groups import number_groups
from swarmscope.engine.estimators.calibration import fit_temperature
from swarmscope.engine.estimators.predictors.base import softmax
from swarmscope.engine.evaluation.resampling import shuffle_truth
from swarmscope.engine.targets.classification import Classes


@pytest.mark.parametrize("seed", range(25))
def test_folds_keep_groups_whole_and_every_class_in_training(seed):
    rng = np.random.default_rng(seed)
    class_of_group = np.repeat(np.arange(4), rng.integers(2, 9, 4))
    groups = np.repeat(np.arange(len(class_of_group)), rng.integers(1, 30, len(class_of_group)))
    y = class_of_group[groups]
    folds = assign_folds(y, groups, 5, rng)
    assert set(folds) == set(range(5))
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    assert all(set(y[folds != fold]) == {0, 1, 2, 3} for fold in range(5))


def test_a_subsample_keeps_the_rare_class_and_every_group():
    groups = np.repeat(np.arange(12), [5000] + [30] * 11)
    y = (groups == 11).astype(int)
    rows = subsample(y, groups, 200, np.random.default_rng(0))
    assert len(set(rows)) == 200
    assert y[rows].sum() == 30
    assert 10 <= np.bincount(groups[rows]).min() <= np.bincount(groups[rows])[0] <= 20


def test_figures_agree_with_scikit_learn():
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 3, 200)
    probabilities = softmax(np.eye(3)[truth] + rng.normal(size=(200, 3))).round(1)
    predicted = probabilities.argmax(axis=1)
    figures = Classes(classes=tuple("abc"), costs=np.ones(3)).score(truth, probabilities, np.arange(200))
    assert (figures.confusion == metrics.confusion_matrix(truth, predicted)).all()
    assert figures.balanced_accuracy.value == pytest.approx(metrics.balanced_accuracy_score(truth, predicted))
    assert figures.specificity[1].value == pytest.approx(metrics.recall_score(truth != 1, predicted != 1))
    assert figures.auc[2] == pytest.approx(metrics.roc_auc_score(truth == 2, probabilities[:, 2]))


def test_calibration_finds_the_true_factor():
    rng = np.random.default_rng(2)
    scores = rng.normal(size=(5000, 3))
    y = (softmax(2.5 * scores).cumsum(axis=1) < rng.random((5000, 1))).sum(axis=1)
    assert fit_temperature(scores, y) == pytest.approx(0.4, rel=0.08)


def test_shuffling_moves_labels_between_pure_groups_and_within_mixed_ones():
    groups = np.repeat(np.arange(20), 4)
    y = np.where(groups < 10, groups % 2, np.arange(80) % 2)
    shuffled = shuffle_truth(y, groups, np.random.default_rng(0))
    assert (shuffled != y)[:40].any()
    assert (shuffled != y)[40:].any()
    assert shuffled.sum() == y.sum()
    assert [len(set(shuffled[groups == group])) for group in range(20)] == [1] * 10 + [2] * 10


def test_duplicates_join_their_groups_but_yes_no_rows_do_not():
    X = np.random.default_rng(0).normal(size=(6, 3))
    X[4] = X[0]
    groups, copies = number_groups(["a", "a", "b", None, "c", "c"], X, np.arange(6))
    assert copies == 1
    assert len({*groups[[0, 1, 4, 5]]}) == 1
    assert len(set(groups)) == 3
    answers = np.random.default_rng(0).integers(0, 2, (100, 3)).astype(float)
    assert len(set(number_groups([None] * 100, answers, np.arange(100))[0])) == 100
