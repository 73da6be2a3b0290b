"""The runs and comparisons of format 1. They keep their sentences, which are all that tells of some facts."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...evaluation.record import Across
from ...evaluation.run import Finding, Provenance, Run
from ...pipeline.caveat import Caveat, caveat
from ...pipeline.metrics import Metrics
from ...pipeline.model import Model
from ..records import build

# Words of the headline or of a warning, and the caveat that they stood for.
_CAVEAT_WORDS = {
    "The result holds for this patient only.": "one_patient",
    "Too few people have events to hold one out": "few_patients",
    "parts of one event were on both sides of the test": "event_on_both_sides",
    "This model names one substance for each spectrum": "one_substance",
    "With no labels there is no accuracy.": "no_labels",
    "The data has no ids, so one ": "no_groups",
    "They have not been tested on measured mixtures.": "no_measured_mixtures",
    "Some were written by hand": "edited_rules",
    "The pure spectra have most of their bands in common.": "missing_solvent",
}


class StatedMetrics(Metrics):
    """All that a run kept of a test across sessions. It did not keep the number of groups."""

    accuracy: float
    balanced_accuracy: float
    above_chance: bool

    @property
    def figure(self) -> float:
        return self.accuracy

    @property
    def merit(self) -> float:
        return self.balanced_accuracy

    @property
    def merit_high(self) -> float:
        return self.balanced_accuracy

    @property
    def beats_chance(self) -> bool:
        return self.above_chance


def stated_caveats(model: Model, headline: str, warnings: Sequence[str]) -> Iterator[Caveat]:
    if model.card.simulated:
        yield caveat("simulated")
    said = " ".join([headline, *warnings])
    yield from (caveat(code) for words, code in _CAVEAT_WORDS.items() if words in said)


def _run(
    *,
    model: Model,
    noun: str,
    positive: str | None,
    figures: Metrics | None,
    untuned: Metrics | None,
    held_out: Any,
    learning_curve: Any,
    permutation_test: Any,
    **fields: Any,
) -> Run:
    headline, validation = fields["headline"], fields["validation"]
    findings = {each.key: each for each in fields["findings"]}
    across = {key.removeprefix("across_"): own for key, own in findings.items() if key.startswith("across_")}
    # Which samples were refused was not kept, so there are no strict figures unless none was.
    share = findings["unfamiliar"].values["share"] if held_out and "unfamiliar" in findings else None
    refused = round(share * len(held_out.samples)) if share else 0

    caveats = [caveat("refused", count=refused)] * bool(refused)
    if figures and not figures.beats_chance:
        caveats.append(caveat("chance"))
    if "Too few groups to validate" in headline:
        lone = [
            name for name in model.classes if re.search(rf" for {re.escape(name)}(\.| and for )", headline)
        ]
        caveats.append(caveat("too_few_groups", classes=tuple(lone)))
    for column, finding in across.items():
        if finding.text in fields["warnings"]:
            caveats.append(caveat("worse_across" if finding.values else "confounded", column=column))
    evaluation = build(
        "evaluation",
        design="folds" if figures else "none",
        noun=noun,
        grouping=_between(validation, " were grouped by ", ", and each group kept in one fold.")
        or _between(headline, "only one group (by ", ") for "),
        copies=_copies(validation),
        has_parts="The parts of each " in validation,
        held_out=held_out,
        refused=refused,
        metrics=figures,
        strict=figures if share == 0 else None,
        baselines={"svm": untuned} if untuned else {},
        across={column: _across(finding) for column, finding in across.items()},
        learning_curve=learning_curve,
        permutation_test=permutation_test,
        caveats=(*caveats, *stated_caveats(model, headline, fields["warnings"])),
    )
    return build(
        "run",
        model=model.replace(
            target=model.target.replace(positive=positive, **_asked(model, fields["provenance"]))
        ),
        evaluation=evaluation,
        **fields,
    )


def _asked(model: Model, origin: Provenance) -> dict[str, Any]:
    """What a target keeps today of how the user named the classes."""
    merged = {label: name for name in model.classes for label in origin.request.classes.get(name, ())}
    return {"merged": merged, "column": (origin.read_options and origin.read_options.label) or ""}


def _between(text: str, start: str, end: str) -> str:
    inside, found, _ = text.partition(start)[2].partition(end)
    return inside if found else ""


def _copies(validation: str) -> int:
    before, found, _ = validation.partition(" exact duplicate")
    return int(before.rpartition(" ")[2].replace(",", "")) if found else 0


def _across(finding: Finding) -> Across | None:
    if not (values := finding.values):
        return None

    def stated(accuracy: Any, balanced: Any, chance_words: str) -> StatedMetrics:
        above = chance_words not in finding.text
        return StatedMetrics(groups=0, accuracy=accuracy, balanced_accuracy=balanced, above_chance=above)

    return build(
        "across",
        pooled=stated(values["accuracy"], values["balanced_accuracy"], "%, no better than chance"),
        worst=stated(values["worst_accuracy"], math.nan, "no better than chance"),
        refused=0,
    )


def _comparison(classes: tuple[str, ...], positive: str | None, **fields: Any) -> Any:
    cost = fields["provenance"].settings.get("miss_cost", 1.0)
    costs = np.array([cost if name == positive else 1 for name in classes], dtype=float)
    return build(
        "comparison", target=build("classes", classes=classes, costs=costs, positive=positive), **fields
    )


UPGRADES: dict[str, Callable[..., Any]] = {
    "run": _run,
    "comparison": _comparison,
    "held-out": lambda probabilities, **fields: build("held-out", outputs=probabilities, **fields),
}
