"""A project's runs side by side."""

from ...engine.data.table import Table
from ...engine.evaluation.run import Run
from ...engine.reporting.findings import BASELINE_TITLES, best_simple
from ...engine.reporting.leading import expected_text
from ...engine.reporting.sentences import figure_text
from ...engine.targets.classification import ClassMetrics
from ...engine.targets.mixture import MixtureMetrics
from ...engine.targets.regression import Quantity, QuantityMetrics
from .store import Entry


def runs_table(entries: list[Entry]) -> Table:
    """It has the figures of whichever targets the runs have."""
    figures = [_figures(entry.record) for entry in entries]
    titles = list(dict.fromkeys(title for own in figures for title in own))
    rows = []
    for entry, own in zip(entries, figures, strict=True):
        run: Run = entry.record
        request, target = run.provenance.request, run.model.target
        settings = [f"seed {request.seed}", *(f"{key}={value}" for key, value in request.settings.items())]
        rows.append(
            [
                entry.title,
                *(own.get(title, "") for title in titles),
                "" if entry.is_evaluation else run.feature_count,
                f"{run.provenance.seconds:.1f} s",
                target.title if isinstance(target, Quantity) else ", ".join(run.classes),
                "" if entry.is_evaluation else ", ".join(settings),
                "not saved" if entry.unsaved else "changed since" if entry.outdated else "",
            ]
        )
    return Table(["Run", *titles, "Features", "Time", "Predicts", "Settings", "Data"], rows)


def _figures(run: Run) -> dict[str, str]:
    metrics, target = run.figures, run.model.target
    cells = {"To expect (95% interval)": expected_text(run)}
    if isinstance(metrics, ClassMetrics | MixtureMetrics):
        cells |= {"Held out": figure_text(target, metrics), "Balanced": f"{metrics.merit:.1%}"}
    elif isinstance(metrics, QuantityMetrics) and metrics.count:
        cells |= {"Held out": figure_text(target, metrics), "R²": f"{metrics.r2:.3f}"}
    baselines = list(run.evaluation.baselines.items())[:1]
    cells |= {BASELINE_TITLES[name]: figure_text(target, own) for name, own in baselines}
    return cells | ({"Best simple": figure_text(target, simple[1])} if (simple := best_simple(run)) else {})
