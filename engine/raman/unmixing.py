"""How much of each reference a spectrum holds: a non-negative fit over a background of unknown size.

The background is a sum of cosines whose prior variance falls steeply with their frequency. Its overall size
is chosen for each spectrum by marginal likelihood, so a clean spectrum is fitted with little more than an
offset and keeps its broad bands, and a fluorescent one is fitted by its narrow bands alone.
"""

from dataclasses import dataclass, fields

import numpy as np

from ..data.axes import mean_step
from .quality import binned, wide_spikes

STRAY_SIGMAS = 5.5  # a band of the residual that stands this high is no noise

_FINEST_BACKGROUND = 80.0  # cm⁻¹ from a crest to a trough
_BACKGROUND_SIZES = 10.0 ** np.arange(-3, 6.1, 0.5)
_LARGEST_SHIFT = 8.0  # cm⁻¹; calibrations differ by about 6
_SMALLEST_SHIFT = 0.1  # points
_SUSPECT_SIGMAS = 6.0
_BAND_CHANGE = 0.15
_BAND_MOVE = 4.0  # cm⁻¹
_BIN_WIDTH = 4.0  # cm⁻¹


@dataclass(frozen=True, eq=False)
class Unmixed:
    """One row, or one number, for each spectrum."""

    aligned: np.ndarray  # the spectra, moved onto the references' calibration
    shift: np.ndarray  # by how much they were off, in cm⁻¹
    coefficients: np.ndarray  # only the solvent's can be negative
    errors: np.ndarray  # their standard errors
    total_error: np.ndarray  # that of their sum
    background: np.ndarray
    residual: np.ndarray
    misfit: np.ndarray  # the residual's size on the scale of a band, in units of the references' noise
    explained: np.ndarray  # the share of the bands' energy that the fit accounts for
    evidence: np.ndarray  # how far the fitted bands stand above the misfit, in standard deviations
    excess_sigmas: np.ndarray  # of the residual's tallest band
    stray_height: np.ndarray  # of the tallest that is no known band moved, as a share of the fit's
    stray_sigmas: np.ndarray
    stray_at: np.ndarray  # cm⁻¹

    @property
    def total(self) -> np.ndarray:
        return np.maximum(self.coefficients.sum(axis=1), 1e-30)


