"""Making a model's references and rules, from all the data or from a fold of it."""

from dataclasses import dataclass

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.threads import map_threads
from ...data.rows import Rows
from ...kind import Plan
from ..preparation import Preparation, SpectrumRows
from ..references import References, from_mixtures, from_pure, with_solvent, without_rays
from . import evolution
from .formula import Rule
from .known import Known
from .measured import Measured
from .predictor import RuleModel
from .scoring import Bench, own_rules, settle
from .settings import RuleSettings


@dataclass(frozen=True, eq=False)
class Job:
    plan: Plan
    settings: RuleSettings
    rows: SpectrumRows
    names: tuple[str, ...]
    references: References | None  # None: they must be worked out from the mixtures


def _at_one_exposure(X: np.ndarray, exposures: np.ndarray) -> tuple[np.ndarray, float | None]:
    if not exposures.all():
        return X, None
    usual = float(np.median(exposures))
    return X * (usual / exposures)[:, None], usual


def pure_references(known: Known, rows: Rows, extractor: SpectrumRows) -> References:
    component = np.array([known.pure.get(sample, -1) for sample in rows.samples], dtype=np.intp)
    for index, name in enumerate(known.names):
        if index not in component:
            why = next((reason for sample, reason in rows.refused if known.pure.get(sample) == index), "")
            raise InputError(f"{name} has no usable pure spectrum. {why}".strip())
    exposures = np.array([sample.content.exposure or 0.0 for sample in rows.samples])
    X, exposure = _at_one_exposure(rows.X[component >= 0], exposures[component >= 0])
    repeats = [X[component[component >= 0] == index] for index in range(len(known.names))]
    if extractor.settings.cosmic_rays:
        repeats = [without_rays(own, extractor.axis) for own in repeats]
    return from_pure(known.names, extractor.axis, repeats, exposure)


def train_rules(
    job: Job, measured: Measured | None, monitor: Monitor
) -> tuple[RuleModel, Bench, float | None]:
    settings, axis, seed = job.settings, job.rows.axis, job.plan.request.seed
    miss_cost = job.plan.run_settings.miss_cost
    references = job.references or _references_from_mixtures(job, measured)
    model = RuleModel(
        classes=job.names,
        rows=job.rows,
        preparation=Preparation.of(job.rows.settings, axis).replace(normalise="none"),
        references=with_solvent(references, settings.solvent),
        on_raw_spectra=settings.form == "paper",
        trace=settings.trace,
        refuses_halving=True,
    )
    written = own_rules(settings.rules, model)
    mixing, *parts = monitor.split(len(job.names) / 2, *[1] * len(job.names))
    mixing.progress(0, "Making training mixtures")
    bench = Bench(model, seed, mixing)
    sets = [bench.training] if measured is None else [bench.training, measured.read_by(model, monitor)]
    bands = evolution.candidate_bands(model.references, settings)
    mixing.check()
    means = [evolution.band_means(each.spectra, bands) for each in sets]
    mixing.progress(1)

    def make_rule(index: int) -> tuple[Rule, float | None]:
        name = job.names[index]
        if name in written:
            return settle(*written[name], model, sets, miss_cost), None
        if model.on_raw_spectra:
            stated = np.concatenate([each.stated[:, index] for each in sets])
            present = np.concatenate([each.present[:, index] for each in sets])
            fitness = evolution.counting_fitness(np.concatenate(means)[stated], present[stated], miss_cost)
        else:
            fitness = evolution.separating_fitness(list(zip(means, sets, strict=True)), index, settings)
        monitor.check()
        rng = np.random.default_rng([seed, index])
        rule, score = evolution.evolve(name, fitness, bands, axis, settings, rng, parts[index])
        return settle(rule, None, model, sets, miss_cost), score

    rules, scores = zip(*map_threads(make_rule, range(len(job.names)), job.plan.jobs, monitor), strict=True)
    searched = [score for score in scores if score is not None]
    usual = max(float(np.quantile(each.misfits, 0.9)) for each in sets)
    return (
        model.replace(rules=rules, usual_misfit=usual),
        bench,
        float(np.mean(searched)) if searched else None,
    )


def _references_from_mixtures(job: Job, measured: Measured | None) -> References:
    usable = None if measured is None else measured.part(measured.amounts.min(axis=1) >= 0)
    if usable is None or len(usable.X) < len(job.names):
        raise InputError(
            "Without pure spectra, rules need at least as many mixtures as components, with amounts that are "
            "fractions or that add up to the same total in every mixture."
        )
    X, exposure = _at_one_exposure(usable.X, usable.exposures)
    return from_mixtures(job.names, job.rows.axis, X, usable.amounts, exposure)
