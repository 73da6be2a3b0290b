"""What is tested is what is saved, for every target."""

import numpy as np
import pytest
from made_files import verdicts_of, write_csv

from swarmscope import engine
from swarmscope.engine.raman.simulator import AXIS, measure, random_mixtures
from swarmscope.engine.reporting.as_json import run_json

QUICK = {"jobs": 1, "population": 200, "generations": 12}


@pytest.fixture
def mixtures(tmp_path):
    """A table of 30 mixtures, of which those given are five times as strong as the references."""

    def write(strong=0):
        rng = np.random.default_rng(0)
        amounts = random_mixtures(30, rng)
        X = measure(amounts * np.where(np.arange(30) < strong, 5, 1)[:, None], 1, rng)
        header = ",".join([*(f"Component {letter} (%)" for letter in "ABCDE"), *map(str, AXIS)])
        np.savetxt(
            tmp_path / "mixtures.csv", np.hstack([amounts * 100, X]), "%.1f", ",", header=header, comments=""
        )
        return str(tmp_path / "mixtures.csv")

    return write


def test_mixtures_that_classify_refuses_are_not_counted_as_right(simulated, mixtures):
    table = mixtures(strong=12)
    run = engine.train(engine.load(simulated), method="rules", mixtures=table, **QUICK)
    verdicts, summary = engine.classify(run.model, table).verdicts, run_json(run)
    assert summary["refused"] == sum(each.verdict is None for each in verdicts) == 12
    assert 0.55 < summary["accuracy"] <= 18 / 30 and "refused" in {
        each["code"] for each in summary["caveats"]
    }
    said = [[part.present for part in each.components] for each in verdicts[12:]]
    assert run.held_out.predicted[12:].tolist() == said


def test_mixtures_can_be_compared_and_questioned(simulated, mixtures):
    data, table = engine.load(simulated), mixtures()
    asked = {"use_mixtures": "train", "outer_folds": 2, "learning_curve": True, "permutations": 2}
    run = engine.train(data, method="unmixing", mixtures=table, **asked)
    assert run.evaluation.design == "folds" and len(run.evaluation.learning_curve.sizes) > 1
    assert max(run.evaluation.permutation_test.shuffled) < 0.7 < run.figures.merit
    checked = engine.train(
        data, method="rules", mixtures=table, permutations=19, learning_curve=True, **QUICK
    )
    assert checked.evaluation.permutation_test.p_value == pytest.approx(0.05)
    assert checked.evaluation.learning_curve.tuned[-1] == checked.figures.figure
    comparison = engine.compare(data, ["rules", "unmixing"], repeats=1, mixtures=table, **QUICK)
    assert [each.mean("accuracy") > 0.95 for each in comparison.contenders] == [True, True]


def test_a_sample_that_a_folds_checks_refuse_is_counted_and_named(tmp_path):
    codes = np.repeat([0, 1], 20)
    X = np.random.default_rng(0).normal(size=(40, 6)) + 4 * codes[:, None]
    X[39] += 60
    run = engine.train(
        engine.load(write_csv(tmp_path / "t.csv", X, label=codes.tolist())), method="ga", budget=20
    )
    summary = run_json(run)
    assert list(run.held_out.reasons) == [run.held_out.samples[39]] and summary["refused"] == 1
    assert summary["strict_accuracy"] == np.mean((run.held_out.predicted == codes)[:39]) * 39 / 40


def test_a_fold_answers_as_a_model_trained_without_it_does(tmp_path):
    codes = np.repeat([0, 1], 20)
    X = np.random.default_rng(0).normal(size=(40, 6)) + 0.7 * codes[:, None]
    held = engine.train(
        engine.load(write_csv(tmp_path / "t.csv", X, label=codes.tolist())), method="svm"
    ).held_out
    test = held.folds == 0
    rest = engine.load(write_csv(tmp_path / "rest.csv", X[~test], label=codes[~test].tolist()))
    verdicts = verdicts_of(
        engine.train(rest, method="svm").model, engine.load(write_csv(tmp_path / "x.csv", X[test]))
    )
    assert [int(each.verdict) for each in verdicts] == held.predicted[test].tolist()
