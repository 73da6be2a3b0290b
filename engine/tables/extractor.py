"""The columns that a model expects of a table, found by name."""

import numpy as np

from ..base.errors import CannotJudgeError
from ..base.words import listed
from ..data.dataset import Sample
from ..data.rows import Extractor, Features
from ..io.text import parse_number
from .matrix import Matrix, TableRows, flag_value

ALWAYS_TOLERATED = 0.5  # the share of a sample's values that may be missing


class TableExtractor(Extractor):
    names: tuple[str, ...]
    most_missing: float = ALWAYS_TOLERATED  # more, if the training samples lacked more
    width: int = 0  # of the training table, with the columns that never varied; 0 if not known

    def features(self) -> Features:
        return Features(names=self.names)

    def expects(self) -> str:
        return f"a table with the {len(self.names):,} columns {listed(self.names, 3)}"

    def extract(self, sample: Sample) -> np.ndarray:
        content: TableRows = sample.content
        columns = content.matrix.positions(self.names)
        values = content.values(columns)
        absent = (columns < 0).nonzero()[0]
        if not (len(absent) or np.count_nonzero(np.isnan(values))):
            return values
        if any(self.names[at] not in content.matrix.text for at in absent):
            raise CannotJudgeError(self._lacks(content.matrix, columns))
        # A feature of the model may have passed for an identifier in this table.
        for at in absent:
            values[:, at] = [
                _number(self.names[at], content.matrix.text[self.names[at]][row]) for row in content.rows
            ]
        missing = np.isnan(values).mean(axis=1)
        if missing.min() > self.most_missing:
            raise CannotJudgeError(f"{missing.min():.0%} of its values are missing.")
        return values[missing <= self.most_missing]

    def _lacks(self, matrix: Matrix, columns: np.ndarray) -> str:
        absent = [self.names[at] for at in np.flatnonzero(columns < 0) if self.names[at] not in matrix.text]
        if any(self.names[0] in cells for cells in matrix.text.values()):
            other = "columns" if matrix.reading.samples_in == "rows" else "rows"
            return f"The table was read with its features as samples. Set samples_in to {other}."
        return f"It lacks {len(absent):,} of the model's {len(self.names):,} columns: {listed(absent, 8)}."


def _number(name: str, cell: str) -> float:
    number = parse_number(cell) if (flag := flag_value(cell)) is None else flag
    if number is None:
        raise CannotJudgeError(f"Its {name} is {cell[:40]!r}, which is not a number.")
    return number
