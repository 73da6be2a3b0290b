"""The two-level Kohonen classifier: a map for each column of the alpha matrix, and one map of their answers."""

import math

import numpy as np

from ...base.monitor import Monitor, Step
from ...base.settings import Value
from ...estimators.predictors.base import Predictor
from .settings import KohonenSettings

_LAST_REACH = (0.35, 0.55)  # of the neighbourhood at each level, in units
_NAMING_REACH = 0.4


class KohonenMaps(Predictor):
    """A row's class is that of the nearest unit of the second map. Units lie row by row on a square."""

    scale: np.ndarray  # of each feature; 1 for bits
    first: np.ndarray  # columns x units x electrodes
    second: np.ndarray  # units x (columns x electrodes)
    hits: np.ndarray  # units x classes: the training rows that each unit won
    unit_classes: np.ndarray

    @property
    def side(self) -> int:
        return math.isqrt(len(self.second))

    def describe(self) -> dict[str, Value]:
        columns, units, _ = self.first.shape
        return {
            "first level": f"{columns} maps of {units} units",
            "second level": f"{len(self.second)} units",
        }

    def encode(self, X: np.ndarray) -> np.ndarray:
        """Each column replaced by its winning prototype. Winners' numbers would mean nothing as distances."""
        return _encode(_columns(X / self.scale, self.first.shape[2]), self.first)

    def distances(self, X: np.ndarray) -> np.ndarray:
        """Rows x units of the second map, as a mean square."""
        return _distances(self.encode(X)[None], self.second[None])[0] / self.second.shape[1]

    def scores(self, X: np.ndarray) -> np.ndarray:
        distances = self.distances(X)
        # A class that names no unit is never the answer.
        unnamed = 2 * distances.max(axis=1) + 1e-9
        nearest = [
            distances[:, own].min(axis=1) if own.any() else unnamed
            for own in (self.unit_classes == code for code in range(self.hits.shape[1]))
        ]
        return -np.stack(nearest, axis=1)

    def named_by_labels(self, X: np.ndarray, y: np.ndarray, classes: int) -> KohonenMaps:
        """Classes weigh the same, and a unit that won nothing follows its neighbours."""
        cells = self.distances(X).argmin(axis=1) * classes + y
        hits = np.bincount(cells, minlength=len(self.second) * classes).reshape(-1, classes)
        votes = _neighbourhood(self.side, _NAMING_REACH) @ (hits / np.maximum(hits.sum(axis=0), 1))
        return self.replace(hits=hits, unit_classes=votes.argmax(axis=1))


def train_maps(
    X: np.ndarray, settings: KohonenSettings, classes: int, rng: np.random.Generator, monitor: Monitor
) -> KohonenMaps:
    """Both levels, with no use of labels; the units are not yet named. A row holds one column after another."""
    extent = np.ptp(X, axis=0)
    scale = np.where(extent > 0, extent, 1.0)
    columns = _columns(X / scale, len(settings.electrode_names))
    side = settings.second_side or max(min(round(len(X) ** 0.3), 6), math.isqrt(classes) + 1, 2)
    first = _train(columns, settings.first_side, settings.epochs, 0, rng, monitor)
    (second,) = _train(_encode(columns, first)[None], side, settings.epochs, 1, rng, monitor)
    return KohonenMaps(
        scale=scale,
        first=first,
        second=second,
        hits=np.zeros((side**2, classes), np.intp),
        unit_classes=np.zeros(side**2, np.intp),
    )


def _train(
    inputs: np.ndarray, side: int, epochs: int, level: int, rng: np.random.Generator, monitor: Monitor
) -> np.ndarray:
    """Kohonen's batch algorithm for many maps at once: maps x rows x values -> maps x units x values."""
    count = inputs.shape[1]
    units = inputs[:, rng.choice(count, side**2, replace=count < side**2)]
    units = units + rng.normal(0, 1e-3, units.shape)  # equal units would tie for ever
    winners = _distances(inputs, units).argmin(axis=2)
    least = math.inf
    for reach in np.geomspace(side / 2, _LAST_REACH[level], epochs):
        pulls = _neighbourhood(side, reach)[winners].transpose(0, 2, 1)
        units = pulls @ inputs / pulls.sum(axis=2, keepdims=True)
        distances = _distances(inputs, units)
        winners = distances.argmin(axis=2)
        error = math.sqrt(max(distances.min(axis=2).mean(), 0) / inputs.shape[2])
        least = min(least, error)
        monitor.step(
            Step(best=least, mean=error, measure="quantisation error"), ("First level", "Second level")[level]
        )
    return units


def _columns(X: np.ndarray, height: int) -> np.ndarray:
    """Columns x rows x values. For data of another shape the last column is filled with a constant."""
    height = min(height, X.shape[1])
    return np.pad(X, ((0, 0), (0, -X.shape[1] % height))).reshape(len(X), -1, height).transpose(1, 0, 2)


def _encode(columns: np.ndarray, units: np.ndarray) -> np.ndarray:
    winners = _distances(columns, units).argmin(axis=2)
    return (
        np.take_along_axis(units, winners[..., None], axis=1).transpose(1, 0, 2).reshape(columns.shape[1], -1)
    )


def _distances(inputs: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Squared: maps x rows x units."""
    centre = units.mean(axis=1, keepdims=True)
    inputs, units = inputs - centre, units - centre
    return (
        (inputs**2).sum(axis=2)[..., None]
        + (units**2).sum(axis=2)[:, None]
        - 2 * inputs @ units.transpose(0, 2, 1)
    )


def _neighbourhood(side: int, reach: float) -> np.ndarray:
    places = np.indices((side, side)).reshape(2, -1).T
    apart = ((places[:, None] - places) ** 2).sum(axis=2)
    return np.maximum(np.exp(-apart / (2 * reach**2)), 1e-200)
