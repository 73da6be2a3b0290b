"""Columns that nearly copy what is to be predicted.

A true marker may separate the classes just as well, but it is measured: it scatters within each class, and around
any line through a quantity. A copy has no scatter, only a few typos.
"""

import math

import numpy as np

_TYPOS, _TYPO_SHARE = 2, 0.02
_MAX_ERROR_SHARE = 1 / 8  # of the errors made by always naming the commonest class
_SPARE_GRADES = 8  # a stage or grade may have this many more values than there are classes
_MIN_FLOORED = 10  # columns with the same pile of values, which is then the instrument's detection limit
_MAX_CHANCE = math.log(0.01)  # of setting aside an innocent column, in a whole table
_MIN_R2 = 0.7
_ROUNDING_SLACK = 1.2  # since the line itself is estimated
_MIN_ROUNDED_VALUES = 20  # fewer values of a quantity were chosen, not rounded


def class_leaks(X: np.ndarray, y: np.ndarray) -> list[int]:
    """The columns whose codes give the classes `y`, or single out one of them."""
    sizes = np.bincount(y)
    if len(sizes) < 2:
        return []
    columns, codes = _codes(X, len(sizes))
    tests = X.shape[1] * (1 + len(sizes) * (len(sizes) > 2))
    leaks = []
    for column, own in zip(columns.tolist(), codes.T, strict=True):
        table = np.bincount(own * len(sizes) + y, minlength=(own.max() + 1) * len(sizes)).reshape(
            -1, len(sizes)
        )
        # A copy may have been left blank here and there, so it is also judged without its blanks.
        views = [table, table[1:]] if 0 < 2 * table[0].sum() < len(y) else [table]
        found = any(_gives_classes(each, _MAX_ERROR_SHARE, tests) for each in views)
        if not found and len(sizes) > 2:
            rest = table.sum(axis=1, keepdims=True) - table
            close = np.flatnonzero(np.minimum(table, rest).sum(axis=0) <= _TYPOS)
            found = any(
                _gives_classes(np.column_stack([table[:, at], rest[:, at]]), 0, tests) for at in close
            )
        if found:
            leaks.append(column)
    return leaks


def quantity_leaks(X: np.ndarray, y: np.ndarray) -> list[int]:
    """The columns that are `y` or its logarithm on another scale, but for rounding."""
    related = np.flatnonzero(np.abs(_standard_ranks(y[:, None]).T @ _standard_ranks(X))[0] > 0.5)
    leaks = []
    for column in related.tolist():
        known = ~np.isnan(X[:, column])
        x, own = X[known, column], y[known]
        pairs = [(x, own, _rounding(own))]
        if own.min() > 0:
            pairs.append((x, np.log(own), 0.0))
        if x.min() > 0:
            pairs.append((np.log(x), own, 0.0))
        if any(_on_a_line(*pair, X.shape[1]) for pair in pairs):
            leaks.append(column)
    return leaks


