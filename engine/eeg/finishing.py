"""After validation: making the model able to scan, and scanning the training recordings as held-out data."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.settings import Value, build_settings
from ..base.stored import fingerprint
from ..base.words import counted
from ..data.dataset import Sample
from ..data.labels import class_of_label
from ..data.rows import Rows, extract_rows
from ..data.thinning import thinned
from ..kind import Plan, Prepared
from ..results.class_model import ClassModel
from ..results.figures import Finding
from ..results.model import Model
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
# Fixed, so that the held-out events choose nothing in the scan that is scored on them.
_SMOOTHING = 3  # windows, which overlap by half
_SEIZURE_MERGE_GAP = 10.0  # seconds
_MOST_HOURS_SCANNED = 48
_MOST_VALUES_KEPT = 20_000_000  # of the scanned windows' features, for the next run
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
        longest = None
    else:
        sought, labels = seizures or ([run.positive] if run.positive else []), [SEIZURE] if seizures else []
        longest = max(sample.content.duration for sample in samples)
    rules = None
    if sought:
        calm = [
            sample for sample in samples if sample.label in class_of and class_of[sample.label] not in sought
        ]
        usual, largest = _sizes(extractor, calm or samples, monitor)
        rules = ScanRules(
            classes=tuple(sought),
            labels=tuple(labels),
            smoothing=_SMOOTHING if longest is None else 1,
            merge_gap=_SEIZURE_MERGE_GAP if sought == seizures else 0.0,
            usual_size=usual,
            largest_size=largest,
        )
    rows = extract_rows(
        extractor,
        [sample for sample in samples if sample.label in class_of],
        plan.jobs,
        Monitor(cancel=monitor.cancel),
    )
    groups = np.array([sample.group or sample.name for sample in rows.samples])

    def completed(model: Model, seen: np.ndarray) -> EegModel:
        return EegModel(
            **{name: getattr(model, name) for name in ClassModel.model_fields},
            gain=GainRange.fit(
                rows.X[seen[rows.sample_of]], extractor.power_columns(), len(set(groups[seen]))
            ),
            rules=rules,
            longest=longest,
            seeks_seizures=bool(seizures),
        )

    run = run.replace(model=completed(run.model, np.ones(len(groups), bool)))
    if run.held_out is None:
        return run
    folds = run.held_out.folds
    models = [completed(model, folds != fold) for fold, model in enumerate(fold_models)]
    run = _with_gain_refusals(run, rows, folds[rows.sample_of], models)
    if isinstance(prepared, Pieces) and rules:
        return _with_held_out_scan(run, prepared, models, rules, plan, monitor)
    return run


def _with_gain_refusals(run: Run, rows: Rows, folds: np.ndarray, models: Sequence[EegModel]) -> Run:
    """Validation counted the held-out samples that any model turns away; an EEG model also checks the gain."""
    more = 0
    for fold, model in enumerate(models):
        X, sample_of = rows.X[folds == fold], rows.sample_of[folds == fold]
        if (outside := model.gain.refuses(X, sample_of)).any():
            more += int((outside & ~ClassModel.answer(model, X, sample_of).unfamiliar).sum())

    def amended(finding: Finding) -> Finding:
        text = f"{finding.text} Beside those, {more:,} would have been turned away as far too strong or weak."
        share = float(finding.values["share"] or 0) + more / len(rows.samples)
        return finding.replace(text=text, values=finding.values | {"share": share})

    return run.replace(
        findings=tuple(amended(each) if more and each.key == "unfamiliar" else each for each in run.findings)
    )


def _sizes(extractor: EegExtractor, samples: Sequence[Sample], monitor: Monitor) -> tuple[float, float]:
    """The median amplitude of the windows, and nearly the largest."""
    chosen, key = thinned(samples, _SAMPLES_FOR_SIZE), ("sizes", fingerprint(extractor))
    sizes = []
    for sample in chosen:
        with suppress(InputError):  # it was left out of training
            leads = extractor.leads(sample.content, sample.ignored)
            known: dict[float, list[float]] = sample.cached(key, dict)
            for start in extractor.window_starts(sample.content)[: _WINDOWS_FOR_SIZE // len(chosen)]:
                if start not in known:
                    monitor.check()
                    measured = extractor.measure(sample.content, leads, np.array([start]))
                    known[start] = measured.size[measured.quality == Quality.GOOD].tolist()
                sizes += known[start]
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
    seconds = [pieces.recordings[index].content.duration for index in chosen]
    parts = monitor.split(*seconds)
    assert isinstance(pieces.extractor, EegExtractor)
    keep = 2 * sum(seconds) / pieces.extractor.window * len(run.features.names) <= _MOST_VALUES_KEPT
    scores = {
        pieces.recordings[index].name: _held_out_score(
            pieces, index, models, fold_of, rules, keep, plan.jobs, part
        )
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
    keep_features: bool,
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
        sample.cached(("scan", fingerprint(extractor)), dict) if keep_features else None,
    )
    threshold = build_settings(EegReadSettings, pieces.dataset.options.settings).threshold
    score = read_trace(trace, sample, rules, threshold, scored=True).score
    assert score
    return score
