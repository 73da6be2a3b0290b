"""One verdict for each person, in classifying."""

import numpy as np
import pytest
from made_files import write_csv

from swarmscope import engine
from swarmscope.engine.reporting.summaries import group_verdicts_table, verdicts_table


def people(path, count, seed, labelled=True, mixed=False, title="patient"):
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(count), 6)
    ill = np.arange(len(person)) % 2 if mixed else person % 2
    X = rng.normal(size=(len(person), 6)) + 0.3 * rng.normal(size=(count, 6))[person]
    X[:, :3] += 1.3 * ill[:, None]
    labels = {"label": np.array(["healthy", "ill"])[ill].tolist()} if labelled else {}
    return write_csv(path, X, **{title: [f"P{seed}{each:02}" for each in person]}, **labels)


def test_each_person_gets_the_verdict_of_their_mean(tmp_path):
    run = engine.train(engine.load(people(tmp_path / "a.csv", 20, 1)), method="svm")
    engine.save_model(run.model, tmp_path / "m.swarmmodel")
    model = engine.load_model(tmp_path / "m.swarmmodel")
    assert model.card.by_group.figure == run.evaluation.by_group.figure >= run.figures.figure
    batch = engine.classify(model, people(tmp_path / "b.csv", 2, 2, labelled=False)).batch
    assert [(each.group, each.verdict, each.samples) for each in batch.by_group] == [
        ("P200", "healthy", 6),
        ("P201", "ill", 6),
    ]
    own = [each.probabilities["ill"] for each in batch.verdicts[6:] if each.verdict]
    assert batch.by_group[1].probability == pytest.approx(np.mean(own))
    assert batch.verdicts[7].as_dict()["group"]["verdict"] == "ill"
    assert "group verdict" in verdicts_table(batch.verdicts).columns
    assert len(group_verdicts_table(batch).rows) == 2


def test_a_few_new_people_are_told_apart_as_in_training(tmp_path):
    model = engine.train(engine.load(people(tmp_path / "a.csv", 20, 1, title="Akte")), method="svm").model
    batch = engine.classify(model, people(tmp_path / "b.csv", 3, 2, labelled=False, title="Akte")).batch
    assert [(each.group, each.samples) for each in batch.by_group] == [("P200", 6), ("P201", 6), ("P202", 6)]


def test_people_who_were_measured_in_several_classes_get_none(tmp_path):
    model = engine.train(engine.load(people(tmp_path / "a.csv", 12, 1, mixed=True)), method="svm").model
    assert not engine.classify(model, people(tmp_path / "b.csv", 2, 2, labelled=False)).batch.by_group


@pytest.mark.parametrize("files", [1, 2])
def test_the_spectra_of_one_file_are_one_group(tmp_path, files):
    rng, axis = np.random.default_rng(0), np.arange(400.0, 1000, 2)

    def write(path, ill):
        bands = np.exp(-(((axis - 600) / 8) ** 2)) + (0.5 + 0.4 * ill) * np.exp(-(((axis - 800) / 8) ** 2))
        bands += rng.uniform(0, 0.3) * np.exp(-(((axis - rng.uniform(450, 550)) / 8) ** 2))
        path.parent.mkdir(exist_ok=True, parents=True)
        np.savetxt(path, np.column_stack([axis, 100 * bands[:, None] + rng.normal(size=(len(axis), 5))]))

    for number in range(16):
        write(tmp_path / "train" / ["healthy", "ill"][number % 2] / f"{number}.txt", number % 2)
    for ill in range(files):
        write(tmp_path / "new" / f"{'xy'[ill]}.txt", ill)
    model = engine.train(engine.load(tmp_path / "train", kind="raman"), method="svm").model
    batch = engine.classify(model, tmp_path / "new").batch
    assert [(each.verdict, each.samples) for each in batch.by_group] == [("healthy", 5), ("ill", 5)][:files]
