import csv
import html
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from swarmscope import engine
from swarmscope.engine.base.errors import InputError
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.eeg.display import review
from swarmscope.engine.eeg.events.meaning import seizure_spans
from swarmscope.engine.eeg.scanning.verdict import NONE_CONFIRMED
from swarmscope.engine.evaluation.reviews import with_reviews
from swarmscope.engine.pipeline.verdict import REVIEWED
from swarmscope.engine.reporting.summaries import probability_text
from swarmscope.widgets.grid import Grid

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


def test_a_model_of_events_leads_with_them_and_takes_no_prevalence(user, study):
    user.drop(study)
    user.go("results")
    score = user.session.shown_run.evaluation.scan.total
    found, false_alarms, *_ = user.tiles().values()
    assert (
        found.split()[::2] == [str(score.found), str(score.events)]
        and int(false_alarms) == score.false_alarms
    )
    user.go("classify")
    assert not user.bench.classify_page.prevalence.isVisible()
    user.session.set_task(user.session.request.replace(settings={"prevalence": 0.1, "miss_cost": 2.0}))
    assert user.session.request.settings == {"miss_cost": 2.0}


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


def drag(user, view, *times):
    canvas = view.browser.canvas
    start, stop = (
        QPoint(round(canvas.picture.x_of(at)), round(canvas.picture.lanes()[0][0])) for at in times
    )
    user.qtbot.mousePress(canvas, LEFT, pos=start)
    user.qtbot.mouseMove(canvas, stop)
    user.qtbot.mouseRelease(canvas, LEFT, pos=stop)


def accept_a_missed_event(user, view):
    press(user, view, Qt.Key.Key_Home)
    drag(user, view, 1, 4)
    user.click(view.review.add_button)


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


def test_a_recording_from_elsewhere_is_not_labelled_by_its_folder(user, study, recording, tmp_path):
    for folder in ("monday", "tuesday"):
        (tmp_path / folder).mkdir()
        view = scan(user, study, Path(shutil.copy(recording, tmp_path / folder / f"{folder}.edf")))
        if folder == "monday":  # the answers hold for both copies
            accept_a_missed_event(user, view)
        user.click(view.review.train_button)
    labels = {each.path.stem: each.label for each in user.session.dataset.samples}
    assert labels["monday"] is None and labels["tuesday"] is None
    user.command("undo")
    user.command("redo")
    assert {each.path.stem: each.label for each in user.session.dataset.samples} == labels


def press(user, view, *keys):
    for key in keys:
        user.qtbot.keyClick(view.browser.canvas, key)
    user.settle()


def undo(user, keys=QKeySequence.StandardKey.Undo):
    """With the keys. Gives the name of the edit, which the window must have shown."""
    contents = user.session.contents
    title = contents.undo if keys == QKeySequence.StandardKey.Undo else contents.redo
    user.window.activateWindow()
    user.until(user.window.isActiveWindow)
    user.qtbot.keySequence(user.window, QKeySequence(keys))
    user.settle()
    assert title and title in user.messages
    return title


def redo(user):
    return undo(user, QKeySequence.StandardKey.Redo)


def shown(user, row=0):
    return user.bench.classifying.shown.record.verdicts[row]


def reject_all(user, view):
    press(user, view, *[Qt.Key.Key_R] * len(view.review.verdict.items))


def go_to_candidate(user, view):
    place, item = next(each for each in enumerate(view.review.verdict.items) if each[1].probability)
    user.click_cell(view.review.items, place)
    return place, item


def state(user):
    """All that an edit can change."""
    samples = [(s.name, s.label, s.group, s.events, s.ignored) for s in user.session.dataset.samples]
    return (
        samples,
        user.session.contents.sources,
        [each.as_dict() for each in user.bench.classifying.shown.record.verdicts],
    )


def training_events(user, path):
    return next((each.events for each in user.session.dataset.samples if each.path == path), None)


