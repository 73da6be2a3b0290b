"""One class for each sample."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.stored import Stored
from ..base.words import listed
from ..estimators.calibration import CalibratedClassifier
from ..estimators.predictors.base import Classifier, pool_rows, softmax
from ..io.columns import fold_value
from ..pipeline.data import TrainingData
from ..pipeline.metrics import Estimate, ShareMetrics
from ..pipeline.model import Inputs, Predictions, Target
from ..pipeline.verdict import Verdict
from .intervals import balanced_interval, share_interval

NO_ANSWER = -1
_RELIABILITY_BINS = 10


class ClassMetrics(ShareMetrics):
    """A sample with no answer counts as not right, and is in no cell of `confusion`."""

    confusion: np.ndarray  # true classes x verdicts
    counts: tuple[int, ...]  # of each true class
    sensitivity: tuple[Estimate, ...]  # of each class against the rest
    specificity: tuple[Estimate, ...]
    auc: tuple[float, ...] = ()  # of each class against the rest; empty without probabilities
    brier: float | None = None  # of the stated probabilities, as is the calibration error
    calibration_error: float | None = None

    @property
    def right(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def majority_rate(self) -> float:
        """The accuracy of always naming the commonest class."""
        return max(self.counts) / sum(self.counts)

    @property
    def beats_chance(self) -> bool:
        return self.balanced_accuracy.low > 1 / max(sum(map(bool, self.counts)), 2)


class Classes(Target):
    """The truth is a class's number, and the outputs are the classes' probabilities, in two forms.

    Verdicts go by the first, `balanced`, in which classes weigh the same. The `stated` ones follow, if they differ.
    Both are kept since each fold's model has its own way from one to the other.
    """

    name: ClassVar[str] = "classes"
    costs: np.ndarray  # of missing each class; the verdict has the largest balanced probability x cost
    positive: str | None = None  # the class to detect, if the user or the names say
    merged: dict[str, str] = {}  # noqa: RUF012  the class of each training label, where the user made the classes
    calibrated: bool = True  # without labels nothing could be, so verdicts state no probability
    shares: np.ndarray | None = None  # of the training samples; None states the balanced probabilities
    prevalence: float | None = None  # of `positive`, where the user gave one

    @property
    def width(self) -> int:
        return len(self.classes) * (1 + self._restates)

    @property
    def _restates(self) -> bool:
        return self.shares is not None or self.prevalence is not None

    @property
    def priors(self) -> np.ndarray:
        """How common the stated probabilities take each class to be."""
        shares = np.full(len(self.classes), 1 / len(self.classes)) if self.shares is None else self.shares
        if self.prevalence is None:
            return shares
        sought = np.array([name == self.positive for name in self.classes])
        return np.where(sought, self.prevalence, (1 - self.prevalence) * shares / shares[~sought].sum())

    def at_prevalence(self, prevalence: float) -> Self:
        """With probabilities for where this share of samples is of the class to detect. No verdict changes."""
        if not self.calibrated:
            raise InputError("This model states no probabilities, so prevalence cannot be set.")
        if self.positive is None:
            raise InputError(
                "A prevalence needs the class to detect. Name it when training, with --positive or beside "
                f"Train: {listed(self.classes)}."
            )
        return self.replace(prevalence=prevalence)

    def fit(self, data: TrainingData, monitor: Monitor) -> Self:
        return self.replace(shares=np.array(self.counts(data.y)) / len(data)) if self.calibrated else self

    def balanced(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[:, : len(self.classes)]

    def stated(self, outputs: np.ndarray) -> np.ndarray:
        """The probabilities to show."""
        return outputs[:, -len(self.classes) :]

    def labels_of(self, name: str) -> list[str]:
        """The training labels that went into a class."""
        return [label for label, own in self.merged.items() if own == name] or [name]

    def codes(self, labels: Sequence[str | None]) -> np.ndarray:
        """The number of each label's class, or NO_ANSWER."""
        class_of = {name: name for name in self.classes} | self.merged
        known = {fold_value(label): self.classes.index(name) for label, name in class_of.items()}
        code = {label: known.get(fold_value(label or ""), NO_ANSWER) for label in set(labels)}
        return np.array([code[label] for label in labels], dtype=np.intp)

    def _at_priors(self, predictor: Stored, balanced: np.ndarray) -> np.ndarray:
        """By Bayes' rule (Saerens et al., 2002)."""
        if not self._restates:
            return balanced
        logs = np.log(np.maximum(balanced, 1e-300, dtype=np.float64))
        if isinstance(predictor, CalibratedClassifier):
            logs = predictor.log_likelihoods(logs)
        return softmax(logs + np.log(self.priors))

    def pool(self, predictor: Stored, inputs: Inputs) -> Predictions:
        assert isinstance(predictor, Classifier)
        rows, scores = inputs.rows, predictor.scores(inputs.x)
        outputs = predictor.calibrate(pool_rows(scores, rows.sample_of)[0])
        by_row = rows.split(predictor.calibrate(scores)) if len(scores) > rows.count else [()] * rows.count
        stated = self._at_priors(predictor, outputs)
        answers = zip(rows.samples, self.decide(outputs).tolist(), stated.tolist(), by_row, strict=True)
        verdicts = [
            Verdict(
                path=str(sample.path),
                sample=sample.name,
                verdict=self.classes[winner],
                probability=own[winner] if self.calibrated else None,
                probabilities=dict(zip(self.classes, own, strict=True)) if self.calibrated else {},
                row_probabilities=np.asarray(own_rows) if len(own_rows) > 1 else None,
            )
            for sample, winner, own, own_rows in answers
        ]
        return Predictions(np.hstack([outputs, stated]) if self._restates else outputs, verdicts)

    def decide(self, outputs: np.ndarray) -> np.ndarray:
        winners = (self.balanced(outputs) * self.costs).argmax(axis=1)
        return np.where(np.isnan(outputs[:, 0]), NO_ANSWER, winners)

    def score(self, truth: np.ndarray, outputs: np.ndarray, groups: np.ndarray) -> ClassMetrics:
        predicted, size = self.decide(outputs), len(self.classes)
        answered = predicted != NO_ANSWER
        members = [truth == code for code in range(size)]
        sensitivity = [share_interval(predicted[own] == at, groups[own]) for at, own in enumerate(members)]
        metrics = ClassMetrics(
            confusion=np.bincount((truth * size + predicted)[answered], minlength=size**2).reshape(
                size, size
            ),
            counts=self.counts(truth),
            groups=len(np.unique(groups)),
            accuracy=share_interval(truth == predicted, groups),
            balanced_accuracy=balanced_interval(truth == predicted, truth, groups),
            sensitivity=tuple(sensitivity),
            specificity=tuple(
                share_interval((answered & (predicted != at))[~own], groups[~own])
                for at, own in enumerate(members)
            ),
        )
        truth, outputs = truth[answered], outputs[answered]
        if not self.calibrated or len(np.unique(truth)) < 2:
            return metrics
        curves = [roc_points(truth == code, self.balanced(outputs)[:, code]) for code in range(size)]
        stated, observed, weight = self.reliability(truth, outputs)
        errors = ((self.stated(outputs) - np.eye(size)[truth]) ** 2).sum(axis=1) / 2
        return metrics.replace(
            auc=tuple(float(np.trapezoid(found, false)) if found[-1] else np.nan for false, found in curves),
            brier=float(errors @ self._weights(truth, outputs)),
            calibration_error=float(np.abs(stated - observed) @ weight),
        )

    def reliability(
        self, truth: np.ndarray, outputs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of the stated probabilities of samples that got an answer."""
        return reliability(truth, self.stated(outputs), self._weights(truth, outputs))

    def _weights(self, truth: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Probabilities for other shares than the data's own are judged as if the data had those."""
        if self.prevalence is None and outputs.shape[1] > len(self.classes):
            return np.full(len(truth), 1 / len(truth))
        weights = self.priors[truth] * _balanced_weights(truth)
        return weights / weights.sum()

    def measures(self, metrics: ClassMetrics) -> dict[str, float]:
        codes = [self.classes.index(self.positive)] if self.positive else range(len(self.classes))
        return {
            "accuracy": metrics.figure,
            "balanced_accuracy": metrics.merit,
            "sensitivity": float(np.mean([metrics.sensitivity[code].value for code in codes])),
            "specificity": float(np.mean([metrics.specificity[code].value for code in codes])),
        }

    def counts(self, y: np.ndarray) -> tuple[int, ...]:
        return tuple(np.bincount(y, minlength=len(self.classes)).tolist())

    def credit(self, truth: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        return (self.decide(outputs) == truth) * _balanced_weights(truth)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def can_learn(self, y: np.ndarray) -> bool:
        return len(np.unique(y)) == len(self.classes)


def roc_points(is_positive: np.ndarray, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False-positive rate and sensitivity at every threshold."""
    order = np.argsort(-probability, kind="stable")
    last_of_value = np.append(np.diff(probability[order]) != 0, True)
    found, false = (
        np.append(0, np.cumsum(part[order])[last_of_value]) for part in (is_positive, ~is_positive)
    )
    return false / max(false[-1], 1), found / max(found[-1], 1)


def reliability(
    truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bin of the likeliest class's probability: its mean, how often that class was right, its share."""
    stated = probabilities.max(axis=1)
    weights = _balanced_weights(truth) if weights is None else weights
    bins = np.minimum((stated * _RELIABILITY_BINS).astype(np.intp), _RELIABILITY_BINS - 1)
    share = np.bincount(bins, weights)
    used = share > 0
    right = probabilities.argmax(axis=1) == truth
    stated, observed = (np.bincount(bins, weights * part)[used] / share[used] for part in (stated, right))
    return stated, observed, share[used]


def _balanced_weights(truth: np.ndarray) -> np.ndarray:
    weights = 1 / np.bincount(truth)[truth]
    return weights / weights.sum()
