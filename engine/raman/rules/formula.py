"""A rule: signed bands and a threshold, as numbers, as a formula and as a tree."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...base.errors import InputError
from ...base.stored import Stored
from ...data.spectrum import SHIFT
from ..preparation import shift_digits

MAX_TERMS = 200

_NUMBER = r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?"
_TERM = re.compile(
    rf"\s*(?:({_NUMBER})\s*[*×]?\s*)?(?:(\()|I\s*\(\s*(-?{_NUMBER})\s*(?:(?:\.\.|to|:|-)\s*(-?{_NUMBER})\s*)?\))",
    re.IGNORECASE,
)
_SIGN = re.compile(r"\s*([-+])")
_CLOSE = re.compile(r"\s*\)")
_END = re.compile(rf"\s*(?:(?:>=|≥|>)\s*([-+]?\s*{_NUMBER}))?\s*$", re.IGNORECASE)
_HELP = "Write it like I(1120..1135) - I(850) >= 40."

Band = tuple[int, int]  # the first and last point


class Term(Stored):
    """A multiple of the mean intensity from the point nearest `low` to the point nearest `high`."""

    weight: float
    low: float
    high: float

    def label(self) -> str:
        """Without its sign."""
        times = "" if abs(self.weight) == 1 else f"{abs(self.weight):g}*"
        return (
            f"{times}I({self.low:g})" if self.low == self.high else f"{times}I({self.low:g}..{self.high:g})"
        )


@dataclass(frozen=True)
class Branch:
    operator: str
    left: Branch | Term
    right: Branch | Term


class Rule(Stored):
    """The component is present when the terms add up to the threshold or more."""

    component: str
    terms: tuple[Term, ...]
    threshold: float = 0.0
    spread: float = 0.0  # the standard deviation of its value in training mixtures without the component
    by_hand: bool = False

    @classmethod
    def of(cls, component: str, bands: Iterable[tuple[Band, float]], axis: np.ndarray) -> Self:
        """Repeated bands are merged, and those that cancel dropped."""
        weights: Counter[Band] = Counter()
        for band, weight in bands:
            weights[band] += weight  # pyright: ignore[reportArgumentType]
        shifts = np.round(axis, shift_digits(axis))
        ordered = sorted(weights.items(), key=lambda item: (item[1] < 0, item[0]))
        terms = (
            Term(weight=weight, low=shifts[low], high=shifts[high])
            for (low, high), weight in ordered
            if weight
        )
        return cls(component=component, terms=tuple(terms))

    def bands(self, axis: np.ndarray) -> list[Band]:
        return [(_nearest(axis, term.low), _nearest(axis, term.high)) for term in self.terms]

    def weights(self, axis: np.ndarray) -> np.ndarray:
        """The rule's value is the product of these with a spectrum."""
        weights = np.zeros(len(axis))
        for term, (low, high) in zip(self.terms, self.bands(axis), strict=True):
            weights[low : high + 1] += term.weight / (high + 1 - low)
        return weights

    def expression(self) -> str:
        text = " ".join(f"{'-' if term.weight < 0 else '+'} {term.label()}" for term in self.terms)
        return text.removeprefix("+ ") or "0"

    def formula(self) -> str:
        return f"{self.expression()} >= {self.threshold:g}"

    def tree(self) -> Branch | Term | None:
        """The balanced tree with the same value, taking every leaf as unsigned; negated if all terms are."""
        return _tree(self.terms) if self.terms else None


def _tree(terms: Sequence[Term]) -> Branch | Term:
    if len(terms) == 1:
        return terms[0]
    half = (len(terms) + 1) // 2
    same = (terms[0].weight < 0) == (terms[half].weight < 0)
    return Branch("+" if same else "−", _tree(terms[:half]), _tree(terms[half:]))


def _nearest(axis: np.ndarray, shift: float) -> int:
    return int(np.abs(axis - shift).argmin())


def parse_rule(component: str, text: str, axis: np.ndarray) -> tuple[Rule, float | None]:
    """The rule that a formula states, and its threshold if it gives one."""
    text = text.translate(str.maketrans("−–—", "---"))
    bands: list[tuple[Band, float]] = []
    factors, at, sign = [1.0], 0, 1.0

    def fail(problem: str) -> InputError:
        return InputError(f"The rule for {component} {problem} {_HELP}")

    def unreadable() -> InputError:
        rest = text[at:].strip()
        return fail(f"cannot be read from {rest[:25]!r} on." if rest else "ends too soon.")

    while True:
        if signed := _SIGN.match(text, at):
            sign, at = -1.0 if signed[1] == "-" else 1.0, signed.end()
        if not (term := _TERM.match(text, at)):
            raise unreadable()
        weight, at, sign = factors[-1] * sign * _number(term[1] or "1"), term.end(), 1.0
        if term[2]:
            factors.append(weight)
            continue
        low, high = sorted((_number(term[3]), _number(term[4] or term[3])))
        if low < 2 * axis[0] - axis[1] or high > 2 * axis[-1] - axis[-2]:
            raise InputError(
                f"The rule for {component} reads {term[0].strip()}, "
                f"but the spectra cover {axis[0]:g} to {axis[-1]:g} {SHIFT}."
            )
        bands.append(((_nearest(axis, low), _nearest(axis, high)), weight))
        if len(bands) > MAX_TERMS:
            raise fail(f"has more than {MAX_TERMS} terms.")
        while len(factors) > 1 and (closed := _CLOSE.match(text, at)):
            factors.pop()
            at = closed.end()
        if not _SIGN.match(text, at):
            break
    if len(factors) > 1 or not (end := _END.match(text, at)):
        raise unreadable()
    rule = Rule.of(component, bands, axis).replace(by_hand=True)
    threshold = _number(end[1]) if end[1] else None
    if not rule.terms or not all(
        abs(number) < 1e30 for number in (threshold or 0, *(t.weight for t in rule.terms))
    ):
        raise fail("cancels itself out or holds too large a number.")
    return rule, threshold


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace(" ", ""))
