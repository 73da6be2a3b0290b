"""The whole `rules` run: sorting the samples, training, and testing on measured mixtures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.settings import Value
from ...base.threads import map_threads, single_blas_thread
from ...base.words import counted
from ...data.columns import group_column
from ...data.dataset import Dataset, LeftOut, Sample
from ...data.folds import assign_folds
from ...data.hashes import setting_hashes
from ...data.rows import extract_rows
from ...kind import Plan
from ...results.run import FINAL_CURVE, Provenance
from ..preparation import rows_for
from ..quality import BLANK, is_blank
from ..readers.formats import read_spectra
from ..references import library_warnings
from .known import Known, sort_samples
from .measured import MOST_MEASURED, Measured, measured_among
from .model import RuleModel
from .run import RulesRun
from .scoring import answers_of, with_scores
from .settings import RuleSettings
from .training import Job, pure_references, train_rules

_FEWEST_TO_LEARN_FROM = 6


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
    would_learn = settings.use_mixtures == "train" or not known.pure
    reading, training, validating = monitor.split(1, 12, 40 if would_learn else 0)
    rows = extract_rows(extractor, [*known.pure, *known.mixed], plan.jobs, reading)
    measured = measured_among(known, rows, plan.request.seed)
    learns = would_learn and measured is not None
    if settings.use_mixtures == "train" and measured is None:
        raise InputError(
            "There are no measured mixtures to train on. Give their table as the setting 'mixtures'."
        )
    with single_blas_thread():
        job = Job(
            plan,
            settings,
            extractor,
            known.names,
            pure_references(known, rows, extractor) if known.pure else None,
        )
        model, bench, search_score = train_rules(
            job, measured if learns else None, training.named(FINAL_CURVE)
        )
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


def _held_out(job: Job, measured: Measured, monitor: Monitor) -> tuple[np.ndarray, np.ndarray]:
    """Each mixture's answers and amounts from a model that was trained without its group."""
    if len(np.unique(measured.groups)) < _FEWEST_TO_LEARN_FROM:
        raise InputError(
            f"Training on measured mixtures needs at least {_FEWEST_TO_LEARN_FROM} different ones."
        )
    rng = np.random.default_rng(job.plan.request.seed)
    folds = assign_folds(np.zeros(len(measured.X)), measured.groups, job.plan.run_settings.outer_folds, rng)
    answers, fitted = np.zeros(measured.amounts.shape, dtype=bool), np.zeros(measured.amounts.shape)
    for fold, part in enumerate(monitor.split(*[1] * (folds.max() + 1))):
        model = train_rules(job, measured.part(folds != fold), part.quiet())[0]
        unseen = measured.part(folds == fold).read_by(model, monitor)
        answers[folds == fold], fitted[folds == fold] = answers_of(model, unseen), unseen.fitted
    return answers, fitted


def _parameters(model: RuleModel) -> dict[str, Value]:
    solvent = model.references.solvent
    return {
        "preparation": model.preparation.describe(),
        "solvent": "none" if solvent is None else model.classes[solvent],
    }


def _notes(job: Job, known: Known, model: RuleModel) -> Sequence[str]:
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
