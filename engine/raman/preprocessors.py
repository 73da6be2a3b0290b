"""The preparations of spectra to choose among when a quantity is predicted."""

import numpy as np

from .preparation import Preparation, SpectrumSettings

# Of a spectrum's mean size. Baseline-corrected spectra reach 0, where a logarithm would blow up their noise.
_LOG_KNEE = 0.1


class LogPreparation(Preparation):
    """The centred logarithm of the intensities, and then the usual steps.

    Exposure, turbidity and the detector's response multiply a spectrum. Here they add, so a model can cancel them.
    """

    def transform(self, X: np.ndarray) -> np.ndarray:
        knee = _LOG_KNEE * np.abs(X).mean(axis=1, keepdims=True)
        logarithm = np.arcsinh(X / np.where(knee > 0, knee, 1))
        return super().transform(logarithm - logarithm.mean(axis=1, keepdims=True))

    def describe(self) -> str:
        return f"logarithm, {super().describe()}".removesuffix(", none")


# Plainest first. Some keep the overall strength, which carries the amount when the exposure is fixed.
# The windows run from the width of a crystal's band to that of a cluster of a solute's bands.
_USUAL: tuple[tuple[type[Preparation], dict[str, object]], ...] = (
    (Preparation, {}),
    (Preparation, {"smoothing": 20.0, "normalise": "snv"}),
    (LogPreparation, {"smoothing": 40.0}),
    (Preparation, {"smoothing": 20.0, "derivative": "first"}),
    (Preparation, {"smoothing": 40.0, "derivative": "first", "normalise": "length"}),
    (Preparation, {"smoothing": 80.0, "derivative": "first", "normalise": "area"}),
    (Preparation, {"smoothing": 40.0, "derivative": "second", "normalise": "length"}),
)


def for_quantities(settings: SpectrumSettings, axis: np.ndarray) -> list[Preparation]:
    """Each has the steps that the user fixed. The logarithm normalises, so fixing that step rules it out."""
    choices = (
        kind.of(settings, axis, **usual)
        for kind, usual in _USUAL
        if kind is Preparation or settings.normalise is None
    )
    return list({choice.describe(): choice for choice in choices}.values())
