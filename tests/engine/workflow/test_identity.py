"""Each sample keeps its own name, verdict and edits, whatever happens to its file."""

import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import warnings
import zipfile
from contextlib import closing
from unicodedata import normalize

import numpy as np
import pytest
from made_files import separable_csv, write_csv, write_trace

from swarmscope import engine
from swarmscope.engine.workflow.classifying import with_file_names

SHIFTS = range(400, 1800, 20)


def write_spectra(path, values, names=None):
    rows = [[*(["sample"] if names else []), *SHIFTS]]
    rows += [[*([names[at]] if names else []), *row] for at, row in enumerate(values.tolist())]
    return write_rows(path, rows)


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_sweep(path, seed):
    levels = np.random.default_rng(seed).uniform(0.1, 0.9, 30)
    lines = [f"{1 + at / 10:g} 0.1 0 {level} 0 {level} 0 0.1 0\n" for at, level in enumerate(levels)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("# GHz S RI R 50\n" + "".join(lines))
    return path


def labelled(dataset, label="mine"):
    return [sample for sample in dataset.samples if sample.label == label]


def first_value(sample):
    if hasattr(sample.content, "matrix"):
        return sample.content.matrix.values[sample.content.rows[0], 0]
    return sample.content.values[0]


def edited(path, source, at, **options):
    """A closed project in which one sample is labelled "mine"."""
    with engine.Project.create(path) as project:
        project.edit([project.adopt(engine.load(source, **options)).samples[at].name], label="mine")
    return path


def reopened(path, **options):
    with engine.Project(path, **options) as project:
        return engine.load_project_data(project), [each.fields for each in project.unplaced]


@pytest.fixture(params=["table", "raman"])
def rows(request, tmp_path):
    """Writes some of 20 rows, in any order, and holds their first values."""
    values = np.random.default_rng(0).uniform(1, 9, (20, len(SHIFTS)))

    def write(order, names=None):
        if request.param == "raman":
            return write_spectra(tmp_path / "rows.csv", values[list(order)], names)
        return write_csv(tmp_path / "rows.csv", values[list(order)], **({"sample": names} if names else {}))

    write.firsts, write.values = values[:, 0], values
    return write


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    table = separable_csv(tmp_path_factory.mktemp("model") / "train.csv")
    return engine.train(engine.load(table), method="svm", jobs=1).model


def plates(path, **columns):
    X = np.zeros((6, 6)) + np.random.default_rng(1).normal(0, 0.3, (6, 6))
    X[np.arange(6), [0, 0, 1, 1, 1, 0]] += 4
    return write_csv(path, X, sample=["s1", "s2", "s3"] * 2, **columns)


PLATE_VERDICTS = ["healthy", "healthy", "ill", "ill", "ill", "healthy"]


@pytest.mark.parametrize(
    "columns",
    [
        {"plate": [1, 1, 1, 2, 2, 2]},
        {"Platte": list("AAABBB"), "operator": list("xxxyyy")},
        {"plate": [1, 1, 1, 2, 2, 2], "replicate": [1] * 6},
        {"date": ["2024-01-01"] * 3 + ["2024-01-02"] * 3},
        {"barcode": ["k7", "q1", "z3", "b9", "m2", "c5"]},
    ],
)
def test_rows_of_one_name_on_two_plates_get_their_own_verdicts(model, tmp_path, columns):
    verdicts = engine.classify(model, plates(tmp_path / "new.csv", **columns)).verdicts
    assert [each.verdict for each in verdicts] == PLATE_VERDICTS
    assert len({each.sample for each in verdicts}) == 6


def test_the_command_line_writes_a_row_for_each_plate(model, tmp_path):
    engine.save_model(model, tmp_path / "m.swarmmodel")
    plates(tmp_path / "new.csv", plate=[1, 1, 1, 2, 2, 2])
    command = [sys.executable, "-m", "swarmscope.app", "classify", "m.swarmmodel", "new.csv", "--json"]
    done = subprocess.run([*command, "--csv", "out.csv"], cwd=tmp_path, capture_output=True, check=True)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        written = [row["verdict"] for row in csv.DictReader(file)]
    assert written == [each["verdict"] for each in json.loads(done.stdout)] == PLATE_VERDICTS


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        ({}, {}),
        ({"replicate": [1, 1, 1, 2, 2, 2]}, {}),
        ({"index": range(6)}, {}),
        ({"remark": ["cloudy", "", "", "", "", ""]}, {}),
        ({"well": ["A1", "A2", "A3", "B1", "B2", "B3"]}, {"replicates": "well"}),
    ],
)
def test_replicates_are_one_sample(tmp_path, columns, settings):
    data = engine.load(plates(tmp_path / "t.csv", **columns), **settings)
    assert [sample.name for sample in data.samples] == ["s1", "s2", "s3"]


