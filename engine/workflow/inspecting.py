"""Looking into files without training: what they hold, their numbers, their features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.settings import Value
from ..base.threads import thread_count
from ..data.dataset import Dataset, LeftOut, ReadOptions
from ..data.rows import Transform, extract_rows
from ..data.table import Table
from ..evaluation.run import Request
from ..kind import kind_named
from .loading import gather, load, with_answers
from .planning import make_plan, make_request
from .problems import prepare
from .sources import Paths, as_paths
from .truth import label_classes


def inspect(
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **answers: Value | Path,
) -> list[dict[str, Any]]:
    """For each file: `path`, and either `error` or its `kind`, `samples`, `labels` and the kind's own facts."""
    sources, options = as_paths(paths), with_answers(options, answers)
    entries = []
    for source, part in zip(sources, (monitor or Monitor()).split(*[1] * len(sources)), strict=True):
        dataset, readings = gather([source], options, thread_count(jobs), part)
        kind = kind_named(dataset.kind)
        by_file: dict[Path, list[str | None]] = {}
        for sample in dataset.samples:
            by_file.setdefault(sample.files[0] if sample.files else sample.path, []).append(sample.label)
        for reading in readings:
            entry: dict[str, Any] = {"path": str(reading.found.shown)}
            if reading.error:
                entries.append(entry | {"error": str(reading.error)})
                continue
            labels = Counter(filter(None, by_file.get(reading.found.path, [])))
            first = reading.samples[0]
            entries.append(
                entry
                | {"kind": kind.name, "samples": len(reading.samples), "simulated": first.simulated}
                | {"labels": dict(sorted(labels.items()))}
                | kind.describe(first)
                | {"notes": list(dict.fromkeys(note for sample in reading.samples for note in sample.notes))}
            )
    return entries


def export(path: str | Path, options: ReadOptions | None = None, **answers: Value | Path) -> Table:
    """One file's numbers, unprocessed, with the axis in the first column."""
    dataset = load(path, options, jobs=1, monitor=None, **answers)
    if len({sample.files for sample in dataset.samples}) > 1:
        raise InputError(f"{Path(path).name} holds several data files. Export them one at a time.")
    return kind_named(dataset.kind).export(dataset.samples)


def features(
    dataset: Dataset,
    request: Request | None = None,
    *,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **changes: Any,
) -> tuple[Table, tuple[LeftOut, ...]]:
    """The rows that training would start from, as a table that `load` reads back, and the samples left out.

    Preprocessing steps that the settings fix are applied. Those that training would choose are not.
    """
    plan = make_plan(dataset, make_request(request, changes), jobs, may_give_way=False)
    preparing, extracting = (monitor or Monitor()).split(1, 3)
    prepared = prepare(dataset, plan, preparing)
    class_of = label_classes(dataset, prepared, plan)
    samples = [s for s in prepared.dataset.samples if not plan.request.classes or s.label in class_of]
    rows = extract_rows(prepared.extractor, samples, plan.jobs, extracting)
    left_out = (*prepared.excluded, *rows.left_out)
    if not rows.samples:
        raise InputError(
            "No sample can be used." + "".join(f" {each.name}: {each.reason}" for each in left_out[:1])
        )
    X = _shared_steps(prepared.preprocessors or [Transform()]).transform(rows.X).reshape(len(rows.X), -1)
    grouped = any(sample.group for sample in rows.samples)

    def lines() -> Iterator[list[Value]]:
        for index, values in zip(rows.sample_of, X, strict=True):
            sample = rows.samples[index]
            group = [sample.group] if grouped else []
            yield [sample.name, class_of.get(sample.label or ""), *group, *values.tolist()]

    columns = ["sample", "label", *(["group"] if grouped else []), *prepared.extractor.features().names]
    text = [*class_of.values(), *(sample.name + (sample.group or "") for sample in rows.samples)]
    return Table(columns, lines(), len(X), text), left_out


def _shared_steps(candidates: Sequence[Transform]) -> Transform:
    """The steps that are the same in every candidate; the others stay at their defaults, which do nothing."""
    first, *others = candidates
    shared = {name: value for name, value in first if all(getattr(other, name) == value for other in others)}
    return type(first)(**shared)
