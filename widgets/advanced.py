"""The method, preset, seed and settings of a run."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from ..engine.base.settings import Value
from ..engine.estimators.method import Method
from ..engine.evaluation.run import Request
from ..engine.kind import kind_named
from ..engine.targets.classification import Classes
from ..engine.workflow.planning import method_named, setting_groups
from .controls import Chooser, add_field, button
from .labels import label, paragraph
from .layout import column, empty, row
from .settings_form import SettingsForm


def with_method(request: Request, kind: str, method: str) -> Request:
    """The old method's own settings go with it."""
    if method == request.method:
        return request
    groups, chosen = setting_groups(kind, method), method_named(method, kind)
    kept = {*groups.kind.model_fields, *groups.run.model_fields} - _unused(chosen) - {"preset"}
    return request.replace(method=method, settings={k: v for k, v in request.settings.items() if k in kept})


def _unused(method: Method, target: str = Classes.name, marked: bool = False) -> set[str]:
    """The settings of validation that could take no effect."""
    has_classes = target == Classes.name and Classes.name in method.estimators
    unused = {"steps": method.prepare, "miss_cost": not has_classes, "prevalence": marked or not has_classes}
    return {key for key, is_unused in unused.items() if is_unused}


class Advanced(QWidget):
    request_changed = Signal(object)  # Request

    def __init__(self) -> None:
        super().__init__()
        self._kind, self._request, self._target = "", Request(), Classes.name
        self._built: tuple[str, str, Value, str, bool] | None = None
        self.forms: list[SettingsForm] = []
        self.method, self.preset, self.seed = Chooser("Method"), Chooser("Preset"), QSpinBox()
        self.seed.setRange(0, 2**31 - 1)
        self.seed.setKeyboardTracking(False)
        self.method.on_choice(self._choose_method)
        self.preset.on_choice(lambda _: self._settings_edited())
        self.seed.valueChanged.connect(lambda seed: self._change(seed=seed))
        self._summary = paragraph(role="muted")
        self._head, self._body = QFormLayout(), column()
        add_field(self._head, "Method", self.method, "How the features are chosen and the model is tuned.")
        self._head.addRow(self._summary)
        add_field(
            self._head,
            "Preset",
            self.preset,
            "A named group of settings, such as those of the method's paper.",
        )
        add_field(self._head, "Seed", self.seed, "The same seed on the same data gives the same result.")
        self.restore = button(
            "Restore the defaults",
            lambda: self._change(method="auto", seed=0, settings=self._predict()),
            tip="Go back to the automatic method with its usual settings.",
        )
        column(self._head, self._body, row(self.restore, None), None, on=self).setContentsMargins(0, 0, 6, 0)

    def show_request(
        self, kind: str, request: Request, target: str, methods: Sequence[Method], marked: bool = False
    ) -> None:
        """`methods` are those that suit the target. `marked` data is labelled by its events."""
        self._kind, self._request, self._target = kind, request, target
        method, preset = method_named(request.method, kind), request.settings.get("preset")
        self.method.offer([(each.title, each.name) for each in methods], method.name)
        self._summary.setText(f"{method.name}: {method.summary}")
        self.preset.offer([("None", None), *((name, name) for name in method.presets)], preset)
        self._head.setRowVisible(self.preset, bool(method.presets))
        with QSignalBlocker(self.seed):
            self.seed.setValue(min(request.seed, self.seed.maximum()))
        if self._built != (kind, method.name, preset, target, marked):
            self._built = (kind, method.name, preset, target, marked)
            self._build_forms(_unused(method, target, marked))
        for form in self.forms:
            if form.values() != {key: value for key, value in request.settings.items() if key in form.fields}:
                form.set_values(request.settings)

    def commit(self) -> bool:
        """Take what is being typed. False if a field is wrong."""
        self.seed.interpretText()
        return all(form.commit() for form in self.forms)

    def _build_forms(self, unused: set[str]) -> None:
        groups = setting_groups(self._kind, self._request.method, self.preset.value(), self._target)
        hidden = {"preset", "predict"} | unused
        empty(self._body)
        self.forms, previous = [], self.seed
        titles = ("Settings of the method", f"{kind_named(self._kind).title} features", "Validation")
        for title, declared in zip(titles, (groups.method, groups.kind, groups.run), strict=True):
            if keys := set(declared.model_fields) - hidden:
                form = SettingsForm(declared, groups.defaults, keys)
                form.changed.connect(self._settings_edited)
                heading = label(title, "heading")
                heading.setContentsMargins(0, 8, 0, 0)
                self._body.addWidget(heading)
                self._body.addWidget(form)
                self.forms.append(form)
                for field in form.fields.values():
                    self.setTabOrder(previous, field)
                    previous = field

    def _choose_method(self, name: str) -> None:
        self._request = with_method(self._request, self._kind, name)
        self.request_changed.emit(self._request)

    def _settings_edited(self) -> None:
        settings = self._predict() | {
            key: value for form in self.forms for key, value in form.values().items()
        }
        self._change(settings=settings | ({"preset": self.preset.value()} if self.preset.value() else {}))

    def _predict(self) -> dict[str, Value]:
        """This one setting is made on the Data page."""
        return {key: value for key, value in self._request.settings.items() if key == "predict"}

    def _change(self, **changes: object) -> None:
        self._request = self._request.replace(**changes)
        self.request_changed.emit(self._request)
