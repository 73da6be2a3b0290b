"""Every command of the window, declared once: its menu, words, keys, icon, and when it can be used."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QPushButton

from ..widgets.controls import button
from ..widgets.icons import set_icon
from ..widgets.labels import no_mnemonic

if TYPE_CHECKING:
    from .state import State

Key = QKeySequence.StandardKey
When = Callable[["State"], object]


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    keys: str | Key = ""
    icon: str = ""
    tip: str = ""
    when: When = lambda _: True
    checkable: bool = False
    submenu: bool = False  # filled each time it opens


def _project(state: State) -> object:
    return state.session.contents.path


def _sources(state: State) -> object:
    return state.session.contents.sources


def _data(state: State) -> object:
    return state.session.dataset and not state.sources.busy


def _queue(state: State) -> object:
    return state.training.queue


def _selection(state: State) -> object:
    return _data(state) and state.has_selection


def _trainable(state: State) -> object:
    return state.training.ready


def _result(state: State) -> object:
    return state.session.shown


def _run(state: State) -> object:
    return state.session.shown_run


def _own_result(state: State) -> object:
    return (shown := state.session.shown) and not shown.is_evaluation


def _own_model(state: State) -> object:
    return _run(state) and _own_result(state)


def _model(state: State) -> object:
    return state.classifying.model


def _verdicts(state: State) -> object:
    return state.classifying.shown


def _group_verdicts(state: State) -> object:
    return (shown := state.classifying.shown) and any(each.of_group for each in shown.record.verdicts)


# fmt: off
MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command("open_folder", "Open a &folder…", Key.Open, "folder", "Start a project from a folder of signals."),
        Command("open_files", "&Open files…", "Ctrl+Shift+O", "file", "Start a project from files, a table or a zip."),
        Command("open_project", "Open a &project…", "Ctrl+Shift+P"),
        Command("recent", "&Recent projects", submenu=True, when=lambda s: s.preferences.recent()),
        None,
        Command("save", "&Save project", Key.Save, tip="Every change is saved as it is made.", when=_project),
        Command("save_as", "Save project &as…", "Ctrl+Shift+S"),
        Command("picture", "Save a p&icture of", submenu=True),
        None,
        Command("close_project", "&Close project", "Ctrl+W", when=_project),
        Command("quit", "&Quit", "Ctrl+Q"),
    ),
    "&Edit": (
        Command("undo", "&Undo", Key.Undo, when=lambda state: state.session.contents.undo),
        Command("redo", "&Redo", Key.Redo, when=lambda state: state.session.contents.redo),
        None,
        Command("find", "&Find samples", Key.Find, "search", when=_data),
        Command("label", "Set &label…", "Ctrl+L", "label", "Give the selected samples a label.", _selection),
        Command("group", "Set &group…", "Ctrl+G", "group", "Say who or what the samples came from.", _selection),
        Command("remove", "Re&move samples", "", "remove", "Leave the samples out. The files stay.", _selection),
        Command("bring_back", "&Bring back removed samples", when=lambda state: state.session.contents.removed),
    ),
    "&Data": (
        Command("add_folder", "Add a &folder…", "", "folder", when=_data),
        Command("add_files", "&Add files…", "", "file", when=_data),
        Command("remove_source", "Remove a &source", submenu=True, when=lambda s: len(s.session.contents.sources) > 1),
        None,
        Command("column", "What to &predict…", tip="Take the labels from a column, folder or name.", when=_data),
        Command("groups", "Show the &groups", tip="See who was grouped with whom, and change it.", when=_data),
        Command("labels_file", "&Labels from a sheet…", when=_data),
        Command("events_file", "&Events from a file…", when=lambda s: _data(s) and s.session.kind == "eeg"),
        Command("reading", "&How to read the files…", "", "options", "Give the rate, unit or layout.", _sources),
        Command("read_again", "&Read the files again", "F5", when=_sources),
        Command("locate", "L&ocate a moved source…", "", "folder", when=lambda state: state.sources.missing),
        None,
        Command("export_numbers", "Export the selected file's &numbers…", when=_selection),
        Command("export_features", "E&xport features…", when=_trainable),
    ),
    "&Run": (
        Command("train", "&Train", "Ctrl+T", "train", "Train a model, and test it on unseen data.", _trainable),
        Command("compare", "Com&pare methods…", "", "compare", "Run several methods on the same tests.", _trainable),
        Command("cancel", "&Cancel all runs", "Ctrl+.", "close", when=_queue),
        None,
        Command("save_model", "Save &model…", "Ctrl+M", "save", "Save the model, to use it elsewhere.", _own_model),
        Command("report", "&Report…", "Ctrl+R", "report", "Write a PDF or HTML report of this result.", _result),
        Command("export_tables", "&Export a table", submenu=True, when=_result),
        Command("repeat", "Repeat e&xactly", when=lambda state: _own_result(state) and _trainable(state)),
        Command("copy_command", "Copy as a command &line", when=_run),
        Command("delete_result", "&Delete this result…", "", "remove", when=_result),
    ),
    "&Classify": (
        Command("classify_files", "Classify &files…", "Ctrl+K", "file", "Give new files a verdict.", _model),
        Command("classify_folder", "Classify a f&older…", "Ctrl+Shift+K", "folder", when=_model),
        Command("watch", "&Watch a folder…", "", "watch", "Classify files as an instrument writes them.", _model),
        Command("choose_log", "Choose the watch's &log…", when=lambda state: state.classifying.watched),
        Command("classify_options", "&How to read new files…", "", "options", "Give a rate or channel.", _model),
        Command("open_model", "Open a &model…", "Ctrl+Shift+M", "", "Classify with a model that was saved earlier."),
        None,
        Command("export_verdicts", "&Export verdicts…", "", "save", "Save the list as CSV or xlsx.", _verdicts),
        Command("export_group_verdicts", "Export verdicts by &group…", "", "save", when=_group_verdicts),
        Command("report_verdicts", "&Report on verdicts…", "", "report", "Write a PDF or HTML report.", _verdicts),
        Command("new_list", "Start a &new list", tip="These verdicts stay in the project.", when=_verdicts),
    ),
    "&View": (
        Command("go_start", "&Start", "Ctrl+0", "home"),
        Command("go_data", "&Data", "Ctrl+1", "data"),
        Command("go_train", "&Train", "Ctrl+2", "train"),
        Command("go_results", "&Results", "Ctrl+3", "results"),
        Command("go_classify", "&Classify", "Ctrl+4", "classify"),
        None,
        Command("theme_system", "Theme of the s&ystem", checkable=True),
        Command("theme_light", "&Light", checkable=True),
        Command("theme_dark", "Dar&k", checkable=True),
        None,
        Command("dismiss", "Dismiss &messages", "Ctrl+D"),
        Command("full_screen", "&Full screen", "F11"),
    ),
    "&Help": (
        Command("keys", "&Keyboard shortcuts", "F1"),
        Command("launcher", "Add a &desktop launcher"),
        Command("about", "&About Swarmscope", icon="info"),
    ),
}
# fmt: on


class Actions(QObject):
    """Makes the menus. Whoever carries a command out binds it; buttons for it follow its state."""

    asked = Signal(str)  # a command's name, to `carry_out` once its handler is there
    menu_opening = Signal()

    def __init__(self, bar: QMenuBar) -> None:
        super().__init__(bar)
        self._handlers: dict[str, Callable[[], object]] = {}
        self.commands = {each.name: each for menu in MENUS.values() for each in menu if each}
        self._actions: dict[str, QAction] = {}
        self._submenus: dict[str, QMenu] = {}
        for title, commands in MENUS.items():
            menu = bar.addMenu(title)
            menu.aboutToShow.connect(self.menu_opening)
            for command in commands:
                menu.addSeparator() if command is None else self._add(command, menu)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, **handlers: Callable[[], object]) -> None:
        self._handlers |= handlers

    def bind_submenu(self, name: str, entries: Callable[[], list[tuple[str, Callable[[], object]]]]) -> None:
        menu = self._submenus[name]

        def fill() -> None:
            menu.clear()
            for text, handler in entries():
                menu.addAction(no_mnemonic(text)).triggered.connect(lambda _=False, own=handler: own())
            if menu.isEmpty():
                menu.addAction("Nothing on this page").setEnabled(False)

        menu.aboutToShow.connect(fill)

    def button(self, name: str, text: str | None = None, role: str = "") -> QPushButton:
        """With empty `text` it shows only its icon."""
        command, action = self.commands[name], self[name]
        words = command.text.replace("&", "")
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        tip = (command.tip or words) + (f" ({keys})" if keys else "")
        result = button(words if text is None else text, action.trigger, command.icon, role, tip)
        result.setAccessibleName((text or words).removesuffix("…"))
        result.setEnabled(action.isEnabled())
        action.enabledChanged.connect(result.setEnabled)
        return result

    def menu_button(self, text: str, tip: str, *names: str) -> QPushButton:
        result = button(text, role="menu", tip=tip)
        menu = QMenu(result)
        menu.addActions([self[name] for name in names])
        result.setMenu(menu)
        return result

    def refresh(self, state: State) -> None:
        for name, command in self.commands.items():
            self[name].setEnabled(bool(command.when(state)))

    def carry_out(self, name: str) -> None:
        if self[name].isEnabled() and name in self._handlers:
            self._handlers[name]()

    def _add(self, command: Command, menu: QMenu) -> None:
        if command.submenu:
            submenu = self._submenus[command.name] = QMenu(command.text, menu)
            action = menu.addMenu(submenu)
        else:
            action = menu.addAction(command.text)
            action.triggered.connect(lambda: self.asked.emit(command.name))
        if isinstance(command.keys, Key):
            action.setShortcuts(command.keys)
        else:
            action.setShortcut(QKeySequence(command.keys))
        action.setCheckable(command.checkable)
        if command.icon:
            set_icon(action, command.icon)
        self._actions[command.name] = action
