import numpy as np
import pytest

from swarmscope import engine
from swarmscope.app.pages import result_tabs
from swarmscope.app.pages.result_tabs import AllRunsTab, ChecksTab, MethodsTab, SummaryTab
from swarmscope.engine.raman.simulator import AXIS, measure, random_mixtures


@pytest.fixture
def write_doses(tmp_path):
    def write(name="doses.csv", doses=None, seed=0, odd=None):
        doses, rng = np.linspace(1, 20.5, 40) if doses is None else doses, np.random.default_rng(seed)
        X = np.outer(doses, [1, -2, 0.5, 1]) + rng.normal(0, 0.5, (len(doses), 4))
        if odd is not None:
            X[odd] = 300, 300, -300, 300
        rows = [
            f"{name[0]}{at},{dose:g} mM," + ",".join(map("{:.3f}".format, values))
            for at, (dose, values) in enumerate(zip(doses, X, strict=True))
        ]
        (tmp_path / name).write_text("\n".join(["sample,label,f1,f2,f3,f4", *rows]) + "\n")
        return tmp_path / name

    return write


def offered(chooser):
    return {chooser.itemText(at) for at in range(chooser.count())}


def test_a_continuous_label_is_predicted_unasked(user, write_doses):
    user.drop(path := write_doses())
    page = user.bench.data_page
    user.click_tab(page.tabs, "Values")
    assert not page.positive.isVisible() and not page.labels.classes.isVisible()
    assert page.labels.distribution.plot.drawn[0].opts["height"].sum() == 40
    assert "1 to 20.5 mM" in page.labels.distribution.text.text()
    user.go("train")
    assert "1 to 20.5 mM" in user.bench.train_page.task.text()
    user.click("Train")
    figures = engine.train(engine.load(path)).figures
    rmse, r2, bias, coverage = user.tiles().values()
    assert float(rmse.removesuffix(" mM")) == pytest.approx(figures.rmse, rel=0.01)
    assert float(bias.removesuffix(" mM")) == pytest.approx(figures.bias, abs=0.01)
    assert (r2, coverage) == (f"{figures.r2:.3f}", f"{figures.coverage:.0%}")
    results = user.bench.results_page
    for tab in (tab for tab in result_tabs.TABS if tab.suits(user.session.shown_run)):
        user.click_tab(results.tabs, tab.title)


def test_one_click_leads_back_to_classes_and_no_setting_goes_stale(user, write_doses):
    user.drop(write_doses(doses=np.tile([0.5, 3, 6, 10, 15], 8)))
    user.go("train")
    user.click("Advanced")
    advanced = user.bench.train_page.advanced
    assert "Ridge regression" in offered(advanced.method) and "Untuned SVM" not in offered(advanced.method)
    assert not {"miss_cost", "predict"} & {key for form in advanced.forms for key in form.fields}
    user.choose(advanced.method, "Ridge regression")
    user.go("data")
    user.click("Treat as classes")
    user.go("train")
    assert "Ridge regression" not in offered(advanced.method)
    user.choose(advanced.method, "Untuned SVM")
    user.qtbot.keyClicks(advanced.forms[-1].fields["outer_folds"], "3")
    user.click("Train")
    assert len(user.session.shown_run.classes) == 5

    user.go("data")
    user.choose(user.bench.data_page.positive.chooser, "3 mM")
    user.use("svm", **user.session.request.settings, miss_cost=2)
    user.click_tab(user.bench.data_page.tabs, "Classes")
    user.click("Treat as a number")
    user.click("Train")
    run = user.session.shown_run
    assert run.model.target.unit == "mM" and run.held_out.folds.max() == 2


def test_a_feature_is_found_among_thousands(user, tmp_path):
    X = np.random.default_rng(0).normal(size=(30, 3000))
    header = ",".join(["label", *(f"g{at}" for at in range(3000))])
    np.savetxt(
        tmp_path / "t.csv", np.column_stack([np.arange(30) % 2, X]), "%.3f", ",", header=header, comments=""
    )
    user.drop(tmp_path / "t.csv")
    user.use("svm")
    user.click_tab(user.bench.data_page.tabs, "Classes")
    user.click("Choose")
    assert user.dialog.grid.model().rowCount() > 3000
    user.answer("g271")
    assert user.session.dataset.options.target == "g271"
    user.click("Train")
    run = user.session.shown_run
    assert run.held_out.truth == pytest.approx(X[:, 271], abs=1e-3) and "g271" not in run.features.names

    user.command("column")
    user.answer("Automatic")
    assert user.session.target == "classes" and len(user.session.contents.labels) == 2


