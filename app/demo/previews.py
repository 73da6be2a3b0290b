"""A first look at each kind of signal, as plain numbers for the presenter to draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Dataset, Sample
from ...engine.data.recording import Recording
from ...engine.data.spectrum import SHIFT
from ...engine.data.sweep import decibels
from ...engine.eeg.scanning.verdict import ScanVerdict
from ...engine.pipeline.verdict import Verdict
from ...engine.raman.display import trace_of
from ...engine.tables.overview import HeatMap, feature_map
from ...engine.targets.display import Legend

_ELECTRODES = ("F3", "F4", "T7", "T8", "P3", "P4", "O1", "O2")
_SECONDS = 6
_GENES = 40
_GREY = -1  # the last colour of the series


@dataclass(frozen=True, eq=False)
class Panel:
    """Curves on one axis. With `names` they are stacked, and otherwise overlaid."""

    title: str
    x: np.ndarray
    rows: np.ndarray
    x_title: str
    code: int | None = 0  # the colour of all; None gives each its own
    names: Sequence[str] = ()
    span: float = 0.0  # the height of one stacked row, in the rows' unit
    note: str = ""
    marked: Sequence[tuple[float, float]] = ()
    limits: tuple[float, float] | None = None  # of overlaid rows, where panels share a scale


def of_data(dataset: Dataset) -> list[Panel] | HeatMap:
    """One sample of each class."""
    samples = dataset.samples
    if dataset.kind == "table":
        genes = samples[0].content.matrix.features[:_GENES]
        return feature_map(genes, samples, Legend.of_classes(list(dataset.label_counts())), Monitor())
    if dataset.kind == "raman":
        return [_spectra("Pure components", samples, [sample.label or "" for sample in samples])]
    if events := samples[0].events:
        recording, middle = samples[0].content, events[0].onset + events[0].duration / 2
        return [_eeg("Background", recording, 0, 0), _eeg(events[0].label.capitalize(), recording, 1, middle)]
    firsts = [next(each for each in samples if each.label == label) for label in dataset.label_counts()]
    panels = [_one((sample.label or "").capitalize(), sample, code) for code, sample in enumerate(firsts)]
    limits = min(each.rows.min() for each in panels), max(each.rows.max() for each in panels)
    return [replace(each, limits=limits) for each in panels]


def of_new(sample: Sample, verdict: Verdict, kind: str) -> Panel | None:
    """None for a row of a table, which has no shape to show."""
    if isinstance(verdict, ScanVerdict):
        marked = [(each.onset, each.onset + each.duration) for each in verdict.candidates]
        return _eeg(sample.name, sample.content, 0, 0, sample.content.duration, marked)
    if kind == "raman":
        return replace(_spectra(sample.name, [sample], ()), code=_GREY)
    code = (
        list(verdict.probabilities).index(verdict.verdict) if verdict.verdict in verdict.probabilities else 0
    )
    return None if kind == "table" else _one(sample.name, sample, code)


def _one(title: str, sample: Sample, code: int) -> Panel:
    if isinstance(sample.content, Recording):
        starts = range(0, int(sample.content.duration) - _SECONDS, _SECONDS)
        pages = [_eeg(title, sample.content, code, start) for start in starts]
        return min(pages, key=lambda page: np.ptp(page.rows[:4]))  # the front shows blinks and muscle most
    sweeps = sample.content.choose()
    levels = np.array([decibels(sweep.values) for sweep in sweeps])
    note = f"{sweeps[0].parameter} (dB) of each antenna pair"
    return Panel(title, sweeps[0].frequency / 1e9, levels, "Frequency (GHz)", code, note=note)


def _eeg(
    title: str,
    recording: Recording,
    code: int,
    start: float,
    seconds: float = _SECONDS,
    marked: Sequence[tuple[float, float]] = (),
) -> Panel:
    electrodes = [channel.electrode for channel in recording.channels]
    rows = np.array(recording.read([electrodes.index(name) for name in _ELECTRODES], start, start + seconds))
    times = np.linspace(start, start + seconds, rows.shape[1])
    span = 150.0 if seconds <= _SECONDS else 300.0
    note = f"{span:.0f} µV between rows"
    return Panel(
        title,
        times,
        rows - rows.mean(axis=1, keepdims=True),
        "Time (s)",
        code,
        _ELECTRODES,
        span,
        note,
        marked,
    )


def _spectra(title: str, samples: Sequence[Sample], names: Sequence[str]) -> Panel:
    traces = [trace_of(sample) for sample in samples]
    rows = np.array([trace.values for trace in traces])
    if names:
        rows = rows - (rows.max() + rows.min()) / 2
    return Panel(
        title, traces[0].axis, rows, f"Raman shift ({SHIFT})", None, names, 1.1 * float(np.ptp(rows))
    )
