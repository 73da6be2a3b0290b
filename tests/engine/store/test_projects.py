import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from made_files import separable_csv, trace_folder, write_trace

from swarmscope import engine
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.store.guard import OutputError
from swarmscope.engine.workflow.provenance import file_hashes

FIRST = "healthy/h0.txt"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work").mkdir()
    with engine.Project.create(tmp_path / "work" / "study.swarm") as project:
        project.adopt(engine.load(trace_folder(tmp_path / "work" / "eeg"), rate=100))
        yield project


def sample(dataset, name=FIRST):
    return next(sample for sample in dataset.samples if sample.name == name)


def test_everything_comes_back_after_moving_project_and_data_together(project, tmp_path):
    event = engine.Event(onset=1, duration=2, label="'); DROP TABLE edits; --")
    project.edit([FIRST], label=" SEIZURE ", group="p1")
    project.edit(["seizure/s0.txt"], removed=True)
    project.set_request(engine.Request(method="svm", seed=3))
    run = engine.train(project.dataset, project.request)
    batch = engine.classify(run.model, tmp_path / "work" / "eeg" / FIRST).batch
    numbers = [project.add(run), project.add(batch)]
    project.edit(["seizure/s1.txt"], events=(event,))
    project.close()
    shutil.move(tmp_path / "work", tmp_path / "moved")
    with engine.Project(tmp_path / "moved" / "study.swarm") as again:
        data = engine.load_project_data(again)
        assert (len(data.samples), sample(data).label, sample(data).group) == (11, "seizure", "p1")
        assert sample(data, "seizure/s1.txt").events == (event,)
        assert again.request.seed == 3
        assert fingerprint(again.records(engine.Run)[numbers[0]]) == fingerprint(run)
        assert fingerprint(again.records(engine.Batch)[numbers[1]]) == fingerprint(batch)
        again.edit(["seizure/s1.txt"], events=())
        assert engine.outdated([run], again.dataset) == [None]


def test_edits_undo_and_redo(project):
    undo = project.edit([FIRST], label="other")
    redo = project.restore(undo)
    assert sample(project.dataset).label == "healthy"
    project.restore(redo)
    assert sample(project.dataset).label == "other"


def test_edits_follow_their_samples_when_a_source_is_added(project, tmp_path):
    project.edit([FIRST], label="other")
    data = project.adopt(
        engine.load([*project.sources, write_trace(tmp_path / "more.txt", 3, 0)], project.options)
    )
    assert sample(data, f"eeg/{FIRST}").label == "other"


def test_an_unnamed_project_is_saved_and_can_be_named(tmp_path):
    with engine.Project.create() as project:
        project.adopt(engine.load(separable_csv(tmp_path / "t.csv")))
        project.edit([project.dataset.samples[0].name], label="x")
        unnamed = project.path
        assert project.is_unnamed
        project.save_as(tmp_path / "named.swarm")
    assert not unnamed.exists()
    with engine.Project(tmp_path / "named.swarm") as again:
        assert engine.load_project_data(again).samples[0].label == "x"


def test_saving_as_never_replaces_a_source_that_has_not_been_read_yet(project, tmp_path):
    project.close()
    moved = shutil.move(tmp_path / "work", tmp_path / "moved")
    before = (moved / "eeg" / FIRST).read_bytes()
    with engine.Project(moved / "study.swarm") as again, pytest.raises(OutputError) as refusal:
        again.save_as(moved / "eeg" / FIRST)
    assert (refusal.value.code, (moved / "eeg" / FIRST).read_bytes()) == ("input", before)


def test_a_moved_folder_is_relinked_and_a_changed_file_noticed(project, tmp_path):
    run = engine.train(project.dataset, method="svm")
    project.note_hashes(file_hashes(project.dataset, Monitor()))
    shutil.move(project.sources[0], tmp_path / "elsewhere")
    assert project.missing() == list(project.sources)
    project.relink(project.sources[0], tmp_path / "elsewhere")
    assert engine.outdated([run], engine.load_project_data(project)) == [None]
    write_trace(tmp_path / "elsewhere" / FIRST, 10, seed=77)
    assert FIRST in engine.outdated([run], project.dataset)[0]
    assert project.note_hashes(file_hashes(engine.load_project_data(project), Monitor())) == [FIRST]


def test_a_second_window_may_read_but_not_write(project):
    with pytest.raises(engine.InputError, match="open in another window"):
        engine.Project(project.path)
    with (
        engine.Project(project.path, read_only=True) as reader,
        pytest.raises(engine.InputError, match="reading only"),
    ):
        reader.edit([FIRST], label="x")


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")]
)
def test_a_failed_save_says_why_and_keeps_the_last_good_state(project, pragma, cause):
    project.edit([FIRST], label="kept")
    project._database.query(f"PRAGMA {pragma}")
    with pytest.raises(engine.InputError, match=cause):
        project.edit([FIRST], label="x" * 100_000)
    assert sample(project.dataset).label == "kept"
    project.close()
    with engine.Project(project.path) as again:
        assert sample(engine.load_project_data(again)).label == "kept"


def test_newer_and_foreign_files_are_refused_by_name(project, tmp_path):
    project.close()
    with closing(sqlite3.connect(project.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(engine.InputError, match=r"study\.swarm was saved by a newer"):
        engine.Project(project.path)
    with pytest.raises(engine.InputError, match="not a Swarmscope project"):
        engine.Project(separable_csv(tmp_path / "table.swarm"))


# Imports once, then forks a worker for each line that it is sent. A worker reports each step after it is saved.
WORKER = """
import os, sys
from swarmscope import engine
data = engine.load(sys.argv[2], jobs=1)
engine.train(data, method="svm", jobs=1)
for _ in sys.stdin:
    if not (child := os.fork()):
        project = engine.Project(sys.argv[1])
        name = project.adopt(data).samples[0].name
        count = int(project.dataset.samples[0].group or 0)
        os.write(1, f"ready {os.getpid()}\\n".encode())
        while True:
            count += 1
            project.edit([name], group=str(count))
            os.write(1, f"edit {count}\\n".encode())
            if count % 3 == 0:
                os.write(1, f"run {project.add(engine.train(data, method='svm', outer_folds=2, jobs=1))}\\n".encode())
    os.waitpid(child, 0)
    os.write(1, b"killed 0\\n")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks, to be quick")
def test_being_killed_at_50_random_moments_loses_nothing_finished(tmp_path):
    path, table = tmp_path / "p.swarm", separable_csv(tmp_path / "t.csv")
    engine.Project.create(path).close()
    rng, last_edit, runs = random.Random(0), 0, set()
    command = [sys.executable, "-c", WORKER, path, table]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        for turn in range(50):
            print(file=worker.stdin, flush=True)
            child = int(worker.stdout.readline().removeprefix("ready"))
            lines = [worker.stdout.readline() for _ in range(turn % 5)]
            time.sleep(rng.uniform(0, 0.04))
            os.kill(child, 9)
            for what, number in map(str.split, [*lines, *iter(worker.stdout.readline, "killed 0\n")]):
                last_edit = int(number) if what == "edit" else last_edit
                runs |= {int(number)} if what == "run" else set()
            with engine.Project(path) as project:
                assert int(engine.load_project_data(project).samples[0].group or 0) >= last_edit
                assert runs <= set(project.records(engine.Run))
    assert len(runs) > 5
