import pytest
from PySide6.QtCore import Qt

from swarmscope.app.pages.result_tabs import ProbabilitiesTab


def enter(user, percent):
    field = user.bench.classify_page.prevalence.percent
    user.click(field)
    field.selectAll()
    user.qtbot.keyClicks(field, percent)
    user.qtbot.keyClick(field, Qt.Key.Key_Enter)
    user.settle()


def answers(user):
    judged = [each for each in user.bench.classifying.shown.record.verdicts if each.verdict]
    odds = [each.probabilities["ill"] / each.probabilities["healthy"] for each in judged]
    return [each.verdict for each in judged], odds


@pytest.fixture
def classified(user, make_table):
    user.drop(make_table(labels=("healthy", "ill")))
    user.use()
    user.click("Train")
    user.click("Classify new files")
    user.drop(make_table("new.csv", ("healthy", "ill"), rows=8, seed=1))
    return user


def test_a_prevalence_changes_probabilities_and_no_verdict(classified):
    user = classified
    verdicts, odds = answers(user)
    assert user.bench.classify_page.prevalence.percent.value() == 50
    enter(user, "3")
    assert answers(user) == (verdicts, pytest.approx([each * 3 / 97 for each in odds]))
    assert user.bench.classifying.evaluation.record.model.target.prevalence == 0.03
    user.command("classify_options")
    user.click(user.dialog.ok)
    assert user.bench.classifying.prevalence == 0.03
    user.click("As in training")
    assert answers(user) == (verdicts, pytest.approx(odds))


def test_a_prevalence_does_not_pass_to_the_next_model(classified, make_table):
    user = classified
    enter(user, "3")
    user.command("column")
    user.answer("site")
    user.train()
    user.go("classify")
    assert user.bench.classifying.prevalence is None and not user.bench.classify_page.prevalence.isVisible()
    user.drop(make_table("more.csv", seed=2))
    assert user.bench.classifying.shown.record.classes == ("x", "y")


def test_the_training_setting_goes_with_the_class_that_it_was_for(user, make_table):
    user.drop(make_table(labels=("healthy", "ill")))
    user.use(prevalence=0.03)
    user.click("Train")
    run, charts = user.session.shown_run, user.bench.results_page.open_tab(ProbabilitiesTab).charts
    user.settle()
    answered = run.held_out.predicted >= 0
    stated = run.model.target.reliability(run.held_out.truth[answered], run.held_out.outputs[answered])[0]
    assert charts.calibration.box.addedItems[-1].getData()[0] == pytest.approx(100 * stated)
    user.command("column")
    user.answer("site")
    assert "prevalence" not in user.session.request.settings
