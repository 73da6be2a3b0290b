"""Scoring a saved model on labelled data from elsewhere."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..base.errors import NothingToScoreError
from ..base.monitor import Monitor
from ..base.threads import single_blas_thread, thread_count
from ..base.words import listed
from ..data.dataset import Dataset, LeftOut, ReadOptions, column_titles
from ..data.groups import number_groups
from ..data.labels import class_of_label
from ..data.quantities import same_unit
from ..data.rows import extract_rows
from ..evaluation.plan import Prepared, Truth
from ..evaluation.run import Request, Run
from ..evaluation.scoring import held_out, scored
from ..io.columns import column_key, split_unit
from ..kind import kind_named
from ..pipeline.caveat import caveat
from ..pipeline.model import Model
from ..pipeline.sketch import TrainingSketch
from ..reporting.sentences import worded
from ..targets.profile import Profile
from ..targets.regression import Quantity
from .grouping import with_found_groups
from .labelling import with_plain_labels
from .loading import read_for, require_samples
from .planning import make_request
from .problems import untested
from .provenance import Origin
from .truth import label_unit, take_prevalence, truth_of, unit_of

_ROWS_AT_ONCE = 1000
_SEEN = "The model was trained on it."


def evaluate(
    model: Model,
    data: Any,
    options: Any = None,
    *,
    classes: dict[str, tuple[str, ...]] | None = None,
    jobs: int | None = None,
    monitor: Monitor | None = None,
    **answers: Any,
) -> Run:
    """Score a model on labelled data, without changing it.

    A sample that it refuses counts as not right. One that it was trained on is recognised and not counted.

    Parameters
    ----------
    model
        From `load_model`, or a run's `model`.
    data
        What `load` returned, or anything that it takes, such as `X, y`.
        What the data lacks is taken to be as in training.
    classes
        For labels that are not the model's own: each of its classes with the labels that stand for it.
    **answers
        As for `load`, such as `label` or `target` to name the column that holds the truth.
        Also `prevalence`, as for `classify`.

    Returns
    -------
    Run
        Its `figures` are those on this data, and `model.card.metrics` those of the model's own validation.

    Examples
    --------
    >>> evaluate(load_model("genes.swarmmodel"), "second-cohort.csv").figures.accuracy
    """
    monitor, threads = monitor or Monitor(), thread_count(jobs)
    reading, grouping, preparing, predicting, scanning = monitor.split(3, 0.5, 3, 1, 1)
    model, options, answers = take_prevalence(model, options, answers)
    data, _, notes = read_for(model, data, options, answers, threads, reading)
    data, kind = require_samples(data), kind_named(model.card.kind)
    origin, request = (
        Origin(data, monitor),
        make_request(Request(method=model.card.method), {"classes": classes}),
    )
    # The samples keep every column, since the model may use one that is taken for an id here.
    found = with_found_groups(data, threads, grouping)
    pairs = zip(found.samples, data.samples, strict=True)
    grouped = replace(found, samples=tuple(replace(a, content=b.content) for a, b in pairs), notes=data.notes)
    dataset, used = _as_model_reads(grouped, model, request), kind.configure(model, data.options)
    prepared, truth, unknown = labelled(used, dataset, preparing)
    if seen := dict.fromkeys(seen_in_training(used, prepared, truth, threads, preparing)):
        if all(prepared.whole_of.get(each.name, each.name) in seen for each in truth.y):
            raise NothingToScoreError(
                "The model was trained on every labelled sample here, so none can test it. "
                f"Its own held-out result is: {model.card.headline}"
            )
        samples = tuple(sample for sample in dataset.samples if sample.name not in seen)
        prepared, truth, unknown = labelled(used, replace(dataset, samples=samples), preparing)

    samples, target, y = list(truth.y), model.target, np.array(list(truth.y.values()))
    rows = extract_rows(used.extractor, samples, threads, Monitor(cancel=monitor.cancel))
    places = np.flatnonzero(np.isin(list(map(id, samples)), list(map(id, rows.samples))))
    groups, copies = number_groups([sample.group for sample in samples], rows.X, places[rows.sample_of])
    predictions = used.replace(summaries=()).predict(samples, prepared.dataset.options, threads, predicting)
    names = [sample.name for sample in samples]
    held = held_out(target, names, y, predictions.outputs, predictions.reasons, groups, np.zeros(len(y), int))
    evaluation = untested(prepared, rows, copies)
    caveats, sketch = [*evaluation.caveats], model.summary(TrainingSketch)
    caveats += [caveat("simulated")] * (model.card.simulated and not dataset.simulated)
    caveats += [caveat("seen_in_training", count=len(seen))] * bool(seen)
    caveats += [caveat("unlabelled", count=len(unknown))] * bool(unknown)
    caveats += [caveat("training_unknown")] * (sketch is None or not len(sketch.points))
    scan, profile = prepared.scan and prepared.scan(held, [used], threads, scanning), model.summary(Profile)
    run = Run(
        model=model,
        evaluation=scored(
            evaluation.replace(design="outside", scan=scan, caveats=tuple(caveats)), target, held
        ),
        class_counts=target.counts(y),
        features=model.features(),
        selected=() if profile is None else tuple(profile.columns.tolist()),
        notes=tuple(dict.fromkeys((*notes, *dataset.notes, *prepared.notes))),
        excluded=(*prepared.excluded, *(LeftOut(name=name, reason=_SEEN) for name in seen), *unknown),
        provenance=origin.provenance(request, {}, {}),
    )
    monitor.progress(1.0, "Done")
    return worded(run)


def _as_model_reads(dataset: Dataset, model: Model, request: Request) -> Dataset:
    """With its labels under the model's names, and the settings that the model uses on every new file."""
    class_of = class_of_label(request.classes, list(dataset.label_counts())) if request.classes else {}
    samples = (replace(s, label=class_of[s.label]) if s.label in class_of else s for s in dataset.samples)
    settings = (model.card.read_options or ReadOptions()).settings | dataset.options.settings
    return replace(dataset, samples=tuple(samples), options=dataset.options.replace(settings=settings))


