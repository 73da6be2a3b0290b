"""No output lets anyone confirm a guess at the patient id in a header."""

import csv
import hashlib
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from made_eeg import brain, raw_edf

from swarmscope import engine
from swarmscope.app.cli import main

PEOPLE = 6


def study(folder, first_id):
    """Two recordings of each person, whom only the headers name."""
    for number in range(2 * PEOPLE):
        person = number // 2
        values = brain(8, 1, seed=number, seizures=[(0, 8)] * (person % 2))
        path = folder / ("healthy", "seizure")[person % 2] / f"{'abcdefghijkl'[number]}.edf"
        raw_edf(path, [("Cz", "uV", np.round(values.reshape(8, -1)))], patient=f"{first_id + person} X X X")
    return folder


def former_group(code):
    return hashlib.sha256(f"{code}\nx".encode()).hexdigest()[:12]


def outputs_of(folder, out, capsys):
    out.mkdir()
    model = out / "m.swarmmodel"
    for words in (
        ["inspect", folder],
        ["features", folder, "--csv", out / "features.csv"],
        ["train", folder, "--method", "svm", "--model", model, "--csv", out / "held.csv", "--report", out / "r.html"],
        ["classify", model, folder, "--csv", out / "verdicts.csv", "--report", out / "v.html"],
    ):  # fmt: skip
        assert main([*map(str, words), "--json"]) == 0
        (out / f"{words[0]}.log").write_text("".join(capsys.readouterr()), encoding="utf-8")
    with engine.Project.create(out / "study.swarm") as project:
        run = engine.train(project.adopt(engine.load(folder)), method="svm")
        project.add(run)
    with zipfile.ZipFile(model) as archive:
        archive.extractall(out)
    return {path.name: path.read_bytes() for path in out.iterdir()}, run


def test_outputs_do_not_depend_on_the_ids(tmp_path, capsys):
    (one, first), (other, second) = (
        outputs_of(study(tmp_path / "data", start), tmp_path / f"out{at}", capsys)
        for at, start in enumerate((90417731, 55102864))
    )
    for name in ("features.csv", "held.csv", "verdicts.csv", "m.swarmmodel", "inspect.log"):
        assert one[name] == other[name], name
    assert first.provenance.labelling == second.provenance.labelling
    for code in range(90417731, 90417731 + PEOPLE):
        guesses = (str(code).encode(), former_group(code).encode())
        assert [name for name, content in one.items() if any(guess in content for guess in guesses)] == []


def test_header_ids_still_group_and_survive_an_export_of_features(tmp_path, capsys):
    folder = study(tmp_path / "data", 1001)
    groups = [sample.group for sample in engine.load(folder).samples]
    assert groups[::2] == groups[1::2] and len(set(groups)) == PEOPLE
    assert main(["features", str(folder), "--csv", str(tmp_path / "f.csv")]) == 0
    with (tmp_path / "f.csv").open(encoding="utf-8-sig") as file:
        assert {row["group"] for row in csv.DictReader(file)} == set(groups)
    assert len({sample.group for sample in engine.load(tmp_path / "f.csv").samples}) == PEOPLE


def test_a_run_that_was_grouped_by_hashes_is_still_current_and_repeats(tmp_path):
    data = engine.load(study(tmp_path / "data", 1001))
    codes = [1001 + "abcdefghijkl".index(sample.path.stem) // 2 for sample in data.samples]
    hashed = (replace(each, group=former_group(code)) for each, code in zip(data.samples, codes, strict=True))
    old = engine.train(replace(data, samples=tuple(hashed)), method="svm", seed=3)
    assert engine.outdated([old], data) == [None]
    regrouped = replace(data, samples=(replace(data.samples[0], group="other"), *data.samples[1:]))
    assert engine.outdated([old], regrouped) != [None]
    new = engine.train(data, old.provenance.request)
    assert new.held_out.folds.tolist() == old.held_out.folds.tolist()
    assert new.held_out.outputs == pytest.approx(old.held_out.outputs)


def test_a_short_file_that_names_the_patient_cannot_be_guessed_from_its_hash(tmp_path):
    for number in range(8):
        path = tmp_path / "data" / ("healthy", "seizure")[number % 2] / f"{'abcdefgh'[number]}.lay"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"[FileInfo]\nFile={path.stem}.dat\nSamplingRate=128\nCalibration=1\nWaveformCount=1\n"
            f"[ChannelMap]\nCz=1\n[Patient]\nID={1001 + number}\n"
        )
        brain(8, 1, seed=number).astype("<i2").tofile(path.with_suffix(".dat"))
    data = engine.load(tmp_path / "data")
    run = engine.train(data, method="svm", outer_folds=2)
    plain = {
        name: hashlib.sha256((tmp_path / "data" / name).read_bytes()).hexdigest()
        for name in run.provenance.file_hashes
    }
    written = json.dumps(run.provenance.file_hashes)
    assert {name[-4:] for name, digest in plain.items() if digest not in written} == {".lay"}
    old = run.replace(provenance=run.provenance.replace(file_hashes=plain))
    assert engine.outdated([run, old], data) == [None, None]
    path.write_text(path.read_text().replace("Calibration=1", "Calibration=20"))
    assert None not in engine.outdated([run, old], engine.load(tmp_path / "data"))
