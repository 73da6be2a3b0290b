import csv
import shutil

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication

from swarmscope import engine
from swarmscope.app.cli.parser import parse
from swarmscope.app.pages import result_tabs
from swarmscope.app.pages.result_tabs import ChecksTab, ProbabilitiesTab, SearchTab, SummaryTab


def test_a_wrong_answer_is_refused_in_the_dialog(user, recordings):
    user.drop(recordings)
    user.answer("fast")
    assert user.dialog.form.problem.text().startswith("Rate cannot be 'fast'")
    user.dialog.field.clear()
    user.answer("127,5")
    assert user.session.dataset.options.rate == 127.5


def test_the_window_gives_the_engines_own_result(user, table):
    user.drop(table)
    run = user.train("bgsa", iterations=3)
    alone = engine.train(engine.load(table), method="bgsa", iterations=3)
    assert np.array_equal(run.held_out.outputs, alone.held_out.outputs)

    user.command("copy_command")
    options = parse(QApplication.clipboard().text().split()[1:])
    assert (options.paths, options.method, options.settings) == ([table], "bgsa", [("iterations", "3")])
    user.command("repeat")
    assert user.session.shown_run is not run and user.session.shown_run.selected == run.selected


def test_every_tab_draws_in_both_themes(user, table):
    user.drop(table)
    page, seen = user.bench.results_page, set()
    for method, settings, theme in (("tpm", {"budget": 60}, "dark"), ("synapse-net", {}, "light")):
        run = user.train(method, outer_folds=2, **settings)
        user.command(f"theme_{theme}")
        for tab in (tab for tab in result_tabs.TABS if tab.suits(run)):
            user.click_tab(page.tabs, tab.title)
            assert page.findChild(tab).isVisible()
            seen.add(tab.title)
    assert seen >= {"Summary", "Features", "Probabilities", "Search", "Synapses", "Checks", "All runs"}


def test_a_confusion_cell_opens_its_samples(user, table):
    user.drop(table)
    run = user.train()
    user.click_cell(user.bench.results_page.open_tab(SummaryTab).summary.confusion, 1, 1)
    samples = user.bench.data_page.samples
    assert user.window.current == "data"
    assert [sample.name for sample in samples.listed] == run.held_out.in_cell(1, 1)
    user.click("Show all")
    assert len(samples.listed) == 24


def test_checks_are_added_to_the_run_and_saved(user, table):
    user.drop(table)
    user.train()
    checks = user.bench.results_page.open_tab(ChecksTab).checks
    user.settle()
    checks.shuffles.setValue(2)
    user.click(checks.ask_learning)
    user.click(checks.ask_luck)
    assert checks.learning.isVisible() and checks.luck.isVisible()
    with engine.Project(user.session.contents.path, read_only=True) as project:
        (run,) = project.records(engine.Run).values()
    assert run.evaluation.learning_curve and len(run.evaluation.permutation_test.shuffled) == 2


def test_methods_are_compared(user, table):
    user.drop(table)
    user.use("random", budget=20, outer_folds=2)
    user.command("compare")
    for name, box in user.dialog.boxes.items():
        box.setChecked(name in ("random", "bgsa"))
    user.dialog.repeats.setValue(1)
    user.click(user.dialog.ok)
    page = user.bench.results_page
    assert "highest held-out balanced accuracy" in page.headline.text()
    legend = page.open_tab(SearchTab).convergence.score._legend
    assert [name.text for _, name in legend.items] == ["bgsa", "random"]


def test_advanced_settings_reach_the_run(user, table):
    user.drop(table)
    user.go("train")
    user.click("Advanced")
    advanced = user.bench.train_page.advanced
    advanced.method.setCurrentText("Untuned SVM")
    user.settle()
    fields = {key: field for form in advanced.forms for key, field in form.fields.items()}
    assert all(field.toolTip() and field.accessibleName() for field in fields.values())
    user.qtbot.keyClicks(fields["outer_folds"], "1")
    user.click("Train")
    assert not user.session.runs
    assert advanced.forms[-1].problem.text().startswith("Validation folds cannot be")
    user.qtbot.keyClick(fields["outer_folds"], Qt.Key.Key_Backspace)
    user.qtbot.keyClicks(fields["outer_folds"], "3")
    user.click("Train")
    request = user.session.runs[0].record.provenance.request
    assert (request.method, request.settings) == ("svm", {"outer_folds": 3})


def test_a_saved_model_classifies_in_another_window(new_user, table, make_table, tmp_path):
    first = new_user()
    first.drop(table)
    first.train()
    first.will_pick(tmp_path / "mine")
    first.click("Save model")
    first.leave()

    second = new_user()
    second.drop(tmp_path / "mine.swarmmodel")
    second.drop(make_table("later.csv", rows=4, seed=1))
    second.will_pick(tmp_path / "verdicts.csv")
    second.click("Export")
    with (tmp_path / "verdicts.csv").open() as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == ["a", "b", "a", "b"]
    second.will_pick(tmp_path / "verdicts.html")
    second.click("Report")
    assert "later-3" in (tmp_path / "verdicts.html").read_text(encoding="utf-8")


def test_a_watched_folder_adds_to_one_list(user, recordings, tmp_path):
    user.bench.sources.open([recordings], engine.ReadOptions(rate=128))
    user.settle()
    user.train()
    (inbox := tmp_path / "inbox").mkdir()
    state = user.bench.classifying
    state.watch(inbox, quiet_seconds=0)
    user.go("classify")
    for count, name in enumerate(("seizure", "healthy"), start=1):
        shutil.copy(tmp_path / "new" / f"{name}.txt", inbox)
        user.until(lambda count=count: state.shown and len(state.shown.record.verdicts) == count)
    user.click("Stop watching")
    assert [each.verdict for each in state.shown.record.verdicts] == ["seizure", "healthy"]
    assert user.bench.classify_page.verdict.text() == "healthy"
    assert state.watched is None and len(state.batches) == 1


def test_a_plot_is_saved_as_png_and_svg(user, table, tmp_path):
    user.drop(table)
    user.train()
    plot = user.bench.results_page.open_tab(ProbabilitiesTab).charts.roc
    user.settle()
    for name in ("roc.png", "roc.svg"):
        user.will_pick(tmp_path / name)
        centre = plot.rect().center()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, centre, plot.mapToGlobal(centre))
        QApplication.sendEvent(plot.viewport(), event)
        menu = QApplication.activePopupWidget()
        user.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.rect().center())
        user.settle()
    assert QImage(tmp_path / "roc.png").size() == plot.size() * 2
    assert "False alarms" in (tmp_path / "roc.svg").read_text(encoding="utf-8")
