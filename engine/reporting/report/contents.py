"""What each report says, in the order of the TRIPOD+AI and STARD checklists."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import PureWindowsPath

import numpy as np

from ...base.monitor import Curve
from ...base.words import counted, plural
from ...data.dataset import LeftOut
from ...data.table import Table
from ...evaluation.batch import Batch
from ...evaluation.comparison import Comparison
from ...evaluation.run import FINAL_CURVE, FROM_SETTING, Provenance, Run
from ...kind import kind_named
from ...pipeline.verdict import CANNOT_JUDGE, Verdict
from ...reporting import run_tables
from ...reporting.findings import all_findings
from ...store.guard import path_settings
from ...targets.classification import Classes, ClassMetrics, roc_points
from ...targets.mixture import Mixture
from ...targets.regression import Quantity, QuantityMetrics, QuantityVerdict
from .. import summaries
from ..findings import BASELINE_TITLES
from ..sentences import features_sentence
from .parts import COLOURS, GREY, Chart, Line, Outline, Section, cell_text

_MAX_FEATURES = 30
_MAX_LISTED = 200
_LONGEST_TALLY = 140
_MIN_IN_A_POINT = 2.5  # samples; one or two put a point of the calibration chart at 0 or 1 by luck


def outline(subject: Run | Comparison | Batch) -> Outline:
    if isinstance(subject, Run):
        return _run(subject)
    return _comparison(subject) if isinstance(subject, Comparison) else _batch(subject)


def _run(run: Run) -> Outline:
    card, origin = run.model.card, run.provenance
    counts = Table(
        [
            "Class",
            "Samples" if isinstance(run.model.target, Mixture) else plural(run.evaluation.noun).capitalize(),
        ],
        list(zip(run.classes, run.class_counts, strict=False)),
    )
    merged = "; ".join(f"{name} = {', '.join(labels)}" for name, labels in origin.request.classes.items())
    method = f"Method: {card.method}. The model expects {run.model.expects()}."
    final = f"Final model: {summaries.parameters_text(run)}." * bool(run.parameters)
    own = f"When it was trained: {card.headline}" * (run.evaluation.design == "outside")
    charts = {"learning_curve": _growth(run)}
    sections = [
        Section(
            "Data",
            [_sources(origin), counts, merged and f"Classes were made of labels: {merged}.", *run.notes],
        ),
        Section("Left out", _left_out([*origin.unreadable, *run.excluded])),
        Section("Method and validation", [method, final, run.validation, own]),
        Section("Held-out results", _results(run)),
        *(
            Section(each.title, [each.text, _cut(Table(each.columns, each.rows)), charts.get(each.key, [])])
            for each in all_findings(run)
        ),
        Section("Search", _search(run)),
        Section("Features", _features(run)),
        *_reproduction(origin),
    ]
    subtitle = f"{kind_named(card.kind).title} · {card.method} · {_moment(origin.started)}"
    warnings = [warning for warning in run.warnings if warning not in run.headline]
    title = "Evaluation report" if run.evaluation.design == "outside" else "Training report"
    return _outline(title, subtitle, run.headline, warnings, sections)


def _results(run: Run) -> list:
    metrics, held = run.figures, run.held_out
    if metrics is None or held is None:
        return []
    parts: list = [run_tables.figures_table(run)]
    answered = ~np.isnan(held.outputs[:, 0])
    truth, outputs = held.truth[answered], held.outputs[answered]
    if isinstance(metrics, ClassMetrics):
        parts.append(run_tables.confusion_table(run.classes, metrics))
        parts.append(_probability_charts(run, metrics, truth, outputs) if metrics.auc else [])
    if isinstance(metrics, QuantityMetrics) and metrics.count:
        parts.append(_quantity_charts(run, truth, outputs[:, 0]))
    return parts


def _probability_charts(
    run: Run, metrics: ClassMetrics, truth: np.ndarray, probabilities: np.ndarray
) -> list[Chart]:
    target = run.model.target
    assert isinstance(target, Classes)
    curves = [
        Line(
            *roc_points(truth == code, target.balanced(probabilities)[:, code]),
            _colour(code),
            f"{run.classes[code]} (area {metrics.auc[code]:.3f})",
        )
        for code in run.reported_codes
        if code in truth
    ]
    stated, observed, share = target.reliability(truth, probabilities)
    telling = share >= min(share.max(), _MIN_IN_A_POINT / len(truth))
    calibration = [Line(stated[telling], observed[telling], COLOURS[0], marked=True)]
    return [
        Chart("ROC curve", "1 - specificity", "Sensitivity", curves, unit_square=True),
        Chart("Calibration", "Stated probability", "Share right", calibration, unit_square=True),
    ]


def _quantity_charts(run: Run, truth: np.ndarray, values: np.ndarray) -> list[Chart]:
    target = run.model.target
    assert isinstance(target, Quantity)
    ends, name = [truth.min(), truth.max()], target.title + f" ({target.unit})" * bool(target.unit)
    points = partial(
        Line, truth, colour=COLOURS[0], name=f"Held-out {plural(run.evaluation.noun)}", joined=False
    )
    return [
        Chart(
            f"Predicted {name}",
            "Reference",
            "Predicted",
            [Line(ends, ends, GREY, "No error"), points(y=values)],
        ),
        Chart(
            "Residuals",
            "Reference",
            "Predicted less reference",
            [Line(ends, [0, 0], GREY), points(y=values - truth)],
        ),
    ]


def _growth(run: Run) -> list[Chart]:
    if not (grown := run.evaluation.learning_curve) or len(grown.sizes) < 2:
        return []
    lines = [Line(grown.sizes, grown.tuned, COLOURS[0], "This method", marked=True)]
    for name in list(run.evaluation.baselines)[:1]:
        lines.append(Line(grown.sizes, grown.untuned, COLOURS[1], BASELINE_TITLES[name], marked=True))
    return [
        Chart("Learning curve", "Training size", f"Held-out {'accuracy' if run.classes else 'RMSE'}", lines)
    ]


def _search(run: Run) -> list:
    if not (curves := [curve for curve in run.curves if curve.steps]):
        return []
    folds = [_progress(curve, GREY, "Validation folds") for curve in curves if curve.name.startswith("Fold")]
    rest = [curve for curve in curves if not curve.name.startswith("Fold")]
    finals = [_progress(c, _colour(i), c.name.removeprefix(f"{FINAL_CURVE} · ")) for i, c in enumerate(rest)]
    return [
        [Chart("Convergence", "Iteration", curves[0].steps[0].measure.capitalize(), folds + finals)],
        "The convergence curves are measured on the data that the search worked on. They are not an accuracy.",
    ]


def _features(run: Run) -> list:
    if not run.selected:
        return []
    text = features_sentence(run)
    if run.frequency is not None and run.classes:
        text += " Each validation fold chose its own; a feature that few folds chose may be an accident of this sample."
    return [text, _importance(run), _cut(run_tables.features_table(run), _MAX_FEATURES)]


def _importance(run: Run) -> list[Chart]:
    """Where the features are the points of one axis."""
    low, high = run.features.low, run.features.high
    if run.importance is None or low is None or high is None or not (np.diff(low) > 0).all():
        return []
    line = Line((low + high) / 2, run.importance / (run.importance.max() or 1), COLOURS[0])
    return [Chart("The bands that matter", run.features.unit.replace("⁻¹", "-1"), "Importance", [line])]


def _comparison(comparison: Comparison) -> Outline:
    lines = [
        _progress(curve, _colour(index), contender.method, by_candidates=True)
        for index, contender in enumerate(comparison.contenders)
        for curve in contender.curves
        if curve.steps and curve.steps[0].measure == "search score"
    ]
    origin = comparison.provenance
    caution = "Each method scores candidates in its own way, on its training data. A search score is not an accuracy."
    sections = [
        Section(
            "Data",
            [
                _sources(origin),
                f"Classes: {', '.join(comparison.classes)}." * bool(comparison.classes),
                *comparison.notes,
            ],
        ),
        Section("Left out", _left_out(origin.unreadable)),
        Section("Validation", [comparison.validation]),
        Section("Held-out results", [_turned(run_tables.comparison_table(comparison))]),
        Section(
            "Search",
            [[Chart("Convergence", "Candidates scored", "Search score", lines)], caution] if lines else [],
        ),
        *_reproduction(origin.replace(settings=origin.request.settings), comparison.seeds),
    ]
    return _outline("Comparison of methods", _moment(origin.started), comparison.headline, (), sections)


def _turned(table: Table) -> Table:
    """With methods as columns while they fit, since there are more measures than methods."""
    rows = list(table.rows)
    header, *body = zip(table.columns, *rows, strict=True)
    return Table([str(cell) for cell in header], body) if len(rows) <= 5 else table


def _tally(verdicts: Sequence[Verdict]) -> str:
    tally = Counter(verdict.verdict or CANNOT_JUDGE for verdict in verdicts)
    counts = ", ".join(f"{count:,} {name}" for name, count in tally.most_common())
    if len(counts) > _LONGEST_TALLY or isinstance(verdicts[0] if verdicts else None, QuantityVerdict):
        return f"{len(verdicts) - tally[CANNOT_JUDGE]:,} judged, {tally[CANNOT_JUDGE]:,} {CANNOT_JUDGE}"
    return counts


def _batch(batch: Batch) -> Outline:
    samples, tally = counted(len(batch.verdicts), "sample"), _tally(batch.verdicts)
    headline = f"{samples}: {tally}."
    if states := Counter(each.review_state for each in batch.verdicts if each.review_state):
        done = " and ".join(f"{count:,} {state}" for state, count in states.most_common())
        alone = _tally([each.unreviewed() for each in batch.verdicts])
        headline = f"{samples}, {done}: {tally}. The model alone said: {alone}."
    card = batch.card
    model: list = [f"Method: {card.method}. {card.headline}"]
    if isinstance(metrics := card.metrics, ClassMetrics):
        model.append(f"Held-out accuracy {metrics.accuracy}; balanced accuracy {metrics.balanced_accuracy}.")
        model.append(run_tables.confusion_table(batch.classes, metrics))
    sections = [
        Section("One verdict for each group", [summaries.group_verdicts_table(batch)]),
        Section("Verdicts", [*batch.notes, summaries.brief_verdicts_table(batch.verdicts)]),
        Section("The model", model),
        Section("Versions", [_versions(batch.versions)], small=True),
        Section("Files", [_hashes(batch.file_hashes)], small=True),
    ]
    subtitle = f"{kind_named(card.kind).title} · {_moment(batch.given)}"
    return _outline("Verdicts", subtitle, headline, summaries.shared_warnings(batch.verdicts), sections)


def _outline(
    title: str, subtitle: str, headline: str, warnings: Sequence[str], sections: Sequence[Section]
) -> Outline:
    """Without the parts and sections that turned out empty."""
    filled = [
        Section(section.title, parts, section.small)
        for section in sections
        if (parts := [part for part in section.parts if (part.rows if isinstance(part, Table) else part)])
    ]
    return Outline(title, subtitle, headline, warnings, filled, summaries.DISCLAIMER)


def _reproduction(origin: Provenance, seeds: Sequence[int] = ()) -> list[Section]:
    reading = origin.read_options.model_dump(exclude_none=True) if origin.read_options else {}
    values = reading.pop("settings", {}) | reading | origin.settings
    values |= {key: _last_part(values[key]) for key in path_settings() if values.get(key)}
    settings = ", ".join(f"{key} = {'automatic' if v is None else cell_text(v)}" for key, v in values.items())
    seed = f"Seed: {', '.join(map(str, seeds or [origin.request.seed]))}. Took {origin.seconds:.1f} s."
    return [
        Section(
            "Seed, settings and versions",
            [seed, settings and f"Settings: {settings}.", _versions(origin.versions)],
            True,
        ),
        Section("Files", [_hashes(origin.file_hashes)], small=True),
    ]


def _versions(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions.items())


def _hashes(hashes: dict[str, str]) -> Table:
    return Table(
        ["File", "SHA-256"],
        [[_shown_name(name), digest or "changed after it was read"] for name, digest in hashes.items()],
    )


def _shown_name(name: str) -> str:
    return FROM_SETTING + _last_part(name) if name.startswith(FROM_SETTING) else name


def _sources(origin: Provenance) -> str:
    names = ", ".join(map(_last_part, origin.sources[:10])) + ", ..." * (len(origin.sources) > 10)
    return f"Read from {names}: {counted(len(origin.file_hashes), 'file')}."


def _last_part(path: str) -> str:
    """Folders above the data are nobody's business. A Windows path parser takes both kinds of slash."""
    return PureWindowsPath(path).name


def _left_out(items: Sequence[LeftOut]) -> list:
    return (
        [_cut(Table(["Name", "Reason"], [[item.name, item.reason] for item in items]))]
        if items
        else ["Nothing."]
    )


def _cut(table: Table, most: int = _MAX_LISTED) -> Table:
    rows = list(table.rows)
    if len(rows) > most:
        rows[most:] = [[f"and {len(rows) - most:,} more", *[""] * (len(table.columns) - 1)]]
    return Table(table.columns, rows)


def _progress(curve: Curve, colour: str, name: str, by_candidates: bool = False) -> Line:
    x = [step.evaluations for step in curve.steps] if by_candidates else np.arange(1, len(curve.steps) + 1)
    return Line(x, [step.best for step in curve.steps], colour, name, marked=len(curve.steps) == 1)


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _moment(iso: str) -> str:
    return datetime.fromisoformat(iso).astimezone().strftime("%Y-%m-%d %H:%M %Z") if iso else ""
