"""The model that scans a spectrum: which components it holds, and how much of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from ...base.monitor import Monitor
from ...base.settings import build_settings
from ...base.stored import Stored
from ...base.threads import map_threads, single_blas_thread
from ...data.dataset import Dataset, Sample
from ...data.rows import extract_rows
from ...data.spectrum import SHIFT
from ...pipeline.model import Model
from ...pipeline.verdict import Verdict
from ..preparation import Preparation, SpectrumRows
from ..references import References, may_lack_solvent
from ..unmixing import STRAY_SIGMAS, Unmixed, Unmixer
from .formula import Rule
from .gain import Gains, by_solvent, gain_warnings, why_vague, without_solvent
from .settings import Gain, ScanSettings

NOTHING = "none of them"

BATCH = 250  # spectra that are scanned between two looks at Cancel

_LEAST_EVIDENCE = 4.0  # beyond the root of the number of components, which noise alone reaches
_LEAST_EXPLAINED = 0.25
_LEAST_EXPLAINED_WITHOUT_SOLVENT = 0.99  # what is left over is mostly read as components
_STRAY_HEIGHT = 0.035
_LIFT_SIGMAS = 2.0

NO_MATCH = "It matches no mixture of the model's components: it is a blank, or another substance."
SOLVENT_LEFT_OVER = (
    "The pure spectra seem to share a solvent, and no mixture of them fits this one. "
    "Add the solvent's own spectrum to them, and train again."
)


class Component(Stored, tag="mixture-component"):
    name: str
    present: bool  # by its rule
    amount: float  # as a fraction of the pure reference
    proportion: float
    value: float  # of its rule
    threshold: float  # that the value had to reach in this spectrum
    disagree: bool  # the rule and the fit


class MixtureVerdict(Verdict, tag="mixture-verdict"):
    components: tuple[Component, ...] = ()
    gain: float | None = None  # its strength against the references, which the amounts are corrected for
    shift: float | None = None  # cm⁻¹ off the references' calibration
    something_else: float | None = None  # where the residual's tallest band is, if it is a telling one

    def details(self) -> dict[str, Any]:
        return {
            "components": {each.name: each.model_dump(exclude={"name"}) for each in self.components},
            "gain": self.gain,
            "shift": self.shift,
            "something_else": self.something_else is not None,
        }

    def brief_cells(self) -> dict[str, Any]:
        return {each.name: f"{each.amount:.3f}" for each in self.components if each.present or each.disagree}

    def cells(self) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        for each in self.components:
            cells |= {
                each.name: "present" if each.present else "absent",
                f"{each.name} amount": round(each.amount, 4),
            }
        return cells | ({"something else": "no" if self.something_else is None else "yes"} if cells else {})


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


class RuleModel(Model, tag="rule-model"):
    rows: SpectrumRows
    preparation: Preparation
    references: References  # before preparation
    rules: tuple[Rule, ...] = ()
    # As in the paper; otherwise rules read them without background, at a total of 1.
    on_raw_spectra: bool = False
    usual_misfit: float = 1.0  # in the training mixtures
    trace: float = 0.02
    refuses_halving: bool = False  # and doubling: a total that says either is not taken as measured

    def expects(self) -> str:
        return self.rows.expects()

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
        found = self._unmixer.unmix(prepared, self.rows.settings.cosmic_rays)
        total = found.total
        stated = np.array([each or np.nan for each in exposures or [None] * len(X)]) / (
            known.exposure or np.nan
        )
        if gain != "auto":
            gains = Gains(total if gain == "total" else np.ones(len(X)))
        elif known.solvent is None:
            gains = without_solvent(found, stated, X, known, self.refuses_halving)
        else:
            gains = by_solvent(found, stated)
        strengths = total if known.solvent is None else gains.factors
        faint = found.evidence < _LEAST_EVIDENCE + len(self.classes) ** 0.5
        unlike = faint | (found.explained < _LEAST_EXPLAINED)
        diluted = self._may_lack_solvent & (found.explained < _LEAST_EXPLAINED_WITHOUT_SOLVENT)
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
        return np.column_stack([rule.weights(self.rows.axis) for rule in self.rules])

    def values(self, spectra: np.ndarray) -> np.ndarray:
        """Spectra x rules."""
        return spectra @ self._weights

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

    def judge(self, dataset: Dataset, jobs: int, monitor: Monitor) -> list[Verdict]:
        gain = build_settings(ScanSettings, dataset.options.settings).gain
        samples = dataset.samples
        batches = [samples[at : at + BATCH] for at in range(0, len(samples), BATCH)]
        with single_blas_thread():
            parts = map_threads(
                lambda batch: self._judge_batch(batch, gain, Monitor(cancel=monitor.cancel)),
                batches,
                jobs,
                monitor,
                "Scanning",
            )
        return [verdict for part in parts for verdict in part]

    def _judge_batch(self, samples: Sequence[Sample], gain: Gain, monitor: Monitor) -> list[Verdict]:
        rows = extract_rows(self.rows, samples, 1, monitor)
        fields: dict[Sample, dict[str, Any]] = {sample: {"reason": reason} for sample, reason in rows.refused}
        if rows.samples:
            scan = self.scan(rows.X, [sample.content.exposure for sample in rows.samples], gain)
            values, thresholds = self.values(scan.spectra), self.thresholds(scan.misfits)
            sigmas = np.abs(values - thresholds) / (np.maximum(*self._scatters(scan.misfits)) + 1e-300)
            for row, sample in enumerate(rows.samples):
                if reason := scan.reasons[row]:
                    fields[sample] = {"reason": reason}
                    continue
                sureness = math.prod(NormalDist().cdf(each) for each in sigmas[row].tolist())
                fields[sample] = self._answer(scan, row, values[row], thresholds[row]) | {
                    "probability": sureness
                }
        return [
            MixtureVerdict(path=str(sample.path), sample=sample.name, **fields[sample]) for sample in samples
        ]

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
            for cells in zip(self.classes, *(c.tolist() for c in columns), strict=True)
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
