import pytest

from swarmscope import engine
from swarmscope.app.faults import log_path
from swarmscope.app.session import training


def test_an_unnamed_project_reopens_from_the_start_page(new_user, table):
    first = new_user()
    first.drop(table)
    first.command("remove")
    headline = first.train(outer_folds=3).headline
    first.go("classify")
    first.drop(table)
    first.command("theme_dark")
    first.leave()

    second = new_user()
    recent = second.window.start_page.recent
    assert recent.item(0).text().startswith("table.csv") and second.window.commands["theme_dark"].isChecked()
    second.click_cell(recent, 0)
    assert len(second.session.dataset.samples) == 23
    assert second.session.request.settings == {"outer_folds": 3}
    assert second.session.shown_run.headline == headline and second.session.shown.outdated is None
    second.go("classify")
    assert second.bench.classify_page.verdict.text() == "a"


def test_a_moved_source_is_relinked(user, make_table, tmp_path):
    table = make_table("old/table.csv")
    user.drop(table)
    user.train()
    user.will_pick(tmp_path / "study")
    user.command("save_as")
    user.command("close_project")
    assert [each.name for each in user.window.preferences.recent()] == ["study"]
    table.parent.rename(tmp_path / "moved")

    user.drop(tmp_path / "study.swarm")
    assert user.session.dataset is None and user.session.shown_run
    user.will_pick(tmp_path / "moved" / "table.csv")
    user.click("Locate")
    assert len(user.session.dataset.samples) == 24 and user.session.shown.outdated is None


def test_a_changed_source_is_noticed_and_marks_the_run(user, table, make_table):
    user.drop(table)
    user.train()
    make_table(rows=26)
    user.window.activated.emit()
    user.settle()
    assert "table.csv changed" in user.bench.results_page.notice.text.text()
    user.go("data")
    user.click("Read again")
    assert len(user.session.dataset.samples) == 26 and "table.csv" in user.messages


def test_a_busy_project_is_refused(new_user, table):
    first, second = new_user(), new_user()
    first.drop(table)
    second.drop(first.session.contents.path)
    assert "open in another window" in second.messages and second.session.contents.path is None


def test_a_run_that_cannot_be_saved_stays_until_it_is_saved_elsewhere(user, table, tmp_path):
    user.drop(table)
    database = user.session.store.project._database
    ((pages,),) = database.query("PRAGMA page_count")
    database.query(f"PRAGMA max_page_count = {pages}")
    run = user.train()
    assert "the disk is full" in user.messages and user.session.shown.unsaved
    assert user.bench.results_page.headline.text() in run.headline

    assert not user.window.close()
    user.will_pick(tmp_path / "rescued.swarm")
    user.click(user.dialog.ok)
    assert not user.session.shown.unsaved
    with engine.Project(tmp_path / "rescued.swarm", read_only=True) as project:
        assert [each.headline for each in project.records(engine.Run).values()] == [run.headline]


def test_a_read_only_project_refuses_an_edit_and_keeps_its_state(user, table):
    user.drop(table)
    user.session.store.project._database.query("PRAGMA query_only = ON")
    user.command("remove")
    assert "read-only" in user.messages
    assert len(user.bench.data_page.samples.listed) == 24 and not user.session.contents.undo


@pytest.mark.parametrize("command", ["export_features", "export_numbers"])
def test_no_export_overwrites_a_source(user, table, command):
    before = table.read_bytes()
    user.drop(table)
    user.will_pick(table)
    user.command(command)
    assert table.read_bytes() == before and "left as it is" in user.messages


def test_a_deleted_result_is_gone_from_the_project(user, table):
    user.drop(table)
    first = user.train()
    user.train(outer_folds=2)
    user.command("delete_result")
    user.click(user.dialog.ok)
    assert user.session.shown_run is first and user.bench.classifying.model is first.model
    assert len(user.session.store.project.records(engine.Run)) == 1


def test_a_bug_is_logged_without_its_text_and_the_work_survives(user, table, bugs, monkeypatch):
    user.drop(table)
    header = " ".join(("Jane", "Doe"))

    def fail(*_, **__):
        raise KeyError(header)

    with monkeypatch.context() as patch:
        patch.setattr(training, "train", fail)
        user.train()
    log = log_path().read_text(encoding="utf-8")
    assert "KeyError" in log and "in fail" in log and str(log_path()) in user.messages
    assert header not in log + user.messages
    bugs.clear()
    assert user.train().figures
