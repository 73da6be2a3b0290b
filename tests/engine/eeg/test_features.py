import numpy as np
import pytest
import pywt
from made_eeg import SCALP, brain, sample_of
from scipy import signal, special

from swarmscope.engine.base.errors import CannotJudgeError
from swarmscope.engine.eeg.features.extractor import EegExtractor
from swarmscope.engine.eeg.features.kernels import ORDER_LAGS, order_counts
from swarmscope.engine.eeg.features.montage import common_channels
from swarmscope.engine.eeg.features.paper import fractional_fourier


def extractor(channels=("",), feature_set="standard", window=8):
    return EegExtractor(feature_set=feature_set, channels=channels, window=window, rate=128, top=45)


def measured(values, rate=128, **options):
    own = extractor(**options)
    return dict(zip(own.features().names, own.extract(sample_of(values, ["EEG"], rate))[0], strict=True))


def test_a_sine_has_its_known_measures():
    found = measured(30 * np.sin(2 * np.pi * 10.3 * np.arange(1024) / 128)[None] + 0.01 * brain(8, 1) + 4000)
    assert np.exp(found["power"]) == pytest.approx(30**2 / 2, rel=0.02)
    assert np.exp(found["alpha share"]) > 0.99
    assert np.exp(found["mobility"]) == pytest.approx(10.3, rel=0.02)
    assert np.exp(found["kurtosis"]) == pytest.approx(1.5, rel=0.02)
    assert found["mean size"] == pytest.approx(2 * np.sqrt(2) / np.pi, rel=0.02)


@pytest.mark.parametrize(("rate", "mains"), [(500, 50), (256, 60), (200, 50)])
def test_neither_rate_nor_mains_changes_the_standard_features(rate, mains):
    values = brain(8, 1)
    faster = signal.resample(values, 8 * rate, axis=1) + 60 * np.sin(
        2 * np.pi * mains * np.arange(8 * rate) / rate
    )
    assert measured(faster, rate) == pytest.approx(measured(values), abs=0.06)


def test_orders_are_counted_as_sorting_would():
    row = np.random.default_rng(0).normal(size=300).astype(np.float32)
    counts = np.empty((1, len(ORDER_LAGS), 6))
    order_counts(row[None], 0, counts)
    for lag, own in zip(ORDER_LAGS, counts[0], strict=True):
        orders = np.argsort([row[: -2 * lag], row[lag:-lag], row[2 * lag :]], axis=0)
        assert sorted(own) == sorted(np.unique(orders, axis=1, return_counts=True)[1])


def summaries(bands):
    for band in bands:
        shares = band**2 / (band**2).sum()
        yield from np.log(np.array([(band**2).sum(), band.var(), np.abs(np.diff(band)).sum()]) + 1e-12)
        yield special.entr(shares).sum()


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize("length", [131, 1024, 4097])
def test_the_wavelet_and_fractional_sets_are_the_papers(length):
    values, options = brain(length / 128, 1), {"window": length / 128}
    wavelets = pywt.wavedec(values[0], "db4", level=10)[::-1]
    bins = np.array_split(np.abs(fractional_fourier(values[0], 5.6)), 17)
    for name, bands in (("wavelet", wavelets), ("frft", bins)):
        found = measured(values, feature_set=name, **options)
        assert list(found.values()) == pytest.approx(list(summaries(bands)), abs=1e-7)


@pytest.mark.parametrize("count", [256, 257])
@pytest.mark.parametrize("order", [0.2, 0.5, 1, 1.3, 2, 2.9, 3, 4, 5.6, -0.7])
def test_hermite_gaussians_are_eigenfunctions_of_the_fractional_transform(count, order):
    places = (np.arange(count) - count // 2) / np.sqrt(count)
    for degree in (0, 1, 4):
        wave = special.eval_hermite(degree, np.sqrt(2 * np.pi) * places) * np.exp(-np.pi * places**2)
        wave /= np.abs(wave).max()
        assert (
            np.abs(fractional_fourier(wave, order) - np.exp(-0.5j * np.pi * degree * order) * wave).max()
            < 1e-11
        )


def test_channels_are_found_by_electrode_and_bipolar_ones_derived():
    values = brain(8)
    names = [f"EEG {name.upper()}-REF" for name in SCALP]
    own = extractor(SCALP)
    assert own.extract(sample_of(values[::-1], names[::-1])) == pytest.approx(own.extract(sample_of(values)))
    bipolar, recorded = (
        extractor(("Fp1-C3", "C3-O1")),
        sample_of(values[[0, 2]] - values[[2, 4]], ["FP1-C3", "C3-O1"]),
    )
    assert bipolar.extract(sample_of(values)) == pytest.approx(bipolar.extract(recorded))
    assert common_channels([sample_of(values), recorded], None) == ("C3-O1", "Fp1-C3")
    with pytest.raises(CannotJudgeError, match="montage does not fit"):
        own.extract(recorded)


def test_a_bad_channel_touches_no_feature():
    values, own = brain(8), extractor(SCALP)
    rows = own.extract(sample_of(values, ignored=("C3",)))
    values[2] *= 30
    np.testing.assert_array_equal(own.extract(sample_of(values, ignored=("C3",))), rows)
    assert {own.features().channels[at] for at in np.flatnonzero(np.isnan(rows[0]))} == {"C3"}


def test_faults_are_set_aside_but_a_large_seizure_is_not():
    values = brain(48, 1)
    values[0, 1024:2048] = 7
    values[0, 2500] = 90_000
    values[0, 3072:4096] += 2000 * np.sin(np.linspace(0, 4 * np.pi, 1024))
    values[0, 4096:5120] += 1500 * np.sin(2 * np.pi * 2.5 * np.arange(1024) / 128)
    for limit in (np.inf, 1000):
        values[0, 4096:] = values[0, 4096:].clip(-limit, limit)
        assert extractor().usable_windows(sample_of(values, ["EEG"]))[0].tolist() == [0, 32, 40]


@pytest.mark.parametrize(
    ("values", "rate", "reason"),
    [
        (np.full((1, 1024), 3.0), 128, "flat"),
        (np.arange(1024.0)[None], 128, "flat"),
        (np.clip(20 * brain(8, 1), -200, 200), 128, "saturated"),
        (np.random.default_rng(0).normal(0, 30, (1, 1024)), 128, "white noise"),
        (brain(2, 1), 128, "lasts 2 s"),
        (brain(8, 1, 64), 64, "64 Hz"),
    ],
)
def test_what_cannot_be_judged_says_why(values, rate, reason):
    with pytest.raises(CannotJudgeError, match=reason):
        measured(values, rate)
