"""The methods for mixtures, and their settings."""

from typing import Literal

from ...base.settings import Settings, setting
from ...data.spectrum import SHIFT
from ...estimators.method import Method

Gain = Literal["auto", "fixed", "total"]


class MixtureSettings(Settings):
    trace: float = setting(
        0.02, "The smallest amount worth finding, as a fraction of the pure reference.", low=0.0005, high=0.3
    )
    solvent: str | None = setting(
        None,
        "The component that the others are dissolved in, or 'none'. Its signal corrects for the exposure.",
    )
    mixtures: str | None = setting(
        None, "A table of measured mixtures with a column for each component's amount.", path=True
    )
    use_mixtures: Literal["check", "train"] = setting(
        "check", "Only test the rules on measured mixtures, or also learn from them.", title="Use mixtures to"
    )
    composition: str | None = setting(
        None, "The columns that hold the mixtures' amounts, with commas between, if their names do not tell."
    )


class RuleSettings(MixtureSettings):
    form: Literal["robust", "paper"] = setting(
        "robust",
        "Robust rules are made for measured mixtures; the paper's read raw intensities and are made on noiseless ones.",
    )
    rules: str | None = setting(
        None,
        "Rules to use as written, with semicolons between: 'sucrose: I(1120..1135) - I(850) >= 40'.",
        title="Own rules",
    )
    widest_band: float = setting(
        60.0, "The widest band that a leaf may average; 0 for single points.", low=0, high=500, unit=SHIFT
    )
    depth: int = setting(5, "The most levels of a rule's tree; 5 allows 16 leaves.", low=2, high=7)
    length_cost: float = setting(
        0.015, "The share by which a leaf must lower the detection limit to earn its place.", low=0, high=0.5
    )
    population: int = setting(2000, "How many rules compete in each generation.", low=20, high=100_000)
    generations: int = setting(80, "The most generations for each rule.", low=1, high=10_000)
    patience: int = setting(15, "Stop after this many generations without a better rule.", low=1, high=10_000)
    parents: float = setting(0.04, "The share of the best rules that breed.", low=0.001, high=1)
    mutation: float = setting(0.5, "The chance that a child is mutated.", low=0, high=1)


class ScanSettings(Settings):
    gain: Gain = setting(
        "auto",
        "Work out a scanned spectrum's exposure, take it as measured like the references (fixed), "
        "or make its amounts add up to 1 (total).",
    )


RULES = Method(
    name="rules",
    title="Mixture rules",
    summary="From pure spectra, evolves one readable rule per component and measures amounts in mixtures.",
    settings_type=RuleSettings,
    estimators={"mixture": None},
    kind="raman",
    prepare=f"{__package__}.preparing:prepare_mixtures",
    rank=0,
    presets={
        "paper": {
            "form": "paper",
            "widest_band": 0,
            "parents": 0.015,
            "mutation": 0.1,
            "generations": 200,
            "patience": 25,
        }
    },
)
UNMIXING = Method(
    name="unmixing",
    title="Least-squares unmixing",
    summary="Fits each spectrum with the pure ones, with no rules: the baseline for mixture rules.",
    settings_type=MixtureSettings,
    estimators=RULES.estimators,
    kind="raman",
    prepare=RULES.prepare,
)
