"""The few controls that a slide keeps within reach while it is presented."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from jumpscope.gui.controls import EDITORS, control_for
from jumpscope.gui.editor import Editor
from jumpscope.gui.theme import Theme

COLUMNS, WIDTH = 2, 226


class SlideControls(QWidget):
    """Special editors are not among them: those have their place above the panels."""

    def __init__(self, names: Sequence[str], editor: Editor, theme: Theme) -> None:
        super().__init__()
        self._editor, self._experiment = editor, editor.scene.experiment
        self._shown: object = None
        settings = [setting for name, setting in editor.settings.items() if name in names]
        self.controls = {
            each.name: control_for(each, theme)
            for each in settings
            if each.control.editor not in EDITORS
        }
        self.needs_editors = len(self.controls) < len(settings)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(theme.px(18))
        for place, (name, control) in enumerate(self.controls.items()):
            control.setFixedWidth(theme.px(WIDTH))
            control.changed.connect(partial(editor.change, name))
            grid.addWidget(control, *divmod(place, COLUMNS))
        editor.player.changed.connect(self._refresh)
        editor.refused.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        editor, scene = self._editor, self._editor.player.scene
        if scene is None or scene.experiment != self._experiment:
            return
        if self._shown != (shown := (editor.params, editor.draft)):
            self._shown = shown
            for name, control in self.controls.items():
                control.set_value(editor.draft.get(name, getattr(editor.params, name)))
                control.setEnabled(control.setting.applies(editor.params))
