"""Noticing a spectrum whose bands are not those of any training spectrum.

Distances between prepared rows miss this: normalised noise is as far from other noise as from any substance,
and a weak spectrum's slope is near every other weak one's.
"""

import math
from typing import Self

import numpy as np

from ..data.axes import mean_step
from ..data.folds import subsample
from ..data.rows import Rows
from ..estimators.centres import centres, clusters, squared_distances
from ..pipeline.data import TrainingData
from ..pipeline.model import Check
from .preparation import SpectrumRows
from .quality import binned, noise_level, polynomials

OTHER_BANDS = "Its bands are unlike those of every training spectrum. It is probably another substance."

_MAX_SPECTRA = 1000
_BIN_WIDTH = 8.0  # cm⁻¹
_BLUR, _BACKGROUND_BLUR = 6.0, 40.0  # cm⁻¹; the first forgives another instrument's calibration
_TREND_DEGREE = 3
_NOISE_MARGIN = 1.5
_MIN_LIMIT = 0.65  # a correlation of about 0.75
_MAX_LIMIT = 0.8  # training spectra that differ more are of many substances, and so may the next one be
_MARGIN_OVER_RARE = 1.1
_EXCESS_QUANTILE = 0.75
_ENOUGH_SPECTRA, _MAX_RANK = 150, 3
# A spectrum is taken for noise if it leaves this share unmatched, and has no peaks (white noise has 3).
_NOISE_ALONE, _NOISE_KURTOSIS = 0.85, 4.5


class BandCheck(Check):
    """The share of a spectrum's bands that neither its noise nor the most alike training spectra explain."""

    known: np.ndarray  # centres of a few training spectra's bands, at unit length
    noise_factor: float  # noise that is not white is larger than its point-to-point level says
    limit: float
    pooled: bool = False  # in older models, `known` holds each spectrum's own bands

    @property
    def holds_rows(self) -> bool:
        return not self.pooled

    @classmethod
    def fit(cls, data: TrainingData, x: np.ndarray) -> Self:
        data = data[subsample(data.strata, data.groups, _MAX_SPECTRA, np.random.default_rng(0))]
        measured, groups = _bands(data.rows), data.groups
        shapes = _unit(measured)
        matches = np.sort(np.where(groups[:, None] == groups, 0, measured @ shapes.T), axis=1)
        whole, left = _powers(measured, matches[:, -1])
        peaked = np.mean(shapes**4, axis=1) * shapes.shape[1] ** 2 > _NOISE_KURTOSIS
        noisy = (left > _NOISE_ALONE**2 * whole) & ~peaked
        usual = float(np.median(left[noisy])) ** 0.5 if noisy.mean() >= 0.1 else 1.0
        factor = _NOISE_MARGIN * max(usual, 1.0)
        # A small, varied set has not shown all its kinds yet, so each spectrum's closest matches are not counted on.
        rank = min(math.ceil(_ENOUGH_SPECTRA / len(measured)), _MAX_RANK, len(measured))
        members = clusters(squared_distances(shapes), groups)
        known = _unit(centres(shapes, members))
        # A centre of unlike spectra matches none of them well, and the limit must allow for that too.
        rare = max(
            float(np.quantile(_shares(*_powers(measured, best), factor), 0.98))
            for best in (matches[:, -rank], _best_matches(measured, known))
        )
        limit = max(_MIN_LIMIT, _MARGIN_OVER_RARE * rare)
        # A centre matches a new spectrum a little less well than the most alike of its members would.
        usable = (groups[:, None, None] != groups[members]).all(axis=2)
        by_centre, by_member = (
            _shares(*_powers(measured, products.max(axis=1, where=usable, initial=0)), factor)
            for products in (measured @ known.T, (measured @ shapes.T)[:, members].max(axis=2))
        )
        excess = max(float(np.quantile(by_centre**2 - by_member**2, _EXCESS_QUANTILE)), 0.0)
        limit = math.sqrt(limit**2 + excess) if limit < _MAX_LIMIT else np.inf
        return cls(known=known, noise_factor=factor, limit=limit, pooled=True)

    def reasons(self, rows: Rows, x: np.ndarray) -> list[str | None]:
        measured = _bands(rows)
        shares = _shares(*_powers(measured, _best_matches(measured, self.known)), self.noise_factor)
        return [OTHER_BANDS if share > self.limit else None for share in shares]


def _bands(rows: Rows) -> np.ndarray:
    """Each spectrum's bands, without background and in units of its own noise."""
    from scipy.ndimage import gaussian_filter1d

    X, extractor = rows.X, rows.extractor
    assert isinstance(extractor, SpectrumRows)
    step = mean_step(extractor.axis)
    width = int(np.clip(round(_BIN_WIDTH / step), 1, len(extractor.axis) // 8))

    def bands_of(spectra: np.ndarray) -> np.ndarray:
        fine, broad = (
            gaussian_filter1d(spectra, blur / (width * step)) for blur in (_BLUR, _BACKGROUND_BLUR)
        )
        return fine - broad

    coarse = binned(X, width)
    trends = polynomials(coarse.shape[1])[:, : _TREND_DEGREE + 1]
    passed = np.linalg.norm(bands_of(np.eye(1, coarse.shape[1], coarse.shape[1] // 2))) / width**0.5
    noise = np.maximum(noise_level(X), 1e-6 * np.ptp(X, axis=1)) * passed + 1e-300
    return (bands_of(coarse - coarse @ trends @ trends.T) / noise[:, None]).astype(np.float32)


def _unit(bands: np.ndarray) -> np.ndarray:
    return bands / (np.linalg.norm(bands, axis=1, keepdims=True) + 1e-30)


def _best_matches(bands: np.ndarray, known: np.ndarray) -> np.ndarray:
    return (bands @ known.T).max(axis=1, initial=0)


def _powers(bands: np.ndarray, matches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's mean square, and what is left of it by its match: its product with one known row."""
    whole = np.einsum("ij,ij->i", bands, bands)
    return whole / bands.shape[1], (whole - np.maximum(matches, 0) ** 2) / bands.shape[1]


def _shares(whole: np.ndarray, left: np.ndarray, noise_factor: float) -> np.ndarray:
    return np.sqrt(np.maximum(left - noise_factor**2, 0) / (whole + 1e-30))
