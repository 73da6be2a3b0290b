"""A watch loses no verdict, whatever happens to its files, its log or itself."""

import csv
import hashlib
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from made_files import separable_csv, trace_folder, write_csv, write_trace
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from swarmscope import engine
from swarmscope.app.cli import main
from swarmscope.engine.reporting import summaries
from swarmscope.engine.workflow.watching import Watch

SEIZURE, HEALTHY = 3, 10
each_format = pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folders = (trace_folder(tmp_path_factory.mktemp("data"), each) for each in (10, 8))
    return [engine.train(engine.load(folder, rate=100), method="svm").model for folder in folders]


@pytest.fixture
def model(models):
    return models[0]


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def start(model, inbox, log=None, **more):
    return Watch(model, inbox, log=log, quiet_seconds=0, **more)


def drain(watch):
    arrivals = watch.poll()
    while watch.backlog:
        arrivals += watch.poll()
    return [entry for arrival in arrivals for entry in arrival.as_dicts()]


def watch_once(*given, **more):
    with start(*given, **more) as watch:
        return drain(watch)


def cells_of(log, separator=None):
    if log.suffix == ".xlsx":
        book = CalamineWorkbook.from_filelike(io.BytesIO(log.read_bytes()))
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    with log.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator or ("\t" if log.suffix == ".tsv" else ",")))


def rows_of(log, separator=None):
    header, *rows = cells_of(log, separator)
    return [dict(zip(header, row, strict=False)) for row in rows]


def story(log, separator=None):
    return [(Path(row["path"]).name, row["verdict"], row.get("status")) for row in rows_of(log, separator)]


def lock(monkeypatch, path, modes="rwa"):
    """As Windows does: it cannot be opened in these modes, nor replaced."""

    def refusing(original, target):
        def call(*given, **more):
            if target(*given, **more):
                raise PermissionError(13, "Permission denied")
            return original(*given, **more)

        return call

    def opens(file, mode="r", *_, **__):
        return not isinstance(file, int) and Path(file) == path and mode[0] in modes

    monkeypatch.setattr(io, "open", refusing(io.open, opens))
    monkeypatch.setattr(os, "replace", refusing(os.replace, lambda _, target: Path(target) == path))


@each_format
def test_a_restart_goes_on_with_the_log(model, inbox, tmp_path, suffix, monkeypatch):
    log, first = tmp_path / f"log{suffix}", write_trace(inbox / "a.txt", SEIZURE, 1)
    (said,) = watch_once(model, inbox, log)
    alone = engine.classify(model, first).verdicts[0].as_dict()
    assert {key: said[key] for key in alone} == alone
    (before,), data = rows_of(log), log.read_bytes()
    assert before["sha256"] == hashlib.sha256(first.read_bytes()).hexdigest()
    assert float(before["probability"]) == pytest.approx(alone["probability"])
    assert before["time"] and before["model"]

    engine.save_model(model, tmp_path / "m.swarmmodel")
    monkeypatch.chdir(tmp_path)
    first.touch()
    write_trace(inbox / "b.txt", HEALTHY, 2)
    assert len(watch_once(engine.load_model("m.swarmmodel"), "inbox", log.name, model_name="other")) == 1
    assert story(log) == [("a.txt", "seizure", "new"), ("b.txt", "healthy", "new")]
    assert rows_of(log)[0] == before and (suffix == ".xlsx" or log.read_bytes().startswith(data))
    assert {path.name for path in tmp_path.iterdir()} == {"inbox", "m.swarmmodel", log.name}


@each_format
@pytest.mark.parametrize("seconds", [10, 20])
def test_a_reused_name_keeps_both_verdicts(model, inbox, tmp_path, suffix, seconds):
    log = tmp_path / f"log{suffix}"
    with start(model, inbox, log) as watch:
        write_trace(inbox / "a.txt", SEIZURE, 1)
        drain(watch)
        write_trace(inbox / "a.txt", HEALTHY, 2, seconds=seconds)
        assert [each["supersedes"] for each in drain(watch)] == [[]]
    assert story(log) == [("a.txt", "seizure", "new"), ("a.txt", "healthy", "reused name")]


