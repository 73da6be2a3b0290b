"""All that the pages share. They know neither the window nor each other."""

from PySide6.QtCore import QObject, Signal

from .jobs import JobRunner
from .preferences import Preferences
from .session.classifying import Classifying
from .session.groups import Groups
from .session.review import Reviewing
from .session.session import Session
from .session.sources import Sources
from .session.training import Training


class State(QObject):
    """A page asks for what is not its own with a signal, and the workbench passes it on."""

    theme_changed = Signal()
    selection_changed = Signal()
    page_requested = Signal(str)
    samples_requested = Signal(object, str)  # names of training samples to list, and why
    verdicts_requested = Signal(object, object, str)  # the same for an evaluation, whose Run comes first
    labels_requested = Signal()
    groups_requested = Signal()
    export_requested = Signal(object, str)  # a Table, and a file name to suggest
    told = Signal(str, str)  # a message and its tone

    def __init__(self, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.runner = JobRunner(self)
        self.session = Session(self.runner)
        self.sources = Sources(self.session)
        self.groups = Groups(self.session)
        self.training = Training(self.session, self.sources)
        self.classifying = Classifying(self.session)
        self.reviewing = Reviewing(self.session, self.sources)
        self.has_selection = False  # the page that shows has samples selected

    def go(self, page: str) -> None:
        self.page_requested.emit(page)
