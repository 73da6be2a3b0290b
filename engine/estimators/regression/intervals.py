"""The width of a prediction interval, from errors on held-out groups."""

import numpy as np
from scipy.special import stdtrit

COVERAGE = 0.95
MIN_GROUPS = 4  # with fewer, a held-out error is that of a model of one or two groups
# Up to 2 / (1 - COVERAGE) = 40 independent errors the conformal quantile is the largest of them, which is unsteady.
# So it shares the width equally with Student's t, and takes over gradually from there to twice as many.
_HALF_CONFORMAL, _FULLY_CONFORMAL = 40, 80
_MAX_LEVEL = 0.99  # or with many replicates of few groups, one wild sample would set the width


def half_width(errors: np.ndarray, groups: np.ndarray) -> float:
    """Of the interval around a new group's sample. `errors` is repeats x samples, `groups` each one's group.

    It is the conformal quantile of the absolute errors. With few of them it is averaged with Student's t times
    their root mean square, which alone is too narrow where some groups are much harder than others. Both count
    independent errors, of which replicates add few.
    """
    if len(np.unique(groups)) < MIN_GROUPS or not np.isfinite(errors).all():
        return np.nan
    count = _independent(errors, groups)
    student = stdtrit(count, (1 + COVERAGE) / 2) * np.sqrt(np.mean(errors**2))
    level = COVERAGE * (1 + 1 / count)
    conformal = np.quantile(np.abs(errors), min(level, _MAX_LEVEL), method="inverted_cdf")
    if level > 1:  # even the largest error is passed too often
        conformal = max(conformal, student)
    blends = [(student + conformal) / 2, conformal]
    return float(np.interp(count, [_HALF_CONFORMAL, _FULLY_CONFORMAL], blends))


def _independent(errors: np.ndarray, groups: np.ndarray) -> float:
    """The number of samples over Kish's design effect, which grows as errors within a group agree."""
    sizes, squares = np.bincount(groups), np.sum(errors**2)
    pairs = sizes @ (sizes - 1) / len(groups)  # of a sample with the others of its group
    if not (pairs and squares):
        return len(groups)
    products = sum(np.sum(np.bincount(groups, own) ** 2) for own in errors) - squares
    return len(groups) / (1 + pairs * float(np.clip(products / squares / pairs, 0, 1)))
