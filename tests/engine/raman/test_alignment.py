"""Spectra of differently calibrated instruments are brought together."""

import numpy as np
import pytest

from swarmscope.engine.data.spectrum import Spectrum
from swarmscope.engine.raman.alignment import Align, alignment_for

EVEN = np.arange(400.0, 1800, 2)
UNEVEN = 400 + 1400 * np.linspace(0, 1, 900) ** 1.1


def bands(axis, shift):
    return axis / 2000 + sum(
        np.exp(-(((axis - shift - at) / 9) ** 2)) for at in (520, 1003, 1250, 1450, 1660)
    )


@pytest.mark.parametrize("axis", [EVEN, UNEVEN])
def test_shifted_spectra_become_alike(axis):
    X = np.array([bands(axis, shift) for shift in (0, 0, 2, 2.7)])
    alignment = Align(axis).fit(X, np.zeros(4), np.arange(4))
    assert np.diff(alignment.shifts(X)) == pytest.approx([0, 2, 0.7], abs=0.1)
    aligned = alignment.transform(np.vstack([X, bands(axis, -3)]))
    assert np.ptp(aligned, axis=0).max() < 0.02 < 0.2 < np.ptp(X, axis=0).max()


def test_only_different_calibrations_are_aligned():
    def spectrum(shift=0, **fields):
        return Spectrum(EVEN + shift, bands(EVEN, 0), shifts=EVEN + shift, **fields)

    assert not alignment_for([spectrum(), spectrum(laser=785, instrument="a")], EVEN)
    assert alignment_for([spectrum(), spectrum(2)], EVEN)
    assert alignment_for([spectrum(laser=532), spectrum(laser=785)], EVEN)
    assert alignment_for([spectrum(instrument="a"), spectrum(instrument="b")], EVEN)
