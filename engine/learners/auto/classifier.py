"""The default learner."""

from ..base import Learned, Learner, Task
from ..core_methods import AutoSettings, SvmSettings
from ..plain import SvmClassifier


class AutoClassifier(Learner):
    settings_type = AutoSettings

    def _learn(self, task: Task, settings: AutoSettings) -> Learned:
        return SvmClassifier()._learn(task, SvmSettings(C=10.0, balance_classes=settings.balance_classes))
