"""Every accepted setting takes effect or is refused, and so does every mark."""

from dataclasses import replace

import numpy as np
import pytest
from made_eeg import brain, sample_of
from made_files import separable_csv

from swarmscope import engine


@pytest.mark.parametrize("preset", [None, "paper"])
def test_compared_methods_get_the_same_features(phantom, preset):
    comparison = engine.compare(phantom, ["pso", "grid"], repeats=1, budget=10, outer_folds=2, preset=preset)
    pso, grid = (each.mean("features") for each in comparison.contenders)
    assert pso == grid and (pso == 401) == bool(preset)


@pytest.mark.parametrize("asked", [{"permutations": 9}, {"learning_curve": True}, {"preset": "paper"}])
def test_a_comparison_refuses_what_it_would_not_use(tmp_path, asked):
    with pytest.raises(engine.InputError):
        engine.compare(engine.load(separable_csv(tmp_path / "t.csv")), ["svm", "grid"], **asked)


@pytest.mark.parametrize(
    "asked",
    [{"permutations": 9}, {"learning_curve": True}, {"outer_folds": 3}, {"normalise": "snv"}, {"budget": 50}],
)
@pytest.mark.parametrize("method", ["rules", "auto"])
def test_rules_with_nothing_to_test_on_refuse_what_they_would_not_use(simulated, method, asked):
    with pytest.raises(engine.InputError, match=next(iter(asked))):
        engine.train(engine.load(simulated), method=method, **asked)


def labelled(marks, spoil=False):
    """Every recording of the first class has those marks, and perhaps a rhythm that fills them."""

    def made(seed):
        events = marks if seed % 2 else ()
        values = brain(40, seed=seed, seizures=[(each.onset, each.duration) for each in events if spoil])
        return sample_of(values, name=f"r{seed}", label="ab"[seed % 2], events=events)

    return engine.Dataset("eeg", tuple(map(made, range(12))))


@pytest.mark.parametrize("label", ["artefact", "Muscle artifact", "BAD_movement"])
def test_a_stretch_marked_as_artefact_reaches_no_feature(label):
    marks = (engine.Event(onset=5, duration=20, label=label),)
    clean, spoilt = (list(engine.features(labelled(marks, spoil))[0].rows) for spoil in (False, True))
    np.testing.assert_allclose([row[2:] for row in spoilt], [row[2:] for row in clean])
    assert sum(row[1] == "b" for row in clean) < sum(row[1] == "a" for row in clean)


def test_it_is_said_when_labels_are_learned_in_place_of_marked_seizures():
    data = labelled((engine.Event(onset=5, duration=20, label="seizure"),), spoil=True)
    run = engine.train(data, method="svm")
    assert run.classes == ("a", "b") and any("train_on=seizures" in note for note in run.notes)
    told = replace(data, options=engine.ReadOptions(settings={"train_on": "seizures"}))
    assert engine.train(told, method="svm").classes == ("background", "seizure")
