import numpy as np
import pyqtgraph as pg
import pytest
from made_sweeps import line, write_ena, write_s2p
from PySide6.QtCore import QPoint, QPointF, Qt

from swarmscope.engine.data.sweep import decibels
from swarmscope.engine.vna.display import QUANTITIES
from swarmscope.engine.workflow.classifying import classify
from swarmscope.engine.workflow.loading import load
from swarmscope.widgets.kind_view import views_for

VIEWS = views_for("vna")
LEFT = Qt.MouseButton.LeftButton


def items(plot, item_type):
    return [item for item in plot.drawn if isinstance(item, item_type)]


def click(qtbot, button):
    qtbot.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))


def choose_tab(qtbot, view, key):
    index = [quantity.key for quantity in QUANTITIES].index(key)
    qtbot.mouseClick(view.tabs, LEFT, pos=view.tabs.tabRect(index).center())


def test_markers_read_values_and_differences_and_set_the_band(qtbot, show_view, tmp_path):
    dataset = load(write_s2p(tmp_path / "a.s2p", line()))
    view, chosen = show_view(VIEWS.data), {}
    view.settings_changed.connect(chosen.update)
    view.show_samples(dataset, dataset.samples)
    for box, place in zip(view.markers.boxes, ("1.5", "2"), strict=False):
        click(qtbot, view.add_marker)
        box.selectAll()
        qtbot.keyClicks(box, place + "\r")
    first, second = decibels(line())[[10, 20]]
    assert view.markers.readings[0].text().startswith(f"{first:.3f} dB")
    assert view.markers.readings[1].text().endswith(f"+0.5 GHz, {second - first:+.3f} dB")
    click(qtbot, view.use_band)
    assert chosen == {"band_low": 1.5, "band_high": 2}
    choose_tab(qtbot, view, "smith")
    assert items(view.plot, pg.TargetItem)[1].pos().x() == pytest.approx(line()[20].real)
    click(qtbot, view.clear_markers)
    assert chosen == {"band_low": None, "band_high": None}


def test_a_dragged_marker_snaps_to_a_point(qtbot, show_view, tmp_path):
    dataset, view = load(write_s2p(tmp_path / "a.s2p", line())), show_view(VIEWS.data)
    view.show_samples(dataset, dataset.samples)
    click(qtbot, view.add_marker)
    qtbot.wait(20)
    box, port = view.plot.box, view.plot.viewport()
    places = (view.markers.places[0], 1.8, 2.2, 2.51)
    start, *way = (view.plot.mapFromScene(box.mapViewToScene(QPointF(x, -10))) for x in places)
    qtbot.mouseMove(port, start)
    qtbot.mousePress(port, LEFT, pos=start)
    for place in way:
        qtbot.wait(20)
        qtbot.mouseMove(port, place)
    qtbot.mouseRelease(port, LEFT, pos=way[-1])
    assert view.markers.boxes[0].value() == 2.5


def test_every_form_of_a_scan_is_drawn(qtbot, show_view, phantom):
    view = show_view(VIEWS.data)
    view.show_samples(phantom, phantom.samples[:1])
    click(qtbot, view.means)
    assert [label.text for _, label in view.plot._legend.items] == ["clot", "healthy", "clot/scan01"]

    assert view.tabs.rect().contains(view.tabs.tabRect(len(QUANTITIES) - 1))
    for quantity in QUANTITIES:
        choose_tab(qtbot, view, quantity.key)
        assert view.plot.axis("left").labelText == quantity.y_title
        assert items(view.plot, pg.PlotCurveItem | pg.ImageItem)
        assert not view.note.text()


def test_a_reference_is_subtracted_here_and_in_training(qtbot, show_view, phantom):
    view, chosen = show_view(VIEWS.data), {}
    view.settings_changed.connect(chosen.update)
    view.show_samples(phantom, phantom.samples[-1:])
    click(qtbot, view.subtract)
    assert chosen == {"reference": "healthy/scan20"}
    view.show_samples(phantom, phantom.samples[:1])
    choose_tab(qtbot, view, "map")
    scan, reference = (np.array([s.values for s in phantom.samples[at].content.choose()]) for at in (0, -1))
    np.testing.assert_allclose(items(view.plot, pg.ImageItem)[0].image, decibels(scan - reference))


