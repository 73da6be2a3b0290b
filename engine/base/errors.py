"""Errors whose message is written for the user. Anything else that escapes the engine is a bug."""


class SwarmscopeError(Exception):
    """The base of all errors that are shown to the user as they are."""


class InputError(SwarmscopeError, ValueError):
    """A file, option or data set cannot be used. The message names the cause and, if it can, the fix."""


class NeedsAnswerError(InputError):
    """The files lack something that only the user knows; `option` is the `ReadOptions` field that gives it."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


class CannotJudgeError(InputError):
    """A sample does not fit the features or the model: it is left out of training and gets no verdict."""


class NothingToScoreError(InputError):
    """No sample both has a label that the model knows and is new to it."""


class CancelledError(SwarmscopeError):
    """The user cancelled the work."""
