"""What makes an accuracy believable."""

import threading

import numpy as np
import pytest
from made_files import separable_csv, write_csv

from swarmscope import engine
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.reporting.as_json import run_json

QUICK = {"method": "bgsa", "budget": 60}


@pytest.mark.parametrize("method", ["bgsa", "auto"])
def test_pure_noise_scores_chance(tmp_path, method):
    X = np.random.default_rng(0).normal(size=(60, 2000))
    run = engine.train(
        engine.load(write_csv(tmp_path / "noise.csv", X, label=["a", "b"] * 30)), method=method
    )
    assert 0.3 <= run.figures.accuracy.value <= 0.67
    assert "no better than chance" in run.headline
    verdicts = engine.classify(run.model, tmp_path / "noise.csv").verdicts
    assert np.mean([verdict.probability for verdict in verdicts]) < 0.7
    verdict = verdicts[0]
    assert any("no better than chance" in warning for warning in verdict.warnings)


def test_near_copies_of_each_subject_score_chance(tmp_path):
    rng = np.random.default_rng(1)
    X = np.repeat(rng.normal(size=(40, 20)), 5, axis=0) + rng.normal(scale=0.01, size=(200, 20))
    labels = np.repeat(rng.permutation(["a", "b"] * 20), 5)
    path = write_csv(tmp_path / "copies.csv", X, label=labels, Patient_ID=np.repeat(np.arange(40), 5))
    grouped = engine.train(engine.load(path), **QUICK)
    assert grouped.figures.accuracy.value < 0.7
    assert grouped.figures.groups == 40
    assert "Patient_ID" in grouped.validation
    leaky = engine.train(engine.load(path, group="none"), method="svm")
    assert leaky.figures.accuracy.value > 0.9
    assert "both sides" in leaky.headline


def test_exact_duplicates_are_grouped_unasked(tmp_path):
    rng = np.random.default_rng(2)
    X, labels = np.repeat(rng.normal(size=(40, 20)), 4, axis=0), np.repeat(["a", "b"] * 20, 4)
    run = engine.train(engine.load(write_csv(tmp_path / "t.csv", X, label=labels)), method="svm")
    assert run.figures.groups == 40
    assert run.figures.accuracy.value < 0.7


def test_a_held_out_sample_cannot_move_the_answers_for_its_fold(tmp_path):
    rng = np.random.default_rng(3)
    X, labels = rng.normal(size=(40, 8)), ["a", "b"] * 20
    first = engine.train(engine.load(write_csv(tmp_path / "1.csv", X, label=labels)), **QUICK).held_out
    X[0] = 1000
    second = engine.train(engine.load(write_csv(tmp_path / "2.csv", X, label=labels)), **QUICK).held_out
    beside = (first.folds == first.folds[0]) & (np.arange(40) > 0)
    assert np.array_equal(first.outputs[beside], second.outputs[beside])
    assert not np.allclose(first.outputs[~beside], second.outputs[~beside])


@pytest.mark.parametrize("method", ["bgsa", "auto"])
def test_the_same_seed_gives_the_same_result_with_any_number_of_threads(tmp_path, method):
    data = engine.load(separable_csv(tmp_path / "t.csv", names="abc", gap=1.5))
    runs = [engine.train(data, method=method, budget=60, jobs=jobs) for jobs in (1, 2, 13)]
    assert len({fingerprint(run.replace(provenance=runs[0].provenance)) for run in runs}) == 1
    assert fingerprint(engine.train(data, runs[0].provenance.request).model) == fingerprint(runs[0].model)
    assert fingerprint(engine.train(data, method=method, budget=60, seed=1).held_out) != fingerprint(
        runs[0].held_out
    )


def test_too_few_groups_give_no_number(tmp_path):
    path = separable_csv(tmp_path / "t.csv", subject=["p1"] * 20 + ["p2"] * 10 + ["p3"] * 10)
    run = engine.train(engine.load(path), **QUICK)
    assert run.headline.startswith("Too few groups")
    assert "healthy" in run.headline
    assert run_json(run)["accuracy"] is None
    assert "never tested" in engine.classify(run.model, path).verdicts[0].warnings[0]


