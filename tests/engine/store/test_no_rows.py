"""No training row can be read back from a saved default model, and a model that holds rows says so."""

import itertools
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from made_files import write_csv
from scipy.spatial.distance import cdist

from swarmscope import engine
from swarmscope.app.cli import main
from swarmscope.engine.base.stored import array_of
from swarmscope.engine.estimators.centres import centres, clusters, squared_distances
from swarmscope.engine.estimators.predictors.svm import SvmPredictor
from swarmscope.engine.estimators.regression.predictor import KernelPredictor
from swarmscope.engine.pipeline.model import HOLDS_ROWS
from swarmscope.engine.pipeline.novelty import NoveltyCheck
from swarmscope.engine.pipeline.sketch import TrainingSketch
from swarmscope.engine.targets.profile import Profile

SHAPES = [(8, 40), (14, 40), (60, 2), (60, 4), (61, 12), (60, 300), (700, 6)]
FIXTURES = Path(__file__).parents[2] / "fixtures"


def table(rows, columns, seed=0):
    """The quantity is curved, so that the ensemble has kernel members."""
    X = np.random.default_rng(seed).normal(size=(rows, columns))
    value = X[:, 0] ** 2 + np.sin(2 * X[:, -1])
    return 50 + 10 * X, value, np.where(value > np.median(value), "ill", "well").tolist()


def saved(folder, X, options=None, settings=None, **columns):
    data = engine.load(write_csv(folder / "t.csv", X, **columns), **(options or {"label": "status"}))
    engine.save_model(engine.train(data, outer_folds=2, jobs=1, **(settings or {})).model, folder / "model")
    return engine.load_model(folder / "model")


def arrays_in(path):
    with zipfile.ZipFile(path) as archive:
        tree, block = json.loads(archive.read("model.json")), archive.read("arrays.bin")

    def walk(node):
        if isinstance(node, dict) and node.get("$") == "array":
            yield array_of(node, block)
        elif isinstance(node, dict | list):
            for part in node.values() if isinstance(node, dict) else node:
                yield from walk(part)

    return list(walk(tree))


def scalings(model, X):
    """The training rows in each form that a part of the model gives them."""
    yield X
    for check in (each for each in model.checks if isinstance(each, NoveltyCheck)):
        rows = (X[:, check.columns] - check.centre) / check.scale
        yield rows if check.trend is None else rows - np.outer(rows @ check.trend, check.trend)
    ensemble = model.predictor.predictor
    members = [
        (one.predictor, ensemble.views[one.view].transform(X)) for one in getattr(ensemble, "members", ())
    ]
    for predictor, viewed in members or [(ensemble, X)]:
        yield viewed
        if isinstance(predictor, KernelPredictor):
            yield predictor.placed(viewed)
        elif isinstance(predictor, SvmPredictor):
            yield (viewed[:, predictor.columns] - predictor.centre) / predictor.scale
    if profile := model.summary(Profile):
        yield X[:, profile.columns]


def exposed(folder, model, X):
    """The rows that a line of any array in the file matches, in any of the model's scalings.

    A match is a thousand times closer than the next row. Below three columns, that happens by chance.
    """
    lines = [np.atleast_2d(array) for array in arrays_in(folder / "model") if array.size and array.ndim <= 2]
    found = set()
    for rows in scalings(model, X):
        alike = [one for array in lines for one in (array, array.T) if one.shape[1] == rows.shape[1]]
        if alike and rows.shape[1] > 1:
            apart = np.sort(cdist(rows, rows), axis=1)[:, 1]
            share = 0.001 if rows.shape[1] < 30 else 0.3
            found |= set(np.flatnonzero(cdist(rows, np.vstack(alike)).min(axis=1) < share * apart).tolist())
    return found


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("predicts", ["classes", "quantity"])
def test_no_array_of_a_default_model_matches_a_row(tmp_path, shape, predicts):
    X, value, labels = table(*shape)
    if predicts == "classes":
        model = saved(tmp_path, X, settings={"budget": 50} if len(X) > 100 else {}, status=labels)
    else:
        model = saved(tmp_path, X, {"target": "dose"}, dose=value.tolist())
    assert exposed(tmp_path, model, X) == set()
    assert model.holds_rows == (len(X) < 12)  # the summaries of so few rows are nearly as many as the rows


@pytest.mark.parametrize(
    "settings",
    [{"method": "svm"}, {"exact_kernels": True}, {"method": "random", "classifier": "knn", "budget": 20}],
)
def test_the_same_search_finds_the_rows_of_a_model_that_says_it_holds_them(tmp_path, settings):
    X, _, labels = table(60, 12)
    model = saved(tmp_path, X, settings=settings, status=labels)
    assert model.holds_rows
    assert "classifier" in settings or len(exposed(tmp_path, model, X)) > 20


def test_support_vector_regression_and_older_models_hold_rows(tmp_path):
    X, value, _ = table(40, 6)
    assert saved(tmp_path, X, {"target": "dose"}, {"method": "svr"}, dose=value.tolist()).holds_rows
    assert engine.load_model(next(FIXTURES.rglob("table-svm-rbf.swarmmodel"))).holds_rows


