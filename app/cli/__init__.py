"""The command line. Nothing heavy is imported until a command needs it, so that `--help` is instant."""

import atexit
import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from .parser import parse

DONE, SOME_UNREADABLE, NOTHING_DONE = 0, 1, 2
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else list(arguments))
    if options.command in ("window", "demo"):
        from ..launch import launch

        return launch(options.paths, presenting=options.command == "demo")

    _collect_garbage_seldom()
    try:
        return _run(options)
    except KeyboardInterrupt:  # which may come while the engine is still being imported
        print("swarmscope: cancelled.", file=sys.stderr)
        return NOTHING_DONE


def _run(options: Namespace) -> int:
    from ...engine.base.errors import NeedsAnswerError, SwarmscopeError
    from . import commands, terminal

    terminal.tolerate_any_text()
    try:
        complete = getattr(commands, options.command)(options)
    except NeedsAnswerError as error:
        terminal.say(f"swarmscope: {terminal.with_option(error)}")
    except SwarmscopeError as error:
        terminal.say(f"swarmscope: {error}")
    except MemoryError:
        terminal.say("swarmscope: there is not enough memory for this. Try fewer --jobs or less data.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or flushing fails again at exit
        return DONE
    except OSError as error:
        terminal.say(f"swarmscope: {error.filename or 'a file'} cannot be used: {error.strerror or error}.")
    else:
        return DONE if complete else SOME_UNREADABLE
    return NOTHING_DONE


def _collect_garbage_seldom() -> None:
    """Imports and samples last until the command ends, and looking them over can take a third of its time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
