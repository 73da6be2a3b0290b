"""Does a result hold on another day? Validation with whole sessions or batches held out."""

from collections.abc import Sequence

import numpy as np

from ..data.dataset import column_titles
from ..io.columns import BATCH_NAMES, find_column, fold_text
from .cross_validation import FoldResult, Problem, score
from .record import Across

_MAX_FOLDS = 3


def batch_folds(problem: Problem) -> dict[str, np.ndarray | None]:
    """For each session or batch column, folds that keep its values whole; None if a class lies in just one."""
    data, found = problem.data, {}
    strata, columns = data.strata[problem.tested], column_titles(data.samples)
    for column in filter(None, (find_column(columns, [name]) for name in BATCH_NAMES)):
        cells = [fold_text(sample.columns.get(column, "")) for sample in data.samples]
        values = np.unique(cells, return_inverse=True)[1]
        tested = values[problem.tested]
        # Where the batches are the groups, the usual folds already hold them out.
        pairs = np.unique(np.column_stack([tested, data.groups[problem.tested]]), axis=0)
        if len(np.unique(tested)) > 1 and len(pairs) > len(np.unique(tested)):
            # With one class to a batch, more folds than a class has batches would only repeat work.
            fewest = min(len(np.unique(tested[strata == stratum])) for stratum in np.unique(strata))
            found[column] = problem.folds_by(values, max(2, min(fewest, _MAX_FOLDS)))
    return found


def across(problem: Problem, results: Sequence[FoldResult]) -> Across:
    each = [score(problem, [result]) for result in results]
    return Across(
        pooled=score(problem, results),
        worst=max(each, key=lambda metrics: metrics.error),
        refused=sum(reason is not None for result in results for reason in result.reasons),
    )
