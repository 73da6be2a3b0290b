"""The pipeline of `kohonen`: the matrices' common size, its rivals, and sorting recordings that have no labels."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.settings import build_settings
from ...base.threads import map_threads
from ...data.dataset import Dataset, Sample
from ...data.rows import extract_rows
from ...estimators.methods import AUTO
from ...estimators.predictors.base import Classifier
from ...evaluation.plan import Baseline, Plan, Prepared, Truth
from ...pipeline.caveat import caveat
from ...pipeline.data import TrainingData
from ...pipeline.pipeline import Fitted, SklearnEstimator
from ...targets.classification import Classes
from ..training import prepare_recordings
from .maps import train_maps
from .matrix import MIN_SECONDS, PEAK_MARGIN
from .model import AlphaExtractor, GradientRule, alpha_indices
from .settings import AlphaSettings
from .threshold import fit_threshold
from .types import MIN_GRADIENT, TYPES, AlphaTypes

# A recording with less than this share of the usual clean time is left out, rather than shortening all the others.
_USUAL_SHARE = 0.6
_MIN_UNLABELLED = 4


def prepare_alpha(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    labelled, asked = bool(dataset.label_counts()), plan.request.settings
    compared = labelled and plan.method_settings.compare
    if not compared and (idle := [key for key in type(plan.kind_settings).model_fields if key in asked]):
        raise InputError(
            f"With kohonen, {idle[0]} is only for the comparison with the automatic method on labels."
        )
    if not labelled and (plan.request.positive or plan.run_settings.miss_cost != 1 or asked.get("compare")):
        raise InputError(
            "Without labels there is no class to detect, no cost and nothing to compare. Leave those out."
        )
    prepared = _common_matrix(dataset, plan, monitor)
    if not labelled:
        return _unlabelled(prepared, plan, Monitor(cancel=monitor.cancel))
    baselines, notes = {"threshold": Baseline(fit_threshold)}, prepared.notes
    if compared:
        try:
            usual = prepare_recordings(dataset, plan.kind_settings).extractor
            baselines[AUTO.name] = Baseline(
                SklearnEstimator(partial(AUTO.estimator, Classes.name, None)), usual
            )
        except InputError as error:
            notes += (f"The automatic method could not be compared: {error}",)
    return replace(prepared, baselines=baselines, notes=notes)


def _common_matrix(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    settings = build_settings(AlphaSettings, plan.method_settings.model_dump())
    probe = AlphaExtractor(settings=settings, columns=MIN_SECONDS, peak_margin=PEAK_MARGIN)

    def clean_seconds(sample: Sample) -> int | str:
        try:
            return len(probe.matrix(sample).times)
        except InputError as error:
            return str(error)

    found = map_threads(clean_seconds, dataset.samples, plan.jobs, monitor, "Finding alpha")
    lengths = np.array([length for length in found if isinstance(length, int)])
    if not len(lengths):
        raise InputError(
            f"No recording gives an alpha matrix. {dataset.samples[0].name}: {found[0]} "
            "The setting 'electrodes' chooses other rows."
        )
    columns = int(lengths[lengths >= _USUAL_SHARE * np.median(lengths)].min())
    note = f"The alpha matrix is {len(probe.electrodes)} electrodes by {columns} clean seconds"
    if columns < settings.seconds:
        note += f", since not every recording has {settings.seconds}"
    # A report made with the model's settings then shows the very seconds that it judges.
    extractor = probe.replace(settings=settings.replace(seconds=columns), columns=columns)
    return Prepared(dataset, extractor, notes=(f"{note}.",))


def _unlabelled(prepared: Prepared, plan: Plan, monitor: Monitor) -> Prepared:
    """The gradient gives each recording its type. The maps only show which recordings are alike."""
    extractor = prepared.extractor
    assert isinstance(extractor, AlphaExtractor)
    back, front = extractor.back_and_front()
    if (back & front).any():
        raise InputError(
            "Without labels the type comes from the back-to-front gradient, so the setting 'electrodes' needs "
            "one nearer the back of the head and one nearer the front, such as O1 and F3."
        )
    rows = extract_rows(extractor, prepared.dataset.samples, plan.jobs, monitor)
    if len(rows.X) < _MIN_UNLABELLED:
        raise InputError(
            f"The maps need at least {_MIN_UNLABELLED} usable recordings, but there are {len(rows.X)}. "
            "The alpha report gives the figures of one recording without a model."
        )
    behind, ahead = alpha_indices(rows.X, back), alpha_indices(rows.X, front)
    types = (behind - ahead >= MIN_GRADIENT).astype(np.intp)

    def fit(x: np.ndarray, data: TrainingData, seed: int, jobs: int, monitor: Monitor) -> Fitted:
        maps = train_maps(x, plan.method_settings, len(TYPES), np.random.default_rng(seed), monitor)
        rule = GradientRule(**dict(maps), back=back, front=front, min_gradient=MIN_GRADIENT)
        predictor = rule.named_by_labels(x, data.y, len(TYPES))
        classifier = Classifier(fill=np.zeros(x.shape[1]), predictor=predictor, temperature=1.0)
        return Fitted(classifier, np.arange(x.shape[1]), parameters=predictor.describe())

    y = dict(zip(rows.samples, types.tolist(), strict=True))
    found = AlphaTypes(names=tuple(sample.name for sample in y), types=types, back=behind, front=ahead)
    return replace(
        prepared,
        truth=Truth(Classes(classes=TYPES, costs=np.ones(len(TYPES)), calibrated=False), y, given=y),
        estimator=fit,
        caveats=(caveat("no_labels"),),
        excluded=tuple(rows.left_out),
        details=lambda *_: found,
    )
