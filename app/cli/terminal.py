"""Results go to standard output; progress and notes go to standard error."""

import io
import json
import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ...engine.base.errors import NeedsAnswerError
from ...engine.base.monitor import Monitor
from ...engine.data.dataset import LeftOut, ReadOptions
from ...engine.data.table import Table

_MAX_LISTED = 30
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def tolerate_any_text() -> None:
    """A redirected Windows console has no µ or Cyrillic, which must not end a run."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def show(text: str = "") -> None:
    print(_CONTROL.sub("?", text), flush=True)


def say(text: str) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr, flush=True)


def show_json(value: Any, indent: int | None = 2) -> None:
    from ...engine.reporting.as_json import plain_json

    print(json.dumps(plain_json(value), indent=indent, default=str), flush=True)


def show_table(table: Table, header: bool = True) -> None:
    shown = [table.columns, *table.rows] if header else table.rows
    rows = [[_cell(cell) for cell in row] for row in shown]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    show("\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows))


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}")


def say_left_out(title: str, items: Iterable[LeftOut]) -> None:
    items = list(items)
    for item in items[:_MAX_LISTED]:
        say(f"{title}: {item.name}: {item.reason}")
    if len(items) > _MAX_LISTED:
        say(f"{title}: {len(items) - _MAX_LISTED:,} more.")


def with_option(error: NeedsAnswerError) -> str:
    option = f"--{error.option}" if error.option in ReadOptions.model_fields else f"--set {error.option}=..."
    return str(error) if option.removesuffix("...") in str(error) else f"{error} Give it with {option}."


@contextmanager
def progress(title: str) -> Iterator[Monitor]:
    """A bar on a terminal, and a line for each stage elsewhere. Ctrl+C cancels the work on every thread."""
    from tqdm import tqdm

    lock, stages = threading.Lock(), set()
    layout = "{desc:<28.28} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    with tqdm(
        total=1.0, desc=title, bar_format=layout, leave=False, disable=None, miniters=0, smoothing=0
    ) as bar:

        def report(fraction: float, text: str) -> None:
            with lock:
                if not bar.disable:
                    bar.set_description_str(text or bar.desc, refresh=False)
                    bar.update(max(min(fraction, 1.0) - bar.n, 0))
                elif text and text not in stages and len(stages) < _MAX_LISTED:
                    stages.add(text)
                    say(f"{fraction:4.0%} {text}")

        monitor = Monitor(report)
        previous = signal.signal(signal.SIGINT, lambda *_: monitor.cancel.set())
        try:
            yield monitor
        finally:
            signal.signal(signal.SIGINT, previous)
