"""What every kind's run view says when it has no features to draw on the signal."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from ..engine.base.words import listed
from ..engine.evaluation.run import Run
from ..engine.reporting.sentences import features_sentence

_MAX_NAMED = 5


def uses_all_alike(run: Run) -> bool:
    """Whether `selected` only counts up, and so ranks nothing. An evaluation lists just the first of them."""
    count = len(run.selected if run.evaluation.design == "outside" else run.features.names)
    return run.importance is None and count > 1 and run.selected == tuple(range(count))


def centre_if_alone(sentence: QLabel, alone: bool) -> None:
    """With no picture under it, it stands in the middle of the view."""
    sentence.setAlignment(
        Qt.AlignmentFlag.AlignCenter if alone else Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
    )


def why_not_drawn(run: Run, placed: bool) -> str:
    """Empty if the features can be drawn. `placed` says whether the view knows where each lies."""
    if not run.selected:
        if run.evaluation.design == "outside":
            return "An evaluation does not tell which features matter most. The run that trained the model shows them."
        return "This method does not single out features."
    if placed:
        return ""
    text = f"The model's steps make features that have no place on the signal. {features_sentence(run)}"
    if uses_all_alike(run):
        return text
    return f"{text} It is led by {listed(run.selected_names[:_MAX_NAMED], _MAX_NAMED)}."
