"""The pure spectra, and what their repeats say about noise and drift."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..base.errors import InputError
from ..base.stored import Stored
from ..data.axes import mean_step
from ..io.columns import fold_text
from ..pipeline.caveat import Caveat, caveat
from .preparation import smooth
from .quality import noise_level, wide_spikes

_NOISE_BLOCK = 64  # points
_MIN_NOISE = 5e-4  # of a typical highest band, for references that were averaged or smoothed
_MAX_REPEATS = 200
_MAX_VARIATIONS = 4
_ALIKE = 0.7  # the correlation of two references' bands
_MIN_OWN = 0.04  # of a reference's bands


class References(Stored):
    names: tuple[str, ...]
    axis: np.ndarray
    spectra: np.ndarray  # components x points, each above its own lowest level
    floors: np.ndarray  # those levels, which are mostly the detector's offset
    repeats: tuple[int, ...]
    noise: np.ndarray  # the standard deviation at each point of one measured spectrum
    variations: tuple[np.ndarray, ...]  # the ways each component's repeats differ beyond noise and gain
    gain_spread: float = 0.0
    exposure: float | None = None  # seconds
    solvent: int | None = None  # the component that all the others are dissolved in

    @property
    def height(self) -> float:
        return float(np.median(self.spectra.max(axis=1)))


def from_pure(
    names: Sequence[str], axis: np.ndarray, repeats: Sequence[np.ndarray], exposure: float | None
) -> References:
    """`repeats` holds each component's spectra, all at one exposure."""
    means = np.array([rows.mean(axis=0) for rows in repeats])
    fits = [_beyond_gain(rows[:_MAX_REPEATS], mean) for rows, mean in zip(repeats, means, strict=True)]
    leftovers = [left if len(left) > 1 else mean[None] for (left, _), mean in zip(fits, means, strict=True)]
    noise = _noise_profile(np.concatenate(leftovers), means)
    counts = [len(rows) for rows in repeats]
    return _assemble(
        names,
        axis,
        means,
        noise,
        counts,
        variations=tuple(_variations(left, noise) for left, _ in fits),
        gain_spread=float(np.sqrt(np.mean([gains.var() for _, gains in fits]))),
        exposure=exposure,
    )


def from_mixtures(
    names: Sequence[str], axis: np.ndarray, X: np.ndarray, amounts: np.ndarray, exposure: float | None
) -> References:
    """The pure spectra that best explain mixtures of known composition (classical least squares)."""
    if np.linalg.matrix_rank(amounts, tol=1e-3) < len(names):
        raise InputError(
            "These mixtures cannot tell the components apart, since some always come together. "
            "Add other mixtures, or the pure spectra."
        )
    means = np.linalg.lstsq(amounts, X, rcond=None)[0]
    left = (X - amounts @ means)[:_MAX_REPEATS]
    noise = _noise_profile(left if len(X) > 2 * len(names) else X[:_MAX_REPEATS], means)
    counts = np.maximum(1 / np.diag(np.linalg.inv(amounts.T @ amounts)), 1).astype(int).tolist()
    return _assemble(
        names,
        axis,
        means,
        noise,
        counts,
        variations=(np.empty((0, len(axis))),) * len(names),
        exposure=exposure,
    )


