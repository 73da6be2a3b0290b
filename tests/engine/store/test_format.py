"""The table of records agrees with the classes, and a plug-in's records are stored under its name."""

import importlib
import inspect
import json
import pkgutil
import sys
import zipfile

import numpy as np
import pytest
from made_files import separable_csv

from swarmscope import engine
from swarmscope.engine.base.plugins import plugins
from swarmscope.engine.base.settings import Settings
from swarmscope.engine.base.stored import Stored
from swarmscope.engine.store import records
from swarmscope.engine.store.format import RECORDS
from swarmscope.engine.store.records import record_type, stored_hash

NEVER_SAVED = (
    "swarmscope.engine.estimators.foreign",  # another library's fitted objects, which would need a pickle
    "swarmscope.engine.eeg.alpha.threshold",  # a baseline, of which only the figures are kept
)


def record_classes():
    modules = pkgutil.walk_packages(engine.__path__, "swarmscope.engine.")
    return {
        each
        for module in modules
        for each in vars(importlib.import_module(module.name)).values()
        if isinstance(each, type) and issubclass(each, Stored) and each.__module__ == module.name
    }


@pytest.mark.parametrize("tag", RECORDS)
def test_a_records_fields_are_those_in_the_table(tag):
    of, attributes = record_type(tag)
    assert sorted(attributes.values()) == sorted(of.model_fields)
    assert records._layout(of)[0] == tag


def test_every_record_that_can_reach_a_file_is_in_the_table():
    listed = {record_type(tag)[0] for tag in RECORDS}
    annotations = " ".join(str(field.annotation) for of in listed for field in of.model_fields.values())

    def can_reach_a_file(of):
        if issubclass(of, Settings):  # these are stored as plain values, unless a record has a field for them
            return f"{of.__module__}.{of.__name__}" in annotations
        return not (inspect.isabstract(of) or of is Stored or of.__module__ in NEVER_SAVED)

    assert {of for of in record_classes() if can_reach_a_file(of)} - listed == set()


def test_a_stored_hash_follows_values_but_not_a_field_that_is_added_later(monkeypatch):
    class Later(engine.Event):
        note: str = ""

    fields = {"onset": 1, "duration": 2, "label": "a"}
    before = stored_hash(engine.Event(**fields))
    assert stored_hash(engine.Event(**fields | {"label": "b"})) != before
    names = {name: name for name in Later.model_fields}
    monkeypatch.setattr(records, "_layout", lambda _: ("event", names))
    monkeypatch.setattr(records, "record_type", lambda _: (Later, names))
    monkeypatch.setattr(records, "_defaults", records._defaults.__wrapped__)
    assert stored_hash(Later(**fields)) == before != stored_hash(Later(**fields, note="x"))


PLUGIN = """
import numpy as np
from swarmscope.engine.data.rows import Transform
from swarmscope.engine.estimators.predictors.base import Predictor

class Centred(Transform):
    mean: np.ndarray

    @classmethod
    def fit(cls, x, y, groups):
        return cls(mean=x.mean(axis=0))

    def transform(self, X):
        return X - self.mean

class FirstColumn(Predictor):
    def scores(self, X):
        return np.column_stack([-X[:, 0], X[:, 0]])
"""


def forget_plugins():
    sys.modules.pop("made_plugin", None)
    for cached in (plugins, records.record_type, records._layout, records._defaults):
        cached.cache_clear()


@pytest.fixture
def entry_points(tmp_path, monkeypatch):
    """The file that registers the installed step "centre"."""
    info = tmp_path / "site" / "made_plugin-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: made-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[swarmscope.steps]\ncentre = made_plugin:Centred\n")
    (info.parent / "made_plugin.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(info.parent)
    forget_plugins()
    yield info / "entry_points.txt"
    forget_plugins()


def test_a_plugins_step_and_predictor_are_saved_and_load_only_while_it_is_installed(entry_points, tmp_path):
    table, path = separable_csv(tmp_path / "t.csv"), tmp_path / "m.swarmmodel"
    run = engine.train(engine.load(table), method="svm", steps="centre", outer_folds=2)
    own = run.model.predictor.replace(predictor=sys.modules["made_plugin"].FirstColumn())
    model = run.model.replace(predictor=own)
    engine.save_model(model, path)
    with engine.Project.create(tmp_path / "p.swarm") as project:
        project.add(run)
    with zipfile.ZipFile(path) as archive:
        tree = json.loads(archive.read("model.json"))["model"]
    assert tree["steps"][-1]["$"] == "plugin:steps/centre/Centred"
    assert tree["predictor"]["predictor"]["$"] == "plugin:steps/centre/FirstColumn"

    forget_plugins()
    samples = engine.load(table).samples
    assert np.array_equal(engine.load_model(path).predict(samples).outputs, model.predict(samples).outputs)

    entry_points.unlink()
    forget_plugins()
    with pytest.raises(engine.InputError, match=r"m\.swarmmodel needs the plug-in 'centre'"):
        engine.load_model(path)
    with (
        engine.Project(tmp_path / "p.swarm") as project,
        pytest.raises(engine.InputError, match=r"p\.swarm needs the plug-in 'centre'"),
    ):
        project.records(engine.Run)
    assert "made_plugin" not in sys.modules


@pytest.mark.parametrize(
    "tag", ["made_plugin:Centred", "plugin:made_plugin:Centred", "plugin:steps/made_plugin/X"]
)
def test_a_module_that_a_file_names_is_not_imported(entry_points, tag):
    entry_points.unlink()
    with pytest.raises(records.DAMAGE):
        records.restore({"$": tag}, b"")
    assert "made_plugin" not in sys.modules
