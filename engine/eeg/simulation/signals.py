"""The parts of a simulated scalp EEG: background, seizures and artefacts, in µV."""

from collections.abc import Callable, Sequence

import numpy as np

from ..electrodes import POSITIONS

Wave = Callable[[np.random.Generator, np.ndarray], np.ndarray]  # of the seconds since it began


def shaped_noise(
    rng: np.random.Generator, shape: tuple[int, ...], rate: float, gain: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Noise of unit variance along the last axis, whose amplitude at each frequency in Hz follows `gain`."""
    from scipy import fft

    length = fft.next_fast_len(shape[-1], real=True) or shape[-1]
    weights = gain(fft.rfftfreq(length, 1 / rate))
    weights[0] = 0
    weights *= length / (2 * np.sqrt((weights**2).sum()))
    spectrum = rng.standard_normal((*shape[:-1], 2 * len(weights)), np.float32).view(np.complex64)
    return np.asarray(fft.irfft(spectrum * weights.astype(np.float32), length))[..., : shape[-1]]


def pink_noise(
    rng: np.random.Generator, shape: tuple[int, ...], rate: float, slope: float = 1.0
) -> np.ndarray:
    """Power falls as 1 / f ** slope above 1 Hz."""
    return shaped_noise(rng, shape, rate, lambda hertz: (1 + hertz**2) ** (-slope / 4))


def rhythm(rng: np.random.Generator, length: int, rate: float, hertz: float, width: float) -> np.ndarray:
    """A rhythm that waxes and wanes."""
    return shaped_noise(rng, (length,), rate, lambda each: np.exp(-(((each - hertz) / width) ** 2)))


def scalp_field(names: Sequence[str], centre: str, reach: float) -> np.ndarray:
    """How large a source under one electrode is at each of the others, from 0 to 1."""
    distances = np.linalg.norm(np.array([POSITIONS[name] for name in names]) - POSITIONS[centre], axis=1)
    return np.exp(-((distances / reach) ** 2))


def _fade(times: np.ndarray, rise: float, fall: float) -> np.ndarray:
    return np.clip(np.minimum(times / rise, (times[-1] - times) / fall), 0, 1)


def _phase(rng: np.random.Generator, times: np.ndarray, first: float, last: float) -> np.ndarray:
    """In cycles, of a rhythm that slows from the first frequency to the last, a little unevenly."""
    wobble = np.interp(times, np.arange(times[-1] + 1), rng.normal(1, 0.06, len(np.arange(times[-1] + 1))))
    return np.cumsum(np.linspace(first, last, len(times)) * wobble) * times[1]


def focal_seizure(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    """A sharp rhythm that grows as it slows."""
    angle = 2 * np.pi * _phase(rng, times, rng.uniform(5.5, 9), rng.uniform(2.5, 4))
    wave = np.sin(angle) + 0.45 * np.sin(2 * angle + 0.8) + 0.2 * np.sin(3 * angle + 1.6)
    return wave * np.linspace(45, 120, len(times)) * _fade(times, 2, 1)


def spike_and_wave(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    cycle = _phase(rng, times, rng.uniform(3, 3.8), rng.uniform(2.4, 3)) % 1
    wave = 0.6 * np.cos(2 * np.pi * (cycle - 0.1)) - 1.7 * np.exp(-(((cycle - 0.15) / 0.045) ** 2))
    return 110 * (wave - wave.mean()) * _fade(times, 0.5, 1)


def blink(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    return rng.uniform(80, 200) * np.sin(np.pi * times / times[-1]) ** 2


def muscle(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    noise = shaped_noise(rng, times.shape, 1 / times[1], lambda hertz: np.clip((hertz - 12) / 25, 0, 1))
    return rng.uniform(20, 60) * noise * _fade(times, 0.3, 0.3)


def chewing(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    bites = np.sin(np.pi * rng.uniform(1, 1.8) * times) ** 4
    return 1.5 * muscle(rng, times) * bites + 40 * (bites - bites.mean()) * _fade(times, 0.3, 0.3)


def movement(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    return rng.uniform(60, 200) * rhythm(rng, len(times), 1 / times[1], 0.6, 0.6) * _fade(times, 0.7, 0.7)


def electrode_pop(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    return rng.choice([-1, 1]) * rng.uniform(150, 500) * np.exp(-5 * times / times[-1])


def heartbeat(times: np.ndarray, per_second: float) -> np.ndarray:
    since = (times * per_second % 1) / per_second
    return 900 * np.exp(-(((since - 0.2) / 0.012) ** 2)) + 200 * np.exp(-(((since - 0.45) / 0.05) ** 2))
