"""The class to detect. It stands beside a Train button, and nowhere else."""

from PySide6.QtWidgets import QWidget

from ...engine.targets.classification import Classes
from ...engine.workflow.truth import MAX_CLASSES
from ...widgets.controls import Chooser
from ...widgets.labels import label
from ...widgets.layout import row
from ..session.requests import positive_class
from ..session.session import Session

_TIP = "Sensitivity is the share of this class that is found. With none chosen, each class's recall is given."


class PositiveChoice(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.chooser = session, Chooser("Class to detect", 10, _TIP)
        self.chooser.on_choice(lambda name: session.set_task(session.request.replace(positive=name)))
        row(label("Class to detect"), (self.chooser, 1), on=self)

    def draw(self) -> None:
        """Where the names settle it, that class is shown. Nothing is guessed."""
        contents, request = self._session.contents, self._session.request
        classes = list(request.classes or contents.labels)
        applies = self._session.target == Classes.name and 2 <= len(classes) <= MAX_CLASSES
        self.setVisible(applies)
        if applies:
            settled = positive_class(contents, request.replace(positive=None))
            none = [] if settled else [("Not chosen", None)]
            self.chooser.offer([*none, *((name, name) for name in classes)], request.positive or settled)
