"""A run of the `rules` method: each rule with its counts, in numbers and in words."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

import numpy as np

from ...base.stored import Stored
from ...base.words import counted
from ...evaluation.intervals import share_interval
from ...results.figures import Finding
from ...results.run import Run
from .mixtures import Mixtures
from .model import RuleModel
from .settings import RuleSettings

COUNT_TITLES = ("True positives", "False negatives", "False positives", "True negatives")


class Counts(Stored, tag="rule-counts"):
    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int

    @classmethod
    def of(cls, truth: np.ndarray, said: np.ndarray) -> "Counts":
        cells = (truth & said, truth & ~said, ~truth & said, ~truth & ~said)
        return cls(**{name: int(cell.sum()) for name, cell in zip(cls.model_fields, cells, strict=True)})

    @property
    def cells(self) -> tuple[int, ...]:
        return self.true_positives, self.false_negatives, self.false_positives, self.true_negatives

    @classmethod
    def pooled(cls, counts: Iterable["Counts"]) -> "Counts":
        sums = map(sum, zip(*(each.cells for each in counts), strict=True))
        return cls(**dict(zip(cls.model_fields, sums, strict=True)))

    @property
    def right(self) -> int:
        return self.true_positives + self.true_negatives

    @property
    def total(self) -> int:
        return sum(self.cells)

    @property
    def balanced_accuracy(self) -> float:
        sides = (self.true_positives, self.false_negatives), (self.true_negatives, self.false_positives)
        return fmean(right / (right + wrong) for right, wrong in sides if right + wrong)

    def as_dict(self, name: str) -> dict[str, Any]:
        """The rows of the confusion are the truth: absent, then present."""
        confusion = [[self.true_negatives, self.false_positives], [self.false_negatives, self.true_positives]]
        return {f"{name}_accuracy": self.right / self.total, f"{name}_confusion": confusion}


class RuleScore(Stored, tag="rule-score"):
    synthetic: Counts
    detection_limit: float | None  # the amount that is found in 95% of synthetic mixtures
    measured: Counts | None = None
    amount_error: float | None = None  # the root mean square, on measured mixtures


class RulesRun(Run, tag="rules-run"):
    """`figures` stays empty, since a mixture has no one class."""

    model: RuleModel  # pyright: ignore[reportIncompatibleVariableOverride]
    settings: RuleSettings
    seed: int
    miss_cost: float
    scores: tuple[RuleScore, ...] = ()
    measured: Mixtures | None = None  # kept so that an edited rule can be checked again
    measured_groups: np.ndarray | None = None
    measured_answers: np.ndarray | None = None  # mixtures x rules, each from a rule that had not seen it
    learned_from_measured: bool = False

    @property
    def edited(self) -> bool:
        return any(rule.by_hand for rule in self.model.rules)

    def details(self) -> dict[str, Any]:
        rules = {
            rule.component: {
                "formula": rule.formula(),
                "terms": [term.model_dump() for term in rule.terms],
                "threshold": rule.threshold,
                "by_hand": rule.by_hand,
            }
            | score.model_dump()
            for rule, score in zip(self.model.rules, self.scores, strict=True)
        }
        details = {"rules": rules} | Counts.pooled(score.synthetic for score in self.scores).as_dict(
            "synthetic"
        )
        if counts := [score.measured for score in self.scores if score.measured]:
            measured = Counts.pooled(counts)
            details |= measured.as_dict("measured")
            if not self.edited:
                details |= {
                    "accuracy": measured.right / measured.total,
                    "balanced_accuracy": measured.balanced_accuracy,
                }
        return details


def limit_text(limit: float | None) -> str:
    return "not reached" if limit is None else f"{limit:.1%}" if limit >= 0.01 else f"{limit:.2%}"


def put_in_words(run: RulesRun) -> RulesRun:
    """The run with its headline, validation, findings and chosen bands made from its scores."""
    model, scores = run.model, run.scores
    synthetic = Counts.pooled(score.synthetic for score in scores)
    made = scores[0].synthetic.total
    headline = (
        f"{counted(len(scores), 'rule')}, right on {synthetic.right:,} of {synthetic.total:,} decisions in "
        f"{made:,} synthetic mixtures. They have not been tested on measured mixtures."
    )
    validation = (
        "The synthetic test mixtures were computed from the same references as the training mixtures, "
        + (
            "on another grid of concentrations and without noise."
            if model.on_raw_spectra
            else "with other amounts, noise, gain, shifts and backgrounds."
        )
        + " Counts on them are no accuracy on measured data."
    )
    findings = [
        Finding(
            key="formulas",
            title="Rules",
            text="A component is present when its formula holds. I(a..b) is the mean intensity from a to b cm⁻¹"
            + ("." if model.on_raw_spectra else ", without the background and at the references' strength."),
            columns=("Component", "Rule"),
            rows=tuple(
                (rule.component, rule.formula() + " (by hand)" * rule.by_hand) for rule in model.rules
            ),
        ),
        Finding(
            key="synthetic_counts",
            title="Counts on synthetic mixtures",
            text=f"On {made:,} synthetic test mixtures, not on measured ones. The detection limit is the amount, as a "
            "share of the pure reference, that the rule finds in 95% of them.",
            columns=("Component", *COUNT_TITLES, "Detection limit"),
            rows=tuple(
                (name, *score.synthetic.cells, limit_text(score.detection_limit))
                for name, score in zip(model.classes, scores, strict=True)
            ),
        ),
    ]
    if run.measured is not None and run.measured_answers is not None and run.measured_groups is not None:
        headline, finding = _measured_words(run, run.measured, run.measured_answers, run.measured_groups)
        findings.insert(1, finding)
        validation = finding.text + " " + validation
    if run.edited:
        headline += " Some were written by hand, perhaps with these counts in view."
    weights = np.abs([rule.weights(model.rows.axis) for rule in model.rules]).sum(axis=0)
    centres = dict.fromkeys(
        (low + high) // 2 for rule in model.rules for low, high in rule.bands(model.rows.axis)
    )
    return run.replace(
        headline=headline,
        validation=validation,
        findings=tuple(findings),
        selected=tuple(sorted(centres, key=lambda point: -weights[point])),
    )


def _measured_words(
    run: RulesRun, measured: Mixtures, answers: np.ndarray, groups: np.ndarray
) -> tuple[str, Finding]:
    stated = measured.stated
    hits = (answers == measured.present)[stated]
    interval = share_interval(hits, np.broadcast_to(groups[:, None], stated.shape)[stated])
    mixtures = counted(len(answers), "measured mixture")
    headline = (
        f"The rules were right on {hits.sum():,} of {len(hits):,} present-or-absent decisions in {mixtures}"
        + ("." if run.edited else " they had not seen.")
    )
    how = (
        "Each was judged by rules, and fitted with references, that were made without its group."
        if run.learned_from_measured
        else "They took no part in training."
    )
    if run.edited:
        how += " That does not hold for rules written by hand."
    rows = [
        (name, *score.measured.cells, None if score.amount_error is None else round(score.amount_error, 4))
        for name, score in zip(run.classes, run.scores, strict=True)
        if score.measured
    ]
    return headline, Finding(
        key="measured_counts",
        title="Counts on measured mixtures",
        text=f"{interval} of the decisions on {mixtures} were right. {how}",
        columns=("Component", *COUNT_TITLES, "Amount error (RMS)"),
        rows=tuple(rows),
        values={"accuracy": interval.value, "low": interval.low, "high": interval.high},
    )
