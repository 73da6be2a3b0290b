"""Display filters, applied to one page in the frequency domain: a page needs no state from the one before."""

import math
from dataclasses import dataclass

import numpy as np

from ..runs import true_runs

_NOTCH_WIDTH = 2.0  # Hz, between the half-power points
_SETTLING_CONSTANTS = 6
_SETTLING_SECONDS = 1.0
_STARTING_SECONDS = 0.2  # whose level the signal is taken to have had before it began


@dataclass(frozen=True)
class Filters:
    """Half-power frequencies in Hz; None is off.

    The low filter is the one-pole RC of clinical amplifiers, so that blinks and slow waves keep the shapes that
    readers know. The high filter and the notch shift nothing in time.
    """

    low: float | None = 1.0
    high: float | None = 70.0
    notch: float | None = None
    steep: bool = False  # a low filter as steep as the high one, to show a single band

    @property
    def time_constant(self) -> float:
        return 1 / (2 * math.pi * self.low) if self.low else 0.0

    @property
    def margins(self) -> tuple[float, float]:
        """The seconds before and after a page that its filtered values depend on."""
        return max(_SETTLING_CONSTANTS * self.time_constant, _SETTLING_SECONDS), _SETTLING_SECONDS

    def response(self, hertz: np.ndarray, rate: float) -> np.ndarray:
        def relative(corner: float) -> np.ndarray:
            # The bilinear transform's frequencies. With true ones a spike would ring at half the sampling rate.
            return np.tan(np.pi * hertz / rate) / math.tan(math.pi * min(corner / rate, 0.45))

        gain = np.ones(len(hertz), dtype=complex)
        if self.low:
            ratio = relative(self.low)
            gain *= ratio**4 / np.sqrt(1 + ratio**8) if self.steep else 1j * ratio / (1 + 1j * ratio)
        if self.high and self.high < 0.45 * rate:
            gain /= np.sqrt(1 + relative(self.high) ** 8)
        if self.notch and self.notch <= rate / 2:
            away = ((hertz - self.notch) / (_NOTCH_WIDTH / 2)) ** 2
            gain *= away / (away + math.sqrt(2) - 1)
        return gain

    def apply(self, rows: np.ndarray, rate: float) -> np.ndarray:
        """Rows x samples. Each stretch between gaps is filtered on its own, and gaps stay NaN."""
        if not (self.low or self.high or self.notch):
            return rows
        present = np.isfinite(rows)
        if present.all():
            return self._apply_unbroken(rows, rate)
        result = np.full(rows.shape, np.nan)
        patterns: dict[bytes, list[int]] = {}
        for index, pattern in enumerate(present):
            patterns.setdefault(pattern.tobytes(), []).append(index)
        for alike in patterns.values():
            for first, last in true_runs(present[alike[0]]):
                result[alike, first:last] = self._apply_unbroken(rows[alike, first:last], rate)
        return result

    def _apply_unbroken(self, rows: np.ndarray, rate: float) -> np.ndarray:
        count = rows.shape[1]
        if not count:
            return rows
        # The transform wraps around, so the end is held, then led back to the starting level.
        lead, tail = (math.ceil(seconds * rate) for seconds in self.margins)
        size = _quick_size(count + lead + 2 * tail)
        offset = np.median(rows[:, : math.ceil(_STARTING_SECONDS * rate)], axis=1, keepdims=True)
        padded = np.zeros((len(rows), size), dtype=np.float32)
        padded[:, :count] = rows - offset
        padded[:, count : count + 2 * tail] = padded[:, count - 1 : count] * np.minimum(
            np.linspace(2, 0, 2 * tail), 1
        )
        spectrum = np.fft.rfft(padded)
        spectrum *= self.response(np.fft.rfftfreq(size, 1 / rate), rate).astype(np.complex64)
        filtered = np.fft.irfft(spectrum, size)[:, :count]
        return filtered if self.low else filtered + offset


def _quick_size(least: int) -> int:
    """The next size that the FFT is quick on."""
    return min(odd << (math.ceil(least / odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15))
