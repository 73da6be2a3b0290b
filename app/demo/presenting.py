"""`swarmscope demo`: the presenter on its own, with no project and no other window."""

import signal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from ...widgets.appearance import apply_theme
from ...widgets.icons import application_icon
from ..jobs import JobRunner
from ..preferences import Preferences
from ..upkeep import Upkeep
from .presenter import Presenter


def present(app: QApplication, pace: float = 1.0) -> int:
    """Show it until it is closed, and return the exit status."""
    dark_system = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply_theme(app, {"dark": True, "light": False}.get(Preferences().get("theme"), dark_system))
    app.setWindowIcon(application_icon())
    runner = JobRunner()
    upkeep = Upkeep(runner)
    presenter = Presenter(runner, pace=pace)
    presenter.setGeometry(presenter.screen().geometry())  # with no window manager, nothing else would
    presenter.showFullScreen()
    signal.signal(signal.SIGINT, lambda *_: presenter.close())
    status = app.exec()
    runner.shut_down()
    upkeep.stop()
    return 2 if presenter.problem else status
