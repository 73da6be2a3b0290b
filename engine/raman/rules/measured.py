"""Measured mixtures of known composition, to check rules on or to learn from."""

from dataclasses import dataclass

import numpy as np

from ...base.monitor import Monitor
from ...data.groups import number_groups
from ...data.rows import Rows
from .known import Known
from .mixtures import Mixtures
from .predictor import BATCH, RuleModel

MOST_MEASURED = 2000


@dataclass(frozen=True, eq=False)
class Measured:
    """As their files hold them, on the model's axis."""

    X: np.ndarray
    amounts: np.ndarray
    exposures: np.ndarray  # 0 where unknown
    groups: np.ndarray

    def part(self, rows: np.ndarray) -> "Measured":
        return Measured(self.X[rows], self.amounts[rows], self.exposures[rows], self.groups[rows])

    def read_by(self, model: RuleModel, monitor: Monitor) -> Mixtures:
        parts = []
        for at in range(0, len(self.X), BATCH):
            monitor.check()
            scan = model.scan(self.X[at : at + BATCH], self.exposures[at : at + BATCH].tolist())
            parts.append((scan.spectra.astype(np.float32), scan.misfits, scan.amounts))
        spectra, misfits, fitted = map(np.concatenate, zip(*parts, strict=True))
        return Mixtures(spectra=spectra, amounts=self.amounts, misfits=misfits, fitted=fitted)


def measured_among(known: Known, rows: Rows, seed: int) -> Measured | None:
    places = np.flatnonzero([sample in known.mixed for sample in rows.samples])
    if not len(places):
        return None
    if len(places) > MOST_MEASURED:
        places = np.sort(np.random.default_rng(seed).choice(places, MOST_MEASURED, replace=False))
    samples = [rows.samples[place] for place in places]
    amounts = np.array([known.mixed[sample] for sample in samples])
    # With no ids, equal amounts are taken for repeats of one mixture.
    names = [
        sample.group or (str(row.tolist()) if np.isfinite(row).all() else None)
        for sample, row in zip(samples, amounts, strict=True)
    ]
    groups, _ = number_groups(names, rows.X[places], np.arange(len(places)))
    return Measured(
        rows.X[places], amounts, np.array([sample.content.exposure or 0.0 for sample in samples]), groups
    )
