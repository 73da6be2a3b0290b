from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from made_files import verdicts_of
from PySide6.QtCore import QPointF, Qt

from swarmscope.engine import classify, features, train
from swarmscope.engine.raman.simulator import AXIS, measure, random_mixtures
from swarmscope.widgets.raman.views import VIEWS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def labelled(spectra):
    rng = np.random.default_rng(0)
    amounts = random_mixtures(40, rng)
    return spectra(measure(amounts, 1, rng), np.where(amounts[:, 2] > 0, "<b>C</b>", "none").tolist())


def curves(plot):
    drawn = (item for item in plot.drawn if isinstance(item, pg.PlotCurveItem))
    return [item for item in drawn if str(item.opts["connect"]) != "pairs"]


def texts(plot):
    return [item.toPlainText() for item in plot.drawn if isinstance(item, pg.TextItem)]


def regions(plot):
    return [item.getRegion() for item in plot.drawn if isinstance(item, pg.LinearRegionItem)]


def test_spectra_are_overlaid_stacked_and_averaged(show_view, labelled, spectra):
    view = show_view(VIEWS.data)
    view.show_samples(labelled, labelled.samples)
    assert len(curves(view.plot)) == 16 and view.caption.text().startswith("16 of 40")
    view.mode.setCurrentIndex(1)
    assert [round(curve.yData.min()) for curve in curves(view.plot)] == list(range(9, -1, -1))
    view.mode.setCurrentIndex(2)
    assert len(curves(view.plot)) == 4
    pure = spectra(measure(np.eye(5)[2:3], 1, np.random.default_rng(0)))
    view.show_samples(pure, pure.samples)
    assert {"1002", "1604"} <= set(texts(view.plot))


def test_preparation_is_previewed_and_passed_on(show_view, labelled, qtbot):
    view = show_view(VIEWS.data)
    view.show_samples(labelled, labelled.samples[:1])
    qtbot.mouseClick(view.prepare, LEFT)
    with qtbot.waitSignal(view.settings_changed) as changed:
        qtbot.keyClicks(view.form.fields["crop_low"], "800\r")
    assert changed.args[0]["crop_low"] == 800 and curves(view.after)[0].xData[0] == 800
    qtbot.keyClicks(view.form.fields["crop_high"], "700\r")
    assert "points are left" in view.notice.text.text()


def test_a_click_on_the_map_shows_that_spectrum(show_view, labelled, qtbot):
    samples = [
        replace(s, content=replace(s.content, position=(at % 8, at // 8)))
        for at, s in enumerate(labelled.samples)
    ]
    view = show_view(VIEWS.data)
    view.show_samples(replace(labelled, samples=tuple(samples)), samples[:1])
    qtbot.wait(20)
    plot = view.map.plot
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.mapFromScene(plot.box.mapViewToScene(QPointF(3, 2))))
    assert view.caption.text() == samples[19].name


@pytest.mark.parametrize("form_open", [False, True])
@pytest.mark.parametrize(
    "steps", [{"baseline": "snip"}, {"normalise": "area"}, {"derivative": "first", "crop_low": 1200.0}]
)
def test_the_plot_the_map_and_the_features_show_the_same_steps(show_view, labelled, steps, form_open):
    samples = tuple(
        replace(s, content=replace(s.content, position=(at % 8, at // 8)))
        for at, s in enumerate(labelled.samples)
    )
    dataset, view = replace(labelled, samples=samples), show_view(VIEWS.data)
    view.show_samples(dataset, samples[:1])
    view.prepare.setChecked(form_open)
    view.show_settings(steps)
    X = np.array([row[2:] for row in features(dataset, jobs=1, **steps)[0].rows])
    curve = curves(view.after)[0]
    assert view.after.isVisible() and view.map.isVisible()
    assert curve.yData == pytest.approx(X[0])

    def images():
        return [item.image.ravel() for item in view.map.plot.drawn if isinstance(item, pg.ImageItem)]

    def means(X, axis):
        low, high = view.band.getRegion()
        return pytest.approx(X[:, (axis >= low) & (axis <= high)].mean(axis=1), rel=1e-3)

    assert images()[0] == means(X, curve.xData)
    view.band.setRegion((0, 1))
    assert not images()
    view.band.setRegion((1590, 1620))
    assert images()[0] == means(X, curve.xData)
    view.prepare.setChecked(False)
    view.show_settings({})
    assert images()[0] == means(np.array([sample.content.values for sample in samples]), AXIS)


def test_an_axis_in_nm_asks_for_the_laser(show_view, labelled, qtbot):
    sample = labelled.samples[0]
    sample = replace(sample, content=replace(sample.content, unit="nm", shifts=None))
    view = show_view(VIEWS.data)
    view.show_samples(replace(labelled, samples=(sample,)), [sample])
    with qtbot.waitSignal(view.read_options_changed) as changed:
        qtbot.keyClicks(view.laser, "632,8\r")
    assert changed.args[0].laser == 632.8


def test_a_rule_is_drawn_and_can_be_edited(show_view, rules_run, qtbot):
    view = show_view(VIEWS.run)
    view.show_run(rules_run, None)
    panel, rule = view.rules, rules_run.model.predictor.rules[0]
    assert regions(panel.plot) == [(term.low, term.high) for term in rule.terms]
    assert {term.label() for term in rule.terms} <= set(texts(panel.tree))
    panel.formula.setPlainText("I(856) -")
    qtbot.mouseClick(panel.rescore, LEFT)
    assert "ends too soon" in panel.problem.text()
    panel.formula.setPlainText("I(856) - I(900) >= 75")
    with qtbot.waitSignal(view.run_edited) as edited:
        qtbot.keyClick(panel.formula, Qt.Key.Key_Return)
    assert edited.args[0].model.predictor.rules[0].formula() == "I(856) - I(900) >= 75"


def test_a_scan_shows_its_fit_and_residual(show_view, rules_run, simulated, judge, spectra):
    judged, view = classify(rules_run.model, simulated / "new"), show_view(VIEWS.verdict)
    view.show_verdict(judged.verdicts[0], judged.samples[0], rules_run.model)
    measured, fit = (curve.yData for curve in curves(view.plot)[:2])
    assert measured - fit == pytest.approx(curves(view.residual)[0].yData)
    assert view.amounts.model().rowCount() == 5
    flat = np.ones(len(AXIS))
    view.show_verdict(judge(rules_run.model, flat)[0], spectra(flat).samples[0], rules_run.model)
    assert len(curves(view.plot)) == 1 and not view.amounts.isVisible()


def test_a_classifiers_bands_are_drawn_on_the_spectrum(show_view, labelled):
    run = train(labelled, method="ga", jobs=1, outer_folds=2)
    view, verdict_view = show_view(VIEWS.run), show_view(VIEWS.verdict)
    for dataset in (None, labelled):
        view.show_run(run, dataset)
        assert any(low <= AXIS[run.selected[0]] <= high for low, high in regions(view.plot))
    view.shown.setCurrentIndex(1)
    assert len(curves(view.plot)) == 4
    verdict_view.show_verdict(verdicts_of(run.model, labelled)[0], labelled.samples[0], run.model)
    assert regions(verdict_view.plot)