@each_format
@pytest.mark.parametrize("new_header", [False, True])
def test_a_file_that_grew_supersedes_its_verdict(model, inbox, tmp_path, suffix, new_header):
    log, path = tmp_path / f"log{suffix}", write_trace(inbox / "a.txt", SEIZURE, 1)
    start_of_it = path.read_bytes()
    path.write_bytes(b"1.0\n" + start_of_it)
    (first,) = watch_once(model, inbox, log)
    rest = write_trace(tmp_path / "rest.txt", HEALTHY, 2, seconds=90).read_bytes()
    path.write_bytes((b"9.0\n" if new_header else b"1.0\n") + start_of_it + rest)
    (second,) = watch_once(model, inbox, log)
    assert [each["sha256"] for each in second["supersedes"]] == [first["sha256"]]
    assert [(row["status"], row["sha256"]) for row in rows_of(log)] == [
        ("new", first["sha256"]),
        ("superseded", first["sha256"]),
        ("grown", second["sha256"]),
    ]
    assert watch_once(model, inbox, log) == []


def test_a_table_that_gains_rows_logs_only_those(inbox, tmp_path):
    model = engine.train(engine.load(separable_csv(tmp_path / "t.csv")), method="svm").model
    X, log = np.random.default_rng(1).normal(size=(5, 6)), tmp_path / "log.csv"
    X[:, 1] += 4
    for count in (2, 3, 5):
        write_csv(inbox / "plate.csv", X[:count], sample=["=1+1", "b", "c", "d", "e"][:count])
        watch_once(model, inbox, log)
    assert [row["status"] for row in rows_of(log)] == ["new"] * 2 + ["grown"] * 3
    assert len({row["sample"] for row in rows_of(log)}) == 5


def test_a_scan_that_gains_pairs_supersedes_its_verdict(inbox, tmp_path):
    engine.simulate("vna", study := tmp_path / "study", scans=4)
    model, log = engine.train(engine.load(study), method="svm").model, tmp_path / "log.csv"
    first, second = sorted(path for path in (study / "new").iterdir() if path.is_dir())[:2]
    (scan := inbox / "scan1").mkdir()
    for files in (sorted(first.iterdir())[:9], sorted(first.iterdir())[9:], list(second.iterdir()), []):
        for file in files:
            shutil.copy(file, scan)
        watch_once(model, inbox, log)
    assert [row["status"] for row in rows_of(log)] == ["new", "superseded", "grown", "reused name"]


def test_a_new_file_in_a_subfolder_or_a_zip_is_logged_once(model, inbox, tmp_path):
    log = tmp_path / "log.csv"
    write_trace(inbox / "monday" / "a.txt", SEIZURE, 1)
    watch_once(model, inbox, log)
    write_trace(inbox / "monday" / "b.txt", HEALTHY, 2)
    with zipfile.ZipFile(inbox / "sent.zip", "w") as archive:
        archive.write(write_trace(tmp_path / "c.txt", SEIZURE, 3), "c.txt")
    for _ in range(2):
        watch_once(model, inbox, log)
    assert sorted(story(log)) == [
        ("a.txt", "seizure", "new"),
        ("b.txt", "healthy", "new"),
        ("c.txt", "seizure", "new"),
    ]


def test_another_model_or_reading_adds_its_own_verdicts(models, inbox, tmp_path):
    log = tmp_path / "log.csv"
    write_trace(inbox / "a.txt", SEIZURE, 1)
    assert [len(watch_once(models[at], inbox, log)) for at in (0, 1, 0, 1)] == [1, 1, 0, 0]
    assert len(watch_once(models[0], inbox, log, options=engine.ReadOptions(rate=110))) == 1
    assert len({row["model"] for row in rows_of(log)}) == 2 and len(rows_of(log)) == 3


