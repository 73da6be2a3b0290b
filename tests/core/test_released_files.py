"""What a released version saved keeps opening. Never remake these fixtures: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest

from swarmscope import engine
from swarmscope.engine.base.stored import _TYPES

RELEASED = Path(__file__).parents[1] / "fixtures" / "version-1"


def recorded(name):
    return json.loads((RELEASED / name).read_text(encoding="utf-8"))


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
    engine.load_model(RELEASED / "eeg.swarmmodel")  # which imports every stored type
    for tag, fields in recorded("records.json").items():
        now = _TYPES[tag].model_fields
        assert {name for name, field in now.items() if field.is_required()} <= set(fields) <= set(now), tag
