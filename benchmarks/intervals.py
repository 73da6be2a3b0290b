"""How often the 95% intervals hold the truth, and how often a coin toss is called better than chance.

Run `python benchmarks/intervals.py [REPEATS]`. Each row is the worst of its cases, over 3 to 30 groups, equal or
unequal, and dependence (the correlation of two samples of one group) from 0.01 to 0.9. It needs no data.
"""

import sys
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from swarmscope.engine.targets.intervals import Tally, error_bounds, share_bounds

GROUPS = (3, 5, 10, 30)
SIZES: dict[str, Callable[[int], np.ndarray]] = {
    "equal": lambda count: np.full(count, 44),
    "small": lambda count: np.full(count, 4),
    "unequal": lambda count: 2 * np.geomspace(2, 100, count).round().astype(int),
    "one long": lambda count: np.array([6] * (count - 1) + [600]),
}
DEPENDENCE = (0.01, 0.1, 0.3, 0.6, 0.9)
SHARES = (0.5, 0.7, 0.9)
R_SQUARED = (0.0, 0.5, 0.9)
LAYOUTS = {
    "share": "Accuracy, sensitivity or specificity",
    "pure": "Balanced: groups of one class",
    "apart": "Balanced: both classes, each easy or hard by itself",
    "leaning": "Balanced: both classes, a group leans to one verdict",
    "together": "Balanced: both classes, easy or hard together",
}


class Case(NamedTuple):
    title: str
    groups: int
    sizes: str
    dependence: float
    truth: float
    coverage: float
    false_claims: float  # of being above chance, where the truth is chance


def share_cases(repeats: int, rng: np.random.Generator) -> Iterator[Case]:
    """Each group has its own chance of a right verdict, whose mean is the truth."""
    for layout, count, name, dependence, truth in product(LAYOUTS, GROUPS, SIZES, DEPENDENCE, SHARES):
        sizes, numbers = SIZES[name](count), np.arange(count)
        steadiness = 1 / dependence - 1
        chances = rng.beta(truth * steadiness, (1 - truth) * steadiness, (2, repeats, count))
        if layout == "together":
            chances[1] = chances[0]
        if layout == "leaning":
            lean = np.sqrt(dependence) * rng.normal(size=(repeats, count))
            chances = ndtr((ndtri(truth) + np.array([lean, -lean])) / np.sqrt(1 - dependence))
        by_class = {"share": [sizes], "pure": [sizes * (numbers % 2), sizes * (1 - numbers % 2)]}
        low, high = share_bounds(
            [
                Tally(numbers[own > 0], own[own > 0], rng.binomial(own, chance)[:, own > 0])
                for own, chance in zip(by_class.get(layout, [sizes // 2] * 2), chances, strict=False)
            ]
        )
        covered, claims = (low <= truth) & (truth <= high), (low > 0.5) & (truth == 0.5)
        yield Case(LAYOUTS[layout], count, name, dependence, truth, covered.mean(), claims.mean())


def quantity_cases(repeats: int, rng: np.random.Generator) -> Iterator[Case]:
    """References have variance 1. They vary within a group, or are one for each, as replicates of a specimen are."""
    for replicates, count, name, dependence in product((True, False), GROUPS, SIZES, DEPENDENCE):
        groups = np.repeat(np.arange(count), SIZES[name](count) // 2)
        between = rng.normal(size=(2, repeats, count))[..., groups]
        within = rng.normal(size=(2, repeats, len(groups)))
        values, noise = np.sqrt(dependence) * between + np.sqrt(1 - dependence) * within
        values = between[0] if replicates else values
        layout = "one reference a group" if replicates else "references vary in a group"
        for truth in R_SQUARED:
            # A model shrinks its answers as far as it is unsure, so its errors follow the references.
            slope = max(truth, 0.1)
            errors = (slope - 1) * values + np.sqrt(1 - truth - (1 - slope) ** 2) * noise
            rmse, r2 = error_bounds(errors, values, groups)
            for title, (low, high), own in (("RMSE", rmse, np.sqrt(1 - truth)), ("R²", r2, truth)):
                covered, claims = (low <= own) & (own <= high), (low > 0) & (own == 0)
                yield Case(
                    f"{title}: {layout}", count, name, dependence, truth, covered.mean(), claims.mean()
                )


def main(repeats: int) -> None:
    rng = np.random.default_rng(0)
    cases = [*share_cases(repeats, rng), *quantity_cases(repeats, rng)]
    print(
        "| Figure | Cases | Mean coverage | Lowest | Cases under 93% | Most false claims |\n"
        + "|---" * 6
        + "|"
    )
    for title in dict.fromkeys(case.title for case in cases):
        coverage, claims = np.array([case[-2:] for case in cases if case.title == title]).T
        print(
            f"| {title} | {len(coverage)} | {coverage.mean():.1%} | {coverage.min():.1%} "
            f"| {(coverage < 0.93).sum()} | {claims.max():.1%} |"
        )
    for case in cases:
        if case.coverage < 0.93 or case.false_claims > 0.05:
            print(
                f"Short: {case.title}; {case.groups} groups, {case.sizes}, dependence {case.dependence}, "
                f"truth {case.truth}: coverage {case.coverage:.1%}, false claims {case.false_claims:.1%}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
