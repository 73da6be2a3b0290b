"""The figure to expect on tomorrow's data: the lowest of those that the evaluation can vouch for."""

from dataclasses import dataclass
from typing import Literal

from ..pipeline.metrics import Estimate, Metrics, ShareMetrics
from .confounds import chance_of
from .record import Evaluation


@dataclass(frozen=True)
class Expectation:
    """`basis` is "unseen" for the plain held-out figure, in which a sample without an answer is not right."""

    basis: Literal["unseen", "across", "within"]
    figure: float  # an accuracy, or a quantity's RMSE; within levels, a balanced accuracy
    share: Estimate | None  # the same with its interval, where it is an accuracy
    factor: str = ""  # whose levels were held out, or matched


def expectation(evaluation: Evaluation) -> Expectation | None:
    plain = evaluation.strict or evaluation.metrics
    if plain is None:
        return None
    options = [(plain.error, Expectation("unseen", plain.figure, _share(plain)))]
    for caveat in evaluation.caveats:
        title = str(caveat.values.get("column"))
        if caveat.code == "worse_across" and (other := evaluation.across[title]):
            options.append(
                (other.pooled.error, Expectation("across", other.pooled.figure, _share(other.pooled), title))
            )
        if caveat.code == "confounded" and (found := evaluation.confounds.get(title)) and found.within:
            options.append(
                (1 - found.within.value, Expectation("within", found.within.value, found.within, title))
            )
    # Far below chance is an effect of the split, as when each batch holds one class. Another figure says more.
    floor = chance_of(evaluation.held_out.truth) if evaluation.held_out else 0
    fair = [option for option in options[1:] if option[1].share is None or option[1].share.high >= floor]
    return max([options[0], *fair] if fair else options, key=lambda option: option[0])[1]


def _share(metrics: Metrics) -> Estimate | None:
    return metrics.accuracy if isinstance(metrics, ShareMetrics) else None
