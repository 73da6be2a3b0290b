"""Numbers for pictures of a table: a heat map and the first two principal components. No model uses them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.monitor import Monitor
from ..data.dataset import Sample
from ..data.thinning import thinned
from ..targets.display import Legend
from .matrix import TableRows

UNLABELLED = "no label"

_MAP_FEATURES = 25
_MAP_SAMPLES = 1000
_PCA_FEATURES = 1000
_LONG_TAIL = 20  # how far beyond the quartiles raw intensities reach, and logged ones do not


@dataclass(frozen=True)
class HeatMap:
    """Features x samples, in standard deviations from each feature's mean, with the samples by class."""

    features: list[str]
    scores: np.ndarray
    samples: list[str]
    classes: list[str]  # or a quantity's ranges
    codes: np.ndarray  # each sample's class
    legend: Legend


@dataclass(frozen=True)
class Overview:
    heat_map: HeatMap
    samples: dict[str, int]  # each one's row below
    codes: np.ndarray
    labels: list[str]
    components: np.ndarray  # samples x 2
    explained: tuple[float, float]
    logged: bool


def make_overview(samples: Sequence[Sample], legend: Legend, monitor: Monitor) -> Overview:
    """Features are picked by variance. Picking them by class would make even noise look separable."""
    names = samples[0].content.matrix.features
    probe = _values(thinned(samples, _MAP_SAMPLES), names, monitor)
    knee = _knee(probe)
    spread = _standardised(_compressed(probe, knee))[1]
    widest = np.argsort(-spread, kind="stable")[:_PCA_FEATURES]
    chosen = tuple(names[at] for at in widest)
    scores = _standardised(_compressed(_values(samples, chosen, monitor), knee))[0]

    filled = np.nan_to_num(scores)
    fitted = thinned(filled, _MAP_SAMPLES)
    monitor.check()
    _, strengths, axes = np.linalg.svd(fitted, full_matrices=False)
    axes = np.vstack([axes[:2], np.zeros((1, len(chosen)))])[:2]
    shares = np.append(strengths**2 / max((strengths**2).sum(), 1e-12), 0)

    # Features that move together lie together when sorted by their direction in the plane.
    shown = np.argsort(np.arctan2(axes[1, :_MAP_FEATURES], axes[0, :_MAP_FEATURES]))
    return Overview(
        heat_map=_by_class([chosen[at] for at in shown], scores[:, shown], samples, legend),
        samples={sample.name: row for row, sample in enumerate(samples)},
        codes=_codes(samples, legend),
        labels=[sample.label or UNLABELLED for sample in samples],
        components=filled @ axes.T,
        explained=(float(shares[0]), float(shares[1])),
        logged=knee is not None,
    )


def feature_map(
    features: Sequence[str], samples: Sequence[Sample], legend: Legend, monitor: Monitor
) -> HeatMap:
    values = _values(samples, tuple(features), monitor)
    return _by_class(features, _standardised(values)[0], samples, legend)


def _values(samples: Sequence[Sample], features: tuple[str, ...], monitor: Monitor) -> np.ndarray:
    """One row for each sample, the mean of its own; NaN where its table lacks the feature."""
    values = np.empty((len(samples), len(features)), dtype=np.float32)
    with np.errstate(all="ignore"):
        for row, sample in enumerate(samples):
            monitor.check()
            content: TableRows = sample.content
            columns = content.matrix.positions(features)
            own = content.values(columns)
            values[row] = np.where(columns < 0, np.nan, own[0] if len(own) == 1 else _mean(own))
    values[np.isinf(values)] = np.nan
    return values


def _mean(rows: np.ndarray) -> np.ndarray:
    return np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0)


def _knee(values: np.ndarray) -> float | None:
    """The size above which long-tailed values are shown on a log scale."""
    sizes = np.abs(values.ravel()[:: max(1, values.size // 200_000)])
    sizes = sizes[sizes > 0]
    if values.shape[1] <= _MAP_FEATURES or not sizes.size:
        return None
    middle, upper, top = np.quantile(sizes, [0.5, 0.75, 0.999])
    return float(middle) if top > _LONG_TAIL * upper else None


def _compressed(values: np.ndarray, knee: float | None) -> np.ndarray:
    return values if knee is None else np.arcsinh(values / knee)


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    present = ~np.isnan(values)
    counts = np.maximum(present.sum(axis=0), 1)
    centred = values - (np.nansum(values, axis=0, dtype=float) / counts).astype(values.dtype)
    spread = np.sqrt(np.nansum(np.square(centred, dtype=float), axis=0) / counts)
    return centred / np.where(spread > 0, spread, 1), spread


def _codes(samples: Sequence[Sample], legend: Legend) -> np.ndarray:
    """A sample that the legend does not know comes after the last class."""
    code_of = {name: code for code, name in enumerate(legend.names)}
    by_label = {label: code_of[name] for label, name in legend.name_of.items()}
    return np.array([by_label.get(sample.label or "", len(code_of)) for sample in samples], dtype=np.intp)


def _by_class(
    features: Sequence[str], scores: np.ndarray, samples: Sequence[Sample], legend: Legend
) -> HeatMap:
    codes, values = _codes(samples, legend), [legend.values.get(each.label or "", 0) for each in samples]
    order = thinned(np.lexsort(np.array([values, codes])), _MAP_SAMPLES)
    classes = [*legend.names, UNLABELLED][: max(len(legend.names), codes.max() + 1)]
    names = [samples[at].name for at in order]
    return HeatMap(list(features), scores[order].T, names, classes, codes[order], legend)
