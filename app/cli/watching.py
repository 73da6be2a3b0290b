"""`classify --watch`: giving files their verdicts as they appear."""

import time
from argparse import Namespace

from ... import engine
from . import printing
from .inputs import read_options
from .outputs import save_result
from .terminal import say, say_notes, show_json

_WATCH_SECONDS = 0.5


def watch_folders(model: engine.Model, options: Namespace) -> bool:
    """With --json, each verdict is one line of JSON. The table and report are rewritten as verdicts come."""
    watches = [engine.FolderWatch(folder, model.card.kind) for folder in options.paths]
    outputs = {path.resolve() for path in (options.csv, options.report) if path}
    given, complete = {}, True
    say("Watching. Press Ctrl+C to stop.")
    try:
        while True:
            for path in (path for watch in watches for path in watch.poll() if path.resolve() not in outputs):
                judged = engine.classify(model, path, read_options(options), jobs=options.jobs)
                if not given:
                    say_notes(judged.batch.notes)
                new = [
                    each for each in judged.verdicts if _differs(each, given.get((each.path, each.sample)))
                ]
                given |= {(verdict.path, verdict.sample): verdict for verdict in new}
                complete &= not judged.dataset.unreadable
                save_result(judged.batch.replace(verdicts=tuple(given.values())), options)
                for verdict in new:
                    if options.json:
                        show_json(verdict.as_dict(), indent=None)
                    else:
                        printing.show_verdicts([verdict], header=False)
            time.sleep(_WATCH_SECONDS)
    except KeyboardInterrupt:
        return complete


def _differs(verdict: engine.Verdict, earlier: engine.Verdict | None) -> bool:
    return earlier is None or earlier.as_dict() != verdict.as_dict()
