"""Scanning mixtures."""

from functools import cache

import numpy as np
import pytest

from swarmscope.engine import classify, load, load_model, save_model, train
from swarmscope.engine.raman.simulator import AXIS, measure, pure_spectra, random_mixtures

WATER = 1500 / (1 + ((AXIS - 1640) / 40) ** 2) + 2500 * np.exp(-(AXIS - 400) / 250)


def column(verdicts, field):
    return np.array([[getattr(part, field) for part in verdict.components] for verdict in verdicts])


@cache
def rules_from(path):
    return train(load(path), method="rules", jobs=1).model


def in_water(amounts, gain=1.0, offset=500.0):
    light = gain * (np.atleast_2d(amounts) @ pure_spectra()[:2] + WATER)
    return offset + light + np.sqrt(light + 25) * np.random.default_rng(0).standard_normal(light.shape)


@pytest.fixture(scope="module")
def solutions(spectra):
    return train(
        spectra(in_water([[1, 0], [0, 1], [0, 0]]), ["a", "b", "water"]), method="rules", jobs=1
    ).model


@pytest.mark.parametrize(("offset", "glow", "shift"), [(0, 0, 0), (3000, 0, 0), (0, 20_000, 0), (0, 0, 5)])
def test_amounts_hold_under_offset_fluorescence_and_miscalibration(rules_run, judge, offset, glow, shift):
    rng = np.random.default_rng(1)
    amounts = random_mixtures(60, rng)
    X = [np.interp(AXIS, AXIS + shift, row) for row in measure(amounts, 1, rng)]
    verdicts = judge(rules_run.model, np.array(X) + offset + glow * np.exp(-(((AXIS - 1000) / 600) ** 2)))
    assert np.abs(column(verdicts, "amount") - amounts).max() < 0.04
    assert np.mean(column(verdicts, "present") == (amounts > 0)) > 0.99
    assert np.allclose(column(verdicts, "proportion").sum(axis=1), 1)
    assert sum(bool(verdict.warnings) for verdict in verdicts) <= 2


def test_a_trace_and_an_excess_are_both_found(rules_run, solutions, judge):
    amounts = np.array([[0.03, 0, 0.97, 0, 0], [0, 1.6, 0, 0, 0.1]])
    verdicts = judge(rules_run.model, measure(amounts, 1, np.random.default_rng(0)))
    assert (column(verdicts, "present") == (amounts > 0)).all()
    assert column(verdicts, "amount") == pytest.approx(amounts, abs=0.02)
    assert column(judge(solutions, in_water([1.8, 0.05])), "amount")[0] == pytest.approx(
        [1.8, 0.05, 0], abs=0.07
    )


@pytest.mark.parametrize("gain", [0.1, 0.6, 2, 50])
def test_the_solvent_corrects_for_another_exposure(solutions, judge, gain):
    (verdict,) = judge(solutions, in_water([0.3, 0], gain, offset=90))
    assert verdict.verdict == "a + water" and verdict.gain == pytest.approx(gain, rel=0.08)
    assert column([verdict], "amount")[0] == pytest.approx([0.3, 0, 0.7], abs=0.03)


def test_without_a_solvent_the_exposure_is_taken_from_the_files_or_the_total(spectra, judge):
    rng, amounts = np.random.default_rng(0), np.array([[0.2, 0.3, 0, 0, 0]])
    model = train(spectra(measure(np.eye(5)[:2], 1, rng), ["a", "b"], exposure=2.0), jobs=1).model
    X = measure(amounts * 10, 1, rng)
    assert column(judge(model, X, exposure=20.0), "amount")[0] == pytest.approx([0.2, 0.3], abs=0.01)
    assert column(judge(model, X, settings={"gain": "fixed"}), "amount")[0] == pytest.approx([2, 3], abs=0.1)
    assert column(judge(model, X, settings={"gain": "total"}), "amount")[0] == pytest.approx(
        [0.4, 0.6], abs=0.01
    )


@pytest.mark.parametrize("amounts", [[0.1, 0], [2, 3], [1.4, 1.4], [0.2, 0.3], [0.9, 1.1], [1.7, 0.3]])
def test_amounts_are_not_guessed_where_exposure_or_concentration_may_be_the_cause(rules_run, judge, amounts):
    (verdict,) = judge(rules_run.model, measure(np.array([[*amounts, 0, 0, 0]]), 1, np.random.default_rng(0)))
    assert verdict.verdict is None and "gain" in verdict.reason


def test_a_little_of_the_components_in_a_glowing_matrix_gives_their_proportions(rules_run, judge):
    X = measure(np.array([[0.05, 0.15, 0, 0, 0]]), 1, np.random.default_rng(0)) + 3000 * np.exp(-AXIS / 2000)
    verdicts = judge(rules_run.model, X)
    assert column(verdicts, "proportion")[0] == pytest.approx([0.25, 0.75, 0, 0, 0], abs=0.04)
    assert "scaled" in verdicts[0].warnings[-1]


def test_clean_references_raise_few_false_alarms_in_noisy_mixtures(spectra, judge):
    pure, rng = pure_spectra()[:3], np.random.default_rng(0)
    model = train(spectra(pure, list("abc")), jobs=1).model
    X = pure[0] + 0.02 * pure.max() * rng.standard_normal((200, len(AXIS)))
    assert column(judge(model, X), "present")[:, 1:].mean() < 0.06


