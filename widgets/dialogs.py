"""The questions that the window asks. None blocks: each calls back with its answer."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from ..engine.base.errors import NeedsAnswerError
from ..engine.base.settings import Value
from ..engine.data.dataset import ReadOptions
from ..engine.estimators.method import Method
from ..engine.kind import all_kinds, kind_named
from .controls import Chooser, add_field, button, name_box
from .labels import label, paragraph, plain_tip, say
from .layout import Part, column, empty, row
from .settings_form import SettingsForm, described
from .wording import in_window_words

_LACKING = ("rate", "unit", "laser")
_PLAIN_NAMES = {"rate": "sampling rate", "laser": "laser wavelength"}


class Dialog(QDialog):
    """A title, some parts, and Cancel beside the button that calls `answer`."""

    usual_size = QSize()  # it opens larger only if its parts need it

    def __init__(self, parent: QWidget, title: str, *parts: Part, accept: str = "OK") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Swarmscope")
        self.setAccessibleName(title)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 72)
        self.ok = button(accept, role="primary")
        self.cancel = button("Cancel")
        self.buttons = QDialogButtonBox()
        self.buttons.addButton(self.ok, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.addButton(self.cancel, QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        column(paragraph(title, "title"), *parts, None, self.buttons, gap=12, margin=18, on=self)
        self.ok.setDefault(True)

    def open(self) -> None:
        width = max(self.minimumWidth(), self.minimumSizeHint().width())
        # Qt would wrap the text at a narrower width.
        self.resize(QSize(width, self.heightForWidth(width)).expandedTo(self.usual_size))
        super().open()


class ChoiceDialog(Dialog):
    """A button for each choice; the first is the default."""

    def __init__(
        self, parent: QWidget, title: str, text: str, choices: Mapping[str, Callable[[], object]]
    ) -> None:
        (first, self._chosen), *others = choices.items()
        super().__init__(parent, title, paragraph(text), accept=first)
        for name, action in others:
            other = button(name, lambda action=action: self._choose(action))
            self.buttons.addButton(other, QDialogButtonBox.ButtonRole.ActionRole)
        self.accepted.connect(lambda: self._chosen())

    def _choose(self, action: Callable[[], object]) -> None:
        self._chosen = action
        self.accept()


class NameDialog(Dialog):
    """Choose one of the names in use, or type a new one."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        known: Sequence[str],
        start: str,
        answer: Callable[[str], object],
    ) -> None:
        self.name = name_box(title)
        self.name.addItems(known)
        self.name.setCurrentText(start)
        super().__init__(parent, title, paragraph(text, "muted"), self.name)
        self.name.setFocus()
        if editor := self.name.lineEdit():
            editor.selectAll()
        self.accepted.connect(lambda: answer(" ".join(self.name.currentText().split())))


class QuestionDialog(Dialog):
    """Asks for the one thing that the files lack."""

    def __init__(
        self, parent: QWidget, error: NeedsAnswerError, answer: Callable[[dict[str, Value]], object]
    ) -> None:
        declarations = (ReadOptions, *(kind.read_settings for kind in all_kinds()))
        declared = next(each for each in declarations if error.option in each.model_fields)
        info = next(info for info in described(declared) if info.key == error.option)
        self.form = SettingsForm(declared, keys=[info.key])
        self.field = self.form.fields[info.key]
        if isinstance(self.field, QLineEdit):
            self.field.setPlaceholderText("")
        elif isinstance(self.field, Chooser) and info.optional:
            self.field.setItemText(0, "Choose…")
        super().__init__(
            parent,
            f"What is the {_PLAIN_NAMES.get(info.key, info.title.lower())}?",
            paragraph(f"{in_window_words(str(error))} Your answer is used for every file that does not say."),
            self.form,
            paragraph(info.help, "muted"),
            accept="Continue",
        )
        self.field.setFocus()
        self.accepted.connect(lambda: answer(self.form.values()))

    def accept(self) -> None:
        self.field.setFocus()
        if self.form.commit():
            super().accept() if self.form.values() else say(
                self.form.problem, "An answer is needed to go on."
            )


class ReadingDialog(Dialog):
    """Everything that can be said about how files are read. With `fixed`, the kind of data cannot be changed."""

    def __init__(
        self,
        parent: QWidget,
        options: ReadOptions,
        kind: str | None,
        answer: Callable[[ReadOptions], object],
        fixed: bool = False,
    ) -> None:
        self._options, self._found, self._own_place = options, kind, column()
        self._own: SettingsForm | None = None
        self.kind = Chooser("Kind of data")
        self.kind.offer(
            [("Automatic", None), *((each.title, each.name) for each in all_kinds())], options.kind
        )
        self.common, head = SettingsForm(ReadOptions, keys=_LACKING), QFormLayout()
        self.common.set_values(options.model_dump(exclude_none=True))
        add_field(head, "Kind of data", self.kind, ReadOptions.model_fields["kind"].description or "")
        head.setRowVisible(self.kind, not fixed)
        hint = paragraph("Rate, unit and laser are used only where a file does not say.", "muted")
        super().__init__(
            parent, "How to read the files", hint, column(head, self.common, self._own_place, gap=5)
        )
        self._show_own()
        self.kind.currentIndexChanged.connect(self._show_own)
        self.accepted.connect(lambda: answer(self._chosen()))

    def accept(self) -> None:
        if self.common.commit() and (self._own is None or self._own.commit()):
            super().accept()

    def _show_own(self) -> None:
        empty(self._own_place)
        kind = self.kind.value() or self._found
        self._own = SettingsForm(kind_named(kind).read_settings) if kind else None
        if self._own is not None:
            self._own.set_values(self._options.settings)
            self._own_place.addWidget(self._own)

    def _chosen(self) -> ReadOptions:
        own = self._own.values() if self._own else {}
        lacking = dict.fromkeys(_LACKING) | self.common.values()
        return self._options.replace(**lacking, kind=self.kind.value(), settings=own)


class CompareDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        methods: Sequence[Method],
        ticked: Sequence[str],
        repeats: int,
        answer: Callable[[list[str], int], object],
    ) -> None:
        self.boxes = {method.name: QCheckBox(f"{method.title} ({method.name})") for method in methods}
        self._targets = {method.name: set(method.estimators) for method in methods}
        self._problem = paragraph(role="bad")
        self.repeats = QSpinBox()
        self.repeats.setRange(1, 100)
        self.repeats.setValue(repeats)
        self.repeats.setAccessibleName("Repeats")
        self.repeats.setToolTip("How many times each method is run, each time with another seed.")
        boxes = list(self.boxes.values())
        half = -(-len(boxes) // 2)
        super().__init__(
            parent,
            "Compare methods",
            paragraph(
                "Tick two or more. All get the same data, the same tests and the same budget.", "muted"
            ),
            row(column(*boxes[:half], None), column(*boxes[half:], None), gap=24),
            row(label("Repeats"), self.repeats, None),
            self._problem,
            accept="Compare",
        )
        for method, box in zip(methods, boxes, strict=True):
            box.setToolTip(plain_tip(method.summary))
            box.toggled.connect(self._check_choice)
            box.setChecked(method.name in ticked)
        self._check_choice()
        self.accepted.connect(lambda: answer(self._ticked(), self.repeats.value()))

    def _check_choice(self) -> None:
        targets = [self._targets[name] for name in self._ticked()]
        differ = bool(targets) and not set.intersection(*targets)
        say(self._problem, "A method for mixtures can be compared only with another for mixtures." * differ)
        self.ok.setEnabled(len(targets) > 1 and not differ)

    def _ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]
