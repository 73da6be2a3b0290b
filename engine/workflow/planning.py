"""The methods on offer, and what a request's settings come to."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..base.errors import InputError
from ..base.settings import Settings, Value, build_settings, refuse_unknown
from ..base.threads import thread_count
from ..estimators import core_methods, search_methods
from ..estimators.method import Method
from ..evaluation.settings import RunSettings
from ..kind import Kind, Plan, all_kinds, kind_named
from ..results.run import Request


def methods(kind: str | None = None) -> list[Method]:
    """Those that suit a kind of data, or all; the default comes first."""
    default, *plain = core_methods.METHODS
    kinds = [kind_named(kind)] if kind else all_kinds()
    return [default, *(method for each in kinds for method in each.methods), *search_methods.METHODS, *plain]


def method_named(name: str, kind: str) -> Method:
    for method in methods(kind):
        if method.name == name:
            return method
    for other in all_kinds():
        if any(method.name == name for method in other.methods):
            raise InputError(
                f"The method {name!r} is for {other.title} data, and this is {kind_named(kind).title} data."
            )
    raise InputError(
        f"method cannot be {name!r}: it should be one of {', '.join(m.name for m in methods(kind))}."
    )


@dataclass(frozen=True)
class SettingGroups:
    """The settings of one method on one kind of data, and their values where the user sets nothing."""

    kind: type[Settings]
    method: type[Settings]
    run: type[Settings]
    defaults: Mapping[str, Value]  # those that the method, the kind or the preset changes


def setting_groups(kind: str, method: str, preset: str | None = None) -> SettingGroups:
    data, chosen = kind_named(kind), method_named(method, kind)
    if preset is not None and preset not in chosen.presets:
        known = f"it should be {' or '.join(chosen.presets)}" if chosen.presets else f"{method} has none"
        raise InputError(f"preset cannot be {preset!r}: {known}.")
    defaults = _suited(chosen.defaults, data) | dict(data.method_defaults.get(method, {}))
    defaults |= _suited(chosen.presets[preset], data) if preset else {}
    return SettingGroups(data.train_settings, chosen.settings_type, RunSettings, defaults)


def _suited(values: Mapping[str, Value], kind: Kind) -> dict[str, Value]:
    """Without the values that belong to another kind, such as wavelet features for a spectrum."""

    def suits(key: str) -> bool:
        try:
            build_settings(kind.train_settings, {key: values[key]})
        except InputError:
            return False
        return True

    return {key: value for key, value in values.items() if suits(key)}


def make_plan(kind: str, request: Request, jobs: int | None) -> Plan:
    if not 0 <= request.seed < 2**63:
        raise InputError(f"seed cannot be {request.seed}: it should be a whole number from 0.")
    preset = build_settings(RunSettings, request.settings).preset
    groups = setting_groups(kind, request.method, preset)
    refuse_unknown(request.settings, [groups.kind, groups.method, groups.run])
    values = {**groups.defaults, **request.settings}
    return Plan(
        request=request,
        method=method_named(request.method, kind),
        method_settings=build_settings(groups.method, values),
        kind_settings=build_settings(groups.kind, values),
        run_settings=build_settings(groups.run, values),
        jobs=thread_count(jobs),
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
