"""What a watch has said of each file, so that it tells an unchanged, a grown and a replaced file apart."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from ..reporting.verdict_log import Row
from .provenance import salt_of

NEW, GROWN, REUSED, SUPERSEDED = "new", "grown", "reused name", "superseded"

# A small companion, such as a header that states the length, may be rewritten as a recording grows.
_MAX_SHARE_REWRITTEN = 0.1
_PART = re.compile(r"(\d+)_([0-9a-f]{12})")
_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Contents:
    """The files behind a verdict. Reading them raises `OSError` while one is locked."""

    files: tuple[Path, ...]
    sha256: str  # of the one file, or else of the files' hashes in the order of their names
    parts: str  # each file's size, and a hash of its second half

    @classmethod
    def read(cls, files: Iterable[Path]) -> Self:
        files = tuple(sorted(set(files)))
        sizes = [file.stat().st_size for file in files]
        hashes = [_hash(file, 0, size) for file, size in zip(files, sizes, strict=True)]
        whole = hashes[0] if len(files) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
        return cls(files, whole, " ".join(map(_part, files, sizes, strict=False)))

    def grew_from(self, parts: str) -> bool:
        """Only second halves are compared, since formats such as EDF rewrite their header as they grow."""
        before = [(int(found[1]), found[0]) for found in _PART.finditer(parts)]
        total, same = sum(size for size, _ in before), set(self.parts.split())
        if not before or sum(int(found[1]) for found in _PART.finditer(self.parts)) <= total:
            return False
        rewritten = 0
        for size, part in before:
            if part not in same and not any(_part(file, size) == part for file in self.files):
                rewritten += size
                if rewritten > _MAX_SHARE_REWRITTEN * total:
                    return False
        return True


@dataclass
class _Latest:
    sha256: str
    parts: str
    rows: dict[str, Row] = field(default_factory=dict)  # by sample


class History:
    """Follows the rows of a log, whether they were read from its file or have just been made."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._latest: dict[str, dict[tuple[str, str], _Latest]] = {}  # by path, then by model and options
        self.standing: dict[int, Row] = {}  # those that are not superseded, oldest first
        dated = []
        for row in rows:
            with suppress(ValueError, KeyError, TypeError):  # from before logs had hashes, or cut short
                if len(row["sha256"]) == hashlib.sha256().digest_size * 2:
                    dated.append((datetime.fromisoformat(row["time"]).timestamp(), row))
        # A user may have sorted the log.
        for _, row in sorted(dated, key=lambda each: (each[0], each[1]["status"] != SUPERSEDED)):
            self._follow(row)

    def knows(self, path: str, sha256: str, judge: Row) -> bool:
        latest = self._latest.get(path, {}).get(judge_of(judge))
        return latest is not None and latest.sha256 == sha256

    def changes(self, rows: Sequence[Row], contents: Contents) -> tuple[list[Row], list[Row]]:
        """For one file's verdicts: the earlier rows that they supersede, and those of them that are news."""
        path, judge = rows[0]["path"], judge_of(rows[0])
        if self.knows(path, contents.sha256, rows[0]):
            return [], []
        others = {
            by: each for by, each in self._latest.get(path, {}).items() if each.sha256 != contents.sha256
        }
        grown = {by: each for by, each in others.items() if contents.grew_from(each.parts)}
        # A table that gains rows leaves the verdicts on its earlier rows as they were.
        earlier = grown[judge].rows if judge in grown and len(rows) > 1 else {}
        same = {
            row["sample"]
            for row in rows
            if row["sample"] in earlier and _answer(row) == _answer(earlier[row["sample"]])
        }
        superseded = [
            row
            for by, each in grown.items()
            for sample, row in each.rows.items()
            if by != judge or sample not in same
        ]
        for row in rows:
            row["status"] = GROWN if judge in grown else REUSED if judge in others else NEW
        return superseded, [row for row in rows if row["sample"] not in same]

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._follow(row)

    def _follow(self, row: Row) -> None:
        by_judge, sample = self._latest.setdefault(row["path"], {}), str(row["sample"])
        latest = by_judge.get(judge_of(row))
        if row["status"] == SUPERSEDED:
            if latest and sample in latest.rows:
                del self.standing[id(latest.rows.pop(sample))]
            return
        if latest is None or latest.sha256 != row["sha256"]:
            kept = latest.rows if latest and row["status"] == GROWN else {}
            latest = by_judge[judge_of(row)] = _Latest(row["sha256"], row.get("parts") or "", kept)
        latest.rows[sample] = self.standing[id(row)] = row


def judge_of(row: Row) -> tuple[str, str]:
    """The model's fingerprint, without the name that it went by, and how the files were read."""
    return str(row.get("model")).rpartition("#")[2], row.get("options") or ""


def number_in(row: Row, column: str) -> float | None:
    with suppress(ValueError):
        return float(str(row.get(column)).replace(",", "."))
    return None


def _answer(row: Row) -> tuple[str, float]:
    return str(row["verdict"]), round(number_in(row, "probability") or 0, 4)


def _part(file: Path, size: int) -> str:
    return f"{size}_{_hash(file, size // 2, size)[:12]}"


def _hash(path: Path, start: int, stop: int) -> str:
    digest = hashlib.sha256(salt_of(path))
    with path.open("rb") as file:
        file.seek(start)
        while block := file.read(min(_BLOCK_BYTES, stop - file.tell())):
            digest.update(block)
    return digest.hexdigest()
