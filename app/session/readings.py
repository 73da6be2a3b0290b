"""How each classified file was read, so that its signal can be shown again with an earlier verdict."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from ...engine.base.errors import InputError
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import Sample
from ...engine.evaluation.batch import Batch
from ...engine.pipeline.model import Model
from ...engine.store.records import stored_hash
from ...engine.workflow.classifying import Judged
from ...engine.workflow.loading import gather
from ...engine.workflow.provenance import file_hashes

Reading = Mapping[str, Any]  # "model" (its hash), "options" and "hashes"


def reading_key(batch: Batch, path: str) -> str:
    return f"reading/{batch.given}/{path}"


def readings_of(judged: Judged, model: Model) -> dict[str, Reading | None]:
    """By the path that the verdicts give; None for a file that could not be read."""
    by_name: dict[str, set[str]] = {}
    for name, digest in judged.batch.file_hashes.items():
        by_name.setdefault(PurePosixPath(name).name, set()).add(digest)
    hashes: dict[str, set[str]] = {}
    for verdict, sample in zip(judged.verdicts, judged.samples, strict=True):
        for file in sample.files if sample else ():
            hashes.setdefault(verdict.path, set()).update(by_name.get(file.name, ()))
    shared = {"model": stored_hash(model), "options": judged.dataset.options}
    read = {path: shared | {"hashes": tuple(sorted(own))} for path, own in hashes.items()}
    return {verdict.path: read.get(verdict.path) for verdict in judged.verdicts}


def read_again(
    path: Path, reading: Reading, models: Iterable[Model], monitor: Monitor
) -> tuple[Model, tuple[Sample, ...]]:
    """The model and the samples just as they were, or an `InputError` that says why not."""
    model = next((each for each in models if stored_hash(each) == reading["model"]), None)
    if model is None:
        raise InputError(
            "The model that gave this verdict is not in the project. Open its file to see the signal."
        )
    if archive := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"Drop {archive.name} here again to see the signals in it.")
    if not path.exists():
        raise InputError(f"{path.name} is no longer where it was classified.")
    dataset, _ = gather((path,), reading["options"], 1, monitor)
    now = set(file_hashes(dataset, monitor).values())
    if not now or not all(now) or not now <= set(reading["hashes"]):
        raise InputError(f"{path.name} has changed since this verdict was given.")
    return model, dataset.samples