def test_a_locked_file_is_tried_again(model, inbox, tmp_path, monkeypatch):
    path, log = write_trace(inbox / "a.txt", SEIZURE, 1), tmp_path / "log.csv"
    write_trace(inbox / "b.txt", HEALTHY, 2)
    with start(model, inbox, log) as watch:
        with monkeypatch.context() as patch:
            lock(patch, path)
            assert [each["verdict"] for each in drain(watch) + drain(watch)] == ["healthy"]
            assert [each.code for each in watch.problems] == ["locked"]
        assert [each["verdict"] for each in drain(watch)] == ["seizure"]
        assert watch.problems == [] and watch.all_readable


@each_format
@pytest.mark.parametrize("how", ["system", "owner file"])
@pytest.mark.parametrize("killed", [False, True])
def test_verdicts_wait_for_a_log_that_is_open(model, inbox, tmp_path, monkeypatch, suffix, how, killed):
    log, watch = tmp_path / f"log{suffix}", None
    owner = log.with_name(f".~lock.{log.name}#")
    write_trace(inbox / "a.txt", HEALTHY, 1)
    watch_once(model, inbox, log)
    with monkeypatch.context() as patch:
        lock(patch, log, "wa") if how == "system" else owner.touch()
        watch = start(model, inbox, log)
        passing = write_trace(inbox / "b.txt", SEIZURE, 2)
        assert [each["verdict"] for each in drain(watch)] == ["seizure"]
        watch.close()
        assert [each.code for each in watch.problems] == ["log"] and len(rows_of(log)) == 1
    owner.unlink(missing_ok=True)
    passing.unlink()
    with start(model, inbox, log) if killed else watch as watch:
        assert drain(watch) == []
    assert story(log) == [("a.txt", "healthy", "new"), ("b.txt", "seizure", "new")]
    assert watch.problems == []


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")])
def test_a_log_may_be_sorted_and_saved_from_an_older_copy(model, inbox, tmp_path, separator, encoding):
    log = tmp_path / "log.csv"
    with start(model, inbox, log) as watch:
        for seed, hertz in enumerate((SEIZURE, HEALTHY)):
            write_trace(inbox / "müller.txt", hertz, seed)
            drain(watch)
        header, *rows = cells_of(log)
        write_trace(inbox / "b.txt", SEIZURE, 3)
        drain(watch)
        for row in rows if separator == ";" else ():
            row[header.index("probability")] = row[header.index("probability")].replace(".", ",")
        with log.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows(
                [["note", *header], *(["seen", *row] for row in reversed(rows))]
            )
        drain(watch)
    assert watch_once(model, inbox, log) == []
    rows = rows_of(log, separator)
    assert [(row["note"], Path(row["path"]).name, row["verdict"]) for row in rows] == [
        ("seen", "müller.txt", "healthy"),
        ("seen", "müller.txt", "seizure"),
        ("", "b.txt", "seizure"),
    ]
    assert ("," in rows[-1]["probability"]) == (separator == ";")


def test_a_workbook_that_was_edited_is_kept_as_it_was_saved(model, inbox):
    log = inbox / "log.xlsx"
    write_trace(inbox / "a.txt", SEIZURE, 1)
    watch_once(model, inbox, log)
    header, row = cells_of(log)
    with Workbook(log) as book:
        book.add_worksheet("mine").write_formula(0, 0, "=1+1")
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [*header, "note"])
        sheet.write_row(1, 0, [*row, "seen"])
    edited = log.read_bytes()
    for seed, name in enumerate("bc"):
        write_trace(inbox / f"{name}.txt", HEALTHY, seed)
        assert len(watch_once(model, inbox, log)) == 1
    assert [row["note"] for row in rows_of(log)] == ["seen", "", ""]
    assert [path.read_bytes() for path in inbox.glob("*.xlsx") if path != log] == [edited]


