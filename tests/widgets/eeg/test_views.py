from datetime import datetime

import numpy as np
import pytest
from made_files import verdicts_of
from made_recordings import RATE, TEN_TWENTY, noise, sample_of, sine
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QMenu

from swarmscope.engine import load, simulate, train
from swarmscope.engine.data.dataset import Dataset
from swarmscope.engine.eeg.display.review import UNANSWERED, training_events
from swarmscope.engine.eeg.events.meaning import doubtful_spans, rejected_spans, seizure_spans
from swarmscope.engine.eeg.scanning.verdict import Candidate, Stretch
from swarmscope.widgets.eeg.ruler import BAR_PIXELS, RulerDialog
from swarmscope.widgets.eeg.views import VIEWS
from swarmscope.widgets.theme import colours

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture
def host(show_view):
    """Shows a view, and keeps what it emits."""

    def make(view_type):
        view = show_view(view_type)
        view.edits, view.exports = [], []
        if hasattr(view, "sample_edited"):
            view.sample_edited.connect(lambda sample, name: view.edits.append((sample, name)))
        view.export_requested.connect(lambda table, name: view.exports.append((list(table.rows), name)))
        return view

    return make


@pytest.fixture
def viewer(host, qapp):
    def show(sample, view=None):
        view = view or host(VIEWS.data)
        view.show_samples(Dataset("eeg", (sample,)), [sample])
        qapp.processEvents()
        return view

    return show


@pytest.fixture(scope="module")
def seizures(tmp_path_factory):
    folder = simulate("eeg-seizure", tmp_path_factory.mktemp("seizures"), subjects=2, sampling_rate=100)
    run = train(load(folder), method="svm", jobs=1)
    new = load(folder / "new")
    return run, new.samples[0], verdicts_of(run.model, new)[0]


def point(view, time, trace=0):
    picture = view.browser.canvas.picture
    return QPoint(round(picture.x_of(time)), round(picture.lanes()[0][trace]))


def drag(qtbot, view, start, stop):
    canvas = view.browser.canvas
    qtbot.mousePress(canvas, LEFT, pos=point(view, start))
    qtbot.mouseMove(canvas, point(view, stop))
    qtbot.mouseRelease(canvas, LEFT, pos=point(view, stop))