def without_rays(rows: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """Repeats of one spectrum, without the narrow peaks that only one of them has."""
    if len(rows) < 3:
        return rows
    typical = np.median(rows, axis=0)
    left, gains = _beyond_gain(rows, typical)
    return rows - wide_spikes(left, np.outer(gains, typical), mean_step(axis)) * np.sqrt(1 - 1 / len(rows))


def with_solvent(references: References, choice: str | None) -> References:
    """`choice` is a component's name, "none", or None to find it."""
    if choice is None:
        return references.replace(solvent=_find_solvent(references))
    names = [fold_text(name) for name in references.names]
    if fold_text(choice) not in (*names, "none"):
        raise InputError(
            f"solvent cannot be {choice!r}: it should be none or one of {', '.join(references.names)}."
        )
    return references.replace(solvent=names.index(fold_text(choice)) if fold_text(choice) in names else None)


def library_caveats(references: References) -> tuple[Caveat, ...]:
    """What in these pure spectra will mislead a fit."""
    from scipy.optimize import nnls

    bands = _bands(references)[1]
    own = [nnls(np.delete(bands, at, axis=0).T, bands[at], maxiter=1000)[1] for at in range(len(bands))]
    redundant = tuple(compress(references.names, own < _MIN_OWN * np.linalg.norm(bands, axis=1)))
    caveats = [caveat("redundant_reference", names=redundant)] * bool(redundant)
    return (*caveats, *[caveat("missing_solvent")] * may_lack_solvent(references))


def may_lack_solvent(references: References) -> bool:
    """Whether all the spectra share bands that are no one component's."""
    # Water's bands are broad, so only a stiff background is taken away here.
    spectra, place = _bands(references)[0], np.linspace(-1, 1, len(references.axis))
    shapes = spectra - np.polyfit(place, spectra.T, 5).T @ np.vander(place, 6).T
    return references.solvent is None and bool(np.corrcoef(shapes).min() > _ALIKE)


def _bands(references: References) -> tuple[np.ndarray, np.ndarray]:
    """The smoothed spectra, with and without their broad background."""
    spectra = smooth(references.spectra, 20 / mean_step(references.axis))
    return spectra, spectra - smooth(spectra, 300 / mean_step(references.axis))


def _assemble(
    names: Sequence[str],
    axis: np.ndarray,
    means: np.ndarray,
    noise: np.ndarray,
    counts: Sequence[int],
    **rest: object,
) -> References:
    likeness = np.corrcoef(means) - np.eye(len(means))
    if likeness.max() > 1 - 1e-6:
        first, second = divmod(int(likeness.argmax()), len(likeness))
        raise InputError(
            f"{names[first]} and {names[second]} have the same spectrum, so no rule can tell them apart."
        )
    spectra = _denoise(means, noise / np.sqrt(counts)[:, None])
    floors = np.percentile(spectra, 1, axis=1)
    return References(
        names=tuple(names),
        axis=axis,
        spectra=spectra - floors[:, None],
        floors=floors,
        repeats=tuple(counts),
        noise=noise,
        **rest,  # pyright: ignore[reportArgumentType]
    )


def _beyond_gain(rows: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What is left of each repeat after its gain and offset, and the gains."""
    shape, centred = mean - mean.mean(), rows - rows.mean(axis=1, keepdims=True)
    gains = centred @ shape / (shape @ shape)
    return (centred - np.outer(gains, shape)) * np.sqrt(len(rows) / max(len(rows) - 1, 1)), gains


def _noise_profile(rows: np.ndarray, means: np.ndarray) -> np.ndarray:
    blocks = np.array_split(np.arange(rows.shape[1]), max(rows.shape[1] // _NOISE_BLOCK, 1))
    levels = np.array([np.median(noise_level(rows[:, block])) for block in blocks])
    levels = np.clip(levels, np.median(levels) / 2, np.median(levels) * 3)
    least = _MIN_NOISE * np.median(np.ptp(means, axis=1))
    return np.interp(np.arange(rows.shape[1]), [block.mean() for block in blocks], np.hypot(levels, least))


def _denoise(means: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Drop fine detail where it is no larger than the noise: a fit would take it for a component's mark."""
    from scipy.ndimage import uniform_filter1d

    result, finer, before = np.zeros_like(means), means, np.eye(1, 101, 50)[0]
    for window in (5, 9, 17, 33):
        coarser, after = smooth(means, window), smooth(np.eye(1, 101, 50)[0], window)
        detail = finer - coarser
        expected = noise**2 * ((before - after) ** 2).sum()
        power = uniform_filter1d(detail**2, 3 * window, axis=1)
        result += detail * np.clip(1 - 1.3 * expected / np.maximum(power, 1e-300), 0, 1)
        finer, before = coarser, after
    return result + finer


def _variations(left: np.ndarray, noise: np.ndarray) -> np.ndarray:
    _, sizes, shapes = np.linalg.svd(left / noise, full_matrices=False)
    # Noise alone reaches about the sum of the roots of the two dimensions.
    real = sizes[:_MAX_VARIATIONS] > 1.6 * (len(left) ** 0.5 + left.shape[1] ** 0.5)
    return (sizes[:, None] * shapes)[:_MAX_VARIATIONS][real] * noise / len(left) ** 0.5


def _find_solvent(references: References) -> int | None:
    """The component whose whole spectrum, and no small one, is part of every other."""
    spectra, bands = _bands(references)
    sizes = np.linalg.norm(spectra, axis=1)
    weakest = int(sizes.argmin())
    lacking = np.linalg.norm(np.maximum(spectra[weakest] - spectra, 0), axis=1) / sizes[weakest]
    # A spectrum also fits under the others' fluorescence, but then its bands, if it has any, are not there.
    shares = bands @ bands[weakest] / (bands[weakest] @ bands[weakest])
    strengths = np.linalg.norm(bands, axis=1)
    bare = strengths[weakest] < 0.25 * min(sizes[weakest], np.median(np.delete(strengths, weakest)))
    bands_fit = shares.min() > 0.5 or bare
    is_solvent = lacking.max() < 0.12 and bands_fit and sizes[weakest] > 0.1 * np.median(sizes)
    return weakest if is_solvent else None
