"""Evolving, writing and editing rules."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from swarmscope.engine import InputError, edit_rule, load, train
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.raman.rules import evolution, kernels
from swarmscope.engine.raman.rules.formula import Term, parse_rule
from swarmscope.engine.raman.rules.known import component_names, sort_samples
from swarmscope.engine.raman.simulator import AXIS, measure, random_mixtures
from swarmscope.engine.reporting.as_json import run_json
from swarmscope.engine.store.records import pack, restore

QUICK = {"method": "rules", "jobs": 1, "population": 200, "generations": 12}


def evaluate(tokens, table):
    """A tree's values and levels, the slow and obvious way."""
    token = next(tokens)
    if token >= 0:
        return table[token], 1
    (left, above), (right, below) = evaluate(tokens, table), evaluate(tokens, table)
    return left + right if token == kernels.PLUS else left - right, 1 + max(above, below)


def test_bred_trees_keep_their_depth_and_score_as_the_paper_says():
    rng = np.random.default_rng(0)
    table, present = rng.integers(-9, 9, (20, 6)).astype(np.float32), np.arange(6) < 3
    trees = evolution.random_trees(300, 5, 5, 20, rng)
    for _ in range(5):
        trees = kernels.breed(trees, trees[::5], rng.random((300, 8)), 0.5, 20, 5)
    scores = evolution.counting_fitness(table.T, present, 1.0).score(trees)
    assert scores.max() > 6
    for tree, score in zip(trees, scores, strict=True):
        values, levels = evaluate(iter(tree), table)
        wrong = np.count_nonzero((values >= 0) != present)
        assert levels <= 5
        assert score == 6 - 3 * wrong + (0 if wrong else np.abs(values).min())


def test_improving_never_worsens_a_tree():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=30), np.cov(rng.normal(size=(30, 100))), 1e-4, 0.97
    trees = evolution.random_trees(100, 3, 3, 30, rng)
    before = kernels.score_separation(trees, *terms)
    kernels.improve(trees, *terms, 4)
    gains = kernels.score_separation(trees, *terms) - before
    assert gains.min() >= -1e-9 and np.median(gains) > 0
    assert all(evaluate(iter(tree), terms[0])[1] <= 3 for tree in trees)


def test_a_formula_its_tree_and_its_weights_agree():
    rule, threshold = parse_rule("a", "i(500–504) − (I(600) - 2×I(700..702) + 0,5 I(800)) ≥ -3", AXIS)
    assert (
        rule.replace(threshold=threshold).formula()
        == "I(500..504) + 2*I(700..702) - I(600) - 0.5*I(800) >= -3"
    )

    def value(node):
        if isinstance(node, Term):
            return abs(node.weight) * (node.low + node.high) / 2
        return value(node.left) + value(node.right) * (1 if node.operator == "+" else -1)

    assert value(rule.tree()) == pytest.approx(rule.weights(AXIS) @ AXIS) == pytest.approx(904)


@pytest.mark.parametrize(
    ("formula", "message"),
    [("", "ends too soon"), ("I(500) * I(600)", "cannot be read"), ("(I(500)", "ends too soon"),
     ("I(50)", "cover 400 to 1800"), ("I(500) - I(500)", "cancels"), ("__import__('os')", "cannot be read")],
)  # fmt: skip
def test_bad_formulas_are_explained(formula, message):
    with pytest.raises(InputError, match=message):
        parse_rule("a", formula, AXIS)


def test_train_gives_rules_for_one_spectrum_a_class_and_calls_no_count_an_accuracy(rules_run):
    assert rules_run.model.card.method == "rules"
    details = run_json(rules_run)
    assert rules_run.figures is None and details["accuracy"] is None and details["synthetic_accuracy"] > 0.98
    assert rules_run.evaluation.has("no_measured_mixtures")
    assert all(0 < limit < 0.04 for limit in rules_run.details.detection_limits)
    for rule, curve in zip(rules_run.model.predictor.rules, rules_run.curves, strict=True):
        assert curve.steps[-1].text == rule.expression() and curve.steps[-1].best > curve.steps[0].best
        assert parse_rule("", rule.formula(), AXIS)[0].terms == rule.terms
    assert fingerprint(restore(*pack(rules_run))) == fingerprint(rules_run)


