"""The whole `rules` run: references, training mixtures, evolution and testing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.threads import map_threads, single_blas_thread
from ...base.words import counted
from ...data.columns import group_column
from ...data.dataset import Dataset, LeftOut, Sample
from ...data.folds import assign_folds
from ...data.hashes import setting_hashes
from ...data.rows import Rows, extract_rows
from ...kind import Plan
from ...results.run import FINAL_CURVE, Provenance
from ..preparation import Preparation, SpectrumRows, rows_for
from ..quality import BLANK, is_blank
from ..readers.formats import read_spectra
from ..references import References, from_mixtures, from_pure, library_warnings, with_solvent, without_rays
from . import evolution
from .formula import Rule
from .known import Known, sort_samples
from .measured import MOST_MEASURED, Measured, measured_among
from .model import RuleModel
from .run import RulesRun
from .scoring import Bench, answers_of, own_rules, settle, with_scores
from .settings import RuleSettings

_FEWEST_TO_LEARN_FROM = 6


@dataclass(frozen=True, eq=False)
class _Job:
    plan: Plan
    settings: RuleSettings
    rows: SpectrumRows
    names: tuple[str, ...]
    references: References | None  # None: they must be worked out from the mixtures


def study_rules(dataset: Dataset, plan: Plan, settings: RuleSettings, monitor: Monitor) -> RulesRun:
    level = map_threads(_is_blank, dataset.samples, 1, monitor)
    blanks = {sample: BLANK for sample, blank in zip(dataset.samples, level, strict=True) if blank}
    known = sort_samples(
        [sample for sample in dataset.samples if sample not in blanks],
        _extra_mixtures(dataset, settings),
        plan.request.classes,
        settings.composition,
    )
    extractor, notes = rows_for([*known.pure, *known.mixed], plan.kind_settings)
    reading, training, validating = monitor.split(
        1, 12, 40 * (settings.use_mixtures == "train" or not known.pure)
    )
    rows = extract_rows(extractor, [*known.pure, *known.mixed], plan.jobs, reading)
    measured = measured_among(known, rows, plan.request.seed)
    learns = measured is not None and (settings.use_mixtures == "train" or not known.pure)
    if settings.use_mixtures == "train" and measured is None:
        raise InputError(
            "There are no measured mixtures to train on. Give their table as the setting 'mixtures'."
        )
    with single_blas_thread():
        job = _Job(
            plan,
            settings,
            extractor,
            known.names,
            _references(known, rows, extractor) if known.pure else None,
        )
        model, bench, search_score = _train(job, measured if learns else None, training.named(FINAL_CURVE))
        run = RulesRun(
            model=model,
            headline="",
            validation="",
            noun="pure spectrum",
            class_counts=job.references.repeats if job.references else (0,) * len(job.names),
            features=extractor.features(),
            parameters=_parameters(model),
            search_score=search_score,
            notes=(*notes, *known.notes, *_notes(job, known, model)),
            warnings=library_warnings(model.references),
            excluded=(
                *(LeftOut(name=sample.name, reason=why) for sample, why in (*blanks.items(), *rows.refused)),
                *(
                    LeftOut(name=sample.name, reason="It has neither a component's name nor a composition.")
                    for sample in known.unused
                ),
            ),
            provenance=Provenance(
                file_hashes=setting_hashes([Path(settings.mixtures)] if settings.mixtures else [])
            ),
            settings=settings,
            seed=plan.request.seed,
            miss_cost=plan.run_settings.miss_cost,
            learned_from_measured=learns,
        )
        if measured is not None:
            read = measured.read_by(model, monitor)
            answers, fitted = (
                _held_out(job, measured, validating) if learns else (answers_of(model, read), read.fitted)
            )
            run = run.replace(
                measured=read.replace(fitted=fitted),
                measured_groups=measured.groups,
                measured_answers=answers,
            )
        return with_scores(run, bench.testing)


def _is_blank(sample: Sample) -> bool:
    """Only level noise is one: a solvent may have nothing but broad bands."""
    values = sample.content.values
    return is_blank(values[np.isfinite(values)], degree=0)


def _extra_mixtures(dataset: Dataset, settings: RuleSettings) -> list[Sample]:
    if not settings.mixtures:
        return []
    try:
        samples = read_spectra(Path(settings.mixtures), dataset.options)
    except InputError as error:
        raise InputError(f"The mixtures in {Path(settings.mixtures).name} cannot be read. {error}") from None
    titles = list(samples[0].columns)
    column = dataset.options.group if dataset.options.group in titles else group_column(titles, None, None)
    return [replace(sample, group=sample.columns.get(column or "") or sample.origin) for sample in samples]


def _at_one_exposure(X: np.ndarray, exposures: np.ndarray) -> tuple[np.ndarray, float | None]:
    if not exposures.all():
        return X, None
    usual = float(np.median(exposures))
    return X * (usual / exposures)[:, None], usual


def _references(known: Known, rows: Rows, extractor: SpectrumRows) -> References:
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


def _train(job: _Job, measured: Measured | None, monitor: Monitor) -> tuple[RuleModel, Bench, float | None]:
    settings, axis, seed = job.settings, job.rows.axis, job.plan.request.seed
    miss_cost = job.plan.run_settings.miss_cost
    references = job.references or _references_from(job, measured)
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
            stated = np.concatenate([each.amounts[:, index] != -1 for each in sets])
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


def _references_from(job: _Job, measured: Measured | None) -> References:
    usable = None if measured is None else measured.part(measured.amounts.min(axis=1) >= 0)
    if usable is None or len(usable.X) < len(job.names):
        raise InputError(
            "Without pure spectra, rules need at least as many mixtures as components, with amounts that are "
            "fractions or that add up to the same total in every mixture."
        )
    X, exposure = _at_one_exposure(usable.X, usable.exposures)
    return from_mixtures(job.names, job.rows.axis, X, usable.amounts, exposure)


def _held_out(job: _Job, measured: Measured, monitor: Monitor) -> tuple[np.ndarray, np.ndarray]:
    """Each mixture's answers and amounts from a model that was trained without its group."""
    if len(np.unique(measured.groups)) < _FEWEST_TO_LEARN_FROM:
        raise InputError(
            f"Training on measured mixtures needs at least {_FEWEST_TO_LEARN_FROM} different ones."
        )
    rng = np.random.default_rng(job.plan.request.seed)
    folds = assign_folds(np.zeros(len(measured.X)), measured.groups, job.plan.run_settings.outer_folds, rng)
    answers, fitted = np.zeros(measured.amounts.shape, dtype=bool), np.zeros(measured.amounts.shape)
    for fold, part in enumerate(monitor.split(*[1] * (folds.max() + 1))):
        model = _train(job, measured.part(folds != fold), part.quiet())[0]
        unseen = measured.part(folds == fold).read_by(model, monitor)
        answers[folds == fold], fitted[folds == fold] = answers_of(model, unseen), unseen.fitted
    return answers, fitted


def _parameters(model: RuleModel) -> dict[str, str | int | float | bool | None]:
    solvent = model.references.solvent
    return {
        "preparation": model.preparation.describe(),
        "solvent": "none" if solvent is None else model.classes[solvent],
    }


def _notes(job: _Job, known: Known, model: RuleModel) -> Sequence[str]:
    notes = []
    if (solvent := model.references.solvent) is not None:
        notes.append(
            f"{model.classes[solvent]} is taken as the solvent: its signal corrects new spectra for their exposure."
        )
    if model.references.exposure and len({sample.content.exposure for sample in known.pure}) > 1:
        notes.append(
            f"The pure spectra have different exposures, so all were scaled to {model.references.exposure:g} s."
        )
    if job.references is None:
        notes.append(
            f"There are no pure spectra, so they were worked out from {counted(len(known.mixed), 'mixture')}."
        )
    if len(known.mixed) > MOST_MEASURED:
        notes.append(f"A random {MOST_MEASURED:,} of the {len(known.mixed):,} measured mixtures were used.")
    if job.rows.settings.normalise not in (None, "none"):
        notes.append(
            "Rules do not normalise, since amounts depend on strength; the scan corrects the gain itself."
        )
    return notes