@pytest.mark.parametrize(("words", "warned"), [([], False), (["--method", "svm"], True)])
def test_the_command_says_when_the_saved_model_holds_rows(tmp_path, capsys, words, warned):
    X, _, labels = table(20, 5)
    path = write_csv(tmp_path / "t.csv", X, status=labels)
    assert main(["train", str(path), "--label", "status", "--model", str(tmp_path / "m"), *words]) == 0
    assert (HOLDS_ROWS in capsys.readouterr().err) == warned


def test_centres_and_means_cannot_be_combined_into_a_row(tmp_path):
    """Even someone who knew the rows could find no sum of them all that comes close."""
    X, _, labels = table(31, 300)
    model = saved(tmp_path, X, status=labels)
    check, ensemble = model.checks[0], model.predictor.predictor
    assert isinstance(check, NoveltyCheck)
    known = [check.known * check.scale + check.centre, check.centre[None], model.predictor.fill[None]]
    for member in ensemble.members:
        svm, view = member.predictor, ensemble.views[member.view]
        if getattr(svm, "pooled", False) and len(svm.columns) == 300 and hasattr(view, "scale"):
            viewed = (svm.vectors * svm.scale + svm.centre)[:10, np.argsort(svm.columns)]
            known.append(np.sinh(viewed) * view.scale + view.centre)
    # Whatever the members keep, the centres of another clustering are the worst case.
    other = centres(X, clusters(squared_distances(X[:, :20]), np.arange(31)))
    basis, rows = (np.vstack([*known[:3], *(known[3:] or [other])]) - 50).T, (X - 50).T
    errors = rows - basis @ np.linalg.lstsq(basis, rows)[0]
    assert (np.linalg.norm(errors, axis=0) / np.linalg.norm(rows, axis=0)).min() > 0.25


def test_repeats_of_one_person_do_not_make_a_centre(tmp_path):
    people, _, labels = table(20, 40)
    X = people.repeat(4, axis=0) + np.random.default_rng(1).normal(0, 0.1, (80, 40))
    names = [f"p{row // 4}" for row in range(80)]
    options = {"label": "status", "group": "person"}
    model = saved(tmp_path, X, options, status=np.repeat(labels, 4).tolist(), person=names)
    assert exposed(tmp_path, model, people) == set()


def test_too_few_groups_to_compare_models_leave_no_rows_either():
    X, _, labels = table(40, 8)
    fitted = engine.AutoClassifier().fit(X, labels, groups=labels).predictor_.predictor
    assert fitted.vectors.shape == (1, 8) and not fitted.holds_rows


@pytest.mark.parametrize("size", [1, 2])
def test_the_profile_hides_a_tiny_class_and_the_model_warns(tmp_path, size):
    X, _, labels = table(40, 30)
    labels[:size] = ["rare"] * size
    model = saved(tmp_path, X, status=labels)
    profile, rare = model.summary(Profile), model.classes.index("rare")
    counts = np.array([labels.count(name) * (name != "rare") for name in model.classes])
    rows = X[:, profile.columns]
    by_subtraction = (rows.sum(axis=0) - counts @ profile.means) / size
    for guess in (profile.means[rare], by_subtraction):
        assert np.sqrt(np.mean((guess - rows[:size]) ** 2, axis=1)).min() > 4  # of a spread of 10
    assert model.holds_rows


def sketch_of(X):
    centre, scale = X.mean(axis=0), X.std(axis=0)
    return TrainingSketch.of(X, np.arange(X.shape[1]), centre, scale).wrapped(X, scale)


def recognised(sketch, X):
    return sketch.recognises(sketch.project(X), np.arange(len(X)))


@pytest.mark.parametrize("columns", [2, 3, 4, 5, 300])
def test_the_sketch_recognises_rounded_rows_but_cannot_be_solved_for_them(columns):
    X = table(60, columns)[0]
    sketch = sketch_of(X)
    assert recognised(sketch, X.round(3)).all()
    assert sketch.matches(sketch.project(table(2000, columns, seed=1)[0])).mean() < 0.02 / columns
    solved = sketch.points @ np.linalg.pinv(sketch.weights) + sketch.centre
    by_mean = np.linalg.norm(X - X.mean(axis=0), axis=1)
    assert np.median(cdist(X, solved).min(axis=1) / by_mean) > 0.8


def test_trying_every_possible_row_gives_mostly_false_matches():
    X = table(60, 3)[0].round()
    sketch = sketch_of(X)
    tried = np.array(list(itertools.product(np.arange(30.0, 71), repeat=3)))
    assert recognised(sketch, X).all()
    assert sketch.matches(sketch.project(tried)).sum() > 15 * len(X)


def test_rows_that_could_all_be_tried_are_not_sketched():
    X = np.random.default_rng(0).integers(2, size=(60, 8)).astype(float)
    assert len(sketch_of(X).points) == 0 and not recognised(sketch_of(X), X).any()


def test_clusters_keep_to_a_class_and_take_one_row_of_a_group():
    X, groups = table(90, 5)[0], np.arange(90) // 5
    members = clusters(squared_distances(X), groups, groups % 2)
    assert len(np.unique(members)) == members.size >= 81
    assert {len(set(own)) for own in groups[members]} == {3}
    assert np.mean(np.ptp(groups[members] % 2, axis=1) == 0) > 0.85
