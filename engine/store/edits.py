"""Keeping hand edits with their samples while the files change."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Self

from ..base.words import counted, listed
from ..data.dataset import Dataset
from ..data.hashes import hash_file
from ..data.identity import Identity, Located, match_samples

Fields = Mapping[str, Any]  # those that differ from what the files say
Edits = Mapping[str, Fields]  # by sample name


@dataclass(frozen=True)
class Roster:
    """Who each name stood for when the files were read."""

    names: tuple[str, ...]
    samples: tuple[Located, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        mains = [(sample.files or (sample.path,))[0] for sample in dataset.samples]
        files = {path: dataset.shown.get(path, path).absolute().as_posix() for path in set(mains)}
        identities = (sample.identity or Identity(sample.name) for sample in dataset.samples)
        located = zip(map(files.__getitem__, mains), identities, strict=True)
        return cls(tuple(sample.name for sample in dataset.samples), tuple(located))

    def renames(self, new: Roster) -> dict[str, str]:
        matches = match_samples(self.samples, new.samples)
        return {self.names[was]: new.names[now] for was, now in matches.items()}


class Unplaced(NamedTuple):
    """An edit whose sample is not in the files now. It applies again if the sample comes back."""

    name: str
    fields: Fields
    sample: Located | None = None  # None if it was saved with a name alone


@dataclass(frozen=True)
class Placement:
    """Whose the edits are. Projects saved by 0.2.0 or earlier have no roster."""

    roster: Roster | None = None
    unplaced: tuple[Unplaced, ...] = ()
    hashes: tuple[str, ...] = ()  # of the files on which the edits with a name alone were made

    def follow(self, edits: Edits, dataset: Dataset) -> tuple[dict[str, Fields], Placement]:
        """The edits by the names in freshly read data, and their placement in it."""
        roster, old = Roster.of(dataset), self.roster
        if not edits and not self.unplaced:
            return {}, Placement(roster)
        renames = old.renames(roster) if old else {}
        located = dict(zip(old.names, old.samples, strict=True)) if old else {}
        placed = {renames[name]: fields for name, fields in edits.items() if name in renames}
        lost = [Unplaced(name, own, located.get(name)) for name, own in edits.items() if name not in renames]
        waiting, lost = (list(self.unplaced), lost) if old else ([*self.unplaced, *lost], [])

        # Only a newcomer can be a sample that has come back.
        known = set(renames.values())
        newcomers = [at for at, name in enumerate(roster.names) if name not in known]
        described = [(at, each.sample) for at, each in enumerate(waiting) if each.sample]
        matches = match_samples(
            [sample for _, sample in described], [roster.samples[at] for at in newcomers], by_name=False
        )
        found = {described[was][0]: roster.names[newcomers[now]] for was, now in matches.items()}
        if bare := {each.name: at for at, each in enumerate(waiting) if not each.sample}:
            found |= {bare[name]: name for name in _trusted_names(dataset, roster, bare, self.hashes)}
        for at, name in found.items():
            placed[name] = {**waiting[at].fields, **placed.get(name, {})}
        unplaced = (*(each for at, each in enumerate(waiting) if at not in found), *lost)
        return placed, Placement(roster, unplaced, self.hashes if bare else ())

    def moved(self, moves: Mapping[str, str]) -> Placement:
        """After these sources have moved."""
        moves = {old: new for old, new in moves.items() if old != new}
        if not moves:
            return self
        files = {file: file for file in self._files()}
        for file in files:
            above = (file, *map(str, PurePosixPath(file).parents))
            if source := next((each for each in above if each in moves), None):
                files[file] = moves[source] + file[len(source) :]
        roster = self.roster and Roster(
            self.roster.names, tuple((files[file], own) for file, own in self.roster.samples)
        )
        unplaced = (
            each._replace(sample=each.sample and (files[each.sample[0]], each.sample[1]))
            for each in self.unplaced
        )
        return Placement(roster, tuple(unplaced), self.hashes)

    def in_current_names(
        self, edits: Edits
    ) -> tuple[dict[str, Fields], tuple[Unplaced, ...], dict[str, Fields]]:
        """For edits that may be from an earlier reading: those that have a sample now, by its name; the
        unplaced edits with the others put in; and what those others were."""
        roster, changes, before = self.roster, {}, {}
        unplaced = {(each.name, each.sample): each for each in self.unplaced}
        earlier: dict[int, tuple[dict[str, str], dict[str, Any]]] = {}
        for key, fields in edits.items():
            name, old = (key.name, key.roster) if isinstance(key, SampleName) else (key, None)
            if old is None or roster is None or old is roster:
                changes[name] = fields
                continue
            if id(old) not in earlier:
                earlier[id(old)] = old.renames(roster), dict(zip(old.names, old.samples, strict=True))
            renames, located = earlier[id(old)]
            if name in renames:
                changes[renames[name]] = fields
            else:
                sample = located.get(name)
                was = unplaced.get((name, sample))
                before[SampleName.within(name, old, gone=True)] = was.fields if was else {}
                unplaced[name, sample] = Unplaced(name, fields, sample)
        return changes, tuple(each for each in unplaced.values() if each.fields), before

    def notes(self) -> tuple[str, ...]:
        if not self.unplaced:
            return ()
        names = listed([each.name for each in self.unplaced], 5)
        return (
            f"Hand edits of {counted(len(self.unplaced), 'sample')} are not applied, since the files no longer "
            f"show which sample was meant: {names}. They are kept, and apply again if the sample comes back.",
        )

    def to_tree(self) -> dict[str, Any]:
        files = {file: at for at, file in enumerate(self._files())}
        roster = self.roster or Roster((), ())
        return {
            "files": list(files),
            "samples": [
                (name, files[file], *own)
                for name, (file, own) in zip(roster.names, roster.samples, strict=True)
            ],
            "unplaced": [
                (name, dict(fields), sample and (files[sample[0]], *sample[1]))
                for name, fields, sample in self.unplaced
            ],
            "hashes": self.hashes,
        }

    @classmethod
    def from_tree(cls, tree: Mapping[str, Any]) -> Self:
        def located(row: Sequence[Any]) -> Located:
            return tree["files"][row[0]], Identity(*row[1:])

        rows = tree["samples"]
        roster = Roster(tuple(row[0] for row in rows), tuple(located(row[1:]) for row in rows))
        unplaced = (Unplaced(name, fields, row and located(row)) for name, fields, row in tree["unplaced"])
        return cls(roster, tuple(unplaced), tree["hashes"])

    def _files(self) -> dict[str, None]:
        samples = (*(self.roster.samples if self.roster else ()), *(each.sample for each in self.unplaced))
        return dict.fromkeys(sample[0] for sample in samples if sample)


class SampleName(str):
    """A name that knows which reading it is from, so that an undo finds its sample in a later one."""

    name: str
    roster: Roster | None

    @classmethod
    def within(cls, name: str, roster: Roster | None, gone: bool = False) -> Self:
        # The name of a sample that is gone may be another's by now, and both may be keys of one undo.
        result = cls(f"{name} (gone)" if gone else name)
        result.name, result.roster = name, roster
        return result


def _trusted_names(
    dataset: Dataset, roster: Roster, names: Collection[str], hashes: Collection[str]
) -> list[str]:
    """Those of `names` that still mean what they meant. A position does so only in a file that is unchanged."""
    sizes = Counter(file for file, _ in roster.samples)
    namesakes = Counter((file, own.name) for file, own in roster.samples)
    known, unchanged, trusted = set(hashes), {}, []
    for sample, (file, own) in zip(dataset.samples, roster.samples, strict=True):
        if sample.name not in names:
            continue
        positional = sizes[file] > 1 and (not own.name or namesakes[file, own.name] > 1)
        if positional and known and file not in unchanged:
            holders = (sample.path, *filter(Path.is_file, Path(file).parents))  # a zip is hashed whole
            unchanged[file] = any(hash_file(path) in known for path in holders)
        if not positional or unchanged.get(file, True):
            trusted.append(sample.name)
    return trusted
