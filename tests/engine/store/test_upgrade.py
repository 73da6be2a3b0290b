"""What upgrading a file of format 1 derives, and what it does to the file."""

import json
import math
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

from swarmscope import engine
from swarmscope.engine.base.errors import NothingToScoreError
from swarmscope.engine.base.stored import tree_hash
from swarmscope.engine.pipeline.sketch import TrainingSketch
from swarmscope.engine.reporting.as_json import run_json
from swarmscope.engine.reporting.leading import leading_figures
from swarmscope.engine.store import v1
from swarmscope.engine.store.records import pack, stored_hash
from swarmscope.engine.workflow import provenance

BY_0_1 = Path(__file__).parents[2] / "fixtures" / "version-1"
BY_0_2 = BY_0_1.with_name("version-1-by-0.2.0")
PROJECTS = ["eeg.swarm", "kohonen.swarm", "raman.swarm", "tables.swarm", "vna.swarm"]
STUDY = "../version-1/study.swarm"


def old_model(name):
    return engine.load_model(BY_0_2 / "models" / f"{name}.swarmmodel")


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json")), archive.read("arrays.bin")


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def version_of(path):
    return sql(path, "PRAGMA user_version")[0][0]


def runs_of(path):
    with engine.Project(path) as project:
        return list(project.records(engine.Run).values())


def contents(project):
    kinds = (engine.Run, engine.Comparison, engine.Batch)
    return {number: stored_hash(each) for of in kinds for number, each in project.records(of).items()}


def codes(run):
    return {each.code for each in run.evaluation.caveats} - {"simulated"}


def test_old_behaviour_is_in_the_upgraded_data():
    assert engine.load_model(BY_0_1 / "rules.swarmmodel").predictor.likely_total == (0, math.inf)
    assert old_model("rules-pure").predictor.likely_total == (0.56, 1.8)
    assert old_model("eeg-standard").extractor.skips_marked is False
    alpha = old_model("kohonen-unlabelled")
    assert (alpha.extractor.peak_margin, alpha.target.calibrated, alpha.steps) == (math.inf, False, ())


def test_the_class_to_detect_is_taken_from_what_tells_of_it(format_1):
    costly = old_model("table-miss-cost")
    assert costly.target.positive == costly.classes[costly.target.costs.argmax()]
    assert old_model("eeg-events").target.positive == "seizure"
    assert old_model("table-svm-rbf").target.positive is None
    target = runs_of(format_1 / "tables.swarm")[-1].model.target
    assert (target.positive, target.merged) == ("b", {"a": "rest", "c": "rest", "b": "b"})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kohonen.swarm", [set(), {"no_labels"}]),
        ("raman.swarm", [{"no_groups"}, {"no_measured_mixtures", "edited_rules"}, set()]),
        ("tables.swarm", [set(), {"too_few_groups"}, {"chance"}]),
        ("vna.swarm", [{"no_groups"}, set()]),
    ],
)
def test_caveats_are_derived_and_worded_as_before(format_1, name, expected):
    runs = runs_of(format_1 / name)
    assert [codes(run) for run in runs] == expected
    for run in runs:
        for each in run_json(run)["caveats"]:
            assert each["text"] in run.headline or each["code"] in ("no_measured_mixtures", "edited_rules")


@pytest.mark.parametrize("code", ["worse_across", "confounded"])
def test_refusals_and_trouble_across_sessions_are_derived_from_findings(format_1, code):
    ((text, arrays),) = sql(format_1 / "tables.swarm", "SELECT tree, arrays FROM records WHERE id = 1")
    tree = json.loads(text)
    across, unfamiliar = tree["findings"]
    unfamiliar["values"]["items"]["share"] = 3 / 36
    tree["warnings"].append(across["text"])
    if code == "confounded":
        across["values"]["items"] = {}
    run = v1.upgrade(tree, arrays)
    said = run_json(run)
    assert (said["refused"], said["strict_accuracy"], codes(run)) == (3, None, {"refused", code})
    assert said["caveats"][1]["column"] == "session"
    assert leading_figures(run)[0].value == f"{said['expected']['figure']:.1%}"
    assert pack(run)[0]["evaluation"]["across"]["items"].keys() == {"session"}


def test_a_rule_of_an_upgraded_run_can_be_edited(format_1):
    *_, unchecked, run = runs_of(format_1 / "raman.swarm")
    held = run.held_out
    assert (run.evaluation.design, held.samples[0], len(np.unique(held.folds))) == ("folds", "Mixture 1", 2)
    for old in (unchecked, run):
        rule = old.model.predictor.rules[0]
        edited = engine.edit_rule(old, rule.component, "I(1000..1020) >= 1000000")
        assert edited.details.synthetic[0].true_positives == 0
        assert edited.details.synthetic[1:] == old.details.synthetic[1:]
        assert "edited_rules" in codes(edited)
        assert stored_hash(edited.model) != stored_hash(old.model)
    assert (edited.figures.counts[0].true_positives, edited.figures.counts[1:]) == (0, run.figures.counts[1:])


