"""Giving new samples a verdict."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.threads import thread_count
from ..data.dataset import Dataset, LeftOut, ReadOptions, Sample
from ..evaluation.batch import Batch
from ..kind import kind_named
from ..pipeline.model import Model
from ..pipeline.verdict import Verdict
from ..reporting.summaries import prevalence_notes
from ..targets.classification import Classes
from ..targets.regression import Quantity
from .group_verdicts import group_verdicts
from .loading import read_for
from .provenance import file_hashes, versions
from .reading import Reading, WrongKindError
from .sources import Found
from .truth import take_prevalence, truth_of


@dataclass(frozen=True)
class Judged:
    """Verdicts in the order of the files, each with its sample, or None if the file could not be read."""

    batch: Batch
    samples: tuple[Sample | None, ...]
    dataset: Dataset  # its `unreadable` leaves out sound files of another kind

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.batch.verdicts


class _Entry(NamedTuple):
    path: Path  # as the user knows it
    place: int  # of its first file, among those read
    verdict: Verdict
    sample: Sample | None


def classify(
    model: Model,
    paths: Any,
    options: Any = None,
    *,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **answers: Any,
) -> Judged:
    """Give each sample a verdict, or the reason why it cannot be judged.

    Parameters
    ----------
    model
        From `load_model`, or a run's `model`.
    paths
        What `load` returned, or anything that it takes: files, arrays, a DataFrame or MNE objects.
    options, **answers
        As for `load`. What the data lacks is taken to be as in training, unless given.
        `prevalence=0.03` states the probabilities for where 3% are of the class to detect. No verdict changes.

    Returns
    -------
    Judged
        With the `verdicts` in the order given.

    Examples
    --------
    >>> [each.verdict for each in classify(run.model, X_new).verdicts]
    """
    threads = thread_count(jobs)
    model, options, answers = take_prevalence(model, options, answers)
    reading, judging = (monitor or Monitor()).split(1, 2)
    dataset, readings, assumed = read_for(model, paths, options, answers, threads, reading)
    if isinstance(paths, Dataset):
        lasting = (model.card.read_options or ReadOptions()).settings
        dataset = replace(
            dataset, options=dataset.options.replace(settings=lasting | dataset.options.settings)
        )
        readings = [
            Reading(Found(Path(each.name), (each.name,), Path(each.name)), error=InputError(each.reason))
            for each in dataset.unreadable
        ]
    entries = [
        *_judged_entries(model, dataset, readings, threads, judging),
        *_failed_entries(model, readings),
    ]
    if not isinstance(paths, Dataset):
        entries = _in_given_order(entries, dataset.sources)
    unreadable = tuple(
        LeftOut(name=each.found.name, reason=str(each.error))
        for each in readings
        if each.error and not isinstance(each.error, WrongKindError)
    )
    batch = Batch(
        card=model.card,
        classes=model.classes,
        verdicts=tuple(entry.verdict for entry in entries),
        given=datetime.now(UTC).isoformat(timespec="seconds"),
        notes=(*prevalence_notes(model.target), *assumed, *dataset.notes),
        file_hashes=file_hashes(dataset, judging),
        versions=versions(),
    )
    return Judged(batch, tuple(entry.sample for entry in entries), replace(dataset, unreadable=unreadable))


def with_file_names(verdicts: Sequence[Verdict]) -> tuple[Verdict, ...]:
    """For a list that grows file by file: each sample under as much of its path as tells the files apart."""
    parts = {verdict.path: PurePath(verdict.path).parts for verdict in verdicts}
    endings = Counter(own[-depth:] for own in set(parts.values()) for depth in range(1, len(own) + 1))
    shown = {
        path: next((own[-n:] for n in range(1, len(own)) if endings[own[-n:]] == 1), own)
        for path, own in parts.items()
    }
    named = []
    for verdict in verdicts:
        ending, name = shown[verdict.path], verdict.sample
        file = ending[-1] if ending else ""
        if not (match := re.match(rf"(?:.*?/)??{re.escape(file)}(?=$|: | \()", name)):
            name = f"{'/'.join(ending)}: {name}"
        elif match[0].count("/") + 1 < len(ending):
            name = "/".join(ending) + name[match.end() :]
        named.append(verdict if name == verdict.sample else verdict.replace(sample=name))
    return tuple(named)


def _judged_entries(
    model: Model, dataset: Dataset, readings: Sequence[Reading], jobs: int, monitor: Monitor
) -> Iterator[_Entry]:
    shown = {**dataset.shown, **{each.found.path: each.found.shown for each in readings}}
    shown |= {path.parent: known.parent for path, known in shown.items()}  # a scan goes by its folder
    place = {each.found.path: index for index, each in enumerate(readings)}
    used, truths = kind_named(dataset.kind).configure(model, dataset.options), _truths(model, dataset)
    predictions = used.predict(dataset.samples, dataset.options, jobs, monitor)
    groups = group_verdicts(used, dataset, predictions, jobs, Monitor(cancel=monitor.cancel))
    for verdict, group, sample in zip(predictions.verdicts, groups, dataset.samples, strict=True):
        path = shown.get(sample.path, sample.path)
        own = ["This is simulated data."] if sample.simulated and not model.card.simulated else []
        warnings = tuple(dict.fromkeys((*model.card.warnings, *own, *verdict.warnings)))
        verdict = verdict.model_copy(
            update={"path": str(path), "warnings": warnings, "truth": truths.get(sample), "of_group": group}
        )
        first = min(place.get(file, len(place)) for file in (sample.path, *sample.files))
        yield _Entry(path, first, verdict, sample)


def _truths(model: Model, dataset: Dataset) -> dict[Sample, str | float]:
    """What the samples' own labels say, where the model knows them."""
    target = model.target
    if isinstance(target, Classes):
        return {sample: target.classes[code] for sample, code in truth_of(target, dataset)[0].y.items()}
    return dict(truth_of(target, dataset)[0].y) if isinstance(target, Quantity) else {}


def _failed_entries(model: Model, readings: Sequence[Reading]) -> Iterator[_Entry]:
    for place, each in enumerate(readings):
        if each.error:
            verdict = model.target.refusal(
                path=str(each.found.shown), sample=each.found.name, reason=str(each.error)
            )
            yield _Entry(each.found.shown, place, verdict, None)


def _in_given_order(entries: Sequence[_Entry], sources: Sequence[Path]) -> list[_Entry]:
    rank = {source: index for index, source in enumerate(sources)}
    source_of = {
        path: next((rank[above] for above in (path, *path.parents) if above in rank), len(rank))
        for path in {entry.path for entry in entries}
    }
    return sorted(entries, key=lambda entry: (source_of[entry.path], entry.place))