def test_it_opens_with_the_clinical_conventions_and_pages_by_key(qtbot, viewer):
    view = viewer(sample_of({name: values / 2 for name, values in noise(seconds=95).items()}))
    browser, controls = view.browser, view.browser.controls
    boxes = ("montage", "sensitivity", "page", "polarity", "low", "high", "notch")
    shown = [getattr(controls, name).currentText() for name in boxes]
    assert shown == ["Double banana", "7 µV/mm", "10 s", "Negative up", "1 Hz", "70 Hz", "Off"]
    for key, start in [
        (Key.Key_PageDown, 10),
        (Key.Key_Right, 11),
        (Key.Key_End, 85),
        (Key.Key_PageDown, 85),
        (Key.Key_PageUp, 75),
        (Key.Key_Home, 0),
    ]:
        qtbot.keyClick(browser.canvas, key)
        assert browser.page.start == start
    for key in (Key.Key_Up, Key.Key_Minus, Key.Key_M):
        qtbot.keyClick(browser.canvas, key)
    assert (controls.sensitivity.currentData(), browser.page.length) == (5, 15)
    assert browser.page.lines[0].trace.name == "F7-Fp1"
    qtbot.mouseClick(browser.overview, LEFT, pos=QPoint(browser.overview.width() // 2, 10))
    assert browser.page.start == 40


def test_millimetres_are_true_after_measuring_the_screen_and_negative_is_up(qtbot, viewer):
    values = np.zeros(60 * RATE)
    values[2 * RATE : 3 * RATE] = -70
    view = viewer(sample_of({"EEG": values}))
    browser, controls = view.browser, view.browser.controls
    qtbot.mouseClick(browser.ruler, LEFT)
    dialog = view.findChild(RulerDialog)
    dialog.length.setValue(BAR_PIXELS / 5)
    qtbot.mouseClick(dialog.ok, LEFT)
    for box, text in ((controls.low, "Off"), (controls.high, "Off"), (controls.page, "30 mm/s")):
        box.setCurrentText(text)
    controls.sensitivity.setCurrentText("7 µV/mm")
    assert point(view, 3).x() - point(view, 2).x() == 30 * 5
    image, middle = browser.canvas.grab().toImage(), point(view, 2.5)
    darkest = min(range(40, image.height() - 40), key=lambda y: image.pixelColor(middle.x(), y).lightness())
    assert middle.y() - darkest == pytest.approx(10 * 5, abs=1)


def test_a_short_channel_is_shown_whole_and_many_channels_scroll(viewer):
    view = viewer(sample_of({"EEG": sine(3, 1500, 23.6)}))
    assert view.browser.page.length == 23.6
    assert view.browser.controls.sensitivity.currentData() >= 50
    viewer(sample_of(noise([f"G{number}" for number in range(64)], 40)), view)
    assert view.browser.page.length == 10
    assert 15 < len(view.browser.page.lines) < 40
    view.browser.scroll_bar.setValue(view.browser.scroll_bar.maximum())
    assert view.browser.page.lines[-1].trace.name == "G63"


def test_gaps_are_shaded_and_the_cursor_gives_clock_time(qtbot, viewer):
    view = viewer(sample_of({"EEG": sine(5, 30)}, gaps=((4, 6),), start=datetime(2020, 1, 1, 14, 30)))
    image, above = view.browser.canvas.grab().toImage(), QPoint(0, -120)
    assert image.pixelColor(point(view, 2.5) + above) == QColor(colours().surface)
    assert image.pixelColor(point(view, 4.5) + above) != QColor(colours().surface)
    qtbot.mouseMove(view.browser.canvas, point(view, 7.55))
    assert "14:30:07.5" in view.readout.text()
    assert "µV" in view.readout.text()


def test_drag_to_measure_mark_export_and_remove(qtbot, viewer):
    view = viewer(sample_of({"EEG": sine(6, 40)}, events=[(50, 0, "<b>note</b>")]))
    canvas = view.browser.canvas
    assert not view.mark_button.isEnabled()
    drag(qtbot, view, 4, 2)
    assert "6.0 Hz" in view.readout.text()
    view.label.setCurrentText("spike  run")
    qtbot.mouseClick(view.mark_button, LEFT)
    marked, name = view.edits[-1]
    assert "spike run" in name and marked.name in name
    assert (marked.events[0].onset, marked.events[0].duration) == pytest.approx((2, 2), abs=0.02)
    qtbot.mouseClick(view.events_button, LEFT)
    qtbot.mouseClick(view.export_button, LEFT)
    rows, file_name = view.exports[0]
    assert ([row[2] for row in rows], file_name) == (["spike run", "<b>note</b>"], "made_events.tsv")
    qtbot.mouseClick(canvas, LEFT, pos=point(view, 3))
    view.label.setCurrentText("artefact")
    qtbot.mouseClick(view.mark_button, LEFT)
    assert view.edits[-1][0].events[:-1] == (marked.events[0].replace(label="artefact"),)
    qtbot.mouseClick(canvas, LEFT, pos=point(view, 3))
    qtbot.keyClick(canvas, Key.Key_Delete)
    assert [event.onset for event in view.edits[-1][0].events] == [50]
    qtbot.keyClick(canvas, Key.Key_Period)
    assert view.browser.page.start == 48
    viewer(marked, view)  # as Undo does
    assert (view.browser.page.start, view.events.model().rowCount()) == (48, 2)


def test_an_event_can_span_pages(qtbot, viewer):
    view = viewer(sample_of(noise(["EEG"])))
    drag(qtbot, view, 8, 9)
    qtbot.keyClick(view.browser.canvas, Key.Key_PageDown)
    qtbot.mouseClick(view.browser.canvas, LEFT, Qt.KeyboardModifier.ShiftModifier, point(view, 17))
    qtbot.keyClick(view.browser.canvas, Key.Key_Return)
    (event,) = view.edits[-1][0].events
    assert (event.label, round(event.onset), round(event.duration)) == ("seizure", 8, 9)


def test_either_electrode_of_a_pair_can_be_marked_bad(qtbot, viewer):
    view = viewer(sample_of(noise()))
    qtbot.keyClick(view.browser.canvas, Key.Key_B)
    menu = view.findChild(QMenu)
    assert [action.text() for action in menu.actions()[:2]] == ["Mark Fp1 bad", "Mark F7 bad"]
    menu.actions()[1].trigger()
    menu.close()
    assert view.edits[-1][0].ignored == ("F7",)
    assert [line.trace.name for line in view.browser.page.lines if line.trace.bad] == ["Fp1-F7", "F7-T7"]


def test_spectra_and_the_alpha_report(qtbot, viewer):
    signals = noise()
    signals["Fp1"] += sine(22, 40)
    signals["O1"] += sine(9.5, 40)
    view = viewer(sample_of(signals))
    qtbot.keyClick(view.browser.canvas, Key.Key_S)
    hertz, level = view.spectra.spectrum.drawn[-1].getData()
    assert hertz[level.argmax()] == 22
    view.browser.controls.page.setCurrentText("30 s")
    drag(qtbot, view, 5, 25)
    qtbot.mouseClick(view.alpha_button, LEFT)
    report = view.alpha.report
    assert "9.5 Hz" in report.figures.text()
    assert "the chosen range: 20 clean seconds" in report.notes.text()
    assert len(report.head.places) == len(TEN_TWENTY)
    assert not view.grab().isNull()
    viewer(sample_of(noise(["EEG"])), view)
    assert report.message.isVisible()
    assert "no named electrode" in report.message.text()


def test_a_scan_is_reviewed_and_trained_on(qtbot, host, seizures):
    run, sample, verdict = seizures
    candidates = tuple(
        Candidate(onset=at, duration=8, label="seizure", probability=0.9) for at in (5, 20, 35)
    )
    verdict = verdict.replace(
        candidates=candidates, review=(Stretch(onset=50, duration=4, reason="clipped"),)
    )
    sample = type(sample)(sample.path, sample.content)
    view = host(VIEWS.verdict)
    view.show_verdict(verdict, sample, run.model)
    review = view.review
    assert (view.browser.page.start, review.train_button.isEnabled()) == (3, False)
    assert not view.grab().isNull()
    qtbot.mouseClick(review.accept_button, LEFT)
    assert view.browser.page.start == 18
    qtbot.keyClick(view.browser.canvas, Key.Key_R)
    drag(qtbot, view, 36, 41)
    qtbot.keyClick(view.browser.canvas, Key.Key_X)
    qtbot.keyClick(view.browser.canvas, Key.Key_A)
    view.show_verdict(review.verdict, sample, run.model)
    assert review.progress.text() == "3 of 4 stretches answered."
    with qtbot.waitSignal(view.added_to_training) as added:
        qtbot.mouseClick(review.train_button, LEFT)
    events = training_events(added.args[0], ())
    assert np.round(seizure_spans(events)).tolist() == [[5, 13], [36, 41]]
    assert (rejected_spans(events), doubtful_spans(events, 0)) == ([(20, 28)], [(50, 54)])
    assert events[-1].label == UNANSWERED
    qtbot.mouseClick(review.export_button, LEFT)
    assert len(view.exports[0][0]) == 2


def test_an_empty_scan_does_not_reassure(host, seizures):
    run, sample, verdict = seizures
    view = host(VIEWS.verdict)
    view.show_verdict(verdict.replace(candidates=(), review=()), sample, run.model)
    assert "does not rule out" in view.review.progress.text()


def test_evidence_is_drawn_on_its_trace(host, patients, patients_folder):
    run, new = train(patients, method="svm", outer_folds=2, jobs=1), load(patients_folder / "new")
    view = host(VIEWS.verdict)
    view.show_verdict(verdicts_of(run.model, new)[0], new.samples[0], run.model)
    picture = view.browser.canvas.picture
    assert picture.overlay.lines[0].trace.name in view.evidence.caption.text()
    assert np.nanmean(picture.track.values) > 0.5
    odd = Dataset("eeg", (sample_of(noise(["EEG"])),))
    view.show_verdict(verdicts_of(run.model, odd)[0], odd.samples[0], run.model)
    assert not view.evidence.isVisible()
    assert (view.browser.canvas.picture.overlay, view.browser.canvas.picture.track) == (None, None)


def test_runs_show_their_features_or_their_maps(host, seizures, kohonen_run, patients):
    view = host(VIEWS.run)
    view.show_run(seizures[0], None)
    assert view.head.isVisible()
    assert len(view.head.places) == 19
    assert not view.grab().isNull()
    view.show_run(kohonen_run, None)
    assert view.kohonen.isVisible()
    assert view.kohonen.column.maximum() == 50
    assert "organised" in view.kohonen.legend.text()
    judged = host(VIEWS.verdict)
    judged.show_verdict(verdicts_of(kohonen_run.model, patients)[1], patients.samples[1], kohonen_run.model)
    assert "Simulated data." in judged.alpha.notes.text()
