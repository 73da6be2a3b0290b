"""The regressors, as scikit-learn estimators and on the kinds of data that they are for."""

import threading

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import check_estimator

from swarmscope.engine.base.errors import CancelledError
from swarmscope.engine.base.monitor import Monitor
from swarmscope.engine.estimators.regression import auto, searches
from swarmscope.engine.estimators.regression.auto import AutoRegressor
from swarmscope.engine.estimators.regression.plain import PlsRegressor, RidgeRegressor, SvrRegressor
from swarmscope.engine.raman.preparation import SpectrumSettings
from swarmscope.engine.raman.preprocessors import for_quantities
from swarmscope.engine.vna.features import SweepExtractor, with_positions
from swarmscope.engine.vna.responses import echo_delays, resonances

AXIS = np.linspace(400, 1800, 200)
BAND = 1000.0
SPECTRAL = {"preprocessors": for_quantities(SpectrumSettings(), AXIS), "ordered": True}
FREQUENCY = np.linspace(1e9, 6e9, 401)


def spectra(count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The analyte's band and a solvent's on a sloping background, at varying exposure."""
    rng = np.random.default_rng(seed)
    y = rng.uniform(0, 1, count)
    analyte, solvent = (np.exp(-0.5 * ((AXIS - centre) / 15) ** 2) for centre in (BAND, 1500))
    X = np.outer(y, analyte) + 3 * solvent + np.outer(rng.uniform(1, 1.2, count), AXIS / 1000)
    return X * rng.uniform(0.5, 2, (count, 1)) + 0.01 * rng.normal(size=X.shape), y


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [
        AutoRegressor(inner_folds=2, curved=False),
        PlsRegressor(),
        RidgeRegressor(inner_folds=2),
        SvrRegressor(inner_folds=2, C=10, gamma=0.3),
        searches.GaRegressor(inner_folds=2, inner_repeats=1, budget=10, search_rows=50),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learn_accepts_it(model):
    check_estimator(model)


def test_auto_beats_plain_pls_on_spectra_and_names_the_band():
    model, plain = AutoRegressor().fit(*spectra(80), **SPECTRAL), PlsRegressor().fit(*spectra(80))
    X, y = spectra(200, seed=1)
    assert np.std(model.predict(X) - y) < 0.5 * np.std(plain.predict(X) - y)
    assert AXIS[model.learned_.selected[0]] == pytest.approx(BAND, abs=30)
    assert model.importance_.shape == AXIS.shape and model.importance_.sum() == pytest.approx(1)


def test_auto_finds_curves_among_many_columns_in_unlike_units():
    X, y = make_friedman1(500, 60, noise=0.5, random_state=0)[:2]
    X *= np.logspace(-6, 6, 60)
    X[:, -1], X[::40, -2] = 5.0, np.nan
    model = AutoRegressor().fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.85
    assert set(model.learned_.selected[:5]) == set(range(5))


def test_auto_chooses_on_a_subsample_of_many_rows_and_fits_on_all(monkeypatch):
    monkeypatch.setattr(auto, "_MAX_CHOOSING_ROWS", 100)
    X, y = make_friedman1(1400, noise=0.5, random_state=0)[:2]
    model = AutoRegressor().fit(X[:400], y[:400])
    assert "chosen on 100 rows" in model.learned_.notes[0]
    assert model.score(X[400:], y[400:]) > 0.9


@pytest.mark.parametrize("kind", searches.SearchRegressor.__subclasses__(), ids=lambda kind: kind.__name__)
def test_every_search_predicts_and_reports_its_curve(kind):
    model = kind(budget=40, inner_folds=3, inner_repeats=1).fit(*spectra(30), ordered=True)
    assert model.score(*spectra(100, seed=1)) > 0.6
    assert model.curves_ and model.learned_.parameters["regressor"] == "pls"


@pytest.mark.parametrize(
    "model",
    [AutoRegressor(inner_folds=2), SvrRegressor(), searches.GaRegressor(regressor="ridge", budget=20)],
    ids=lambda model: type(model).__name__,
)
def test_threads_change_nothing_and_cancelling_stops_it(model):
    X, y = spectra(70)
    one, three = (
        model.set_params(n_jobs=jobs).fit(X, y, ordered=True).predict_interval(X) for jobs in (1, 3)
    )
    assert np.array_equal(one, three)
    cancel = threading.Event()
    with pytest.raises(CancelledError):
        model.fit(X, y, monitor=Monitor(lambda *_: cancel.set(), cancel=cancel))


def test_preparations_keep_the_steps_that_the_user_fixed():
    choices = for_quantities(SpectrumSettings(normalise="peak", derivative="none"), AXIS)
    assert {(one.normalise, one.derivative) for one in choices} == {("peak", "none")}
    assert not any("logarithm" in one.describe() for one in choices)


def test_a_faint_echo_is_timed_behind_the_direct_coupling():
    def pulses(*delays_and_sizes: tuple[float, float]) -> np.ndarray:
        return np.sum([size * np.exp(-2j * np.pi * FREQUENCY * at) for at, size in delays_and_sizes], axis=0)

    sweeps = np.array([pulses((1.5e-9, 1), (2.5e-9, 0.2), (at, 0.15)) for at in (5.03e-9, 9.51e-9)])
    assert echo_delays(FREQUENCY, sweeps) * 1e9 == pytest.approx(
        np.array([[1.5, 5.03], [1.5, 9.51]]), abs=0.02
    )


def test_a_resonance_is_placed_between_the_points():
    dip = 1 - 0.8 / (1 + ((FREQUENCY - 2.3456e9) / 1e8) ** 2)
    assert resonances(FREQUENCY, dip[None])[0] == pytest.approx([2.3456e9, 6e9], abs=1e6)


def test_positions_come_after_a_sweeps_other_features():
    measures = ("magnitude", "time")
    plain = SweepExtractor(frequency=FREQUENCY, pairs=("",), parameters=("S21",), measures=measures, bands=5)
    more = plain.replace(measures=with_positions(measures))
    assert more.features().names[:-4] == plain.features().names
    assert more.places(np.arange(len(more.features().names)))[1].tolist() == [*range(5), *[5] * 11]
    assert with_positions(("magnitude", "slope")) == ("magnitude", "slope", "resonance")
