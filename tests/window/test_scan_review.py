import shutil

import pytest
from PySide6.QtCore import QPoint, Qt

from swarmscope import engine
from swarmscope.engine.base.errors import InputError
from swarmscope.engine.eeg.events.meaning import seizure_spans

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    data = engine.load(engine.simulate("eeg-seizure", folder / "ward", subjects=2, sampling_rate=100))
    with engine.Project.create(folder / "study.swarm") as project:
        project.add(engine.train(project.adopt(data), method="svm", jobs=1))
    return folder


@pytest.fixture
def study(trained, tmp_path):
    """A project with a run, beside its simulated ward."""
    return shutil.copytree(trained, tmp_path / "copy") / "study.swarm"


@pytest.fixture
def recording(study):
    return min((study.parent / "ward" / "new").glob("*.edf"))


def scan(user, study, *paths):
    user.drop(study)
    user.go("classify")
    user.drop(*paths)
    return user.bench.classify_page.host.view


def reopen(user, study):
    user.drop(study)
    user.go("classify")
    user.qtbot.keyClick(user.bench.classify_page.lists, Qt.Key.Key_Down)
    user.settle()
    return user.bench.classify_page


def listed(view):
    model = view.review.items.model()
    return [[model.index(row, at).data() for at in range(3)] for row in range(model.rowCount())]


def answers(view):
    return [row[2] for row in listed(view)]


def accept_a_missed_event(user, view):
    canvas = view.browser.canvas
    user.qtbot.keyClick(canvas, Qt.Key.Key_Home)
    user.settle()
    start, stop = (
        QPoint(round(canvas.picture.x_of(at)), round(canvas.picture.lanes()[0][0])) for at in (1, 4)
    )
    user.qtbot.mousePress(canvas, LEFT, pos=start)
    user.qtbot.mouseMove(canvas, stop)
    user.qtbot.mouseRelease(canvas, LEFT, pos=stop)
    user.click(view.review.accept_button)


def test_answers_come_back_after_closing_the_window(new_user, study, recording):
    first = new_user()
    view = scan(first, study, recording)
    first.click(view.review.reject_button)
    accept_a_missed_event(first, view)
    given = listed(view)
    assert answers(view)[:2] == ["accepted", "rejected"]
    first.drop(min((study.parent / "ward").rglob("*.edf"), key=lambda path: path == recording))
    assert not {"accepted", "rejected"} & set(answers(view))
    first.click_cell(first.bench.classify_page.grid, 0)
    assert listed(view) == given
    first.leave()

    second = new_user()
    page = reopen(second, study)
    assert page.host.isVisible() and listed(page.host.view) == given
    assert len(second.bench.classifying.shown.record.file_hashes) >= 2
    (saved,) = (value for key, value in second.session.memos.items() if key.startswith("answers/"))
    assert set(saved[0]) == {"onset", "duration", "title", "probability", "channel", "accepted"}


def test_a_moved_recording_gets_its_answers_when_it_is_scanned_again(user, study, recording, tmp_path):
    user.click(scan(user, study, recording).review.reject_button)
    user.command("close_project")
    moved = recording.rename(tmp_path / recording.name)
    page = reopen(user, study)
    assert not page.host.isVisible() and "no longer where it was" in page._gone.text.text()
    user.drop(moved)
    assert answers(page.host.view)[0] == "rejected"


def test_a_changed_recording_is_not_shown_under_its_old_verdict(user, study, recording):
    scan(user, study, recording)
    user.command("close_project")
    recording.write_bytes(recording.read_bytes()[:-200] + bytes(range(200)))
    page = reopen(user, study)
    assert not page.host.isVisible() and "has changed since" in page._gone.text.text()
    assert page.again.isEnabled()


def test_a_zipped_recording_gets_its_answers_when_the_zip_is_dropped_again(user, study, recording, tmp_path):
    archive = shutil.make_archive(tmp_path / "night", "zip", recording.parent)
    user.click(scan(user, study, archive).review.reject_button)
    user.command("close_project")
    page = reopen(user, study)
    assert "Drop night.zip here again" in page._gone.text.text()
    user.drop(archive)
    assert answers(page.host.view)[0] == "rejected"


def test_an_earlier_signal_is_read_at_the_rate_that_it_was_judged_at(user, recordings, tmp_path):
    user.bench.sources.open([recordings], engine.ReadOptions(rate=128))
    user.settle()
    user.train()
    user.go("classify")
    user.bench.classifying.options = engine.ReadOptions(rate=160)
    user.drop(tmp_path / "new" / "seizure.txt")
    project = user.session.contents.path
    user.command("close_project")
    assert reopen(user, project).host.view.browser.sample.content.duration == pytest.approx(1024 / 160)


def test_answers_that_could_not_be_saved_go_with_save_as(user, study, recording, tmp_path, monkeypatch):
    def refuse(*_):
        raise InputError("The disk is full.")

    view = scan(user, study, recording)
    with monkeypatch.context() as patch:
        patch.setattr(engine.Project, "remember", refuse)
        user.click(view.review.reject_button)
    assert "The disk is full" in user.messages
    assert not user.window.close()
    user.will_pick(tmp_path / "elsewhere")
    user.click(user.dialog.ok)
    user.command("close_project")
    assert answers(reopen(user, tmp_path / "elsewhere.swarm").host.view)[0] == "rejected"


def test_a_reviewed_file_from_the_new_folder_joins_the_training_data(user, study, recording):
    view = scan(user, study, recording)
    accept_a_missed_event(user, view)
    user.click(view.review.train_button)
    assert "is in the training data" in user.messages
    user.command("close_project")
    user.drop(study)
    samples = user.session.dataset.samples
    (added,) = (each for each in samples if each.path == recording)
    assert len(samples) == 3 and seizure_spans(added.events)[0] == pytest.approx((1, 4), abs=0.1)
    before = user.session.shown_run
    assert user.train() is not before and user.session.shown.outdated is None
