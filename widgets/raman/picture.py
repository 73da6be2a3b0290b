"""What to draw for the selected spectra, worked out away from the GUI thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...engine.base.monitor import Monitor
from ...engine.base.settings import Value
from ...engine.base.words import counted
from ...engine.data.dataset import Dataset, Sample
from ...engine.raman import display
from ...engine.raman.display import Trace
from ...engine.raman.preparation import SpectrumSettings
from ...engine.targets.display import Legend
from ..legends import data_legend

OVERLAY, STACK, MEANS = "Overlay", "Stack", "Class mean ± SD"
_MAX_TRACES = {OVERLAY: 16, STACK: 10}
_MAX_POINTS = 24_000


@dataclass(frozen=True, eq=False)
class Picture:
    mode: str
    unit: str
    legend: Legend
    before: list[Trace]
    after: list[Trace]
    outline: Trace  # whose peaks are labelled
    peaks: list[int]
    caption: str
    on_map: tuple[Sample, ...]
    settings: SpectrumSettings | None  # of `after`


def make_picture(
    dataset: Dataset,
    selected: Sequence[Sample],
    mode: str,
    settings: SpectrumSettings | None,
    with_peaks: bool,
    predict: Value,
    monitor: Monitor,
) -> Picture:
    first, legend = selected[0], data_legend(dataset, predict)
    unit = display.shown_axis(first.content)[1]
    if mode == MEANS:
        members = display.by_class(dataset.samples, unit, legend.name_of if legend.values else None)
        before = display.class_means(members, monitor)
        after = display.class_means(members, monitor, settings) if settings else []
        caption = counted(sum(len(members[trace.name]) for trace in before), "spectrum")
        caption += f" in {counted(len(before), 'range')} of {legend.title}" * bool(legend.values)
        caption += f" in the first {len(before)} of {len(members)} classes" * (len(before) < len(members))
    else:
        alike = [sample for sample in selected if display.shown_axis(sample.content)[1] == unit]
        room = _MAX_POINTS // (len(first.content.axis) * (2 if settings else 1))
        shown = display.spread_out(alike, min(_MAX_TRACES[mode], max(room, 5)))
        pairs = [display.before_and_after(sample, settings) for sample in shown] if settings else []
        before = [pair[0] for pair in pairs] or [display.trace_of(sample) for sample in shown]
        after = [pair[1] for pair in pairs]
        caption = first.name if len(selected) == 1 else counted(len(selected), "spectrum")
        caption = f"{len(shown)} of {caption}, evenly picked" if len(shown) < len(selected) else caption
        if mode == STACK:
            before, after = _stacked(before), _stacked(after)
    on_map = (
        [s for s in dataset.samples if s.content.position and s.path == first.path]
        if first.content.position
        else []
    )
    outline = display.envelope(after or before)
    peaks = display.peaks(outline) if with_peaks else []
    return Picture(
        mode,
        unit,
        legend,
        before,
        after,
        outline,
        peaks,
        caption,
        tuple(on_map) if len(on_map) > 1 else (),
        settings,
    )


def _stacked(traces: list[Trace]) -> list[Trace]:
    """Each at full height, the first on top."""
    stacked = []
    for place, trace in enumerate(traces):
        known = np.nan_to_num(trace.values, nan=np.nanmin(trace.values, initial=1e300))
        scaled = (trace.values - known.min()) / (np.ptp(known) or 1)
        stacked.append(replace(trace, values=scaled * 0.92 + len(traces) - 1 - place, background=None))
    return stacked
