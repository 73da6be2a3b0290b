"""A method: the name that a user picks, its settings, and its estimator for each target."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..base.errors import InputError
from ..base.settings import Settings, Value

EstimatorFactory = Callable[[Any, int, int], Any]  # from settings, a seed and a number of threads


@dataclass(frozen=True)
class Method:
    """Plain data, so that listing methods imports neither scikit-learn nor numba.

    `estimators` maps a target's name, such as "classes", to a reference "package.module:Class" or to a callable.
    With None, the method's `prepare` supplies the estimator.
    """

    name: str
    title: str
    summary: str  # one plain sentence
    settings_type: type[Settings]
    estimators: Mapping[str, str | EstimatorFactory | None]
    defaults: Mapping[str, Value] = field(default_factory=dict)  # under the preset's and the user's settings
    presets: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)  # other kinds' keys are ignored
    target_settings: Mapping[str, type[Settings]] = field(default_factory=dict)  # where not `settings_type`
    kind: str | None = None  # the only kind of data that it suits
    prepare: str | None = None  # a reference to what it calls in place of the kind's `prepare`
    rank: int = 100  # its place in lists

    def settings_for(self, target: str) -> type[Settings]:
        return self.target_settings.get(target, self.settings_type)

    def estimator(self, target: str, settings: Settings | None = None, seed: int = 0, jobs: int = 1) -> Any:
        """An unfitted estimator for the target of that name."""
        if (factory := self.estimators.get(target)) is None:
            wanted = "a quantity" if target == "quantity" else target
            raise InputError(f"The method {self.name} cannot predict {wanted}: choose another method.")
        return (pkgutil.resolve_name(factory) if isinstance(factory, str) else factory)(settings, seed, jobs)
