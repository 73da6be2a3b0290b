import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QPushButton

from swarmscope import engine
from swarmscope.app.pages.result_tabs import FeaturesTab
from swarmscope.app.window import Window
from swarmscope.engine.raman.simulator import AXIS, measure, random_mixtures
from swarmscope.widgets.grid import Grid
from swarmscope.widgets.plots import Plot
from swarmscope.widgets.wording import in_window_words


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It is taken as S21 (trace_name).", "It is taken as S21 (“Unnamed parameter”). See the menu."),
        ("If so, set scans to never.", "If so, set “Join scans” to never. See the menu."),
        ("Set train_on=recordings.", "Set “Train on” to recordings. See the menu."),
        ("Choose the method 'rules'.", "Choose the method “Mixture rules”."),
        ("band_low is too high.", "“From” is too high. See Train ▸ Advanced."),
        ("The scans in my_trace_name and trace_name.csv.", "The scans in my_trace_name and trace_name.csv."),
    ],
)
def test_messages_name_a_setting_by_its_title(text, shown):
    assert in_window_words(text, "the menu") == shown


def test_a_plot_is_zoomed_and_moved_from_the_keyboard(qtbot):
    plot = Plot()
    qtbot.addWidget(plot)
    plot.box.setXRange(0, 30, padding=0)
    qtbot.keyClicks(plot, "+")
    qtbot.keyClick(plot, Qt.Key.Key_Right)
    assert plot.box.viewRange()[0] == pytest.approx([7, 27])
    qtbot.keyClick(plot, Qt.Key.Key_Home)
    assert plot.box.viewRange()[0] == pytest.approx([0, 30])


def test_a_plot_zoomed_with_the_wheel_offers_to_show_everything_again(qtbot):
    plot, clicks = Plot(), []
    qtbot.addWidget(plot)
    plot.line([0, 100], [0, 1], "red")
    plot.clicked.connect(lambda *click: clicks.append(click))
    plot.show()
    qtbot.waitUntil(lambda: plot.box.viewRect().width() > 100)
    middle, keys = QPointF(plot.rect().center()), Qt.KeyboardModifier.NoModifier
    turn = QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(plot.viewport(), QWheelEvent(middle, middle, *turn))
    assert plot.box.viewRect().width() < 50
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(8, 8))
    qtbot.waitUntil(lambda: plot.box.viewRect().width() > 100)
    assert not clicks


def test_no_better_than_chance_is_said_once(user, table):
    user.drop(table)
    user.session.edit("Label", [each.name for each in user.session.dataset.samples[:12]], label="x")
    user.session.edit("Label", [each.name for each in user.session.dataset.samples[12:]], label="y")
    assert not user.train(outer_folds=3).figures.beats_chance
    shown = [each.text() for each in user.bench.results_page.findChildren(QLabel) if each.isVisible()]
    assert " ".join(shown).count("no better than chance") == 1


def test_a_run_that_cannot_be_validated_leads_to_the_classes(user, table):
    user.drop(table)
    user.session.edit("Label", [user.session.dataset.samples[0].name], label="lone")
    assert user.train().figures is None
    user.click("Choose the classes")
    assert user.bench.data_page.labels.classes.isVisible()


def test_long_cells_wrap_or_share_the_width_without_scrolling(qtbot):
    grid, mixture = Grid("Verdicts", stretch=0), " + ".join(f"component {name}" for name in "ABCDE")
    qtbot.addWidget(grid)
    grid.resize(400, 300)
    grid.show()
    for wrapped in (None, 1):
        grid.show_rows(
            ("Sample", "Verdict", "Odds"), 50, lambda _: ("name " * 20, mixture, "9%"), wrapped=wrapped
        )
        qtbot.waitUntil(lambda: grid.horizontalHeader().length() == grid.viewport().width())
    cell = grid.visualRect(grid.model().index(0, 1))
    assert cell.contains(grid.fontMetrics().boundingRect(cell, Qt.TextFlag.TextWordWrap, mixture))


def test_a_click_before_the_workbench_has_loaded_is_carried_out(user, qtbot, table):
    user.leave()
    user.will_pick(table)
    window = Window()
    qtbot.addWidget(window)
    window.show()
    assert "workbench" not in vars(window)
    qtbot.mouseClick(window.start_page.open_files, Qt.MouseButton.LeftButton)
    assert window.header.activity.text() == "Getting ready…"
    user.until(lambda: window.current == "data")
    assert len(window.workbench.session.dataset.samples) == 24


def test_rules_are_made_edited_and_tested_on_measured_mixtures(user, tmp_path):
    folder = engine.simulate("raman", tmp_path / "raman", mixtures=1)
    user.drop(folder)
    user.use("rules", population=60, generations=3)
    user.click("Mixture rules")
    first = user.session.shown
    tab = user.bench.results_page.open_tab(FeaturesTab)
    user.settle()
    panel = tab.host.view.rules
    panel.formula.setPlainText("I(856) - I(900)")
    user.click(panel.rescore)
    assert user.session.shown.title == f"{first.title}, edit 1"

    rng = np.random.default_rng(0)
    amounts, mixtures = random_mixtures(12, rng), tmp_path / "mixtures.csv"
    header = ",".join([*first.record.classes, *map(str, AXIS)])
    np.savetxt(
        mixtures, np.hstack([amounts, measure(amounts, 1, rng)]), "%.4f", ",", header=header, comments=""
    )
    user.will_pick(mixtures)
    user.click("Test on measured mixtures")
    counts = user.session.shown_run.figures.counts[0]
    assert user.window.current == "results" and sum(counts.cells) == 12
    assert user.session.shown_run.model.predictor.rules[0].by_hand


def test_a_file_is_judged_again_when_it_is_read_another_way(user, recordings, tmp_path):
    user.bench.sources.open([recordings], engine.ReadOptions(rate=128))
    user.settle()
    user.train()
    np.savetxt(tmp_path / "millivolts.txt", np.loadtxt(tmp_path / "new" / "seizure.txt") / 1000, "%.5f")
    user.go("classify")
    user.drop(tmp_path / "millivolts.txt")
    assert user.bench.classify_page.verdict.text() == "Cannot judge"
    user.click("Read it another way")
    user.dialog.common.set_values({"unit": "mV"})
    user.click(user.dialog.ok)
    assert user.bench.classify_page.verdict.text() == "seizure"


def test_tab_reaches_every_control_beside_the_traces(user, recordings, tmp_path):
    user.bench.sources.open([recordings], engine.ReadOptions(rate=128))
    user.settle()
    user.train()
    user.bench.classifying.classify([tmp_path / "new"])
    for step in ("data", "classify"):
        user.go(step)
        page, reached = user.window.pages[step], set()
        for _ in range(60):
            user.window.focusNextChild()
            reached.add(user.window.focusWidget())
        controls = [*page.findChildren(QComboBox), *page.findChildren(QPushButton)]
        assert page.host.view.browser.controls.notch in controls
        assert not [
            c.accessibleName() for c in controls if c.isVisible() and c.isEnabled() and c not in reached
        ]
