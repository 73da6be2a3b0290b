"""Scoring the model on classified files that have labels, and finding the verdicts behind such an evaluation."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from ...engine.base.errors import InputError, NothingToScoreError
from ...engine.base.monitor import Monitor
from ...engine.base.stored import fingerprint
from ...engine.base.words import listed
from ...engine.evaluation.batch import Batch
from ...engine.evaluation.run import Run
from ...engine.pipeline.model import Model
from ...engine.pipeline.verdict import Verdict
from ...engine.workflow.classifying import Judged
from ...engine.workflow.evaluating import evaluate


def evaluation_of(model: Model, judged: Judged, prevalence: float | None, monitor: Monitor) -> Run | str:
    """The evaluation, or why there is none."""
    try:
        return evaluate(model, judged.dataset, monitor=monitor, prevalence=prevalence)
    except NothingToScoreError:
        if any(each.truth is not None for each in judged.verdicts):
            return "Not scored: the model was trained on every labelled sample here."
        labels = list(judged.dataset.label_counts())
        if len(labels) > 1 and model.classes:
            return f"Not scored: the labels are {listed(labels, 4)}, but the model knows {listed(model.classes, 4)}."
        return "Not scored: nothing here is both labelled and new to the model."
    except InputError as error:  # the verdicts stand, so this is no failure either
        return f"Not scored: {error}"


def repeats(run: Run, earlier: Run) -> bool:
    """Whether two evaluations are of one model on the same files and labels."""
    return _subject(run) == _subject(earlier)


def scores(run: Run, batch: Batch) -> bool:
    """Whether this evaluation is of verdicts in this list."""
    files = set(run.provenance.file_hashes.values())
    return files <= set(batch.file_hashes.values()) and fingerprint(run.model.card) == fingerprint(batch.card)


def verdicts_named(run: Run, batch: Batch, names: Collection[str]) -> Sequence[Verdict]:
    """In a list, a name may have gained its file's in front. In an evaluation, a piece adds " @ ..." behind."""
    wanted = {*names, *(name.rpartition(" @ ")[0] for name in names)} - {""}
    sources = set(map(Path, run.provenance.sources))

    def is_named(name: str) -> bool:
        return name in wanted or any(name[cut.end() :] in wanted for cut in re.finditer(": |/", name))

    named = [each for each in batch.verdicts if is_named(each.sample)]
    paths = {path: Path(path).absolute() for path in {each.path for each in named}}
    own = {name for name, path in paths.items() if not sources.isdisjoint((path, *path.parents))}
    return [each for each in named if each.path in own] or named


def _subject(run: Run) -> tuple[object, ...]:
    return run.provenance.file_hashes, run.provenance.labelling, fingerprint(run.model.card)
