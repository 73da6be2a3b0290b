"""Settings of the regressors. Importing them loads neither scikit-learn nor numba."""

from copy import copy
from typing import Any, ClassVar, Literal

from ...base.settings import Settings, setting
from ..settings import AutoSettings
from ..wrapper import settings as wrapper

RegressorName = Literal["pls", "ridge", "svr"]
_STANDARDISE = "Give every feature the same spread; by default all but the points of a spectrum get it."


def _as_in(declared: type[Settings], key: str) -> Any:
    """The field as the searches for classes declare it."""
    return copy(declared.model_fields[key])


class RegressorSettings(Settings):
    inner_folds: int = _as_in(wrapper.WrapperSettings, "inner_folds")


class AutoRegressorSettings(RegressorSettings):
    curved: bool = setting(
        True, "Try curved relations too. Without them the model is linear in its features."
    )
    exact_kernels: bool = _as_in(AutoSettings, "exact_kernels")


class PlsSettings(RegressorSettings):
    components: int | None = setting(
        None, "The number of latent variables; by default the best on the inner folds.", low=1, high=100
    )
    standardise: bool = setting(False, "Give every feature the same spread, as unlike units need.")


class RidgeSettings(RegressorSettings):
    penalty: float | None = setting(
        None,
        "The ridge penalty, as a multiple of the features' total variance; by default chosen on the inner folds.",
        low=1e-9,
        high=1e9,
    )
    standardise: bool | None = setting(None, _STANDARDISE)


class SvrSettings(RegressorSettings):
    C: float | None = setting(
        None,
        "The cost of errors in the standardised quantity; by default chosen.",
        title="C",
        low=1e-3,
        high=1e4,
    )
    gamma: float | None = setting(
        None,
        "How narrow the kernel is, against the rows' usual distance; by default chosen.",
        low=1e-4,
        high=1e3,
    )
    standardise: bool | None = setting(None, _STANDARDISE)


class GridRegressorSettings(RegressorSettings):
    regressor: RegressorName = setting("pls", "The regressor whose bands and parameters are searched.")
    standardise: bool | None = setting(None, _STANDARDISE)
    budget: int | None = _as_in(wrapper.WrapperSettings, "budget")
    inner_repeats: int | None = _as_in(wrapper.WrapperSettings, "inner_repeats")
    search_rows: int = setting(
        400, "Most rows searched; larger data is subsampled across its groups.", low=50, high=2000
    )


class SwarmRegressorSettings(GridRegressorSettings):
    agents: int = _as_in(wrapper.SwarmSettings, "agents")
    iterations: int = _as_in(wrapper.SwarmSettings, "iterations")
    patience: int | None = _as_in(wrapper.SwarmSettings, "patience")


class BandSettings(SwarmRegressorSettings):
    search_bands: int = setting(40, "How many bands a spectrum is cut into for the search.", low=2, high=1000)
    prefilter: int = setting(
        200, "Most single features searched; their correlation picks them.", low=1, high=10_000
    )
    size_weight: float = setting(0.02, "The share of the score that rewards fewer bands.", low=0, high=0.5)
    tune: bool = setting(True, "Search the regressor's parameters, such as its components, too.")


class BgsaRegressorSettings(BandSettings):
    gravity: float = _as_in(wrapper.BgsaSettings, "gravity")
    stop_when_perfect: ClassVar[bool] = False  # no measured quantity is predicted without error


class GaRegressorSettings(BandSettings):
    crossover: float = _as_in(wrapper.GaSettings, "crossover")
    mutation: float = _as_in(wrapper.GaSettings, "mutation")


class AcoRegressorSettings(BandSettings):
    beta: float = _as_in(wrapper.AcoSettings, "beta")
    evaporation: float = _as_in(wrapper.AcoSettings, "evaporation")


class TpmRegressorSettings(BandSettings):
    swarms: int = _as_in(wrapper.TpmSettings, "swarms")
    gain_weight: float = setting(
        0.02, "The share of stage one's score that rewards correlation with the quantity.", low=0, high=0.4
    )
