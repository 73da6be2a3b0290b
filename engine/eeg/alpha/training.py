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
from ...results.run import FINAL_CURVE, Run
from .maps import KohonenMaps, train_maps
from .matrix import FEWEST_SECONDS
from .model import AlphaExtractor, UnlabelledAlphaModel
from .settings import AlphaSettings

TYPES = ("disorganised", "organised")
ORGANISED_GRADIENT = 0.2  # the alpha index at the back less that at the front

# A recording with less than this share of the usual clean time is left out, rather than shortening all the others.
_USUAL_SHARE = 0.6
_FEWEST_UNLABELLED = 4
_NO_LABELS = (
    "The types come from each unit's back-to-front alpha gradient, and were never checked against labels."
)


def prepare_alpha(dataset: Dataset, plan: Plan, monitor: Monitor) -> Prepared:
    settings = build_settings(AlphaSettings, plan.method_settings.model_dump())
    probe = AlphaExtractor(settings=settings, columns=FEWEST_SECONDS)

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
    return Prepared(dataset, probe.replace(columns=columns), notes=(f"{note}.",))


def study_alpha(dataset: Dataset, plan: Plan, monitor: Monitor) -> Run | None:
    """Sort recordings that have no labels. With labels it gives None, and the usual validation follows."""
    if dataset.label_counts():
        return None
    preparing, training = monitor.split(9, 1)
    prepared = prepare_alpha(dataset, plan, preparing)
    extractor = prepared.extractor
    assert isinstance(extractor, AlphaExtractor)
    rows = extract_rows(extractor, dataset.samples, plan.jobs, Monitor(cancel=monitor.cancel))
    if len(rows.X) < _FEWEST_UNLABELLED:
        raise InputError(
            f"The maps need at least {_FEWEST_UNLABELLED} usable recordings, but there are {len(rows.X)}. "
            "The alpha report gives the figures of one recording without a model."
        )
    with single_blas_thread():
        rng = np.random.default_rng(plan.request.seed)
        maps = train_maps(rows.X, plan.method_settings, len(TYPES), rng, training.named(FINAL_CURVE))
        maps = _named_by_gradient(maps, extractor, rows.X)
        types = maps.scores(rows.X).argmax(axis=1)
        maps = maps.replace(hits=maps.count_hits(rows.X, types, len(TYPES)))
        model = _unlabelled_model(extractor, maps, rows.X)
    counts = maps.hits.sum(axis=0).tolist()
    return Run(
        model=model,
        headline=f"Sorted {counted(len(types), 'recording')} without labels: {counts[1]} {TYPES[1]} and "
        f"{counts[0]} {TYPES[0]}. With no labels there is no accuracy.",
        validation=f"Not validated. A unit is called organised when its alpha index is {ORGANISED_GRADIENT * 100:.0f} "
        "points or more higher at the back than at the front.",
        noun="recording",
        class_counts=tuple(counts),
        features=extractor.features(),
        selected=tuple(range(rows.X.shape[1])),
        parameters=maps.describe(),
        findings=(_types_finding(extractor, rows, types),),
        notes=prepared.notes,
        warnings=(_NO_LABELS,),
        excluded=tuple(rows.left_out),
    )


def _named_by_gradient(maps: KohonenMaps, extractor: AlphaExtractor, X: np.ndarray) -> KohonenMaps:
    """A unit's own pattern is blurred by its neighbours, so the recordings that it won count where it has any."""
    winners = maps.distances(X).argmin(axis=1)
    own, gradients = (np.subtract(*extractor.back_and_front(rows)) for rows in (maps.second, X))
    for unit in np.unique(winners):
        own[unit] = np.median(gradients[winners == unit])
    return maps.replace(unit_classes=(own >= ORGANISED_GRADIENT).astype(np.intp))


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


def _types_finding(extractor: AlphaExtractor, rows: Rows, types: np.ndarray) -> Finding:
    back, front = (np.rint(100 * index).astype(int).tolist() for index in extractor.back_and_front(rows.X))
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
