"""One verdict for each person or specimen, where a model was tested that way."""

from contextlib import suppress

import numpy as np

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..data.dataset import Dataset
from ..data.groups import respelled
from ..data.names import Names
from ..evaluation.scoring import group_means
from ..pipeline.model import Model, Predictions, Target
from ..pipeline.verdict import GroupVerdict
from ..targets.classification import Classes
from ..targets.regression import Quantity
from .grouping import with_found_groups


def group_source(found: Dataset) -> str:
    """What to group new samples by when they are too few to show it, as a value of `--group`; or nothing."""
    files = {each.path for each in found.samples}
    if (
        len({(each.path, each.group or each.name) for each in found.samples})
        == len(files)
        < len(found.samples)
    ):
        return "file"
    used = sorted((each for each in found.findings if each.role == "group"), key=lambda each: each.count)
    source = found.options.group or next((each.source for each in used), "")
    # Folder levels say nothing of files that lie elsewhere.
    return "" if source.startswith("folder:") or source.casefold() == "none" else source


def group_verdicts(
    model: Model, dataset: Dataset, predictions: Predictions, jobs: int, monitor: Monitor
) -> list[GroupVerdict | None]:
    """For each sample, that of its group. There are none unless some group has several samples."""
    verdicts = predictions.verdicts
    if model.card.by_group is None or len(verdicts) < 2 or any(each.other_outcomes for each in verdicts):
        return [None] * len(verdicts)
    samples = with_found_groups(dataset, jobs, monitor).samples
    groups = [each.group for each in samples]
    if model.card.group_source and not (any(groups) or dataset.options.group):
        with suppress(InputError):  # the new samples have no such column
            groups = respelled(Names(samples).choose(model.card.group_source, "group").values)
    known = [at for at, group in enumerate(groups) if group]
    names, group_of = np.unique([groups[at] or "" for at in known], return_inverse=True)
    if len(names) == len(known):
        return [None] * len(verdicts)
    answered = np.array([verdicts[at].verdict is not None for at in known])
    means, judged = group_means(np.where(answered[:, None], predictions.outputs[known], np.nan), group_of)
    answers = {}
    for name, mean, size, count in zip(names.tolist(), means, np.bincount(group_of), judged, strict=True):
        verdict, probability = _answer(model.target, mean[None]) if count else (None, None)
        answers[name] = GroupVerdict(
            group=name, verdict=verdict, probability=probability, samples=int(size), judged=int(count)
        )
    return [answers.get(group) for group in groups]


def _answer(target: Target, outputs: np.ndarray) -> tuple[str, float | None]:
    if isinstance(target, Quantity):
        value, low, high = outputs[0].tolist()
        return target.text(value, (high - low) / 2), None
    assert isinstance(target, Classes)
    winner = int(target.decide(outputs)[0])
    return target.classes[winner], float(target.stated(outputs)[0, winner]) if target.calibrated else None
