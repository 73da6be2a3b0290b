"""The files that a command writes."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path

from ... import engine
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import ReadOptions
from ...engine.data.inputs import command_files, note_inputs
from ...engine.data.table import Table
from ...engine.eeg.events.table import EVENT_COLUMNS
from ...engine.evaluation.batch import Batch
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.run import Run
from ...engine.reporting import run_tables, summaries
from ...engine.store import guard
from ...engine.workflow.listing import list_sources
from .terminal import progress, show_json

Command = Callable[[Namespace], bool]


def guarded(command: Command) -> Command:
    """Checks a command's outputs before it starts, so that no work is lost to a typing slip."""

    @wraps(command)
    def run(options: Namespace) -> bool:
        outputs = _outputs(options)
        with command_files(output.path for output in outputs):
            note_inputs(options.paths)
            if any(output.path.exists() for output in outputs) and not getattr(options, "watch", False):
                list_sources(options.paths, ReadOptions(), Monitor())  # which notes the files in folders
            check_outputs(options)
            return command(options)

    return run


def check_outputs(options: Namespace, sources: Sequence[Path] = ()) -> None:
    """Call it again once the data is read, which brings in companions and a project's own `sources`."""
    if report := getattr(options, "report", None):
        from ...engine.reporting.report import check_report_name

        check_report_name(report)
    sources = [*options.paths, *sources]
    named = [source for source in sources if not source.is_dir()]
    named += filter(
        None, (options.labels, options.events, options.command != "train" and getattr(options, "model", None))
    )
    guard.check_outputs(_outputs(options), [*named, *guard.files_named_by(dict(options.settings), sources)])


def _outputs(options: Namespace) -> list[guard.Output]:
    outputs = []
    if path := getattr(options, "csv", None):
        content = "log" if getattr(options, "watch", False) else "table"
        outputs.append(guard.Output(path, content, EVENT_COLUMNS if options.command == "events" else None))
    if path := getattr(options, "report", None):
        outputs.append(guard.Output(path))
    if options.command == "train" and (path := getattr(options, "model", None)):
        outputs.append(guard.Output(path, "model"))
    return outputs


def save_table(table: Table, options: Namespace) -> None:
    with progress("Writing") as monitor:
        engine.write_table(table, options.csv, monitor)
    if options.json:
        show_json({"path": str(options.csv), "columns": list(table.columns)})


def save_result(result: Run | Comparison | Batch, options: Namespace) -> None:
    """Its table for --csv, and its report for --report."""
    if options.csv:
        engine.write_table(_table_of(result), options.csv)
    if options.report:
        engine.write_report(result, options.report)


def _table_of(result: Run | Comparison | Batch) -> Table:
    if isinstance(result, Run):
        return run_tables.held_out_table(result)
    if isinstance(result, Comparison):
        return run_tables.comparison_table(result)
    return summaries.verdicts_table(result.verdicts)