def test_saved_settings_fill_the_controls(show_view, phantom):
    view, chosen = show_view(VIEWS.data), {}
    view.settings_changed.connect(chosen.update)
    view.show_settings({"reference": "healthy/scan20", "band_low": 1.0, "band_high": 1.5})
    view.show_samples(phantom, phantom.samples[:1])
    assert view.subtract.isChecked() and view.use_band.isChecked() and view.markers.band == (1.0, 1.5)
    view.show_settings({})
    assert not view.subtract.isChecked() and not view.use_band.isChecked() and not chosen


def test_other_data_starts_without_the_reference(qtbot, show_view, phantom, tmp_path):
    view, other = show_view(VIEWS.data), load(write_s2p(tmp_path / "a.s2p", line()))
    view.show_samples(phantom, phantom.samples[:1])
    click(qtbot, view.subtract)
    with qtbot.assertNotEmitted(view.settings_changed):
        view.show_samples(other, other.samples)
    assert not view.subtract.isChecked()
    assert not view.note.text()


def test_a_file_without_phase_says_so(qtbot, show_view, tmp_path):
    dataset = load(write_ena(tmp_path / "a.csv", decibels(line())))
    view = show_view(VIEWS.data)
    view.show_samples(dataset, dataset.samples)
    choose_tab(qtbot, view, "time")
    assert "needs phase" in view.note.text()
    assert not view.add_marker.isEnabled()


def test_a_pattern_is_previewed_and_applied(qtbot, show_view, tmp_path):
    for name in ("a_x", "a_y", "b_x", "b_y"):
        write_s2p(tmp_path / f"{name}.s2p", line())
    dataset, view = load(tmp_path), show_view(VIEWS.data)
    view.show_samples(dataset, dataset.samples[:1])
    click(qtbot, view.names_button)
    qtbot.keyClicks(view.pattern.edit, "{scan}_{pair")
    assert not view.pattern.apply_button.isEnabled()
    qtbot.keyClicks(view.pattern.edit, "}")
    assert [view.pattern.table.model().index(1, column).data() for column in (1, 2)] == ["a", "y"]
    with qtbot.waitSignal(view.read_options_changed) as signal:
        click(qtbot, view.pattern.apply_button)
    assert [sample.content.pairs for sample in load(tmp_path, signal.args[0]).samples] == [("x", "y")] * 2


def test_chosen_bands_are_drawn_on_the_pair_that_is_clicked(qtbot, show_view, phantom_run):
    view, features = show_view(VIEWS.run), phantom_run.features
    view.show_run(phantom_run, None)
    column = next(column for column in reversed(phantom_run.selected) if np.isfinite(features.low[column]))
    row = phantom_run.model.extractor.pairs.index(features.channels[column])
    qtbot.wait(20)
    place = view.map.mapFromScene(view.map.box.mapViewToScene(QPointF(2, row + 0.5)))
    qtbot.mouseClick(view.map.viewport(), LEFT, pos=place)
    assert view.pair.currentText() == f"Pair {features.channels[column]}"
    shaded = [item.getRegion() for item in items(view.plot, pg.LinearRegionItem)]
    assert any(low <= features.low[column] and features.high[column] <= high for low, high in shaded)


def test_a_verdict_shows_its_strongest_pair_and_a_refusal_what_is_needed(
    show_view, phantom_run, phantom_folder
):
    view, folder = show_view(VIEWS.verdict), phantom_folder / "new" / "clot_1"
    judged = classify(phantom_run.model, folder)
    view.show_verdict(judged.verdicts[0], judged.samples[0], phantom_run.model)
    evidence = judged.verdicts[0].pair_evidence
    assert view.pair.currentText() == f"Pair {max(evidence, key=evidence.get)}"
    assert view.bars.isVisible()
    judged = classify(phantom_run.model, folder / "tx01_rx05.s2p")
    view.show_verdict(judged.verdicts[0], judged.samples[0], phantom_run.model)
    assert "26 antenna pairs" in view.sentence.text()
    assert not view.bars.isVisible()
