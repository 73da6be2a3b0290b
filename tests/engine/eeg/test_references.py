"""Recordings with different references are measured alike."""

import numpy as np
import pytest
from made_eeg import brain, sample_of

from swarmscope.engine.eeg.settings import EegTrainSettings
from swarmscope.engine.eeg.training import make_extractor

NAMES = ("Fp1", "C3", "O1", "Fp2", "C4", "O2", "Cz")
*SCALP, LEFT_EAR, RIGHT_EAR = brain(8, 9)
VALUES = np.array(SCALP)


def referred(suffix, reference, values=VALUES, **fields):
    return sample_of(values - reference, [f"EEG {name}{suffix}" for name in NAMES], **fields)


EARS, AVERAGE = referred("-LE", (LEFT_EAR + RIGHT_EAR) / 2), referred("-AVG", VALUES.mean(axis=0))
EACH_EAR = sample_of(
    VALUES - ([LEFT_EAR] * 3 + [RIGHT_EAR] * 4), [f"{name}-A{1 + (at > 2)}" for at, name in enumerate(NAMES)]
)
BIPOLAR = sample_of(VALUES[[0, 1, 3, 4]] - VALUES[[1, 2, 4, 5]], ["Fp1-C3", "C3-O1", "Fp2-C4", "C4-O2"])


def extractor_for(*samples, features="standard"):
    return make_extractor(samples, EegTrainSettings(features=features), 4.0)[0]


@pytest.mark.parametrize("features", ["standard", "signal"])
@pytest.mark.parametrize(("other", "channels"), [(AVERAGE, 7), (EACH_EAR, 6), (BIPOLAR, 4)])
def test_one_brain_gives_the_same_features(other, channels, features):
    extractor = extractor_for(EARS, other, features=features)
    assert len(extractor.channels) == channels
    expected = extractor.extract(EARS)
    assert extractor.extract(other) == pytest.approx(expected, abs=0.01)
    assert extractor.extract(referred("-REF", LEFT_EAR)) == pytest.approx(expected, abs=0.01)


def test_one_reference_is_left_as_recorded():
    extractor = extractor_for(EARS, EARS, features="signal")
    assert extractor.reference == "recorded"
    assert extractor.extract(EARS)[0, 0] == pytest.approx(EARS.content.read([1], 0, 4)[0])


@pytest.mark.parametrize("fault", ["gap", "glitch", "marked"])
def test_a_faulty_channel_does_not_spoil_the_others(fault):
    values = VALUES.copy()
    values[6, ::400] = {"gap": np.nan, "glitch": 1e5, "marked": 200}[fault]
    sample = referred("-LE", 0, values, ignored=("EEG Cz-LE",) * (fault == "marked"))
    extractor = extractor_for(EARS, AVERAGE, features="signal")
    found = dict(zip(extractor.channels, extractor.extract(sample)[0], strict=True))
    assert np.isnan(found["Cz"]).all()
    assert found["C3"] == pytest.approx((VALUES[1] - VALUES[:6].mean(axis=0))[:512])
