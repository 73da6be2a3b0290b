"""Asking before a project is closed with results that are not in it."""

from collections.abc import Callable

from ..widgets.dialogs import ChoiceDialog
from .frame import Frame
from .session.session import Session


def may_leave(window: Frame, session: Session, go_on: Callable[[], object]) -> bool:
    """False if results would be lost with the project: the user is then asked, and may `go_on`."""
    unsaved = [entry for entry in session.entries if entry.unsaved]
    if not (unsaved or session.unsaved_memos):
        return True

    def abandon() -> None:
        for entry in unsaved:
            entry.unsaved = False
        session.unsaved_memos.clear()
        go_on()

    choices = {"Save elsewhere…": window.commands["save_as"].trigger, "Lose them": abandon}
    text = "They could not be written to the project. Save it in another place to keep them."
    ChoiceDialog(window, "Some results are not saved", text, choices).open()
    return False