def test_a_run_is_repeated_on_its_own_column(user, table):
    user.drop(table)
    user.command("column")
    user.answer("f1")
    first = user.train("ridge")
    user.command("column")
    user.answer("label")
    user.go("results")
    user.click("Train again")
    assert user.session.shown_run is not first and user.session.shown_run.figures.rmse == first.figures.rmse


def test_a_point_opens_its_sample_and_a_refusal_is_marked(user, write_doses):
    user.drop(write_doses(odd=7))
    held = user.train("pls").held_out
    plot = user.bench.results_page.open_tab(SummaryTab).summary.predictions.fit
    user.settle()
    assert list(held.reasons) == ["d7"] and plot.drawn[1].getData()[0].tolist() == [held.truth[7]]
    user.click_point(plot, held.truth[7], held.predicted[7])
    assert user.window.current == "data"
    assert [each.name for each in user.bench.data_page.samples.listed] == ["d7"]


def ask_both_checks(user):
    checks = user.bench.results_page.open_tab(ChecksTab).checks
    user.settle()
    checks.shuffles.setValue(2)
    user.click(checks.ask_learning)
    user.click(checks.ask_luck)
    assert checks.luck.drawn[0].opts["height"].sum() == 2
    return checks, user.session.shown_run


def compare(user, *names):
    user.command("compare")
    offered_names = set(user.dialog.boxes)
    for name, box in user.dialog.boxes.items():
        box.setChecked(name in names)
    user.dialog.repeats.setValue(1)
    user.click(user.dialog.ok)
    return offered_names, user.bench.results_page.findChild(MethodsTab).scores.drawn[1].getData()[1][0]


def test_checks_comparison_and_runs_of_a_quantity(user, write_doses, cells):
    user.drop(write_doses())
    user.train("ridge")
    checks, run = ask_both_checks(user)
    assert checks.learning.drawn[0].yData == pytest.approx(run.evaluation.learning_curve.tuned)
    assert checks.luck.drawn[1].xData[0] == pytest.approx(run.figures.r2)
    table = cells(user.bench.results_page.open_tab(AllRunsTab).grid)
    assert table["R²"] == [f"{run.figures.r2:.3f}"] and table["Plain PLS"][0].endswith("mM")
    names, first = compare(user, "pls", "ridge")
    assert "svm" not in names and first == user.session.shown.record.contenders[0].mean("rmse")


def test_checks_comparison_and_runs_of_mixtures(user, tmp_path, cells):
    user.drop(engine.simulate("raman", tmp_path / "raman", mixtures=1))
    rng, components = np.random.default_rng(0), list(user.session.contents.labels)
    amounts, path = random_mixtures(12, rng), tmp_path / "mixtures.csv"
    header = ",".join([*components, *map(str, AXIS)])
    np.savetxt(path, np.hstack([amounts, measure(amounts, 1, rng)]), "%.4f", ",", header=header, comments="")
    user.train("unmixing", mixtures=str(path))
    assert user.tiles()["Accuracy"] == f"{user.session.shown_run.figures.figure:.1%}"
    checks, run = ask_both_checks(user)
    assert checks.luck.drawn[1].xData[0] == pytest.approx(100 * run.figures.merit)
    table = cells(user.bench.results_page.open_tab(AllRunsTab).grid)
    assert table["Balanced"] == [f"{run.figures.merit:.1%}"]
    user.use("rules", mixtures=str(path), population=40, generations=2)
    _, first = compare(user, "rules", "unmixing")
    assert first == pytest.approx(100 * user.session.shown.record.contenders[0].mean("balanced_accuracy"))


def test_a_value_is_shown_with_its_interval_on_the_calibrated_range(user, write_doses, cells):
    user.drop(write_doses())
    user.train("pls")
    user.click("Classify new files")
    user.drop(write_doses("later.csv", [5, 12, 22], seed=1))
    page = user.bench.classify_page
    verdicts = user.bench.classifying.shown.record.verdicts
    assert [each.outside_range for each in verdicts] == [False, False, True]
    assert cells(page.grid)["Reference"] == ["5", "12", "22"]
    assert page.scale.isVisible() and not page.warnings.isVisible()
    user.click_cell(page.grid, 2)
    calibrated, interval, value, _ = page.scale.drawn
    assert (calibrated.opts["x0"], calibrated.opts["x1"]) == ([1], [20.5])
    assert tuple(interval.xData) == verdicts[2].interval and value.getData()[0][0] == verdicts[2].value
    assert page.warnings.isVisible()
    user.click("See the results")
    assert user.session.shown_run.figures.count == 3 and len(user.tiles()) == 4
