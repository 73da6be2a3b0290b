"""Labelled files that are dropped on Classify also score the model."""

import pytest

from swarmscope import engine
from swarmscope.app.pages.result_tabs import TABS, ChecksTab, SummaryTab


@pytest.fixture
def cohort(make_table):
    """Of its nine rows, the last cannot be judged."""
    path = make_table("cohort.csv", rows=8, seed=1)
    path.write_text(path.read_text() + "odd,b,x,1e6,1e6,-1e6,1e6\n")
    return path


@pytest.fixture
def trained(user, table):
    user.drop(table)
    user.train()
    user.click("Classify new files")
    return user


def test_a_cohort_is_scored_beside_the_models_own_figure(trained, cohort, cells, tmp_path):
    user, own = trained, trained.session.shown_run
    user.drop(cohort)
    table, verdicts = cells(user.bench.classify_page.grid), user.bench.classifying.shown.record.verdicts
    assert table["Truth"] == [*"abababab", "b"]
    assert float(table["P(b)"][0].strip("<>%")) == pytest.approx(100 * verdicts[0].probabilities["b"], abs=1)
    user.click("See the results")
    assert user.session.shown_run.figures.accuracy == engine.evaluate(own.model, cohort).figures.accuracy
    assert user.tiles()["Accuracy"] == f"{8 / 9:.1%}"
    summary = user.bench.results_page.open_tab(SummaryTab).summary
    assert cells(summary.figures)["Its own validation"][0] == str(own.figures.accuracy)
    assert cells(summary.confusion) == {"a": ["4", "0"], "b": ["0", "4"], "cannot judge": ["0", "1"]}
    user.will_pick(tmp_path / "report.html")
    user.click("Report")
    assert "8 of 9" in (tmp_path / "report.html").read_text(encoding="utf-8")

    user.click_cell(summary.confusion, 1, 2)
    assert user.window.current == "classify" and cells(user.bench.classify_page.grid)["Sample"] == ["odd"]
    user.click("Show all")
    assert len(user.bench.classify_page.grid.verdicts) == 9


def test_an_evaluation_is_kept_but_is_no_model_and_never_out_of_date(trained, new_user, cohort):
    for _ in range(2):
        trained.drop(cohort)
    path = trained.session.contents.path
    trained.session.edit("Remove", ["table-0"], removed=True)
    trained.settle()
    trained.leave()
    user = new_user()
    user.drop(path)
    (run,), (evaluation,) = user.session.runs, user.session.evaluations
    assert run.outdated and not evaluation.outdated
    user.go("classify")
    assert user.bench.classify_page.model.count() == 1
    user.click("See the results")
    page = user.bench.results_page
    assert page.chooser.currentText().startswith("Evaluation on cohort.csv") and page.subject.isVisible()
    assert not any(user.window.commands[name].isEnabled() for name in ("repeat", "save_model"))
    assert not page.tabs.isTabVisible(TABS.index(ChecksTab))
    for tab in (tab for tab in TABS if tab.suits(evaluation.record)):
        user.click_tab(page.tabs, tab.title)


def test_training_samples_are_said_and_not_counted(trained, table, cohort):
    trained.drop(table)
    assert not trained.session.evaluations and not trained.messages
    assert "trained on" in trained.bench.classifying.not_scored
    trained.drop(table, cohort)
    run = trained.session.evaluations[0].record
    assert sum(run.figures.counts) == 9 and not trained.bench.classifying.not_scored
    assert "24" in trained.bench.classify_page.score.text.text()


def test_unlabelled_files_and_a_watch_are_not_scored(trained, cohort, tmp_path):
    (tmp_path / "bare.csv").write_text("sample,f1,f2,f3,f4\nn1,0,0.2,0.1,0\nn2,3,3.1,2.8,3\n")
    trained.drop(tmp_path / "bare.csv")
    state = trained.bench.classifying
    assert state.not_scored and not trained.messages
    (inbox := tmp_path / "inbox").mkdir()
    cohort.replace(inbox / cohort.name)
    state.watch(inbox, quiet_seconds=0)
    trained.until(lambda: len(state.shown.record.verdicts) == 11)
    trained.click("Stop watching")
    assert not trained.session.evaluations
