import threading

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import RepeatedStratifiedKFold, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from swarmscope.engine.base.errors import CancelledError, InputError
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.estimators.svm import scorer as scorer_module
from swarmscope.engine.estimators.svm.scorer import SvmScorer


def problem(rows=90, classes=2, features=12, **options):
    X, y = make_classification(rows, features, n_informative=6, n_classes=classes, random_state=0, **options)
    return X, y, list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))


def candidates(count, features, seed=0):
    rng = np.random.default_rng(seed)
    masks = rng.random((count, features)) < 0.6
    masks[:, 0] = True
    return masks, 10 ** rng.uniform(0, 3, count), 10 ** rng.uniform(-2, 0, count)


def oracle_decisions(X, y, splits, **options):
    parts = []
    for train, test in splits:
        svc = SVC(decision_function_shape="ovo", tol=1e-5, **options).fit(X[train], y[train])
        values = svc.decision_function(X[test])
        parts.append(-values[None] if values.ndim == 1 else values.T)
    return np.concatenate(parts, axis=1)


def assert_agrees(X, y, splits, masks, C, gamma, **options):
    """Equal decision values; and equal accuracy, but for rows within solver tolerance of a boundary."""
    held_out = SvmScorer(X, y, splits, **options).held_out(masks, C, gamma)
    for mask, c, g, decisions, accuracy in zip(
        masks, C, gamma, held_out.decisions, held_out.accuracy, strict=True
    ):
        expected = oracle_decisions(X[:, mask], y, splits, C=c, gamma=g, **options)
        np.testing.assert_allclose(decisions, expected, atol=0.02, rtol=0.01)
        doubtful = (np.abs(expected) < 0.005).any(axis=0).mean()
        reference = cross_val_score(SVC(C=c, gamma=g, **options), X[:, mask], y, cv=splits).mean()
        assert accuracy == pytest.approx(reference, abs=1.1 * doubtful + 1e-12)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0, 1: 0.5}])
def test_agrees_with_scikit_learn(classes, class_weight):
    X, y, splits = problem(101, classes, weights=[0.55] + [0.45 / (classes - 1)] * (classes - 1))
    assert_agrees(X, y, splits, *candidates(5, 12), class_weight=class_weight)


def test_linear_kernel_agrees():
    X, y, splits = problem(classes=3)
    masks, C, gamma = candidates(4, 12)
    assert_agrees(X, y, splits, masks, C / 300, gamma, kernel="linear")


def test_large_offsets_and_text_labels_change_nothing():
    X, y, splits = problem(classes=3)
    masks, C, gamma = candidates(4, 12)
    assert_agrees(X * 1000 + 1e7, np.array(["b", "c", "a"])[y], splits, masks, C, gamma / 1e6)


def test_extreme_settings_agree():
    X, y, splits = problem()
    assert_agrees(X, y, splits, np.ones((4, 12), bool), [1e-3, 1e4, 1e4, 1.0], [1e-5, 1e-6, 10.0, 1e4])


def test_splits_may_overlap_repeat_rows_or_leave_rows_out():
    X, y, _ = problem()
    splits = list(ShuffleSplit(2, train_size=0.5, test_size=0.2, random_state=0).split(X))
    splits.append((np.random.default_rng(0).integers(90, size=90), np.arange(18)))
    assert_agrees(X, y, splits, *candidates(4, 12), class_weight="balanced")


def test_equal_rows_with_different_labels():
    X, y, splits = problem()
    assert_agrees(np.sign(X), y, splits, np.arange(12)[None] < 3, [10.0], [0.5])


@pytest.mark.parametrize("absent", [0, 1, 3])
def test_a_class_missing_from_training_is_never_predicted(absent):
    X, y, splits = problem(120, 4)
    splits = [(train[y[train] != absent], test) for train, test in splits]
    held_out = SvmScorer(X, y, splits).held_out(np.ones(12, bool), 3.0, 0.1)
    assert held_out.accuracy[0] == pytest.approx(cross_val_score(SVC(C=3, gamma=0.1), X, y, cv=splits).mean())
    assert np.isfinite(held_out.class_scores).all()
    assert (held_out.class_scores.argmin(axis=2) == absent).all()


def test_a_training_part_of_one_class_predicts_it():
    X, y, _ = problem(classes=3)
    held_out = SvmScorer(X, y, [(y == 1, np.arange(90))]).held_out(np.ones(12, bool), 1.0, 0.1)
    assert (held_out.predicted == 1).all()
    assert (held_out.class_scores.argmax(axis=2) == 1).all()


