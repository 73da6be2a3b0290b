"""A stated probability comes true about that often, and has no say in the verdict."""

import numpy as np
import pytest
from made_files import separable_csv
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from swarmscope import engine
from swarmscope.engine.data.dataset import ReadOptions
from swarmscope.engine.eeg.target import Events
from swarmscope.engine.estimators.calibration import fit_scaling
from swarmscope.engine.reporting.summaries import remarks
from swarmscope.engine.targets.classification import Classes


def screening(count, seed, share=0.03):
    ill = np.arange(count) < share * count
    X = np.random.default_rng(seed).normal(size=(count, 5)) + np.outer(ill, [1.5, 1.5, 1.5, 0, 0])
    return X, np.where(ill, "cancer", "healthy")


def stated(verdicts):
    return np.array([each.probabilities.get("cancer", np.nan) for each in verdicts])


@pytest.fixture(scope="module")
def rare():
    return engine.train(engine.load(*screening(1500, 0)), outer_folds=2, positive="cancer")


@pytest.mark.parametrize("method", ["auto", LogisticRegression()])
def test_probabilities_come_true_for_a_rare_class(rare, method):
    """Unlike ours, the scores of the second already hold the class shares."""
    data = engine.load(*screening(1500, 0))
    run = rare if method == "auto" else engine.train(data, method=method, outer_folds=2)
    X, y = screening(15000, 1)
    said = stated(engine.classify(run.model, X).verdicts)
    assert np.mean(y[(said > 0.7) & (said < 0.9)] == "cancer") == pytest.approx(0.8, abs=0.12)
    assert np.nanmean(said) == pytest.approx(0.03, abs=0.01)
    assert run.figures.calibration_error < 0.02


def test_a_prevalence_moves_the_odds_and_no_verdict(rare, tmp_path):
    engine.save_model(rare.model, tmp_path / "m.swarmmodel")
    model, X = engine.load_model(tmp_path / "m.swarmmodel"), screening(200, 2, 0.2)[0]
    usual, told = engine.classify(model, X), engine.classify(model, X, prevalence=0.5)
    typed = engine.classify(model, X, ReadOptions(settings={"prevalence": "0.5"}))
    assert [each.verdict for each in usual.verdicts] == [each.verdict for each in told.verdicts]
    odds = stated(usual.verdicts) / (1 - stated(usual.verdicts)) * 97 / 3
    assert stated(told.verdicts) == pytest.approx(odds / (1 + odds), nan_ok=True)
    assert stated(typed.verdicts) == pytest.approx(stated(told.verdicts), nan_ok=True)
    assert len(told.batch.notes) == len(usual.batch.notes) + 1


def test_a_verdict_that_is_not_the_likeliest_class_says_so(rare):
    verdicts = [each for each in engine.classify(rare.model, screening(300, 3)[0]).verdicts if each.verdict]
    unlikely = [each for each in verdicts if each.probability < 0.49]
    assert {each.verdict for each in unlikely} == {"cancer"}
    assert all(map(remarks, unlikely))
    assert not any(remarks(each) for each in verdicts if each.probability > 0.5)


def test_a_prevalence_in_training_stays_with_the_model_and_leaves_the_accuracy():
    data = engine.load(*screening(300, 4, 0.5))
    usual, told = (engine.train(data, method="svm", positive="cancer", prevalence=p) for p in (None, 0.03))
    assert (usual.held_out.predicted == told.held_out.predicted).all()
    assert (usual.figures.accuracy, usual.figures.auc) == (told.figures.accuracy, told.figures.auc)
    assert told.figures.brier < 0.03 < usual.figures.brier
    other = engine.load(*screening(300, 7, 0.5))
    assert engine.evaluate(usual.model, other, prevalence=0.03).figures.brier < 0.03
    X = screening(3000, 5)[0]
    assert np.nanmean(stated(engine.classify(told.model, X).verdicts)) == pytest.approx(0.03, abs=0.015)


def test_the_other_classes_keep_their_proportions():
    target = Classes(classes=tuple("abc"), costs=np.ones(3), positive="b", shares=np.array([0.1, 0.6, 0.3]))
    assert target.at_prevalence(0.2).priors == pytest.approx([0.2, 0.2, 0.6])


def test_the_scaling_sees_through_a_subsample_and_through_scores_that_hold_the_shares():
    y = np.arange(8000) % 2
    evidence = 2 * np.random.default_rng(0).normal(2 * y - 1)  # the true log likelihood ratio
    scores = np.column_stack([0 * y, (evidence + np.log(1 / 9)) / 3])
    slope, offsets = fit_scaling(scores, y, np.array([0.9, 0.1]))
    assert expit(slope * scores[:, 1] + offsets[1] - offsets[0]) == pytest.approx(expit(evidence), abs=0.03)


def test_a_prevalence_is_refused_where_it_cannot_apply(rare, tmp_path):
    X, y = screening(40, 6, 0.5)
    unnamed = engine.load(separable_csv(tmp_path / "t.csv", ["S", "Z"]))
    classes = Classes(classes=("background", "seizure"), costs=np.ones(2), positive="seizure")
    for attempt in (
        lambda: engine.train(unnamed, method="svm", prevalence=0.1),
        lambda: engine.train(engine.load(X[:, 1:], X[:, 0]), predict="quantity", prevalence=0.1),
        lambda: engine.classify(rare.model, X, prevalence=3),
        lambda: engine.train(engine.load(X, y), prevalence=0),
        lambda: classes.replace(calibrated=False).at_prevalence(0.1),
        lambda: Events.of_marks(classes).at_prevalence(0.1),
    ):
        with pytest.raises(engine.InputError, match="prevalence"):
            attempt()
