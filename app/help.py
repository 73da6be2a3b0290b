"""The Help menu: the keys, the desktop launcher and About."""

import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QFile, QStandardPaths
from PySide6.QtGui import QKeySequence

from ..engine.base.errors import InputError
from ..engine.data.table import Table
from ..engine.reporting.summaries import DISCLAIMER
from ..engine.store.files import replacing
from ..widgets.dialogs import Dialog
from ..widgets.grid import Grid
from ..widgets.icons import ICONS
from ..widgets.labels import paragraph
from ..widgets.layout import Part
from .frame import Frame

Place = QStandardPaths.StandardLocation
_VIEW_KEYS = (
    ("Any plot: zoom, move, go back", "+ and −, Left and Right, Home"),
    ("EEG: turn the page, move a second", "PgUp and PgDown, Left and Right"),
    ("EEG: sensitivity, fit it to the page", "Up and Down, F"),
    ("EEG: page length, montage, notch", "+ and −, M, N"),
    ("EEG: select a stretch or a trace", "Shift and the arrows"),
    ("EEG: mark, remove an event", "Enter, Delete"),
    ("EEG: previous and next event", ", and ."),
    ("EEG: bad channel, events, spectrum, alpha", "B, E, S, A"),
    ("Raman map: move the band", "Shift+Left and Shift+Right"),
)


def bind_help(window: Frame) -> None:
    window.commands.bind(
        about=lambda: _show_about(window),
        keys=lambda: _show_keys(window),
        launcher=lambda: window.messages.tell(f"Added the launcher {add_launcher()}.", "good"),
    )
    window.commands["launcher"].setVisible(sys.platform != "darwin")


def add_launcher() -> Path:
    """A shortcut on the Windows desktop, or an entry in the applications menu elsewhere."""
    scripts = Path(sysconfig.get_path("scripts"))
    if sys.platform == "win32":
        link = Path(QStandardPaths.writableLocation(Place.DesktopLocation)) / "Swarmscope.lnk"
        if not QFile.link(str(scripts / "swarmscope-window.exe"), str(link)):
            raise InputError(f"{link} cannot be written.")
        return link
    entry = Path(QStandardPaths.writableLocation(Place.ApplicationsLocation)) / "swarmscope.desktop"
    entry.parent.mkdir(parents=True, exist_ok=True)
    # An argument is escaped once for its quotes, and once more as a desktop entry's text.
    escapes = str.maketrans({"\\": "\\\\\\\\", '"': '\\\\"', "`": "\\\\`", "$": "\\\\$", "%": "%%"})
    lines = (
        "[Desktop Entry]",
        "Type=Application",
        "Name=Swarmscope",
        "Comment=From a folder of labelled signals to a verdict on a new one",
        f'Exec="{str(scripts / "swarmscope").translate(escapes)}" %F',
        f"Icon={ICONS / 'swarmscope.svg'}",
        "Terminal=false",
        "Categories=Science;DataVisualization;",
    )
    with replacing(entry) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return entry


def _show_about(window: Frame) -> None:
    _show(
        window,
        f"Swarmscope {version('swarmscope')}",
        paragraph(
            "From a folder of labelled signals to a verdict on a new one, with an accuracy that can be believed."
        ),
        paragraph(DISCLAIMER, "heading"),
        paragraph(
            "It never uses the network. MIT licence; built with Qt for Python, under the LGPL.", "muted"
        ),
    )


def _show_keys(window: Frame) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    rows = [
        (command.text.replace("&", "").removesuffix("…"), keys)
        for name, command in window.commands.commands.items()
        if (keys := window.commands[name].shortcut().toString(native))
    ]
    grid = Grid("Keyboard shortcuts")
    grid.show_table(Table(("Command", "Keys"), [*rows, *_VIEW_KEYS]))
    grid.fit_height(16)
    grid.setMinimumWidth(grid.fontMetrics().averageCharWidth() * 90)
    _show(window, "Keyboard shortcuts", grid)


def _show(window: Frame, title: str, *parts: Part) -> None:
    dialog = Dialog(window, title, *parts, accept="Close")
    dialog.cancel.hide()
    dialog.open()