def test_the_papers_preset_has_single_points_and_no_threshold(simulated):
    run = train(load(simulated), method="rules", preset="paper", population=500, patience=10, jobs=1)
    assert run_json(run)["synthetic_accuracy"] > 0.97
    for rule in run.model.predictor.rules:
        assert rule.threshold == 0 and all(term.low == term.high for term in rule.terms)
        assert sum(abs(term.weight) for term in rule.terms) <= 16


def test_an_edited_rule_is_rescored_and_the_run_can_be_repeated(rules_run, simulated):
    edited = edit_rule(rules_run, "component c", "I(1440..1470) - I(1380)")
    assert edited.details.synthetic[2].false_negatives + edited.details.synthetic[2].false_positives > 200
    assert edited.details.synthetic[0] == rules_run.details.synthetic[0] and edited.evaluation.has(
        "edited_rules"
    )
    assert (
        train(load(simulated), edited.provenance.request, jobs=2).model.predictor.rules
        == edited.model.predictor.rules
    )


def test_costly_misses_trade_false_negatives_for_false_positives(spectra):
    pure = spectra(measure(np.eye(5)[:3], 8, np.random.default_rng(0)), list("abc"))
    careful, eager = (
        run_json(train(pure, **QUICK, miss_cost=cost))["synthetic_confusion"] for cost in (0.1, 10)
    )
    assert eager[1][0] < careful[1][0] and eager[0][1] > careful[0][1]


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    amounts = random_mixtures(40, rng)
    header = ",".join([*(f"Component {letter} (%)" for letter in "ABCDE"), *map(str, AXIS)])
    rows = np.hstack([amounts * 100, measure(amounts, 1, rng)])
    np.savetxt(tmp_path / "mixtures.csv", rows, "%.1f", ",", header=header, comments="")
    return tmp_path / "mixtures.csv"


def test_rules_are_checked_on_measured_mixtures_without_learning_from_them(simulated, table):
    checked = train(load(simulated), **QUICK, mixtures=str(table))
    assert checked.model.predictor.rules == train(load(simulated), **QUICK).model.predictor.rules
    assert any(name.endswith("mixtures.csv") for name in checked.provenance.file_hashes)
    assert run_json(checked)["accuracy"] > 0.97 and "40 measured mixtures" in checked.headline
    assert all(sum(counts.cells) == 40 for counts in checked.figures.counts)
    assert max(checked.figures.amount_errors) < 0.01
    assert run_json(edit_rule(checked, "Component A", "I(856) - I(900)"))["accuracy"] is None


def test_rules_are_trained_on_mixtures_alone(table):
    run = train(load(table), **QUICK, outer_folds=2)
    assert run.classes == tuple(f"Component {letter}" for letter in "ABCDE")
    assert run_json(run)["accuracy"] > 0.95 and run.evaluation.design == "folds"


def test_labels_such_as_a_plus_b_are_mixtures(spectra):
    amounts = np.array([*np.eye(5)[:3], [0.5, 0.5, 0, 0, 0], [0, 0.3, 0.7, 0, 0]])
    run = train(
        spectra(measure(amounts, 1, np.random.default_rng(0)), ["a", "b", "c", "a + b", "B+c"]), **QUICK
    )
    assert run.classes == ("a", "b", "c") and run_json(run)["measured_confusion"] == [[2, 0], [0, 4]]


def test_a_table_of_mixtures_among_the_pure_files_is_no_component(tmp_path):
    X = measure(
        np.array([*np.eye(5)[:2], [0.4, 0.6, 0, 0, 0], [0.9, 0, 0, 0, 0]]), 1, np.random.default_rng(0)
    )
    for name, row in zip(("ethanol", "acetone"), X, strict=False):
        np.savetxt(tmp_path / f"{name}.txt", np.column_stack([AXIS, row]))
    header = ",".join(["Ethanol", "Acetone", *map(str, AXIS)])
    np.savetxt(
        tmp_path / "tests.csv",
        np.hstack([[[0.4, 0.6], [0.9, 0]], X[2:]]),
        "%.1f",
        ",",
        header=header,
        comments="",
    )
    run = train(load(tmp_path), **QUICK)
    assert run.classes == ("acetone", "ethanol") and run_json(run)["measured_confusion"] == [[1, 0], [0, 3]]


