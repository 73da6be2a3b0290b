"""Predicting a number, from the labels to the saved model's verdicts."""

import json

import numpy as np
import pytest
from made_files import write_csv, write_trace

from swarmscope import engine
from swarmscope.app.cli import main
from swarmscope.engine.data.quantities import is_continuous, parse_quantity
from swarmscope.engine.raman.simulator import measure
from swarmscope.engine.reporting.as_json import run_json


def doses(path, values, seed=0, title="dose", text=str, **columns):
    """Three of eight features follow the dose."""
    X = np.random.default_rng(seed).normal(size=(len(values), 8))
    X[:, :3] += np.outer(values, [1, -1, 0.5])
    return write_csv(path, X, **{title: [text(value) for value in values]}, **columns)


LEVELS = np.linspace(0.5, 20, 60).round(2)


@pytest.mark.parametrize(
    ("labels", "continuous"),
    [
        ("1 2 3 4", False),
        ("0 1 2 3 4 5 6 7 8 9", False),
        ("1.0 2.0 3.0 4.0 5.0", False),
        ("01 04 07 12 30", False),
        ("1a 1b 2a 2b 3a 4a 5a", False),
        ("0 0.5 1 2", False),
        ("a b c 1 2 3 5 8", False),
        ("0 5 10 20 50", True),
        ("0,1 0,2 0,5 1 2", True),
        ("1mM 2mM 3mM 4mM 5mM", True),
        ("5% 10% 15% 20% 25% <LOD", True),
        ("21 22 23 24 25 26", True),
    ],
)
def test_codes_stay_classes_and_measurements_do_not(labels, continuous):
    assert is_continuous(dict.fromkeys(labels.split(), 10)) == continuous


def test_a_label_keeps_its_size_and_its_unit():
    labels = ["0,5 mM", "10%", "-3", "1e-3", "2.5 mg/L", "25 °C", "high", "<0.1"]
    expected = [(0.5, "mM"), (10, "%"), (-3, ""), (0.001, ""), (2.5, "mg/L"), (25, "°C"), None, None]
    assert list(map(parse_quantity, labels)) == expected


def test_the_target_is_no_feature_and_the_figures_are_those_of_the_held_out_answers(tmp_path):
    path = doses(tmp_path / "t.csv", LEVELS)
    run = engine.train(engine.load(path), target="dose")
    held, summary = run.held_out, run_json(run)
    assert "dose" not in run.features.names and held.truth.tolist() == LEVELS.tolist()
    errors = held.predicted - held.truth
    assert summary["target"] == "dose" and summary["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert summary["r2"] == pytest.approx(1 - np.mean(errors**2) / LEVELS.var()) and summary["r2"] > 0.97
    assert summary["bias"] == pytest.approx(errors.mean()) and summary["plain_pls"]["rmse"] > 0
    assert summary["coverage"] == np.mean((held.outputs[:, 1] <= LEVELS) & (held.outputs[:, 2] >= LEVELS))
    assert engine.train(engine.load(path, target="dose")).figures == run.figures


def test_a_continuous_label_is_a_quantity_unasked_and_can_be_kept_as_classes(tmp_path):
    data = engine.load(doses(tmp_path / "t.csv", np.repeat([0, 5, 10, 20, 50], 8), title="label"))
    assert engine.train(data).figures.r2 > 0.99
    assert engine.train(data, predict="classes").classes == ("0", "10", "20", "5", "50")
    codes = engine.load(doses(tmp_path / "codes.csv", np.repeat([1, 2, 3, 4], 10), title="label"))
    assert engine.train(codes, method="svm").classes == ("1", "2", "3", "4")
    assert engine.train(codes, method="pls").model.target.name == "quantity"


@pytest.mark.parametrize(
    "asked", [{"method": "svm"}, {"positive": "0.5"}, {"miss_cost": 3}, {"classifier": "knn"}]
)
def test_what_only_classes_have_is_refused(tmp_path, asked):
    with pytest.raises(engine.InputError):
        engine.train(engine.load(doses(tmp_path / "t.csv", LEVELS), target="dose"), **asked)


def test_units_are_kept_and_never_mixed(tmp_path):
    path = doses(tmp_path / "t.csv", LEVELS, text=lambda value: "<LOD" if value < 1 else f"{value} mM")
    run = engine.train(engine.load(path, target="dose"), method="ridge")
    assert run.model.target.unit == "mM" and len(run.excluded) == 2
    mixed = doses(tmp_path / "m.csv", LEVELS, text=lambda value: f"{value} {'mM' if value < 9 else 'M'}")
    with pytest.raises(engine.InputError, match="mM, M"):
        engine.train(engine.load(mixed, target="dose"))


def test_a_saved_model_gives_intervals_and_says_what_is_out_of_range(tmp_path, capsys):
    saved, new = tmp_path / "m.swarmmodel", doses(tmp_path / "new.csv", np.array([5.0, 15.0, 40.0]), seed=1)
    assert (
        main(["train", str(doses(tmp_path / "t.csv", LEVELS)), "--target", "dose", "--model", str(saved)])
        == 0
    )
    wild = write_csv(tmp_path / "wild.csv", 500 * np.random.default_rng(0).normal(size=(1, 8)))
    capsys.readouterr()
    assert (
        main(["classify", str(saved), str(new), str(wild), "--json", "--report", str(tmp_path / "r.pdf")])
        == 0
    )
    *judged, refused = json.loads(capsys.readouterr().out)
    assert [entry["value"] for entry in judged[:2]] == pytest.approx([5, 15], abs=2)
    assert all(entry["interval"][0] < entry["value"] < entry["interval"][1] for entry in judged)
    assert [(entry["truth"], entry["outside_range"]) for entry in judged] == [
        (5, False),
        (15, False),
        (40, True),
    ]
    assert (refused["verdict"], refused["value"], refused["interval"]) == (None, None, None)
    outside = engine.evaluate(engine.load_model(saved), new)
    assert outside.held_out.predicted.tolist() == pytest.approx([entry["value"] for entry in judged])


def test_another_column_of_numbers_is_never_taken_for_the_quantity(tmp_path):
    model = engine.train(engine.load(doses(tmp_path / "t.csv", LEVELS), target="dose"), method="pls").model
    with pytest.raises(engine.InputError, match="--target"):
        engine.evaluate(model, doses(tmp_path / "new.csv", LEVELS, seed=1, title="label"))


def test_noise_is_no_better_than_the_mean(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 300))
    run = engine.train(engine.load(write_csv(tmp_path / "t.csv", X, dose=LEVELS.tolist()), target="dose"))
    assert run.evaluation.has("chance") and run.figures.r2 < 0.1 and run.model.card.warnings