def check_rejection_leads(user, model, folder):
    page, odds = user.bench.classify_page, probability_text(model.probability)
    row = [page.grid.model().index(0, at).data() for at in range(3)]
    assert page.verdict.text() == row[1] == NONE_CONFIRMED
    assert odds not in page.probability.text() and odds in row[2] and odds in page.remarks.text()

    folder.mkdir()
    for command, name in (("export", "out.csv"), ("report", "out.pdf"), ("report", "out.html")):
        user.will_pick(folder / name)
        user.command(f"{command}_verdicts")
    (line,) = csv.DictReader((folder / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (line["verdict"], line["probability"], line["review state"]) == (NONE_CONFIRMED, "", REVIEWED)
    assert (line["model verdict"], float(line["model probability"])) == (model.verdict, model.probability)
    pdf = PdfReader(folder / "out.pdf").pages[0].extract_text()
    for text in (pdf, html.unescape((folder / "out.html").read_text(encoding="utf-8"))):
        text = " ".join(text.split())
        assert text.index(NONE_CONFIRMED) < text.index(model.verdict) and odds in text


def test_the_reviewed_result_leads_everywhere_also_after_reopening(user, study, recording, tmp_path):
    view = scan(user, study, recording)
    model = shown(user)
    assert model.verdict == "seizure"
    reject_all(user, view)
    check_rejection_leads(user, model, tmp_path / "today")
    in_python = model
    for place in range(len(model.items)):
        in_python = review.answer(in_python, place, False)
    assert in_python.as_dict() == shown(user).as_dict()

    user.command("close_project")
    with engine.Project(study, read_only=True) as project:
        (batch,) = project.records(engine.Batch).values()
        assert with_reviews(batch, project.memos).verdicts[0].as_dict() == in_python.as_dict()
    recording.unlink()  # the result must not wait for the signal
    reopen(user, study)
    check_rejection_leads(user, model, tmp_path / "tomorrow")


def test_answers_saved_by_the_first_release_still_show(user, study, recording):
    scan(user, study, recording)
    model = shown(user)
    user.command("close_project")
    stretches = [(each.onset, each.duration) for each in (*model.candidates, *model.review)]
    key = fingerprint([model.event_class, model.trace, stretches, ""])
    old = {
        "onset": 3.0,
        "duration": 9.5,
        "title": "seizure",
        "probability": 0.9,
        "channel": "",
        "accepted": False,
    }
    with engine.Project(study) as project:
        project.remember({f"answers/{key}": (old,)})
    page = reopen(user, study)
    assert page.verdict.text() == NONE_CONFIRMED
    assert [item.model_dump() for item in page.host.view.review.verdict.items] == [old]


@pytest.mark.parametrize("how", ["A", "R", "button"])
def test_measuring_never_changes_a_candidate(user, study, recording, how):
    view = scan(user, study, recording)
    place, item = go_to_candidate(user, view)
    before = shown(user).items
    drag(user, view, item.onset + 1, item.onset + 2)
    assert view.browser.selection and shown(user).items == before and not user.session.contents.undo
    user.click(view.review.accept_button) if how == "button" else press(user, view, how.lower())
    assert shown(user).items == (*before[:place], item.replace(accepted=how != "R"), *before[place + 1 :])


def test_an_extent_is_changed_only_on_request(user, study, recording):
    view = scan(user, study, recording)
    place, item = go_to_candidate(user, view)
    assert not view.review.extent_button.isEnabled() and not view.review.add_button.isEnabled()
    drag(user, view, item.onset + 1, item.onset + 5)
    user.click(view.review.extent_button)
    press(user, view, Qt.Key.Key_A)
    changed = shown(user).items[place]
    assert (changed.onset, changed.duration) == pytest.approx((item.onset + 1, 4), abs=0.1)
    assert changed.accepted and item.duration in [each.duration for each in shown(user).candidates]


def test_reviewing_stays_on_its_recording_and_loses_no_quick_answer(user, study, recording):
    other = min((study.parent / "ward").rglob("*.edf"), key=lambda path: path == recording)
    view = scan(user, study, other, recording)
    grid = user.bench.classify_page.grid
    user.click_cell(grid, 1)
    for _ in range(3):
        add_event_by_keys(user, view)
    count = len(shown(user, 1).items)
    user.click_cell(view.review.items, 0)
    for place in range(count):  # with turns of the event loop, but no time to settle
        view.review.items.point_at(place)
        user.qtbot.keyClick(view.browser.canvas, Qt.Key.Key_R)
        QApplication.processEvents()
    user.settle()
    assert grid.selected_rows() == [1] and shown(user, 0).review_state is None
    assert [item.accepted for item in shown(user, 1).items] == [False] * count


def add_event_by_keys(user, view):
    press(user, view, Qt.Key.Key_PageDown)
    user.qtbot.keyClick(view.browser.canvas, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    press(user, view, Qt.Key.Key_Return)


def test_every_edit_is_undone_and_redone_in_order(user, study, recording):
    view, data = scan(user, study, recording), user.bench.data_page
    states = [state(user)]

    def edited():
        assert state(user) != states[-1]
        states.append(state(user))

    def on_data_page(row):
        user.go("data")
        user.click_cell(data.samples.findChild(Grid), row)

    for command, row in (("label", 0), ("group", 1)):
        on_data_page(row)
        user.command(command)
        user.answer("by hand")
        edited()
    user.go("classify")
    _, item = go_to_candidate(user, view)
    drag(user, view, item.onset + 1, item.onset + 5)
    press(user, view, Qt.Key.Key_X)
    edited()
    press(user, view, Qt.Key.Key_A)
    edited()
    user.click(view.review.train_button)  # which adds a source, and so renames every sample
    edited()
    accept_a_missed_event(user, view)
    edited()
    press(user, view, Qt.Key.Key_R)
    edited()
    on_data_page(0)
    data.host.view.browser.controls.montage.setCurrentText("As recorded")
    press(user, data.host.view, Qt.Key.Key_B)
    edited()
    user.command("remove")
    edited()

    user.go("classify")
    titles = []
    for earlier in reversed(states[:-1]):
        titles.append(undo(user))
        assert state(user) == earlier and view.review.verdict.items == shown(user).items
    assert not user.window.commands["undo"].isEnabled() and len(set(titles)) == len(titles)
    for later in states[1:]:
        assert redo(user) == titles.pop()
        assert state(user) == later


def test_undo_after_an_answer_leaves_another_files_training_events(user, study, recording):
    view = scan(user, study, recording)
    accept_a_missed_event(user, view)
    user.click(view.review.train_button)
    events = training_events(user, recording)
    other = min((study.parent / "ward").rglob("*.edf"), key=lambda path: path == recording)
    user.drop(other)
    press(user, view, Qt.Key.Key_R)
    assert other.name in undo(user)
    assert shown(user, 1).review_state is None and training_events(user, recording) == events
    assert recording.name in undo(user)
    assert training_events(user, recording) is None  # and not there as one long background
    user.command("close_project")
    reopen(user, study)
    assert [bool(shown(user, row).review_state) for row in (0, 1)] == [True, False]


def test_adding_again_replaces_the_earlier_answers_and_keeps_hand_edits(user, study, recording):
    view = scan(user, study, recording)
    accept_a_missed_event(user, view)
    user.click(view.review.train_button)
    undo(user)
    user.click(view.review.train_button)
    (added,) = (each for each in user.session.dataset.samples if each.path == recording)
    assert seizure_spans(added.events)[0] == pytest.approx((1, 4), abs=0.1)
    spike = engine.Event(onset=9, duration=1, label="spike")
    user.session.edit("Mark", [added.name], events=(*added.events, spike), ignored=("Fp1",))
    user.click_cell(view.review.items, 0)
    press(user, view, Qt.Key.Key_R)
    user.click(view.review.train_button)
    (added,) = (each for each in user.session.dataset.samples if each.path == recording)
    assert all(start > 4 for start, _ in seizure_spans(added.events))
    assert spike in added.events and added.ignored == ("Fp1",)


def test_undoing_add_to_training_leaves_the_run_up_to_date(user, study, recording):
    view = scan(user, study, recording)
    accept_a_missed_event(user, view)
    notes = user.session.dataset.notes
    user.click(view.review.train_button)
    assert user.session.shown.outdated
    undo(user)
    assert user.session.shown.outdated is None and user.session.dataset.notes == notes


def test_add_to_training_is_undone_after_the_files_were_read_again(user, study, recording):
    view = scan(user, study, recording)
    accept_a_missed_event(user, view)
    user.click(view.review.train_button)
    events = training_events(user, recording)
    user.command("read_again")
    undo(user)
    assert training_events(user, recording) is None
    redo(user)
    assert training_events(user, recording) == events