def test_an_old_model_recognises_its_training_samples():
    with pytest.raises(NothingToScoreError, match="trained on every"):
        engine.evaluate(old_model("table-svm-rbf"), BY_0_2 / "inputs" / "table-training.csv")


def test_a_model_that_kept_only_some_training_rows_has_no_sketch():
    header, arrays = parts_of(BY_0_2 / "models" / "table-svm-rbf.swarmmodel")
    known = header["model"]["familiarity"]["known"]
    known |= {"shape": [1500, known["shape"][1]], "offset": len(arrays)}
    assert v1.upgrade(header["model"], arrays + bytes(10**6)).summary(TrainingSketch) is None


@pytest.mark.parametrize("name", PROJECTS)
def test_each_reading_finds_its_model_before_and_after_the_upgrade(format_1, name, tmp_path):
    files = {stored_hash(engine.load_model(path)) for path in (BY_0_2 / "models").iterdir()}
    for _ in range(2):
        with engine.Project(format_1 / name) as project:
            named = {own["model"] for key, own in project.memos.items() if key.startswith("reading/") and own}
            models = [run.model for run in project.records(engine.Run).values()]
            assert named and named <= set(map(stored_hash, models)) & files
            project.remember({})
    engine.save_model(models[0], tmp_path / "again.swarmmodel")
    assert stored_hash(engine.load_model(tmp_path / "again.swarmmodel")) == stored_hash(models[0])


def test_a_reading_made_by_0_1_finds_its_model(format_1):
    path, (header, arrays) = format_1 / "vna.swarm", parts_of(BY_0_1 / "vna.swarmmodel")
    ((text, own),) = sql(path, "SELECT tree, arrays FROM records WHERE id = 1")
    run = json.loads(text) | {"model": header["model"], "held_out": None, "curves": [], "frequency": None}
    run |= {"figures": None, "untuned": None, "features": {"$": "features", "names": []}}
    sql(path, "UPDATE records SET tree = ?, arrays = ? WHERE id = 1", json.dumps(run), arrays + own)
    memo = pack({"model": tree_hash(header["model"], arrays)})[0]
    sql(path, "INSERT INTO state VALUES ('reading/old', ?)", json.dumps(memo))
    for _ in range(2):
        with engine.Project(path) as project:
            assert project.memos["reading/old"]["model"] == stored_hash(project.records(engine.Run)[1].model)
            project.remember({})


def test_old_verdicts_come_with_their_reviews(format_1):
    with engine.Project(format_1 / "eeg.swarm") as project:
        verdict = next(iter(project.records(engine.Batch).values())).verdicts[0]
        assert verdict.review_state
        assert verdict.saved_answers() == project.memos[f"answers/{verdict.review_key()}"]


@pytest.mark.parametrize("name", ["eeg.swarm", "tables.swarm", STUDY])
def test_reading_changes_no_byte_and_the_first_change_upgrades(format_1, name):
    path = format_1 / name
    before = path.read_bytes()
    with engine.Project(path) as project, engine.Project(path, read_only=True) as reader:
        data, records = engine.load_project_data(project), contents(project)
        hashes = provenance.file_hashes(data, engine.Monitor())
        assert project.note_hashes(hashes) == []
        assert path.read_bytes() == before
        project.set_request(engine.Request(seed=7))
        assert version_of(path) == 2
        assert contents(reader) == records
    assert dict(sql(path, "SELECT * FROM files")) == hashes
    with engine.Project(path) as project:
        assert (contents(project), project.request.seed) == (records, 7)
        assert provenance.labelling(engine.load_project_data(project)) == provenance.labelling(data)


