"""Typing resting EEG by its alpha rhythm: the bit matrix, the technician's figures and the Kohonen maps."""

from typing import TYPE_CHECKING

from ...estimators.method import Method
from .report import AlphaReport, alpha_report
from .rivals import finish_alpha
from .settings import AlphaSettings, KohonenSettings
from .simulator import ALPHA_SIMULATOR
from .training import prepare_alpha, study_alpha

if TYPE_CHECKING:
    from ...estimators.base import Learner


def _kohonen() -> type["Learner"]:
    from .kohonen import KohonenClassifier

    return KohonenClassifier


KOHONEN = Method(
    "kohonen",
    "Kohonen maps of the alpha rhythm",
    "Types resting EEG by where and when alpha is present, with or without labels.",
    KohonenSettings,
    _kohonen,
)

__all__ = [
    "ALPHA_SIMULATOR",
    "KOHONEN",
    "AlphaReport",
    "AlphaSettings",
    "KohonenSettings",
    "alpha_report",
    "finish_alpha",
    "prepare_alpha",
    "study_alpha",
]
