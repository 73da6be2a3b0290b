"""Typing resting EEG by its alpha rhythm: the bit matrix, the technician's figures and the Kohonen maps."""

from ...estimators.method import Method
from .report import AlphaReport, alpha_report
from .settings import AlphaSettings, KohonenSettings
from .simulator import ALPHA_SIMULATOR

KOHONEN = Method(
    "kohonen",
    "Kohonen maps of the alpha rhythm",
    "Types resting EEG by where and when alpha is present, with or without labels.",
    KohonenSettings,
    {"classes": f"{__package__}.kohonen:KohonenClassifier"},
    kind="eeg",
    prepare=f"{__package__}.training:prepare_alpha",
)

__all__ = ["ALPHA_SIMULATOR", "KOHONEN", "AlphaReport", "AlphaSettings", "KohonenSettings", "alpha_report"]
