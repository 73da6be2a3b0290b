"""What a kind of data provides. Each has a folder whose `kind.py` holds its `KIND`.

That module must be quick to import, since all four are loaded to tell what a file is.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import Any

from .base.errors import InputError
from .base.monitor import Monitor
from .base.plugins import plugins
from .base.settings import Settings, Value
from .data.dataset import Dataset, ReadOptions, Sample
from .data.labels import named_positive
from .data.table import Table
from .evaluation.plan import Plan, Prepared
from .pipeline.model import Model

FOLDERS = {"eeg": "eeg", "raman": "raman", "vna": "vna", "table": "tables"}
TELLING = 0.55  # a reader that is surer than this claims the file

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Simulator:
    """`write(folder, settings, seed, monitor)` fills an empty folder that `load` reads with no options.

    Each file says inside it that it is simulated, and its reader sets `Sample.simulated`. Files to classify,
    which loading the folder passes over, go in its subfolder `new`.
    """

    name: str
    summary: str
    settings_type: type[Settings]
    write: Callable[[Path, Any, int, Monitor], None]


class Reader(ABC):
    """Reads files into samples of one kind. Register the class under the entry points "swarmscope.readers".

    The reader that is registered under the kind's own name gets the files that no other claims.

    Examples
    --------
    >>> class NpzReader(Reader):
    ...     kind, suffixes = "raman", (".npz",)
    ...
    ...     def read(self, files, options):
    ...         with np.load(files[0]) as file:
    ...             return make_samples(file["counts"], options, axis=file["shift"])
    """

    kind: str  # "eeg", "raman", "vna" or "table"
    suffixes: tuple[str, ...] = ()  # in lower case, with the dot

    def recognise(self, path: Path) -> float:
        """How sure it is, from the name and first bytes, that this file is one for it.

        1 for its own format or vendor header, about 0.6 for a telling layout, 0.3 for bare numbers that it
        could read, 0 for no. The kind with the highest sum over a source's files reads them all.
        """
        return float(path.name.casefold().endswith(self.suffixes))

    def bundle(self, paths: Sequence[Path]) -> list[tuple[Path, ...]]:
        """Which files are read together, main file first. Companions and side files are not listed alone."""
        return [(path,) for path in paths]

    @abstractmethod
    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        """The samples of one bundle; called from several threads. Raises `InputError` or `NeedsAnswerError`.

        Leave `label` and `group` to loading when they are in `columns`; set `label` when the format has its own.
        """


class Kind(ABC):
    name: str
    title: str  # "EEG"
    noun: str  # one sample: "recording"
    group_noun: str  # one group: "person"
    origin_meaning = "source file"  # what `Sample.origin` stands for, to follow "grouped by"
    read_settings: type[Settings] = Settings  # for reading and judging, in `ReadOptions.settings`
    lasting_read_settings: tuple[str, ...] = ()  # those of them that a model assumes for new files
    label_suffixes: tuple[str, ...] = ()  # of `--labels` files that its reader applies itself
    train_settings: type[Settings] = Settings  # with a field `features` if it has several feature sets
    method_defaults: Mapping[str, Mapping[str, Value]] = MappingProxyType({})  # by method name
    simulators: tuple[Simulator, ...] = ()

    def recognise(self, path: Path) -> float:
        """How sure its readers are that this file is of its kind."""
        return self.reader_of(path).recognise(path)

    def reader_of(self, path: Path) -> Reader:
        readers = _readers()
        added = (each for name, each in readers.items() if each.kind == self.name and name != self.name)
        return next((each for each in added if _claims(each, path)), readers[self.name])

    def suits(self, path: Path, model: Model) -> bool:
        """Whether a file that looks like another kind's is nonetheless plainly made for this kind's model."""
        return False

    def bundle(self, paths: Sequence[Path]) -> list[tuple[Path, ...]]:
        """Each reader bundles its own files."""
        files_of: dict[Reader, list[Path]] = {}
        for path in paths:
            files_of.setdefault(self.reader_of(path), []).append(path)
        return [files for reader, own in files_of.items() for files in reader.bundle(own)]

    def read(self, files: tuple[Path, ...], options: ReadOptions) -> list[Sample]:
        return self.reader_of(files[0]).read(files, options)

    def assemble(self, dataset: Dataset, monitor: Monitor) -> Dataset:
        """Join or complete the samples once all have names, labels and columns, before groups are looked for."""
        return dataset

    @abstractmethod
    def describe(self, sample: Sample) -> dict[str, Any]:
        """What the sample holds, JSON-ready, starting with `summary`: one short line. No patient details."""

    @abstractmethod
    def export(self, samples: Sequence[Sample]) -> Table:
        """One file's numbers, unprocessed, with the axis first."""

    def feature_cells(self, samples: Sequence[Sample], name: str) -> list[str | None]:
        """Each sample's value in a column of this name that was read as a feature."""
        return [None] * len(samples)

    def conditions(self, sample: Sample) -> dict[str, str | float]:
        """How it was measured, by a plain noun such as "laser": all that should say nothing of its class."""
        return {}

    def labels(self, dataset: Dataset) -> dict[str, int]:
        """The labels that can be trained on, with their counts."""
        return dataset.label_counts()

    @abstractmethod
    def prepare(self, dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
        """Fix the common form of the samples, such as channels or an axis. Fit nothing to their values.

        Samples with a label that the request drops are already gone. Labels are merged into classes afterwards.
        """

    def prepare_test(self, model: Model, dataset: Dataset, monitor: Monitor) -> Prepared:
        """The samples to score a saved model on."""
        return Prepared(dataset, model.extractor)

    def usual_method(self, dataset: Dataset) -> tuple[str, str] | None:
        """The method that the default one gives way to on this data, and a sentence that says why."""
        return None

    def positive(self, classes: Sequence[str]) -> str | None:
        """The class to detect, if the names settle it."""
        return named_positive(classes)

    def configure(self, model: Model, options: ReadOptions) -> Model:
        """The model as these options want it used. Raises `InputError` for one that cannot take effect."""
        return model


@cache
def kind_named(name: str) -> Kind:
    if name not in FOLDERS:
        raise InputError(f"kind cannot be {name!r}: it should be one of {', '.join(FOLDERS)}.")
    return import_module(f"{__package__}.{FOLDERS[name]}.kind").KIND


def all_kinds() -> list[Kind]:
    return [kind_named(name) for name in FOLDERS]


@cache
def _readers() -> dict[str, Reader]:
    readers = {}
    for name, found in plugins("readers").items():
        try:
            reader = found() if isinstance(found, type) else found
            if not isinstance(reader, Reader) or reader.kind not in FOLDERS:
                raise TypeError(f"it should be a Reader whose kind is one of {', '.join(FOLDERS)}")
            readers[name] = reader
        except Exception as error:
            _log.warning("The plug-in %s could not be loaded: %s", name, error)
    return readers


def _claims(reader: Reader, path: Path) -> bool:
    """A plug-in that trips over a file must not keep the other readers from it."""
    try:
        return reader.recognise(path) > TELLING
    except Exception:
        return False
