"""An experiment's presets and settings."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QPushButton, QScrollArea, QWidget

from jumpscope.engine.failure import Failure
from jumpscope.engine.names import differing
from jumpscope.engine.settings import Setting
from jumpscope.gui.controls import EDITORS, control_for
from jumpscope.gui.controls.base import Control
from jumpscope.gui.controls.choices import ChoiceControl
from jumpscope.gui.editor import Editor
from jumpscope.gui.theme import Theme
from jumpscope.gui.whatif import WhatIf
from jumpscope.gui.widgets import (
    Dropdown,
    button,
    column,
    discard,
    holder,
    icon_button,
    label,
    row,
    show_text,
)
from jumpscope.kit.tables import NOTHING

DEFAULTS = "Defaults"
MOST_OPTIONS = 8
LAYOUT_MILLISECONDS = 60
"""By when a form that has grown has been laid out."""


class Field(QWidget):
    """A control, its button for lanes, and under them what is wrong with its value."""

    def __init__(self, control: Control, compares: bool) -> None:
        super().__init__()
        self.control = control
        self.error: QLabel = label(role="error", wrap=True)
        theme = control.theme
        self.compare = icon_button(theme, "columns", "Compare values side by side", "tiny")
        self.compare.setCheckable(True)
        self.compare.setFixedSize(theme.px(20), theme.px(22))
        line = row(control, self.compare, gap=theme.px(3))
        line.setAlignment(self.compare, Qt.AlignmentFlag.AlignTop)
        self.options: dict[str, QPushButton] = {}
        self._column = column(line, self.error, gap=theme.px(3))
        self.setLayout(self._column)
        policy = self.compare.sizePolicy()
        policy.setRetainSizeWhenHidden(compares and isinstance(control, ChoiceControl))
        self.compare.setSizePolicy(policy)
        self.compare.setVisible(compares and control.setting.comparable)
        self.error.hide()

    def show_failure(self, failure: Failure | None) -> None:
        if failure and failure.summary != self.error.text():
            QTimer.singleShot(LAYOUT_MILLISECONDS, self, self._scroll_into_view)
        show_text(self.error, failure.summary if failure else "")
        options = failure.options[:MOST_OPTIONS] if failure else ()
        if options != tuple(self.options):
            for old in self.options.values():
                discard(old)
            words = {NOTHING: f"No {self.control.setting.label.lower()}"}
            self.options = {o: button(words.get(o, o), tip=f"Use {o}") for o in options}
            for text, option in self.options.items():
                option.setMinimumWidth(1)
                option.clicked.connect(partial(self.control.changed.emit, text))
                self._column.addWidget(option)

    def _scroll_into_view(self) -> None:
        around = self.parentWidget()
        while around is not None and not isinstance(around, QScrollArea):
            around = around.parentWidget()
        if around is not None:
            around.ensureWidgetVisible(self, 0, self.control.theme.px(8))


class Form(QWidget):
    """`editors` holds the special controls, for the window to place above the panels."""

    def __init__(self, editor: Editor, what_if: WhatIf, theme: Theme) -> None:
        super().__init__()
        self._editor, self._theme = editor, theme
        self._shown: tuple[Any, ...] = ()
        self._presets: dict[str, Mapping[str, Any]] = {
            DEFAULTS: {},
            **editor.player.experiment.presets,
        }
        self.presets = Dropdown(theme, "Settings worth seeing")
        self.presets.setAccessibleName("Preset")
        self.presets.setPlaceholderText("Presets")
        self.presets.setMinimumWidth(1)
        self.presets.addItems(list(self._presets))
        self.presets.textActivated.connect(self._load_preset)
        self.fold = button("Advanced", "fold")
        self.fold.setCheckable(True)
        self.fold.toggled.connect(self._arrange)
        self.fields = {
            name: Field(control_for(s, theme), not editor.player.training)
            for name, s in editor.settings.items()
        }
        special, plain, advanced = column(), column(gap=theme.px(10)), column(gap=theme.px(10))
        self.editors = holder(special)
        for name, field in self.fields.items():
            field.control.changed.connect(partial(editor.change, name))
            field.compare.clicked.connect(partial(what_if.compare_setting, name))
            control = field.control.setting.control
            if control.editor in EDITORS:
                special.addWidget(field)
            else:
                (advanced if control.advanced else plain).addWidget(field)
        self.setLayout(column(self.presets, plain, self.fold, advanced, None, gap=theme.px(10)))
        self.presets.setVisible(len(self._presets) > 1)
        self.refresh()

    @property
    def has_editors(self) -> bool:
        return self.editors.findChild(QWidget) is not None

    def refresh(self) -> None:
        editor = self._editor
        varied = differing(editor.scene.recipes)
        for name, field in self.fields.items():
            field.compare.setChecked(name in varied)
        if self._shown == (editor.params, editor.draft):
            return
        self._shown = editor.params, editor.draft
        for name, field in self.fields.items():
            field.control.set_value(editor.draft.get(name, getattr(editor.params, name)))
        self.presets.setCurrentIndex(self._matching_preset())
        self._arrange()

    def show_resolved(self, resolved: Mapping[str, float]) -> None:
        for name, field in self.fields.items():
            field.control.set_resolved(resolved.get(name))

    def forget(self) -> None:
        """Make the next `refresh` put every value back, as after a change that was called off."""
        self._shown = ()

    def show_failure(self, failure: Failure | None) -> bool:
        """Put it beside its field, and say whether it has one that can be seen."""
        at_fault = self.fields.get(failure.field or "") if failure else None
        for field in self.fields.values():
            field.show_failure(failure if field is at_fault else None)
        if at_fault is None or not self._applies(at_fault.control.setting):
            return False
        if at_fault.control.setting.control.advanced:
            self.fold.setChecked(True)
        return True

    def _load_preset(self, name: str) -> None:
        self._editor.load_preset(self._presets[name])

    def _matching_preset(self) -> int:
        """The last that gives the present settings, so that a named one wins over the defaults."""
        presets = list(self._presets.values())
        for place in reversed(range(len(presets))):
            try:
                if self._editor.checked(presets[place]) == self._editor.params:
                    return place
            except Exception:  # A bad preset is reported when it is chosen.
                continue
        return -1

    def _applies(self, setting: Setting) -> bool:
        editor = self._editor
        picked = {n: v for n, v in editor.draft.items() if self.fields[n].control.setting.choices}
        return setting.applies(editor.params.model_copy(update=picked))

    def _arrange(self) -> None:
        folded = False
        for field in self.fields.values():
            setting = field.control.setting
            applies = self._applies(setting)
            folded |= applies and setting.control.advanced
            field.setVisible(applies and (self.fold.isChecked() or not setting.control.advanced))
        self.fold.setVisible(folded)
        caret = "caret-down" if self.fold.isChecked() else "caret-right"
        self.fold.setIcon(self._theme.icon(caret, "muted"))
