"""The two feature sets of Basereh, Golzari and Harifi's seizure detector: wavelet and fractional Fourier."""

from functools import lru_cache

import numpy as np

from .base import Measure, entropy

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

    bands = []
    for _ in range(_LEVELS):
        windows, detail = pywt.dwt(windows, _WAVELET)
        bands.append(detail)
    return _summarise([*bands, windows])


def measure_frft(windows: np.ndarray) -> np.ndarray:
    return _summarise(np.array_split(np.abs(fractional_fourier(windows, _FRFT_ORDER)), _FRFT_BINS, axis=1))


def _summarise(bands: list[np.ndarray]) -> np.ndarray:
    columns = []
    for band in bands:
        energies = band * band
        sizes = energies.sum(axis=1), band.var(axis=1), np.abs(np.diff(band)).sum(axis=1)
        columns += [*np.log(np.array(sizes) + _FLOOR), entropy(energies)]
    return np.column_stack(columns)


def fractional_fourier(signals: np.ndarray, order: float) -> np.ndarray:
    """The transform along the last axis, whose N samples are 1/sqrt(N) apart with sample N // 2 at zero.

    Ozaktas, Arikan, Kutay and Bozdagi, IEEE Transactions on Signal Processing 44 (1996) 2141: multiply by a
    chirp, convolve with a chirp, multiply again. That holds for orders from 0.5 to 1.5; whole Fourier
    transforms bring any other order there.
    """
    from scipy import fft

    signals = np.asarray(signals, np.complex128)
    count = signals.shape[-1]
    whole_turns = round(order) if order == round(order) else round(order) - 1
    for _ in range(whole_turns % 4):
        signals = np.fft.fftshift(np.fft.fft(np.fft.ifftshift(signals, -1), norm="ortho"), -1)
    if order == whole_turns:
        return signals
    before, kernel, after = _chirps(count, order - whole_turns)
    # The chirp widens the spectrum, so it is applied at twice the rate.
    spectrum = np.fft.fft(signals)
    wide = np.zeros((*signals.shape[:-1], 2 * count), np.complex128)
    wide[..., : (count + 1) // 2] = spectrum[..., : (count + 1) // 2]
    wide[..., 2 * count - count // 2 :] = spectrum[..., (count + 1) // 2 :]
    chirped = np.asarray(fft.fft(2 * np.fft.ifft(wide) * before, len(kernel)))
    return np.asarray(fft.ifft(chirped * kernel))[..., : 2 * count : 2] * after


@lru_cache(maxsize=4)
def _chirps(count: int, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from scipy.fft import next_fast_len

    angle = order * np.pi / 2
    step = 0.5 / np.sqrt(count)
    places = (np.arange(2 * count) - 2 * (count // 2)) * step
    before = np.exp(-1j * np.pi * np.tan(angle / 2) * places**2)
    length = next_fast_len(4 * count) or 4 * count
    lags = np.fft.fftfreq(length, 1 / length) * step
    kernel = np.fft.fft(np.exp(1j * np.pi * lags**2 / np.sin(angle)))
    return before, kernel, before[::2] * np.sqrt(1 - 1j / np.tan(angle)) * step
