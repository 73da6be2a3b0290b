"""The methods on offer, what is to be predicted, and what a request's settings come to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..base.errors import InputError
from ..base.plugins import plugins
from ..base.settings import Settings, Value, build_settings, refuse_unknown
from ..base.threads import thread_count
from ..base.words import listed
from ..data.dataset import Dataset
from ..data.quantities import is_continuous
from ..estimators.method import Method
from ..evaluation.plan import Plan
from ..evaluation.run import Request
from ..evaluation.settings import RunSettings
from ..kind import Kind, kind_named
from ..targets.classification import Classes
from ..targets.regression import Quantity

_AS_QUANTITY = (
    "The labels are numbers, so they were predicted as a quantity. "
    "To keep them as classes, set predict=classes."
)


def methods(kind: str | None = None) -> list[Method]:
    """Those that suit a kind of data, or all. The default comes first, and then the kind's own."""
    suited = [method for method in plugins("methods").values() if kind is None or method.kind in (None, kind)]
    return sorted(
        suited, key=lambda method: (method.name != Request().method, method.kind is None, method.rank)
    )


def method_named(name: str, kind: str) -> Method:
    method = next((each for each in methods() if each.name == name), None)
    if method is None:
        names = ", ".join(each.name for each in methods(kind))
        raise InputError(f"method cannot be {name!r}: it should be one of {names}.")
    if method.kind and method.kind != kind:
        own, given = kind_named(method.kind).title, kind_named(kind).title
        raise InputError(f"The method {name!r} is for {own} data, and this is {given} data.")
    return method


def as_method(method: Any, kind: str) -> Method:
    """From a name, or from any scikit-learn estimator."""
    if isinstance(method, str | Method):
        return method_named(method, kind) if isinstance(method, str) else method
    from ..estimators.foreign import foreign_method

    return foreign_method(method)


def label_target(dataset: Dataset, request: Request) -> str:
    """Whether the labels are classes or a quantity: as the user says, or else by their look."""
    asked = build_settings(RunSettings, {"predict": request.settings.get("predict")}).predict
    if asked or dataset.options.target:
        return asked or Quantity.name
    counts = dataset.label_counts()
    named = request.classes or request.positive
    continuous = not named and is_continuous(counts) and counts == kind_named(dataset.kind).labels(dataset)
    return Quantity.name if continuous else Classes.name


def target_of(dataset: Dataset, request: Request, method: Method) -> str:
    """What this method would predict. Choosing one that is only for quantities says that the labels are one."""
    target, (own, *others) = label_target(dataset, request), method.estimators
    if target in method.estimators:
        return target
    if not (dataset.options.target or request.settings.get("predict") or others) and own != Classes.name:
        return own
    what, fix = ("classes", "") if target == Classes.name else ("a quantity", ", or set predict=classes")
    names = [each.name for each in methods(dataset.kind) if target in each.estimators]
    raise InputError(
        f"The method {method.name!r} cannot predict {what}. Choose one of {listed(names, 30)}{fix}."
    )


@dataclass(frozen=True)
class SettingGroups:
    """The settings of one method on one kind of data, and their values where the user sets nothing."""

    kind: type[Settings]
    method: type[Settings]
    run: type[Settings]
    defaults: Mapping[str, Value]  # those that the method, the kind or the preset changes


def setting_groups(
    kind: str, method: str | Method, preset: str | None = None, target: str = Classes.name
) -> SettingGroups:
    data, chosen = kind_named(kind), as_method(method, kind)
    if preset is not None and preset not in chosen.presets:
        known = f"it should be {' or '.join(chosen.presets)}" if chosen.presets else f"{chosen.name} has none"
        raise InputError(f"preset cannot be {preset!r}: {known}.")
    defaults = _suited(chosen.defaults, data) | dict(data.method_defaults.get(chosen.name, {}))
    defaults |= _suited(chosen.presets[preset], data) if preset else {}
    return SettingGroups(data.train_settings, chosen.settings_for(target), RunSettings, defaults)


def _suited(values: Mapping[str, Value], kind: Kind) -> dict[str, Value]:
    """Without the values that belong to another kind, such as wavelet features for a spectrum."""

    def suits(key: str) -> bool:
        try:
            build_settings(kind.train_settings, {key: values[key]})
        except InputError:
            return False
        return True

    return {key: value for key, value in values.items() if suits(key)}


def make_plan(
    dataset: Dataset,
    request: Request,
    jobs: int | None,
    method: Method | None = None,
    may_give_way: bool = True,
) -> Plan:
    """`method` stands in for one that has no registered name. The default gives way to one that the data needs."""
    if not 0 <= request.seed < 2**63:
        raise InputError(f"seed cannot be {request.seed}: it should be a whole number from 0.")
    method, notes = method or method_named(request.method, dataset.kind), []
    target = target_of(dataset, request, method)
    unasked = not (dataset.options.target or request.settings.get("predict"))
    if unasked and target == Quantity.name and Classes.name in method.estimators:
        notes.append(_AS_QUANTITY)
    elif (
        unasked
        and may_give_way
        and method.name == Request().method
        and (usual := kind_named(dataset.kind).usual_method(dataset))
    ):
        method, notes = method_named(usual[0], dataset.kind), [usual[1]]
        target = target_of(dataset, request, method)
    groups = setting_groups(
        dataset.kind, method, build_settings(RunSettings, request.settings).preset, target
    )
    refuse_unknown(request.settings, [groups.kind, groups.method, groups.run])
    values = {**groups.defaults, **request.settings}
    return Plan(
        request=request,
        target=target,
        method=method,
        method_settings=build_settings(groups.method, values),
        kind_settings=build_settings(groups.kind, values),
        run_settings=build_settings(RunSettings, values),
        jobs=thread_count(jobs),
        notes=tuple(notes),
    )


def make_request(request: Request | None, changes: Mapping[str, object]) -> Request:
    """Keywords are `Request` fields or settings."""
    request = request or Request()
    fields = {
        key: value for key, value in changes.items() if key in Request.model_fields and value is not None
    }
    settings = {key: value for key, value in changes.items() if key not in Request.model_fields}
    if isinstance(classes := fields.get("classes"), Mapping):
        fields["classes"] = {name: (own,) if isinstance(own, str) else own for name, own in classes.items()}
    request = request.replace(**fields)
    return request.replace(settings=request.settings | settings)
