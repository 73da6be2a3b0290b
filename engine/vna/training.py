"""Fixing the common form of the scans before training: their pairs, axis, features and reference."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.errors import CannotJudgeError, InputError
from ..base.monitor import Monitor
from ..data.axes import common_axis, distinct_axes
from ..data.dataset import Dataset, LeftOut, Sample
from ..data.hashes import setting_hashes
from ..data.sweep import Scan
from ..evaluation.plan import Plan, Prepared
from ..io.columns import fold_text
from ..pipeline.novelty import NoveltyCheck
from ..targets.regression import Quantity
from . import readers
from .features import SweepExtractor, with_positions
from .pair_levels import PairLevels
from .responses import GIGA, describe_range
from .scans import join_scans
from .settings import TrainSettings
from .summary import SweepSummary

_BANDS_IN_ALL = 200  # shared among the pairs of a row
_MIN_BANDS = 4
_MAX_FEATURES = 200_000


def prepare(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    settings: TrainSettings = plan.kind_settings
    samples, excluded, reference = list(dataset.samples), [], None
    hashes = {}
    if settings.reference:
        reference = find_reference(dataset, settings.reference)
        used = [sample for sample in samples if sample.path.resolve() == reference.path.resolve()]
        samples = [sample for sample in samples if sample not in used]
        excluded = [LeftOut(name=sample.name, reason="It is the reference.") for sample in used]
        if reference not in dataset.samples:
            hashes = setting_hashes(reference.files)
    channels = _usual_channels([sample.content for sample in samples], settings.parameter)
    monitor.check()
    found = [[sample.content.find(*channel) for channel in channels] for sample in samples]
    sweeps = [sweep for own in found if all(own) for sweep in own]
    if not sweeps:
        raise InputError("The scans have no set of antenna pairs in common.")
    monitor.check()
    frequency, resampled = _axis([sweep.frequency for sweep in sweeps], settings)
    notes = [resampled] if resampled else []

    with_phase = [sweep.has_phase for sweep in sweeps]
    has_phase = all(with_phase) and len(frequency) > 1
    if reference and not all(sweep.has_phase for sweep in reference.content.sweeps):
        has_phase = False
    measures = _measures(settings.features or "all", has_phase)
    if plan.target == Quantity.name:
        measures = with_positions(measures)
    if any(with_phase) and not has_phase:
        notes.append("Some of the sweeps have no phase, so only magnitude is used.")

    row_per_pair = len(channels) > 1 and settings.rows == "sweep"
    in_row = 1 if row_per_pair else len(channels)
    bands = min(settings.bands or max(_BANDS_IN_ALL // in_row, _MIN_BANDS), len(frequency))
    if bands * in_row * len(measures) > _MAX_FEATURES:
        raise InputError(f"That would make more than {_MAX_FEATURES:,} features. Set fewer bands.")
    pairs, parameters = zip(*channels, strict=True)
    extractor = SweepExtractor(
        frequency=frequency,
        pairs=pairs,
        parameters=parameters,
        measures=measures,
        bands=bands,
        row_per_pair=row_per_pair,
    )
    if reference:
        try:
            values = extractor.gather(reference.content)
        except CannotJudgeError as error:
            raise InputError(f"The reference does not fit the scans. {error}") from None
        extractor = extractor.replace(reference=values if has_phase else np.abs(values))
        how = "as complex values" if has_phase else "in dB"
        notes.append(f"A reference is subtracted {how}. It is saved in the model and used for new files too.")
    return Prepared(
        replace(dataset, samples=tuple(samples)),
        extractor,
        noun=extractor.noun,
        notes=tuple(notes),
        excluded=tuple(excluded),
        file_hashes=hashes,
        # A new folder has no neighbours to show whether it is one scan, but the model knows what it needs.
        read_settings={"scans": "always" if extractor.is_scan else "never"},
        checks=(NoveltyCheck, PairLevels) if extractor.is_scan else (NoveltyCheck,),
        summaries=(SweepSummary.fit,),
    )


def find_reference(dataset: Dataset, name: str) -> Sample:
    """A loaded sample by its name, or else the file or folder at that path, perhaps within a source."""
    named = [sample for sample in dataset.samples if fold_text(sample.name) == fold_text(name)]
    if named:
        return named[0]
    folders = [Path(), *dataset.sources, *(source.parent for source in dataset.sources)]
    path = next((folder / name for folder in folders if (folder / name).exists()), None)
    if path is None:
        raise InputError(f"reference cannot be {name!r}: there is no such scan, file or folder.")
    files = [file for file in sorted(path.iterdir()) if readers.recognise(file)] if path.is_dir() else [path]
    try:
        read = [
            replace(readers.read(bundle, dataset.options), files=bundle) for bundle in readers.bundle(files)
        ]
    except InputError as error:
        raise InputError(f"The reference cannot be read. {error}") from None
    scans = join_scans(read, "always")[0]
    if len(scans) != 1:
        raise InputError(f"The reference should be one scan, but that folder holds {len(scans)}.")
    return scans[0]


def _usual_channels(scans: list[Scan], parameter: str | None) -> list[tuple[str, str]]:
    """The (pair, parameter) that most scans have. Those that lack one are left out later, with that reason."""
    chosen = [[(sweep.pair, sweep.parameter) for sweep in scan.choose(parameter)] for scan in scans]
    counts = Counter(channel for own in chosen for channel in own)
    if not counts:
        have = ", ".join(list(dict.fromkeys(name for scan in scans for name in scan.parameters))[:12])
        raise InputError(
            f"parameter cannot be {parameter!r}: the files have {have or 'no named parameters'}."
        )
    usual = [channel for channel, count in counts.items() if 2 * count > len(scans)]
    if not usual:
        return list(Counter(map(tuple, filter(None, chosen))).most_common(1)[0][0])
    return usual


def _axis(axes: list[np.ndarray], settings: TrainSettings) -> tuple[np.ndarray, str | None]:
    axis, note = common_axis([axis / GIGA for axis in distinct_axes(axes)], "GHz")
    low, high = settings.band_low or 0.0, np.inf if settings.band_high is None else settings.band_high
    inside = axis[(axis >= low * (1 - 1e-9)) & (axis <= high * (1 + 1e-9))]
    if not len(inside):
        raise InputError(
            f"band_low and band_high, in GHz, leave nothing of the sweeps' {describe_range(axis * GIGA)}."
        )
    return inside * GIGA, note


def _measures(features: str, has_phase: bool) -> tuple[str, ...]:
    of_phase = ("phase", "time")
    if features == "all":
        return ("magnitude", "slope", *of_phase) if has_phase else ("magnitude", "slope")
    measures = tuple(features.split("+"))
    if not has_phase and set(measures) & set(of_phase):
        raise InputError(f"features cannot be {features!r}: not all sweeps have a phase. Use magnitude.")
    return measures
