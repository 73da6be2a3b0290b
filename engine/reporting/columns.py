"""What a data set offers to predict: its columns, and the values of a label that is a number."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.words import counted, listed
from ..data.dataset import Dataset, column_titles
from ..data.quantities import is_continuous, parse_quantity
from ..tables.matrix import TableRows
from ..targets.regression import Quantity, rounded

_MAX_BINS = 30


class Column(NamedTuple):
    name: str
    holds: str  # in a few words
    is_quantity: bool


@dataclass(frozen=True, eq=False)
class LabelValues:
    """The labels as numbers."""

    quantity: Quantity  # with their column, unit and range
    counts: np.ndarray  # of a histogram
    edges: np.ndarray
    median: float
    missing: int  # samples whose label is no number


def columns_of(dataset: Dataset) -> list[Column]:
    """Those beside the signal, and then a table's features."""
    columns = {}
    for name in column_titles(dataset.samples):
        counts = Counter(filter(None, (sample.columns.get(name) for sample in dataset.samples)))
        if is_continuous(counts):
            values = Quantity().values(list(counts))
            holds = f"numbers from {rounded(np.nanmin(values))} to {rounded(np.nanmax(values))}"
            columns[name] = Column(name, holds, True)
        else:
            columns[name] = Column(name, f"{counted(len(counts), 'value')}: {listed(list(counts), 3)}", False)
    rows = (sample.content for sample in dataset.samples if isinstance(sample.content, TableRows))
    for features in {id(each.matrix): each.matrix.features for each in rows}.values():
        columns |= {
            name: Column(name, "numbers, now a feature", True) for name in features if name not in columns
        }
    return list(columns.values())


def label_values(dataset: Dataset) -> LabelValues | None:
    """None unless most labels are numbers."""
    counts = dataset.label_counts()
    parsed = {label: own for label in counts if (own := parse_quantity(label))}
    values = (
        np.repeat([value for value, _ in parsed.values()], [counts[label] for label in parsed])
        if parsed
        else []
    )
    if 2 * len(values) <= sum(counts.values()):
        return None
    unit = next((unit for _, unit in parsed.values() if unit), "")
    quantity = Quantity(
        column=dataset.label_column, unit=unit, low=float(min(values)), high=float(max(values))
    )
    try:
        histogram = np.histogram(values, min(round(2 * len(values) ** (1 / 3)) + 1, _MAX_BINS))
    except ValueError:  # codes too long for their differences to show in a float
        return None
    return LabelValues(quantity, *histogram, float(np.median(values)), len(dataset.samples) - len(values))


def range_text(quantity: Quantity) -> str:
    return f"{rounded(quantity.low)} to {quantity.text(quantity.high)}"


def axis_title(quantity: Quantity, lead: str = "") -> str:
    """Such as "Predicted glucose (mM)"."""
    name = f"{lead} {quantity.column or 'value'}" if lead else quantity.column or "Value"
    return f"{name} ({quantity.unit})" if quantity.unit else name
