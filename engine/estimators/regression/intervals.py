"""The width of a prediction interval, from errors on held-out groups."""

import numpy as np
import scipy  # whose parts load on first use, so that classifying starts without them

COVERAGE = 0.95
MIN_GROUPS = 4  # with fewer, a held-out error is that of a model of one or two groups
# Up to 2 / (1 - COVERAGE) = 40 independent errors the conformal quantile is the largest of them, which is unsteady.
# So Student's t shares the width until 10 errors lie beyond the quantile. With the smaller share, the Raman sets of
# benchmarks/quantities.py are covered 95% on average.
_ERROR_COUNTS, _CONFORMAL_SHARES = (60, 200), (0.4, 1.0)
_MIN_FREEDOM = 2  # where one group outweighs the rest; below it, t passes 4.3 and soars
_MAX_LEVEL = 0.99  # or with many replicates of few groups, one wild sample would set the width


def half_width(errors: np.ndarray, groups: np.ndarray) -> float:
    """Of the interval around a new group's sample. `errors` is repeats x samples, `groups` each one's group.

    It is the conformal quantile of the absolute errors. With few of them it is blended with Student's t times
    their root mean square, which alone is too narrow where some groups are much harder than others. Both count
    independent errors, of which replicates add few.
    """
    if len(np.unique(groups)) < MIN_GROUPS or not np.isfinite(errors).all():
        return np.nan
    count = _independent(errors, groups)
    freedom = max(count - 1, _MIN_FREEDOM)  # held-out errors share their training groups, and so a mean
    student = scipy.special.stdtrit(freedom, (1 + COVERAGE) / 2) * np.sqrt(np.mean(errors**2))
    level = COVERAGE * (1 + 1 / count)
    conformal = np.quantile(np.abs(errors), min(level, _MAX_LEVEL), method="inverted_cdf")
    if level > 1:  # even the largest error is passed too often
        conformal = max(conformal, student)
    return float(student + (conformal - student) * np.interp(count, _ERROR_COUNTS, _CONFORMAL_SHARES))


def _independent(errors: np.ndarray, groups: np.ndarray) -> float:
    """The number of samples over Kish's design effect, which grows as errors within a group agree."""
    sizes, squares = np.bincount(groups), np.sum(errors**2)
    pairs = float(sizes @ (sizes - 1)) / len(groups)  # of a sample with the others of its group
    if not (pairs and squares):
        return len(groups)
    products = sum(np.sum(np.bincount(groups, own) ** 2) for own in errors) - squares
    return len(groups) / (1 + pairs * float(np.clip(products / squares / pairs, 0, 1)))
