"""The search methods and the synapse net, with each paper's own settings as the preset `paper`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from ..base.settings import Value
from .method import Method
from .synapse_settings import SynapseSettings
from .wrapper.settings import (
    AcoSettings,
    BgsaSettings,
    GaSettings,
    SelectionSettings,
    SwarmSettings,
    TpmSettings,
    WrapperSettings,
)

if TYPE_CHECKING:
    from .base import Learner

_BGSA_PAPER: dict[str, Value] = {
    "features": "wavelet",
    "objective": "accuracy",
    "balance_classes": False,
    "inner_folds": 10,
    "inner_repeats": 10,
    "agents": 20,
    "iterations": 20,
    "patience": 5,
    "size_weight": 0.2,
    "stop_when_perfect": True,
}
_PSO_PAPER: dict[str, Value] = {
    "objective": "accuracy",
    "balance_classes": False,
    "inner_repeats": 1,
    "learning_curve": True,
}
_TPM_PAPER: dict[str, Value] = {
    "objective": "accuracy",
    "balance_classes": False,
    "inner_repeats": 1,
    "agents": 40,
    "iterations": 200,
    "prefilter_by": "information-gain",
    "tune": False,
}
_TPM_BASELINE = _TPM_PAPER | {"size_weight": 0.0}


def _learner(name: str, module: str = ".wrapper.estimators") -> Callable[[], type["Learner"]]:
    return lambda: getattr(import_module(module, __package__), name)


METHODS: tuple[Method, ...] = (
    Method(
        "bgsa",
        "Gravitational search",
        "Searches features, C and gamma together, with agents that attract each other.",
        BgsaSettings,
        _learner("BgsaClassifier"),
        defaults={"features": "wavelet"},
        presets={"paper": _BGSA_PAPER},
    ),
    Method(
        "bgsa-stepwise",
        "Gravitational search, stepwise",
        "Searches features first, and then C and gamma.",
        BgsaSettings,
        _learner("StepwiseBgsaClassifier"),
        defaults={"features": "wavelet"},
        presets={"paper": _BGSA_PAPER},
    ),
    Method(
        "pso",
        "Particle swarm",
        "Tunes C and gamma with a swarm of particles, and keeps every feature.",
        SwarmSettings,
        _learner("PsoClassifier"),
        presets={"paper": _PSO_PAPER},
    ),
    Method(
        "tpm",
        "Fuzzy multi-swarm",
        "Several swarms find a core of informative features, and then what to add to it.",
        TpmSettings,
        _learner("TpmClassifier"),
        presets={"paper": _TPM_PAPER | {"patience": 25}},
    ),
    Method(
        "bpso",
        "Binary particle swarm",
        "Searches features and parameters with one swarm of particles.",
        SelectionSettings,
        _learner("BpsoClassifier"),
        presets={"paper": _TPM_BASELINE},
    ),
    Method(
        "ga",
        "Genetic algorithm",
        "Breeds better choices of features and parameters from the best so far.",
        GaSettings,
        _learner("GaClassifier"),
        presets={"paper": _TPM_BASELINE},
    ),
    Method(
        "aco",
        "Ant colony",
        "Searches features and parameters along the trails of earlier good choices.",
        AcoSettings,
        _learner("AcoClassifier"),
        presets={"paper": _TPM_BASELINE},
    ),
    Method(
        "sa",
        "Simulated annealing",
        "Changes one choice of features and parameters in ever smaller steps.",
        SelectionSettings,
        _learner("SaClassifier"),
        presets={"paper": _TPM_BASELINE},
    ),
    Method(
        "random",
        "Random search",
        "Keeps the best of many random choices: the baseline for the other searches.",
        SelectionSettings,
        _learner("RandomSearchClassifier"),
    ),
    Method(
        "grid",
        "Grid search",
        "Tries an even grid of C and gamma, and keeps every feature.",
        WrapperSettings,
        _learner("GridClassifier"),
    ),
    Method(
        "synapse-net",
        "Network with nonlinear synapses",
        "A small neural network that learns a curve for every input, which needs no scaling.",
        SynapseSettings,
        _learner("SynapseNetClassifier", ".synapse"),
    ),
)
