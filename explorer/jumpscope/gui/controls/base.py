"""What every control in a form has in common."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from jumpscope.engine.settings import Setting
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import plain_tip


class Control(QWidget):
    """Edits one setting, and draws its own label.

    `changed` carries what the user gave, unchecked. `set_value` shows a value without emitting it.
    """

    changed = Signal(object)

    def __init__(self, setting: Setting, theme: Theme) -> None:
        super().__init__()
        self.setting, self.theme = setting, theme
        self.setToolTip(plain_tip(f"{setting.help}\n{setting.name}: {setting.allowed}".strip()))

    def set_resolved(self, value: float | None) -> None:
        """Show what the setting comes to while it is unset."""

    def set_value(self, value: Any) -> None:
        raise NotImplementedError
