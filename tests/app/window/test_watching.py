"""An operator's day: a saved model, a watched folder, and a project that is closed and opened again."""

import csv
import shutil

import pytest

from swarmscope import engine


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def operator(user, recordings, inbox, tmp_path):
    model = engine.train(engine.load(recordings, rate=128), method="svm").model
    engine.save_model(model, tmp_path / "m.swarmmodel")
    user.drop(tmp_path / "m.swarmmodel")
    user.bench.classifying.watch(inbox, quiet_seconds=0)
    user.will_pick(tmp_path / "log.csv")
    user.settle()
    user.click("Choose log")
    return user


def listed(user):
    shown = user.bench.classifying.shown
    return [each.as_dict()["verdict"] for each in shown.record.verdicts] if shown else []


def arrive(user, inbox, name, *classes):
    count, draft = len(listed(user)), inbox.parent / "draft"
    draft.write_bytes(b"".join((inbox.parent / "new" / f"{each}.txt").read_bytes() for each in classes))
    draft.replace(inbox / name)
    user.until(lambda: len(listed(user)) > count)
    user.settle()


def logged(tmp_path):
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        return [(row["verdict"], row["status"]) for row in csv.DictReader(file)]


def reopen(user, new_user):
    path = user.session.contents.path
    user.leave()
    user = new_user()
    user.drop(path)
    return user


def test_the_list_and_the_log_keep_every_verdict(operator, inbox, tmp_path):
    for classes in (["seizure"], ["healthy"], ["healthy", "healthy"]):
        arrive(operator, inbox, "a.txt", *classes)
    assert listed(operator) == ["seizure", "healthy", "healthy"]
    assert logged(tmp_path) == [
        ("seizure", "new"),
        ("healthy", "reused name"),
        ("", "superseded"),
        ("healthy", "grown"),
    ]
    state = operator.bench.classifying
    verdicts = state.shown.record.verdicts
    assert len({each.as_dict()["sample"] for each in verdicts}) == 3
    assert [state.evidence(each) is not None for each in verdicts] == [False, False, True]


def test_a_reopened_project_has_its_model_and_resumes(operator, new_user, inbox, tmp_path):
    arrive(operator, inbox, "a.txt", "seizure")
    user = reopen(operator, new_user)
    state = user.bench.classifying
    assert user.window.current == "classify" and state.model is not None and state.watched is None
    shutil.copy(tmp_path / "new" / "healthy.txt", inbox)
    user.click("Resume watching")
    user.until(lambda: len(listed(user)) == 2)
    assert listed(user) == ["seizure", "healthy"] and len(state.batches) == 1
    assert logged(tmp_path) == [("seizure", "new"), ("healthy", "new")]

    user.click("Stop watching")
    state = reopen(user, new_user).bench.classifying
    assert state.model is not None and state.watching.interrupted is None


def test_a_model_file_that_was_replaced_is_not_taken_up(operator, new_user, recordings, inbox, tmp_path):
    arrive(operator, inbox, "a.txt", "seizure")
    other = engine.train(engine.load(recordings, rate=100), method="svm").model
    engine.save_model(other, tmp_path / "other.swarmmodel")
    (tmp_path / "other.swarmmodel").replace(tmp_path / "m.swarmmodel")
    user = reopen(operator, new_user)
    assert user.bench.classifying.model is None and user.messages and listed(user) == ["seizure"]
