import numpy as np
import pytest

from swarmscope import engine
from swarmscope.engine.base.errors import InputError
from swarmscope.engine.tables.chosen import chosen_map
from swarmscope.engine.targets.display import Legend
from swarmscope.engine.workflow.classifying import classify
from swarmscope.engine.workflow.loading import load
from swarmscope.engine.workflow.simulating import simulate
from swarmscope.engine.workflow.training import train


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    rng = np.random.default_rng(0)
    rows = [
        [f"s{n}", "AB"[n % 2], rng.normal(6 * (n % 2)), rng.normal(), rng.normal(), 7, ""] for n in range(30)
    ]
    rows[0][3], rows[1][4], rows[2][2:5] = "NA", "inf", ["", "", ""]
    path = tmp_path_factory.mktemp("table") / "train.csv"
    path.write_text(
        "sample,label,Marker,g2,g3,flat,empty\n" + "\n".join(",".join(map(str, row)) for row in rows)
    )
    return train(load(path), method="svm", jobs=1)


def verdicts(run, tmp_path, text):
    (path := tmp_path / "new.csv").write_text(text)
    return classify(run.model, path, jobs=1).verdicts


def test_gaps_and_constants(run):
    assert run.features.names == ("Marker", "g2", "g3")
    assert any("flat, empty" in note for note in run.notes)
    assert [(each.name, each.reason) for each in run.excluded] == [("s2", "100% of its values are missing.")]
    assert run.figures.accuracy.value > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "sample,extra,g3,marker,G2\nx,5,0.1,0.2,NA\ny,4,0.3,6.1,-0.2\n",
        "gene,x,y\ng3,0.1,0.3\nMarker,0.2,6.1\ng2,,-0.2\n",
    ],
)
def test_columns_are_matched_by_name(run, tmp_path, text):
    assert [(each.sample, each.verdict) for each in verdicts(run, tmp_path, text)] == [("x", "A"), ("y", "B")]


def test_missing_columns_are_named(run, tmp_path):
    (verdict,) = verdicts(run, tmp_path, "sample,g3\nx,0.5\n")
    assert (verdict.verdict, verdict.reason) == (None, "It lacks 2 of the model's 3 columns: Marker, g2.")


def test_nothing_varies(tmp_path):
    (path := tmp_path / "flat.csv").write_text("label,g\n" + "A,1\nB,1\n" * 6)
    with pytest.raises(InputError, match="nothing to learn"):
        train(load(path), method="svm")


def test_planted_genes_are_found(tmp_path):
    simulate("genes", tmp_path / "genes", samples=40, genes=100, planted=4, effect=3)
    dataset = load(tmp_path / "genes")
    assert (dataset.simulated, dataset.label_counts()) == (True, {"normal": 20, "tumour": 20})
    run = train(dataset, jobs=1)
    (finding,) = (finding for finding in run.findings if finding.key == "planted_genes")
    assert finding.values["found"] >= 3 and finding.values["planted"] == 4
    judged = classify(run.model, tmp_path / "genes" / "new").verdicts
    assert sum(f"({each.verdict})" in each.sample for each in judged) >= 5


def test_noise_scores_chance(tmp_path):
    simulate("noise", tmp_path / "noise", genes=200)
    run = train(load(tmp_path / "noise"), method="svm", jobs=1)
    assert not run.figures.beats_chance
    assert "Nothing was planted" in run.findings[-1].text


def test_a_feature_may_look_like_a_running_number_in_a_new_table(run, tmp_path):
    found = verdicts(run, tmp_path, "g2,Marker,g3\n-2,0,0.5\n-1,6,0\n0,0,0\n1,6,0\n")
    assert [each.verdict for each in found] == list("ABAB")


def test_the_map_of_chosen_features_holds_every_sample_that_was_trained_on(tmp_path):
    """pandas saves a class of 1 as 1.0, and people type it as 1."""
    values = np.random.default_rng(0).normal(size=(12, 2))
    rows = [f"{('none', '1.0')[at % 2]},{a + at % 2:.3f},{b:.3f}\n" for at, (a, b) in enumerate(values)]
    (tmp_path / "table.csv").write_text("label,a,b\n" + "".join(rows), encoding="utf-8")
    dataset = engine.load(tmp_path / "table.csv")
    run = engine.train(dataset, method="svm", classes={"well": "none", "ill": "1"}, outer_folds=2)
    assert run.class_counts == (6, 6)
    legend = Legend(run.classes, run.provenance.request.class_of(dataset.label_counts(), run.classes))
    assert chosen_map(run, dataset, legend, 2, engine.Monitor()).codes.tolist() == [0] * 6 + [1] * 6
