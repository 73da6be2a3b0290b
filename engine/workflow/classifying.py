"""Giving new files a verdict."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ..base.monitor import Monitor
from ..base.settings import Value
from ..base.threads import thread_count
from ..data.dataset import Dataset, LeftOut, ReadOptions, Sample
from ..results.batch import Batch
from ..results.model import Model
from ..results.verdict import Verdict
from .loading import gather, with_answers
from .provenance import file_hashes, versions
from .reading import WrongKindError
from .sources import Paths, as_paths

_UNITS = {"rate": " Hz", "laser": " nm"}


@dataclass(frozen=True)
class Judged:
    """Verdicts in the order of the files, each with its sample, or None if the file could not be read."""

    batch: Batch
    samples: tuple[Sample | None, ...]
    dataset: Dataset  # its `unreadable` leaves out sound files of another kind

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.batch.verdicts


def classify(
    model: Model,
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **answers: Value | Path,
) -> Judged:
    """Keywords are as for `load`. What the files lack is taken to be as in training, unless given."""
    sources, threads = as_paths(paths), thread_count(jobs)
    options, assumed = _with_training_answers(with_answers(options, answers), model)
    reading, judging = (monitor or Monitor()).split(1, 2)
    dataset, readings = gather(sources, options, threads, reading, model)
    shown = {each.found.path: each.found.shown for each in readings}
    shown |= {path.parent: known.parent for path, known in shown.items()}  # a scan goes by its folder
    place = {each.found.path: index for index, each in enumerate(readings)}
    entries: list[tuple[Path, int, Verdict, Sample | None]] = []
    for verdict, sample in zip(model.judge(dataset, threads, judging), dataset.samples, strict=True):
        path = shown.get(sample.path, sample.path)
        own = ("This is simulated data.",) * (sample.simulated and not model.card.simulated)
        warnings = tuple(dict.fromkeys((*model.card.warnings, *own, *verdict.warnings)))
        first = min(place.get(file, len(place)) for file in (sample.path, *sample.files))
        if warnings != verdict.warnings or str(path) != verdict.path:
            verdict = verdict.replace(path=str(path), warnings=warnings)
        entries.append((path, first, verdict, sample))
    unreadable = []
    for index, each in enumerate(readings):
        if each.error:
            name = "/".join(each.found.parts)
            entries.append(
                (
                    each.found.shown,
                    index,
                    Verdict(path=str(each.found.shown), sample=name, reason=str(each.error)),
                    None,
                )
            )
            if not isinstance(each.error, WrongKindError):
                unreadable.append(LeftOut(name=name, reason=str(each.error)))
    rank = {source: index for index, source in enumerate(sources)}
    source_of = {
        path: next((rank[p] for p in (path, *path.parents) if p in rank), len(rank))
        for path in {e[0] for e in entries}
    }
    entries.sort(key=lambda entry: (source_of[entry[0]], entry[1]))
    given = datetime.now(UTC).isoformat(timespec="seconds")
    verdicts, notes = tuple(entry[2] for entry in entries), (*assumed, *dataset.notes)
    return Judged(
        batch=Batch(
            card=model.card,
            classes=model.classes,
            verdicts=verdicts,
            given=given,
            notes=notes,
            file_hashes=file_hashes(dataset, judging),
            versions=versions(),
        ),
        samples=tuple(entry[3] for entry in entries),
        dataset=replace(dataset, unreadable=tuple(unreadable)),
    )


def _with_training_answers(options: ReadOptions, model: Model) -> tuple[ReadOptions, list[str]]:
    trained = model.card.read_options or ReadOptions()
    assumed = {
        name: value
        for name, value in trained.model_dump(exclude={"settings"}, exclude_none=True).items()
        if getattr(options, name) is None
    }
    notes = [
        f"Files that do not state their {name} are taken to have "
        f"{str(value).removesuffix('.0')}{_UNITS.get(name, '')}, as in training."
        for name, value in assumed.items()
    ]
    return options.replace(
        **assumed, kind=model.card.kind, settings=trained.settings | options.settings
    ), notes
