"""Keeping the request in step with the data, so that nothing left over from before makes Train fail."""

from collections.abc import Mapping

from ...engine.base.errors import InputError
from ...engine.base.settings import Value, build_settings
from ...engine.estimators.method import Method
from ...engine.evaluation.run import Request
from ...engine.kind import kind_named
from ...engine.targets.classification import Classes
from ...engine.workflow.planning import label_target, methods, setting_groups
from .store import Contents


def target_name(contents: Contents, request: Request) -> str:
    """What Train would predict. The slow part, the look of the labels, was settled with the contents."""
    if contents.dataset and (request.settings.get("predict") or request.classes or request.positive):
        return label_target(contents.dataset, request)
    return contents.usual_target


def suited_methods(contents: Contents, request: Request) -> list[Method]:
    """A kind's own method may read the labels in its own way, unless the user has said what they are."""
    if contents.dataset is None:
        return []
    target = target_name(contents, request)
    free = target == Classes.name and not (request.settings.get("predict") or contents.dataset.options.target)
    return [
        each for each in methods(contents.dataset.kind) if target in each.estimators or (free and each.kind)
    ]


def positive_class(contents: Contents, request: Request) -> str | None:
    """The class to detect: the user's, or else the one that the names settle."""
    if contents.dataset is None:
        return None
    return request.positive or kind_named(contents.dataset.kind).positive(
        list(request.classes or contents.labels)
    )


def following_data(request: Request, before: Contents, now: Contents) -> Request:
    if now.dataset is None:
        return request
    if before.dataset and before.dataset.label_column != now.dataset.label_column:
        request = _without(request, "predict").replace(classes={}, positive=None)
    if now.values is None:
        request = _without(request, "predict")
    return suited(
        _following_labels(request, before.labels if before.dataset else now.labels, now.labels), now
    )


def suited(request: Request, contents: Contents) -> Request:
    """Without the classes, the method and the settings that cannot apply to this data and target."""
    if contents.dataset is None:
        return request
    target, offered = target_name(contents, request), suited_methods(contents, request)
    if target != Classes.name:
        request = request.replace(classes={}, positive=None)
    if target != Classes.name or positive_class(contents, request) is None:
        request = _without(request, "miss_cost", "prevalence")
    method = next((each for each in offered if each.name == request.method), offered[0])
    if contents.marked or Classes.name not in method.estimators:
        request = _without(request, "prevalence")
    if request.settings.get("preset") not in method.presets:
        request = _without(request, "preset")
    groups = setting_groups(contents.dataset.kind, method, None, target)
    settings: dict[str, Value] = {}
    for declared in (groups.kind, groups.method, groups.run):
        own = {key: value for key, value in request.settings.items() if key in declared.model_fields}
        try:
            build_settings(declared, {**groups.defaults, **own})
        except InputError:
            continue
        settings |= own
    return request.replace(
        method=method.name, settings={k: v for k, v in request.settings.items() if k in settings}
    )


def _without(request: Request, *keys: str) -> Request:
    return request.replace(
        settings={own: value for own, value in request.settings.items() if own not in keys}
    )


def _following_labels(request: Request, before: Mapping[str, int], now: Mapping[str, int]) -> Request:
    """Labels that are gone leave their classes, and a new label is a class of its own."""
    classes = {
        name: tuple(each for each in labels if each in now) for name, labels in request.classes.items()
    }
    classes = {name: labels for name, labels in classes.items() if labels}
    placed = {label for labels in classes.values() for label in labels}
    for label in now if classes else ():
        if label not in before and label not in placed:
            classes[label] = (*classes.get(label, ()), label)
    positive = request.positive if request.positive in (classes or now) else None
    return request.replace(classes=classes, positive=positive)
