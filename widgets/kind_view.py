"""The three views that each kind of data has. Its folder's `views.py` holds them as `VIEWS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ..engine.base.monitor import Monitor
from ..engine.base.settings import Value
from ..engine.data.dataset import Dataset, Sample
from ..engine.evaluation.run import Run
from ..engine.kind import FOLDERS
from ..engine.pipeline.model import Model
from ..engine.pipeline.verdict import Verdict


@dataclass(frozen=True)
class Work:
    """Something slow that a view wants done. `compute` must not touch Qt; `done` is called on the GUI thread."""

    key: str  # newer work with this key, from the same view, cancels it and drops its result
    compute: Callable[[Monitor], Any]
    done: Callable[[Any], None]
    failed: Callable[[str], None] | None = None  # gets the message; by default the window shows it


class KindView(QWidget):
    """After a change of theme the window calls the view's `show_...` again."""

    work_requested = Signal(object)  # Work
    export_requested = Signal(object, str)  # a Table, and a file name to suggest

    def request(
        self,
        key: str,
        compute: Callable[[Monitor], Any],
        done: Callable[[Any], None],
        failed: Callable[[str], None] | None = None,
    ) -> None:
        self.work_requested.emit(Work(key, compute, done, failed))


class DataView(KindView):
    """The signal in its trade's own view, in about 900 x 560 pixels."""

    sample_edited = Signal(object, str)  # the Sample with new events or ignored parts, and a name for Undo
    settings_changed = Signal(object)  # a dict of training settings chosen here, such as preparation steps
    read_options_changed = Signal(object)  # ReadOptions to read the same sources with again

    def show_samples(self, dataset: Dataset, selected: Sequence[Sample]) -> None:
        """At least one is selected. Called again after every edit, so keep the place within the same content."""
        raise NotImplementedError

    def show_epoch(self, epoch: str) -> None:
        """Go to an epoch of the shown sample, given by what its name adds to the sample's, such as "@ 12 s"."""

    def show_settings(self, values: Mapping[str, Value]) -> None:
        """The training settings that the user has set, here or elsewhere. May come before `show_samples`."""


class RunView(KindView):
    """A run's chosen features or rules drawn on the signal, in about 1000 x 420 pixels."""

    run_edited = Signal(object)  # a new Run, made from this one by hand
    training_requested = Signal(object)  # a Request to run on the open data

    def show_run(self, run: Run, dataset: Dataset | None) -> None:
        """`dataset` is None when the run's files are not open."""
        raise NotImplementedError


class VerdictView(KindView):
    """One verdict's evidence on its signal, in about 850 x 480 pixels."""

    reviewed = Signal(
        object, object, str
    )  # the Verdict before and after the user's edit, and a name for Undo
    added_to_training = Signal(object, object)  # the reviewed Verdict, and its Sample

    def show_verdict(self, verdict: Verdict, sample: Sample, model: Model) -> None:
        """Also called for "cannot judge", and again after every change to the verdict's review."""
        raise NotImplementedError


@dataclass(frozen=True)
class KindViews:
    data: type[DataView]
    run: type[RunView]
    verdict: type[VerdictView]


def views_for(kind: str) -> KindViews:
    return import_module(f"{__package__}.{FOLDERS[kind]}.views").VIEWS
