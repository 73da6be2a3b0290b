"""Getting ready to train while the user looks at the data."""

import platform
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version

from ..engine.base.monitor import Monitor

# The modules whose `warm_up` compiles their loops.
_COMPILED = ("swarmscope.engine.estimators.plain", "swarmscope.engine.eeg.features.extractor")


def warm_up(monitor: Monitor, is_reading: Callable[[], bool]) -> None:
    """Get ready to train. Compiling cannot be cancelled, so another process does it and fills the cache."""
    with _python("-c", "; ".join(f"import {name} as loops; loops.warm_up()" for name in _COMPILED)) as child:
        for name in ("scipy.linalg", "scipy.signal", "sklearn.svm", "numba"):
            _wait_while(is_reading, monitor)  # readers come first, and import some of the same modules
            import_module(name)
        _wait_while(lambda: child.poll() is None, monitor)
    for name in _COMPILED:
        monitor.check()
        import_module(name).warm_up()


def compile_the_rest(monitor: Monitor) -> None:
    """Fill the cache for the methods that most runs do not need."""
    with _python("-m", "swarmscope.engine.workflow.compiling") as child:
        _wait_while(lambda: child.poll() is None, monitor)


def installation() -> str:
    """Changes when the cache of compiled loops has to be filled again."""
    return f"{sys.prefix} {platform.python_version()} {version('swarmscope')} {version('numba')}"


@contextmanager
def _python(*arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    quiet, hidden = subprocess.DEVNULL, getattr(subprocess, "CREATE_NO_WINDOW", 0)
    child = subprocess.Popen(
        [sys.executable, "-P", *arguments], stdin=quiet, stdout=quiet, stderr=quiet, creationflags=hidden
    )
    try:
        yield child
    finally:
        child.kill()
        child.wait()


def _wait_while(condition: Callable[[], bool], monitor: Monitor) -> None:
    while condition() and not monitor.cancel.wait(0.05):
        pass
    monitor.check()
