"""Scoring a saved model on labelled data from elsewhere."""

import csv
import json

import numpy as np
import pytest
from made_eeg import brain, sample_of
from made_files import separable_csv, trace_folder, write_csv, write_trace

from swarmscope import engine
from swarmscope.app.cli import main
from swarmscope.engine.raman.simulator import measure, random_mixtures
from swarmscope.engine.reporting.as_json import run_json
from swarmscope.engine.reporting.summaries import verdicts_table


def cohort(seed, each=15):
    codes = np.repeat([0, 1], each)
    X = np.random.default_rng(seed).normal(size=(len(codes), 6))
    X[np.arange(len(codes)), codes] += 4
    return X, [("healthy", "ill")[code] for code in codes]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    X, labels = cohort(0)
    path = write_csv(tmp_path_factory.mktemp("training") / "t.csv", X, status=labels)
    return engine.train(engine.load(path, label="status"), method="svm").model


def test_the_figures_are_those_of_classify_and_a_refusal_is_not_right(model, tmp_path):
    X, labels = cohort(1)
    X[:3] += 1000
    labels[-1] = "healthy"
    path = write_csv(tmp_path / "new.csv", X, status=labels)
    summary, verdicts = run_json(engine.evaluate(model, path)), engine.classify(model, path).verdicts
    right = sum(each.verdict == label for each, label in zip(verdicts, labels, strict=True))
    assert summary["refused"] == sum(each.verdict is None for each in verdicts) >= 3
    assert summary["accuracy"] == right / 30 == np.trace(summary["confusion"]) / 30
    assert summary["cross_validated"]["accuracy"] == model.card.metrics.accuracy.value


def test_training_samples_are_recognised_under_other_names_and_after_rounding(model, tmp_path):
    (old, old_labels), (new, new_labels) = cohort(0), cohort(2)
    X, labels = np.vstack([old[5:25].round(5), new]), old_labels[5:25] + new_labels
    path = write_csv(tmp_path / "mixed.csv", X, sample=[f"x{row}" for row in range(50)], status=labels)
    run = engine.evaluate(model, path)
    assert run.held_out.samples == tuple(f"x{row}" for row in range(20, 50))
    assert [each.values for each in run.evaluation.caveats if each.code == "seen_in_training"] == [
        {"count": 20}
    ]
    with pytest.raises(engine.InputError):
        engine.evaluate(model, write_csv(tmp_path / "same.csv", old, status=old_labels))


def test_equal_answers_of_other_people_are_not_taken_for_training_samples(tmp_path):
    def answers(name, seed):
        X = np.random.default_rng(seed).integers(0, 2, (200, 4))
        return write_csv(
            tmp_path / name, X, label=np.where(X[:, :3].sum(axis=1) > 1, "ill", "healthy").tolist()
        )

    model = engine.train(engine.load(answers("a.csv", 0)), method="svm").model
    assert len(engine.evaluate(model, answers("b.csv", 1)).held_out.samples) == 200


def test_labels_are_matched_as_in_training_or_as_told(tmp_path):
    names = ("a", "b", "c")
    merged = {"low": ("a", "b"), "high": ("c",)}
    model = engine.train(
        engine.load(separable_csv(tmp_path / "t.csv", names)), method="svm", classes=merged
    ).model
    run = engine.evaluate(model, separable_csv(tmp_path / "new.csv", ("A", "low", "c", "other"), seed=1))
    assert run.class_counts == (40, 20) and len(run.excluded) == 20 and run.evaluation.has("unlabelled")
    renamed = separable_csv(tmp_path / "renamed.csv", ("x", "y", "z"), seed=2)
    assert engine.evaluate(model, renamed, classes={"low": ("x", "y"), "high": ("z",)}).figures.figure > 0.9
    with pytest.raises(engine.InputError, match="low, high"):
        engine.evaluate(model, renamed)


def test_a_cohort_of_one_class_is_scored(model, tmp_path):
    X, labels = cohort(3)
    run = engine.evaluate(model, write_csv(tmp_path / "ill.csv", X[15:], status=labels[15:]))
    assert run.figures.counts == (0, 15) and run.figures.figure > 0.9
    engine.write_report(run, tmp_path / "report.pdf")


def test_tables_of_verdicts_have_the_truth_and_every_probability(model, tmp_path):
    X, labels = cohort(4)
    table = verdicts_table(engine.classify(model, write_csv(tmp_path / "new.csv", X, status=labels)).verdicts)
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    assert [row["truth"] for row in rows] == labels
    assert [row["probability of ill"] + row["probability of healthy"] for row in rows] == pytest.approx(
        [1] * 30
    )


def test_the_command_assumes_the_training_rate_and_leaves_the_model_alone(tmp_path, capsys):
    folder, saved = trace_folder(tmp_path / "traces"), tmp_path / "m.swarmmodel"
    engine.save_model(engine.train(engine.load(folder, rate=100), method="svm").model, saved)
    for index in range(3):
        write_trace(folder / "seizure" / f"later{index}.txt", 3, seed=index)
    before, out = saved.read_bytes(), tmp_path / "out.csv"
    assert main(["evaluate", str(saved), str(folder), "--json", "--csv", str(out)]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["confusion"] == [[0, 0], [0, 3]] and "seen_in_training" in {
        c["code"] for c in summary["caveats"]
    }
    with out.open(encoding="utf-8") as file:
        assert [(row["class"], row["verdict"]) for row in csv.DictReader(file)] == [
            ("seizure", "seizure")
        ] * 3
    assert main(["evaluate", str(saved), str(folder), "--csv", str(saved)]) == 2
    assert saved.read_bytes() == before


def test_a_scanning_model_is_scored_by_events_on_the_new_recordings_alone(tmp_path):
    old, new = (engine.simulate("eeg-seizure", tmp_path / f"s{seed}", seed=seed) for seed in (0, 1))
    model = engine.train(engine.load(old), method="svm").model
    scan = engine.evaluate(model, [old, new]).evaluation.scan
    assert {name.split("/")[0] for name in scan.recordings} == {"s1"}
    classified = [verdict.score for verdict in engine.classify(model, new).verdicts]
    assert list(scan.recordings.values()) == classified and scan.total.found > 0


def test_mixture_rules_are_scored_by_composition(rules_run, spectra):
    rng = np.random.default_rng(0)
    amounts = random_mixtures(20, rng)
    columns = [dict(zip(rules_run.classes, map(str, row), strict=True)) for row in amounts]
    run = engine.evaluate(rules_run.model, spectra(measure(amounts, 1, rng), columns=columns))
    assert run.figures.figure > 0.95 and max(run.figures.amount_errors) < 0.02


def test_a_recording_is_recognised_though_its_windows_start_elsewhere():
    def marked(seed, onset):
        events = (engine.Event(onset=onset, duration=50, label="seizure"),)
        return sample_of(brain(200, seed=seed, seizures=[(70.3, 50)]), name=f"r{seed}", events=events)

    model = engine.train(engine.Dataset("eeg", (marked(0, 70.3),)), method="svm").model
    run = engine.evaluate(model, engine.Dataset("eeg", (marked(0, 71), marked(1, 71))))
    assert list(run.evaluation.scan.recordings) == ["r1"]


def test_a_rounded_copy_of_the_training_data_is_recognised():
    rng, y = np.random.default_rng(0), np.arange(260) % 2
    X = rng.normal(size=(260, 8)) + y[:, None]
    model = engine.train(engine.load(X[:60], labels=y[:60]), method="svm", outer_folds=2).model
    run = engine.evaluate(model, X.round(2), y)
    assert len(run.held_out.samples) == 200