def test_results_do_not_depend_on_threads_or_neighbours():
    X, y, _ = problem(150, 3)
    splits = list(RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0).split(X, y))
    masks, C, gamma = candidates(13, 12)
    masks[4:9] = masks[4]  # these share their distances

    def everything(held_out):
        scores = [held_out.accuracy, held_out.balanced_accuracy, held_out.margin_score]
        return np.column_stack([*scores, held_out.decisions[:, 0]])

    scorer = SvmScorer(X, y, splits)
    alone = np.vstack([scorer.measure(*one, everything) for one in zip(masks, C, gamma, strict=True)])
    for jobs in (1, 3):
        together = SvmScorer(X, y, iter(splits), jobs).measure(masks, C, gamma, everything)
        np.testing.assert_array_equal(together, alone)


def test_work_that_spans_several_spells_agrees():
    X, y, splits = problem(1500, features=600, flip_y=0.3)
    assert_agrees(X, y, splits[:1], np.ones((1, 600), bool), [2.0], [1 / 600])
    rng = np.random.default_rng(0)
    X, y, rows = rng.normal(size=(300, 3)), np.arange(300) % 2, np.arange(300)
    accuracy = SvmScorer(X, y, [(rows, rows)]).score(np.ones(3, bool), 3e4, 0.3)
    assert accuracy[0] == pytest.approx(SVC(C=3e4, gamma=0.3).fit(X, y).score(X, y), abs=0.02)


def test_smooth_scores_follow_their_definitions():
    X, y, splits = problem(weights=[0.8])
    scorer = SvmScorer(X, y, splits)
    held_out = scorer.held_out(np.ones(12, bool), [1.0, 10.0], 0.05)
    margins = held_out.decisions[:, 0] * np.where(y[scorer.rows] == 0, 1, -1)

    def by_class(values):
        return np.mean([values[:, scorer.truth == label].mean(axis=1) for label in (0, 1)], axis=0)

    np.testing.assert_allclose(held_out.balanced_accuracy, by_class(margins > 0))
    np.testing.assert_allclose(held_out.margin_score, by_class(1 / (1 + np.exp(-4 * margins))), rtol=1e-5)


def test_cancelling_stops_inside_a_candidate(monkeypatch):
    X, y, splits = problem(1500, features=600)
    cancel, spells = threading.Event(), []
    advance = scorer_module.advance

    def cancel_after_a_spell(*arguments):
        cancel.set()
        spells.append(advance(*arguments))
        return spells[-1]

    monkeypatch.setattr(scorer_module, "advance", cancel_after_a_spell)
    with pytest.raises(CancelledError):
        SvmScorer(X, y, splits, monitor=Monitor(cancel=cancel)).score(np.ones(600, bool), 1.0, 0.01)
    assert spells == [False]


def test_no_candidates_give_no_scores():
    assert SvmScorer(*problem()).score(np.ones((0, 12), bool), [], []).shape == (0,)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.full((90, 12), np.nan)}, "missing or infinite"),
        ({"X": np.zeros(90)}, "rows x features"),
        ({"X": np.zeros((16_001, 1)), "y": np.arange(16_001) % 2}, "at most 16,000"),
        ({"y": np.zeros(90)}, "one class"),
        ({"y": np.arange(5)}, "one label for each"),
        ({"splits": 5}, "train, test"),
        ({"splits": [([0, 1], [90])]}, "below 90"),
        ({"splits": [([0, 1], [])]}, "empty"),
        ({"class_weight": "equal"}, "'balanced'"),
        ({"class_weight": {"tumour": 2}}, "tumour"),
        ({"kernel": "poly"}, "'rbf' or 'linear'"),
        ({"jobs": 0}, "at least 1"),
    ],
)
def test_bad_data_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        SvmScorer(**dict(zip(("X", "y", "splits"), problem(), strict=True)) | change)


@pytest.mark.parametrize(
    ("masks", "C", "gamma", "message"),
    [
        (np.ones(11, bool), 1, 1, "candidates x 12"),
        (np.arange(12), 1, 1, "not column numbers"),
        (np.zeros(12, bool), 1, 1, "selects no feature"),
        (np.ones((3, 12), bool), [1, 2], 1, "each of the 3 candidates"),
        (np.ones(12, bool), 0, 1, "C cannot be 0"),
        (np.ones(12, bool), 1, "scale", "gamma should be one number"),
        (np.ones(12, bool), 1, None, "gamma cannot be None"),
    ],
)
def test_bad_candidates_are_refused(masks, C, gamma, message):
    with pytest.raises(InputError, match=message):
        SvmScorer(*problem()).score(masks, C, gamma)
