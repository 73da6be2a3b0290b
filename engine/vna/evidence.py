"""What each antenna pair of a scan says for its verdict, and where on its sweep it says so."""

import numpy as np

from ..estimators.predictors.base import Classifier
from ..pipeline.model import Model
from ..pipeline.verdict import Verdict
from .features import SweepExtractor

_MAX_STRETCHES = 12


class Evidence:
    """How much of a verdict's lead over the runner-up is lost as features take their training medians."""

    def __init__(self, model: Model, X: np.ndarray, verdict: Verdict) -> None:
        """`X` holds the rows of the one scan."""
        assert isinstance(model.extractor, SweepExtractor) and isinstance(model.predictor, Classifier)
        self._classifier, self._extractor, self._X = model.predictor, model.extractor, X
        ranked = sorted(
            model.classes, key=lambda name: (name != verdict.verdict, -verdict.probabilities[name])
        )
        self._winner, self._rival = map(model.classes.index, ranked[:2])
        owners, self._bands = self._extractor.places(np.arange(X.shape[1]))
        # For each pair, which columns of its row are its own.
        self._own = (owners == np.arange(len(self._extractor.pairs))[:, None]) | self._extractor.row_per_pair

    def by_pair(self) -> np.ndarray:
        """A pair with a row of its own has that row's whole lead."""
        lead = self._lead(self._X)
        return lead if self._extractor.row_per_pair else lead - self._lead_without(self._own)

    def by_stretch(self) -> tuple[np.ndarray, np.ndarray]:
        """Edges in GHz, and pairs x stretches. Each pair's stretches add up to its figure in `by_pair`."""
        count = self._extractor.bands
        cuts = np.linspace(0, count, min(count, _MAX_STRETCHES) + 1).round().astype(np.intp)
        leads = np.column_stack([self._lead_without(self._own & (self._bands < cut)) for cut in cuts])
        parts = -np.diff(leads, axis=1)
        # The rest, such as the time domain's part, comes from the whole sweep.
        rest = self.by_pair() - parts.sum(axis=1)
        return self._extractor.band_edges()[cuts], parts + np.outer(rest, np.diff(cuts) / count)

    def _lead_without(self, dropped: np.ndarray) -> np.ndarray:
        return self._lead(np.where(dropped, self._classifier.fill, self._X))

    def _lead(self, rows: np.ndarray) -> np.ndarray:
        scores = self._classifier.scores(rows)
        return scores[:, self._winner] - scores[:, self._rival]
