"""The built-in methods. Each paper's own settings are the preset `paper`."""

from ..base.settings import Value
from .method import Method
from .regression import settings as regression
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
_REGRESSION = f"{__package__}.regression"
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
    {
        "classes": f"{__package__}.auto.classifier:AutoClassifier",
        "quantity": f"{_REGRESSION}.auto:AutoRegressor",
    },
    target_settings={"quantity": regression.AutoRegressorSettings},
    rank=0,
)
SVM = Method(
    "svm",
    "Untuned SVM",
    "A support vector machine on all features, with no search.",
    SvmSettings,
    {"classes": f"{__package__}.plain:SvmClassifier"},
    rank=12,
)
BGSA = Method(
    "bgsa",
    "Gravitational search",
    "Searches features, C and gamma together, with agents that attract each other.",
    BgsaSettings,
    {"classes": f"{_WRAPPERS}:BgsaClassifier", "quantity": f"{_REGRESSION}.searches:BgsaRegressor"},
    defaults={"features": "wavelet"},
    presets={"paper": _BGSA_PAPER},
    target_settings={"quantity": regression.BgsaRegressorSettings},
    rank=1,
)
BGSA_STEPWISE = Method(
    "bgsa-stepwise",
    "Gravitational search, stepwise",
    "Searches features first, and then C and gamma.",
    BgsaSettings,
    {
        "classes": f"{_WRAPPERS}:StepwiseBgsaClassifier",
        "quantity": f"{_REGRESSION}.searches:StepwiseBgsaRegressor",
    },
    defaults={"features": "wavelet"},
    presets={"paper": _BGSA_PAPER},
    target_settings={"quantity": regression.BgsaRegressorSettings},
    rank=2,
)
PSO = Method(
    "pso",
    "Particle swarm",
    "Tunes C and gamma with a swarm of particles, and keeps every feature.",
    SwarmSettings,
    {"classes": f"{_WRAPPERS}:PsoClassifier", "quantity": f"{_REGRESSION}.searches:PsoRegressor"},
    presets={"paper": _PSO_PAPER},
    target_settings={"quantity": regression.SwarmRegressorSettings},
    rank=3,
)
TPM = Method(
    "tpm",
    "Fuzzy multi-swarm",
    "Several swarms find a core of informative features, and then what to add to it.",
    TpmSettings,
    {"classes": f"{_WRAPPERS}:TpmClassifier", "quantity": f"{_REGRESSION}.searches:TpmRegressor"},
    presets={"paper": _TPM_PAPER | {"patience": 25}},
    target_settings={"quantity": regression.TpmRegressorSettings},
    rank=4,
)
BPSO = Method(
    "bpso",
    "Binary particle swarm",
    "Searches features and parameters with one swarm of particles.",
    SelectionSettings,
    {"classes": f"{_WRAPPERS}:BpsoClassifier", "quantity": f"{_REGRESSION}.searches:BpsoRegressor"},
    presets={"paper": _TPM_BASELINE},
    target_settings={"quantity": regression.BandSettings},
    rank=5,
)
GA = Method(
    "ga",
    "Genetic algorithm",
    "Breeds better choices of features and parameters from the best so far.",
    GaSettings,
    {"classes": f"{_WRAPPERS}:GaClassifier", "quantity": f"{_REGRESSION}.searches:GaRegressor"},
    presets={"paper": _TPM_BASELINE},
    target_settings={"quantity": regression.GaRegressorSettings},
    rank=6,
)
ACO = Method(
    "aco",
    "Ant colony",
    "Searches features and parameters along the trails of earlier good choices.",
    AcoSettings,
    {"classes": f"{_WRAPPERS}:AcoClassifier", "quantity": f"{_REGRESSION}.searches:AcoRegressor"},
    presets={"paper": _TPM_BASELINE},
    target_settings={"quantity": regression.AcoRegressorSettings},
    rank=7,
)
SA = Method(
    "sa",
    "Simulated annealing",
    "Changes one choice of features and parameters in ever smaller steps.",
    SelectionSettings,
    {"classes": f"{_WRAPPERS}:SaClassifier", "quantity": f"{_REGRESSION}.searches:SaRegressor"},
    presets={"paper": _TPM_BASELINE},
    target_settings={"quantity": regression.BandSettings},
    rank=8,
)
RANDOM = Method(
    "random",
    "Random search",
    "Keeps the best of many random choices: the baseline for the other searches.",
    SelectionSettings,
    {
        "classes": f"{_WRAPPERS}:RandomSearchClassifier",
        "quantity": f"{_REGRESSION}.searches:RandomSearchRegressor",
    },
    target_settings={"quantity": regression.BandSettings},
    rank=9,
)
GRID = Method(
    "grid",
    "Grid search",
    "Tries an even grid of C and gamma, and keeps every feature.",
    WrapperSettings,
    {"classes": f"{_WRAPPERS}:GridClassifier", "quantity": f"{_REGRESSION}.searches:GridRegressor"},
    target_settings={"quantity": regression.GridRegressorSettings},
    rank=10,
)
SYNAPSE_NET = Method(
    "synapse-net",
    "Network with nonlinear synapses",
    "A small neural network that learns a curve for every input, which needs no scaling.",
    SynapseSettings,
    {"classes": f"{__package__}.synapse:SynapseNetClassifier"},
    rank=11,
)
PLS = Method(
    "pls",
    "Partial least squares",
    "The usual calibration of a quantity, with its components chosen on inner folds.",
    regression.PlsSettings,
    {"quantity": f"{_REGRESSION}.plain:PlsRegressor"},
    rank=13,
)
RIDGE = Method(
    "ridge",
    "Ridge regression",
    "A linear fit of a quantity, with its penalty chosen on inner folds.",
    regression.RidgeSettings,
    {"quantity": f"{_REGRESSION}.plain:RidgeRegressor"},
    rank=14,
)
SVR = Method(
    "svr",
    "Support vector regression",
    "A curved fit of a quantity, with C and gamma chosen on inner folds.",
    regression.SvrSettings,
    {"quantity": f"{_REGRESSION}.plain:SvrRegressor"},
    rank=15,
)
