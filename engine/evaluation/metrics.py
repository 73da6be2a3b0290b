"""From held-out answers to figures and the points of their plots."""

import numpy as np

from ..results.figures import Figures
from .intervals import mean_interval, share_interval

_RELIABILITY_BINS = 10


def measure(
    truth: np.ndarray,
    predicted: np.ndarray,
    groups: np.ndarray,
    classes: int,
    probabilities: np.ndarray | None = None,
) -> Figures:
    confusion = np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)
    members = [truth == code for code in range(classes)]
    sensitivity = [share_interval(predicted[own] == code, groups[own]) for code, own in enumerate(members)]
    figures = Figures(
        confusion=confusion,
        groups=len(np.unique(groups)),
        accuracy=share_interval(truth == predicted, groups),
        balanced_accuracy=mean_interval(
            [part for part, own in zip(sensitivity, members, strict=True) if own.any()]
        ),
        sensitivity=tuple(sensitivity),
        specificity=tuple(
            share_interval(predicted[~own] != code, groups[~own]) for code, own in enumerate(members)
        ),
    )
    if probabilities is None:
        return figures
    curves = [roc_points(own, probabilities[:, code]) for code, own in enumerate(members)]
    stated, observed, weight = reliability(truth, probabilities)
    errors = ((probabilities - np.eye(classes)[truth]) ** 2).sum(axis=1) / 2
    return figures.replace(
        auc=tuple(float(np.trapezoid(found, false)) for false, found in curves),
        brier=float(errors @ _balanced_weights(truth)),
        calibration_error=float(np.abs(stated - observed) @ weight),
    )


def roc_points(is_positive: np.ndarray, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False-positive rate and sensitivity at every threshold."""
    order = np.argsort(-probability, kind="stable")
    last_of_value = np.append(np.diff(probability[order]) != 0, True)
    found, false = (
        np.append(0, np.cumsum(part[order])[last_of_value]) for part in (is_positive, ~is_positive)
    )
    return false / max(false[-1], 1), found / max(found[-1], 1)


def reliability(truth: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bin of the likeliest class's probability: its mean, how often that class was right, its share."""
    stated = probabilities.max(axis=1)
    weights = _balanced_weights(truth)
    bins = np.minimum((stated * _RELIABILITY_BINS).astype(np.intp), _RELIABILITY_BINS - 1)
    share = np.bincount(bins, weights)
    used = share > 0
    right = probabilities.argmax(axis=1) == truth
    stated, observed = (np.bincount(bins, weights * part)[used] / share[used] for part in (stated, right))
    return stated, observed, share[used]


def _balanced_weights(truth: np.ndarray) -> np.ndarray:
    weights = 1 / np.bincount(truth)[truth]
    return weights / weights.sum()
