"""No output replaces an input or passes for one, and an earlier output can always be written again."""

import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from made_eeg import brain, raw_edf
from made_files import separable_csv

from swarmscope import engine
from swarmscope.app.cli import main

SHEET = "onset,duration,label\n2,3,seizure\n"
QUICK = ("--method", "svm", "--set", "outer_folds=2")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def night(here):
    return edf(here / "night.edf")


@pytest.fixture
def table(here):
    return separable_csv(here / "data" / "t.csv")


@pytest.fixture
def model(here, table):
    assert run("train", table, *QUICK, "--model", "m.swarmmodel") == 0
    return here / "m.swarmmodel"


@pytest.fixture
def refused(here, monkeypatch):
    """Runs a command that must change nothing, and must stop before its work."""

    def check(*words):
        before = contents(here)
        with monkeypatch.context() as patch:
            for work in ("train", "compare", "features", "classify"):
                patch.setattr(engine, work, lambda *_, **__: pytest.fail("the work was started"))
            assert run(*words) == 2
        assert contents(here) == before

    return check


def run(*words):
    return main([str(word) for word in words])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edf(path, names=("Cz",), notes=()):
    return raw_edf(path, [(name, "uV", np.round(brain(10, 1).reshape(10, -1))) for name in names], notes)


def events_of(path):
    return [(each.onset, each.duration, each.label) for each in engine.load(path).samples[0].events]


def code_of(write, *arguments):
    with pytest.raises(engine.OutputError) as caught:
        write(*arguments)
    return caught.value.code


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        pytest.skip("this system does not allow links")
    return path


@pytest.mark.parametrize("name", ["night.csv", "NIGHT.CSV", "data/../night.csv", "night.edf"])
def test_an_export_spares_the_recording_and_its_event_sheet(here, night, table, refused, name):
    (here / "night.csv").write_text(SHEET)
    refused("export", night, "--csv", name)
    assert code_of(engine.write_table, engine.export(night), name) == "input"
    assert events_of(night) == [(2, 3, "seizure")]


def test_an_export_spares_a_recording_that_it_did_not_read(here, night, refused):
    edf(here / "other.edf")
    (here / "other.csv").write_text(SHEET)
    refused("export", night, "--csv", "other.edf")
    refused("export", night, "--csv", "other.csv")
    refused("events", night, "--csv", "other.csv")


@pytest.mark.parametrize("channels", [("Cz",), ("Start", "End")])
def test_an_export_named_after_its_recording_is_not_its_events(here, channels):
    night = edf(here / "night.edf", channels)
    (here / "night.tsv").write_text(SHEET.replace(",", "\t"))
    for _ in range(2):
        assert run("export", night, "--csv", "night.csv") == 0
    assert events_of(night) == [(2, 3, "seizure")]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("night_events.csv", "event_sheet"),
        ("Night.annotations.TSV", "event_sheet"),
        ("seizures.xlsx", "event_sheet"),
        ("night.csv_bi", "event_sheet"),
        ("labels.csv", "label_sheet"),
        ("night_channels.tsv", "companion"),
        ("night.vmrk", "companion"),
        ("genes.cls", "companion"),
        ("study.swarm", "project"),
        ("missing/night.csv", "no_folder"),
    ],
)
def test_a_new_file_may_not_pass_for_an_input(night, refused, name, code):
    refused("export", night, "--csv", name)
    assert code_of(engine.write_table, engine.export(night), name) == code


def test_exported_events_may_become_their_own_recordings_sheet_only(here, refused):
    notes = [f"+{at}\x14\x14".encode() for at in range(10)]
    notes[2] += b"\0+2.00390625\x153\x14seizure\x14"
    night = edf(here / "night.edf", notes=notes)
    edf(here / "other.edf")
    refused("events", night, "--csv", "other_events.tsv")
    for _ in range(2):
        assert run("events", night, "--csv", "night_events.tsv") == 0
    assert events_of(night) == [(2.00390625, 3, "seizure")]
    with (here / "night_events.tsv").open("a") as file:
        file.write("7\t1\tblink\n")
    refused("events", night, "--csv", "night_events.tsv")


@pytest.mark.parametrize("name", ["test.vmrk", "test.eeg", "marks.txt"])
def test_companions_are_kept_whatever_they_are_called(here, name):
    markers = name if name != "test.eeg" else "test.vmrk"
    (here / "test.vhdr").write_text(
        f"Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nDataFile=test.eeg\nMarkerFile={markers}\n"
        "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=1\nSamplingInterval=10000\n"
        "[Binary Infos]\nBinaryFormat=INT_16\n[Channel Infos]\nCh1=Cz,,1,uV\n"
    )
    (here / markers).write_text("[Marker Infos]\nMk1=Stimulus,S1,100,1,0\n")
    np.arange(1000, dtype="<i2").tofile(here / "test.eeg")
    assert run("export", "test.vhdr", "--csv", "test.csv") == 0
    before = contents(here)
    assert run("export", "test.vhdr", "--csv", name) == 2
    assert contents(here) == before


def test_sources_and_sheets_are_kept(here, table, model, refused):
    (here / "sheet.csv").write_text("file,label\nt.csv,ill\n")
    damaged = here / "data" / "damaged.csv"
    damaged.write_text("?")
    refused("train", table, "--labels", "sheet.csv", "--csv", "sheet.csv")
    for target in (table, damaged):
        refused("train", "data", "--model", target)
        refused("features", "data", "--csv", target)
        refused("compare", "data", "--method", "svm", "--method", "ga", "--csv", target)
        refused("classify", model, "data", "--csv", target)


