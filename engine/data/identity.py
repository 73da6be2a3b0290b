"""Recognising a sample after its file was sorted, extended, cut, renamed or moved."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

MAX_REPEATED_SHARE = 0.1  # with more repeats in a file, different samples have equal values by chance


class Identity(NamedTuple):
    """What a reader knows a sample by. Projects store the digests, so their recipes must not change."""

    name: str = ""  # that its file gives it; empty if it has only a position
    context: str = ""  # a digest of what tells it from others of that name, such as its plate
    values: str = ""  # a digest of its measurements
    record: str = ""  # a digest of all that its file says of it


Located = tuple[str, Identity]  # with its file


def digest(*parts: bytes | str) -> str:
    data = (part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts)
    return hashlib.blake2b(b"\0".join(data), digest_size=8).hexdigest()


def unique_names(names: Sequence[str], blank: str) -> list[str]:
    """Blank names become "column 3" and repeated ones "TP53 (2)"."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return list(names)
    seen: Counter[str] = Counter()
    unique = []
    for number, name in enumerate(names, 1):
        stem = name or f"{blank} {number}"
        seen[stem] += 1
        new = stem
        if seen[stem] > 1 or (not name and stem in taken):
            while (new := f"{stem} ({max(2, seen[stem])})") in taken:
                seen[stem] += 1
        taken.add(new)
        unique.append(new)
    return unique


def match_samples(old: Sequence[Located], new: Sequence[Located], by_name: bool = True) -> dict[int, int]:
    """The position in `new` of each sample of `old` that is recognised beyond doubt.

    With `by_name`, a named sample is recognised even though its values have changed.
    """
    matches = _unmoved(old, new)
    if len(matches) == len(old):
        return matches
    taken = set(matches.values())

    def pairs(key: Callable[[str, Identity], Hashable], twins: bool = False) -> list[tuple[int, int]]:
        before, after = _positions(old, key), _positions(new, key)
        return [
            pair
            for value, own in before.items()
            if value and len(own) == len(after.get(value, ())) and (twins or len(own) == 1)
            for pair in zip(own, after[value], strict=True)
        ]

    def accept(found: Sequence[tuple[int, int]]) -> None:
        for was, now in found:
            if was not in matches and now not in taken:
                matches[was] = now
                taken.add(now)

    # Records that are equal in everything keep their order. If one came or went, none can be told.
    accept(pairs(lambda file, own: own.record and (file, own.record), twins=True))
    coarse = _coarse_files(old) | _coarse_files(new)
    accept(
        pairs(
            lambda file, own: (
                (own.name or file not in coarse) and (file, own.name, own.values) if own.values else None
            )
        )
    )
    same_values = pairs(lambda _, own: own.values)
    accept([(was, now) for was, now in same_values if not coarse & {old[was][0], new[now][0]}])
    if by_name:
        # Where a name has passed from one sample to another, the names are only row numbers.
        names = {(file, own.name) for file, own in old}
        renumbered = {
            old[was][0]
            for was, now in same_values
            if old[was][1].name != new[now][1].name and (old[was][0], new[now][1].name) in names
        }
        accept(pairs(lambda file, own: own.name and file not in renumbered and (file, own.name, own.context)))
    return matches


def _positions(
    samples: Sequence[Located], key: Callable[[str, Identity], Hashable]
) -> dict[Hashable, list[int]]:
    positions: dict[Hashable, list[int]] = defaultdict(list)
    for at, (file, own) in enumerate(samples):
        positions[key(file, own)].append(at)
    return positions


def _unmoved(old: Sequence[Located], new: Sequence[Located]) -> dict[int, int]:
    """The samples of the files that are as they were, or have only grown at the end."""
    after, matches = _positions(new, lambda file, _: file), {}
    for file, own in _positions(old, lambda file, _: file).items():
        found = dict(zip(own, after.get(file, ()), strict=False))
        if len(found) == len(own) and all(old[was] == new[now] for was, now in found.items()):
            matches |= found
    return matches


def _coarse_files(samples: Sequence[Located]) -> set[str]:
    sizes = Counter(file for file, _ in samples)
    distinct = Counter(file for file, _ in {(file, own.values) for file, own in samples})
    return {file for file, size in sizes.items() if size - distinct[file] > MAX_REPEATED_SHARE * size}
