"""After validation: making the model able to scan, and scanning the training recordings as held-out data."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.settings import Value, build_settings
from ..base.words import counted
from ..data.dataset import Sample
from ..data.labels import class_of_label
from ..data.rows import extract_rows
from ..kind import Plan, Prepared
from ..results.class_model import ClassModel
from ..results.figures import Finding
from ..results.run import Run
from .events.meaning import BACKGROUND, SEIZURE, is_seizure
from .features.extractor import EegExtractor
from .features.gain import GainRange
from .features.quality import Quality
from .model import EegModel
from .pieces import Pieces
from .scanning.candidates import read_trace
from .scanning.rules import ScanRules
from .scanning.scanner import trace_recording
from .scanning.score import EventScore
from .settings import EegReadSettings

_SAMPLES_FOR_SIZE = 200
_WINDOWS_FOR_SIZE = 400
_MOST_SMOOTHING = 5
_LONGEST_MERGE_GAP = 10.0
_MOST_HOURS_SCANNED = 48
_SCORE_TITLES = {
    "true_events": "Marked events",
    "events_found": "Found",
    "false_alarms": "False alarms",
    "false_alarms_per_24h": "False alarms per 24 h",
    "onset_error_seconds": "Onset error (s)",
    "hours_judged": "Hours judged",
}


def finish_run(
    run: Run, prepared: Prepared, fold_models: Sequence[ClassModel], plan: Plan, monitor: Monitor
) -> Run:
    samples, extractor = prepared.dataset.samples, prepared.extractor
    assert isinstance(extractor, EegExtractor)
    present = prepared.dataset.label_counts()
    named = [label for labels in plan.request.classes.values() for label in labels]
    class_of = class_of_label(plan.request.classes, [*named, *present])
    class_of = {label: name for label, name in class_of.items() if name in run.classes}
    seizures = [
        name
        for name in run.classes
        if is_seizure(name) or all(is_seizure(label) for label in class_of if class_of[label] == name)
    ]
    if isinstance(prepared, Pieces):
        quiet = class_of.get(BACKGROUND) or run.classes[int(np.argmax(run.class_counts))]
        sought = [run.positive] if run.positive else [name for name in run.classes if name != quiet]
        labels = [label for label, name in class_of.items() if name in sought]
        lengths = [b - a for own in prepared.marks for label in labels for a, b in own.get(label, ())]
        longest, brief = None, float(np.quantile(lengths, 0.1))
    else:
        sought, labels = seizures or ([run.positive] if run.positive else []), [SEIZURE] if seizures else []
        longest, brief = max(sample.content.duration for sample in samples), 0.0
    rules = None
    if sought:
        calm = [
            sample for sample in samples if sample.label in class_of and class_of[sample.label] not in sought
        ]
        usual, largest = _sizes(extractor, calm or samples, monitor)
        rules = ScanRules(
            classes=tuple(sought),
            labels=tuple(labels),
            # The windows averaged, which overlap by half, must fit well inside a brief event.
            smoothing=min(1 + 2 * int(brief / extractor.window / 2), _MOST_SMOOTHING),
            merge_gap=min(brief, _LONGEST_MERGE_GAP) if brief else _LONGEST_MERGE_GAP,
            usual_size=usual,
            largest_size=largest,
        )
    rows = extract_rows(
        extractor,
        [sample for sample in samples if sample.label in class_of],
        plan.jobs,
        Monitor(cancel=monitor.cancel),
    )
    groups = len({sample.group or sample.name for sample in rows.samples})
    model = EegModel(
        **{name: getattr(run.model, name) for name in ClassModel.model_fields},
        gain=GainRange.fit(rows.X, extractor.power_columns(), groups),
        rules=rules,
        longest=longest,
        seeks_seizures=bool(seizures),
    )
    run = run.replace(model=model)
    if isinstance(prepared, Pieces) and rules and run.held_out:
        return _with_held_out_scan(run, prepared, fold_models, rules, plan, monitor)
    return run


def _sizes(extractor: EegExtractor, samples: Sequence[Sample], monitor: Monitor) -> tuple[float, float]:
    """The median amplitude of the windows, and nearly the largest."""
    chosen = samples[:: -(-len(samples) // _SAMPLES_FOR_SIZE)]
    sizes = []
    for sample in chosen:
        monitor.check()
        with suppress(InputError):  # it was left out of training
            starts = extractor.window_starts(sample.content)[: _WINDOWS_FOR_SIZE // len(chosen)]
            measured = extractor.measure(
                sample.content, extractor.leads(sample.content, sample.ignored), starts
            )
            sizes += measured.size[measured.quality == Quality.GOOD].tolist()
    usual, largest = np.quantile(sizes or [0.0], [0.5, 0.99])
    return float(usual), float(largest)


def _with_held_out_scan(
    run: Run, pieces: Pieces, models: Sequence[ClassModel], rules: ScanRules, plan: Plan, monitor: Monitor
) -> Run:
    assert run.held_out
    fold_of = {
        pieces.group_of[name]: int(fold)
        for name, fold in zip(run.held_out.samples, run.held_out.folds, strict=True)
    }
    chosen = _recordings_to_scan(pieces, rules)
    parts = monitor.split(*(pieces.recordings[index].content.duration for index in chosen))
    scores = {
        pieces.recordings[index].name: _held_out_score(pieces, index, models, fold_of, rules, plan.jobs, part)
        for index, part in zip(chosen, parts, strict=True)
    }
    total = EventScore.total(list(scores.values()))
    sentence = f"Scanning what it had not seen, it {total.sentence()}"
    left = len(pieces.recordings) - len(chosen)
    finding = Finding(
        key="scan",
        title="Events found",
        text=sentence + f" To save time, {counted(left, 'more recording')} went unscanned." * (left > 0),
        columns=("Recording", *_SCORE_TITLES.values()),
        rows=tuple((name, *_score_cells(score)) for name, score in scores.items()),
        values=total.values(),
    )
    first, _, rest = run.headline.partition(". ")
    headline = f"{first}. {sentence} {rest}".strip() if rest else f"{first} {sentence}"
    return run.replace(headline=headline, findings=(finding, *run.findings))


def _score_cells(score: EventScore) -> list[Value]:
    values = [score.values()[key] for key in _SCORE_TITLES]
    return [round(value, 2) if isinstance(value, float) else value for value in values]


def _recordings_to_scan(pieces: Pieces, rules: ScanRules) -> list[int]:
    """All of a usual data set. Of a huge one, the people take turns, each offering those with events first."""
    indexes = sorted(
        range(len(pieces.recordings)), key=lambda at: pieces.marks[at].keys().isdisjoint(rules.labels)
    )
    taken: dict[str | None, int] = {}
    turns = {}
    for index in indexes:
        person = pieces.recordings[index].group
        turns[index] = taken[person] = taken.get(person, -1) + 1
    indexes.sort(key=turns.__getitem__)
    hours = np.cumsum([pieces.recordings[index].content.duration / 3600 for index in indexes])
    return sorted(indexes[: np.searchsorted(hours, _MOST_HOURS_SCANNED) + 1])


def _held_out_score(
    pieces: Pieces,
    index: int,
    models: Sequence[ClassModel],
    fold_of: Mapping[str, int],
    rules: ScanRules,
    jobs: int,
    monitor: Monitor,
) -> EventScore:
    sample, extractor = pieces.recordings[index], pieces.extractor
    assert isinstance(extractor, EegExtractor)
    # No model saw a block that gave no windows.
    folds = np.array([fold_of.get(group, 0) for group in pieces.groups[index]])
    trace = trace_recording(
        sample.content,
        extractor,
        [extractor.leads(sample.content, sample.ignored)],
        models,
        lambda times: folds[np.searchsorted(pieces.cuts[index], times)],
        rules,
        jobs,
        monitor,
    )
    threshold = build_settings(EegReadSettings, pieces.dataset.options.settings).threshold
    score = read_trace(trace, sample, rules, threshold, scored=True).score
    assert score
    return score
