"""The default method and the plain baseline, with their settings."""

from typing import TYPE_CHECKING, Literal

from ..base.settings import Settings, setting
from .method import Method

if TYPE_CHECKING:
    from .base import Learner


class AutoSettings(Settings):
    searches: int = setting(5, "Inner folds, each of which gives the committee one search.", low=2, high=20)
    budget: int | None = setting(
        None,
        "Most candidates scored by all searches together; by default it follows the data's size.",
        low=10,
        high=10_000_000,
    )
    balance_classes: bool = setting(True, "Give a rare class as much weight as a common one.")


class SvmSettings(Settings):
    kernel: Literal["rbf", "linear"] = setting(
        "rbf", "Whether the boundary is curved (rbf) or flat (linear)."
    )
    C: float = setting(1.0, "How dearly a training error is paid for.", title="C", low=1e-6, high=1e6)
    gamma: float | None = setting(
        None,
        "How tightly the boundary may curve, on standardised features; 1 / features if left empty.",
        low=1e-12,
        high=1e6,
    )
    balance_classes: bool = setting(False, "Give a rare class as much weight as a common one.")


def _auto() -> type["Learner"]:
    from .auto.classifier import AutoClassifier

    return AutoClassifier


def _svm() -> type["Learner"]:
    from .plain import SvmClassifier

    return SvmClassifier


METHODS: tuple[Method, ...] = (
    Method(
        "auto",
        "Automatic",
        "A committee of short searches and plain models, sized to the data.",
        AutoSettings,
        _auto,
    ),
    Method(
        "svm", "Untuned SVM", "A support vector machine on all features, with no search.", SvmSettings, _svm
    ),
)
