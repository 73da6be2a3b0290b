"""The ways in: choosing or dropping data, projects and models, and the questions that reading raises."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from ..engine.base.words import listed
from ..engine.data.dataset import ReadOptions
from ..engine.store.model_file import MODEL_SUFFIX
from ..engine.store.project import PROJECT_SUFFIX
from ..widgets.dialogs import ChoiceDialog, QuestionDialog, ReadingDialog
from ..widgets.tables.import_dialog import ImportDialog
from ..widgets.wording import in_window_words
from .frame import Frame
from .leaving import may_leave
from .pages.page import do_work
from .session.session import Question
from .session.sources import Unread
from .state import State

Take = Callable[[list[Path]], object]

PROJECT_FILES = f"Swarmscope project (*{PROJECT_SUFFIX})"
MODEL_FILES = f"Swarmscope model (*{MODEL_SUFFIX})"

_LOGS = "CSV (*.csv);;Excel workbook (*.xlsx);;Tab-separated text (*.tsv)"
_MAX_IN_MENU = 12


class Opening:
    def __init__(self, window: Frame, state: State) -> None:
        self._state, self._window = state, window
        self._session, self._sources, self._classifying = state.session, state.sources, state.classifying
        self._window.commands.bind(
            open_folder=lambda: self._folder("Open a folder of signals", self.open),
            open_files=lambda: self._files("Open files", self.open),
            open_project=lambda: self._file("Open a project", PROJECT_FILES, self.open),
            open_model=lambda: self._file("Open a model", MODEL_FILES, self.open),
            add_folder=lambda: self._folder("Add a folder", self._sources.add),
            add_files=lambda: self._files("Add files", self._sources.add),
            labels_file=lambda: self._side_file("labels"),
            events_file=lambda: self._side_file("events"),
            reading=self._ask_reading,
            locate=self._locate,
            choose_log=self._choose_log,
            read_again=self._sources.find_and_read,
            classify_files=lambda: self._files("Classify files", self._classify),
            classify_folder=lambda: self._folder("Classify a folder", self._classify),
            watch=lambda: self._folder("Watch a folder", self._watch),
        )
        self._window.commands.bind_submenu("recent", self._recent)
        self._window.commands.bind_submenu(
            "remove_source",
            lambda: [
                (str(each), partial(self._sources.remove, each)) for each in self._session.contents.sources
            ],
        )
        self._session.asked.connect(self._ask)
        self._session.replaced.connect(self._offer_watch)
        self._sources.unread.connect(self._offer_other_reading)

    def open(self, paths: Sequence[Path]) -> None:
        """A project, a model with files to classify, or data for a new project."""
        models = [path for path in paths if path.suffix.casefold() == MODEL_SUFFIX]
        projects = [path for path in paths if path.suffix.casefold() == PROJECT_SUFFIX]
        if models:
            self._classifying.open_model(
                models[0], [path for path in paths if path not in (*models, *projects)]
            )
        elif paths and may_leave(self._window, self._session, lambda: self.open(paths)):
            self._sources.open_project(projects[0]) if projects else self._sources.open(paths)

    def dropped(self, paths: Sequence[Path]) -> None:
        """What is meant depends on the page; where that does not settle it, ask."""
        page, has_model = self._window.current, self._classifying.model is not None
        choices: dict[str, Callable[[], object]] = {}
        if page != "start" and not any(
            path.suffix.casefold() in (MODEL_SUFFIX, PROJECT_SUFFIX) for path in paths
        ):
            if has_model and page != "data":
                choices["Classify"] = lambda: self._classify(paths)
            if self._session.dataset and not (has_model and page == "classify"):
                choices["Add to the data"] = lambda: self._sources.add(paths)
        if not choices:
            self.open(paths)
        elif page == "classify" and has_model:
            self._classify(paths)
        else:
            choices["Start a new project"] = lambda: self.open(paths)
            names = listed([path.name for path in paths], 3)
            ChoiceDialog(self._window, "What should be done with this?", names, choices).open()

    def _locate(self) -> None:
        """Ask where the first missing source has gone."""
        old = self._sources.missing[0]
        title, take = f"Where is {old.name} now?", lambda paths: self._sources.relink(old, paths[0])
        self._file(title, "", take) if old.suffix[1:2].isalpha() else self._folder(title, take)

    def _choose_log(self) -> None:
        """A log that exists is continued, so the dialog does not ask whether to replace it."""
        start, keep = str(Path(self._last_folder(), "log.csv")), QFileDialog.Option.DontConfirmOverwrite
        name, picked = QFileDialog.getSaveFileName(self._window, "Add verdicts to", start, _LOGS, "", keep)
        if name:
            endings = re.findall(r"\*(\.\w+)", picked + _LOGS)
            log = Path(name if name.casefold().endswith(tuple(endings)) else name + endings[0])
            self._classifying.watching.change(log=log)

    def _offer_watch(self) -> None:
        """An operator's project opens on the page that offers to resume its watch."""
        if self._classifying.watching.interrupted:
            self._state.runner.soon(lambda: self._window.go("classify"), owner=self._session)

    def _classify(self, paths: Sequence[Path]) -> None:
        self._classifying.classify(paths, score=True)
        self._window.go("classify")

    def _watch(self, paths: Sequence[Path]) -> None:
        self._classifying.watch(paths[0])
        self._window.go("classify")

    def _side_file(self, role: str) -> None:
        options = self._session.contents.options

        def use(paths: list[Path]) -> None:
            self._sources.read_again(options.replace(**{role: str(paths[0]) if paths else None}))

        def choose() -> None:
            self._file(f"Choose the file of {role}", "", use)

        if current := getattr(options, role):
            choices = {"Choose another…": choose, "Stop using it": lambda: use([])}
            ChoiceDialog(self._window, f"The {role} come from a file", current, choices).open()
        else:
            choose()

    def _recent(self) -> list[tuple[str, Callable[[], object]]]:
        recent = self._window.preferences.recent()[:_MAX_IN_MENU]
        return [(each.text(), partial(self.open, [Path(each.path)])) for each in recent]

    def _ask(self, question: Question) -> None:
        """Once, even if several queued runs lack the same thing."""
        if not any(dialog.isVisible() for dialog in self._window.findChildren(QuestionDialog)):
            QuestionDialog(self._window, question.error, question.answer).open()

    def _ask_reading(self) -> None:
        def answer(options: ReadOptions) -> None:
            self._sources.read_again(options)

        ReadingDialog(self._window, self._session.contents.options, self._session.kind or None, answer).open()

    def _offer_other_reading(self, unread: Unread) -> None:
        def ask() -> None:
            if unread.kind != "table" or not all(source.is_file() for source in unread.sources):
                ReadingDialog(self._window, unread.options, unread.kind, unread.retry).open()
                return
            dialog = ImportDialog(unread.sources, unread.options, self._window)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.work_requested.connect(partial(do_work, self._session, self))
            dialog.options_chosen.connect(unread.retry)
            dialog.read_again()
            dialog.open()

        self._window.messages.tell(in_window_words(unread.reason), "problem", "Read it another way…", ask)

    def _folder(self, title: str, take: Take) -> None:
        self._take([QFileDialog.getExistingDirectory(self._window, title, self._last_folder())], take)

    def _files(self, title: str, take: Take) -> None:
        self._take(QFileDialog.getOpenFileNames(self._window, title, self._last_folder())[0], take)

    def _file(self, title: str, types: str, take: Take) -> None:
        self._take([QFileDialog.getOpenFileName(self._window, title, self._last_folder(), types)[0]], take)

    def _last_folder(self) -> str:
        return self._window.preferences.get("folder/open", "")

    def _take(self, names: list[str], take: Take) -> None:
        if paths := [Path(name) for name in names if name]:
            self._window.preferences.set("folder/open", str(paths[0].parent))
            take(paths)