def _codes(X: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns that say something apart from their size, and a code for each of their cells; 0 for a blank.

    A column of a few grades has a code for each. Any other has one for its commonest value, such as the 0 that stands
    for "does not apply", and one for all the rest.
    """
    ordered = np.sort(X, axis=0)
    starts = np.vstack([~np.isnan(ordered[:1]), ordered[1:] > ordered[:-1]])
    levels, known = starts.sum(axis=0), (~np.isnan(X)).sum(axis=0)
    whole = ~(ordered > np.floor(ordered)).any(axis=0)
    graded = levels <= classes + np.where(whole, _SPARE_GRADES, _TYPOS)
    rows = np.arange(len(X), dtype=np.int32)[:, None]
    repeats = np.where(rows < known, rows - np.maximum.accumulate(starts * rows), 0)
    commonest = ordered[repeats.argmax(axis=0), np.arange(X.shape[1])]
    piled = ~graded & (repeats.max(axis=0) > _TYPOS)
    values, counts = np.unique(commonest[piled], return_counts=True)
    piled &= ~np.isin(commonest, values[counts >= _MIN_FLOORED])
    columns = np.flatnonzero(graded | piled | (known < len(X)))
    codes = 1 + ((X[:, columns] == commonest[columns]) & piled[columns]).astype(np.intp)
    for at in np.flatnonzero(graded[columns]).tolist():
        column = columns[at]
        codes[:, at] = 1 + ordered[starts[:, column], column].searchsorted(X[:, column])
    return columns, np.where(np.isnan(X[:, columns]), 0, codes)


def _gives_classes(table: np.ndarray, error_share: float, tests: int) -> bool:
    """Whether each code's commonest class is nearly always right, beyond chance. `table` is codes x classes."""
    sizes = table.sum(axis=0).tolist()
    count = sum(sizes)
    errors = count - int(table.max(axis=1).sum())
    if errors > max(_TYPOS, error_share * (count - max(sizes))):
        return False
    # Of all ways to deal out the labels, at most so many would fit the codes this well.
    fitting = table.any(axis=1).sum() * math.log(len(sizes))
    fitting += _log_ways([errors, count - errors]) + errors * math.log(len(sizes) - 1)
    return bool(fitting - _log_ways(sizes) + math.log(tests) < _MAX_CHANCE)


def _log_ways(sizes: list[int]) -> float:
    return math.lgamma(sum(sizes) + 1) - sum(math.lgamma(size + 1) for size in sizes)


def _standard_ranks(X: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. Each column has mean 0 and length 1, and a blank is 0."""
    from scipy.stats import rankdata

    blank = np.isnan(X)
    ranks = rankdata(np.where(blank, np.inf, X), axis=0) - ((~blank).sum(axis=0) + 1) / 2
    ranks[blank] = 0
    return ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-300)


def _rounding(y: np.ndarray) -> float:
    return _last_digit(y) if len(np.unique(y)) >= _MIN_ROUNDED_VALUES else 0.0


def _last_digit(values: np.ndarray) -> float:
    """The step to which most of them were rounded: 5 for 20, 35 and 40, and next to nothing if they were not."""
    size = np.abs(values).max()
    for decimals in range(7):
        scaled = values * 10**decimals
        whole = np.abs(scaled - np.round(scaled)) < 1e-6
        if size * 10**decimals < 1e15 and whole.sum() >= len(values) - _typos(len(values)):
            return float(np.gcd.reduce(np.diff(np.round(scaled[whole])).astype(np.int64))) / 10**decimals
    return 1e-6 * float(size)


def _typos(count: int) -> int:
    return min(max(_TYPOS, int(_TYPO_SHARE * count)), count // 10)


def _on_a_line(x: np.ndarray, y: np.ndarray, y_step: float, tests: int) -> bool:
    kept, count = np.arange(len(x)), len(x) - _typos(len(x))
    slope, misses = 0.0, x
    for _ in range(3):  # each fit leaves out the last one's worst misses, which may be typos
        if not (np.ptp(x[kept]) and np.ptp(y[kept])):
            return False
        centred = y - y[kept].mean()
        slope = centred[kept] @ x[kept] / (centred[kept] @ centred[kept])
        misses = np.abs(x - x[kept].mean() - slope * centred)
        kept = np.argsort(misses)[:count]
    scatter = float(np.mean(misses[kept] ** 2))
    if scatter >= (1 - _MIN_R2) * x[kept].var():
        return False
    if (count - 2) / 2 * math.log(max(scatter / x[kept].var(), 1e-12)) + math.log(tests) > _MAX_CHANCE:
        return False
    # The quantity may be the rounded one. That scatters the column by a twelfth of the squared step, and no less.
    step = abs(slope) * y_step
    allowed = _last_digit(x) + (step if scatter > step**2 / 24 else 0)
    return bool(misses[kept].max() <= _ROUNDING_SLACK * allowed / 2)
