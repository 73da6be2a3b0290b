"""The two feature sets of Basereh, Golzari and Harifi's seizure detector: wavelet and fractional Fourier."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .base import Measure, in_blocks

_WAVELET = "db4"
_LEVELS = 10
_FRFT_ORDER = 5.6
_FRFT_BINS = 17
_MEASURES = ("energy", "variance", "waveform length", "entropy")
_FLOOR = 1e-12


def wavelet_measures(rate: float) -> list[Measure]:
    bands = [(f"D{level}", rate / 2 ** (level + 1), rate / 2**level) for level in range(1, _LEVELS + 1)]
    bands.append((f"A{_LEVELS}", 0.0, rate / 2 ** (_LEVELS + 1)))
    return [Measure(f"{band} {name}", low, high, True) for band, low, high in bands for name in _MEASURES]


def frft_measures() -> list[Measure]:
    """A fractional bin mixes time and frequency, so it has no band."""
    return [
        Measure(f"bin {number + 1} {name}", np.nan, np.nan, True)
        for number in range(_FRFT_BINS)
        for name in _MEASURES
    ]


def measure_wavelet(windows: np.ndarray) -> np.ndarray:
    import pywt

    from . import kernels

    wavelet = pywt.Wavelet(_WAVELET)  # pyright: ignore[reportAttributeAccessIssue]
    lengths = [windows.shape[1]]
    for _ in range(_LEVELS):
        lengths.append(pywt.dwt_coeff_len(lengths[-1], wavelet, "symmetric"))
    filters, edges = np.array(wavelet.filter_bank), np.cumsum([0, *lengths[1:], lengths[-1]])

    def transform(block: np.ndarray) -> np.ndarray:
        bands = np.empty((len(block), edges[-1]))
        kernels.wavelet_bands(block, filters, edges, bands)
        return bands

    return _summarise(windows, transform, edges)


def measure_frft(windows: np.ndarray) -> np.ndarray:
    size, longer = divmod(windows.shape[1], _FRFT_BINS)
    edges = np.array([size * number + min(number, longer) for number in range(_FRFT_BINS + 1)])
    return _summarise(windows, lambda block: np.abs(fractional_fourier(block, _FRFT_ORDER)), edges)


def _summarise(
    windows: np.ndarray, transform: Callable[[np.ndarray], np.ndarray], edges: np.ndarray
) -> np.ndarray:
    from . import kernels

    summaries = np.empty((len(windows), len(edges) - 1, len(_MEASURES)))
    for rows in in_blocks(*windows.shape):
        bands = transform(windows[rows])
        logs = bands * bands + 1e-300
        kernels.band_summaries(bands, np.log(logs, out=logs), edges, summaries[rows])
    summaries[..., :3] = np.log(summaries[..., :3] + _FLOOR)
    return summaries.reshape(len(windows), -1)


def fractional_fourier(signals: np.ndarray, order: float) -> np.ndarray:
    """The transform along the last axis, whose N samples are 1/sqrt(N) apart with sample N // 2 at zero.

    Ozaktas, Arikan, Kutay and Bozdagi, IEEE Transactions on Signal Processing 44 (1996) 2141: multiply by a
    chirp, convolve with a chirp, multiply again. That holds for orders from 0.5 to 1.5; whole Fourier
    transforms bring any other order there.
    """
    from scipy import fft

    whole_turns = round(order) if order == round(order) else round(order) - 1
    for _ in range(whole_turns % 4):
        signals = fft.fftshift(fft.fft(fft.ifftshift(signals, -1), norm="ortho"), -1)
    if order == whole_turns:
        return np.asarray(signals, np.complex128)
    count = signals.shape[-1]
    half_step, before, kernels, after = _chirps(count, order - whole_turns)
    # The chirp widens the spectrum, so it is applied at twice the rate: to the samples, and to those between.
    between = np.asarray(fft.ifft(fft.fft(signals) * half_step, overwrite_x=True))
    padded = np.zeros((2, *signals.shape[:-1], kernels.shape[1]), np.complex128)
    for values, chirp, target in zip((signals, between), before, padded, strict=True):
        np.multiply(values, chirp, out=target[..., :count])
    spectra = np.asarray(fft.fft(padded, overwrite_x=True))
    return (
        np.asarray(fft.ifft(spectra[0] * kernels[0] + spectra[1] * kernels[1], overwrite_x=True))[..., :count]
        * after
    )


@lru_cache(maxsize=4)
def _chirps(count: int, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The middle two have a row for the samples, and one for the places between them."""
    from scipy.fft import next_fast_len

    angle, step, halves = order * np.pi / 2, 1 / np.sqrt(count), np.array([[0], [0.5]])
    places = (np.arange(count) - count // 2 + halves) * step
    before = np.exp(-1j * np.pi * np.tan(angle / 2) * places**2)
    length = next_fast_len(2 * count) or 2 * count
    lags = (np.fft.fftfreq(length, 1 / length) - halves) * step
    kernels = np.fft.fft(np.exp(1j * np.pi * lags**2 / np.sin(angle)))
    after = before[0] * np.sqrt(1 - 1j / np.tan(angle)) * step / 2
    return np.exp(1j * np.pi * np.fft.fftfreq(count)), before, kernels, after
