import csv
import json
import shlex
import signal
import subprocess
import sys

import numpy as np
import pytest
from made_files import separable_csv, trace_folder, write_trace

from swarmscope import engine
from swarmscope.app.cli import main


@pytest.fixture
def run(capsys):
    def call(*words, status=0):
        assert main([str(word) for word in words]) == status
        return capsys.readouterr()

    return call


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_from_a_folder_to_verdicts(tmp_path, run):
    folder, model = trace_folder(tmp_path / "eeg", each=10), tmp_path / "m.swarmmodel"
    assert "--rate" in run("train", folder, status=2).err
    trained = run(
        "train", folder, "--rate", 100, "--method", "bgsa", "--set", "budget=40", "--model", model, "--json"
    )
    result = json.loads(trained.out)
    assert (result["classes"], result["confusion"]) == (["healthy", "seizure"], [[10, 0], [0, 10]])
    assert (result["accuracy"], result["positive"]) == (1, "seizure")
    assert {"balanced_accuracy", "selected", "search_score", "seconds"} <= set(result)

    new = [
        write_trace(tmp_path / "z.txt", 3, 1),
        tmp_path / "gone.txt",
        write_trace(tmp_path / "a.txt", 10, 2),
    ]
    new.append(separable_csv(tmp_path / "genes.csv"))
    verdicts = json.loads(run("classify", model, *new, "--json", "--csv", tmp_path / "v.csv", status=1).out)
    assert [(v["path"], v["verdict"]) for v in verdicts] == list(
        zip(map(str, new), ["seizure", None, "healthy", None], strict=True)
    )
    assert verdicts[0]["probability"] > 0.7
    assert "no such file" in verdicts[1]["reason"]
    assert [row[2] for row in read_csv(tmp_path / "v.csv")[1:]] == [
        "seizure",
        "cannot judge",
        "healthy",
        "cannot judge",
    ]


def test_inspect_export_and_features(tmp_path, run):
    folder = trace_folder(tmp_path / "eeg")
    path = folder / "healthy" / "h0.txt"
    assert "100 Hz" in run("inspect", path, "--rate", 100).out
    run("export", path, "--rate", 100, "--csv", tmp_path / "x.csv")
    exported = np.array(read_csv(tmp_path / "x.csv")[1:], dtype=float)
    assert exported == pytest.approx(np.column_stack([np.arange(1000) / 100, np.loadtxt(path)]), abs=1e-4)
    run("features", folder, "--rate", 100, "--features", "wavelet", "--csv", tmp_path / "f.csv")
    assert len(read_csv(tmp_path / "f.csv")[0]) == 2 + 44
    assert json.loads(run("train", tmp_path / "f.csv", "--method", "svm", "--json").out)["accuracy"] > 0.9


def test_some_unreadable_files_give_status_1(tmp_path, run):
    folder = trace_folder(tmp_path)
    (folder / "healthy" / "bad.txt").touch()
    output = run("train", folder, "--rate", 100, "--method", "svm", status=1)
    assert "Right on 12 of 12" in output.out
    assert "healthy/bad.txt: The file is empty" in output.err


def test_no_output_may_replace_a_source(tmp_path, run):
    path = separable_csv(tmp_path / "d" / "t.csv")
    before = path.read_bytes()
    for words in (["export", path, "--csv"], ["features", path.parent, "--csv"], ["train", path, "--model"]):
        assert "is an input" in run(*words, path, status=2).err
    assert path.read_bytes() == before


def test_a_copied_command_line_repeats_the_run(tmp_path, run):
    data = engine.load(separable_csv(tmp_path / "my table.csv", names=("a, b", "c", "d"), gap=1))
    first = engine.train(data, method="ga", budget=40, seed=7, classes={"x y": ("a, b", "c"), "z": "d"})
    again = json.loads(run(*shlex.split(engine.command_line(first))[1:], "--json").out)
    assert (again["confusion"], again["selected"]) == (first.figures.confusion.tolist(), first.selected_names)


def test_compare_and_settings(tmp_path, run):
    path = separable_csv(tmp_path / "t.csv")
    result = json.loads(
        run("compare", path, "--method", "svm", "--method", "sa", "--set", "budget=20", "--json").out
    )
    assert [len(each["accuracy"]["values"]) for each in result["methods"]] == [3, 3]
    assert "synapse-net" in run("settings").out
    for name in [*(method.name for method in engine.methods()), "eeg", "raman", "vna", "table", "genes"]:
        assert "default" in run("settings", name).out


