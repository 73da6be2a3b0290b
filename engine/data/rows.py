"""Turning samples into rows of numbers, in ways that learn nothing from the data."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.errors import CancelledError, InputError
from ..base.monitor import Monitor
from ..base.stored import Stored, fingerprint
from ..base.threads import cancellable, map_threads, single_blas_thread
from .dataset import LeftOut, Sample

_SAMPLES_AT_ONCE = 500


class Features(Stored):
    """The columns of the rows and, where it has a meaning, the place of each on the signal."""

    names: tuple[str, ...]
    channels: tuple[str, ...] = ()  # the electrode, antenna pair or the like of each; "" for none
    low: np.ndarray | None = None  # the stretch of the axis that each covers; NaN for none
    high: np.ndarray | None = None
    unit: str = ""  # of that axis


class Transform(Stored):
    """A fitted step, or one that learns nothing. It sees each row on its own. This one leaves rows as they are."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X

    def describe(self) -> str:
        return "none"

    def features(self, features: Features) -> Features:
        """The columns that it makes of these. It keeps them, unless a subclass says otherwise."""
        return features


class Extractor(Stored):
    """The input that a model expects, and how a sample becomes rows. It holds no file names or header text."""

    @abstractmethod
    def features(self) -> Features: ...

    @abstractmethod
    def extract(self, sample: Sample) -> np.ndarray:
        """One or more rows x features, or rows x channels x times; NaN for a missing value.

        Raises `CannotJudgeError` for a sample that does not fit: missing channels, too short a range, a flat or
        saturated signal.
        """

    @abstractmethod
    def expects(self) -> str:
        """The input in a phrase, such as "one EEG channel of at least 10 s"."""


@dataclass(frozen=True, eq=False)
class Rows:
    extractor: Extractor
    X: np.ndarray
    sample_of: np.ndarray  # for each row, its place in `samples`; ascending
    samples: tuple[Sample, ...] = ()  # empty for the windows of a scan, each of which stands alone
    refused: tuple[tuple[Sample, str], ...] = ()  # the samples that gave no rows, with the reason

    @property
    def count(self) -> int:
        """Of samples."""
        return int(self.sample_of[-1]) + 1 if len(self.sample_of) else 0

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """Each sample's part of an array that has an entry for each row."""
        return np.split(values, np.searchsorted(self.sample_of, np.arange(1, self.count)))

    def mostly(self, flags: np.ndarray) -> np.ndarray:
        """For each sample, whether most of its rows are flagged."""
        return 2 * np.bincount(self.sample_of, flags) > np.bincount(self.sample_of)

    @property
    def left_out(self) -> list[LeftOut]:
        return [LeftOut(name=sample.name, reason=reason) for sample, reason in self.refused]


def extract_rows(extractor: Extractor, samples: Sequence[Sample], jobs: int, monitor: Monitor) -> Rows:
    """Each sample is worked out once for a given extractor, however many runs use it."""
    key, abandoned = fingerprint(extractor), threading.Event()

    def extract(sample: Sample) -> np.ndarray | str:
        if abandoned.is_set():  # by Ctrl+C, which the monitor does not see
            raise CancelledError("Cancelled.")
        try:
            return sample.cached((key, sample.events), lambda: np.atleast_2d(extractor.extract(sample)))
        except InputError as error:
            return str(error)

    def extract_all() -> list[np.ndarray | str]:
        with single_blas_thread():
            return map_threads(extract, samples, jobs, monitor, "Measuring features")

    try:  # one long recording can take seconds, which Cancel must not wait for
        results = list(zip(samples, cancellable(extract_all, monitor), strict=True))
    finally:
        abandoned.set()
    kept = [(sample, rows) for sample, rows in results if not isinstance(rows, str)]
    sample_of = np.repeat(np.arange(len(kept)), [len(rows) for _, rows in kept])
    X = np.empty((len(sample_of), *(kept[0][1].shape[1:] if kept else [len(extractor.features().names)])))
    for first in range(0, len(kept), _SAMPLES_AT_ONCE):  # in one call, it would hold Python's lock too long
        monitor.check()
        start, stop = np.searchsorted(sample_of, [first, first + _SAMPLES_AT_ONCE])
        np.concatenate([rows for _, rows in kept[first : first + _SAMPLES_AT_ONCE]], out=X[start:stop])
    return Rows(
        extractor=extractor,
        X=X,
        sample_of=sample_of,
        samples=tuple(sample for sample, _ in kept),
        refused=tuple((sample, reason) for sample, reason in results if isinstance(reason, str)),
    )
