"""One kind of control for each kind of setting."""

from dataclasses import replace

from jumpscope.engine.settings import Setting
from jumpscope.gui.controls.base import Control
from jumpscope.gui.controls.choices import ChoiceControl, SwitchControl
from jumpscope.gui.controls.numbers import NumberControl
from jumpscope.gui.controls.template import TemplateControl
from jumpscope.gui.controls.text import TextControl
from jumpscope.gui.theme import Theme

EDITORS: dict[str, type[Control]] = {"template": TemplateControl}
"""The special controls that `param(editor=...)` names. They sit above the panels."""


def control_for(setting: Setting, theme: Theme) -> Control:
    if setting.control.editor in EDITORS:
        return EDITORS[setting.control.editor](setting, theme)
    if setting.kind == "choice" or setting.control.named or setting.control.file:
        return ChoiceControl(setting, theme)
    if setting.kind == "switch" and setting.optional:
        return ChoiceControl(replace(setting, choices={"true": "", "false": ""}), theme)
    if setting.kind == "switch":
        return SwitchControl(setting, theme)
    if setting.kind in ("whole", "number"):
        return NumberControl(setting, theme)
    return TextControl(setting, theme)
