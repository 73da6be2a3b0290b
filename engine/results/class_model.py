"""The model that answers with one class for each sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.monitor import Monitor
from ..base.stored import Stored
from ..base.threads import single_blas_thread
from ..data.dataset import Dataset, Sample
from ..data.rows import Extractor, Transform, extract_rows
from ..estimators.predictors.base import Classifier, fill_gaps, pool_rows
from .familiarity import Familiarity
from .model import Model
from .verdict import Verdict

UNFAMILIAR = "It is unlike everything that the model was trained on. Check its unit, gain and source."

_KEY_FEATURES = 30
_SAMPLES_AT_ONCE = 2000


class Profile(Stored, tag="profile"):
    """The typical values of the most important features in each class, against which evidence is read."""

    columns: np.ndarray
    means: np.ndarray  # classes x columns
    spreads: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, selected: np.ndarray, fill: np.ndarray) -> Self:
        columns = np.asarray(selected[:_KEY_FEATURES], dtype=np.intp)
        values = fill_gaps(X[:, columns], fill[columns])
        by_class = [values[y == code] for code in range(y.max() + 1)]
        means = np.array([rows.mean(axis=0) for rows in by_class])
        return cls(columns=columns, means=means, spreads=np.array([rows.std(axis=0) for rows in by_class]))

    def evidence(self, values: np.ndarray, winners: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """How much nearer each value is to the winning class than to the runner-up, in standard deviations."""
        spread = np.sqrt((self.spreads**2).mean(axis=0))
        gap = np.abs(values - self.means[rivals]) - np.abs(values - self.means[winners])
        return np.divide(gap, spread, out=np.sign(gap), where=spread > 0)


@dataclass(frozen=True)
class Answers:
    """For each sample, in order of sample number, but `row_probabilities`."""

    probabilities: np.ndarray
    winners: np.ndarray
    unfamiliar: np.ndarray
    values: np.ndarray
    row_probabilities: np.ndarray


class ClassModel(Model, tag="class-model"):
    extractor: Extractor
    recipe: Transform
    classifier: Classifier
    familiarity: Familiarity
    profile: Profile
    costs: np.ndarray  # of missing each class; the verdict has the largest probability x cost

    def expects(self) -> str:
        return self.extractor.expects()

    def answer(self, X: np.ndarray, sample_of: np.ndarray) -> Answers:
        """Judge rows as the extractor gives them. Validation and classifying both come through here."""
        X = self.recipe.transform(X)
        scores = self.classifier.scores(X)
        probabilities = self.classifier.calibrate(pool_rows(scores, sample_of)[0])
        strange_share = pool_rows((self.familiarity.strangeness(X) > 1)[:, None], sample_of)[0][:, 0]
        key = self.profile.columns
        return Answers(
            probabilities=probabilities,
            winners=(probabilities * self.costs).argmax(axis=1),
            unfamiliar=strange_share > 0.5,
            values=pool_rows(fill_gaps(X[:, key], self.classifier.fill[key]), sample_of)[0],
            row_probabilities=self.classifier.calibrate(scores),
        )

    def judge(self, dataset: Dataset, jobs: int, monitor: Monitor) -> list[Verdict]:
        batches = [
            dataset.samples[at : at + _SAMPLES_AT_ONCE]
            for at in range(0, len(dataset.samples), _SAMPLES_AT_ONCE)
        ]
        verdicts: list[Verdict] = []
        with single_blas_thread():
            for batch, part in zip(batches, monitor.split(*map(len, batches)), strict=True):
                verdicts += self._judge_batch(batch, jobs, part)
        return verdicts

    def _judge_batch(self, samples: tuple[Sample, ...], jobs: int, monitor: Monitor) -> list[Verdict]:
        rows = extract_rows(self.extractor, samples, jobs, monitor)
        fields: dict[Sample, dict] = {sample: {"reason": reason} for sample, reason in rows.refused}
        if rows.samples:
            answers = self.answer(rows.X, rows.sample_of)
            others = np.where(
                np.arange(len(self.classes)) == answers.winners[:, None], -1, answers.probabilities
            )
            evidence = self.profile.evidence(answers.values, answers.winners, others.argmax(axis=1))
            bounds = np.searchsorted(rows.sample_of, np.arange(len(rows.samples) + 1))
            for index, sample in enumerate(rows.samples):
                if answers.unfamiliar[index]:
                    fields[sample] = {"reason": UNFAMILIAR, "values": answers.values[index]}
                    continue
                probabilities = dict(zip(self.classes, answers.probabilities[index].tolist(), strict=True))
                winner = self.classes[answers.winners[index]]
                own_rows = answers.row_probabilities[bounds[index] : bounds[index + 1]]
                fields[sample] = {
                    "verdict": winner,
                    "probability": probabilities[winner],
                    "probabilities": probabilities,
                    "evidence": evidence[index],
                    "values": answers.values[index],
                    "row_probabilities": own_rows if len(own_rows) > 1 else None,
                }
        return [Verdict(path=str(sample.path), sample=sample.name, **fields[sample]) for sample in samples]
