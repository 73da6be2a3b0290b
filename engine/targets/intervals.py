"""95% intervals that count groups: twenty windows of one person are one piece of evidence, not twenty."""

from collections.abc import Sequence

import numpy as np

from ..pipeline.metrics import Estimate

_Z = 1.959964


def share_interval(hits: np.ndarray, groups: np.ndarray) -> Estimate:
    """Wilson's interval, with Kish's effective number of groups as the sample size.

    That takes the samples of a group to be fully dependent, so it errs on the wide side.
    """
    if not len(hits):
        return Estimate(value=0.0, low=0.0, high=1.0)
    sizes = np.unique(groups, return_counts=True)[1].astype(float)
    count = sizes.sum() ** 2 / (sizes**2).sum()
    share = float(hits.mean())
    pull = _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return Estimate(
        value=share, low=min(max(centre - reach, 0), share), high=max(min(centre + reach, 1), share)
    )


def mean_interval(parts: Sequence[Estimate]) -> Estimate:
    """For the mean of independent shares, by recovering their variances (Zou and Donner, 2008)."""
    value, low, high = np.array([(part.value, part.low, part.high) for part in parts]).T
    mean = float(value.mean())
    return Estimate(
        value=mean,
        low=mean - float(np.linalg.norm(value - low)) / len(parts),
        high=mean + float(np.linalg.norm(high - value)) / len(parts),
    )