def test_namesakes_on_two_plates_train_apart_but_in_one_fold(tmp_path):
    names = [f"s{at // 2}" for at in range(40)]
    data = engine.load(separable_csv(tmp_path / "t.csv", sample=names, plate=[1, 2] * 20))
    table = engine.train(data, method="svm", jobs=1).held_out
    assert len(set(table.samples)) == 40
    assert table.folds[::2].tolist() == table.folds[1::2].tolist()


def test_files_that_are_classified_one_by_one_are_named_apart(model, tmp_path):
    paths = [plates(tmp_path / name) for name in ("anna.csv", "x/bob.csv", "y/bob.csv")]
    verdicts = ()
    for path in paths:
        verdicts = with_file_names((*verdicts, *engine.classify(model, path).verdicts))
    files = ("anna.csv", "x/bob.csv", "y/bob.csv")
    assert [each.sample for each in verdicts] == [f"{file}: s{at}" for file in files for at in (1, 2, 3)]
    assert len({each.sample for each in engine.classify(model, paths).verdicts}) == 9


def test_a_numbered_name_does_not_take_anothers(tmp_path):
    names = ["a", "a", "a (2)", *(f"b{at}" for at in range(27))]
    path = write_spectra(tmp_path / "s.csv", np.random.default_rng(0).random((30, len(SHIFTS))), names)
    assert len({sample.name for sample in engine.load(path).samples}) == 30


def test_scans_that_are_numbered_afresh_for_each_person_are_edited_apart(tmp_path):
    sheet = [["file", "subject", "scan", "pair"]]
    for at, (person, pair) in enumerate((person, pair) for person in "PQ" for pair in ("1-2", "1-3")):
        sheet.append([write_sweep(tmp_path / "scans" / f"m{at}.s2p", at).name, person, "1", pair])
    write_rows(tmp_path / "scans" / "labels.csv", sheet)
    data, _ = reopened(edited(tmp_path / "p.swarm", tmp_path / "scans", 1))
    assert [(sample.group, sample.label) for sample in data.samples] == [("P", None), ("Q", "mine")]


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize(
    "order", [range(11, -1, -1), range(20), [15, 16, *range(12)], range(2, 12), [19, 7, 3, 1, 0]]
)
def test_an_edit_follows_its_row(rows, tmp_path, order, numbered):
    def names(count):
        return [f"s{at}" for at in range(count)] if numbered else None

    project = edited(tmp_path / "p.swarm", rows(range(12), names(12)), 3)
    rows(order, names(len(order)))
    for options in ({"read_only": True}, {}, {}):
        data, unplaced = reopened(project, **options)
        assert ([first_value(each) for each in labelled(data)], unplaced) == ([rows.firsts[3]], [])


@pytest.mark.parametrize("numbered", [False, True])
def test_the_edit_of_a_deleted_row_is_kept_and_said_until_the_row_is_back(rows, tmp_path, numbered):
    def write(order):
        return rows(order, [f"s{at}" for at in range(len(order))] if numbered else None)

    project = edited(tmp_path / "p.swarm", write(range(12)), 3)
    path = write([at for at in range(13) if at != 3])
    for _ in range(2):
        data, unplaced = reopened(project)
        assert (labelled(data), unplaced) == ([], [{"label": "mine"}])
        assert len(data.notes) == len(engine.load(path).notes) + 1
    write(range(13, -1, -1))
    data, unplaced = reopened(project)
    assert ([first_value(each) for each in labelled(data)], unplaced) == ([rows.firsts[3]], [])