def test_links_are_followed(here, table, refused):
    refused("train", table, "--csv", link(here / "alias.csv", table))
    refused("train", "alias.csv", "--csv", table)
    refused("train", "data", "--csv", link(here / "mirror", table.parent) / table.name)
    refused("train", table, "--csv", "data/new", "--model", "mirror/new")


@pytest.mark.parametrize("source", ["zips", "zips/study.zip"])
def test_a_zip_is_kept(here, table, refused, source):
    (here / "zips").mkdir()
    with zipfile.ZipFile(here / "zips" / "study.zip", "w") as archive:
        archive.write(table, "t.csv")
    refused("train", source, "--model", "zips/study.zip")
    assert code_of(engine.write_table, engine.export(source), "zips/study.zip") == "input"


def test_files_named_by_settings_are_kept(here, table, refused):
    (here / "empty").mkdir()
    for name in ("mix.csv", "data/air.txt", "empty/1.txt"):
        (here / name).write_text("1,2\n")
    refused("train", table, "--method", "rules", "--set", "mixtures=mix.csv", "--csv", "mix.csv")
    refused("features", table, "--set", "reference=air.txt", "--csv", "data/air.txt")
    refused("train", table, "--set", "reference=empty", "--model", "empty/1.txt")


def test_python_keeps_a_file_named_by_a_setting(here):
    lines = [f"{1e9 + 1e7 * at},{-40 - at % 7}\n" for at in range(50)]
    for name in ("scans/a/1.csv", "scans/b/2.csv", "air.csv"):
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text("Frequency (Hz),S21 (dB)\n" + "".join(lines))
    features, _ = engine.features(engine.load("scans", kind="vna"), reference="air.csv")
    assert code_of(engine.write_table, features, "air.csv") == "input"


@pytest.mark.parametrize("other", ["out.html", "OUT.html", "./data/../out.html"])
def test_two_outputs_may_not_share_a_name(table, refused, other):
    refused("train", table, "--model", "out.html", "--csv", other)
    refused("train", table, "--report", "out.html", "--csv", other)


def test_no_project_is_replaced(here, table, model, refused):
    with engine.Project.create("study.swarm") as project:
        project.adopt(engine.load(table))
    shutil.copy("study.swarm", "backup.html")
    refused("train", table, "--model", "study.swarm")
    refused("train", table, "--report", "backup.html")
    refused("train", "study.swarm", "--csv", table)
    assert code_of(engine.save_model, engine.load_model(model), "study.swarm") == "project"
    before = contents(here)
    with engine.Project.create() as project:
        codes = [code_of(project.save_as, target) for target in ("study.swarm", table, model)]
    assert codes == ["project", "input", "model"]
    assert contents(here) == before


def test_a_model_is_replaced_only_by_a_model_and_not_while_in_use(table, model, refused):
    refused("classify", model, table, "--csv", model)
    refused("train", table, "--csv", model)
    loaded, new = (
        engine.load_model(model),
        engine.train(engine.load(table), method="svm", outer_folds=2).model,
    )
    assert code_of(engine.save_model, new, model) == "model_in_use"
    del loaded
    engine.save_model(new, model)


def test_python_keeps_what_a_result_was_made_of(here, table):
    page = shutil.copy(table, here / "table.html")
    result = engine.train(engine.load(page, kind="table"), method="svm", outer_folds=2)
    assert code_of(engine.save_model, result.model, page) == "input"
    assert code_of(engine.write_report, result, page) == "input"
    assert page.read_bytes() == table.read_bytes()


def test_a_command_can_be_repeated_with_outputs_among_its_data(here, model):
    words = ["classify", model, "data", "--csv", "data/verdicts.csv", "--report", "data/verdicts.html"]
    assert run(*words) == 0
    first = (here / "data" / "verdicts.csv").read_text()
    os.utime(here / "data" / "verdicts.html", (0, 0))
    again = subprocess.run([sys.executable, "-m", "swarmscope.app", *map(str, words)], capture_output=True)
    assert again.returncode == 0
    assert (here / "data" / "verdicts.csv").read_text() == first
    assert (here / "data" / "verdicts.html").stat().st_mtime > 0


def test_earlier_outputs_and_unrelated_files_are_replaced(here, table, model):
    (here / "held.csv").write_text("old")
    assert run("classify", model, table) == 0
    for _ in range(2):
        assert run("train", table, *QUICK, "--model", model, "--csv", "held.csv", "--report", "r.html") == 0
        assert run("features", "data", "--csv", "data/features.csv") == 0
        assert len((here / "data" / "features.csv").read_text().splitlines()) == 41
    assert len((here / "held.csv").read_text().splitlines()) == 41


def test_an_earlier_output_is_kept_once_it_is_the_data(here, table, refused):
    assert run("features", table, "--csv", "data/features.csv") == 0
    refused("features", "data/features.csv", "--csv", "data/features.csv")
    before = contents(here)
    assert run("train", "data", *QUICK, "--csv", "data/features.csv") == 2
    assert contents(here) == before


def test_outputs_beside_the_data_are_not_read_as_more_of_it(here, table, model):
    assert run("features", "data", "--csv", "data/features.csv") == 0
    assert run("train", "data", *QUICK, "--csv", "data/held.xlsx") == 0
    assert run("classify", model, "data", "--csv", "data/verdicts.csv") == 0
    dataset = engine.load(here / "data")
    assert (len(dataset.samples), dataset.unreadable) == (40, ())
    assert len(engine.load(here / "data" / "features.csv").samples) == 40
