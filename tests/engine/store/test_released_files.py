"""What a released version saved keeps opening. Never remake these fixtures: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest

from swarmscope import engine
from swarmscope.engine.reporting.as_json import comparison_json, run_json
from swarmscope.engine.store import v1
from swarmscope.engine.store.records import record_type

RELEASED = Path(__file__).parents[2] / "fixtures" / "version-1"
BY_0_2 = RELEASED.with_name("version-1-by-0.2.0")


def recorded(name, folder=RELEASED):
    return json.loads((folder / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize(("name", "expected"), recorded("probabilities.json").items())
def test_a_model_gives_the_probabilities_that_it_gave(name, expected):
    path, positive = ("trace.txt", "seizure") if name == "eeg" else ("table.csv", "b")
    verdicts = engine.classify(engine.load_model(RELEASED / f"{name}.swarmmodel"), RELEASED / path).verdicts
    assert [verdict.probabilities[positive] for verdict in verdicts[::6]] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("name", "kind"), [("rules", "raman"), ("vna", "vna"), ("kohonen", "eeg")])
def test_every_kinds_model_opens(name, kind):
    model = engine.load_model(RELEASED / f"{name}.swarmmodel")
    assert (model.card.kind, model.card.simulated) == (kind, True)
    assert model.expects()


def numbers_of(verdict):
    said = verdict.as_dict()
    of_components = {
        f"{name} {key}": parts[key]
        for name, parts in said.get("components", {}).items()
        for key in ("amount", "value", "threshold")
    }
    return (
        {"probability": said["probability"]} | said["probabilities"] | said.get("pairs", {}) | of_components
    )


@pytest.mark.parametrize(
    ("name", "file"), [(name, file) for name, files in recorded("answers.json").items() for file in files]
)
def test_a_kinds_own_model_gives_the_answers_that_it_gave(name, file):
    verdicts = engine.classify(engine.load_model(RELEASED / f"{name}.swarmmodel"), RELEASED / file).verdicts
    # This scan has a quarter of the model's points. Version 1 joined them by straight lines, not by a spline.
    tolerance = 0.01 if file == "scan-healthy.csv.gz" else 1e-5
    for verdict, expected in zip(verdicts, recorded("answers.json")[name][file], strict=True):
        assert verdict.verdict == expected["verdict"]
        assert numbers_of(verdict) == pytest.approx(expected["numbers"], rel=1e-5, abs=tolerance)


def test_a_project_opens_whole(tmp_path):
    with engine.Project(shutil.copytree(RELEASED, tmp_path / "copy") / "study.swarm") as project:
        data = engine.load_project_data(project)
        (run,), (comparison,), (batch,) = (
            project.records(of).values() for of in (engine.Run, engine.Comparison, engine.Batch)
        )
        assert project.request.settings == {"budget": 20, "outer_folds": 2}
    assert (len(data.samples), data.samples[0].group) == (23, "twins")
    assert (run.figures.confusion.sum(), len(comparison.contenders), len(batch.verdicts)) == (23, 2, 24)
    assert engine.outdated([run], data) == [None]
    for record in (run, comparison, batch):
        engine.write_report(record, tmp_path / "report.html")


def test_no_record_lost_a_field_or_gained_one_without_a_default():
    """Of those that the upgrader takes over as they are. The others are in the files that the other tests open."""
    for tag, fields in recorded("records.json").items():
        if tag not in v1.CHANGED:
            of, attributes = record_type(v1.RENAMED[tag])
            required = {key for key, name in attributes.items() if of.model_fields[name].is_required()}
            assert required <= set(fields) <= set(attributes), tag


# What 0.2.0 answered, with its own files and with those of 0.1.0. Keys may be added and sentences reworded.

ANSWERS = recorded("answers.json", BY_0_2)
PROJECTS = recorded("records.json", BY_0_2)
WORDING = {"columns", "headline", "notes", "path", "preparation", "summary", "text", "validation"}


def differences(now, then, where=""):
    """Each place where a recorded value is lost or changed."""
    key = where.rpartition("/")[2]
    if key == "reason":
        same = bool(now) == bool(then)
    elif key == "warnings":
        same = len(now) >= len(then)
    elif isinstance(then, dict) and isinstance(now, dict):
        kept = [name for name in then if name not in WORDING]
        return [f"{where}/{name} is lost" for name in kept if name not in now] + [
            found
            for name in kept
            if name in now
            for found in differences(now[name], then[name], f"{where}/{name}")
        ]
    elif isinstance(then, list) and isinstance(now, list | tuple) and len(now) == len(then):
        return [found for at, own in enumerate(then) for found in differences(now[at], own, f"{where}/{at}")]
    elif isinstance(then, float):
        same = now == pytest.approx(then, rel=1e-4, abs=1e-4)
    else:
        same = now == then or (isinstance(then, str) and "/findings/" in where)
    return [] if same else [f"{where} was {then!r}, and is {now!r}"]


def changed_answers(model, name):
    """How this model's verdicts differ from those recorded for the model file of that name."""
    found = []
    for case in (case for case in ANSWERS if case["model"] == name):
        verdicts = engine.classify(model, BY_0_2 / case["input"], jobs=1, **case["settings"]).verdicts
        said = [verdict.as_dict() for verdict in verdicts]
        found += differences(said, case["verdicts"], f"{case['input']} {case['settings']}")
    return found


