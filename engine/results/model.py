"""What all models have, whatever they answer with."""

from abc import abstractmethod

from ..base.monitor import Monitor
from ..base.stored import Stored
from ..data.dataset import Dataset, ReadOptions
from .figures import Figures
from .verdict import Verdict


class Card(Stored, tag="card"):
    """What a model says of itself. The workflow fills it in; it holds no file names or patient details."""

    kind: str = ""
    method: str = ""
    headline: str = ""
    figures: Figures | None = None
    warnings: tuple[str, ...] = ()  # repeated with every verdict
    simulated: bool = False
    read_options: ReadOptions | None = None  # answers given for the training files, assumed for new ones


class Model(Stored):
    classes: tuple[str, ...]
    card: Card = Card()

    @abstractmethod
    def expects(self) -> str:
        """The input that it can judge, in a phrase."""

    @abstractmethod
    def judge(self, dataset: Dataset, jobs: int, monitor: Monitor) -> list[Verdict]:
        """One verdict for each sample, in order. A sample that does not fit gets a reason, not an error."""