def test_a_worse_figure_across_sessions_stands_in_the_headline_and_the_verdicts(tmp_path):
    rng = np.random.default_rng(4)
    codes, sessions = np.arange(80) % 2, np.arange(80) // 40
    X = rng.normal(scale=0.3, size=(80, 4))
    X[:, 0] += 3 * (codes ^ sessions)
    X[:, 1] += 3 * sessions
    path = write_csv(tmp_path / "t.csv", X, label=codes, session=np.array(["may", "june"])[sessions])
    run = engine.train(engine.load(path), method="svm")
    assert run.figures.accuracy.value > 0.9
    assert run_json(run)["findings"]["across_session"]["accuracy"] < 0.55
    assert run_json(run)["caveats"][-2]["text"] in run.headline and run.evaluation.has("worse_across")
    assert any("session" in warning for warning in run.model.card.warnings)


def test_a_dearer_miss_trades_specificity_for_sensitivity(tmp_path):
    data = engine.load(separable_csv(tmp_path / "t.csv", each=60, gap=1.0))
    even, careful = (run_json(engine.train(data, method="svm", miss_cost=cost)) for cost in (1, 5))
    assert even["positive"] == "ill"
    assert careful["sensitivity"] > even["sensitivity"]
    assert careful["specificity"] < even["specificity"]


def test_learning_curve_and_permutation_test_can_be_added_later(tmp_path):
    data = engine.load(separable_csv(tmp_path / "t.csv", each=30))
    later = engine.examine(engine.train(data, method="svm"), data, learning_curve=True, permutations=9)
    assert later.evaluation.permutation_test.p_value == pytest.approx(0.1)
    assert max(later.evaluation.permutation_test.shuffled) < 0.75
    assert later.evaluation.learning_curve.sizes == tuple(sorted(later.evaluation.learning_curve.sizes))
    assert later.evaluation.learning_curve.tuned[-1] == later.figures.accuracy.value
    at_once = engine.train(data, later.provenance.request)
    assert (at_once.evaluation.learning_curve, at_once.evaluation.permutation_test) == (
        later.evaluation.learning_curve,
        later.evaluation.permutation_test,
    )


def test_a_comparison_tells_noise_from_a_real_difference(tmp_path):
    rng = np.random.default_rng(5)
    X = rng.normal(size=(120, 2))
    data = engine.load(write_csv(tmp_path / "xor.csv", X, label=(X[:, 0] * X[:, 1] > 0).astype(int)))
    result = engine.compare(data, ["pso", "grid", "svm"], repeats=2, budget=25, C=0.001)
    by_name = {contender.method: contender for contender in result.contenders}
    assert by_name["svm"].p_value < 0.05
    assert by_name["pso"].within_noise or by_name["grid"].within_noise
    assert by_name["pso"].curves[0].steps[-1].evaluations <= 25
    assert "within noise" in result.headline


def test_missing_infinite_and_constant_values_do_not_stop_training(tmp_path):
    X = np.random.default_rng(6).normal(size=(40, 5))
    X[20:, 0] += 6
    X[3, 1], X[5, 2], X[:, 3] = np.nan, np.inf, 7
    run = engine.train(engine.load(write_csv(tmp_path / "t.csv", X, label=["a"] * 20 + ["b"] * 20)), **QUICK)
    assert run.figures.accuracy.value > 0.9
    assert any("missing" in note for note in run.notes)


def test_cancelling_stops_a_run(tmp_path):
    cancel = threading.Event()
    monitor = engine.Monitor(on_step=lambda curve, step: cancel.set(), cancel=cancel)
    with pytest.raises(engine.CancelledError):
        engine.train(engine.load(separable_csv(tmp_path / "t.csv")), method="bgsa", monitor=monitor)


def test_bonn_healthy_against_seizure(real_data):
    data = engine.load(real_data / "eeg" / "bonn", rate=173.61)
    assert data.label_counts() == dict.fromkeys("FNOSZ", 100)
    run = engine.train(data, method="bgsa", classes={"healthy": "Z", "seizure": "S"})
    assert run.figures.accuracy.value >= 0.99
    assert len(run.features.names) == 44
    assert "one person may be on both sides" in run.headline


def test_a_short_list_of_features_covers_each_class_and_does_not_pass_for_the_whole_model(tmp_path):
    X = np.random.default_rng(7).normal(size=(60, 80))
    X[:20, :30] += 6
    X[20:40, 40] += 3
    data = engine.load(write_csv(tmp_path / "t.csv", X, label=np.repeat(["a", "b", "c"], 20)))
    run = engine.train(data, budget=50, outer_folds=2)
    assert "gene40" in run.selected_names[:3]
    assert len(run.selected) <= 20 < run.feature_count
    assert len(run.selected) < run.feature_count
