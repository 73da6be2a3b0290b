import threading

from swarmscope import engine
from swarmscope.app.jobs import JobRunner, Lane


def queue_up(user, count):
    for _ in range(count):
        user.command("train", settle=False)
    user.until(lambda: len(user.bench.train_page.rows) == count and user.bench.training.queue[0].fraction)
    return list(user.bench.train_page.rows.values())


def test_cancelling_one_run_lets_the_next_start(user, table):
    user.drop(table)
    user.use_endless_method()
    running, waiting = queue_up(user, 2)
    assert waiting.status.text() == "Waiting"
    user.use("svm")
    user.command("train", settle=False)
    user.click(waiting.cancel, settle=False)
    user.click(running.cancel)
    (entry,) = user.session.runs
    assert entry.record.provenance.request.settings == {}
    assert user.window.current == "results"


def test_the_data_can_be_browsed_and_edited_during_a_run(user, table):
    user.drop(table)
    user.use_endless_method()
    queue_up(user, 1)
    user.go("data", settle=False)
    user.command("remove", settle=False)
    user.until(lambda: len(user.bench.data_page.samples.listed) == 23)
    user.click(user.window.header.cancel)
    assert not user.session.runs and not user.messages


def test_closing_mid_run_stops_the_threads_and_frees_the_project(user, table):
    user.drop(table)
    user.use_endless_method()
    queue_up(user, 2)
    path = user.session.contents.path
    user.session.edit("Label", ["table-0"], label="last words")
    user.leave()
    with engine.Project(path) as project:
        assert engine.load_project_data(project).samples[0].label == "last words"
        assert not project.records(engine.Run)


def test_a_run_on_a_closed_project_never_shows(user, table, make_table):
    user.drop(table)
    user.use_endless_method()
    queue_up(user, 1)
    user.go("start", settle=False)
    user.drop(make_table("other.csv"))
    assert user.session.contents.name == "other.csv"
    assert not user.session.entries and user.session.request == engine.Request()


def test_a_kinds_own_method_has_a_button(user, recordings):
    user.drop(recordings)
    user.answer("128")
    user.go("train")
    user.click("Kohonen maps of the alpha rhythm", settle=False)
    assert [job.title for job in user.bench.training.queue] == ["Kohonen maps of the alpha rhythm"]
    assert user.session.request.method == "auto"


def test_the_last_search_stays_on_the_train_page(user, table):
    user.drop(table)
    user.bench.training.train(engine.Request(method="bgsa", settings={"iterations": 2}))
    user.settle()
    user.go("train")
    assert user.bench.train_page.search.isVisible()


def test_a_failed_run_says_why(user, make_table):
    user.drop(make_table(labels=("only",)))
    user.click("Train")
    assert "at least two classes" in user.messages


def test_newer_work_drops_the_result_of_older(qtbot, no_leaked_threads):
    runner, release, results = JobRunner(), threading.Event(), []
    old = runner.submit(Lane.VIEWS, lambda _: release.wait(), results.append, key="page")
    qtbot.waitUntil(lambda: old.started is not None)
    runner.submit(Lane.VIEWS, lambda _: "new", results.append, key="page")
    qtbot.waitUntil(lambda: bool(results))
    release.set()
    qtbot.waitUntil(lambda: runner.idle)
    runner.shut_down()
    assert results == ["new"]