def test_a_strange_band_is_flagged_and_a_cosmic_ray_is_not(rules_run, judge):
    X = measure(np.full((2, 5), 0.2), 1, np.random.default_rng(0))
    X[0] += 300 / (1 + ((AXIS - 1736) / 8) ** 2)
    X[1, 350:353] += [1500, 4000, 2500]
    strange, hit = judge(rules_run.model, X)
    assert strange.something_else == pytest.approx(1736, abs=8) and "Something else" in strange.warnings[0]
    assert not hit.warnings and column([hit], "amount") == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("move", [-3, 3])
def test_a_known_band_that_moves_is_not_something_else(rules_run, judge, move):
    pure = pure_spectra()
    mixture = 0.4 * np.interp(AXIS, AXIS + move, pure[2]) + 0.3 * pure[0] + 0.3 * pure[1]
    moved, foreign = judge(
        rules_run.model,
        np.random.default_rng(0).normal(300 + mixture + [[0], [200]] / (1 + ((AXIS - 1540) / 8) ** 2), 5),
    )
    assert moved.something_else is None
    assert foreign.something_else == pytest.approx(1540, abs=8)


def test_a_model_saved_without_the_stricter_check_takes_half_strength_as_measured(rules_run, judge):
    X = measure(np.array([[0.2, 0.3, 0, 0, 0]]), 1, np.random.default_rng(0))
    verdicts = judge(
        rules_run.model.replace(predictor=rules_run.model.predictor.replace(likely_total=(0, np.inf))), X
    )
    assert column(verdicts, "amount")[0] == pytest.approx([0.2, 0.3, 0, 0, 0], abs=0.01)


def test_measured_solvents_whose_bands_move_are_seldom_flagged(real_data):
    folder = real_data / "raman" / "solvents"
    model = train(load(folder / "pure_13.csv"), method="rules", generations=1, jobs=1).model
    verdicts = classify(model, folder / "mixtures_92.csv", jobs=1).verdicts
    flagged = [verdict.something_else for verdict in verdicts if verdict.something_else]
    assert sum(abs(shift - 590) < 8 for shift in flagged) >= 6  # a band that no reference has
    assert len(flagged) <= 12 and sum(verdict.verdict is None for verdict in verdicts) <= 2


def test_a_rule_that_contradicts_the_fit_is_flagged(rules_run, judge):
    first, *others = rules_run.model.predictor.rules
    model = rules_run.model.replace(
        predictor=rules_run.model.predictor.replace(rules=(first.replace(threshold=1e9), *others))
    )
    verdicts = judge(model, measure(np.full((1, 5), 0.2), 1, np.random.default_rng(0)))
    assert column(verdicts, "disagree").tolist() == [[True, False, False, False, False]]


def test_blanks_noise_saturation_and_other_substances_are_not_judged(rules_run, judge):
    rng = np.random.default_rng(0)
    blank, mixture = measure(np.array([[0] * 5, [0.2] * 5]), 1, rng)
    other = blank + 3000 / (1 + ((AXIS - 1540) / 8) ** 2)
    X = [blank, rng.normal(500, 100, len(AXIS)), blank * 0, np.minimum(mixture, 900), other]
    assert all(v.verdict is None and v.reason and not v.components for v in judge(rules_run.model, X))


def test_a_saved_model_gives_the_same_answers(rules_run, simulated, tmp_path):
    save_model(rules_run.model, tmp_path / "model")
    before, after = (
        classify(m, simulated / "new").verdicts for m in (rules_run.model, load_model(tmp_path / "model"))
    )
    assert [verdict.as_dict() for verdict in before] == [verdict.as_dict() for verdict in after]
    assert {"present", "amount", "proportion"} <= set(after[0].as_dict()["components"]["Component A"])


@pytest.mark.parametrize(
    ("pure", "mixed", "accuracy", "error"),
    [("5s", "5s", 0.985, 0.012), ("0.5s", "0.5s", 0.95, 0.025), ("5s", "0.5s", 0.93, 0.025)],
)
def test_measured_sugars(real_data, pure, mixed, accuracy, error):
    folder = real_data / "raman" / "sugars"
    model = rules_from(folder / f"pure_{pure}.csv")
    judged = classify(model, folder / f"mixtures_{mixed}.csv", jobs=1)
    truth = np.array(
        [[float(s.columns[f"{name}_ul"]) / 375 for name in model.classes[:4]] for s in judged.samples]
    )
    assert np.mean(column(judged.verdicts, "present")[:, :4] == (truth > 0)) >= accuracy
    assert np.sqrt(np.mean((column(judged.verdicts, "amount")[:, :4] - truth) ** 2)) <= error


def test_amino_acids_under_fluorescence(real_data):
    folder = real_data / "raman" / "amino-acids"
    judged = classify(
        train(load(folder / "pure"), generations=2, method="rules").model, folder / "mixtures_mean.csv"
    )
    names = ["Glucosamine", "Alanine", "Asparagine", "Aspartic Acid", "Glutamic Acid", "Histidine"]
    truth = np.array([[float(sample.columns[name]) for name in names] for sample in judged.samples])
    assert np.sqrt(np.mean((column(judged.verdicts, "proportion") - truth) ** 2)) <= 0.07


def test_references_without_their_solvent_cannot_judge_what_holds_more_of_it(spectra, judge):
    pure = np.eye(5)[:2] + 4 * np.eye(5)[4]
    rng = np.random.default_rng(0)
    model = train(spectra(measure(pure, 1, rng), ["a", "b"]), method="rules", generations=5, jobs=1).model
    like_them, dilute = judge(model, measure(np.array([pure.mean(axis=0), [0.1, 0, 0, 0, 2.2]]), 1, rng))
    assert like_them.verdict == "a + b"
    assert dilute.verdict is None and "solvent" in dilute.reason
