import json
import zipfile

import numpy as np
import pytest
from made_files import separable_csv, write_csv

from swarmscope import engine

GENERAL_METHODS = [method.name for method in engine.methods("table") if "classes" in method.estimators]
WRAPPED = [{"method": "ga", "classifier": name} for name in ("knn", "tree", "bayes", "forest")]


def probabilities(model, path):
    return np.array(
        [list(verdict.probabilities.values()) for verdict in engine.classify(model, path).verdicts]
    )


@pytest.fixture
def saved(tmp_path):
    data = engine.load(separable_csv(tmp_path / "Jane Roe.csv", sample=[f"secret{i}" for i in range(40)]))
    engine.save_model(engine.train(data, method="svm").model, tmp_path / "m.swarmmodel")
    return tmp_path / "m.swarmmodel"


@pytest.mark.parametrize("asked", [{"method": name} for name in GENERAL_METHODS] + WRAPPED, ids=str)
def test_a_saved_model_gives_the_same_probabilities(tmp_path, asked):
    path = separable_csv(tmp_path / "t.csv", names="abc", each=8)
    budget = {} if asked["method"] in ("svm", "synapse-net") else {"budget": 20}
    model = engine.train(engine.load(path), outer_folds=2, **asked, **budget).model
    engine.save_model(model, tmp_path / "m")
    before = probabilities(model, path)
    assert before.shape == (24, 3)
    assert probabilities(engine.load_model(tmp_path / "m"), path) == pytest.approx(before, abs=1e-9)


def test_a_model_holds_no_file_or_sample_names(saved):
    with zipfile.ZipFile(saved) as archive:
        assert archive.namelist() == ["model.json", "arrays.bin"]
        text = archive.read("model.json").decode()
    assert "gene0" in text
    assert not [word for word in ("Jane", "secret", saved.parent.name) if word in text]


def test_a_newer_model_is_refused_by_name(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "future.swarmmodel", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "swarmscope-model", "version": 99}))
    with pytest.raises(engine.InputError, match=r"future\.swarmmodel was saved by a newer"):
        engine.load_model(tmp_path / "future.swarmmodel")


def test_a_damaged_model_is_refused_or_unharmed(saved, tmp_path):
    whole, broken = saved.read_bytes(), tmp_path / "broken.swarmmodel"
    expected = probabilities(engine.load_model(saved), tmp_path / "Jane Roe.csv")
    for at in range(0, len(whole), len(whole) // 60):
        broken.write_bytes(whole[:at])
        with pytest.raises(engine.InputError, match=r"broken\.swarmmodel is damaged"):
            engine.load_model(broken)
        broken.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            model = engine.load_model(broken)
        except engine.InputError as error:
            assert "broken.swarmmodel" in str(error)
        else:
            assert np.array_equal(probabilities(model, tmp_path / "Jane Roe.csv"), expected)


def test_rows_far_from_the_training_data_cannot_be_judged(saved, tmp_path):
    model = engine.load_model(saved)
    genuine = engine.classify(model, separable_csv(tmp_path / "new.csv", each=100, seed=9)).verdicts
    assert sum(verdict.verdict is None for verdict in genuine) <= 6
    far = write_csv(tmp_path / "far.csv", 50 * np.random.default_rng(0).normal(size=(5, 6)))
    assert [verdict.verdict for verdict in engine.classify(model, far).verdicts] == [None] * 5


def test_blanks_and_noise_cannot_be_judged_by_a_model_of_skewed_intensities(tmp_path):
    rng = np.random.default_rng(0)
    levels = np.exp(rng.normal(5, 1.5, 200))
    X = levels * np.exp(rng.normal(0, 0.7, (140, 200)))
    X[1::2, :10] *= 5
    model = engine.train(
        engine.load(write_csv(tmp_path / "t.csv", X[:40], label=["a", "b"] * 20)), method="svm"
    ).model

    def judged(rows):
        verdicts = engine.classify(model, write_csv(tmp_path / "new.csv", rows)).verdicts
        return sum(verdict.verdict is not None for verdict in verdicts)

    assert judged(X[40:]) >= 97
    for rows in (np.zeros((5, 200)), np.full((5, 200), 100.0), rng.normal(size=(5, 200)), 50 * X[40:45]):
        assert judged(rows) == 0