def test_an_edit_stays_with_a_name_whose_values_are_corrected(rows, tmp_path):
    names = [f"s{at}" for at in range(12)]
    project = edited(tmp_path / "p.swarm", rows(range(12), names), 3)
    rows.values[3, 5] = 0.5
    rows(range(11, -1, -1), names[::-1])
    assert [each.name for each in labelled(reopened(project)[0])] == ["s3"]


def test_an_edit_outlasts_fewer_digits_and_other_roles(tmp_path):
    X = np.random.default_rng(0).normal(size=(12, 4))
    project = edited(tmp_path / "p.swarm", write_csv(tmp_path / "t.csv", X), 3)
    write_csv(tmp_path / "t.csv", X[::-1].round(13))
    with engine.Project(project) as again:
        data = again.adopt(engine.load(tmp_path / "t.csv", leave_out="gene2"))
    assert [each.name for each in labelled(data)] == ["row 9"]


def test_equal_rows_keep_an_edit_only_while_they_can_be_told(tmp_path):
    X = np.array([[0, 1], [0, 1], [5, 1], [5, 0], [0, 0]], float)
    project = edited(tmp_path / "p.swarm", write_csv(tmp_path / "t.csv", X), 1)
    write_csv(tmp_path / "t.csv", X[[0, 1, 2, 3, 4, 0]])
    assert [each.name for each in labelled(reopened(project)[0])] == ["row 2"]
    write_csv(tmp_path / "t.csv", X[[0, 2, 3, 4, 0]])
    for _ in range(2):
        data, unplaced = reopened(project)
        assert (labelled(data), len(unplaced)) == ([], 1)


def test_undo_and_redo_follow_the_rows(rows):
    with engine.Project.create() as project:
        data = project.adopt(engine.load(rows(range(12))))
        project.edit([data.samples[8].name], label="other")
        undo = project.edit([data.samples[at].name for at in (3, 4)], label="mine")
        project.adopt(engine.load(rows([11, 10, 9, 4, 8, 7, 6, 5, 2, 1, 0])))
        redo = project.restore(undo)
        assert (project.dataset.label_counts(), project.unplaced) == ({"other": 1}, ())
        project.restore(redo)
        data = project.adopt(engine.load(rows(range(12))))
    assert [first_value(each) for each in labelled(data)] == rows.firsts[3:5].tolist()
    assert [first_value(each) for each in labelled(data, "other")] == [rows.firsts[8]]


def test_an_edit_does_not_pass_to_a_file_of_the_same_name(tmp_path):
    names = [f"s{at}" for at in range(6)]
    rng = np.random.default_rng(0)
    one, two = (write_csv(tmp_path / own / "t.csv", rng.random((6, 3)), sample=names) for own in "ab")
    with engine.Project(edited(tmp_path / "p.swarm", one, 3)) as project:
        assert [each.path for each in labelled(project.adopt(engine.load([one, two])))] == [one]
        assert labelled(project.adopt(engine.load(two))) == []
        assert [each.path for each in labelled(project.adopt(engine.load([two, one])))] == [one]


