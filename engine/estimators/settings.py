"""Settings of the methods that are not wrappers. Importing them loads neither scikit-learn nor numba."""

from typing import Literal

from ..base.settings import Settings, setting


class AutoSettings(Settings):
    searches: int = setting(5, "Inner folds, each of which gives the ensemble one search.", low=2, high=20)
    budget: int | None = setting(
        None,
        "Most candidates scored by all searches together; by default it follows the data's size.",
        low=10,
        high=10_000_000,
    )
    balance_classes: bool = setting(True, "Give a rare class as much weight as a common one.")
    exact_kernels: bool = setting(
        False, "Let curved members keep training rows, which can be more accurate but gives those rows away."
    )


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


class SynapseSettings(Settings):
    neurons: int = setting(16, "Neurons in each hidden layer.", low=1, high=256)
    hidden_layers: int = setting(1, "Layers between the inputs and the classes.", low=0, high=4)
    epochs: int = setting(200, "Most passes over the training rows.", low=1, high=10_000)
    batch: int = setting(32, "Rows for each step down the gradient; 1 learns row by row.", low=1, high=1024)
    learning_rate: float = setting(0.01, "The size of a step down the gradient.", low=1e-6, high=1)
    weight_decay: float = setting(1.0, "How hard weights and slopes are pulled to zero.", low=0, high=1000)
    target_loss: float = setting(0.01, "Training stops once the loss is this low.", low=0, high=10)
    prefilter: int = setting(200, "Most features used; a quick test picks them.", low=1, high=10_000)