@pytest.mark.parametrize("share", [0, 0.15, 0.5, 0.99, 1])
def test_a_kill_in_mid_write_loses_and_repeats_nothing(model, inbox, tmp_path, monkeypatch, share):
    log, sync = tmp_path / "log.csv", os.fsync
    write_trace(inbox / "ä.txt", HEALTHY, 1)
    watch_once(model, inbox, log)
    size = log.stat().st_size

    def die(descriptor):
        if os.path.samestat(os.fstat(descriptor), log.stat()):
            os.ftruncate(descriptor, size + int(share * (log.stat().st_size - size)))
            raise SystemExit
        sync(descriptor)

    passing = write_trace(inbox / "b, ü.txt", SEIZURE, 2)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "fsync", die)
        drain(start(model, inbox, log))
    passing.unlink()
    write_trace(inbox / "c.txt", HEALTHY, 3)
    watch_once(model, inbox, log)
    assert [each[:2] for each in story(log)] == [
        ("ä.txt", "healthy"),
        ("b, ü.txt", "seizure"),
        ("c.txt", "healthy"),
    ]


@each_format
def test_a_plain_table_of_verdicts_is_continued(model, inbox, tmp_path, suffix):
    """Such as the log of version 0.2.0."""
    log, old = tmp_path / f"log{suffix}", write_trace(tmp_path / "old.txt", SEIZURE, 1)
    engine.write_table(summaries.verdicts_table(engine.classify(model, old).verdicts), log)
    (before,) = rows_of(log)
    write_trace(inbox / "a.txt", HEALTHY, 2)
    assert [len(watch_once(model, inbox, log)) for _ in range(2)] == [1, 0]
    first, second = rows_of(log)
    assert before.items() <= first.items() and (second["verdict"], second["status"]) == ("healthy", "new")


@each_format
@pytest.mark.parametrize("content", [b"name,age\nAnn,3\n", b"no line end", bytes(range(256)), None])
def test_an_unrelated_file_is_not_taken_for_the_log(model, inbox, tmp_path, suffix, content):
    log = tmp_path / f"log{suffix}"
    log.write_bytes(content) if content else engine.write_table(summaries.Table(["name"], [["Ann"]]), log)
    before = log.read_bytes()
    write_trace(inbox / "a.txt", HEALTHY, 2)
    with pytest.raises(engine.InputError):
        watch_once(model, inbox, log)
    assert log.read_bytes() == before


@each_format
def test_text_like_a_formula_stays_text(model, inbox, tmp_path, suffix):
    log = tmp_path / f"log{suffix}"
    write_trace(inbox / "=1+1.txt", HEALTHY, 2)
    assert [len(watch_once(model, inbox, log, model_name="@m")) for _ in range(2)] == [1, 0]
    (row,), mark = rows_of(log), "" if suffix == ".xlsx" else "'"
    assert row["sample"] == f"{mark}=1+1.txt" and row["model"].startswith(f"{mark}@m")


@each_format
@pytest.mark.parametrize("place", [".", "monday"])
def test_outputs_may_lie_in_the_watched_folder(model, inbox, suffix, place):
    log, report = inbox / place / f"log{suffix}", inbox / place / "report.html"
    for seed, name in enumerate(("first.txt", "second.txt")):
        path = write_trace(inbox / place / name, HEALTHY, seed)
        with start(model, inbox, log, report=report) as watch:
            assert [each["path"] for each in drain(watch) + drain(watch)] == [str(path)]
        assert watch.all_readable
        path.unlink()
    assert len(rows_of(log)) == 2
    assert all(name in report.read_text("utf-8") for name in ("first.txt", "second.txt"))