WRITERS = {
    "eeg": (".txt", lambda path, seed: write_trace(path, 10, seed), {"rate": 100}),
    "vna": (".s2p", write_sweep, {}),
    "raman": (
        ".csv",
        lambda path, seed: write_spectra(path, np.random.default_rng(seed).random((1, len(SHIFTS)))),
        {},
    ),
    "table": (".csv", lambda path, seed: write_csv(path, np.random.default_rng(seed).random((1, 9))), {}),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_an_edit_follows_a_renamed_file_and_leaves_a_reused_name(tmp_path, kind):
    suffix, write, options = WRITERS[kind]
    first, second = (write(tmp_path / "data" / f"{name}{suffix}", seed) for seed, name in enumerate("ab"))
    project = edited(tmp_path / "p.swarm", tmp_path / "data", 0, kind=kind, **options)
    first.replace(second)
    write(first, 7)
    assert [each.path for each in labelled(reopened(project)[0])] == [second]
    write(second, 8)
    data, unplaced = reopened(project)
    assert (labelled(data), len(unplaced)) == ([], 1)


def test_an_edit_stays_with_a_recording_that_has_grown(tmp_path):
    path = write_trace(tmp_path / "long.txt", 10, 0, seconds=200)
    project = edited(tmp_path / "p.swarm", path, 0, rate=100)
    path.write_text(path.read_text() + "1.5\n2.5\n" * 100)
    assert len(labelled(reopened(project)[0])) == 1


def test_edits_follow_rows_in_a_zip_that_moves_with_its_project(tmp_path):
    X = np.random.default_rng(0).normal(size=(12, 4))

    def pack(folder, values):
        write_csv(tmp_path / "loose" / "t.csv", values, sample=[f"s{at}" for at in range(12)])
        return shutil.make_archive(folder / "set", "zip", tmp_path / "loose")

    edited(tmp_path / "old" / "p.swarm", pack(tmp_path / "old", X), 3)
    (tmp_path / "old").rename(tmp_path / "new")
    pack(tmp_path / "new", X + 1)
    assert [each.name for each in labelled(reopened(tmp_path / "new" / "p.swarm")[0])] == ["s3"]


def test_edits_saved_by_name_alone_wait_for_the_file_that_they_were_made_on(tmp_path):
    table = separable_csv(tmp_path / "t.csv")
    with engine.Project.create(tmp_path / "p.swarm") as project:
        project.adopt(engine.load(table))
        project.edit(["row 4"], label="ill")
        run = engine.train(project.dataset, method="svm", jobs=1)
        project.add(run)
    with closing(sqlite3.connect(project.path)) as connection, connection:
        connection.execute("DELETE FROM state WHERE key = 'placement'")  # as 0.2.0 saved it
    original = table.read_bytes()
    header, *lines = original.splitlines(keepends=True)
    table.write_bytes(b"".join([header, *lines[1:], lines[0]]))
    data, unplaced = reopened(project.path)
    assert (data.label_counts(), unplaced) == ({"healthy": 20, "ill": 20}, [{"label": "ill"}])
    table.write_bytes(original)
    data, unplaced = reopened(project.path)
    assert (data.samples[3].label, unplaced, engine.outdated([run], data)) == ("ill", [], [None])


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, file in members:
            archive.writestr(name, file.read_bytes())
    return path


@pytest.mark.parametrize("kind", WRITERS)
def test_zip_members_that_a_disk_would_confuse_all_survive(tmp_path, kind):
    suffix, write, options = WRITERS[kind]
    stems = ["<50/a", ">50/a", "old/b", "old/B", "Old/b", "old./b", "old/caf\xe9", "old/cafe\u0301"]
    stems += ["old/c?", "old/c*", "old/d", "old/d", "old\\d", "old/nul"]
    members = [(stem + suffix, write(tmp_path / f"{at}{suffix}", at)) for at, stem in enumerate(stems)]
    data = engine.load(zipped(tmp_path / "set.zip", members), kind=kind, **options)
    assert {each.path.read_bytes() for each in data.samples} == {file.read_bytes() for _, file in members}
    assert len({each.name for each in data.samples}) == len(stems)
    assert {each.name for each in data.samples} >= {name for name, _ in members if "\\" not in name}
    assert sorted(data.label_counts().items())[:2] == [("<50", 1), (">50", 1)]
    # No disk would take two of the unpacked paths for one.
    plain = {re.sub(r"[<>?*]", "_", normalize("NFC", str(each.path)).casefold()) for each in data.samples}
    assert len(plain) == len(stems)


def test_colliding_members_take_their_labels_from_their_real_names(tmp_path):
    rng = np.random.default_rng(0)
    tables = [(name, write_csv(tmp_path / f"{at}.csv", rng.random((3, 4)))) for at, name in enumerate("<>")]
    members = [(f"{sign}50/t.csv", path) for sign, path in tables]
    sheet = write_rows(tmp_path / "l.csv", [["file", "label"], ["<50/t.csv", "young"], [">50/t.csv", "old"]])
    data = engine.load(zipped(tmp_path / "set.zip", [*members, ("labels.csv", sheet)]))
    assert [each.label for each in data.samples] == ["young"] * 3 + ["old"] * 3
