"""From a file to samples: choosing its reader, and gathering the rows of each sample."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..base.settings import build_settings
from ..data.columns import fold_text
from ..data.dataset import ReadOptions, Sample
from ..data.simulated import is_simulated
from ..data.text import read_head
from .formats.arff import read_arff
from .formats.delimited import read_delimited
from .formats.gct import is_gct, read_gct, with_cls
from .formats.geo import is_geo, read_geo
from .formats.matlab import read_matlab
from .matrix import Matrix, RawTable, TableRows
from .recognition import is_arff, stem_of, suffix_of
from .roles import assign_roles
from .settings import TableSettings


def read_matrix(files: Sequence[Path], options: ReadOptions) -> Matrix:
    """The table in the first file, labelled by a CLS file if it has one."""
    settings = build_settings(TableSettings, options.settings)
    table = _read_format(files[0], options, settings)
    if classes := find_cls(files, options):
        table = with_cls(table, classes)
    return assign_roles(table, options, settings)


def read_samples(files: Sequence[Path], options: ReadOptions) -> list[Sample]:
    matrix = read_matrix(files, options)
    reading = matrix.reading
    if np.isnan(matrix.values).all():
        raise InputError("All its values are missing.")
    classes = find_cls(files, options)
    rests_on = (files[0], classes) if classes else (files[0],)
    simulated = is_simulated("\n".join(matrix.comments))
    label = "" if reading.label_guessed else reading.label_column or ""
    samples = []
    for name, origin, rows in _gathered(matrix):
        columns = {heading: cells[rows[0]] for heading, cells in matrix.text.items()}
        samples.append(
            Sample(
                path=files[0],
                content=TableRows(matrix, rows),
                name=name,
                label=columns.get(label) or None,
                columns=columns,
                files=rests_on,
                origin=origin,
                simulated=simulated,
                notes=matrix.notes,
            )
        )
    return samples


def find_cls(files: Sequence[Path], options: ReadOptions) -> Path | None:
    if options.labels:
        return Path(options.labels) if suffix_of(Path(options.labels)) == ".cls" else None
    beside = (files[0].with_name(stem_of(files[0]) + suffix) for suffix in (".cls", ".CLS"))
    return next((path for path in (*files[1:], *beside) if path.is_file()), None)


def _read_format(path: Path, options: ReadOptions, settings: TableSettings) -> RawTable:
    suffix, head = suffix_of(path), read_head(path)
    if suffix == ".cls":
        raise InputError("A CLS file holds only labels. Open it together with its table.")
    if suffix == ".mat":
        return read_matlab(path, settings)
    if is_gct(head) or suffix == ".gct":
        return read_gct(path)
    if is_geo(head) or suffix == ".soft":
        return read_geo(path)
    if is_arff(head) or suffix == ".arff":
        return read_arff(path)
    return read_delimited(path, options, settings)


def _gathered(matrix: Matrix) -> Iterable[tuple[str, str | None, Sequence[int]]]:
    """Each sample's name, origin and rows. Rows of one name but two labels stay apart, with one origin."""
    reading, count = matrix.reading, len(matrix.values)
    blank = [""] * count
    names, labels, groups = (
        matrix.text.get(column or "", blank)
        for column in (reading.sample_column, reading.label_column, reading.group_column)
    )
    unnamed = "row" if reading.samples_in == "rows" else "column"
    empty = np.ravel(np.isnan(matrix.values).all(axis=1)).tolist()
    kept = {
        row: name or ("" if count == 1 else f"{unnamed} {row + 1}")
        for row, name in enumerate(names)
        if not empty[row] or name or labels[row] or groups[row]
    }
    if len(set(kept.values())) == len(kept):
        return ((name, None, (row,)) for row, name in kept.items())
    rows: dict[tuple[str, str, str], list[int]] = {}
    for row, name in kept.items():
        rows.setdefault((name, groups[row], fold_text(labels[row])), []).append(row)
    uses, in_group = Counter(key[0] for key in rows), Counter(key[:2] for key in rows)
    gathered = []
    for (name, group, _), own in rows.items():
        shared = in_group[name, group] > 1
        details = [group if uses[name] > in_group[name, group] else "", labels[own[0]] if shared else ""]
        title = f"{name} ({', '.join(filter(None, details))})" if any(details) else name
        gathered.append((title, f"{name} {group}".strip() if shared else None, own))
    return gathered
