"""A search while it runs: its replay, with its curves on a second tab."""

from PySide6.QtWidgets import QTabWidget

from ...engine.data.dataset import Dataset
from ..convergence import Convergence
from ..layout import card
from .history import Curves, Spectra, live_histories, spectra_in
from .player import Replay


class LiveSearch(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.replay, self.convergence = Replay(), Convergence()
        self._job: object = None
        self._spectra: Spectra = {}
        self._shown: tuple[Curves, bool] = {}, False
        self.setAccessibleName("The search as it runs")
        self.addTab(self.replay, "Live")
        self.addTab(card(self.convergence), "Curves")
        self.currentChanged.connect(self._draw_curves)

    def show_curves(self, job: object, curves: Curves, racing: bool, dataset: Dataset | None) -> None:
        """The replay starts again when `job` is another."""
        self._shown = curves, racing
        if job is self._job:
            self.replay.follow(live_histories(curves, racing, self._spectra))
        else:
            rules = any(steps and steps[0].text for steps in curves.values())
            self._job, self._spectra = job, spectra_in(dataset) if rules else {}
            self.replay.start(live_histories(curves, racing, self._spectra))
        self._draw_curves()

    def _draw_curves(self) -> None:
        if self.currentWidget() is not self.replay:
            self.convergence.show_curves(*self._shown)