def test_a_weak_spectrum_under_anothers_fluorescence_is_no_solvent(spectra):
    X = measure(np.eye(5)[:2], 1, np.random.default_rng(0))
    X[1] += 8000 * np.sin(np.linspace(0, np.pi, len(AXIS))) ** 0.5
    assert train(spectra(X, ["a", "b"]), **QUICK).parameters["solvent"] == "none"


def test_references_that_cannot_make_rules_are_refused(spectra):
    X = measure(np.eye(5)[:2], 1, np.random.default_rng(0))
    for rows, labels, message in (
        (X, "aa", "2 to 40 components"),
        (X[[0, 0]], "ab", "same spectrum"),
        (X * [[1], [0]], "ab", "b has no usable"),
    ):
        with pytest.raises(InputError, match=message):
            train(spectra(rows, list(labels)), **QUICK)


def test_a_background_that_all_share_makes_no_solvent(spectra):
    X = measure(np.eye(5)[:3], 1, np.random.default_rng(0)) + 40_000 * np.exp(-AXIS / 700)
    assert train(spectra(X, list("abc")), **QUICK).parameters["solvent"] == "none"


def test_a_blank_is_no_component_and_a_blend_is_warned_of(spectra):
    rng = np.random.default_rng(0)
    X = measure(np.array([*np.eye(5)[:2], [0.5, 0.5, 0, 0, 0]]), 1, rng)
    run = train(spectra([*X, rng.normal(500, 8, len(AXIS))], ["a", "b", "blend", "dark"]), **QUICK)
    assert run.classes == ("a", "b", "blend") and "blank" in run.excluded[0].reason
    assert any(
        "blend" in each.values["names"]
        for each in run.evaluation.caveats
        if each.code == "redundant_reference"
    )


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("oil1 oil2 wax1 wax2 salt1", "oil oil wax wax salt"),
        ("oil_rep1 oil_rep2 wax wax(2) SiO2", "oil oil wax wax SiO2"),
        ("oil_01 wax_02 oil_03 wax_04", "oil wax oil wax"),
        ("part_1 part_2 part_3 water", "part_1 part_2 part_3 water"),
        ("PEG-200 PEG-600 nylon6 nylon66", "PEG-200 PEG-600 nylon6 nylon66"),
    ],
)
@pytest.mark.parametrize("column", [None, "Compound", "name"])
def test_components_are_named_by_files_or_a_column_without_repeat_numbers(spectra, given, names, column):
    sample = spectra(AXIS).samples[0]
    samples = [
        replace(sample, columns={column: name}) if column else replace(sample, path=Path(f"{name}.txt"))
        for name in given.split()
    ]
    assert list(component_names(samples).values()) == names.split()


def test_amounts_are_told_from_bookkeeping_columns(spectra):
    counted = [{"round": str(1 + at // 2), "repeat": str(2 - at // 2)} for at in range(4)]
    pure = spectra(np.ones((4, len(AXIS))), list("abab"), columns=counted).samples
    mixed = spectra(AXIS, columns=[{"conc_a": "0.2", "has b": "no"}]).samples
    known = sort_samples([*pure, *mixed], [], {}, None)
    assert len(known.pure) == 4 and known.mixed[mixed[0]].tolist() == [0.2, 0]


def test_a_classifier_of_substances_says_that_it_is_not_for_mixtures(spectra):
    X, labels = measure(np.eye(5)[[0, 1] * 6], 1, np.random.default_rng(0)), list("ab" * 6)
    run = train(replace(spectra(X, labels), label_column="component"), method="svm", jobs=1)
    assert run.evaluation.has("one_substance")


def test_solutions_without_their_solvent_are_warned_of(spectra, rules_run):
    X = measure(np.eye(5)[:2] + 4 * np.eye(5)[4], 1, np.random.default_rng(0))
    assert "solvent" in train(spectra(X, ["a", "b"]), **QUICK).warnings[0]
    assert not any("solvent" in warning for warning in rules_run.warnings)
