"""What a run of mixture rules has beside its evaluation."""

from ...base.stored import Stored
from ...targets.mixture import Counts
from .mixtures import Mixtures


class RuleDetails(Stored):
    """Each rule's result on synthetic mixtures, and what is needed to score an edited rule again."""

    synthetic: tuple[Counts, ...]
    detection_limits: tuple[float | None, ...]  # the amount that is found in 95% of synthetic mixtures
    seed: int
    miss_cost: float
    measured: Mixtures | None = None  # as the final rules read them, in the order of the held-out samples
