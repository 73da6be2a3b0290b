"""A CSV, TSV or xlsx table that rows are only ever added to, whatever else happens to its file."""

import csv
import io
import json
import os
import shutil
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.throttle import Throttle
from ..io.text.encoding import decode
from ..store.files import replacing
from .spreadsheets import _inert, _write_workbook

Row = dict[str, Any]

# A table with these is one of verdicts, such as `classify --csv` writes, and can be continued.
_VERDICT_COLUMNS = {"path", "sample", "verdict"}
# A spreadsheet program drops this zip comment when it saves the workbook.
_UNTOUCHED = b"Swarmscope log"
_KEPT = " (as saved "


class VerdictLog:
    """New rows go to a hidden file beside the log first, so a locked log or a kill loses none of them."""

    def __init__(self, path: str | Path, clock: Callable[[], float] = time.monotonic) -> None:
        self.path = Path(path).resolve()
        self.pending_path = self.path.with_name(f".{self.path.name}.pending")
        self._sheet = _Workbook(self.path) if self.path.suffix.casefold() == ".xlsx" else _Text(self.path)
        self._throttle = Throttle(clock)
        self._added = self._read_pending()  # kept, since saving an older copy over the log would drop them
        self._unsaved: list[Row] = []
        try:
            self.earlier = [*self._read(), *self.waiting]
        except OSError as error:
            raise InputError(
                f"The log {self.path} cannot be read: {error.strerror}. Close it in other programs."
            ) from None

    def owns(self, path: Path) -> bool:
        """Whether this resolved path is the log, or a copy that was kept of it."""
        return path == self.path or (
            path.name.startswith(self.path.stem + _KEPT) and path.parent == self.path.parent
        )

    def add(self, rows: Sequence[Row]) -> None:
        for kept in (self._added, self._unsaved, self.waiting):
            kept.extend(rows)

    def flush(self, now: bool = False) -> None:
        """Raises `InputError` if the rows have to go on `waiting`. A workbook is put off unless `now`."""
        try:
            self._save_pending()
            if self._stamp() != self._known:
                self._read()
            if self.waiting:
                self._refuse_if_open()
                if isinstance(self._sheet, _Workbook) and not (now or self._throttle.due):
                    return
                self._known = ()  # a write that fails may have left a part of itself
                with self._throttle.timing():
                    self._sheet.append(self.waiting)
                self.waiting, self._known = [], self._stamp()
            self.pending_path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror or error}.") from None

    def _read(self) -> list[Row]:
        stamp = self._stamp()
        rows = self._sheet.read(self.path.read_bytes() if stamp else b"", self._added)
        there = Counter(map(_identity, rows))
        self.waiting: list[Row] = []
        for row in self._added:
            there[_identity(row)] -= 1
            if there[_identity(row)] < 0:
                self.waiting.append(row)
        self._known = stamp
        return rows

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_size, status.st_mtime_ns

    def _refuse_if_open(self) -> None:
        """Outside Windows nothing stops a write, but the program's next save would undo it."""
        for name in (f"~${self.path.name}", f".~lock.{self.path.name}#"):
            if self.path.with_name(name).exists():
                raise InputError("The log is open in a spreadsheet program (it has a lock file beside it).")

    def _read_pending(self) -> list[Row]:
        rows: list[Row] = []
        with suppress(FileNotFoundError):
            for line in self.pending_path.read_bytes().splitlines():
                with suppress(ValueError):  # cut short by a kill, before anyone saw its verdicts
                    rows += json.loads(line)
        return rows

    def _save_pending(self) -> None:
        if self._unsaved:
            _append(self.pending_path, f"\n{json.dumps(self._unsaved)}".encode())
            self._unsaved = []


