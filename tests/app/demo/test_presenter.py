import pytest
from PySide6.QtCore import Qt

from swarmscope.app.demo import presenter as presenting
from swarmscope.app.demo.presenter import Presenter
from swarmscope.app.demo.slides import perform
from swarmscope.app.demo.stories import RACE, STORIES
from swarmscope.app.jobs import JobRunner
from swarmscope.engine.base.errors import InputError
from swarmscope.engine.base.monitor import Monitor

Key = Qt.Key


@pytest.fixture(scope="module")
def performed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SWARMSCOPE_HOME", str(tmp_path_factory.mktemp("home")))
        return {story: perform(story, Monitor()) for story in (*STORIES, RACE)}


@pytest.fixture
def open_presenter(qtbot, monkeypatch):
    runner = JobRunner()

    def open_with(perform):
        monkeypatch.setattr(presenting, "perform", perform)
        presenter = Presenter(runner, pace=0)
        qtbot.addWidget(presenter)
        presenter.resize(1024, 576)
        presenter.show()
        qtbot.waitUntil(lambda: runner.idle)
        return presenter

    yield open_with
    runner.shut_down()


@pytest.fixture
def presenter(open_presenter, performed):
    return open_presenter(lambda story, _: performed[story])


def test_each_story_ends_on_the_true_verdict(performed):
    said = {story.key: slides[-1].sentence for story, slides in performed.items()}
    assert "1 candidate seizure" in said["seizure"]
    assert "disorganised_1.edf. The verdict is disorganised" in said["alpha"]
    assert [f"Component {letter}" in said["mixture"] for letter in "ABCDE"] == [
        letter in said["mixture"].split("(")[1].split(")")[0] for letter in "ABCDE"
    ]
    assert "clot_1. The verdict is clot" in said["stroke"]
    assert "(normal). The verdict is normal" in said["genes"]
    assert "no better than chance" in said["trap"]
    assert "held-out balanced accuracy" in said["race"]


def test_it_loops_by_itself_and_every_slide_moves(presenter, qtbot):
    shown = []
    with qtbot.waitSignal(presenter.round_ended, timeout=1):
        for _ in presenter.slides:
            shown.append((presenter.slide.story.key, presenter.slide.step))
            presenter.advance(0.5)
            early = presenter.grab().toImage().copy(0, 0, 1024, 540)
            presenter.advance(6)
            assert presenter.grab().toImage().copy(0, 0, 1024, 540) != early
            presenter.advance(60)
    steps = [(story.key, step) for story in STORIES for step in ("Signal", "Search", "Result", "Verdict")]
    assert shown == [*steps, ("race", "Search"), ("race", "Result")]
    assert presenter.place == 0


def test_the_keyboard_pauses_steps_and_leaves(presenter, qtbot):
    def press(key):
        qtbot.keyClick(presenter, key)
        return presenter.slide.story.key, presenter.slide.step

    assert press(Key.Key_Left) == ("race", "Result")
    assert press(Key.Key_Down) == ("seizure", "Signal")
    press(Key.Key_Space)
    assert presenter.paused
    assert press(Key.Key_Right) == ("seizure", "Search")
    qtbot.wait(60)
    assert presenter.slide.step == "Search" and presenter.seconds == presenter.slide.seconds
    press(Key.Key_Space)
    qtbot.waitUntil(lambda: presenter.slide.step == "Result")
    press(Key.Key_Escape)
    assert not presenter.isVisible()


def test_a_failure_is_shown_and_the_keys_stay_harmless(open_presenter, qtbot):
    def fail(*_):
        raise InputError("The disk is full.")

    presenter = open_presenter(fail)
    presenter.grab()
    for key in (Key.Key_Right, Key.Key_Down, Key.Key_Space, Key.Key_Escape):
        qtbot.keyClick(presenter, key)
    assert presenter.problem == "The disk is full." and not presenter.isVisible()


def test_the_start_page_presents_and_gets_the_window_back(window, qtbot, monkeypatch, performed):
    monkeypatch.setattr(presenting, "perform", lambda story, _: performed[story])
    qtbot.mouseClick(window.demos.present, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: window.findChild(Presenter) is not None)
    presenter = window.findChild(Presenter)
    qtbot.waitUntil(lambda: bool(presenter.slides))
    assert presenter.isFullScreen()
    qtbot.keyClick(presenter.windowHandle(), Key.Key_Escape)
    qtbot.waitUntil(lambda: window.findChild(Presenter) is None)
    assert window.isVisible()
