"""What loading gives: samples with labels and groups, and the files that could not be read."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeVar

from ..base.errors import NeedsAnswerError
from ..base.settings import Settings, Value, setting
from ..base.stored import Stored
from .identity import Identity
from .likeness import Evidence

T = TypeVar("T")

_CACHED_PER_SAMPLE = 8


class ReadOptions(Settings):
    """What the user says about the files. Rate, unit and laser are used only where a file does not say."""

    kind: str | None = setting(None, "The kind of data, when it cannot be told from the files.")
    rate: float | None = setting(
        None, "How many values were recorded each second.", low=1, high=1e6, unit="Hz"
    )
    unit: str | None = setting(None, "The unit of the values or of the axis.")
    laser: float | None = setting(
        None, "The wavelength of the exciting laser.", low=100, high=3000, unit="nm"
    )
    labels: str | None = setting(None, "A sheet that gives each file or sample its label.", path=True)
    events: str | None = setting(None, "A file that lists timed events.", path=True)
    label: str | None = setting(None, "The column, folder level or part of the name that holds the classes.")
    target: str | None = setting(None, "The column that holds a quantity to predict.")
    group: str | None = setting(
        None, "The column, folder level or part of the name that says who was measured, or 'none'."
    )
    settings: dict[str, Value] = {}  # noqa: RUF012  the kind's own `read_settings`


class Event(Stored):
    """Seconds from the start of a recording."""

    onset: float
    duration: float
    label: str


@dataclass(frozen=True, eq=False)
class Sample:
    """One thing that gets one verdict: a recording, a spectrum, a scan, a row of a table."""

    path: Path
    content: Any  # the kind's own type, never changed once made
    name: str = ""  # a reader names it only within a file of several; loading makes it unique
    label: str | None = None
    group: str | None = None
    anonymous: bool = False  # its group was found, but is only a file, a day or a set of duplicates
    batches: Mapping[str, str] = field(default_factory=dict)  # such as its day or site, by title
    columns: Mapping[str, str] = field(default_factory=dict)  # its text cells in a table or label sheet
    events: tuple[Event, ...] = ()
    ignored: tuple[str, ...] = ()  # parts that the user marked bad, such as channels
    files: tuple[Path, ...] = ()  # every file that it rests on; loading fills in those that it passed
    origin: str | None = None  # shared by samples known to have one source: a hashed header id, one map
    simulated: bool = False
    notes: tuple[str, ...] = ()  # what the user should know about how it was read; equal notes show once
    identity: Identity | None = None  # from the reader of a file of several; else from the file's bytes
    _cache: dict[Hashable, tuple[Any, Any]] = field(default_factory=dict, repr=False)

    @property
    def is_identified(self) -> bool:
        """Whether its group is a person or specimen. One that is only its map or scan is not."""
        return bool(self.group) and not self.anonymous and self.group != self.origin

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, remembered across runs and edits of the label, group or events."""
        key = (key, id(self.content), self.ignored)
        entry = self._cache.get(key)
        if entry is None:
            # Holding the content keeps its id from being reused.
            entry = self._cache[key] = (compute(), self.content)
            for oldest in list(self._cache)[:-_CACHED_PER_SAMPLE]:
                self._cache.pop(oldest, None)
        return entry[0]


def column_titles(samples: Iterable[Sample]) -> list[str]:
    """Of every text column that any of them has, in the order first met."""
    return list(dict.fromkeys(chain.from_iterable(dict.fromkeys(tuple(each.columns) for each in samples))))


class LeftOut(Stored):
    """A file that could not be read, or a sample that could not be used."""

    name: str
    reason: str


@dataclass(frozen=True)
class Finding:
    """What became of one thing that might have said which samples belong together."""

    source: str  # the value of the option `group` that chooses it; empty for a header or for duplicates
    title: str  # to follow "grouped by"
    role: Literal["group", "batch"] | None  # None if it was not used
    count: int  # of its values
    examples: tuple[str, ...]
    evidence: Evidence | None  # None if it needed no test, or could add nothing
    groups: frozenset[str]  # those in which it joins samples


@dataclass(frozen=True, eq=False)
class Dataset:
    kind: str
    samples: tuple[Sample, ...]
    sources: tuple[Path, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    unreadable: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    label_column: str = ""  # empty if the labels came from folders or from the files
    grouping: str = ""  # where the groups came from, to follow "grouped by"; empty with no ids at all
    findings: tuple[Finding, ...] = ()  # once groups have been looked for; the groups first
    question: NeedsAnswerError | None = None  # an answer would make some of the unreadable files readable
    stamps: Mapping[Path, tuple[int, int]] = field(
        default_factory=dict
    )  # each file's size and time when read
    shown: Mapping[Path, Path] = field(default_factory=dict)  # unpacked files, as the user knows them

    @property
    def simulated(self) -> bool:
        return any(sample.simulated for sample in self.samples)

    def label_counts(self) -> dict[str, int]:
        return dict(sorted(Counter(sample.label for sample in self.samples if sample.label).items()))