def test_repeats_of_a_specimen_stay_in_one_fold(tmp_path):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(20, 50)), 4, axis=0) + 0.05 * rng.normal(size=(80, 50))
    columns = {
        "specimen": np.repeat(np.arange(20), 4).tolist(),
        "dose": np.repeat(rng.random(20), 4).tolist(),
    }
    run = engine.train(engine.load(write_csv(tmp_path / "t.csv", X, **columns), target="dose"))
    assert run.figures.groups == 20 and run.figures.r2 < 0.3


def test_it_can_be_compared_questioned_and_reported(tmp_path):
    data = engine.load(doses(tmp_path / "t.csv", LEVELS), target="dose")
    run = engine.examine(engine.train(data, method="ridge"), data, learning_curve=True, permutations=9)
    curve = run.evaluation.learning_curve
    assert run.evaluation.permutation_test.p_value == pytest.approx(0.1)
    assert curve.tuned[0] > curve.tuned[-1] == run.figures.rmse and len(curve.untuned) == len(curve.sizes) > 2
    comparison = engine.compare(data, ["pls", "svr", "ga"], repeats=2, budget=40)
    assert comparison.leader.mean("rmse") == pytest.approx(
        min(c.mean("rmse") for c in comparison.contenders), rel=0.02
    )
    for subject in (run, comparison):
        engine.write_report(subject, tmp_path / f"{type(subject).__name__}.html")


def test_spectra_of_one_substance_at_many_strengths_are_a_calibration(spectra):
    amounts = np.column_stack([np.linspace(0.05, 0.5, 20), np.full(20, 0.5), np.zeros((20, 3))])
    labels = [f"{amount:.3f}" for amount in amounts[:, 0]]
    run = engine.train(spectra(measure(amounts, 1, np.random.default_rng(0)), labels))
    assert run.model.card.method == "auto" and run.figures.r2 > 0.98


def test_recordings_get_one_value_each(tmp_path):
    rates = np.linspace(5, 12, 20).round(2)
    for index, hertz in enumerate(rates):
        write_trace(tmp_path / f"r{index}.txt", hertz, seed=index, seconds=20)
    (tmp_path / "labels.csv").write_text(
        "file,hertz\n" + "".join(f"r{i}.txt,{v}\n" for i, v in enumerate(rates))
    )
    run = engine.train(engine.load(tmp_path, rate=100, target="hertz"))
    assert len(run.held_out.samples) == 20 and run.evaluation.has_parts and run.figures.r2 > 0.9
    with pytest.raises(engine.InputError):
        engine.classify(run.model, tmp_path / "r0.txt", scan=True)


@pytest.mark.parametrize(
    ("source", "asked", "r2"),
    [
        ("raman/bioprocess/anton_532.csv.gz", {"target": "glucose"}, 0.85),
        ("raman/bioprocess/anton_785.csv.gz", {"target": "glucose"}, 0.80),
        ("vna/echo-range", {"target": "distance"}, 0.99),
    ],
)
def test_real_calibrations(real_data, source, asked, r2):
    run = engine.train(engine.load(real_data / source, **asked))
    assert run.figures.r2 >= r2 and run.figures.rmse < run.evaluation.baselines["pls"].rmse
    assert run.figures.coverage >= 0.9
