"""Settings of the wrapper methods. Importing them loads neither scikit-learn nor numba."""

from typing import Literal

from ...base.settings import Settings, setting

ClassifierName = Literal["svm", "knn", "tree", "bayes", "forest"]
_SIZE_HELP = "The share of the score that rewards fewer features."


class WrapperSettings(Settings):
    classifier: ClassifierName = setting("svm", "The classifier whose features and parameters are searched.")
    objective: Literal["margin", "accuracy"] = setting(
        "margin", "What the inner folds measure; margin also rewards answers for being clear."
    )
    balance_classes: bool = setting(True, "Weigh every class the same, however few samples it has.")
    budget: int | None = setting(
        None, "Most candidates scored; when given, it replaces the iterations.", low=10, high=10_000_000
    )
    inner_folds: int = setting(5, "Folds of the validation that scores each candidate.", low=2, high=100)
    inner_repeats: int | None = setting(
        None, "Times that validation is repeated; by default more often for fewer rows.", low=1, high=20
    )
    search_rows: int = setting(
        1000, "Most rows searched; larger data is subsampled across its groups.", low=50, high=4000
    )


class SwarmSettings(WrapperSettings):
    agents: int = setting(20, "Candidates in each iteration, or in each swarm.", low=2, high=1000)
    iterations: int = setting(20, "Most iterations of a search, or of each stage.", low=1, high=10_000)
    patience: int | None = setting(None, "Stop after this many iterations without gain.", low=1, high=10_000)


class SelectionSettings(SwarmSettings):
    size_weight: float = setting(0.1, _SIZE_HELP, low=0, high=0.5)
    prefilter: int = setting(200, "Most features searched; a quick test picks them.", low=1, high=10_000)
    prefilter_by: Literal["f-test", "information-gain"] = setting(
        "f-test", "The test that ranks the features."
    )
    tune: bool = setting(True, "Search the classifier's parameters, such as C and gamma, too.")


class BgsaSettings(SelectionSettings):
    size_weight: float = setting(0.2, _SIZE_HELP, low=0, high=0.5)
    gravity: float = setting(1.0, "The pull between agents at the start (G0).", low=0.01, high=100)
    stop_when_perfect: bool = setting(
        False, "Stop once the best candidate makes no error in the inner folds."
    )


class GaSettings(SelectionSettings):
    crossover: float = setting(0.7, "The chance that a child has two parents.", low=0, high=1)
    mutation: float = setting(0.02, "The chance that a bit flips.", low=0, high=0.5)


class AcoSettings(SelectionSettings):
    beta: float = setting(5.0, "How strongly ants prefer features that rank well.", low=0, high=20)
    evaporation: float = setting(0.1, "The share of pheromone renewed each iteration.", low=0.001, high=1)


class TpmSettings(SelectionSettings):
    swarms: int = setting(
        4, "Swarms at the start; a fuzzy controller then changes their number.", low=2, high=8
    )
    gain_weight: float = setting(
        0.1, "The share of stage one's score that rewards information gain.", low=0, high=0.4
    )
    prefilter_by: Literal["f-test", "information-gain"] = setting(
        "information-gain", "The test that ranks the features."
    )


class SelectorSettings(BgsaSettings, GaSettings, AcoSettings, TpmSettings):
    """Those of all searches that select features. Where their defaults differ, None is the search's own."""

    size_weight: float | None = setting(None, _SIZE_HELP, low=0, high=0.5)  # pyright: ignore[reportIncompatibleVariableOverride]
    prefilter_by: Literal["f-test", "information-gain"] | None = setting(  # pyright: ignore[reportIncompatibleVariableOverride]
        None, "The test that ranks the features."
    )