@each_format
def test_a_log_is_not_written_anew_for_each_verdict(model, inbox, tmp_path, monkeypatch, suffix):
    now, replace, rewrites = [0.0], os.replace, []

    def slowly(source, target):
        if Path(target) == log:
            now[0] += 1
            rewrites.append(target)
        replace(source, target)

    monkeypatch.setattr(os, "replace", slowly)
    log, trace = tmp_path / f"log{suffix}", write_trace(tmp_path / "a.txt", HEALTHY, 1)
    with start(model, inbox, log, clock=lambda: now[0]) as watch:
        for number in range(20):
            shutil.copy(trace, inbox / f"{number}.txt")
            drain(watch)
            now[0] += 0.5
    assert len(rows_of(log)) == 20 and len(rewrites) <= 3


def test_a_folder_that_goes_offline_is_waited_for(model, inbox, tmp_path):
    write_trace(inbox / "a.txt", HEALTHY, 1)
    with start(model, inbox) as watch:
        drain(watch)
        away = inbox.rename(tmp_path / "away")
        assert drain(watch) == [] and [each.code for each in watch.problems] == ["folder"]
        write_trace(away.rename(inbox) / "b.txt", SEIZURE, 2)
        assert [each["verdict"] for each in drain(watch)] == ["seizure"] and watch.problems == []


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_the_command_resumes_after_a_kill(model, inbox, tmp_path):
    saved, log, report = tmp_path / "m.swarmmodel", inbox / "log.xlsx", inbox / "report.html"
    engine.save_model(model, saved)
    words = ["classify", saved, inbox, "--watch", "--json", "--csv", log, "--report", report]
    for hertz, stop in ((SEIZURE, signal.SIGKILL), (HEALTHY, signal.SIGTERM)):
        write_trace(inbox / "a.txt", hertz, 1)
        with subprocess.Popen(
            [sys.executable, "-m", "swarmscope.app", *words],
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.alarm(120),
        ) as process:
            said = json.loads(process.stdout.readline())
            process.send_signal(stop)
    assert (said["verdict"], said["status"], process.returncode) == ("healthy", "reused name", 0)
    assert story(log) == [("a.txt", "seizure", "new"), ("a.txt", "healthy", "reused name")]
    assert all(row["sha256"][:12] in report.read_text("utf-8") for row in rows_of(log))


def test_the_command_refuses_an_unrelated_log(model, inbox, tmp_path):
    engine.save_model(model, saved := tmp_path / "m.swarmmodel")
    (log := tmp_path / "people.csv").write_text("name,age\n")
    assert main(["classify", str(saved), str(inbox), "--watch", "--csv", str(log)]) == 2
    assert log.read_text() == "name,age\n"


@each_format
def test_no_other_output_replaces_a_log(inbox, tmp_path, suffix):
    table, log = separable_csv(inbox / "a.csv"), tmp_path / f"log{suffix}"
    model = engine.train(engine.load(table), method="svm", outer_folds=2).model
    watch_once(model, inbox, log)
    before = log.read_bytes()
    with pytest.raises(engine.OutputError) as refusal:
        engine.write_table(summaries.verdicts_table(engine.classify(model, table).verdicts), log)
    assert (refusal.value.code, log.read_bytes()) == ("log", before)


def test_a_quantitys_earlier_verdicts_keep_their_values_and_intervals(inbox, tmp_path):
    dose = np.linspace(1, 20, 40).round(2)
    X = np.random.default_rng(0).normal(size=(40, 4)) + dose[:, None]
    model = engine.train(engine.load(X, labels=dose), method="pls", outer_folds=2).model
    np.savetxt(
        inbox / "new.csv", X[:5] + 0.1, delimiter=",", header=",".join(model.features().names), comments=""
    )
    first = watch_once(model, inbox, tmp_path / "log.csv")
    with start(model, inbox, tmp_path / "log.csv") as watch:
        again = watch.batch().verdicts
    assert len(first) == 5
    assert [(each.value, each.interval) for each in again] == [
        (each["value"], each["interval"]) for each in first
    ]
