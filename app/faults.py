"""Turning an error into a sentence for the user, and logging those that are bugs."""

import platform
import traceback
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from ..engine.base.errors import SwarmscopeError
from ..engine.base.home import home_folder
from ..widgets.wording import READING_MENU, in_window_words


def log_path() -> Path:
    return home_folder("logs") / "errors.log"


def explain(error: BaseException) -> str:
    if isinstance(error, SwarmscopeError):
        return in_window_words(str(error), READING_MENU)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, or use less data."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be used: {error.strerror}."
    try:
        written = f" The details are in {_log(error)}."
    except OSError:
        written = ""
    return f"Something went wrong in Swarmscope ({type(error).__name__}). Your work is safe.{written}"


def _log(error: BaseException) -> Path:
    """Only types and places: an error's own text may quote a file's header, and with it a patient's name."""
    lines = [
        f"{datetime.now():%Y-%m-%d %H:%M:%S} Swarmscope {version('swarmscope')}, "
        f"Python {platform.python_version()}, {platform.platform()}\n"
    ]
    report = traceback.TracebackException.from_exception(error)
    cause: BaseException | None = error
    while report is not None and cause is not None:
        lines += [*report.stack.format(), f"{type(cause).__module__}.{type(cause).__qualname__}\n"]
        report, cause = report.__cause__ or report.__context__, cause.__cause__ or cause.__context__
    with log_path().open("a", encoding="utf-8") as file:
        file.writelines([*lines, "\n"])
    return log_path()
