"""The predictor that scans a spectrum: which components it holds, and how much of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from ...base.settings import build_settings
from ...base.threads import map_threads
from ...data.dataset import Sample
from ...data.spectrum import SHIFT
from ...pipeline.model import Inputs
from ...targets.mixture import Component, MixturePredictor, MixtureVerdict
from ..preparation import Preparation
from ..references import References, may_lack_solvent
from ..unmixing import STRAY_SIGMAS, Unmixed, Unmixer
from .formula import Rule
from .gain import LIKELY_TOTAL, Gains, by_solvent, gain_warnings, why_vague, without_solvent
from .settings import Gain, ScanSettings

NOTHING = "none of them"

BATCH = 250  # spectra that are scanned between two looks at Cancel

_MIN_EVIDENCE = 4.0  # beyond the root of the number of components, which noise alone reaches
_MIN_EXPLAINED = 0.25
_MIN_EXPLAINED_WITHOUT_SOLVENT = 0.99  # what is left over is mostly read as components
_STRAY_HEIGHT = 0.035
_LIFT_SIGMAS = 2.0
_DETECTION_SIGMAS = 3.0  # the usual limit of detection (IUPAC)

NO_MATCH = "It matches no mixture of the model's components: it is a blank, or another substance."
SOLVENT_LEFT_OVER = (
    "The pure spectra seem to share a solvent, and no mixture of them fits this one. "
    "Add the solvent's own spectrum to them, and train again."
)


@dataclass(frozen=True, eq=False)
class Scan:
    """One row, or one number, for each spectrum."""

    unmixed: Unmixed
    spectra: np.ndarray  # as the rules read them
    misfits: np.ndarray  # on that scale
    strengths: np.ndarray  # the factor to that scale
    gains: np.ndarray
    amounts: np.ndarray
    reasons: list[str | None]
    rescaled: np.ndarray  # whose amounts had to be scaled to a total of 1


class RulePredictor(MixturePredictor):
    """With no rules, a component is present when the fit finds enough of it."""

    preparation: Preparation
    references: References  # before preparation
    cosmic_rays: bool  # are passed over in the fit
    rules: tuple[Rule, ...] = ()
    # As in the paper; otherwise rules read them without background, at a total of 1.
    on_raw_spectra: bool = False
    usual_misfit: float = 1.0  # in the training mixtures
    trace: float = 0.02
    likely_total: tuple[float, float] = LIKELY_TOTAL  # outside it, amounts are not taken as measured

    @property
    def names(self) -> tuple[str, ...]:
        return self.references.names

    @property
    def axis(self) -> np.ndarray:
        return self.references.axis

    @cached_property
    def prepared_references(self) -> np.ndarray:
        return self.preparation.transform(self.references.spectra)

    @cached_property
    def _unmixer(self) -> Unmixer:
        known = self.references
        return Unmixer(known.axis, self.prepared_references, known.noise, known.solvent)

    @cached_property
    def _may_lack_solvent(self) -> bool:
        return may_lack_solvent(self.references)

    def scan(self, X: np.ndarray, exposures: Sequence[float | None] = (), gain: Gain = "auto") -> Scan:
        """`X` holds spectra on the model's axis."""
        known, prepared = self.references, self.preparation.transform(X)
        found = self._unmixer.unmix(prepared, self.cosmic_rays)
        total = found.total
        stated = np.array([each or np.nan for each in exposures or [None] * len(X)]) / (
            known.exposure or np.nan
        )
        if gain != "auto":
            gains = Gains(total if gain == "total" else np.ones(len(X)))
        elif known.solvent is None:
            gains = without_solvent(found, stated, X, known, self.likely_total)
        else:
            gains = by_solvent(found, stated)
        strengths = total if known.solvent is None else gains.factors
        faint = found.evidence < _MIN_EVIDENCE + len(self.names) ** 0.5
        unlike = faint | (found.explained < _MIN_EXPLAINED)
        diluted = self._may_lack_solvent & (found.explained < _MIN_EXPLAINED_WITHOUT_SOLVENT)
        reasons: list[str | None] = [None] * len(X)
        for row in np.flatnonzero(unlike | diluted | gains.vague):
            doubt = SOLVENT_LEFT_OVER if diluted[row] else why_vague(total[row], known)
            reasons[row] = NO_MATCH if unlike[row] else doubt
        return Scan(
            unmixed=found,
            spectra=prepared
            if self.on_raw_spectra
            else (found.aligned - found.background) / strengths[:, None],
            misfits=found.misfit / strengths,
            strengths=strengths,
            gains=gains.factors,
            amounts=np.maximum(found.coefficients, 0) / gains.factors[:, None],
            reasons=reasons,
            rescaled=np.broadcast_to(gains.rescaled, len(X)),
        )

    @property
    def _weights(self) -> np.ndarray:
        return np.column_stack([rule.weights(self.axis) for rule in self.rules])

    def values(self, spectra: np.ndarray) -> np.ndarray:
        """Spectra x rules."""
        return spectra @ self._weights

    def leading_points(self) -> np.ndarray:
        """The middle of each band that a rule reads, the weightiest first."""
        weights = np.abs(self._weights).sum(axis=1)
        centres = dict.fromkeys(
            (low + high) // 2 for rule in self.rules for low, high in rule.bands(self.axis)
        )
        return np.array(sorted(centres, key=lambda point: -weights[point]), dtype=np.intp)

    def _scatters(self, misfits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Spectra x rules: the spread in training, grown with the misfit; and the noise beyond training's.

        Clean references need the second, since their spread is nearly all drift.
        """
        worse = np.maximum(misfits / self.usual_misfit, 1)[:, None]
        noises = np.linalg.norm(self._weights * self.references.noise[:, None], axis=0) * self.usual_misfit
        return worse * [rule.spread for rule in self.rules], noises * np.sqrt(worse**2 - 1)

    def thresholds(self, misfits: np.ndarray) -> np.ndarray:
        """A spectrum that fits worse than the training mixtures did must clear a higher bar."""
        thresholds, spreads = np.array([(rule.threshold, rule.spread) for rule in self.rules]).T
        if self.on_raw_spectra:
            return np.tile(thresholds, (len(misfits), 1))
        grown, noise = self._scatters(misfits)
        # Noise alone never lifts it past twice the trace: beyond that, misses would outnumber false alarms.
        clear = np.minimum(
            _LIFT_SIGMAS * noise, 2 * self.trace * self.values(self.prepared_references).diagonal()
        )
        return np.maximum(
            thresholds + _LIFT_SIGMAS * (grown - spreads), np.minimum(thresholds, 0) + np.maximum(clear, 0)
        )

    def verdicts(self, inputs: Inputs) -> list[MixtureVerdict]:
        gain, samples = build_settings(ScanSettings, inputs.options.settings).gain, inputs.rows.samples

        def batch(first: int) -> list[MixtureVerdict]:
            return self._verdicts(inputs.x[first : first + BATCH], samples[first : first + BATCH], gain)

        parts = map_threads(batch, range(0, len(samples), BATCH), inputs.jobs, inputs.monitor, "Scanning")
        return [verdict for part in parts for verdict in part]

    def _verdicts(self, X: np.ndarray, samples: Sequence[Sample], gain: Gain) -> list[MixtureVerdict]:
        scan = self.scan(X, [sample.content.exposure for sample in samples], gain)
        if self.rules:
            values, thresholds = self.values(scan.spectra), self.thresholds(scan.misfits)
            scatters = np.maximum(*self._scatters(scan.misfits))
        else:
            values, scatters = scan.amounts, scan.unmixed.errors / scan.gains[:, None]
            half_a_trace = (self.trace / 2 * scan.strengths / scan.gains)[:, None]
            thresholds = np.maximum(half_a_trace, _DETECTION_SIGMAS * scatters)
        sigmas, verdicts = np.abs(values - thresholds) / (scatters + 1e-300), []
        for row, sample in enumerate(samples):
            fields: dict[str, Any] = {"reason": scan.reasons[row]}
            if not scan.reasons[row]:
                sureness = math.prod(NormalDist().cdf(each) for each in sigmas[row].tolist())
                fields = self._answer(scan, row, values[row], thresholds[row]) | {"probability": sureness}
            verdicts.append(MixtureVerdict(path=str(sample.path), sample=sample.name, **fields))
        return verdicts

    def _answer(self, scan: Scan, row: int, values: np.ndarray, thresholds: np.ndarray) -> dict[str, Any]:
        found, amounts, gain = scan.unmixed, scan.amounts[row], float(scan.gains[row])
        total, errors, present = float(amounts.sum()), found.errors[row] / gain, values >= thresholds
        least = self.trace * scan.strengths[row] / gain
        disagree = np.where(
            present, amounts < np.minimum(errors, least / 4), amounts > 2 * least + 3 * errors
        )
        columns = (present, amounts, amounts / total, values, thresholds, disagree)
        keys = list(Component.model_fields)
        parts = [
            Component(**dict(zip(keys, cells, strict=True)))
            for cells in zip(self.names, *(c.tolist() for c in columns), strict=True)
        ]
        stray = found.stray_sigmas[row] > STRAY_SIGMAS and found.stray_height[row] > _STRAY_HEIGHT
        warnings = [f"The rule and the fit disagree about {part.name}." for part in parts if part.disagree]
        if stray:
            warnings.append(
                f"Something else is in here: a band near {found.stray_at[row]:.0f} {SHIFT} is left unexplained."
            )
        warnings += gain_warnings(gain, total, bool(scan.rescaled[row]), self.references)
        return {
            "verdict": " + ".join(part.name for part in parts if part.present) or NOTHING,
            "components": parts,
            "gain": gain,
            "shift": float(found.shift[row]),
            "something_else": float(found.stray_at[row]) if stray else None,
            "warnings": warnings,
        }
