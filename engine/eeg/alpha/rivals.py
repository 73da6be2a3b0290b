"""What `kohonen` must beat to be worth having: one threshold on the alpha index, and the automatic method."""

from itertools import pairwise

import numpy as np

from ...base.errors import InputError
from ...base.monitor import Monitor
from ...base.settings import Value
from ...data.dataset import Sample
from ...data.rows import Extractor, extract_rows
from ...evaluation.metrics import measure
from ...evaluation.nested import Problem, fold_trials, gather, run_trials
from ...evaluation.recipes import Kitchen
from ...kind import Plan, Prepared
from ...results.figures import Figures, Finding, HeldOut
from ...results.run import Run
from ..training import prepare_recordings
from .model import AlphaExtractor


def finish_alpha(run: Run, prepared: Prepared, plan: Plan, monitor: Monitor) -> Run:
    """Add both rivals' held-out figures, from the same recordings and folds."""
    held, extractor = run.held_out, prepared.extractor
    if held is None or run.figures is None:
        return run
    assert isinstance(extractor, AlphaExtractor)
    by_name = {sample.name: sample for sample in prepared.dataset.samples}
    samples = [by_name[name] for name in held.samples]
    back, _ = extractor.back_and_front()
    index = np.array([extractor.extract(sample)[0, back].mean() for sample in samples])
    rivals = {"threshold": ("A threshold on the posterior alpha index", threshold_answers(index, held))}
    notes = run.notes
    if plan.method_settings.compare:
        try:
            usual = prepare_recordings(prepared.dataset, plan.kind_settings).extractor
            answers = _auto_answers(usual, samples, run, plan, monitor)
            rivals["auto"] = ("The automatic method, on its own features", answers)
        except InputError as error:
            notes = (*notes, f"The automatic method could not be compared: {error}")
    results = {"kohonen": ("Kohonen maps", run.figures)} | {
        key: (title, measure(held.truth, answers, held.groups, len(run.classes)))
        for key, (title, answers) in rivals.items()
    }
    return run.replace(findings=(_finding(results), *run.findings), notes=notes)


def threshold_answers(index: np.ndarray, held: HeldOut) -> np.ndarray:
    """Each fold's answers from the cuts with the best balanced accuracy on the other folds.

    The classes are put in order of their mean index, with one cut between each two neighbours.
    """
    answers = np.empty(len(index), np.intp)
    for fold in np.unique(held.folds):
        test = held.folds == fold
        values, truth = index[~test], held.truth[~test]
        order = sorted(np.unique(truth), key=lambda code: values[truth == code].mean())
        cuts = [_best_cut(values[truth == a], values[truth == b]) for a, b in pairwise(order)]
        answers[test] = np.array(order)[np.searchsorted(np.sort(cuts), index[test])]
    return answers


def _best_cut(lower: np.ndarray, higher: np.ndarray) -> float:
    values = np.unique(np.concatenate([lower, higher]))
    cuts = (values[1:] + values[:-1]) / 2 if len(values) > 1 else values
    right = (lower[:, None] <= cuts).mean(axis=0) + (higher[:, None] > cuts).mean(axis=0)
    best = cuts[right >= right.max() - 1e-12]
    return float(best[len(best) // 2])


def _auto_answers(
    extractor: Extractor, samples: list[Sample], run: Run, plan: Plan, monitor: Monitor
) -> np.ndarray:
    from ...estimators.auto.classifier import AutoClassifier

    held = run.held_out
    assert held is not None
    extracting, fitting = monitor.split(1, 3)
    rows = extract_rows(extractor, samples, plan.jobs, extracting)
    if rows.refused:
        sample, reason = rows.refused[0]
        raise InputError(f"it cannot use {sample.name}. {reason}")
    problem = Problem(
        rows=rows,
        y=held.truth,
        groups=held.groups,
        classes=run.classes,
        costs=np.ones(len(run.classes)),
        extractor=extractor,
        kitchen=Kitchen(rows.X, extractor.preprocessors(), held.groups[rows.sample_of]),
        learner=lambda seed, jobs: AutoClassifier(None, seed, jobs),
        seed=plan.request.seed,
        jobs=plan.jobs,
    )
    outcomes = run_trials(problem, fold_trials(held.folds), fitting, "Comparing with the automatic method")
    return gather(outcomes, "predicted")


def _finding(results: dict[str, tuple[str, Figures]]) -> Finding:
    right = {key: int(np.trace(figures.confusion)) for key, (_, figures) in results.items()}
    total = int(results["kohonen"][1].confusion.sum())
    text = (
        f"On the same folds the Kohonen maps were right on {right['kohonen']} of {total}, "
        f"{'' if 'auto' in right else 'and '}a plain threshold on the alpha index on {right['threshold']}"
    )
    values: dict[str, Value] = {key: figures.accuracy.value for key, (_, figures) in results.items()}
    return Finding(
        key="alpha_rivals",
        title="Beside simpler ways",
        text=text + (f", and the automatic method on {right['auto']}." if "auto" in right else "."),
        columns=("Method", "Right", "Held-out accuracy"),
        rows=tuple((title, right[key], str(figures.accuracy)) for key, (title, figures) in results.items()),
        values=values,
    )
