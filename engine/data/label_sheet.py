"""A sheet of labels, and finding the row that speaks of each file or sample."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..base.errors import InputError
from ..base.words import listed
from ..io.columns import (
    BATCH_NAMES,
    FILE_NAMES,
    GROUP_NAMES,
    LABEL_NAMES,
    SAMPLE_NAMES,
    find_column,
    fold_text,
    fold_value,
    label_column,
)
from ..io.text import Sheet, read_sheet
from .groups import subject_id


def _path_key(text: str) -> str:
    """The form in which a sheet's path, typed on any system, is compared."""
    parts = fold_value(text).strip("\"'").replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


class LabelSheet:
    """A sheet with a row for each file, folder, sample or subject."""

    def __init__(self, path: Path, label: str | None) -> None:
        try:
            sheet = _headed_sheet(path)
        except (InputError, OSError) as error:
            raise InputError(f"The label sheet {path.name} cannot be read: {error}") from None
        self.path = path
        self.columns = list(dict.fromkeys(filter(None, sheet.columns)))
        self.rows = [_by_column(sheet.columns, row) for row in sheet.rows]
        if not self.columns:
            raise InputError(f"{path.name} needs a column of file or sample names and a column of labels.")
        if not self.rows:
            raise InputError(f"{path.name} has a header but no rows.")
        file_column = find_column(self.columns, FILE_NAMES)
        self.only_labels = len(self.columns) == 1 and not file_column
        self.lists_files = file_column is not None
        self.key = file_column or find_column(self.columns, SAMPLE_NAMES) or self.columns[0]
        others = [column for column in self.columns if column != self.key]
        self.label = None if label else label_column(others, None) or find_column(others, ["group"])
        if not label and self.label is None and len(others) == 1 and not _is_bookkeeping(others[0]):
            self.label = others[0]
        if self.only_labels:
            self.label = self.key
        self.notes = []
        if not (label or self.label) and (unused := [each for each in others if not _is_bookkeeping(each)]):
            self.notes.append(
                f"No column of {path.name} is named like a label, so it gives no classes. If one of these holds "
                f"them, choose it as the label column: {listed(unused)}."
            )
        self._by_key: dict[str, dict[str, str]] = {}
        for row in self.rows:
            key = _path_key(row.get(self.key, ""))
            first = self._by_key.setdefault(key, row) if key else row
            if any(fold_text(first.get(column, "")) != fold_text(row.get(column, "")) for column in others):
                raise InputError(f"{path.name} lists {row[self.key]!r} twice, with different entries.")

    def match(self, paths: Sequence[str], name: str) -> tuple[list[dict[str, str] | None], list[str]]:
        """The row for each of some paths or sample names, and the sheet's entries that match none.

        An entry may leave out the folders or the ending, be a longer path from another computer, or name a
        folder or a subject. The closest form wins. `name` says what the paths are, for a message.
        """
        forms: list[dict[str, list[int]]] = [{} for _ in range(4)]
        for index, path in enumerate(map(_path_key, paths)):
            parts = path.split("/")
            endings = ["/".join(parts[start:]) for start in range(len(parts))]
            bare = [ending.removesuffix(PurePosixPath(parts[-1]).suffix) for ending in endings]
            folders = ["/".join(parts[start:stop]) for stop in range(1, len(parts)) for start in range(stop)]
            for table, keys in zip(forms, ([path], endings, bare, [*folders, subject_id(path)]), strict=True):
                for key in filter(None, dict.fromkeys(keys)):
                    table.setdefault(key, []).append(index)
        rows: list[dict[str, str] | None] = [None] * len(paths)
        closeness = [len(forms)] * len(paths)
        unmatched = []
        for key, row in self._by_key.items():
            level, hits = _closest(forms, key)
            # Files in one folder that differ only in their ending are companions, not rivals.
            rivals = list({paths[index].rpartition("/")[0]: paths[index] for index in hits}.values())
            if level in (1, 2) and len(rivals) > 1:
                both = " or ".join(rivals[:2])
                raise InputError(
                    f"In {self.path.name}, {row[self.key]!r} could be the {name} {both}. Give its folder."
                )
            # A remark below the list fills only its first cell.
            if not hits and (len(row) == 1 or sum(map(bool, row.values())) > 1):
                unmatched.append(row[self.key])
            for index in hits:
                if level < closeness[index]:
                    rows[index], closeness[index] = row, level
        return rows, unmatched


def _headed_sheet(path: Path) -> Sheet:
    """A bare list of names and labels gets a header, and a sheet with a column for each file is turned."""
    sheet = read_sheet(path)
    if len(sheet.columns) == 1 and not find_column(sheet.columns, (*FILE_NAMES, *LABEL_NAMES)):
        if sheet.columns[0] in sheet.column(0):
            return replace(sheet, columns=["label"], rows=[sheet.columns, *sheet.rows])
        sheet = read_sheet(path, separator=" ")
    if len(sheet.columns) < 2 or not sheet.rows:
        return sheet
    side, keys = [sheet.columns[0], *sheet.column(0)], (*FILE_NAMES, *SAMPLE_NAMES)
    on_its_side = (
        find_column(side, keys) and find_column(side, LABEL_NAMES) and len(side) <= len(sheet.columns)
    )
    if on_its_side and not find_column(sheet.columns[1:], (*keys, *LABEL_NAMES)):
        return replace(
            sheet, columns=side, rows=list(map(list, zip(sheet.columns, *sheet.rows, strict=True)))[1:]
        )
    if find_column(sheet.columns, keys):
        return sheet
    endings = [PurePosixPath(cell).suffix.lower() for cell in sheet.rows[0]]
    if re.search("[a-z]", endings[0]) and set(endings) <= {endings[0], ""} and endings[0] == endings[1]:
        raise InputError(
            "It lists files side by side. Give each file a row, under the headings file and label."
        )
    if not sheet.columns[0] and (len(sheet.columns) == 2 or not all(map(str.isdigit, sheet.column(0)))):
        return replace(
            sheet, columns=["name", *sheet.columns[1:]]
        )  # R and pandas put nothing above row names
    suffix, next_suffix = (PurePosixPath(row[0]).suffix.lower() for row in (sheet.columns, sheet.rows[0]))
    if not (suffix and suffix == next_suffix) and sheet.columns[1] not in filter(None, sheet.column(1)):
        return sheet
    if len(sheet.columns) > 2:
        raise InputError("It has no header row. Add one that names the columns, such as file,label,subject.")
    return replace(sheet, columns=["name", "label"], rows=[sheet.columns, *sheet.rows])


def _by_column(columns: Sequence[str], row: Sequence[str]) -> dict[str, str]:
    """Of two columns with one name, the first that is filled counts."""
    cells: dict[str, str] = {}
    for column, cell in zip(columns, row, strict=True):
        cells[column] = cells.get(column) or cell
    return cells


def _is_bookkeeping(column: str) -> bool:
    return find_column([column], (*GROUP_NAMES, *BATCH_NAMES, *SAMPLE_NAMES)) is not None


def _closest(forms: Sequence[Mapping[str, list[int]]], key: str) -> tuple[int, list[int]]:
    for level, table in enumerate(forms):
        if key in table:
            return level, table[key]
    parts = key.split("/")
    for start in range(1, len(parts)):
        if hits := forms[0].get("/".join(parts[start:])):
            return 0, hits
    # A whole entry such as "Subject 3" names a person; "Subject3_rest.edf" names one missing file.
    is_subject = re.fullmatch(r"[a-z]+[-_ ]?\d+", key) is not None
    return len(forms) - 1, forms[-1].get(subject_id(key) or "", []) if is_subject else []