class Unmixer:
    """`noise` is the standard deviation at each point. The `solvent`'s row may count negatively."""

    def __init__(
        self, axis: np.ndarray, references: np.ndarray, noise: np.ndarray, solvent: int | None
    ) -> None:
        self._axis, self._noise, self._solvent, self._step = axis, noise, solvent, mean_step(axis)
        self._references = references / noise
        self._basis, sizes = _background_basis(axis, noise)
        self._broad = self._references @ self._basis
        self._bands = self._references - self._broad @ self._basis.T
        # For each size of background, the share of each basis vector that is left for the references to fit.
        self._left = 1 / (1 + np.outer(_BACKGROUND_SIZES, sizes) ** 2)
        self._left[:, 0] = 0
        gram = self._bands @ self._bands.T + np.einsum("kb,sb,jb->skj", self._broad, self._left, self._broad)
        gram += 1e-12 * np.trace(gram, axis1=1, axis2=2)[:, None, None] * np.eye(len(references))
        self._inverse, self._root = np.linalg.inv(gram), np.linalg.cholesky(gram).transpose(0, 2, 1)
        self._complexity = np.linalg.slogdet(gram)[1] - np.log(self._left[:, 1:]).sum(axis=1)
        lags = np.linspace(-_BAND_MOVE, _BAND_MOVE, 5) / self._step
        highest = np.max([move(references, np.full(len(references), lag)) for lag in lags], axis=0)
        self._rises = (highest - references) / noise
        reach = int(min(np.ceil(_LARGEST_SHIFT / self._step), len(axis) // 20, 24)) + 1
        moved = (move(references, np.full(len(references), lag)) / noise for lag in range(-reach, reach + 1))
        self._lagged = np.stack(
            [np.linalg.qr((rows - rows @ self._basis @ self._basis.T).T)[0].T for rows in moved]
        )

    def unmix(self, X: np.ndarray, despike: bool = False) -> Unmixed:
        """With `despike`, spectra whose residual shows a cosmic ray are fitted again without it."""
        found = self._unmix(X)
        if despike:
            residual = found.residual / self._noise
            rows = np.flatnonzero(residual.max(axis=1) > _SUSPECT_SIGMAS * residual.std(axis=1))
            rays = wide_spikes(residual[rows], found.coefficients[rows] @ self._references, self._step)
            rows, rays = rows[rays.any(axis=1)], rays[rays.any(axis=1)]
            hit = move(np.sign(rays), found.shift[rows] / self._step) > 0.2
            # The ray bent the first fit, so its points are filled from a better one each time.
            for _ in range(3 if len(rows) else 0):
                fitted = move(found.aligned[rows] - found.residual[rows], found.shift[rows] / self._step)
                again = self._unmix(np.where(hit, fitted, X[rows]))
                for field in fields(found):
                    getattr(found, field.name)[rows] = getattr(again, field.name)
        return found

    def _unmix(self, X: np.ndarray) -> Unmixed:
        lags = self._lags(X / self._noise)
        aligned = move(X, -lags)
        Y = aligned / self._noise
        broad = Y @ self._basis
        bands = Y - broad @ self._basis.T
        coefficients, size = self._fit(bands, broad)
        background = ((broad - coefficients @ self._broad) * (1 - self._left[size])) @ self._basis.T
        residual = Y - background - coefficients @ self._references

        width = max(round(_BIN_WIDTH / self._step), 2)
        fitted, left = binned(coefficients @ self._bands, width), binned(residual, width)
        noise = np.median(np.abs(np.diff(left, axis=1)), axis=1) / (0.6745 * 2**0.5) + 1e-9
        # A median of three bins keeps bands, and drops any cosmic ray that was too wide to remove.
        before, here, after = left[:, :-2], left[:, 1:-1], left[:, 2:]
        steady = np.maximum(np.minimum(before, here), np.minimum(np.maximum(before, here), after))
        spread = np.sqrt(np.mean(steady**2, axis=1)) / 0.67 + 1e-9
        fitted_energy = (fitted**2).sum(axis=1)
        unexplained = np.maximum(spread**2 - noise**2, 0) * left.shape[1]
        misfit = spread * width**0.5
        # A known band that moves a little in a mixture leaves a residual on its own flanks.
        stray = steady - _BAND_CHANGE * np.abs(fitted[:, 2:] - fitted[:, :-2])
        foreign = np.minimum(stray, steady - self._leeway(coefficients, width)[:, 1:-1])
        # The median has flattened the band's top, which is one of its three bins.
        around = foreign.argmax(axis=1)[:, None] + np.arange(3)
        tallest = around[:, 0] + np.take_along_axis(left, around, axis=1).argmax(axis=1)
        return Unmixed(
            aligned=aligned,
            shift=lags * self._step,
            coefficients=coefficients,
            errors=misfit[:, None] * np.sqrt(np.diagonal(self._inverse, axis1=1, axis2=2))[size],
            total_error=misfit * np.sqrt(self._inverse.sum(axis=(1, 2)))[size],
            background=background * self._noise,
            residual=residual * self._noise,
            misfit=misfit,
            explained=fitted_energy / (fitted_energy + unexplained + 1e-30),
            evidence=np.sqrt(fitted_energy) / spread,
            excess_sigmas=stray.max(axis=1) / noise,
            stray_height=foreign.max(axis=1) / (np.ptp(fitted, axis=1) + 1e-30),
            stray_sigmas=foreign.max(axis=1) / noise,
            stray_at=self._axis[tallest * width + width // 2],
        )

    def _leeway(self, coefficients: np.ndarray, width: int) -> np.ndarray:
        """How far each bin could rise if the components' bands moved, as they do beside other molecules."""
        return binned(np.maximum(coefficients, 0) @ self._rises, width)

    def _lags(self, Y: np.ndarray) -> np.ndarray:
        """The shift, in points, at which the references' bands explain most."""
        count, components, points = self._lagged.shape
        energy = (
            ((Y @ self._lagged.reshape(-1, points).T) ** 2).reshape(len(Y), count, components).sum(axis=2)
        )
        best = energy[:, 1:-1].argmax(axis=1) + 1
        before, top, after = (energy[np.arange(len(Y)), best + offset] for offset in (-1, 0, 1))
        lags = (
            best
            - count // 2
            + np.clip((after - before) / np.maximum(4 * top - 2 * (before + after), 1e-30), -1, 1)
        )
        return np.where(np.abs(lags) < _SMALLEST_SHIFT, 0.0, lags)

    def _fit(self, bands: np.ndarray, broad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients, and the number of the likeliest size of background."""
        from scipy.optimize import nnls

        products = bands @ self._bands.T + (broad @ (self._left[:, :, None] * self._broad.T))
        free = products @ self._inverse
        energy = np.einsum("ij,ij->i", bands, bands) + self._left @ (broad**2).T
        squares = np.maximum(energy - (free * products).sum(axis=2), 1e-12 * energy + 1e-300)
        size = (bands.shape[1] * np.log(squares) + self._complexity[:, None]).argmin(axis=0)
        coefficients = free[size, np.arange(len(bands))]
        bounded = np.arange(coefficients.shape[1]) != self._solvent
        for row in np.flatnonzero((coefficients[:, bounded] < 0).any(axis=1)):
            root = self._root[size[row]]
            target, rest = root @ coefficients[row], root[:, bounded]
            if self._solvent is None:
                coefficients[row] = nnls(rest, target, maxiter=1000)[0]
                continue
            solvent = root[:, self._solvent]
            along = solvent / (solvent @ solvent)
            solutes = nnls(rest - np.outer(solvent, along @ rest), target, maxiter=1000)[0]
            coefficients[row, bounded], coefficients[row, self._solvent] = (
                solutes,
                along @ (target - rest @ solutes),
            )
        return coefficients, size


def move(X: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Each row moved up its axis by a number of points, by cubic (Catmull-Rom) interpolation."""
    moved = X.astype(np.float64)
    margin = int(np.abs(lags).max(initial=0)) + 3
    padded = np.pad(X, ((0, 0), (margin, margin)), mode="edge")
    whole = np.floor(-lags).astype(np.intp)
    t = -lags - whole
    taps = (
        np.column_stack(
            [(2 - t) * t * t - t, (3 * t - 5) * t * t + 2, (4 - 3 * t) * t * t + t, (t - 1) * t * t]
        )
        / 2
    )
    for row in np.flatnonzero(lags):
        start = margin + whole[row] - 1
        moved[row] = np.correlate(padded[row, start : start + X.shape[1] + 3], taps[row])
    return moved


def _background_basis(axis: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal columns, the offset first, and the prior standard deviation along each."""
    place = (axis - axis[0]) / np.ptp(axis) - 0.5
    orders = np.arange(1.0, min(np.ptp(axis) / _FINEST_BACKGROUND, len(axis) / 8, 120))
    shapes = np.column_stack(
        [np.full_like(place, 1e4), place, place**2, np.cos(np.pi * np.outer(place + 0.5, orders)) / orders**3]
    )
    basis, sizes, _ = np.linalg.svd(shapes * (np.median(noise) / noise)[:, None], full_matrices=False)
    return basis, sizes
