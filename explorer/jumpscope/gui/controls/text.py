"""Settings that are typed."""

from typing import Any

from PySide6.QtWidgets import QLineEdit

from jumpscope.engine.settings import Setting, spell
from jumpscope.gui.controls.base import Control
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import column, label


class TypedControl(Control):
    """Takes its box's text when the user presses Enter or leaves it."""

    def __init__(self, setting: Setting, theme: Theme) -> None:
        super().__init__(setting, theme)
        self.box = QLineEdit()
        self.box.setAccessibleName(setting.label)
        self.box.setPlaceholderText(setting.control.unset if setting.optional else "")
        self.box.editingFinished.connect(self._take)
        self.box.returnPressed.connect(self.box.clearFocus)

    def _take(self) -> None:
        if self.box.isModified():
            self.box.setModified(False)
            self.changed.emit(self.box.text())

    def set_value(self, value: Any) -> None:
        if not self.box.isModified():
            self.box.setText("" if value is None else spell(value))
            self.box.setCursorPosition(0)


class TextControl(TypedControl):
    def __init__(self, setting: Setting, theme: Theme) -> None:
        super().__init__(setting, theme)
        self.setLayout(column(label(setting.label), self.box, gap=theme.px(3)))
