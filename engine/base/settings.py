"""A setting is declared once; its form field, `--set` key, help and saved form all come from that."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ConfigDict, Field, ValidationError

from .errors import InputError
from .stored import Stored

Value = bool | int | float | str | None


class Settings(Stored):
    """Fields are a bool, int, float, str or Literal, made with `setting`. `None` means "decide for me"."""

    model_config = ConfigDict(allow_inf_nan=False)


S = TypeVar("S", bound=Settings)


def setting(
    default: Value,
    help: str,
    *,
    title: str | None = None,
    low: float | None = None,
    high: float | None = None,
    unit: str = "",
    path: bool = False,
) -> Any:
    """Declare a field with its one sentence of help, its inclusive range and its unit.

    `path` says that it may name a file or folder, which outputs then spare and reports show without its folders.
    """
    extra: dict[str, Any] = {"unit": unit, "path": path}
    return Field(default, title=title, description=help, ge=low, le=high, json_schema_extra=extra)


def path_keys(declared: type[Settings] = Settings) -> frozenset[str]:
    """Those declared with `path`, in this class and in all that have been derived from it."""
    extras = {key: field.json_schema_extra for key, field in declared.model_fields.items()}
    own = frozenset(key for key, extra in extras.items() if isinstance(extra, dict) and extra.get("path"))
    return own.union(*map(path_keys, declared.__subclasses__()))


@dataclass(frozen=True)
class SettingInfo:
    """All that a form or a help page needs to show one setting."""

    key: str
    title: str
    help: str
    type: str  # "boolean", "integer", "number" or "string"
    default: Value
    optional: bool
    choices: tuple[str, ...]
    low: float | None
    high: float | None
    unit: str


def describe_settings(declared: type[Settings]) -> list[SettingInfo]:
    infos = []
    for key, schema in declared.model_json_schema().get("properties", {}).items():
        options = schema.get("anyOf", [schema])
        main = next(option for option in options if option.get("type") != "null")
        infos.append(
            SettingInfo(
                key=key,
                title=declared.model_fields[key].title or key.replace("_", " ").capitalize(),
                help=schema.get("description", ""),
                type=main["type"],
                default=schema.get("default"),
                optional=len(options) > 1,
                choices=tuple(main.get("enum", [main["const"]] if "const" in main else [])),
                low=main.get("minimum"),
                high=main.get("maximum"),
                unit=schema.get("unit", ""),
            )
        )
    return infos


def build_settings[S: Settings](declared: type[S], values: Mapping[str, object]) -> S:
    """Make settings from those of `values` that it declares. Values may be text, as typed."""
    own = {key: value for key, value in values.items() if key in declared.model_fields}
    try:
        return declared(**own)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not first["loc"]:
            raise InputError(problem) from None
        raise InputError(f"{first['loc'][0]} cannot be {first['input']!r}: {problem}.") from None


def refuse_unknown(values: Mapping[str, Value], declared: Sequence[type[Settings]]) -> None:
    known = sorted({key for settings in declared for key in settings.model_fields})
    for key in values:
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise InputError(f"There is no setting {key!r} here.{hint} The settings are: {', '.join(known)}.")
