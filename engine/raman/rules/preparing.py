"""The pipeline for mixtures: sorting the samples into references, and mixtures to learn from or to test on."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError, NothingToScoreError
from ...base.monitor import Monitor
from ...base.threads import map_threads, single_blas_thread
from ...base.words import listed
from ...data.dataset import Dataset, LeftOut, Sample, column_titles
from ...data.hashes import setting_hashes
from ...data.rows import Rows, extract_rows
from ...evaluation.plan import Plan, Prepared, Truth
from ...io.columns import fold_text, group_column
from ...pipeline.caveat import caveat
from ...pipeline.data import TrainingData
from ...pipeline.model import Model
from ...targets.mixture import Mixture
from ..preparation import rows_for
from ..quality import BLANK, is_blank
from ..readers.formats import read_spectra
from .details import RuleDetails
from .known import Known, known_amounts, sort_samples
from .measured import Measured
from .predictor import RulePredictor
from .scoring import synthetic_scores
from .settings import MixtureSettings, RuleSettings

_MAX_MEASURED = 2000
_MIN_TO_LEARN_FROM = 6
_UNKNOWN = "It has neither a component's name nor a composition."


def prepare_mixtures(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    from .training import MixtureEstimator  # which loads numba

    settings, seed, cost = plan.method_settings, plan.request.seed, plan.run_settings.miss_cost
    _refuse_idle_settings(plan)
    level = map_threads(_is_blank, dataset.samples, 1, monitor)
    blanks = {sample: BLANK for sample, blank in zip(dataset.samples, level, strict=True) if blank}
    usable = [sample for sample in dataset.samples if sample not in blanks]
    known = sort_samples(
        usable, _extra_mixtures(dataset, settings), plan.request.classes, settings.composition
    )
    extractor, notes = rows_for([*known.pure, *known.mixed], plan.kind_settings)
    rows = extract_rows(extractor, [*known.pure, *known.mixed], plan.jobs, monitor)
    pure = _pure_amounts(known, rows)
    measured = [sample for sample in rows.samples if sample in known.mixed]
    if len(measured) > _MAX_MEASURED:
        notes += (f"A random {_MAX_MEASURED:,} of the {len(measured):,} measured mixtures were used.",)
        places = np.sort(np.random.default_rng(seed).choice(len(measured), _MAX_MEASURED, replace=False))
        measured = [measured[place] for place in places]
    mixed, grouping = _grouped(measured, known)
    learns = settings.use_mixtures == "train" or not pure
    if learns and len({sample.group or sample for sample in mixed}) < _MIN_TO_LEARN_FROM:
        raise InputError(
            f"Training on measured mixtures needs at least {_MIN_TO_LEARN_FROM} different ones. Give their table as "
            "the setting 'mixtures'."
        )

    def details(model: Model, data: TrainingData, monitor: Monitor) -> RuleDetails | None:
        predictor, tested = model.predictor, data[np.array([sample in mixed for sample in data.samples])]
        assert isinstance(predictor, RulePredictor)
        if not predictor.rules:
            return None
        with single_blas_thread():
            read = Measured.of(tested).read_by(predictor, monitor) if mixed else None
            return RuleDetails(
                **synthetic_scores(predictor, seed, monitor), seed=seed, miss_cost=cost, measured=read
            )

    left_out = (*blanks.items(), *rows.refused, *((sample, _UNKNOWN) for sample in known.unused))
    return Prepared(
        dataset=replace(
            dataset, samples=(*pure, *mixed), grouping=grouping or dataset.grouping or "their ids"
        ),
        extractor=extractor,
        noun="measured mixture",
        notes=(*notes, *known.notes),
        caveats=() if mixed else (caveat("no_measured_mixtures"),),
        excluded=tuple(LeftOut(name=sample.name, reason=reason) for sample, reason in left_out),
        file_hashes=setting_hashes([Path(settings.mixtures)] if settings.mixtures else []),
        checks=(),  # the fit itself says when a spectrum is no mixture of the references
        truth=Truth(
            Mixture(classes=known.names), pure | mixed, given=pure, set_aside=() if learns else mixed
        ),
        estimator=MixtureEstimator(settings, extractor, known.names, pure, seed, cost),
        details=details,
    )


def prepare_mixture_test(model: Model, dataset: Dataset) -> Prepared:
    """A spectrum that is labelled with one component counts as a mixture of that alone."""
    names = {fold_text(name): name for name in model.classes}
    titles, samples = column_titles(dataset.samples), dataset.samples
    name_of = {sample: names[key] for sample in samples if (key := fold_text(sample.label or "")) in names}
    known = known_amounts(samples, (), model.classes, name_of, titles)
    alone = np.where(np.eye(len(names)), np.nan, 0)
    known = replace(known, mixed=known.mixed | {sample: alone[index] for sample, index in known.pure.items()})
    if not known.mixed:
        raise NothingToScoreError(
            f"No spectrum here has a known composition. Give each a column for each of {listed(model.classes, 6)}, "
            "or a label that joins its components with +."
        )
    mixed, grouping = _grouped([sample for sample in samples if sample in known.mixed], known)
    return Prepared(
        dataset=replace(dataset, samples=tuple(mixed), grouping=grouping or dataset.grouping),
        extractor=model.extractor,
        noun="measured mixture",
        notes=known.notes,
        excluded=tuple(LeftOut(name=sample.name, reason=_UNKNOWN) for sample in known.unused),
        truth=Truth(model.target, mixed),
    )


def _refuse_idle_settings(plan: Plan) -> None:
    if plan.kind_settings.normalise not in (None, "none"):
        raise InputError(
            "Mixtures are not normalised, since amounts depend on strength. Leave normalise unset."
        )
    if plan.request.positive:
        raise InputError("Every component of a mixture is detected, so there is no positive class to name.")
    if plan.run_settings.miss_cost != 1 and not isinstance(plan.method_settings, RuleSettings):
        raise InputError(
            "Only mixture rules can weigh a miss. Leave miss_cost at 1, or choose the method 'rules'."
        )


def _pure_amounts(known: Known, rows: Rows) -> dict[Sample, np.ndarray]:
    """They are never tested, so each is a group of its own, which lets the learning curve take fewer."""
    usable = {sample: known.pure[sample] for sample in rows.samples if sample in known.pure}
    for index, name in enumerate(known.names if known.pure else ()):
        if index not in usable.values():
            why = next((reason for sample, reason in rows.refused if known.pure.get(sample) == index), "")
            raise InputError(f"{name} has no usable pure spectrum. {why}".strip())
    return {replace(sample, group=None): np.eye(len(known.names))[index] for sample, index in usable.items()}


def _grouped(samples: list[Sample], known: Known) -> tuple[dict[Sample, np.ndarray], str]:
    """With no ids, equal amounts are taken for repeats of one mixture."""
    mixed = {}
    for sample in samples:
        amounts = known.mixed[sample]
        group = sample.group or (str(amounts.tolist()) if np.isfinite(amounts).all() else None)
        mixed[replace(sample, group=group)] = amounts
    return mixed, "" if any(sample.group for sample in samples) else "their composition"


def _is_blank(sample: Sample) -> bool:
    """Only level noise is one: a solvent may have nothing but broad bands."""
    values = sample.content.values
    return is_blank(values[np.isfinite(values)], degree=0)


def _extra_mixtures(dataset: Dataset, settings: MixtureSettings) -> list[Sample]:
    if not settings.mixtures:
        return []
    try:
        samples = read_spectra(Path(settings.mixtures), dataset.options)
    except InputError as error:
        raise InputError(f"The mixtures in {Path(settings.mixtures).name} cannot be read. {error}") from None
    titles = list(samples[0].columns)
    column = dataset.options.group if dataset.options.group in titles else group_column(titles, None, None)
    return [replace(sample, group=sample.columns.get(column or "") or sample.origin) for sample in samples]
