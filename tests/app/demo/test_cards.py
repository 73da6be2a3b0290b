import subprocess
import sys

import pytest
from PySide6.QtCore import Qt

from swarmscope.app.demo import tour
from swarmscope.app.demo.files import demo_folder
from swarmscope.app.demo.stories import STORIES
from swarmscope.app.pages.result_tabs import ReplayTab
from swarmscope.engine.base.home import home_folder
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.workflow.simulating import simulate

LEFT = Qt.MouseButton.LeftButton


def until(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


def play(qtbot, window, key):
    """Click a card and wait for the verdicts. Gives the run, and each page's last sentence."""
    bench, said = window.workbench, {}
    window.go("start")
    qtbot.mouseClick(window.demos.cards[key], LEFT)
    until(qtbot, lambda: window.current == "results" and bench.classifying.shown and bench.runner.idle)
    for page in ("data", "train", "classify", "results"):
        qtbot.mouseClick(window.header.steps[page], LEFT)
        said[page] = bench.tour.guide.text.text()
    return bench.session.shown_run, said


@pytest.fixture
def own_table(tmp_path):
    return simulate("genes", tmp_path / "mine", samples=20, genes=10, planted=2)


def test_the_cards_need_no_engine():
    code = "import sys, swarmscope.app.window; print({'numpy', 'pydantic', 'pyqtgraph'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_one_click_finds_planted_genes_and_says_how_many(qtbot, window):
    run, said = play(qtbot, window, "genes")
    table = next(home_folder("demos").rglob("simulated_genes.csv"))
    planted = table.read_text().splitlines()[1].split(": ")[1].split()
    found = len(set(planted) & set(run.selected_names))
    assert found >= 5
    assert f"Found {found} of the {len(planted)} planted genes" in said["results"]
    assert "80 samples" in said["data"] and "They tried" in said["train"] and "new1" in said["classify"]
    assert run.headline.startswith("Simulated data.") and window.header.simulated.isVisible()
    assert window.workbench.train_page.search.replay.history.growing
    assert window.messages.texts() == []


def test_the_trap_ends_on_a_climbing_score_over_a_chance_accuracy(qtbot, window):
    run, said = play(qtbot, window, "trap")
    history = window.findChild(ReplayTab).replay.history
    assert history.tracks[0].best[-1] > max(history.tracks[0].best[0] + 0.05, 0.75)
    assert history.levels == {"Held-out accuracy": run.figures.accuracy.value}
    assert f"right {run.figures.accuracy.value:.0%} of the time, no better than chance" in said["results"]


def test_demos_leave_the_users_project_and_recent_list_alone(qtbot, window, own_table):
    bench = window.workbench
    bench.opening.open([own_table])
    until(qtbot, lambda: bench.session.dataset and bench.runner.idle and window.preferences.recent())
    mine, projects = bench.session.contents.path, []
    for _ in range(2):
        play(qtbot, window, "trap")
        projects.append(bench.session.contents.path)
        assert len(bench.session.runs) == 1
    assert not projects[0].exists()
    qtbot.mouseClick(bench.tour.leave, LEFT)
    until(qtbot, lambda: bench.session.dataset and bench.runner.idle)
    assert bench.session.contents.path == mine and bench.session.entries == []
    assert bench.tour.guide.isHidden()
    window.close()
    assert not projects[1].exists()
    assert [each.path for each in window.preferences.recent()] == [str(mine)]
    assert list(home_folder("unnamed").glob("*.swarm")) == [mine]
    assert len(list(home_folder("demos").iterdir())) == 1


def test_a_demo_with_the_users_files_added_becomes_their_project(qtbot, window, own_table):
    bench = window.workbench
    play(qtbot, window, "trap")
    bench.sources.add([own_table])
    until(qtbot, lambda: window.preferences.recent() and bench.runner.idle)
    window.close()
    assert bench.session.contents.path.exists() and bench.tour.story is None


def test_pages_stop_turning_once_the_user_turns_one(qtbot, window, monkeypatch):
    monkeypatch.setattr(tour, "TRAIN_AFTER_MS", 600_000)
    bench = window.workbench
    qtbot.mouseDClick(window.demos.cards["trap"], LEFT)
    qtbot.mouseClick(window.demos.cards["trap"], LEFT)
    until(qtbot, lambda: window.current == "data" and bench.tour.guide.isVisible())
    qtbot.mouseClick(window.header.steps["classify"], LEFT)
    until(qtbot, lambda: bench.classifying.shown)
    assert window.current == "classify" and len(bench.session.runs) == 1


def test_simulated_files_are_used_again_unless_they_are_damaged():
    table = demo_folder(STORIES[-1], Monitor()) / "simulated_noise.csv"
    whole, written = table.read_bytes(), table.stat().st_mtime_ns
    demo_folder(STORIES[-1], Monitor())
    assert table.stat().st_mtime_ns == written
    table.write_bytes(whole[:100])
    demo_folder(STORIES[-1], Monitor())
    assert table.read_bytes() == whole
