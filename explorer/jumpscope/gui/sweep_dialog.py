"""Choosing a sweep of one's own."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QSpinBox, QWidget

from jumpscope.api import Sweep
from jumpscope.engine import sweep as sweeps
from jumpscope.engine.failure import Failure
from jumpscope.engine.overlay import EXACT
from jumpscope.engine.settings import spell
from jumpscope.gui.controls.numbers import slider_stops
from jumpscope.gui.editor import Editor
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import Dropdown, button, column, label, row, show_text

POINTS = 7


class SweepDialog(QDialog):
    chosen = Signal(Sweep)

    def __init__(
        self, editor: Editor, figures: Sequence[str], theme: Theme, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sweep")
        self._editor = editor
        self.setting, self.figure, self.against = Dropdown(theme), Dropdown(theme), Dropdown(theme)
        for name, setting in editor.settings.items():
            if setting.applies(editor.params) and setting.kind in ("whole", "number"):
                self.setting.addItem(setting.label, name)
        self.against.addItem("the setting", None)
        for name in figures:
            if not name.startswith(EXACT):
                for menu in (self.figure, self.against):
                    menu.addItem(name.replace("_", " "), name)
        self.values = QLineEdit()
        self.values.setMinimumWidth(theme.px(260))
        self.seeds = QSpinBox(minimum=1, maximum=sweeps.MAX_SEEDS, value=Sweep.seeds)
        self.seeds.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.error = label(role="error", wrap=True)
        self.start, cancel = button("Sweep", "primary"), button("Cancel")
        self.start.setDefault(True)
        self.start.clicked.connect(self._submit)
        cancel.clicked.connect(self.reject)
        self.setting.currentIndexChanged.connect(self._suggest)
        form = QFormLayout()
        form.setSpacing(theme.px(9))
        form.addRow("Setting", self.setting)
        form.addRow("Values", self.values)
        form.addRow("Figure", self.figure)
        form.addRow("Against", self.against)
        form.addRow("Seeds", self.seeds)
        layout = column(form, self.error, row(None, cancel, self.start, gap=8), gap=theme.px(12))
        layout.setContentsMargins(theme.margins(18, 18, 18, 18))
        self.setLayout(layout)
        self.error.hide()
        self._suggest()

    def _suggest(self) -> None:
        setting = self._editor.settings.get(self.setting.currentData())
        stops = slider_stops(setting) if setting else []
        places = np.unique(np.linspace(0, len(stops) - 1, POINTS).round().astype(int))
        self.values.setText(", ".join(spell(stops[place]) for place in places if stops))

    def _submit(self) -> None:
        try:
            sweep = Sweep(
                self.setting.currentData(),
                sweeps.read_values(self.values.text()),
                self.figure.currentData(),
                self.against.currentData(),
                seeds=self.seeds.value(),
            )
            sweeps.recipes(self._editor.recipe, sweep, self._editor.player.catalog)
        except Exception as error:
            show_text(self.error, Failure.of(error).summary)
        else:
            self.chosen.emit(sweep)
            self.accept()
