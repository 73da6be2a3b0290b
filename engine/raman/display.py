"""The numbers behind the pictures of spectra. Each function may take a while, and is run off the GUI thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..data.axes import common_axis, mean_step, resample
from ..data.dataset import Sample
from ..data.spectrum import SHIFT, Spectrum
from ..data.thinning import spread_places
from ..pipeline.model import Model
from ..targets.display import training_median
from .preparation import Preparation, SpectrumRows, SpectrumSettings, cropped, smooth
from .quality import noise_level, remove_spikes
from .rules.predictor import RulePredictor

MAX_CLASSES = 9
_MAX_PER_CLASS = 300
_MAX_MAP_SIDE = 600
_SPECTRA_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    axis: np.ndarray
    values: np.ndarray
    label: str | None = None
    spread: np.ndarray | None = None  # of a class's mean
    background: np.ndarray | None = None  # that preparing takes away


@dataclass(frozen=True, eq=False)
class MapSpectra:
    """The spectra of one map. Preparing them is slow, so it is done once for all bands."""

    samples: tuple[Sample, ...]
    traces: list[Trace]
    steps: str  # in words


@dataclass(frozen=True, eq=False)
class MapImage:
    image: np.ndarray  # rows of y x columns of x; NaN where nothing was measured
    sample_at: np.ndarray  # the place in `samples` of each cell, or -1
    samples: tuple[Sample, ...]
    left: float
    bottom: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Fit:
    """The measured spectrum is the background, the parts and the residual together."""

    measured: Trace
    background: np.ndarray
    parts: np.ndarray  # one row for each component
    residual: np.ndarray


def shown_axis(spectrum: Spectrum) -> tuple[np.ndarray, str]:
    """Raman shift where it is known, and otherwise the file's own axis."""
    return (spectrum.axis, spectrum.unit) if spectrum.shifts is None else (spectrum.shifts, SHIFT)


def trace_of(sample: Sample) -> Trace:
    return Trace(
        sample.name, shown_axis(sample.content)[0], sample.content.values.astype(np.float64), sample.label
    )


def spread_out(samples: Sequence[Sample], most: int) -> list[Sample]:
    return [samples[at] for at in spread_places(len(samples), most)]


def _prepare(
    axis: np.ndarray, X: np.ndarray, settings: SpectrumSettings, steps: Preparation | None = None
) -> tuple[np.ndarray, np.ndarray, Preparation]:
    kept = cropped(axis, settings)
    axis, X = axis[kept], X[:, kept].astype(np.float64)
    for row in np.flatnonzero(np.isnan(X).any(axis=1)):
        known = ~np.isnan(X[row])
        X[row] = np.interp(axis, axis[known], X[row, known]) if known.any() else 0
    if settings.cosmic_rays:
        X = np.array([remove_spikes(row, mean_step(axis)) for row in X])
    return axis, X, steps or Preparation.of(settings, axis)


def before_and_after(sample: Sample, settings: SpectrumSettings) -> tuple[Trace, Trace]:
    """The steps that are left to be chosen in training are not applied."""
    raw = trace_of(sample)
    axis, X, steps = _prepare(raw.axis, raw.values[None], settings)
    after = Trace(raw.name, axis, steps.transform(X)[0], raw.label)
    if steps.baseline == "none":
        return raw, after
    background = np.interp(raw.axis, axis, steps.background(X)[0], left=np.nan, right=np.nan)
    return Trace(raw.name, raw.axis, raw.values, raw.label, background=background), after


def class_means(
    members: Mapping[str, Sequence[Sample]],
    monitor: Monitor,
    settings: SpectrumSettings | None = None,
    steps: Preparation | None = None,
) -> list[Trace]:
    """Of up to a few hundred spectra a class; prepared if there are `settings`."""
    traces = []
    for name, samples in list(members.items())[:MAX_CLASSES]:
        monitor.check()
        spectra: list[Spectrum] = [sample.content for sample in spread_out(samples, _MAX_PER_CLASS)]
        axes = [shown_axis(spectrum)[0] for spectrum in spectra]
        axis = common_axis(axes, shown_axis(spectra[0])[1])[0]
        X = np.array(
            [resample(own, each.values, axis, SHIFT) for own, each in zip(axes, spectra, strict=True)],
            dtype=float,
        )
        if settings is not None:
            axis, X, own_steps = _prepare(axis, X, settings, steps)
            X = own_steps.transform(X)
        masked = np.ma.masked_invalid(X)
        traces.append(
            Trace(name, axis, masked.mean(axis=0).filled(np.nan), name, masked.std(axis=0).filled(np.nan))
        )
    return traces


def by_class(
    samples: Sequence[Sample], unit: str, class_of: Mapping[str, str] | None = None
) -> dict[str, list[Sample]]:
    """Those on an axis in this unit. With `class_of`, labels are merged or dropped as it says, in its order."""
    members: dict[str, list[Sample]] = {}
    for sample in samples:
        name = sample.label or "No label" if class_of is None else class_of.get(sample.label or "")
        if name and shown_axis(sample.content)[1] == unit:
            members.setdefault(name, []).append(sample)
    order = sorted(members) if class_of is None else dict.fromkeys(class_of.values())
    return {name: members[name] for name in order if name in members}


def envelope(traces: Sequence[Trace]) -> Trace:
    """The highest of them at each point of the first one's axis."""
    axis = traces[0].axis
    rows = [np.interp(axis, trace.axis, trace.values, left=np.nan, right=np.nan) for trace in traces]
    return Trace("", axis, np.fmax.reduce(rows))


