import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.estimators.settings import SynapseSettings
from swarmscope.engine.estimators.synapse import SynapseNetClassifier
from swarmscope.engine.estimators.synapse_training import Network
from swarmscope.engine.store.records import pack, restore


def crossed(rows, seed):
    """Exclusive or of the first two columns; the third is noise."""
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return X, (X[:, 0] * X[:, 1] > 0).astype(int)


@pytest.mark.parametrize("widths", [[4, 3], [4, 5, 3], [4, 3, 2, 3]])
def test_gradient_matches_finite_differences(widths):
    rng = np.random.default_rng(0)
    network = Network(widths, rng, np.float64)
    network.values += rng.normal(0, 0.5, network.values.shape)
    data = rng.normal(size=(7, 4)), np.arange(7) % 3, rng.uniform(0.5, 2, 7), 0.3
    gradient = network.gradient(*data)[1].copy()

    def objective(index, shift):
        network.values[index] += shift
        squares = sum((layer.weight**2).sum() + (layer.slope**2).sum() for layer in network.layers)
        value = network.gradient(*data)[0] + 0.3 / 2 * squares
        network.values[index] -= shift
        return value

    differences = [(objective(i, 1e-6) - objective(i, -1e-6)) / 2e-6 for i in range(len(gradient))]
    assert gradient == pytest.approx(differences, abs=1e-7)


def test_learns_exclusive_or_in_any_units():
    (X, y), (new, truth) = crossed(300, 0), crossed(500, 1)
    factors, offsets = np.array([1e-3, 1e3, 1]), np.array([5, -1e5, 0])
    plain = SynapseNetClassifier().fit(X, y)
    rescaled = SynapseNetClassifier().fit(X * factors + offsets, y)
    assert plain.score(new, truth) > 0.93
    assert (rescaled.predict(new * factors + offsets) == plain.predict(new)).mean() > 0.99
    assert plain.learned_.selected[-1] == 2
    (curve,) = plain.curves_
    assert {step.measure for step in curve.steps} == {"loss"}
    assert curve.steps[-1].best < curve.steps[0].best / 3


def test_synapse_functions_are_what_the_net_computes():
    X, y = crossed(100, 0)
    X[:, 1] = 50 * X[:, 1] + 200
    net = SynapseNetClassifier(SynapseSettings(hidden_layers=0, epochs=5)).fit(X, y).learned_.predictor
    values, functions = net.synapse_functions(1, 9)
    assert X[:, 1].min() <= values[0] < 200 < values[-1] <= X[:, 1].max()
    scores = net.scores(np.column_stack([np.zeros(9), values, np.zeros(9)]))
    assert scores - scores[0] == pytest.approx(functions.T - functions.T[0])


def test_is_stored_and_ignores_the_thread_count():
    X, y = crossed(40, 0)
    settings = SynapseSettings(epochs=3, batch=1)
    one, two = (SynapseNetClassifier(settings, n_jobs=jobs).fit(X, y).predictor_ for jobs in (1, 2))
    assert fingerprint(one) == fingerprint(two)
    assert (restore(*pack(one)).scores(X) == one.scores(X)).all()


def test_trains_on_one_group_or_a_few_rows():
    X, y = np.array([[0.0, 1], [0.1, 1], [1, 1], [1.1, 1]]), np.array([0, 0, 1, 1])
    for groups in (None, np.zeros(4), y):
        fitted = SynapseNetClassifier().fit(X, y, groups)
        assert fitted.predict(X).tolist() == y.tolist()
    assert fitted.predict_proba(X)[0, 0] > 0.7


def test_passes_the_estimator_checks():
    check_estimator(SynapseNetClassifier(SynapseSettings(epochs=10)), on_skip=None)
