"""The class to detect is the user's word, or plain from the names. It is never a guess."""

from dataclasses import replace

import pytest
from made_eeg import brain, judge, sample_of
from made_files import separable_csv

from swarmscope import engine
from swarmscope.engine.data.labels import named_positive
from swarmscope.engine.reporting.as_json import run_json


@pytest.mark.parametrize(
    "names",
    ["S Z", "infected uninfected", "affected unaffected", "unwell well", "AD CN", "Bad Good", "notch crack"],
)
def test_names_that_do_not_settle_it_give_each_recall_and_refuse_a_cost(tmp_path, names):
    data = engine.load(separable_csv(tmp_path / "t.csv", names.split()))
    summary = run_json(engine.train(data, method="svm"))
    assert summary["positive"] is None and set(summary["sensitivity"]) == set(names.split())
    with pytest.raises(engine.InputError, match="--positive"):
        engine.train(data, method="svm", miss_cost=5)
    told = engine.train(data, method="svm", miss_cost=5, positive=names.split()[0])
    assert dict(zip(told.classes, told.model.target.costs, strict=True))[names.split()[0]] == 5


@pytest.mark.parametrize(
    ("positive", "other"),
    [
        ("abnormal", "normal"),
        ("not healthy", "healthy"),
        ("clot", "no clot"),
        ("ER+", "ER-"),
        ("tumour", "tumour-free"),
    ],
)
def test_a_reference_or_an_absence_settles_it_in_either_order(positive, other):
    assert named_positive((positive, other)) == named_positive((other, positive)) == positive


def recordings(quiet, loud):
    def made(seed):
        values = brain(12, seed=seed, seizures=[(0, 12)] * (seed % 2))
        return sample_of(values, name=f"r{seed}", label=loud if seed % 2 else quiet)

    return engine.Dataset("eeg", tuple(map(made, range(12))))


def test_a_scan_looks_for_the_class_that_it_was_told_or_for_none():
    data, long = recordings("Z", "S"), sample_of(brain(60, seed=99, seizures=[(20, 15)]))
    with pytest.raises(engine.InputError):
        judge(engine.train(data, method="svm").model, long, scan=True)
    (verdict,) = judge(engine.train(data, method="svm", positive="S").model, long, scan=True)
    assert [(each.label, round(each.onset, -1)) for each in verdict.candidates] == [("S", 20)]
    assert engine.train(recordings("interictal", "ictal"), method="svm").positive == "ictal"


def test_marked_events_of_two_kinds_are_both_looked_for():
    events = [
        engine.Event(onset=at, duration=10, label="left" if at % 20 else "right") for at in range(0, 120, 10)
    ]
    sample = sample_of(brain(120, seizures=[(at, 10) for at in range(0, 120, 20)]))
    run = engine.train(engine.Dataset("eeg", (replace(sample, events=tuple(events)),)), method="svm")
    assert run.positive is None and run.model.target.rules.classes == ("left", "right")
