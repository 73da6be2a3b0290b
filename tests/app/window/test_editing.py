from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QWidget,
)

from swarmscope.app.pages import result_tabs

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_bulk_edits_undo_and_redo(user, table):
    user.drop(table)
    samples, contents = user.bench.data_page.samples, lambda: user.session.contents
    user.click_cell(samples.grid, 3, modifier=SHIFT)
    user.click("Label")
    user.answer("c")
    assert contents().labels == {"a": 10, "b": 10, "c": 4}
    user.click("Remove samples")
    assert len(samples.listed) == 20
    assert user.window.commands["undo"].text() == "&Undo remove 4 samples"
    user.command("undo")
    user.command("undo")
    assert contents().labels == {"a": 12, "b": 12} and not user.window.commands["undo"].isEnabled()
    user.command("redo")
    user.command("redo")
    user.command("bring_back")
    assert contents().labels == {"a": 10, "b": 10, "c": 4}


def test_an_edit_reaches_only_the_filtered_samples(user, table):
    user.drop(table)
    samples = user.bench.data_page.samples
    user.qtbot.keyClicks(samples.filter, "TABLE-2")
    user.qtbot.keyClick(samples.grid, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    user.click("Group")
    user.answer("mouse 1")
    grouped = [sample.name for sample in user.session.dataset.samples if sample.group == "mouse 1"]
    assert grouped == ["table-2", "table-20", "table-21", "table-22", "table-23"]


def test_classes_are_dropped_and_merged(user, make_table):
    user.drop(make_table(labels=("a", "b", "c", "d"), rows=32))
    page = user.bench.data_page
    user.click_tab(page.tabs, "Classes")
    table = page.labels.classes.table
    box = table.visualRect(table.model().index(3, 0))
    user.qtbot.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(box.left() + 10, box.center().y())
    )
    user.click_cell(table, 0, 1)
    user.click_cell(table, 1, 1, SHIFT)
    user.click("Merge or rename")
    user.answer("low")
    page.positive.chooser.setCurrentText("low")
    run = user.train()
    assert (run.classes, run.class_counts, run.positive) == (("low", "c"), (16, 8), "low")

    user.session.edit("Label", [s.name for s in user.session.dataset.samples if s.label == "c"], label="e")
    user.settle()
    assert user.session.request.classes == {"low": ("a", "b"), "e": ("e",)}


def test_a_piece_of_a_sample_leads_to_the_sample(user, table, monkeypatch):
    user.drop(table)
    page, pieces = user.bench.data_page, []
    monkeypatch.setattr(page.host.view, "show_epoch", pieces.append)
    page.show_only(["table-1 @ 2 s", "table-12 @ 4 s"], "Two windows.")
    user.settle()
    page.samples.pieces.setCurrentIndex(1)
    user.settle()
    assert [sample.name for sample in page.samples.listed] == ["table-1", "table-12"]
    assert page.samples.selected()[0].name == "table-12" and pieces == ["@ 2 s", "@ 4 s"]


def test_the_label_column_can_be_changed(user, table):
    user.drop(table)
    user.click_tab(user.bench.data_page.tabs, "Classes")
    user.click("Choose")
    user.answer("site")
    assert user.session.contents.labels == {"x": 12, "y": 12}


def test_a_second_source_is_added_and_an_unreadable_file_is_listed(user, recordings, tmp_path):
    (recordings / "healthy" / "empty.txt").touch()
    user.drop(recordings)
    user.answer("128")
    page = user.bench.data_page
    user.click(page.unreadable)
    assert "healthy/empty.txt could not be read. The file is empty." in page.notes.toPlainText()
    user.drop(tmp_path / "new")
    user.click("Add to the data", within=user.dialog)
    assert len(user.session.dataset.samples) == 26 and user.dialog is None


def test_nothing_readable_leaves_the_open_project_alone(user, table, tmp_path):
    user.drop(table)
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "nothing.csv").touch()
    user.go("start")
    user.drop(tmp_path / "folder")
    assert "The file is empty." in user.messages and user.session.contents.name == "table.csv"
    user.click("Read it another way…", within=user.window.messages)
    assert user.dialog.accessibleName() == "How to read the files"


def test_an_ambiguous_table_is_settled_in_the_import_dialog(user, tmp_path):
    (path := tmp_path / "t.tsv").write_text("label\tx\nA\t1,234\nB\t2,500\n")
    user.drop(path)
    user.click("Read it another way…", within=user.window.messages)
    user.qtbot.keyClicks(user.dialog.fields["decimal"], "c")
    user.settle()
    user.click(user.dialog.ok)
    assert user.session.contents.labels == {"A": 1, "B": 1}


def test_labels_stay_text_and_controls_have_names(user, make_table, tmp_path):
    labels = ("=1+1", "<b>x</b>")
    table = make_table(labels=labels)
    user.drop(table)
    run = user.train()
    for tab in (tab for tab in result_tabs.TABS if tab.suits(run)):
        user.click_tab(user.bench.results_page.tabs, tab.title)
    user.go("classify")
    user.drop(table)
    assert user.bench.classify_page.verdict.text() == "=1+1"
    user.click_cell(user.bench.classify_page.grid, 1)
    assert user.bench.classify_page.verdict.text() == "<b>x</b>"

    showing = [each for each in user.window.findChildren(QLabel) if "<b>x</b>" in each.text()]
    assert len(showing) > 3 and all(each.textFormat() == Qt.TextFormat.PlainText for each in showing)
    assert not [each for each in user.window.findChildren(QWidget) if "<b>x</b>" in each.toolTip()]
    user.will_pick(tmp_path / "out.csv")
    user.click("Export")
    assert ",'=1+1," in (tmp_path / "out.csv").read_text()

    for step in user.window.header.steps:
        user.go(step)
        for kind in (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit):
            for each in user.window.findChildren(kind):
                if (
                    each.isVisible()
                    and each.focusPolicy() != Qt.FocusPolicy.NoFocus
                    and not isinstance(each, QHeaderView)
                ):
                    assert each.accessibleName() or each.text(), (step, each)
