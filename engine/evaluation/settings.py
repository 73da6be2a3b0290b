"""The settings of a run that do not depend on its method or kind of data."""

from typing import Literal

from ..base.settings import Settings, setting


class RunSettings(Settings):
    preset: str | None = setting(
        None, "A named group of settings, such as 'paper' for the method's source paper."
    )
    predict: Literal["classes", "quantity"] | None = setting(
        None, "Whether labels that are numbers are classes or a quantity; by default their look decides."
    )
    steps: str | None = setting(None, "Steps to fit before the method, such as 'pca', with commas between.")
    outer_folds: int = setting(
        5,
        "How many parts the data is cut into; each is held out once.",
        title="Validation folds",
        low=2,
        high=100,
    )
    miss_cost: float = setting(
        1.0,
        "How many false alarms are as bad as one missed sample of the positive class.",
        title="Cost of a miss",
        low=0.01,
        high=100,
    )
    prevalence: float | None = setting(
        None,
        "The share of new samples expected to be of the positive class, such as 0.03; by default that in "
        "training. It changes probabilities, not verdicts.",
        low=0.000001,
        high=0.999,
    )
    learning_curve: bool = setting(
        False, "Also measure the accuracy with less training data, tuned and untuned."
    )
    permutations: int = setting(
        0,
        "Repeat the whole validation this many times on shuffled labels, to test it against luck.",
        low=0,
        high=9999,
    )
