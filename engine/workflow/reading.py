"""Telling what kind of data files hold, and reading them so that one bad file does not stop the rest."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol, runtime_checkable

from ..base.errors import CancelledError, InputError
from ..base.monitor import Monitor
from ..base.threads import cancellable, map_threads
from ..data.dataset import ReadOptions, Sample
from ..data.identity import Identity, digest
from ..data.thinning import thinned
from ..kind import TELLING, Kind, all_kinds
from ..pipeline.model import Model
from .sources import Found, stamp

MEMORY = Path("<memory>")  # the path of a sample that comes from no file

_FILES_TO_RECOGNISE = 16
_LARGE_BYTES = 5_000_000
_HEADER_BYTES, _PROBED_BYTES = 4096, 65_536

_log = logging.getLogger(__name__)


class WrongKindError(InputError):
    """A readable file of another kind of data."""


@runtime_checkable
class ReadsForModel(Protocol):
    """A `Kind` that understands a file better when it knows the model that will judge it."""

    def read_for(self, model: Model, files: tuple[Path, ...], options: ReadOptions, /) -> list[Sample]: ...


@dataclass(frozen=True)
class Reading:
    found: Found
    samples: Sequence[Sample] = ()
    error: InputError | None = None


def confidence(kind: Kind, path: Path) -> float:
    try:
        return kind.recognise(path)
    except InputError, OSError:
        return 0.0


def detect_kind(paths: Sequence[Path]) -> Kind:
    """By a few files of every ending, each standing for its share of the rest."""
    by_suffix: dict[str, list[Path]] = {}
    for path in paths:
        by_suffix.setdefault(path.suffix.casefold(), []).append(path)
    commonest = sorted(by_suffix.values(), key=len, reverse=True)[:_FILES_TO_RECOGNISE]
    totals = dict.fromkeys(all_kinds(), 0.0)
    for alike in commonest:
        probed = thinned(alike, _FILES_TO_RECOGNISE)
        for path in probed:
            scores = {kind: confidence(kind, path) for kind in totals}
            # A file in one kind's own format says nothing for the others.
            sure = {kind: score for kind, score in scores.items() if score >= 1}
            for kind, score in (sure or scores).items():
                totals[kind] += score * len(alike) / len(probed)
    best = max(totals, key=lambda kind: totals[kind])
    # With no clue, the table reader gives the most useful account of what is wrong.
    return best if totals[best] else list(totals)[-1]


def _refuse_other_kind(kind: Kind, path: Path, model: Model) -> None:
    if confidence(kind, path) < TELLING:
        for other in all_kinds():
            if other is not kind and confidence(other, path) > TELLING and not kind.suits(path, model):
                raise WrongKindError(f"It holds {other.title} data, not {kind.title} data.")


def read_bundles(
    kind: Kind,
    bundles: Sequence[tuple[Found, ...]],
    options: ReadOptions,
    model: Model | None,
    jobs: int,
    monitor: Monitor,
) -> list[Reading]:
    """Files that are read for a `model` are refused if they hold another kind of data."""
    read_files = partial(kind.read_for, model) if model and isinstance(kind, ReadsForModel) else kind.read

    def read(bundle: tuple[Found, ...]) -> Reading:
        files = tuple(found.path for found in bundle)
        try:
            _refuse_unopenable(files[0])
            if model is not None:
                _refuse_other_kind(kind, files[0], model)
            work = partial(read_files, files, options)
            samples = cancellable(work, monitor) if stamp(files[0])[0] > _LARGE_BYTES else work()
            if not samples:
                raise InputError("It holds no data.")
            if samples[0].path == MEMORY:  # from `make_samples`
                samples = [replace(sample, path=files[0]) for sample in samples]
            if len(samples) == 1 and samples[0].identity is None:
                samples = [replace(samples[0], identity=_file_identity(files))]
        except CancelledError:
            raise
        except InputError as error:
            if bundle[0].is_label_sheet:
                error = InputError(f"{error} If it is a label sheet, open the folder that holds it instead.")
            return Reading(bundle[0], error=error)
        except OSError as error:
            return Reading(
                bundle[0], error=InputError(f"It cannot be opened: {error.strerror or 'damaged file'}.")
            )
        except MemoryError:
            return Reading(bundle[0], error=InputError("There is not enough free memory to read it."))
        except Exception as error:
            # A library's own text may quote the header, and with it a patient's name.
            _log.warning("The %s reader failed with %s", kind.name, type(error).__name__)
            reason = f"It is damaged, or not {kind.title} data in a known layout ({type(error).__name__})."
            return Reading(bundle[0], error=InputError(reason))
        return Reading(bundle[0], [_with_files(sample, files, bundle[0].simulated) for sample in samples])

    return map_threads(read, bundles, jobs, monitor, "Reading files")


def _with_files(sample: Sample, files: tuple[Path, ...], simulated: bool) -> Sample:
    if sample.files == files and not simulated:  # copying each row of a long table is slow
        return sample
    return replace(
        sample, files=tuple(dict.fromkeys(files + sample.files)), simulated=sample.simulated or simulated
    )


def _file_identity(files: tuple[Path, ...]) -> Identity:
    """From both ends of the largest file: one outlasts a longer recording, and both a corrected header."""
    size, path = max((stamp(path)[0], path) for path in files)
    with path.open("rb") as file:
        head = file.read(2 * _PROBED_BYTES).replace(b"\r", b"")
        file.seek(max(0, size - 2 * _PROBED_BYTES))
        tail = file.read(2 * _PROBED_BYTES).replace(b"\r", b"")
    start = _HEADER_BYTES if len(head) > _PROBED_BYTES else 0
    return Identity(values=digest(tail[-_PROBED_BYTES:]), record=digest(head[start:_PROBED_BYTES]))


def _refuse_unopenable(path: Path) -> None:
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError("The file is empty.")
