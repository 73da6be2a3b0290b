"""Opening the window, or saying why it cannot open."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_CANNOT_OPEN = 2
_COMMANDS = (
    "Everything works without the window too: see 'swarmscope --help' for train, classify and the rest."
)
_LIBRARIES = (
    "On Debian or Ubuntu, install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 "
    "libxkbcommon-x11-0 libx11-xcb1 libxcb-{cursor0,icccm4,image0,keysyms1,randr0,render-util0,shape0,xkb1}."
)


def launch(paths: Sequence[Path], presenting: bool = False) -> int:
    """Show the window until it is closed, and return the exit status."""
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, screens)):
        return _refuse("there is no display to open the window on.")
    try:
        app = _application()
    except ImportError as error:
        return _refuse(f"the window needs a system library that is missing ({error}). {_LIBRARIES}")

    if presenting:
        from .demo.presenting import present

        return present(app)

    from PySide6.QtCore import QTimer

    from .window import Window

    window = Window()
    window.show()

    window.first_painted.connect(lambda: window.begin(paths))
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    status = app.exec()
    window.shut_down()
    return status


def _application() -> Any:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    def on_message(level: QtMsgType, _: object, text: str) -> None:
        # Qt aborts the process as soon as this returns from a fatal message.
        if level == QtMsgType.QtFatalMsg:
            os._exit(_refuse(f"the display cannot be reached, or a system library is missing. {_LIBRARIES}"))
        print(text, file=sys.stderr)

    previous = qInstallMessageHandler(on_message)
    app = QApplication.instance() or QApplication(["swarmscope"])
    qInstallMessageHandler(previous)
    QApplication.setApplicationName("Swarmscope")
    QApplication.setDesktopFileName("swarmscope")
    return app


def _refuse(reason: str) -> int:
    print(f"swarmscope: {reason}\n{_COMMANDS}", file=sys.stderr, flush=True)
    return _CANNOT_OPEN
