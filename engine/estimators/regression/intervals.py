"""The width of a prediction interval, from errors on held-out groups."""

import numpy as np
from scipy.special import stdtrit

COVERAGE = 0.95
MIN_GROUPS = 4  # with fewer, a held-out error is that of a model of one or two groups
# Below 1 / (1 - COVERAGE) - 1 = 19 independent errors no conformal quantile exists, and up to twice that it is
# the largest error, which says little. So Student's t gives way to it gradually, from there to this many.
_MIN_CONFORMAL, _FULLY_CONFORMAL = 19, 80


def half_width(errors: np.ndarray, groups: np.ndarray) -> float:
    """Of the interval around a new group's sample. `errors` is repeats x samples, `groups` each one's group.

    The conformal quantile of the absolute errors, or with few of them Student's t times their root mean
    square. Both corrections count independent errors, of which replicates add few.
    """
    if len(np.unique(groups)) < MIN_GROUPS or not np.isfinite(errors).all():
        return np.nan
    count = _independent(errors, groups)
    student = stdtrit(count, (1 + COVERAGE) / 2) * np.sqrt(np.mean(errors**2))
    conformal = np.quantile(np.abs(errors), min(COVERAGE * (1 + 1 / count), 1.0), method="inverted_cdf")
    return float(np.interp(count, [_MIN_CONFORMAL, _FULLY_CONFORMAL], [student, conformal]))


def _independent(errors: np.ndarray, groups: np.ndarray) -> float:
    """The number of samples over Kish's design effect, which grows as errors within a group agree."""
    sizes, squares = np.bincount(groups), np.sum(errors**2)
    pairs = sizes @ (sizes - 1) / len(groups)  # of a sample with the others of its group
    if not (pairs and squares):
        return len(groups)
    products = sum(np.sum(np.bincount(groups, own) ** 2) for own in errors) - squares
    return len(groups) / (1 + pairs * float(np.clip(products / squares / pairs, 0, 1)))
