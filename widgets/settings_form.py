"""A form made from the declarations of settings."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from ..engine.base.errors import InputError
from ..engine.base.settings import SettingInfo, Settings, Value, build_settings, describe_settings
from .controls import Chooser, add_field
from .labels import paragraph, say, set_role

_AUTOMATIC = "Automatic"

described = cache(describe_settings)


class SettingsForm(QWidget):
    """Holds only the values that the user set. An empty field shows its default, and means it."""

    changed = Signal()

    def __init__(
        self,
        declared: type[Settings],
        defaults: Mapping[str, Value] | None = None,
        keys: Collection[str] | None = None,
    ) -> None:
        super().__init__()
        self._declared = declared
        self._infos = {info.key: info for info in described(declared) if keys is None or info.key in keys}
        self._defaults = {key: (defaults or {}).get(key, info.default) for key, info in self._infos.items()}
        self._values: dict[str, Value] = {}
        self.fields: dict[str, QLineEdit | Chooser | QCheckBox] = {}
        self.problem = paragraph(role="bad")
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        for key, info in self._infos.items():
            self.fields[key] = self._make_field(info)
            add_field(
                form, f"{info.title} ({info.unit})" if info.unit else info.title, self.fields[key], info.help
            )
        form.addRow(self.problem)
        self.set_values({})

    def values(self) -> dict[str, Value]:
        return dict(self._values)

    def set_values(self, values: Mapping[str, Value]) -> None:
        """Silently. Keys that the form does not have are passed over."""
        self._values = {key: value for key, value in values.items() if key in self._infos}
        say(self.problem, "")
        for key, field in self.fields.items():
            value = self._values.get(key, self._defaults[key])
            with QSignalBlocker(field):
                if isinstance(field, QCheckBox):
                    field.setChecked(bool(value))
                elif isinstance(field, Chooser):
                    field.offer(self._choices(self._infos[key]), value)
                else:
                    field.setText(_text(self._values.get(key)))
                    set_role(field, "")

    def commit(self) -> bool:
        """Take what is in the fields. If something is wrong with it, say so and return False."""
        entered = {key: self._entered(key) for key in self.fields}
        entered = {key: value for key, value in entered.items() if value != self._defaults[key]}
        try:
            checked = build_settings(self._declared, self._defaults | entered)
        except InputError as error:
            key, _, rest = str(error).partition(" ")
            say(self.problem, f"{self._infos[key].title} {rest}" if key in self._infos else str(error))
            self._mark(key)
            return False
        say(self.problem, "")
        self._mark("")
        values = {key: getattr(checked, key) for key in entered}
        if values != self._values:
            self._values = values
            self.changed.emit()
        return True

    def _mark(self, wrong: str) -> None:
        for key, field in self.fields.items():
            set_role(field, "bad" if key == wrong else "")

    def _entered(self, key: str) -> Value:
        field = self.fields[key]
        if isinstance(field, QCheckBox):
            return field.isChecked()
        if isinstance(field, Chooser):
            return field.value()
        text = field.text().strip()
        # 1,000 is as likely a thousand as one, so only other commas are decimal marks.
        if self._infos[key].type == "number" and not re.fullmatch(r"\d{1,3},\d{3}", text):
            text = text.replace(",", ".")
        return text or self._defaults[key]

    def _make_field(self, info: SettingInfo) -> QLineEdit | Chooser | QCheckBox:
        if info.type == "boolean" and not info.optional:
            field = QCheckBox()
            field.toggled.connect(self.commit)
        elif info.type == "boolean" or info.choices:
            field = Chooser(info.title, 8)
            field.currentIndexChanged.connect(self.commit)
        else:
            field = QLineEdit()
            default = self._defaults[info.key]
            field.setPlaceholderText(_AUTOMATIC if default is None else _text(default))
            field.editingFinished.connect(self.commit)
        return field

    def _choices(self, info: SettingInfo) -> list[tuple[str, Value]]:
        own = [(str(choice), choice) for choice in info.choices] or [("Yes", True), ("No", False)]
        return [*[(_AUTOMATIC, None)] * info.optional, *own]


def _text(value: Value) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
