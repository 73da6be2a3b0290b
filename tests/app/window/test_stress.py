"""Random sequences of load, train, cancel, remove and close. SWARMSCOPE_STRESS sets how many."""

import os
import random
from pathlib import Path

import pytest

from swarmscope import engine
from swarmscope.app.pages.result_tabs import TABS
from swarmscope.engine.workflow.provenance import labelling

SEQUENCES = int(os.environ.get("SWARMSCOPE_STRESS", "3"))
STEPS = 16


def check_nothing_is_stale(user):
    session, bench = user.session, user.bench
    sources = tuple(map(str, session.contents.sources))
    assert all(entry.record.provenance.sources == sources for entry in session.runs)
    assert session.shown is None or session.shown in session.entries
    assert session.dataset is None or session.dataset.sources == session.contents.sources
    assert bench.classifying.model is None or session.runs


def check_the_pages_agree(user):
    session, bench = user.session, user.bench
    user.go("data")
    assert bench.data_page.samples.listed == list(session.dataset.samples if session.dataset else ())
    user.go("train")
    assert not bench.train_page.rows
    user.go("results")
    assert bench.results_page.headline.isVisible() == bool(session.shown)
    if session.shown:
        assert session.shown_run.headline.startswith(bench.results_page.headline.text())
    for entry in session.runs if session.dataset else ():
        assert bool(entry.outdated) == (entry.record.provenance.labelling != labelling(session.dataset))


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_a_random_sequence(user, make_table, recordings, seed):
    rng, bench, window = random.Random(seed), user.bench, user.window
    sources = [make_table("one.csv"), make_table("two.csv", ("p", "q", "r"), 30), recordings]

    def press(name):
        return lambda: window.commands[name].trigger()

    def load():
        source = rng.choice(sources)
        bench.sources.open([source], engine.ReadOptions(rate=128 if source is recordings else None))

    def reopen():
        if recent := window.preferences.recent():
            bench.opening.open([Path(rng.choice(recent).path)])

    def train():
        if window.commands["train"].isEnabled():
            quick = (("svm", {}), ("random", {"budget": 20}), ("bgsa", {"iterations": 2}))
            method, settings = rng.choice((*quick, ("svm", {"permutations": 9999})))
            user.use(method, outer_folds=2, **settings)
            press("train")()

    def cancel():
        if queue := bench.training.queue:
            bench.runner.cancel(rng.choice(queue))

    def remove():
        window.go("data")
        user.qtbot.wait(1)
        press("remove")()

    def look():
        window.go(rng.choice(list(window.pages)))
        if run := user.session.shown_run:
            bench.results_page.open_tab(rng.choice([tab for tab in TABS if tab.suits(run)]))

    def classify():
        bench.classifying.classify(user.session.contents.sources)
        window.go("classify")

    def delete():
        if user.session.runs:
            user.session.discard(rng.choice(user.session.runs))

    weights = {load: 2, reopen: 1, train: 7, cancel: 2, remove: 2, look: 3, classify: 1, delete: 1}
    weights |= {press("undo"): 1, press("close_project"): 0.5, press("cancel"): 1}
    load()
    user.settle()
    for step in rng.choices(list(weights), list(weights.values()), k=STEPS):
        step()
        user.qtbot.wait(rng.choice((0, 1, 10, 40, 120)))
        check_nothing_is_stale(user)

    if rng.random() < 0.6:
        bench.session.once_saved(bench.training.cancel_all)
        user.settle()
        check_the_pages_agree(user)
    path, runs = user.session.contents.path, len(user.session.runs)
    settled = bench.runner.idle
    user.leave()
    if path:
        with engine.Project(path) as project:
            assert not settled or len(project.records(engine.Run)) == runs
