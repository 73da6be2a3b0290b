"""What each demo simulates, runs and says. The names in braces are filled in from the real data and result."""

from collections.abc import Mapping
from dataclasses import dataclass

Numbers = Mapping[str, int | float | str | bool]


@dataclass(frozen=True, eq=False)
class Story:
    key: str
    title: str
    teaser: str  # on its card
    simulator: str
    sizes: Numbers  # the simulator's settings
    method: str
    settings: Numbers
    data: str
    searching: str  # how the method works; it has no blanks, since it is said before there is a result
    searched: str
    result: str
    rivals: tuple[str, ...] = ()  # with these, the story is a comparison


_UNSEEN = "Each case was judged by a model that never saw it"
_GENES = "{samples} samples ({classes}) with {columns} genes each."

STORIES = (
    Story(
        key="seizure",
        title="Seizure",
        teaser="Find seizures in EEG full of artefacts.",
        simulator="eeg-seizure",
        sizes={"subjects": 6, "minutes": 2, "seizures": 1, "sampling_rate": 128},
        method="bgsa",
        settings={"iterations": 30, "inner_repeats": 1},
        data="The EEG of {samples} people, with {events} marked seizures among blinks, chewing and muscle.",
        searching="Agents pull each other towards better choices of features and settings, as if by gravity.",
        searched="After {tried} tries they kept {kept} of {features} features.",
        result="Right on {right} of {judged} windows, each from a person it had never seen. {scan}",
    ),
    Story(
        key="alpha",
        title="Alpha type",
        teaser="Sort resting EEG by its alpha rhythm.",
        simulator="eeg-alpha",
        sizes={"patients": 40},
        method="kohonen",
        settings={"compare": False},
        data="The resting EEG of {samples} patients ({classes}). Organised alpha is steady, and strongest at the back.",
        searching="Kohonen maps arrange themselves to fit the alpha of each second, and then whole recordings.",
        searched="The first level's error fell from {first} to {last}.",
        result=_UNSEEN + ". {alpha_rivals}",
    ),
    Story(
        key="mixture",
        title="Raman mixture",
        teaser="Name what is in a mixture, and how much.",
        simulator="raman",
        sizes={"mixtures": 6},
        method="rules",
        settings={"population": 1000, "generations": 40},
        data="The pure Raman spectra of {samples} components. Many of their bands overlap.",
        searching="A rule evolves for each component, adding and subtracting bands until the others cancel out.",
        searched="{tried} rules were tried.",
        result="Right on {right} of {judged} present-or-absent decisions in {mixtures} synthetic mixtures.",
    ),
    Story(
        key="stroke",
        title="Stroke scan",
        teaser="Spot a clot in microwave scans of a head.",
        simulator="vna",
        sizes={"scans": 8},
        method="pso",
        settings={"rows": "scan", "bands": 10, "iterations": 30, "inner_repeats": 3},
        data="Microwave scans of {samples} heads ({classes}), each through {pairs} pairs of antennas. "
        "The difference is hard to see by eye.",
        searching="A swarm of particles looks for the best two settings of the classifier, C and gamma.",
        searched="After {tried} tries it settled on C = {C} and gamma = {gamma}.",
        result=_UNSEEN + ": right on {right} of {judged} scans.",
    ),
    Story(
        key="genes",
        title="Gene selection",
        teaser="Find the few genes that were planted.",
        simulator="genes",
        sizes={},
        method="tpm",
        settings={"agents": 10, "iterations": 30, "prefilter": 100, "inner_repeats": 1},
        data=_GENES + " A few planted genes differ between the classes, and the search is not told which.",
        searching="Swarms switch genes on and off, while a controller adds swarms and removes the weakest.",
        searched="They tried {tried} sets of genes.",
        result="{planted_genes} Right on {right} of {judged} samples it had never seen.",
    ),
    Story(
        key="trap",
        title="The trap",
        teaser="On pure noise the search score still climbs.",
        simulator="noise",
        sizes={},
        method="bgsa",
        settings={
            "iterations": 60,
            "prefilter": 2000,
            "objective": "accuracy",
            "inner_repeats": 1,
            "size_weight": 0,
        },
        data=_GENES + " Every value is a random number, so there is nothing to learn.",
        searching="Among enough random genes, some fit the labels by luck, and the search finds them.",
        searched="Its score climbed from {first} to {last}.",
        result="A naive tool would report the search score, {score}. On samples it had never seen, the model was "
        "right {accuracy} of the time, {against_chance}.",
    ),
)

RACE = Story(
    key="race",
    title="A race of methods",
    teaser="",
    simulator="genes",
    sizes={},
    method="bgsa",
    settings={"size_weight": 0.1, "inner_repeats": 1, "budget": 900},
    data="",
    searching="The methods search the same genes, on the same folds, with the same number of tries.",
    searched="",
    result="",
    rivals=("bpso", "ga", "aco", "random"),
)