def contents_of(project):
    return {
        "runs": [run_json(run) for run in project.records(engine.Run).values()],
        "comparisons": [comparison_json(each) for each in project.records(engine.Comparison).values()],
        "batches": [
            [verdict.unreviewed().as_dict() for verdict in batch.verdicts]
            for batch in project.records(engine.Batch).values()
        ],
    }


def recorded_contents(name):
    return {key: PROJECTS[name][key] for key in ("runs", "comparisons", "batches")}


def records_of(project):
    return [
        each for of in (engine.Run, engine.Comparison, engine.Batch) for each in project.records(of).values()
    ]


@pytest.mark.parametrize("name", dict.fromkeys(case["model"] for case in ANSWERS))
def test_a_model_gives_the_same_verdicts_and_refusals_also_when_saved_again(name, tmp_path):
    model = engine.load_model(BY_0_2 / name)
    assert changed_answers(model, name) == []
    engine.save_model(model, tmp_path / "again.swarmmodel")
    assert changed_answers(engine.load_model(tmp_path / "again.swarmmodel"), name) == []


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_keeps_its_records_also_when_saved_again(name, format_1):
    with engine.Project(format_1 / name) as project, engine.Project.create(format_1 / "again.swarm") as again:
        assert differences(contents_of(project), recorded_contents(name)) == []
        for record in records_of(project):
            engine.write_report(record, format_1 / "report.html")
            again.add(record)
        project.save_as(format_1 / "renamed.swarm")
    for path in (name, "again.swarm", "renamed.swarm"):
        with engine.Project(format_1 / path) as project:
            assert differences(contents_of(project), recorded_contents(name)) == [], path


@pytest.mark.parametrize("name", [name for name, kept in PROJECTS.items() if all(kept["models"])])
def test_the_models_in_a_project_give_the_same_verdicts(name, format_1):
    with engine.Project(format_1 / name) as project:
        runs = project.records(engine.Run).values()
    for run, model in zip(runs, PROJECTS[name]["models"], strict=True):
        assert changed_answers(run.model, model) == []


@pytest.mark.parametrize("name", [name for name, kept in PROJECTS.items() if "samples" in kept])
def test_a_project_keeps_its_edits_choices_and_reviews(name, format_1):
    with engine.Project(format_1 / name) as project:
        data, runs = engine.load_project_data(project), list(project.records(engine.Run).values())
        now = {
            "request": {key: getattr(project.request, key) for key in PROJECTS[name]["request"]},
            "reviews": [review for key, review in project.memos.items() if key.startswith("answers/")],
            "samples": [
                [
                    own.name,
                    own.label,
                    own.group,
                    own.ignored,
                    [[e.onset, e.duration, e.label] for e in own.events],
                ]
                for own in data.samples
            ],
            "outdated": [bool(reason) for reason in engine.outdated(runs, data)],
        }
    assert differences(now, {key: PROJECTS[name][key] for key in now}) == []
