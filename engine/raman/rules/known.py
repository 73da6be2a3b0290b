"""Sorting the samples into pure spectra and measured mixtures of known composition."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.words import listed
from ...data.dataset import Sample, column_titles
from ...data.labels import class_of_label, uniform_labels
from ...io.columns import column_key, find_column, fold_text, named_column
from ...io.text import parse_number
from ...targets.mixture import UNSTATED

MAX_COMPONENTS = 40
_UNITS = r"ul|μl|ml|mg|g|mm|mol|pct|percent|fraction|amount|conc|concentration|vol|volume|share"
SUBSTANCE_NAMES = ("component", "substance", "compound", "analyte", "chemical", "material", "mineral")
_REPEAT = re.compile(
    r"(?i)(.*?[^\W_])[\s_.-]*(?:(?<=[\s_.-])(?:r|rep|repeat|replicate|run|scan)[\s_.-]*)?\(?(\d{1,4})\)?"
)
_NO_AMOUNTS = ("round", "repeat", "replicate", "run", "x", "y")
_YES_NO = {"yes": np.nan, "true": np.nan, "present": np.nan, "no": 0.0, "false": 0.0, "absent": 0.0, "": 0.0}


@dataclass(frozen=True, eq=False)
class Known:
    names: tuple[str, ...]
    pure: dict[Sample, int]  # the number of each one's component
    mixed: dict[Sample, np.ndarray]  # amounts as fractions; NaN for present in an unknown amount
    unused: tuple[Sample, ...]
    notes: tuple[str, ...] = ()


def sort_samples(
    samples: Sequence[Sample],
    extra: Sequence[Sample],
    classes: Mapping[str, Sequence[str]],
    composition: str | None,
) -> Known:
    """`extra` are mixtures whatever their labels."""
    titles = column_titles((*samples, *extra))
    chosen = (
        [named_column(titles, name.strip(), "composition") for name in composition.split(",")]
        if composition
        else []
    )
    summing = _summing_columns([*samples, *extra], [t for t in titles if not find_column([t], _NO_AMOUNTS)])
    plain = [
        sample for sample in samples if not any(sample.columns.get(title) for title in chosen or summing)
    ]
    name_of = component_names(plain)
    # A table of mixtures among the files is no component, which shows in its columns for several others.
    telling = _match_columns(sorted(set(name_of.values())), titles)
    name_of = component_names(
        [s for s in plain if name_of.get(s) in telling or not _has_several(s, telling.values())]
    )
    if classes:
        merged = class_of_label(classes, sorted(set(name_of.values())))
        name_of = {sample: merged[name] for sample, name in name_of.items() if name in merged}
    all_names = set(name_of.values())
    names = sorted(name for name in all_names if not _parts(name, all_names)) or [
        _bare(title) for title in chosen or summing
    ]
    if not 2 <= len(names) <= MAX_COMPONENTS:
        raise InputError(
            f"Rules need the pure spectra of 2 to {MAX_COMPONENTS} components, but there are {len(names)}: "
            f"{listed(names, 4)}. Give each component a file or a folder, or name the column that holds their names."
        )
    return known_amounts(samples, extra, names, name_of, chosen or titles)


def known_amounts(
    samples: Sequence[Sample],
    extra: Sequence[Sample],
    names: Sequence[str],
    name_of: Mapping[Sample, str],
    titles: Sequence[str],
) -> Known:
    """From the columns among `titles` that are named after these components, or from labels such as "A + B"."""
    column_of = _match_columns(names, titles)
    pure, mixed = {}, {}
    for sample in (*samples, *extra):
        label = name_of.get(sample) or sample.label or ""
        if any(sample.columns.get(title) for title in column_of.values()) and sample not in name_of:
            mixed[sample] = np.array([_amount(sample, column_of.get(name)) for name in names])
        elif parts := _parts(label, set(names)):
            mixed[sample] = np.array([np.nan if name in parts else 0.0 for name in names])
        elif sample in name_of:
            pure[sample] = names.index(label)
    if extra and not any(sample in mixed for sample in extra):
        raise InputError(
            f"The mixtures have no columns named after the components ({listed(names, 6)}). "
            f"Their columns are: {listed(list(extra[0].columns), 8)}."
        )
    unused = tuple(sample for sample in (*samples, *extra) if sample not in pure and sample not in mixed)
    notes = []
    if lacking := [name for name in names if column_of and mixed and name not in column_of]:
        notes.append(f"The mixtures have no column for {listed(lacking)}, so they say nothing about that.")
    return Known(tuple(names), pure, _as_fractions(mixed), unused, tuple(notes))


def suits_only_rules(samples: Sequence[Sample]) -> bool:
    """Whether each name stands for one measurement, as in a library of pure spectra."""
    name_of = component_names(samples)
    sources = {(name, sample.group or sample.origin or id(sample)) for sample, name in name_of.items()}
    names = set(name_of.values())
    if len({sample.label for sample in samples} - {None}) < 2 and len(
        {re.sub(r"\d+", "", name) for name in names}
    ) < len(names):
        return False  # numbered files are samples that still lack their labels
    return 2 <= len(names) == len(sources) <= MAX_COMPONENTS


def component_names(samples: Sequence[Sample]) -> dict[Sample, str]:
    """Labels where they tell spectra apart; otherwise a column of substances, or the files' or spectra's names."""
    if len({sample.label for sample in samples} - {None}) > 1:
        return {sample: sample.label for sample in samples if sample.label}
    titles = column_titles(samples)
    several_files = len({sample.path for sample in samples}) > 1
    if column := find_column(
        titles, SUBSTANCE_NAMES if several_files else (*SUBSTANCE_NAMES, "name", "sample")
    ):
        cells = uniform_labels([sample.columns.get(column) for sample in samples])
        names = {
            sample: cell for sample, cell in zip(samples, cells, strict=True) if cell and not cell.isdigit()
        }
        if len(set(names.values())) > 1:
            return _without_repeat_numbers(names)
    if several_files:
        names = {sample: Path(sample.path.name.removesuffix(".gz")).stem for sample in samples}
    else:
        names = {
            sample: sample.name for sample in samples if not re.fullmatch(r"(spectrum )?\d*", sample.name)
        }
    return _without_repeat_numbers(names)


def _without_repeat_numbers(names: dict[Sample, str]) -> dict[Sample, str]:
    """Numbers count repeats where several names have them: not in C1, C2, water, nor in PEG-200, PEG-600."""
    numbers: dict[str, dict[str, int]] = {}
    for name in set(names.values()):
        stem, number = found.groups() if (found := _REPEAT.fullmatch(name)) else (name, 1)
        numbers.setdefault(stem, {})[name] = int(number)
    counting = {stem: own for stem, own in numbers.items() if np.ptp([*own.values()]) <= 2 * len(names)}
    if sum(len(own) > 1 for own in counting.values()) < 2:
        return names
    stems = {name: stem for stem, own in counting.items() for name in own if len(own) > 1 or own[name] == 1}
    return {sample: stems.get(name, name) for sample, name in names.items()}


def _has_several(sample: Sample, titles: Iterable[str]) -> bool:
    return sum(bool(sample.columns.get(title)) for title in titles) > 1


def _parts(label: str, names: set[str]) -> set[str]:
    """The components of a label such as "ethanol + water"."""
    known = {fold_text(name): name for name in names}
    parts = [fold_text(part) for part in label.split("+")]
    return (
        {known[part] for part in parts} if len(parts) > 1 and all(part in known for part in parts) else set()
    )


def _bare(title: str) -> str:
    return (
        re.sub(rf"(?i)^({_UNITS}|has|contains)[\s_]+|\s*[(\[].*[)\]]$|[\s_]+({_UNITS}|%)$", "", title).strip()
        or title
    )


def _match_columns(names: Sequence[str], titles: Sequence[str]) -> dict[str, str]:
    """Exactly but for a unit, or as whole words of one name only: "Alanine" for "DL-alanine"."""

    def words(text: str) -> str:
        return " ".join(["", *re.findall(r"[^\W_]+", fold_text(text)), ""])

    matched = {
        name: title
        for name in names
        for title in titles
        if column_key(name) in (column_key(title), column_key(_bare(title)))
    }
    for title in titles:
        owners = [name for name in names if words(_bare(title)) in words(name)]
        if len(owners) == 1 and len(column_key(title)) > 3 and title not in matched.values():
            matched.setdefault(owners[0], title)
    return matched


def _summing_columns(samples: Sequence[Sample], titles: Sequence[str]) -> list[str]:
    """The longest run of columns of amounts that add up to the same in every row that has them."""
    for size in range(min(len(titles), MAX_COMPONENTS), 1, -1):
        for start in range(len(titles) - size + 1):
            run = titles[start : start + size]
            rows = [sample.columns for sample in samples if sample.columns.get(run[0])][:50]
            if len(rows) < size or any(parse_number(rows[0].get(title, "")) is None for title in run):
                continue
            cells = np.array(
                [[parse_number(row.get(title) or "0") for title in run] for row in rows], dtype=float
            )
            totals = cells.sum(axis=1)
            if (cells >= 0).all() and np.ptp(totals) <= 0.02 * totals.mean() < np.ptp(cells, axis=0).min():
                return list(run)
    return []


def _amount(sample: Sample, title: str | None) -> float:
    if title is None:
        return UNSTATED
    cell = sample.columns.get(title, "").strip()
    amount = _YES_NO.get(cell.casefold(), parse_number(cell.removesuffix("%")))
    if amount is None or amount < 0:
        raise InputError(f"{sample.name}: {cell!r} in the column {title!r} is not an amount.")
    return amount


def _as_fractions(mixed: dict[Sample, np.ndarray]) -> dict[Sample, np.ndarray]:
    """Volumes and percentages become shares of their sum. Ones and zeros that do not sum to 1 only mark presence."""
    if not mixed:
        return mixed
    table = np.array(list(mixed.values()))
    stated = np.where(table > 0, table, 0)
    totals = stated.sum(axis=1, keepdims=True)
    if np.isin(stated, (0, 1)).all() and totals.max() > 1:
        table[table > 0] = np.nan
    elif stated.max() > 2:
        whole = (table != UNSTATED).all() and np.ptp(totals[totals > 0]) <= 0.02 * totals.max()
        table = np.where(table > 0, table / totals.max() if whole else np.nan, table)
    return dict(zip(mixed, table, strict=True))