def peaks(trace: Trace, most: int = 12) -> list[int]:
    """The points of the most prominent bands, far enough apart for their labels."""
    from scipy.signal import find_peaks

    known = np.isfinite(trace.values)
    if known.sum() < 9:
        return []
    values = np.interp(trace.axis, trace.axis[known], trace.values[known])
    values = remove_spikes(values, mean_step(trace.axis))
    smoothed = smooth(values, 7)
    least = max(6 * float(noise_level(values)), 0.03 * np.ptp(smoothed))
    found, facts = find_peaks(smoothed, prominence=least or np.inf)
    return apart(trace.axis, found[np.argsort(-facts["prominences"])].tolist(), most)


def apart(axis: np.ndarray, points: Sequence[int], most: int) -> list[int]:
    """The first of the points, without those too near an earlier one for a label of their own."""
    chosen: list[int] = []
    for at in points:
        if len(chosen) < most and all(abs(axis[at] - axis[other]) > 0.045 * np.ptp(axis) for other in chosen):
            chosen.append(at)
    return chosen


def stretches(points: Sequence[int], gap: int = 3) -> list[tuple[int, int]]:
    """The first and last point of each run of nearby points, in the order of each run's foremost member."""
    if not len(points):
        return []
    order = np.argsort(points)
    runs = np.split(order, np.flatnonzero(np.diff(np.asarray(points)[order]) > gap) + 1)
    return [(points[run[0]], points[run[-1]]) for run in sorted(runs, key=min)]


def fit_of(sample: Sample, model: Model) -> Fit:
    predictor = model.predictor
    assert isinstance(predictor, RulePredictor)
    found = predictor.scan(model.extractor.extract(sample)).unmixed
    parts = found.coefficients[0][:, None] * predictor.prepared_references
    return Fit(
        Trace(sample.name, predictor.axis, found.aligned[0]), found.background[0], parts, found.residual[0]
    )


def against_training(sample: Sample, model: Model) -> tuple[Trace, Trace] | None:
    """The spectrum as the predictor reads it, and the median of the training spectra. None if either is lacking."""
    median, rows = training_median(model), model.extractor
    if median is None or not isinstance(rows, SpectrumRows):
        return None
    try:
        own = model.transform(rows.extract(sample))[0]
    except InputError:
        return None
    return Trace("This spectrum", rows.axis, own), Trace("Training median", rows.axis, median)


def map_spectra(samples: Sequence[Sample], settings: SpectrumSettings | None, monitor: Monitor) -> MapSpectra:
    """Prepared as in `before_and_after` if there are `settings`, and otherwise as measured."""
    traces = [Trace(each.name, shown_axis(each.content)[0], each.content.values) for each in samples]
    if settings is None:
        return MapSpectra(tuple(samples), traces, "as measured")
    prepared = []
    for at in range(0, len(traces), _SPECTRA_AT_ONCE):
        monitor.check()
        for _, run in groupby(traces[at : at + _SPECTRA_AT_ONCE], lambda trace: trace.axis.tobytes()):
            alike = list(run)
            raw = np.array([trace.values for trace in alike])
            axis, X, steps = _prepare(alike[0].axis, raw, settings)
            X = steps.transform(X).astype(np.float32)
            X[np.isnan(raw).all(axis=1)] = np.nan  # a place that was not measured stays empty
            prepared += [Trace(trace.name, axis, row) for trace, row in zip(alike, X, strict=True)]
    described = Preparation.of(settings, traces[0].axis).describe()
    return MapSpectra(tuple(samples), prepared, "prepared" if described == "none" else described)


def map_image(spectra: MapSpectra, low: float, high: float) -> MapImage:
    """The mean intensity from `low` to `high` at each place of one map."""
    samples = spectra.samples
    places = np.array([sample.content.position for sample in samples])
    means = np.full(len(samples), np.nan)
    for row, trace in enumerate(spectra.traces):
        if low <= trace.axis[-1] and high >= trace.axis[0]:
            start, stop = int(trace.axis.searchsorted(low)), int(trace.axis.searchsorted(high, "right"))
            means[row] = trace.values[start : max(stop, start + 1)].mean()
    steps = np.array([_grid_step(column) for column in places.T])
    steps[steps == 0] = steps.max() or 1.0
    columns, rows = np.round((places - places.min(axis=0)) / steps).astype(np.intp).T
    shape = rows.max() + 1, columns.max() + 1
    image, sample_at = np.full(shape, np.nan), np.full(shape, -1)
    image[rows, columns], sample_at[rows, columns] = means, np.arange(len(samples))
    if not np.isfinite(means).any():
        raise InputError("The map has no values in this band.")
    (left, bottom), (width, height) = places.min(axis=0) - steps / 2, steps * image.shape[::-1]
    return MapImage(image, sample_at, samples, left, bottom, width, height)


def _grid_step(places: np.ndarray) -> float:
    """The usual gap between rows or columns; a stage's jitter within one does not count."""
    gaps = np.diff(np.unique(places))
    gaps = (
        gaps[gaps > max(np.ptp(places) / _MAX_MAP_SIDE, 0.1 * np.quantile(gaps, 0.99))] if len(gaps) else gaps
    )
    if not len(gaps):
        return float(np.ptp(places)) / 50
    return float(np.ptp(places) / round(np.ptp(places) / np.quantile(gaps, 0.25, method="lower")))
