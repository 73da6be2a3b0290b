"""The built-in methods. Each paper's own settings are the preset `paper`."""

from ..base.settings import Value
from .method import Method
from .settings import AutoSettings, SvmSettings, SynapseSettings
from .wrapper.settings import (
    AcoSettings,
    BgsaSettings,
    GaSettings,
    SelectionSettings,
    SwarmSettings,
    TpmSettings,
    WrapperSettings,
)

_WRAPPERS = f"{__package__}.wrapper.estimators"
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

AUTO = Method(
    "auto",
    "Automatic",
    "An ensemble of short searches and plain models, sized to the data.",
    AutoSettings,
    {"classes": f"{__package__}.auto.classifier:AutoClassifier"},
)
SVM = Method(
    "svm",
    "Untuned SVM",
    "A support vector machine on all features, with no search.",
    SvmSettings,
    {"classes": f"{__package__}.plain:SvmClassifier"},
)
BGSA = Method(
    "bgsa",
    "Gravitational search",
    "Searches features, C and gamma together, with agents that attract each other.",
    BgsaSettings,
    {"classes": f"{_WRAPPERS}:BgsaClassifier"},
    defaults={"features": "wavelet"},
    presets={"paper": _BGSA_PAPER},
)
BGSA_STEPWISE = Method(
    "bgsa-stepwise",
    "Gravitational search, stepwise",
    "Searches features first, and then C and gamma.",
    BgsaSettings,
    {"classes": f"{_WRAPPERS}:StepwiseBgsaClassifier"},
    defaults={"features": "wavelet"},
    presets={"paper": _BGSA_PAPER},
)
PSO = Method(
    "pso",
    "Particle swarm",
    "Tunes C and gamma with a swarm of particles, and keeps every feature.",
    SwarmSettings,
    {"classes": f"{_WRAPPERS}:PsoClassifier"},
    presets={"paper": _PSO_PAPER},
)
TPM = Method(
    "tpm",
    "Fuzzy multi-swarm",
    "Several swarms find a core of informative features, and then what to add to it.",
    TpmSettings,
    {"classes": f"{_WRAPPERS}:TpmClassifier"},
    presets={"paper": _TPM_PAPER | {"patience": 25}},
)
BPSO = Method(
    "bpso",
    "Binary particle swarm",
    "Searches features and parameters with one swarm of particles.",
    SelectionSettings,
    {"classes": f"{_WRAPPERS}:BpsoClassifier"},
    presets={"paper": _TPM_BASELINE},
)
GA = Method(
    "ga",
    "Genetic algorithm",
    "Breeds better choices of features and parameters from the best so far.",
    GaSettings,
    {"classes": f"{_WRAPPERS}:GaClassifier"},
    presets={"paper": _TPM_BASELINE},
)
ACO = Method(
    "aco",
    "Ant colony",
    "Searches features and parameters along the trails of earlier good choices.",
    AcoSettings,
    {"classes": f"{_WRAPPERS}:AcoClassifier"},
    presets={"paper": _TPM_BASELINE},
)
SA = Method(
    "sa",
    "Simulated annealing",
    "Changes one choice of features and parameters in ever smaller steps.",
    SelectionSettings,
    {"classes": f"{_WRAPPERS}:SaClassifier"},
    presets={"paper": _TPM_BASELINE},
)
RANDOM = Method(
    "random",
    "Random search",
    "Keeps the best of many random choices: the baseline for the other searches.",
    SelectionSettings,
    {"classes": f"{_WRAPPERS}:RandomSearchClassifier"},
)
GRID = Method(
    "grid",
    "Grid search",
    "Tries an even grid of C and gamma, and keeps every feature.",
    WrapperSettings,
    {"classes": f"{_WRAPPERS}:GridClassifier"},
)
SYNAPSE_NET = Method(
    "synapse-net",
    "Network with nonlinear synapses",
    "A small neural network that learns a curve for every input, which needs no scaling.",
    SynapseSettings,
    {"classes": f"{__package__}.synapse:SynapseNetClassifier"},
)

METHODS = (AUTO, SVM, BGSA, BGSA_STEPWISE, PSO, TPM, BPSO, GA, ACO, SA, RANDOM, GRID, SYNAPSE_NET)
