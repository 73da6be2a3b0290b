"""Each kind's views on a quantity, an evaluation, a mixture without rules, and features that a step makes."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtWidgets import QLabel

from swarmscope.engine import ReadOptions, classify, compare, load, simulate, train
from swarmscope.engine.eeg.alpha import alpha_report
from swarmscope.engine.raman.simulator import AXIS, measure, random_mixtures
from swarmscope.engine.targets.display import Legend
from swarmscope.engine.targets.regression import Quantity
from swarmscope.engine.workflow.evaluating import evaluate
from swarmscope.widgets.kind_view import views_for
from swarmscope.widgets.legends import data_legend, legend_colour
from swarmscope.widgets.plots import Plot
from swarmscope.widgets.replay.history import histories_of

QUICK = {"jobs": 1, "outer_folds": 2}
RAMAN = views_for("raman")


def items(plot, item_type):
    return [item for item in plot.drawn if isinstance(item, item_type)]


def labelled(dataset, labels):
    samples = tuple(replace(each, label=label) for each, label in zip(dataset.samples, labels, strict=True))
    return replace(dataset, samples=samples)


def halves(dataset):
    return [replace(dataset, samples=dataset.samples[first::2]) for first in (0, 1)]


def words(view):
    return " ".join(each.text() for each in view.findChildren(QLabel) if each.isVisible())


@pytest.fixture(scope="module")
def amounts(spectra):
    rng = np.random.default_rng(0)
    mixtures = random_mixtures(40, rng)
    mixtures[:, 2] = np.linspace(0.05, 0.83, 40)
    return spectra(measure(mixtures, 1, rng), [f"{amount:.2f} M" for amount in mixtures[:, 2]])


@pytest.fixture(scope="module")
def of_kind(amounts, phantom, patients, tmp_path_factory):
    genes = load(simulate("genes", tmp_path_factory.mktemp("genes") / "g", samples=30, genes=40))
    return {"raman": amounts, "vna": phantom, "eeg": patients, "table": genes}


def test_a_quantity_is_cut_into_five_named_ranges():
    labels = [f"{value} mM" for value in range(100, 110)] + ["<LOD", None]
    legend = Legend.of_quantity(Quantity(column="urea", unit="mM"), labels)
    assert legend.names == [f"{low} to {low + 1} mM" for low in range(100, 110, 2)]
    assert (legend.title, legend.limits) == ("urea (mM)", (100, 109))
    assert legend.name_of["105 mM"] == "104 to 105 mM" and "<LOD" not in legend.name_of


def test_spectra_are_coloured_by_value_unless_the_labels_are_set_to_be_classes(show_view, amounts):
    view, legend = show_view(RAMAN.data), data_legend(amounts)
    view.show_samples(amounts, amounts.samples[::13])
    drawn = [curve.opts["pen"].color() for curve in items(view.plot, pg.PlotCurveItem)[:4]]
    assert drawn == [legend_colour(legend, sample.label) for sample in amounts.samples[::13]]
    assert drawn[0].lightnessF() < drawn[-1].lightnessF()
    assert view.colour_bar.item.levels() == (0.05, 0.83)
    view.mode.setCurrentIndex(2)
    assert view.caption.text() == "40 spectra in 5 ranges of Value (M)"
    lowest = np.mean([sample.content.values for sample in amounts.samples[:8]], axis=0)
    assert items(view.plot, pg.PlotCurveItem)[1].yData == pytest.approx(lowest, rel=1e-5)
    view.mode.setCurrentIndex(0)
    view.show_settings({"predict": "classes"})
    assert view.colour_bar.item is None


def test_a_table_is_sorted_by_the_quantity(show_view, of_kind):
    dataset = labelled(of_kind["table"], [f"{30.5 - at}" for at in range(30)])
    view = show_view(views_for("table").data)
    view.show_samples(dataset, dataset.samples[:1])
    assert view.heat_map.shown.samples == [sample.name for sample in dataset.samples[::-1]]
    assert view.colour_bar.item.levels() == (1.5, 30.5)


def test_a_quantitys_bands_verdict_and_search_are_drawn(show_view, amounts):
    run = train(amounts, method="ga", budget=40, **QUICK)
    view, sample = show_view(RAMAN.run), amounts.samples[0]
    view.show_run(run, amounts)
    assert items(view.importance, pg.PlotCurveItem)[0].yData == pytest.approx(100 * run.importance)
    assert np.mean(items(view.plot, pg.LinearRegionItem)[0].getRegion()) == pytest.approx(
        AXIS[run.selected[0]]
    )

    view = show_view(RAMAN.verdict)
    view.show_verdict(run.model.predict([sample]).verdicts[0], sample, run.model)
    rows = np.concatenate([run.model.extractor.extract(each) for each in amounts.samples])
    assert items(view.residual, pg.PlotCurveItem)[0].yData == pytest.approx(rows[0] - np.median(rows, axis=0))
    assert histories_of(run)[0].tracks[0].best[-1] == pytest.approx(run.search_score)


@pytest.mark.parametrize("steps", [None, "pca"])
@pytest.mark.parametrize("target", ["classes", "quantity"])
@pytest.mark.parametrize("kind", ["raman", "vna", "eeg", "table"])
def test_no_view_has_an_empty_plot(show_view, of_kind, kind, target, steps):
    """The two classes have names that make neither the positive one."""
    places = range(len(of_kind[kind].samples))
    dataset = labelled(
        of_kind[kind], ["xy"[at // 2 % 2] if target == "classes" else f"{at}.5" for at in places]
    )
    own, other = halves(replace(dataset, options=ReadOptions()))
    run = train(own, method="svm" if target == "classes" else "ridge", steps=steps, **QUICK)
    assert run.positive is None and (run.model.derived_features is None) == (steps is None)
    views, sample = views_for(kind), other.samples[0]
    run_view, verdict_view = show_view(views.run), show_view(views.verdict)

    def check(view):
        assert all(plot.drawn for plot in view.findChildren(Plot) if plot.isVisible())
        assert len(words(view)) > 30 and not view.grab().isNull()

    for shown, files in ((run, own), (run, None), (evaluate(run.model, other, jobs=1), own)):
        run_view.show_run(shown, files)
        check(run_view)
        if steps and shown.selected and kind != "table":
            assert "no place on the signal" in words(run_view)
    assert "folds" not in words(run_view) and "same samples" not in words(run_view)
    verdict_view.show_verdict(run.model.predict([sample]).verdicts[0], sample, run.model)
    check(verdict_view)


def test_unmixing_has_no_rule_to_draw(show_view, simulated):
    dataset = load(simulated)
    run, view = train(dataset, method="unmixing", jobs=1), show_view(RAMAN.run)
    view.show_run(run, dataset)
    panel = view.rules
    assert items(panel.plot, pg.PlotCurveItem)[1].yData == pytest.approx(
        run.model.predictor.prepared_references[0]
    )
    assert not any(part.isVisible() for part in (panel.formula, panel.tree, panel.rescore, panel.counts))
    judged, view = classify(run.model, simulated / "new"), show_view(RAMAN.verdict)
    view.show_verdict(judged.verdicts[0], judged.samples[0], run.model)
    view.amounts.selectRow(0)
    assert len(items(view.plot, pg.PlotCurveItem)) == 3 and "rule" not in words(view)


def test_refused_mixtures_are_counted_beside_the_decisions(show_view, rules_run):
    truth, outputs = np.tile([0.5, 0.5, 0, 0, 0], (3, 1)), np.tile([1.0, 1, 0, 0, 0] * 2, (3, 1))
    outputs[0] = np.nan
    metrics = rules_run.model.target.score(truth, outputs, np.arange(3))
    evaluation = rules_run.evaluation.replace(design="outside", metrics=metrics)
    view = show_view(RAMAN.run)
    view.show_run(rules_run.replace(evaluation=evaluation, details=None), None)
    model = view.rules.counts.model()
    assert [model.index(0, at).data() for at in range(model.columnCount())] == ["Measured", *"20001"]
    assert view.rules.formula.isReadOnly() and not view.rules.rescore.isVisible()


def test_the_alpha_panel_follows_the_training_settings(show_view, patients):
    view = show_view(views_for("eeg").data)
    view.show_settings({"start": 5.0})
    view.show_samples(patients, patients.samples[:1])
    view.alpha_button.click()
    assert view.alpha.source.currentText() == "From the settings"
    view.show_settings({})
    assert view.alpha.source.currentText() == "From the annotations"


def test_an_alpha_verdict_is_drawn_with_its_models_own_margin(show_view, patients, kohonen_run, monkeypatch):
    model, sample = kohonen_run.model, patients.samples[0]
    model = model.replace(extractor=model.extractor.replace(peak_margin=50.0))
    view, shown = show_view(views_for("eeg").verdict), []
    monkeypatch.setattr(view.alpha, "show_report", lambda report, _: shown.append(report.table()))
    view.show_verdict(model.predict([sample]).verdicts[0], sample, model)
    assert shown == [alpha_report(sample, model.extractor.settings, 50.0).table()]
    assert shown != [alpha_report(sample, model.extractor.settings).table()]


def test_a_race_for_a_quantity_ends_with_each_error(amounts):
    comparison = compare(amounts, ["ga", "random"], repeats=1, budget=30, **QUICK)
    errors = [comparison.target.error_text(each.mean("rmse")) for each in comparison.contenders]
    assert [track.outcome for track in histories_of(comparison)[0].tracks] == [
        f"RMSE {each} held out" for each in errors
    ]
