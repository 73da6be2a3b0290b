"""Making the references and rules of a model, from all the data or from a fold of it."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.threads import map_threads
from ...base.words import counted
from ...data.dataset import Sample
from ...pipeline.data import TrainingData
from ...pipeline.pipeline import Fitted
from ..preparation import Preparation, SpectrumRows
from ..references import References, from_mixtures, from_pure, library_caveats, with_solvent, without_rays
from . import evolution
from .formula import Rule
from .measured import Measured
from .predictor import RulePredictor
from .scoring import Bench, own_rules, settle
from .settings import MixtureSettings, RuleSettings


@dataclass(frozen=True, eq=False)
class MixtureEstimator:
    """Its samples are pure spectra and, if it is to learn from them, measured mixtures."""

    settings: MixtureSettings
    extractor: SpectrumRows
    names: tuple[str, ...]
    pure: Collection[Sample]
    seed: int  # the run's, so that an edited rule can be tried on the same synthetic mixtures
    miss_cost: float

    def __call__(self, x: np.ndarray, data: TrainingData, seed: int, jobs: int, monitor: Monitor) -> Fitted:
        settings, extractor = self.settings, self.extractor
        is_pure = np.array([sample in self.pure for sample in data.samples])
        pure, measured = Measured.of(data[is_pure]), None if is_pure.all() else Measured.of(data[~is_pure])
        references = self._pure_references(pure) if self.pure else self._references_from_mixtures(measured)
        predictor = RulePredictor(
            preparation=Preparation.of(extractor.settings, extractor.axis).replace(normalise="none"),
            references=with_solvent(references, settings.solvent),
            cosmic_rays=extractor.settings.cosmic_rays,
            trace=settings.trace,
        )
        selected, score = np.empty(0, np.intp), None
        if isinstance(settings, RuleSettings):
            predictor, score = self._with_rules(predictor, settings, measured, jobs, monitor)
            selected = predictor.leading_points()
        references, notes = predictor.references, []
        solvent = None if references.solvent is None else self.names[references.solvent]
        if solvent:
            notes.append(
                f"{solvent} is taken as the solvent: its signal corrects new spectra for their exposure."
            )
        if references.exposure and len(set(pure.exposures.tolist())) > 1:
            notes.append(
                f"The pure spectra have different exposures, so all were scaled to {references.exposure:g} s."
            )
        if not self.pure:
            notes.append(
                f"There are no pure spectra, so they were worked out from {counted(len(x), 'mixture')}."
            )
        return Fitted(
            predictor=predictor,
            selected=selected,
            used=None if predictor.rules else x.shape[1],
            parameters={"preparation": predictor.preparation.describe(), "solvent": solvent or "none"},
            search_score=score,
            notes=tuple(notes),
            caveats=library_caveats(references),
        )

    def _pure_references(self, pure: Measured) -> References:
        X, exposure = _at_one_exposure(pure.X, pure.exposures)
        repeats = [X[own == 1] for own in pure.amounts.T]
        if self.extractor.settings.cosmic_rays:
            repeats = [without_rays(own, self.extractor.axis) for own in repeats]
        return from_pure(self.names, self.extractor.axis, repeats, exposure)

    def _references_from_mixtures(self, measured: Measured | None) -> References:
        usable = None if measured is None else measured.part(measured.amounts.min(axis=1) >= 0)
        if usable is None or len(usable.X) < len(self.names):
            raise InputError(
                "Without pure spectra, there must be at least as many mixtures as components, with amounts that are "
                "fractions or that add up to the same total in every mixture."
            )
        X, exposure = _at_one_exposure(usable.X, usable.exposures)
        return from_mixtures(self.names, self.extractor.axis, X, usable.amounts, exposure)

    def _with_rules(
        self,
        predictor: RulePredictor,
        settings: RuleSettings,
        measured: Measured | None,
        jobs: int,
        monitor: Monitor,
    ) -> tuple[RulePredictor, float | None]:
        """And their mean search score."""
        predictor, miss_cost = predictor.replace(on_raw_spectra=settings.form == "paper"), self.miss_cost
        written = own_rules(settings.rules, predictor)
        mixing, *parts = monitor.split(len(self.names) / 2, *[1] * len(self.names))
        mixing.progress(0, "Making training mixtures")
        sets = [Bench(predictor, self.seed, mixing).training]
        sets += [] if measured is None else [measured.read_by(predictor, monitor)]
        bands = evolution.candidate_bands(predictor.references, settings)
        mixing.check()
        means = [evolution.band_means(each.spectra, bands) for each in sets]
        mixing.progress(1)

        def make_rule(index: int) -> tuple[Rule, float | None]:
            name = self.names[index]
            if name in written:
                return settle(*written[name], predictor, sets, miss_cost), None
            if predictor.on_raw_spectra:
                stated = np.concatenate([each.stated[:, index] for each in sets])
                present = np.concatenate([each.present[:, index] for each in sets])
                fitness = evolution.counting_fitness(
                    np.concatenate(means)[stated], present[stated], miss_cost
                )
            else:
                fitness = evolution.separating_fitness(list(zip(means, sets, strict=True)), index, settings)
            monitor.check()
            rng = np.random.default_rng([self.seed, index])
            rule, score = evolution.evolve(name, fitness, bands, predictor.axis, settings, rng, parts[index])
            return settle(rule, None, predictor, sets, miss_cost), score

        rules, scores = zip(*map_threads(make_rule, range(len(self.names)), jobs, monitor), strict=True)
        searched = [score for score in scores if score is not None]
        usual = max(float(np.quantile(each.misfits, 0.9)) for each in sets)
        return predictor.replace(rules=rules, usual_misfit=usual), float(
            np.mean(searched)
        ) if searched else None


def _at_one_exposure(X: np.ndarray, exposures: np.ndarray) -> tuple[np.ndarray, float | None]:
    if not exposures.all():
        return X, None
    usual = float(np.median(exposures))
    return X * (usual / exposures)[:, None], usual
