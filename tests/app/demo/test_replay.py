import numpy as np
import pytest
from PySide6.QtCore import Qt

from swarmscope.engine import compare, load, simulate, train
from swarmscope.engine.base.monitor import Step
from swarmscope.widgets.replay.history import Track, histories_of, live_histories
from swarmscope.widgets.replay.live import LiveSearch
from swarmscope.widgets.replay.player import Replay
from swarmscope.widgets.replay.swarms import lives_of

Key = Qt.Key
QUICK = {"outer_folds": 2, "jobs": 1}


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    return load(
        [simulate("genes", tmp_path_factory.mktemp("genes"), samples=30, genes=40, planted=4, effect=2.5)]
    )


@pytest.fixture
def replay(qtbot):
    replay = Replay()
    qtbot.addWidget(replay)
    replay.resize(900, 500)
    replay.show()
    return replay


def scenes(replay):
    """Their titles, once each has been drawn at its start, between steps and at its end."""
    for at in (0, 0.5, replay.history.end / 2 + 0.3, replay.history.end):
        replay.seek(at)
        replay.grab()
    return [scene.title for scene in replay.stage.scenes]


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        ("pso", {"iterations": 4}, ["Particles", "Search score"]),
        ("bgsa", {"iterations": 1}, ["Particles", "Features", "Search score"]),
        ("bgsa-stepwise", {"iterations": 4}, ["Particles", "Features", "Search score"]),
        ("tpm", {"iterations": 4}, ["Particles", "Features", "Swarms", "Search score"]),
        ("ga", {"iterations": 4, "classifier": "bayes"}, ["Features", "Search score"]),
        ("grid", {}, ["Particles", "Search score"]),
        ("synapse-net", {}, ["Loss"]),
    ],
)
def test_a_run_shows_what_it_has(replay, genes, method, settings, expected):
    replay.start(histories_of(train(genes, method=method, **QUICK, **settings)))
    assert replay.history.name == "Final model"
    assert sorted(scenes(replay)) == sorted(expected)


def test_the_keyboard_plays_pauses_steps_and_sets_the_speed(replay, genes, qtbot):
    run = train(genes, method="bgsa", iterations=10, **QUICK)
    replay.start(histories_of(run))

    def press(key):
        qtbot.keyClick(replay.stage, key)
        return replay.at, replay.playing

    assert press(Key.Key_Space) == (0, False)
    assert press(Key.Key_Left) == (0, False)
    assert press(Key.Key_Right) == (1, False)
    press(Key.Key_Space)
    replay.advance(0.25)
    assert replay.at == 1.5
    press(Key.Key_Plus)
    replay.advance(0.25)
    assert replay.at == 2.5
    assert press(Key.Key_Left) == (2, False)
    qtbot.keyClick(replay.scrubber, Key.Key_Right)
    assert replay.counter.text() == "Step 4 of 10"
    assert press(Key.Key_End) == (9, False)
    found = len(set(replay.history.planted) & set(run.selected))
    assert replay.stage.scenes[1].note(9).startswith(f"{len(run.selected)} kept, {found} of 4 planted")
    assert press(Key.Key_Space) == (0, True)
    qtbot.waitUntil(lambda: replay.at > 0)
    replay.advance(99)
    assert (replay.at, replay.playing) == (9, False)


def test_methods_race_on_candidates_tried_and_then_show_their_accuracy(replay, genes):
    comparison = compare(genes, ["bgsa-stepwise", "random", "svm"], repeats=1, budget=60, **QUICK)
    replay.start(histories_of(comparison))
    assert scenes(replay) == ["Search score", "Race"]
    assert [(track.name, track.tried[-1]) for track in replay.history.tracks] == [
        ("bgsa-stepwise", 60),
        ("random", 60),
    ]
    assert (
        replay.history.tracks[1].outcome
        == f"{comparison.contenders[1].mean('balanced_accuracy'):.0%} held out"
    )


def test_rules_grow_on_their_spectra_live_and_afterwards(replay, qtbot, tmp_path):
    dataset = load([simulate("raman", tmp_path, mixtures=0)])
    run = train(dataset, method="rules", population=50, generations=4, jobs=1)
    replay.start(histories_of(run))
    live = LiveSearch()
    qtbot.addWidget(live)
    live.show_curves("job", {curve.name: curve.steps for curve in run.curves}, False, dataset)
    assert scenes(replay) == scenes(live.replay) == ["Rules", "Search score"]
    assert [track.steps[-1].text for track in replay.history.tracks] == [
        rule.expression() for rule in run.model.predictor.rules
    ]


def test_a_live_replay_waits_for_the_next_step(replay):
    steps = [Step(best=0.5, mean=0.4)]
    replay.start(live_histories({"Final model": steps}, False, {}))
    replay.advance(9)
    replay.grab()
    assert (replay.at, replay.playing) == (0, True)
    steps += [Step(best=0.6, mean=0.5)] * 2
    replay.follow(live_histories({"Final model": steps}, False, {}))
    replay.advance(9)
    assert (replay.at, replay.playing) == (2, True)


def test_swarms_are_born_and_removed_but_a_new_stage_is_neither():
    def steps(*ids):
        return [Step(best=0, mean=0, swarm_of=np.array(own)) for own in ids]

    track = Track.of("", {"one": steps([0, 1], [0, 1, 2], [0, 2], [0, 2, 3]), "two": steps([0])})
    assert [(life.born, life.last, life.lane, life.added, life.removed) for life in lives_of(track)] == [
        (0, 3, 0, False, False),
        (0, 1, 1, False, True),
        (1, 3, 2, True, False),
        (3, 3, 1, True, False),
        (4, 4, 0, False, False),
    ]