def test_classifying_a_table_loads_no_library_of_training(tmp_path):
    table, model = separable_csv(tmp_path / "t.csv"), tmp_path / "m.swarmmodel"
    engine.save_model(engine.train(engine.load(table), outer_folds=2).model, model)
    code = "import sys; from swarmscope.app.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", code, "classify", model, table]
    loaded = set(subprocess.run(words, capture_output=True, text=True, check=True).stdout.split())
    assert not {"sklearn", "numba", "scipy.special", "scipy.optimize"} & loaded


def test_help_imports_nothing_heavy():
    code = "import sys; from swarmscope.app.cli import parser; parser._build(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pydantic", "PySide6"} & set(loaded)


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl+C as a POSIX signal")
def test_watching_classifies_a_file_that_appears(tmp_path):
    model, inbox = tmp_path / "m.swarmmodel", tmp_path / "inbox"
    inbox.mkdir()
    engine.save_model(
        engine.train(engine.load(trace_folder(tmp_path / "d", each=10), rate=100), method="svm").model, model
    )
    command = [sys.executable, "-m", "swarmscope.app", "classify", model, inbox, "--watch", "--json"]

    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.alarm(90)

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        write_trace(inbox / "new.txt", 3, 1)
        verdict = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
    assert (verdict["verdict"], process.returncode) == ("seizure", 0)


def test_events_are_written_as_bids_has_them(run, tmp_path):
    write_trace(tmp_path / "a.txt", 10, 0, seconds=4)
    marks, out = tmp_path / "marks.csv", tmp_path / "out.tsv"
    marks.write_text("onset,duration,label\n1.5,2,seizure\n")
    run("events", tmp_path / "a.txt", "--rate", 100, "--events", marks, "--csv", out)
    header, (onset, duration, label) = map(str.split, out.read_text("utf-8-sig").splitlines())
    assert header == ["onset", "duration", "trial_type"]
    assert (float(onset), float(duration), label) == (1.5, 2, "seizure")


@pytest.mark.parametrize("command", ["export", "features"])
@pytest.mark.parametrize(("label", "encoding"), [("ill", "utf-8"), ("хворий", "utf-8-sig")])
def test_a_csv_is_marked_for_excel_if_its_rows_hold_other_letters(tmp_path, command, label, encoding):
    source, written = tmp_path / "table.csv", tmp_path / "written.csv"
    rows = [f"s{at},{('well', label)[at % 2]},{at**2 / 7:.2f},{at % 3}.5\n" for at in range(8)]
    source.write_text("sample,label,a,b\n" + "".join(rows), encoding="utf-8")
    assert main([command, str(source), "--csv", str(written)]) == 0
    assert written.read_bytes().startswith("sample,label,a,b\ns0,well,".encode(encoding))


def test_settings_go_to_reading_or_to_training_and_held_out_answers_are_written(tmp_path, capsys):
    source, written = tmp_path / "table.csv", tmp_path / "answers.csv"
    rows = [f"s{at},{'ab'[at % 2]},{at % 2 + at / 50:.2f},{at % 3}.5\n" for at in range(12)]
    source.write_text("sample,label,telling,idle\n" + "".join(rows), encoding="utf-8")
    settings = ["--set", "leave_out=idle", "--set", "outer_folds=2"]
    assert main(["train", str(source), "--method", "svm", *settings, "--csv", str(written), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["selected"] == ["telling"]
    header, *answers = (line.split(",") for line in written.read_text(encoding="utf-8").splitlines())
    assert header[:4] == ["sample", "class", "verdict", "fold"]
    assert [row[:3] for row in answers] == [[f"s{at}", "ab"[at % 2], "ab"[at % 2]] for at in range(12)]
    assert {row[3] for row in answers} == {"1", "2"}


def test_a_project_refuses_to_be_read_in_another_way(tmp_path, run):
    with engine.Project.create(tmp_path / "study.swarm") as project:
        project.adopt(engine.load(trace_folder(tmp_path / "eeg", each=2), rate=100))
    words = ("features", tmp_path / "study.swarm", "--csv", tmp_path / "features.csv")
    assert "--rate cannot change" in run(*words, "--rate", 200, status=2).err
    assert "--group cannot change" in run(*words, "--group", "none", status=2).err
    run(*words, "--rate", 100)
    assert {row[1] for row in read_csv(tmp_path / "features.csv")[1:]} == {"healthy", "seizure"}
