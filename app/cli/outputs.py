"""The files that a command writes."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from ... import engine
from ...engine.base.errors import InputError
from ...engine.data.table import Table
from ...engine.results.batch import Batch
from ...engine.results.comparison import Comparison
from ...engine.results.run import Run
from ...engine.store import summaries
from .terminal import progress, show_json


def check_outputs(
    options: Namespace, inputs: Iterable[Path], protected: tuple[str, ...] = ("csv", "report", "model")
) -> None:
    """Before the work, so that none is lost to a typing slip, and no source file is ever written over."""
    outputs = [path for name in protected if (path := getattr(options, name, None))]
    if report := getattr(options, "report", None):
        from ...engine.store.report import check_report_name

        check_report_name(report)
    for path in outputs:
        if path.is_dir() or not path.absolute().parent.is_dir():
            raise InputError(
                f"{path} cannot be written: {'it is a folder' if path.is_dir() else 'its folder does not exist'}."
            )
    if existing := [path for path in outputs if path.exists()]:
        side_files = (Path(path) for name in ("labels", "events") if (path := getattr(options, name, None)))
        for source in (*inputs, *side_files):
            if source.exists() and any(source.samefile(path) for path in existing):
                raise InputError(f"{source} is an input, and would be written over. Choose another name.")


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
        return summaries.held_out_table(result)
    if isinstance(result, Comparison):
        return summaries.comparison_table(result)
    return summaries.verdicts_table(result.verdicts)