class _Text:
    """Keeps to the separator and the decimal mark that the file was last saved with."""

    def __init__(self, path: Path) -> None:
        self.path, self._is_tsv = path, path.suffix.casefold() == ".tsv"

    def read(self, data: bytes, added: Sequence[Row]) -> list[Row]:
        self._separator, self._decimal = "\t" if self._is_tsv else ",", "."
        self.columns: list[str] = []
        self._mended: str | None = ""  # the whole text, if more than appending is needed
        self._is_ascii = data.isascii()
        if not data.strip():
            return []
        # The last line may stop in the middle of a letter.
        whole, end, rest = (data, b"", b"") if b"\0" in data[:4] else data.rpartition(b"\n")
        text = ((decode(whole + end) or "") + rest.decode(errors="replace")).removeprefix("\ufeff")
        self._separator = max(",;\t|", key=text.partition("\n")[0].count)
        try:
            header, *cells = csv.reader(io.StringIO(text, newline=""), delimiter=self._separator)
        except csv.Error, ValueError:
            header, cells = [], []
        self.columns = _checked(header, cells, self.path)
        if rest and any(self._lines([row]).encode().startswith(rest) for row in added):
            text = text[: text.rfind("\n") + 1]
            cells.pop()
        elif not text.endswith("\n"):
            text += '"' * (text.rpartition("\n")[2].count('"') % 2) + "\n"
        self._mended = None if text.encode() == data.removeprefix(b"\xef\xbb\xbf") else text
        rows = [dict(zip(self.columns, map(_unescaped, row), strict=False)) for row in cells]
        if self._separator != "," and any(
            "," in row.get(key, "") for row in rows for key in ("probability", "value")
        ):
            self._decimal = ","
        return rows

    def append(self, rows: Sequence[Row]) -> None:
        known, self.columns = self.columns, _widened(self.columns, rows)
        lines = self._lines(rows)
        # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark.
        needs_mark = self._is_ascii and not (lines.isascii() or self._is_tsv)
        if self._mended is None and self.columns == known and not needs_mark:
            _append(self.path, lines.encode())
            return
        earlier = self.path.read_bytes().decode("utf-8-sig") if self._mended is None else self._mended
        header = self._lines([dict(zip(self.columns, self.columns, strict=True))])
        text = header + earlier.replace("\r\n", "\n").replace("\r", "\n").partition("\n")[2] + lines
        with replacing(self.path, "log") as draft:
            draft.write_bytes(text.encode("utf-8" if text.isascii() or self._is_tsv else "utf-8-sig"))
        self._mended, self._is_ascii = None, text.isascii()

    def _lines(self, rows: Iterable[Row]) -> str:
        def cell(value: Any) -> Any:
            value = _inert(value)
            return str(value).replace(".", self._decimal) if isinstance(value, float) else value

        text = io.StringIO()
        writer = csv.writer(text, delimiter=self._separator, lineterminator="\n")
        writer.writerows([cell(row.get(title)) for title in self.columns] for row in rows)
        return text.getvalue().encode(errors="backslashreplace").decode()  # a file name may be any bytes


class _Workbook:
    """Can only be written whole, which keeps the cells but not what else a user has added."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self, data: bytes, added: Sequence[Row]) -> list[Row]:
        from python_calamine import CalamineError, CalamineWorkbook

        self.columns: list[str] = []
        self._cells: list[list[Any]] = []
        self._is_edited = False
        if not data:
            return []
        try:
            self._is_edited = zipfile.ZipFile(io.BytesIO(data)).comment != _UNTOUCHED
            with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
                sheets = (
                    book.get_sheet_by_name(name, load_merged_cells=False).to_python()
                    for name in book.sheet_names
                )
                header, *cells = next(rows for rows in sheets if rows and set(rows[0]) >= _VERDICT_COLUMNS)
        except CalamineError, zipfile.BadZipFile, StopIteration:
            header, cells = [], []
        self.columns = _checked(list(map(str, header)), cells, self.path)
        self._cells = [
            [each if isinstance(each, int | float) else str(each) or None for each in row] for row in cells
        ]
        return [dict(zip(self.columns, row, strict=False)) for row in self._cells]

    def append(self, rows: Sequence[Row]) -> None:
        self.columns = _widened(self.columns, rows)
        self._cells += [[row.get(title) for title in self.columns] for row in rows]
        if self._is_edited:
            saved = datetime.fromtimestamp(self.path.stat().st_mtime)
            shutil.copy2(self.path, self.path.with_stem(f"{self.path.stem}{_KEPT}{saved:%Y-%m-%d %H%M%S})"))
        with replacing(self.path, "log") as draft:
            _write_workbook(self.columns, iter(self._cells), draft)
            with zipfile.ZipFile(draft, "a") as archive:
                archive.comment = _UNTOUCHED
        self._is_edited = False


def _checked(header: list[str], cells: Sequence[Sequence[Any]], path: Path) -> list[str]:
    if not set(header) >= _VERDICT_COLUMNS:
        raise InputError(f"{path} is not a log of verdicts, so it was left as it is. Choose another name.")
    # Notes that were typed beside the table must not come to stand under a new column's title.
    return header + [""] * (max(map(len, cells), default=0) - len(header))


def _widened(columns: list[str], rows: Sequence[Row]) -> list[str]:
    return columns + [t for t in dict.fromkeys(t for row in rows for t in row) if t not in columns]


def _identity(row: Row) -> tuple[Any, ...]:
    """By cells that a spreadsheet program does not take for numbers or dates."""
    return row.get("time"), row.get("sha256"), row.get("status")


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _inert(cell[1:]) == cell else cell


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
