"""Preparing spectra: the steps, the recipes to choose among, and the rows that classifiers learn from."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, Self

import numpy as np

from ..base.errors import InputError, NeedsAnswerError
from ..base.monitor import Monitor
from ..base.settings import Settings, setting
from ..data.axes import common_axis, mean_step
from ..data.dataset import Sample
from ..data.rows import Extractor, Features, Transform
from ..data.spectrum import NANOMETRE, SHIFT, Spectrum
from ..data.thinning import thinned
from .baselines import Baseline, background
from .quality import BLANK, on_axis

Derivative = Literal["none", "first", "second"]
Normalising = Literal["none", "length", "snv", "peak", "area"]

_BASELINE_TITLES = {"arpls": "arPLS", "asls": "AsLS", "snip": "SNIP", "polynomial": "polynomial"}
_NORMALISING_TITLES = {"length": "unit length", "snv": "SNV", "peak": "highest peak 1", "area": "unit area"}
_ORDERS = {"none": 0, "first": 1, "second": 2}
_MIN_POINTS = 16
_PROBED, _USUAL_BLANKS = 300, 0.02


class SpectrumSettings(Settings):
    crop_low: float | None = setting(None, "Leave out all shifts below this.", title="Crop from", unit=SHIFT)
    crop_high: float | None = setting(None, "Leave out all shifts above this.", title="Crop to", unit=SHIFT)
    cosmic_rays: bool = setting(
        True, "Bridge spikes that are too narrow to be bands.", title="Remove cosmic rays"
    )
    smoothing: float | None = setting(
        None, "The width of the Savitzky-Golay window; 0 for none.", low=0, high=200, unit=SHIFT
    )
    baseline: Baseline | None = setting(None, "How the background under the bands is found and taken away.")
    baseline_width: float = setting(
        150.0, "Anything broader than about this counts as background.", low=10, high=2000, unit=SHIFT
    )
    derivative: Derivative | None = setting(
        None, "Use the slope or the curvature, which ignores backgrounds."
    )
    normalise: Normalising | None = setting(
        None, "Scale each spectrum so that its overall strength does not count."
    )


class Preparation(Transform):
    """Baseline, then smoothing or derivative, then normalising. Widths are in cm⁻¹."""

    step: float  # the axis's mean spacing
    smoothing: float = 0.0
    baseline: Baseline = "none"
    baseline_width: float = 150.0
    derivative: Derivative = "none"
    normalise: Normalising = "none"

    @classmethod
    def of(cls, settings: SpectrumSettings, axis: np.ndarray, **usual: object) -> Self:
        """The steps that the user fixed, and `usual` for the rest."""
        fixed = settings.model_dump(include=set(cls.model_fields), exclude_none=True)
        return cls(step=mean_step(axis), **usual | fixed)  # pyright: ignore[reportArgumentType]

    def transform(self, X: np.ndarray) -> np.ndarray:
        if self.baseline != "none":
            X = X - self.background(X)
        if self.smoothing or self.derivative != "none":
            X = (
                smooth(X, self.smoothing / self.step, _ORDERS[self.derivative])
                / self.step ** _ORDERS[self.derivative]
            )
        return _normalise(X, self.normalise)

    def background(self, X: np.ndarray) -> np.ndarray:
        return background(X, self.baseline, self.step, self.baseline_width)

    def describe(self) -> str:
        steps = [
            self.baseline != "none" and f"{_BASELINE_TITLES[self.baseline]} baseline",
            self.smoothing and f"smoothed over {self.smoothing:g} {SHIFT}",
            self.derivative != "none" and f"{self.derivative} derivative",
            _NORMALISING_TITLES.get(self.normalise),
        ]
        return ", ".join(step for step in steps if step) or "none"


def smooth(X: np.ndarray, window: float, derivative: int = 0) -> np.ndarray:
    """Savitzky-Golay of order 2 over about `window` points, which is never fewer than 5."""
    from scipy.ndimage import correlate1d

    return correlate1d(
        X, _savitzky_golay(max(round((window - 1) / 2), 2), derivative), axis=-1, mode="nearest"
    )


@lru_cache
def _savitzky_golay(half: int, derivative: int) -> np.ndarray:
    """Worked out here because importing scipy.signal takes longer than classifying a thousand spectra."""
    return np.linalg.pinv(np.vander(np.arange(-half, half + 1.0), 3, increasing=True))[derivative] * max(
        derivative, 1
    )


def _normalise(X: np.ndarray, how: Normalising) -> np.ndarray:
    if how == "none":
        return X
    if how == "snv":
        X = X - X.mean(axis=1, keepdims=True)
    if how in ("length", "snv"):
        size = np.sqrt(np.einsum("ij,ij->i", X, X) / (X.shape[1] if how == "snv" else 1))
    else:
        size = np.abs(X).max(axis=1) if how == "peak" else np.abs(X).sum(axis=1)
    return X / np.where(size > 0, size, 1)[:, None]


# Plainest first. All but the last two ignore the exposure.
_RECIPES: tuple[dict[str, object], ...] = (
    {"normalise": "snv"},
    {"normalise": "length"},
    {"smoothing": 20.0, "derivative": "first", "normalise": "length"},
    {"smoothing": 40.0, "derivative": "first", "normalise": "length"},
    {"smoothing": 40.0, "derivative": "second", "normalise": "length"},
    {"smoothing": 12.0, "baseline": "snip", "normalise": "length"},
    {"smoothing": 12.0, "baseline": "snip", "normalise": "peak"},
    {"smoothing": 12.0},
    {"smoothing": 20.0, "derivative": "first"},
)


class SpectrumRows(Extractor):
    """One row for each spectrum: its intensities on a fixed axis."""

    axis: np.ndarray
    settings: SpectrumSettings
    needs_bands: bool = False  # a spectrum of background alone is refused as a blank

    def features(self) -> Features:
        digits = shift_digits(self.axis)
        edges = np.concatenate([self.axis[:1], (self.axis[1:] + self.axis[:-1]) / 2, self.axis[-1:]])
        names = tuple(f"{shift:.{digits}f} {SHIFT}" for shift in self.axis.tolist())
        return Features(names=names, low=edges[:-1], high=edges[1:], unit=SHIFT)

    def extract(self, sample: Sample) -> np.ndarray:
        return on_axis(sample.content, self.axis, self.settings.cosmic_rays, self.needs_bands)[None]

    def expects(self) -> str:
        return f"a Raman spectrum that covers {self.axis[0]:.0f} to {self.axis[-1]:.0f} {SHIFT}"

    def preprocessors(self) -> Sequence[Transform]:
        choices = (Preparation.of(self.settings, self.axis, **usual) for usual in _RECIPES)
        return list({choice.describe(): choice for choice in choices}.values())


def shift_digits(axis: np.ndarray) -> int:
    """The fewest decimals with which every point still names itself."""
    return max(int(np.ceil(-np.log10(np.diff(axis).min() / 1.01))), 0)


def rows_for(samples: Sequence[Sample], settings: SpectrumSettings) -> tuple[SpectrumRows, tuple[str, ...]]:
    """Rows on the cropped overlap of the samples' axes, with a note if they had to be resampled."""
    spectra: list[Spectrum] = [sample.content for sample in samples]
    axes = [spectrum.shifts for spectrum in spectra if spectrum.shifts is not None]
    if any(spectrum.shifts is None and spectrum.unit == NANOMETRE for spectrum in spectra):
        raise NeedsAnswerError(
            "laser", "An axis is in nm, and the file does not name the laser. Give its wavelength."
        )
    if not axes:
        raise InputError(
            "The axis counts pixels, not Raman shift. Calibrate it in the instrument's program and export it again."
        )
    axis, note = common_axis(axes, SHIFT)
    return SpectrumRows(axis=axis[cropped(axis, settings)], settings=settings), (note,) if note else ()


def refusing_blanks(rows: SpectrumRows, samples: Sequence[Sample], monitor: Monitor) -> SpectrumRows:
    """The same rows, needing bands, unless these samples often have none, as a class of controls may."""
    strict, probed = rows.replace(needs_bands=True), thinned(samples, _PROBED)
    blanks = 0
    for sample in probed:
        monitor.check()
        try:
            strict.extract(sample)
        except InputError as error:
            blanks += str(error) == BLANK
    return strict if blanks <= _USUAL_BLANKS * len(probed) else rows


def cropped(axis: np.ndarray, settings: SpectrumSettings) -> slice:
    low = -np.inf if settings.crop_low is None else settings.crop_low
    high = np.inf if settings.crop_high is None else settings.crop_high
    kept = slice(int(np.searchsorted(axis, low)), int(np.searchsorted(axis, high, side="right")))
    if len(axis[kept]) < _MIN_POINTS:
        raise InputError(
            f"Only {len(axis[kept])} points are left to work on, and {_MIN_POINTS} are needed. "
            f"The spectra share {axis[0]:g} to {axis[-1]:g} {SHIFT}."
        )
    return kept
