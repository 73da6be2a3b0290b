"""Telling another exposure from another concentration, which give the same spectrum."""

from dataclasses import dataclass

import numpy as np

from ..references import References
from ..unmixing import STRAY_SIGMAS, Unmixed

_VAGUEST_GAIN = 0.25
_SAME_GAIN = 0.04
_POSSIBLE_TOTAL = (0.25, 3.0)
LIKELY_TOTAL = (0.56, 1.8)  # half and twice the exposure lie outside
_WHOLE_TOTAL = (0.75, 1.33)
_ABOVE_REFERENCE = 1.2
_RAISED_LEVEL = 0.05  # of a typical highest band

_NO_SOLVENT = (
    "Its solvent's signal is too unclear to tell the exposure from, so the amounts would be guesses."
)


@dataclass(frozen=True, eq=False)
class Gains:
    """One entry for each spectrum."""

    factors: np.ndarray  # its strength against the references, which the amounts are divided by
    vague: np.ndarray | bool = False  # the factor cannot be told
    rescaled: np.ndarray | bool = False  # the amounts had to be scaled to a total of 1


def by_solvent(found: Unmixed, stated: np.ndarray) -> Gains:
    """Solutes and solvent fill the sample, so their total is the gain. `stated` is NaN where files do not say."""
    factors = np.nan_to_num(stated, nan=1)
    error, off = found.total_error / found.total, np.log(found.total / factors)
    vague = (error > _VAGUEST_GAIN) & np.isnan(stated)
    # An unexplained band misleads the total by more than its standard error. Within the error, nothing changed.
    error = error * np.maximum(found.excess_sigmas / STRAY_SIGMAS, 1)
    return Gains(
        factors * np.exp(off * np.clip(np.abs(off) / np.maximum(2 * error, _SAME_GAIN) - 1, 0, 1)), vague
    )


def without_solvent(
    found: Unmixed, stated: np.ndarray, X: np.ndarray, known: References, likely_total: tuple[float, float]
) -> Gains:
    """A spectrum whose exposure is not stated is taken as measured, unless its amounts speak against that."""
    total, second = found.total, np.sort(found.coefficients, axis=1)[:, -2]
    # A mixture may hold more of one component than its reference does, but hardly of two.
    doubtful = (total <= _POSSIBLE_TOTAL[0]) | (total >= _POSSIBLE_TOTAL[1]) | (second >= _ABOVE_REFERENCE)
    # Weak bands in a spectrum brighter than a reference are a small part of something else, such as a clay.
    bright = X.mean(axis=1) - (known.spectra.mean(axis=1) + known.floors).min() > _RAISED_LEVEL * known.height
    rescaled = np.isnan(stated) & doubtful & (total < 1) & bright
    doubtful |= ((total < likely_total[0]) & ~bright) | (total > likely_total[1])
    factors = np.where(rescaled, total, np.nan_to_num(stated, nan=1))
    return Gains(factors, np.isnan(stated) & doubtful & ~rescaled, rescaled)


def why_vague(total: float, known: References) -> str:
    if known.solvent is not None:
        return _NO_SOLVENT
    return (
        f"It is {_times(total)} as strong as the references, and nothing tells whether exposure or "
        "concentration is the cause. Set gain to 'total' if the components make up the whole sample, "
        "or to 'fixed' if it was measured like the references."
    )


def gain_warnings(factor: float, total: float, rescaled: bool, known: References) -> list[str]:
    if rescaled:
        return [
            f"Its bands are {_times(factor)} as strong as the references and its exposure is unknown, "
            "so the amounts were scaled to add up to 1."
        ]
    warnings = []
    if not _WHOLE_TOTAL[0] < factor < _WHOLE_TOTAL[1]:
        warnings.append(
            f"The amounts are corrected for a signal {_times(factor)} as strong as the references."
        )
    if known.solvent is None and not _WHOLE_TOTAL[0] < total < _WHOLE_TOTAL[1]:
        warnings.append(
            f"The amounts add up to {total:.2g}. "
            "If it was not measured like the references, trust only the proportions."
        )
    return warnings


def _times(factor: float) -> str:
    return f"{factor:.2g} times" if factor < 10 else f"{factor:,.0f} times"
