"""The default features. They are defined in Hz and seconds and see nothing above 45 Hz, so that neither the
sampling rate nor the mains, which can tell amplifiers apart, plays any part.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from .base import Measure, in_blocks

TOP = 45.0

_BOTTOM = 0.5
_RATE = 128  # Hz, at which every band is rebuilt
_TAPER = 0.25  # seconds at each end; a shorter one lets strong mains leak below 45 Hz
_BANDS = {
    "delta": (0.5, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "low beta": (13.0, 20.0),
    "high beta": (20.0, 30.0),
    "gamma": (30.0, 45.0),
}
_NARROW_EDGES = (0.5, 1.5, 2.5, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 17, 20, 23, 26, 30, 35, 40, 45)
_BAND_SHAPES = {"mean size": 0, "line length": 1, "kurtosis": 2, "burstiness": 6}
_WHOLE_SHAPES = (
    "mean size",
    "line length",
    "kurtosis",
    "skewness",
    "slope skewness",
    "slope kurtosis",
    "burstiness",
)
_ORDER_MILLISECONDS = (8, 16, 31, 62)
_EDGE_SHARES = (0.25, 0.5, 0.75, 0.9)
_FLOOR = 1e-8  # µV²


def _bands(top: float) -> dict[str, tuple[float, float]]:
    return {name: (low, min(high, top)) for name, (low, high) in _BANDS.items() if low + 2 <= top}


def _narrow_edges(top: float) -> list[float]:
    return [edge for edge in _NARROW_EDGES if edge <= top]


@lru_cache(maxsize=16)
def standard_measures(top: float) -> list[Measure]:
    """In the order of `measure_standard`'s columns."""
    bands = _bands(top).items()

    def whole(*names: str, local: bool = False) -> list[Measure]:
        return [Measure(name, _BOTTOM, top, local) for name in names]

    return [
        *whole("power"),
        *(Measure(f"{name} power", *edges, local=True) for name, edges in bands),
        *(Measure(f"{name} share", *edges, local=True) for name, edges in bands),
        *(Measure(f"{low:g}-{high:g} Hz share", low, high) for low, high in pairwise(_narrow_edges(top))),
        *whole("mobility", "complexity", "spectral entropy", "spectral peak", "spectral slope"),
        *whole(*(f"{share:.0%} edge frequency" for share in _EDGE_SHARES)),
        *whole(*_WHOLE_SHAPES),
        *(Measure(f"{name} {shape}", *edges) for name, edges in bands for shape in _BAND_SHAPES),
        *whole(*(f"permutation entropy at {lag} ms" for lag in _ORDER_MILLISECONDS)),
    ]


@dataclass(frozen=True)
class _Plan:
    """What is the same for all windows of one length and rate."""

    taper: np.ndarray
    length: int  # of a rebuilt window
    filters: np.ndarray  # the whole range, then each band, x bins, each twice
    sums: np.ndarray  # bins x (the whole range, bands, narrow bands, two moments, 1 Hz steps)
    splits: list[int]
    slope: np.ndarray  # weights that fit a line to the narrow bands' logarithms