def labelled(model: Model, dataset: Dataset, monitor: Monitor) -> tuple[Prepared, Truth, list[LeftOut]]:
    """The samples whose truth the model can be held against, and those whose label says nothing to it."""
    if isinstance(model.target, Quantity):
        dataset = with_plain_labels(dataset)
    prepared = kind_named(dataset.kind).prepare_test(model, dataset, monitor)
    truth, unknown = (prepared.truth, []) if prepared.truth else truth_of(model.target, prepared.dataset)
    if not truth.y:
        labels = list(prepared.dataset.label_counts())
        found = f"The labels here are {listed(labels, 6)}" if labels else "No sample here has a label"
        if not model.classes:
            raise NothingToScoreError(
                _other_unit(model, prepared.dataset)
                or f"{found}, but the model predicts a number. Name its column with --target."
            )
        raise NothingToScoreError(
            f"{found}, but the model's classes are {listed(model.classes, 6)}. Name the column of classes with "
            "--label, or say which labels stand for which class with --class."
        )
    return prepared, truth, unknown


def _other_unit(model: Model, dataset: Dataset) -> str | None:
    """Why reference values that are there cannot be used, if their unit is the cause."""
    if not (isinstance(target := model.target, Quantity) and (unit := unit_of(target))):
        return None
    column, stem = dataset.label_column, column_key(split_unit(target.column)[0])
    units = [label_unit(label, column) for label in dataset.label_counts()]
    if not any(units):
        namesakes = (
            each for each in column_titles(dataset.samples) if column_key(split_unit(each)[0]) == stem
        )
        column = next(namesakes, "")
        units = [label_unit(sample.columns.get(column, ""), column) for sample in dataset.samples]
    if not (others := [each for each in dict.fromkeys(units) if each and not same_unit(each, unit)]):
        return None
    return (
        f"The values of {column or 'the label'} are in {listed(others)}, but the model predicts {unit}. "
        f"Give them in {unit}. If they are so already, write their unit as in training."
    )


def seen_in_training(
    model: Model, prepared: Prepared, truth: Truth, jobs: int, monitor: Monitor
) -> list[str]:
    """The names of the loaded samples of which the model was trained on any part."""
    sketch = model.summary(TrainingSketch)
    if (
        sketch is None
        or not (rows := extract_rows(model.extractor, [*truth.y, *prepared.landmarks], jobs, monitor)).samples
    ):
        return []
    points = []
    with single_blas_thread():
        for at in range(0, len(rows.X), _ROWS_AT_ONCE):
            monitor.check()
            points.append(sketch.project(model.transform(rows.X[at : at + _ROWS_AT_ONCE])))
    seen = sketch.recognises(np.concatenate(points), rows.sample_of)
    names = (sample.name for sample, own in zip(rows.samples, seen, strict=True) if own)
    return list(dict.fromkeys(prepared.whole_of.get(name, name) for name in names))