def test_saving_under_another_name_upgrades_only_the_copy(format_1):
    before = (format_1 / "tables.swarm").read_bytes()
    with engine.Project(format_1 / "tables.swarm") as project:
        project.save_as(format_1 / "copy.swarm")
    assert ((format_1 / "tables.swarm").read_bytes(), version_of(format_1 / "copy.swarm")) == (before, 2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a folder's permissions")
def test_an_old_project_opens_in_a_read_only_folder(format_1):
    path = format_1 / "tables.swarm"
    before = path.read_bytes()
    format_1.chmod(0o555)
    try:
        with suppress(PermissionError):
            (format_1 / "probe").touch()
            pytest.skip("this user may write anywhere")
        with engine.Project(path) as project:
            records = contents(project)
            assert engine.load_project_data(project).samples
            with pytest.raises(engine.InputError, match="read-only"):
                project.remember({"a/b": 1})
            assert contents(project) == records
    finally:
        format_1.chmod(0o755)
    assert path.read_bytes() == before


# With a cache of one page, the upgraded records reach the file before the process ends without a commit.
DIES_IN_UPGRADE = """
import os, sys
from swarmscope import engine
from swarmscope.engine.store import project as module
project = engine.Project(sys.argv[1])
project._database.query("PRAGMA cache_size = 1")
module.write_sources = lambda *_: os._exit(9)
project.remember({"a/b": 1})
"""


def test_dying_in_the_middle_of_an_upgrade_loses_nothing(format_1):
    path = format_1 / "eeg.swarm"
    before = path.read_bytes()
    with engine.Project(path) as project:
        records = contents(project)
    assert subprocess.run([sys.executable, "-c", DIES_IN_UPGRADE, path]).returncode == 9
    assert path.read_bytes() != before
    with engine.Project(path) as project:
        assert (contents(project), version_of(path)) == (records, 1)


def test_a_damaged_record_stops_the_upgrade_and_changes_nothing(format_1):
    path = format_1 / "tables.swarm"
    sql(path, "UPDATE records SET arrays = x'00' WHERE id = (SELECT max(id) FROM records WHERE type = 'run')")
    before = path.read_bytes()
    with engine.Project(path) as project, pytest.raises(engine.InputError, match=r"tables\.swarm is damaged"):
        project.remember({"a/b": 1})
    assert path.read_bytes() == before


def test_a_current_run_is_not_compared_in_the_ways_of_format_1(format_1, monkeypatch):
    data = engine.load(format_1 / "marked")
    run = engine.train(data, method="svm", outer_folds=2)
    hashed = []
    monkeypatch.setattr(provenance, "with_hashed_groups", None)
    monkeypatch.setattr(
        provenance, "hash_file", lambda path, real=provenance.hash_file: hashed.append(path) or real(path)
    )
    assert engine.outdated([run], data) == [None]
    assert len(hashed) == len(set(hashed))


def spoilt(tree, rng):
    """With one value somewhere replaced or removed."""
    tree = json.loads(json.dumps(tree))
    node = tree
    while True:
        key = rng.choice(list(node)) if isinstance(node, dict) else rng.integers(len(node))
        if not (isinstance(node[key], dict | list) and node[key]) or rng.random() < 0.2:
            break
        node = node[key]
    wrong = [
        None,
        -1,
        0,
        10**30,
        0.5,
        "x",
        [],
        ["x", 10**9],
        {},
        {"$": "estimate"},
        {"$": "float", "value": "nan"},
    ]
    if rng.random() < 0.15:
        del node[key]
    else:
        node[key] = wrong[rng.integers(len(wrong))]
    return tree


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("name", ["table-auto", "rules-checked", "eeg-wavelet", "vna-sweep-time"])
def test_a_spoilt_model_opens_or_is_refused_by_name(name, upgraded, tmp_path):
    source, path, rng = BY_0_2 / "models" / f"{name}.swarmmodel", tmp_path / "bad", np.random.default_rng(0)
    if upgraded:
        engine.save_model(engine.load_model(source), source := tmp_path / "new.swarmmodel")
    (header, arrays), messages = parts_of(source), []
    for _ in range(100):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("model.json", json.dumps(header | {"model": spoilt(header["model"], rng)}))
            archive.writestr("arrays.bin", arrays)
        try:
            engine.load_model(path)
        except engine.InputError as error:
            messages.append(str(error))
    assert len(messages) > 50
    assert [each for each in messages if not each.startswith("bad ")] == []


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("name", ["tables.swarm", "raman.swarm"])
def test_a_spoilt_project_opens_or_is_refused_by_name(format_1, name, upgraded):
    path, rng, messages = format_1 / name, np.random.default_rng(0), []
    if upgraded:
        with engine.Project(path) as project:
            project.remember({})
    rows = [("records", "id", *row) for row in sql(path, "SELECT id, tree FROM records")]
    rows += [("state", "key", *row) for row in sql(path, "SELECT key, tree FROM state WHERE tree != 'null'")]
    for table, column, key, text in rows * 5:
        update = f"UPDATE {table} SET tree = ? WHERE {column} = ?"
        sql(path, update, json.dumps(spoilt(json.loads(text), rng)), key)
        try:
            with engine.Project(path) as project:
                contents(project)
        except engine.InputError as error:
            messages.append(str(error))
        sql(path, update, text, key)
    assert len(messages) > len(rows)
    assert [each for each in messages if not each.startswith(f"The project {name} ")] == []
