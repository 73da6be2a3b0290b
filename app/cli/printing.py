"""Results as text."""

from collections.abc import Sequence
from typing import Any

from ...engine.base.settings import Settings, describe_settings
from ...engine.base.words import listed
from ...engine.data.table import Table
from ...engine.evaluation.batch import Batch
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.run import Run
from ...engine.pipeline.verdict import Verdict
from ...engine.reporting import run_tables, summaries
from ...engine.reporting.findings import all_findings
from ...engine.reporting.sentences import features_sentence
from ...engine.targets.classification import ClassMetrics
from .terminal import show, show_table

_MAX_FEATURES = 20
_MAX_ROWS = 40
_MAX_FILES_WITH_NOTES = 20


def show_run(run: Run) -> None:
    show(run.headline)
    if run.figures:
        show()
        show_table(run_tables.figures_table(run))
    if isinstance(run.figures, ClassMetrics):
        show()
        show_table(run_tables.confusion_table(run.classes, run.figures))
    show()
    if run.selected:
        show(f"{features_sentence(run).removesuffix('.')}: {listed(run.selected_names, _MAX_FEATURES)}")
    if run.parameters:
        show(f"Final model: {summaries.parameters_text(run)}")
    for finding in all_findings(run):
        show(f"{finding.title}: {finding.text}")
        if finding.rows:
            show_table(Table(finding.columns, finding.rows[:_MAX_ROWS]))
            show(f"and {len(finding.rows) - _MAX_ROWS:,} more\n" if len(finding.rows) > _MAX_ROWS else "")
    show(f"{run.validation} Took {run.provenance.seconds:.1f} s.")


def show_comparison(comparison: Comparison) -> None:
    show(comparison.headline + "\n")
    show_table(run_tables.comparison_table(comparison))
    show("\n" + comparison.validation)


def show_verdicts(verdicts: Sequence[Verdict], header: bool = True) -> None:
    show_table(summaries.brief_verdicts_table(verdicts), header)
    for warning in summaries.shared_warnings(verdicts):
        show(f"Warning: {warning}")


def show_batch(batch: Batch) -> None:
    show_verdicts(batch.verdicts)
    if batch.by_group:
        show("")
        show_table(summaries.group_verdicts_table(batch))


def show_contents(entries: Sequence[dict[str, Any]]) -> None:
    for entry in entries:
        if "error" in entry:
            show(f"{entry['path']}: unreadable: {entry['error']}")
            continue
        count = f"{entry['samples']:,} samples; the first: " if entry["samples"] > 1 else ""
        show(
            f"{entry['path']}: {'simulated ' * entry['simulated']}{entry['kind']}: {count}{entry['summary']}"
        )
        if entry["samples"] > 1 and entry["labels"]:
            show("  labels: " + listed([f"{label} ({number})" for label, number in entry["labels"].items()]))
        if len(entries) <= _MAX_FILES_WITH_NOTES:
            for note in entry["notes"]:
                show(f"  note: {note}")


def show_settings(title: str, declared: type[Settings], defaults: dict[str, Any] | None = None) -> None:
    infos = describe_settings(declared)
    if infos:
        show(title)
    for info in infos:
        default = (defaults or {}).get(info.key, info.default)
        span = f"{info.low:g} to {info.high:g}" if info.low is not None and info.high is not None else ""
        allowed = " ".join(filter(None, (" | ".join(info.choices) or span, info.unit)))
        facts = "; ".join(filter(None, (allowed, f"default {'automatic' if default is None else default}")))
        show(f"  {info.key} ({facts})\n      {info.help}")
