"""A method is a learner under the name that the user picks it by."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..base.settings import Settings, Value

if TYPE_CHECKING:
    from .base import Learner


@dataclass(frozen=True)
class Method:
    """Listing methods must not import scikit-learn, so `learner` imports its class only when called."""

    name: str
    title: str
    summary: str  # one plain sentence
    settings_type: type[Settings]
    learner: Callable[[], type["Learner"]] | None  # None: its kind of data runs it, in `Kind.study`
    defaults: Mapping[str, Value] = field(default_factory=dict)  # under the preset's and the user's settings
    presets: Mapping[str, Mapping[str, Value]] = field(
        default_factory=dict
    )  # keys of other kinds are ignored
