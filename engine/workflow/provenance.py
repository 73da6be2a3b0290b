"""What a run rests on, so that it can be repeated and a later change noticed."""

import hashlib
import os
import platform
import shlex
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.settings import Value
from ..base.stored import fingerprint
from ..data.dataset import Dataset
from ..data.hashes import hash_file
from ..evaluation.run import FROM_SETTING, Provenance, Request, Run
from ..store.v1.groups import with_guessed_groups
from ..store.v1.hashes import with_hashed_groups
from .sources import is_collection, stamp

_LIBRARIES = ("swarmscope", "numpy", "scipy", "scikit-learn", "numba")
_SALT_BYTES = 2**20
_ESCAPED_COMMA = "\\,"


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


class Origin:
    """Made as a run starts, so that it describes the files as they were then."""

    def __init__(self, dataset: Dataset, monitor: Monitor) -> None:
        self._dataset, self._started, self._clock = dataset, datetime.now(UTC), time.perf_counter()
        self._hashes = file_hashes(dataset, monitor)

    def provenance(
        self, request: Request, settings: dict[str, Value], from_settings: Mapping[str, str]
    ) -> Provenance:
        dataset = self._dataset
        return Provenance(
            request=request,
            settings=settings,
            sources=tuple(str(source.absolute()) for source in dataset.sources),
            read_options=dataset.options,
            file_hashes=self._hashes | {FROM_SETTING + name: own for name, own in from_settings.items()},
            labelling=labelling(dataset),
            unreadable=dataset.unreadable,
            versions=versions(),
            started=self._started.isoformat(timespec="seconds"),
            seconds=time.perf_counter() - self._clock,
        )


def file_hashes(dataset: Dataset, monitor: Monitor) -> dict[str, str]:
    """SHA-256 by a name that survives moving the sources. A zip is hashed whole.

    A file that has changed or gone since it was read has no hash, since its bytes are not the data in hand.
    """
    hashes = {}
    for name, path in _named_files(dataset).items():
        monitor.check()
        now = stamp(path)
        unchanged = now[0] and now == dataset.stamps.get(path, now)
        hashes[name] = _private_hash(path) if unchanged else ""
    return hashes


def salt_of(path: Path) -> bytes:
    """What to hash before a file. A short one that names the patient could be guessed whole, but not the signal."""
    from ..eeg.readers.files import signal_beside

    with suppress(InputError, OSError):
        if signal := signal_beside(path):
            with signal.open("rb") as file:
                return file.read(_SALT_BYTES)
    return b""


def _private_hash(path: Path) -> str:
    if not (salt := salt_of(path)):
        return hash_file(path)
    try:
        return hashlib.sha256(salt + path.read_bytes()).hexdigest()
    except OSError:
        return ""


def _named_files(dataset: Dataset) -> dict[str, Path]:
    folders = {source.absolute(): source for source in dataset.sources if source.is_dir()}
    prefixed = len(dataset.sources) > 1
    files = {source.name: source for source in dataset.sources if is_collection(source) and source.is_file()}
    zipped = bool(files)
    for path in dict.fromkeys(path for sample in dataset.samples for path in sample.files):
        root = next((parent for parent in path.absolute().parents if parent in folders), None)
        if root is not None:
            files[path.absolute().relative_to(root.parent if prefixed else root).as_posix()] = path
        elif not zipped or path in dataset.sources:
            name = path.name if path.name not in files else f"{path.absolute().parent.name}/{path.name}"
            files[name] = path
    return files


def labelling(dataset: Dataset) -> str:
    """A hash of all that the user has said about the files."""
    answers = dataset.options.model_dump(include={"rate", "unit", "laser", "settings"})
    return fingerprint([answers, [(s.name, s.label, s.group, s.events, s.ignored) for s in dataset.samples]])


def outdated(runs: list[Run], dataset: Dataset, monitor: Monitor | None = None) -> list[str | None]:
    """For each run, why it no longer describes the data set, or None if it does."""
    monitor = monitor or Monitor()
    hashes, labels = file_hashes(dataset, monitor), labelling(dataset)
    files = cache(lambda: _named_files(dataset))

    # Runs of format 1 have other hashes of some things. They are worked out only when today's do not match.
    @cache
    def unsalted(name: str) -> str:
        monitor.check()
        return hash_file(files()[name]) if hashes.get(name) and salt_of(files()[name]) else ""

    @cache
    def former_labels() -> set[str]:
        return set(map(labelling, filter(None, [with_hashed_groups(dataset), *with_guessed_groups(dataset)])))

    reasons: list[str | None] = []
    for run in runs:
        changed = [
            name
            for name, digest in run.provenance.file_hashes.items()
            if not name.startswith(FROM_SETTING)
            and (not digest or (digest != hashes.get(name) and digest != unsalted(name)))
        ] + _changed_setting_files(run, dataset, monitor)
        if changed:
            others = f" and {len(changed) - 1:,} more" if len(changed) > 1 else ""
            reasons.append(f"{changed[0]}{others} changed or went missing after this run.")
        elif run.provenance.labelling != labels and run.provenance.labelling not in former_labels():
            reasons.append(
                "Samples, labels, groups, marks or how the files are read have changed since this run."
            )
        else:
            reasons.append(None)
    return reasons


def _changed_setting_files(run: Run, dataset: Dataset, monitor: Monitor) -> list[str]:
    """Such a file may have stayed where it was, or moved along with a source."""
    moves = [
        (Path(old), new.absolute()) for old, new in zip(run.provenance.sources, dataset.sources, strict=False)
    ]
    moves += [(old.parent, new.parent) for old, new in moves]
    changed = []
    for name, digest in run.provenance.file_hashes.items():
        path = Path(name.removeprefix(FROM_SETTING))
        # A bare name, as in the earliest projects, does not say where to look.
        if name.startswith(FROM_SETTING) and path.is_absolute():
            monitor.check()
            places = [new / path.relative_to(old) for old, new in moves if path.is_relative_to(old)]
            if next(filter(None, map(hash_file, [*places, path])), None) != digest:
                changed.append(path.name)
    return changed


def command_line(run: Run, project: Path | None = None) -> str:
    """The command that repeats a run, quoted for this system. Name the project if labels were edited in it."""
    origin, request = run.provenance, run.provenance.request
    options = origin.read_options.model_dump(exclude_none=True) if origin.read_options and not project else {}
    settings = options.pop("settings", {}) | request.settings
    command = ["evaluate", "MODEL"] if run.evaluation.design == "outside" else ["train"]
    words = ["swarmscope", *command, *([str(project)] if project else origin.sources)]
    for name, value in options.items():
        words += [f"--{name}", str(value)]
    for name, labels in request.classes.items():
        words += ["--class", f"{name}={','.join(label.replace(',', _ESCAPED_COMMA) for label in labels)}"]
    words += ["--positive", request.positive] if request.positive else []
    words += ["--method", request.method, "--seed", str(request.seed)] * (command == ["train"])
    for key, value in settings.items():
        words += ["--set", f"{key}={'' if value is None else value}"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
