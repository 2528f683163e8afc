"""Settings that are picked: from a menu, from the disk, or on and off."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog

from jumpscope.engine.settings import Setting, spell
from jumpscope.gui.controls.base import Control
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import Dropdown, column, label, plain_label, plain_tip, row


class ChoiceControl(Control):
    def __init__(self, setting: Setting, theme: Theme) -> None:
        super().__init__(setting, theme)
        self._value: Any = None
        self.menu = Dropdown(theme)
        self.menu.setAccessibleName(setting.label)
        self.menu.setFixedWidth(theme.px(124))
        self.menu.activated.connect(self._pick)
        self.setLayout(row(label(setting.label, wrap=True), self.menu, gap=theme.px(6)))

    def set_value(self, value: Any) -> None:
        self._value = value = spell(value) if isinstance(value, bool) else value
        control = self.setting.control
        self.menu.clear()
        if self.setting.optional:
            self._offer(control.unset, None)
        for name in control.named() if control.named else self.setting.choices:
            self._offer(name, name, self.setting.choices.get(name, ""))
        if value is not None and self.menu.findData(value) < 0:
            self._offer(Path(value).name.removesuffix(".safetensors") or "no file", value, value)
        self.menu.setCurrentIndex(max(self.menu.findData(value), 0))
        if control.file:
            self._offer("Open a file…", None)

    def _offer(self, text: str, value: str | None, tip: str = "") -> None:
        self.menu.addItem(text, value)
        self.menu.setItemData(self.menu.count() - 1, plain_tip(tip), Qt.ItemDataRole.ToolTipRole)

    def _pick(self, index: int) -> None:
        if self.setting.control.file and index == self.menu.count() - 1:
            self.set_value(self._value)
            kinds = f"{self.setting.control.file};;All files (*)"
            if path := QFileDialog.getOpenFileName(self, self.setting.label, "", kinds)[0]:
                self.changed.emit(path)
        else:
            self.changed.emit(self.menu.itemData(index))


class SwitchControl(Control):
    def __init__(self, setting: Setting, theme: Theme) -> None:
        super().__init__(setting, theme)
        self.box = QCheckBox(plain_label(setting.label))
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.box.clicked.connect(self._flip)
        self.setLayout(column(self.box))

    def _flip(self) -> None:
        self.changed.emit(self.box.isChecked())

    def set_value(self, value: Any) -> None:
        self.box.setChecked(value)
