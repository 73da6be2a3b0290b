"""Training `kohonen`: the matrices' common size, and the run without labels."""

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.settings import build_settings
from ...base.threads import map_threads, single_blas_thread
from ...base.words import counted
from ...data.dataset import Dataset, Sample
from ...data.rows import Rows, Transform, extract_rows
from ...estimators.predictors.base import Classifier
from ...kind import Plan, Prepared
from ...results.class_model import Profile
from ...results.familiarity import Familiarity
from ...results.figures import Finding
from ...evaluation.run import FINAL_CURVE, Run
from .maps import KohonenMaps, train_maps
from .matrix import FEWEST_SECONDS, PEAK_MARGIN
from .model import AlphaExtractor, GradientRule, UnlabelledAlphaModel
from .settings import AlphaSettings

TYPES = ("disorganised", "organised")
MIN_GRADIENT = 20  # of the organised type: the alpha index at the back less that at the front, in points

# A recording with less than this share of the usual clean time is left out, rather than shortening all the others.
_USUAL_SHARE = 0.6
_FEWEST_UNLABELLED = 4
_NO_LABELS = "The types come from each recording's back-to-front alpha gradient, and were never checked against labels."


def prepare_alpha(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    settings = build_settings(AlphaSettings, plan.method_settings.model_dump())
    probe = AlphaExtractor(settings=settings, columns=FEWEST_SECONDS, peak_margin=PEAK_MARGIN)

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


def study_alpha(dataset: Dataset, plan: Plan, monitor: Monitor) -> Run | None:
    """Sort recordings that have no labels. With labels it gives None, and the usual validation follows."""
    if dataset.label_counts():
        return None
    preparing, training = monitor.split(9, 1)
    prepared = prepare_alpha(dataset, plan, preparing)
    extractor = prepared.extractor
    assert isinstance(extractor, AlphaExtractor)
    back, front = extractor.back_and_front()
    if (back & front).any():
        raise InputError(
            "Without labels the type comes from the back-to-front gradient, so the setting 'electrodes' needs "
            "one nearer the back of the head and one nearer the front, such as O1 and F3."
        )
    rows = extract_rows(extractor, dataset.samples, plan.jobs, Monitor(cancel=monitor.cancel))
    if len(rows.X) < _FEWEST_UNLABELLED:
        raise InputError(
            f"The maps need at least {_FEWEST_UNLABELLED} usable recordings, but there are {len(rows.X)}. "
            "The alpha report gives the figures of one recording without a model."
        )
    with single_blas_thread():
        rng = np.random.default_rng(plan.request.seed)
        maps = train_maps(rows.X, plan.method_settings, len(TYPES), rng, training.named(FINAL_CURVE))
        rule = GradientRule(**dict(maps), back=back, front=front, min_gradient=MIN_GRADIENT)
        types = rule.scores(rows.X).argmax(axis=1)
        maps = rule.named_by_labels(rows.X, types, len(TYPES))
        model = _unlabelled_model(extractor, maps, rows.X)
    counts = maps.hits.sum(axis=0).tolist()
    return Run(
        model=model,
        headline=f"Sorted {counted(len(types), 'recording')} without labels: {counts[1]} {TYPES[1]} and "
        f"{counts[0]} {TYPES[0]}. With no labels there is no accuracy.",
        validation=f"Not validated. A recording is called organised when its alpha index is {MIN_GRADIENT} "
        "points or more higher at the back than at the front.",
        noun="recording",
        class_counts=tuple(counts),
        features=extractor.features(),
        selected=tuple(range(rows.X.shape[1])),
        parameters=maps.describe(),
        findings=(_types_finding(rule, rows, types),),
        notes=prepared.notes,
        warnings=(_NO_LABELS,),
        excluded=tuple(rows.left_out),
    )


def _unlabelled_model(extractor: AlphaExtractor, maps: KohonenMaps, X: np.ndarray) -> UnlabelledAlphaModel:
    nothing = np.empty((len(TYPES), 0))
    return UnlabelledAlphaModel(
        classes=TYPES,
        extractor=extractor,
        recipe=Transform(),
        classifier=Classifier(fill=np.zeros(X.shape[1]), predictor=maps, sharpness=1.0),
        familiarity=Familiarity.fit(X, np.zeros(len(X), np.intp), np.arange(len(X))),
        profile=Profile(columns=np.empty(0, np.intp), means=nothing, spreads=nothing),
        costs=np.ones(len(TYPES)),
    )


def _types_finding(rule: GradientRule, rows: Rows, types: np.ndarray) -> Finding:
    back, front = (index.tolist() for index in rule.indices(rows.X))
    return Finding(
        key="alpha_types",
        title="Alpha type of each recording",
        text=_NO_LABELS,
        columns=("Recording", "Type", "Alpha index at the back (%)", "At the front (%)"),
        rows=tuple(
            zip((s.name for s in rows.samples), (TYPES[code] for code in types), back, front, strict=True)
        ),
        values={name: int((types == code).sum()) for code, name in enumerate(TYPES)},
    )
