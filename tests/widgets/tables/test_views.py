import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.data.dataset import ReadOptions
from swarmscope.engine.tables.overview import make_overview
from swarmscope.engine.targets.display import Legend
from swarmscope.engine.workflow.classifying import classify
from swarmscope.engine.workflow.loading import load
from swarmscope.engine.workflow.simulating import simulate
from swarmscope.engine.workflow.training import train
from swarmscope.widgets.tables.import_dialog import ImportDialog
from swarmscope.widgets.tables.views import VIEWS


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated") / "genes"
    simulate("genes", folder, samples=30, genes=40, planted=20, effect=4)
    return folder


def test_the_first_component_is_the_planted_difference(genes):
    overview = make_overview(load(genes).samples, Legend.of_classes(["normal", "tumour"]), Monitor())
    assert abs(np.corrcoef(overview.components[:, 0], overview.codes)[0, 1]) > 0.95
    assert overview.heat_map.codes.tolist() == [0] * 15 + [1] * 15


@pytest.mark.parametrize(
    "text", ["label,x\nA,1\n", "x,y\n1,NA\n1,inf\n", "sample,x,y\n<b>a,1e300,2\n<b>a,3,4\nc,5,1\n"]
)
def test_tiny_and_odd_tables_draw(qtbot, show_view, tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text)
    dataset, view = load(path, kind="table"), show_view(VIEWS.data)
    view.show_samples(dataset, dataset.samples[:1])
    assert view.heat_map.shown.scores.shape[1] == len(dataset.samples) and not view.grab().isNull()


def test_correcting_a_table_from_its_view(qtbot, show_view, tmp_path):
    (path := tmp_path / "t.csv").write_text("sample,label,stage,x,y\na,A,1,1.5,2\nb,B,1,3,9\nc,A,2,2,4\n")
    dataset, view = load(path), show_view(VIEWS.data)
    view.show_samples(dataset, dataset.samples[:1])
    qtbot.mouseClick(view.import_button, Qt.MouseButton.LeftButton)
    dialog = view.findChild(ImportDialog)
    assert "Classes: A 2, B 1" in dialog.summary.text()
    dialog.fields["label"].setCurrentText("stage")
    assert "Classes: 1 2, 2 1" in dialog.summary.text()
    tick = dialog.preview.visualItemRect(dialog.preview.item(0, 4))
    qtbot.mouseClick(
        dialog.preview.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(tick.left() + 9, tick.center().y())
    )
    with qtbot.waitSignal(view.read_options_changed) as chosen:
        qtbot.mouseClick(dialog.ok, Qt.MouseButton.LeftButton)
    assert load(path, chosen.args[0]).samples[0].content.matrix.features == ("x",)


def test_the_dialog_settles_a_table_that_could_not_be_read(qtbot, show_view, tmp_path):
    (path := tmp_path / "t.tsv").write_text("label\tx\nA\t1,234\nB\t2,500\n")
    dialog = ImportDialog([path], ReadOptions(), window := show_view(VIEWS.data))
    dialog.work_requested.connect(window.work_requested)
    dialog.read_again()
    assert "'1,234' could be" in dialog.summary.text() and not dialog.ok.isEnabled()
    qtbot.keyClicks(dialog.fields["decimal"], "c")
    assert dialog.preview.item(1, 1).text() == "1.234" and dialog.ok.isEnabled()


def test_run_and_verdict(qtbot, show_view, genes, tmp_path):
    dataset = load(genes)
    run = train(dataset, method="svm", jobs=1, classes={"ill": ("tumour",), "well": ("normal",)})
    view = show_view(VIEWS.run)
    for files, columns in ((dataset, 30), (None, 2)):
        view.show_run(run, files)
        assert view.heat_map.shown.scores.shape == (20, columns)
        assert view.heat_map.shown.classes == ["ill", "well"]
    with qtbot.waitSignal(view.export_requested) as exported:
        qtbot.mouseClick(view.export_button, Qt.MouseButton.LeftButton)
    assert [row[1] for row in exported.args[0].rows] == run.selected_names

    (other := tmp_path / "other.csv").write_text("sample,x,y\na,1,2\n")
    judged, view = classify(run.model, [genes / "new", other]), show_view(VIEWS.verdict)
    view.show_verdict(judged.verdicts[0], judged.samples[0], run.model)
    assert "speak for well" in view.caption.text()
    view.show_verdict(judged.verdicts[-1], judged.samples[-1], run.model)
    assert "expects a table with the 40 columns" in view.caption.text()
