"""`classify --watch`: giving files their verdicts as they appear."""

import signal
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from ... import engine
from ...engine.workflow.watching import Arrival, Watch
from . import printing
from .inputs import read_options
from .terminal import say, show_json

_POLL_SECONDS = 0.5


def watch_folders(model: engine.Model, options: Namespace) -> bool:
    """With --json, each verdict is one line of JSON. --csv is the log."""
    watch = Watch(
        model,
        options.paths,
        read_options(options),
        log=options.csv,
        report=options.report,
        model_name=options.model.name,
        jobs=options.jobs,
    )
    notes: set[str] = set()
    problems: set[str] = set()
    with watch, suppress(KeyboardInterrupt), _stoppable() as monitor:
        say("Watching. Press Ctrl+C to stop.")
        while not monitor.cancel.is_set():
            for arrival in watch.poll(monitor):
                notes |= _say_new("Note", arrival.judged.batch.notes, notes)
                _show(arrival, options.json)
            problems = _say_new("Warning", (each.text for each in watch.problems), problems)
            time.sleep(0 if watch.backlog else _POLL_SECONDS)
    _say_new("Warning", (each.text for each in watch.problems), problems)
    return watch.all_readable and not watch.problems


@contextmanager
def _stoppable() -> Iterator[engine.Monitor]:
    """Ctrl+C ends the poll in hand, so that each verdict in the log is also printed."""
    monitor = engine.Monitor()
    previous = {
        each: signal.signal(each, lambda *_: monitor.cancel.set()) for each in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield monitor
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)


def _show(arrival: Arrival, as_json: bool) -> None:
    for row in arrival.superseded:
        say(f"Superseded: {row['sample']} grew after its verdict {row['verdict']}.")
    if as_json:
        for entry in arrival.as_dicts():
            show_json(entry, indent=None)
    elif arrival.verdicts:
        printing.show_verdicts(arrival.verdicts, header=False)


def _say_new(title: str, texts: Iterable[str], said: set[str]) -> set[str]:
    texts = list(texts)
    for text in texts:
        if text not in said:
            say(f"{title}: {text}")
    return set(texts)
