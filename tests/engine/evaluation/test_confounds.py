"""The way of measuring is tested by itself, and the headline's figure is the one to expect."""

import numpy as np
import pytest
from made_files import write_csv

from swarmscope import engine
from swarmscope.engine.evaluation.expectation import expectation
from swarmscope.engine.reporting.as_json import run_json

CODES = np.repeat([0, 1], 40)
LABELS = [("healthy", "ill")[code] for code in CODES]


def trained(tmp_path, X, labels=LABELS, **columns):
    return engine.train(engine.load(write_csv(tmp_path / "t.csv", X, label=labels, **columns)), method="svm")


def noise(seed=0, rows=80):
    return np.random.default_rng(seed).normal(size=(rows, 12))


@pytest.mark.parametrize(
    ("title", "values"), [("when", ("2021-03-01", "2021-09-14")), ("Site name", ("A", "B"))]
)
def test_a_class_that_is_its_day_is_said_to_be_and_verdicts_repeat_it(tmp_path, title, values):
    run = trained(tmp_path, noise() + 2 * CODES[:, None], **{title: [values[code] for code in CODES]})
    (caveat,) = [each for each in run_json(run)["caveats"] if each["code"] == "confounded"]
    assert (
        caveat["column"] == title
        and caveat["text"] in run.headline
        and caveat["text"] in run.model.card.warnings
    )


@pytest.mark.parametrize(
    ("title", "pattern"), [("when", "{d}.{m}.2021"), ("sample", "2021{m:02}{d:02}_{row}")]
)
@pytest.mark.parametrize("in_turn", [True, False])
def test_classes_that_were_measured_one_after_the_other_are_confounded(tmp_path, title, pattern, in_turn):
    months = 1 + (6 * CODES + np.arange(80) % 6 if in_turn else CODES + 2 * (np.arange(80) % 6))
    dates = [pattern.format(d=1 + row % 28, m=month, row=row) for row, month in enumerate(months)]
    run = trained(tmp_path, noise() + 2 * CODES[:, None], **{title: dates})
    assert run.evaluation.has("confounded") == ("period" in run.evaluation.confounds) == in_turn


def test_a_site_that_is_written_as_a_number_is_tested(tmp_path):
    site = np.where(np.arange(80) % 8 == 0, 1 - CODES, CODES)
    run = trained(tmp_path, noise() + 2 * site[:, None], site=(site + 1).tolist())
    assert run.evaluation.has("confounded") and expectation(run.evaluation).figure < 0.6


def test_a_model_that_learned_the_day_leads_with_chance(tmp_path):
    day = np.where(np.arange(80) % 10 == 0, 1 - CODES, CODES)
    run = trained(tmp_path, noise() + 2 * day[:, None], day=[f"d{own}" for own in day])
    assert run.figures.figure > 0.85 and run.evaluation.has("confounded")
    assert run.evaluation.confounds["day"].within.value == pytest.approx(0.5, abs=0.1)
    assert expectation(run.evaluation).figure < 0.6


def test_a_real_signal_beside_an_uneven_batch_is_believed(tmp_path):
    day = np.where(np.arange(80) % 4 == 0, 1 - CODES, CODES)
    run = trained(tmp_path, noise() + 2 * CODES[:, None], day=[f"d{own}" for own in day])
    assert not run.evaluation.has("confounded") and expectation(run.evaluation).figure > 0.9


def test_batches_that_say_nothing_and_subtypes_are_no_confounds(tmp_path):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        columns = {
            name: [f"x{own}" for own in rng.integers(0, 4, 80)] for name in ("site", "operator", "plate")
        }
        subtype = [f"{label} {row % 2}" for row, label in enumerate(LABELS)]
        run = trained(tmp_path, noise(seed) + 0.4 * CODES[:, None], subtype=subtype, **columns)
        assert run.evaluation.confounds == {}


def test_a_quantity_that_follows_the_day_is_confounded(tmp_path):
    day = np.repeat([0, 1], 40)
    labels = (10 * day + np.random.default_rng(0).random(80)).round(2).tolist()
    path = write_csv(
        tmp_path / "t.csv", noise() + 2 * day[:, None], label=labels, day=[f"d{own}" for own in day]
    )
    run = engine.train(engine.load(path), method="ridge")
    assert run.figures.r2 > 0.9 and run.evaluation.has("confounded")
    assert expectation(run.evaluation).figure > 3 * run.figures.rmse


def test_samples_without_an_answer_count_against_the_figure_to_expect(tmp_path):
    X = noise() + 2 * CODES[:, None]
    X[:4] = np.nan
    summary = run_json(trained(tmp_path, X))
    assert summary["unusable"] == 4 and summary["accuracy"] == 1
    assert summary["expected"]["figure"] == (76 - summary["refused"]) / 80


def test_people_with_many_samples_get_one_verdict_each(tmp_path):
    codes = np.repeat(CODES[::4], 10)
    labels, people = [("healthy", "ill")[code] for code in codes], [f"p{row // 10}" for row in range(200)]
    summary = run_json(trained(tmp_path, noise(rows=200) + 0.4 * codes[:, None], labels, patient=people))
    assert np.sum(summary["by_group"]["confusion"]) == 20
    assert summary["by_group"]["accuracy"] > summary["accuracy"] + 0.1


def test_the_best_simple_model_stands_beside_the_untuned_svm(real_data):
    summary = run_json(
        engine.train(engine.load(real_data / "tables" / "leukemia_golub.csv.gz"), method="svm")
    )
    assert summary["best_simple"]["balanced_accuracy"] > 0.9 > summary["untuned_svm"]["balanced_accuracy"]


def test_the_recording_day_is_found_in_a_real_study(real_data):
    run = engine.train(engine.load(real_data / "eeg" / "epilepsy-guinea-bissau"), method="svm")
    assert run.evaluation.has("confounded") and expectation(run.evaluation).figure < 0.7


def test_a_batch_that_changes_nothing_does_not_lower_the_figure_though_it_leaves_little_to_train_on(tmp_path):
    X = np.random.default_rng(0).normal(size=(80, 60)) + 0.5 * CODES[:, None]
    run = trained(tmp_path, X, batch=["small" if at % 10 == 0 else "large" for at in range(80)])
    across = run.evaluation.across["batch"]
    assert across.pooled.merit < run.figures.merit - 0.05 and across.control
    assert expectation(run.evaluation).basis == "unseen" and not run.evaluation.has("worse_across")
