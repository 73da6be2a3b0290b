"""From a file to samples: choosing its reader, and gathering the rows of each sample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.settings import build_settings
from ..base.words import counted, listed
from ..data.dataset import ReadOptions, Sample
from ..data.identity import Identity
from ..data.simulated import is_simulated
from ..io.columns import fold_text
from ..io.text import read_head
from .formats.arff import read_arff
from .formats.delimited import read_delimited
from .formats.gct import is_gct, read_gct, with_cls
from .formats.geo import is_geo, read_geo
from .formats.matlab import read_matlab
from .identity import text_digests, value_digests
from .matrix import Matrix, ModelColumns, RawTable, TableRows
from .recognition import is_arff, names_some, stem_of, suffix_of
from .roles import assign_roles
from .settings import TableSettings


class _Rows(NamedTuple):
    """The rows of one sample."""

    name: str
    rows: Sequence[int]
    origin: str | None = None
    apart_by: Sequence[str] = ()  # the qualifiers that tell it from others of its name


def read_matrix(files: Sequence[Path], options: ReadOptions, model: ModelColumns | None = None) -> Matrix:
    """The table in the first file, labelled by a CLS file if it has one."""
    settings = build_settings(TableSettings, options.settings)
    table = _read_as_model_expects(files[0], options, settings, model)
    if classes := find_cls(files, options):
        table = with_cls(table, classes)
    return assign_roles(table, options, settings, model)


def read_samples(
    files: Sequence[Path], options: ReadOptions, model: ModelColumns | None = None
) -> list[Sample]:
    matrix = read_matrix(files, options, model)
    reading = matrix.reading
    if np.isnan(matrix.values).all():
        raise InputError("All its values are missing.")
    classes = find_cls(files, options)
    rests_on = (files[0], classes) if classes else (files[0],)
    simulated = is_simulated("\n".join(matrix.comments))
    label = "" if reading.label_guessed else reading.label_column or ""
    samples = []
    gathered = _gathered(matrix)
    notes = (*matrix.notes, *_notes(gathered))
    for (name, rows, origin, _), identity in zip(gathered, _identities(matrix, gathered), strict=True):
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
                notes=notes,
                identity=identity,
            )
        )
    return samples


def find_cls(files: Sequence[Path], options: ReadOptions) -> Path | None:
    if options.labels:
        return Path(options.labels) if suffix_of(Path(options.labels)) == ".cls" else None
    beside = (files[0].with_name(stem_of(files[0]) + suffix) for suffix in (".cls", ".CLS"))
    return next((path for path in (*files[1:], *beside) if path.is_file()), None)


def _read_as_model_expects(
    path: Path, options: ReadOptions, settings: TableSettings, model: ModelColumns | None
) -> RawTable:
    """The names of a model's features show which way a table lies more surely than its looks do."""
    if model is None or settings.samples_in or not names_some(path, model.features):
        return _read_format(path, options, settings)
    for samples_in in (None, "rows", "columns"):
        with suppress(InputError):
            table = _read_format(path, options, settings.replace(samples_in=samples_in))
            if any(map(model.uses, table.names)):
                return table
    return _read_format(path, options, settings)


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


def _gathered(matrix: Matrix) -> list[_Rows]:
    """Rows of one name are one sample, unless their group, their label or a qualifier differs."""
    reading, count = matrix.reading, len(matrix.values)
    blank = [""] * count
    names, labels, groups = (
        matrix.text.get(column or "", blank)
        for column in (reading.sample_column, reading.label_column, reading.group_column)
    )
    unnamed = "row" if reading.samples_in == "rows" else "column"
    empty = np.ravel(np.isnan(matrix.values).all(axis=1)).tolist()
    namesakes: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        if not empty[row] or name or labels[row] or groups[row]:
            namesakes.setdefault(name or ("" if count == 1 else f"{unnamed} {row + 1}"), []).append(row)
    gathered = []
    for name, rows in namesakes.items():
        gathered += _split(matrix, name, rows, labels, groups) if rows[1:] else [_Rows(name, rows)]
    return sorted(gathered, key=lambda each: each.rows[0])


def _split(
    matrix: Matrix, name: str, rows: Sequence[int], labels: Sequence[str], groups: Sequence[str]
) -> Iterator[_Rows]:
    """The samples among rows of one name. Those of one group share an origin, in case they are one specimen."""
    by_group: dict[str, dict[str, list[int]]] = {}
    for row in rows:
        by_group.setdefault(groups[row], {}).setdefault(fold_text(labels[row]), []).append(row)
    for group, by_label in by_group.items():
        for alike in by_label.values():
            # A cell that is filled in for only one replicate tells nothing apart.
            columns = [
                column
                for column in matrix.reading.qualifiers
                if len({fold_text(matrix.text[column][row]) for row in alike} - {""}) > 1
            ]
            parts: dict[tuple[str, ...], list[int]] = {}
            for row in alike:
                parts.setdefault(tuple(fold_text(matrix.text[each][row]) for each in columns), []).append(row)
            origin = f"{name} {group}".strip() if columns or len(by_label) > 1 else None
            for own in parts.values():
                details = [group * (len(by_group) > 1), labels[own[0]] * (len(by_label) > 1)]
                details += [f"{each} {cell}" for each in columns if (cell := matrix.text[each][own[0]])]
                title = f"{name} ({', '.join(filter(None, details))})" if any(details) else name
                yield _Rows(title, own, origin, columns)


def _notes(gathered: Sequence[_Rows]) -> Iterator[str]:
    if columns := list(dict.fromkeys(column for each in gathered for column in each.apart_by)):
        yield (
            f"Rows of one name that differ in {listed(columns)} are separate samples. "
            f"If they are replicates of one sample, set replicates to {','.join(columns)}."
        )
    if pooled := [each for each in gathered if len(each.rows) > 1]:
        yield (
            f"{sum(len(each.rows) for each in pooled):,} rows that share names were taken as replicates of "
            f"{counted(len(pooled), 'sample')}. If they are different samples, set sample_column to none."
        )


def _identities(matrix: Matrix, gathered: Sequence[_Rows]) -> Iterator[Identity]:
    reading, values = matrix.reading, value_digests(matrix)
    qualifiers = [column for column in (reading.group_column, *reading.qualifiers) if column]
    features = set(matrix.features)
    others = [column for column in matrix.text if column not in features and column not in qualifiers]
    contexts = text_digests(matrix, qualifiers)
    records = values + contexts + text_digests(matrix, others)
    order = [row for each in gathered for row in each.rows]
    starts = np.cumsum([0, *(len(each.rows) for each in gathered[:-1])])
    digests = (
        np.maximum.reduceat(contexts[order], starts),
        np.add.reduceat(values[order], starts),
        np.add.reduceat(records[order], starts),
    )
    names = matrix.text.get(reading.sample_column or "", ())
    for each, context, value, record in zip(gathered, *(own.tolist() for own in digests), strict=True):
        yield Identity(str(names[each.rows[0]]) if names else "", f"{context:x}", f"{value:x}", f"{record:x}")