@lru_cache(maxsize=16)
def _plan(samples: int, rate: float, top: float) -> _Plan:
    seconds = samples / rate
    length = round(seconds * _RATE)
    hertz = np.arange(min(int(top * seconds), samples // 2) + 1) / seconds
    from_end = np.minimum(np.arange(samples), np.arange(samples)[::-1]) / rate
    taper = np.sin(np.pi / 2 * np.minimum(from_end / _TAPER, 1)) ** 2

    def within(low: float, high: float) -> np.ndarray:
        """The share of each bin that lies in the band."""
        return np.clip(
            (np.minimum(hertz + 0.5 / seconds, high) - np.maximum(hertz - 0.5 / seconds, low)) * seconds, 0, 1
        )

    def passband(low: float, high: float) -> np.ndarray:
        """Soft edges keep a spike from ringing through the window."""
        rise = np.clip((hertz - low) / (0.4 * low) + 0.5, 0, 1)
        fall = np.clip((min(1.2 * high, top) - hertz) / (0.4 * high if high < top else 0.1 * top), 0, 1)
        return np.sin(np.pi / 2 * np.minimum(rise, fall)) ** 2

    bands = [(_BOTTOM, top), *_bands(top).values()]
    narrow = list(pairwise(_narrow_edges(top)))
    whole = within(_BOTTOM, top)
    groups = [
        [within(*band) for band in bands],
        [within(*band) for band in narrow],
        [whole * hertz**2, whole * hertz**4],
        [within(low, low + 1) for low in np.arange(_BOTTOM, top - 0.99)],
    ]
    centres = np.log([(low + high) / 2 for low, high in narrow])
    centres -= centres.mean()
    return _Plan(
        taper=(taper / samples / np.sqrt(np.mean(taper**2))).astype(np.float32),
        length=length,
        filters=np.array([passband(*band) for band in bands], np.float32).repeat(2, axis=1),
        sums=2 * np.concatenate(groups).T,
        splits=np.cumsum([len(group) for group in groups[:-1]]).tolist(),
        slope=centres / (centres**2).sum(),
    )


def measure_standard(windows: np.ndarray, rate: float, top: float) -> np.ndarray:
    """Detrended float32 windows x samples -> windows x measures."""
    from scipy import fft

    plan = _plan(windows.shape[1], rate, top)
    spectrum = np.asarray(fft.rfft(windows * plan.taper))[:, : len(plan.sums)]
    power = np.square(np.abs(spectrum), dtype=np.float64)
    bands, narrow, moments, steps = np.split(power @ plan.sums + _FLOOR, plan.splits, axis=1)
    total = bands[:, :1]
    narrow_shares = np.log(narrow / total)
    mobility = np.sqrt(moments[:, :1] / total)
    steps /= steps.sum(axis=1, keepdims=True)

    # Rebuilt at unit power, so that no gain can overflow the fourth powers.
    unit = spectrum * (plan.length / np.sqrt(total)).astype(np.float32)
    shapes, orders = _measure_waves(unit, plan)

    return np.column_stack(
        [
            np.log(bands),
            np.log(bands[:, 1:] / total),
            narrow_shares,
            np.log(mobility),
            np.log(np.sqrt(moments[:, 1:] / moments[:, :1]) / mobility),
            _entropy(steps),
            np.log(steps.max(axis=1)),
            (narrow_shares - np.log(np.diff(_narrow_edges(top)))) @ plan.slope,
            np.log(_edge_frequencies(steps)),
            shapes[:, 0],
            shapes[:, 1:][..., list(_BAND_SHAPES.values())].reshape(len(windows), -1),
            _entropy(orders),
        ]
    )


def _measure_waves(spectra: np.ndarray, plan: _Plan) -> tuple[np.ndarray, np.ndarray]:
    """The shapes of windows x rebuilt bands, and the whole range's counts of orders."""
    from scipy import fft

    from . import kernels

    parts = spectra.view(np.float32)  # real and imaginary in turn, which multiply faster than complex numbers
    margin, blocks = round(_TAPER * _RATE), in_blocks(len(spectra), 2 * plan.length)
    padded = np.zeros((blocks[0].stop, len(plan.filters), plan.length // 2 + 1), np.complex64)
    shapes = np.empty((len(spectra), len(plan.filters), kernels.SHAPE_MEASURES))
    orders = np.empty((len(spectra), len(kernels.ORDER_LAGS), 6))
    for rows in blocks:
        block = padded[: len(parts[rows])]
        np.multiply(parts[rows, None], plan.filters, out=block.view(np.float32)[..., : parts.shape[1]])
        waves = np.asarray(fft.irfft(block, plan.length))
        kernels.shapes(
            waves.reshape(-1, plan.length), margin, _RATE // 2, shapes[rows].reshape(-1, shapes.shape[2])
        )
        kernels.order_counts(np.ascontiguousarray(waves[:, 0]), margin, orders[rows])
    shapes[..., [1, 2, 5]] = np.log(shapes[..., [1, 2, 5]] + _FLOOR)
    shapes[..., [3, 4]] = np.arcsinh(2 * shapes[..., [3, 4]])
    return shapes, orders


def _entropy(weights: np.ndarray) -> np.ndarray:
    """Shannon's, in nats, of the shares along the last axis."""
    shares = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=-1)


def _edge_frequencies(steps: np.ndarray) -> np.ndarray:
    """The frequencies below which given shares of the power lie, from its shares in steps of 1 Hz."""
    reached = np.cumsum(steps, axis=1)
    step = np.column_stack([(reached < share).sum(axis=1) for share in _EDGE_SHARES])
    beyond = (np.take_along_axis(reached, step, 1) - _EDGE_SHARES) / np.take_along_axis(steps, step, 1)
    return _BOTTOM + step + 1 - beyond
