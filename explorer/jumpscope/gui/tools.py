"""The four questions at the foot of the sidebar: why, fork, compare and sweep."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from jumpscope.gui.editor import Editor
from jumpscope.gui.sweep_dialog import SweepDialog
from jumpscope.gui.theme import Theme
from jumpscope.gui.whatif import WhatIf
from jumpscope.gui.widgets import add_action, icon_button, row

TOOLS = {
    "why": ("Why?", "question", "Inspect the selected jump, or the latest (I)"),
    "fork": ("Fork", "git-branch", "A new lane that goes on from this step (F)"),
    "compare": ("Compare", "columns", "Run several settings side by side (C)"),
    "sweep": ("Sweep", "chart-line-up", "Plot a figure against a setting (S)"),
}


class Tools(QWidget):
    def __init__(
        self, editor: Editor, what_if: WhatIf, actions: dict[str, QAction], theme: Theme
    ) -> None:
        super().__init__()
        self._editor, self._what_if, self._theme = editor, what_if, theme
        self.buttons: dict[str, QToolButton] = {}
        self.menu = QMenu(self)
        for name, (text, icon, tip) in TOOLS.items():
            tool = self.buttons[name] = icon_button(theme, icon, tip, "tool")
            tool.setText(text)
            tool.setIconSize(QSize(1, 1) * theme.px(20))
            tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tool.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            tool.clicked.connect(actions[name].trigger)
        layout = row(*self.buttons.values(), gap=theme.px(2))
        layout.setContentsMargins(theme.margins(10, 4, 10, 6))
        self.setLayout(layout)

    def offer_comparisons(self) -> None:
        editor, what_if = self._editor, self._what_if
        self.menu.clear()
        for name, lanes in editor.player.experiment.comparisons.items():
            add_action(self.menu, name, partial(self._play_comparison, lanes))
        self.menu.addSeparator()
        for name, setting in editor.settings.items():
            basic = setting.applies(editor.params) and not setting.control.advanced
            if basic and setting.comparable:
                text = f"By {setting.label[0].lower()}{setting.label[1:]}"
                add_action(self.menu, text, partial(what_if.compare_setting, name))
        if len(editor.scene.recipes) > 1:
            self.menu.addSeparator()
            add_action(self.menu, "Back to one lane", what_if.keep_active)
        self._pop_up("compare")

    def offer_sweeps(self) -> None:
        self.menu.clear()
        for name, sweep in self._editor.player.experiment.sweeps.items():
            add_action(self.menu, name, partial(self._what_if.start_sweep, sweep))
        self.menu.addSeparator()
        add_action(self.menu, "Choose a setting and a figure…", self._ask_for_figures)
        self._pop_up("sweep")

    def _play_comparison(self, lanes: Sequence[Mapping[str, Any]]) -> None:
        self._what_if.compare(lanes)
        if self._editor.refusal is None:
            self._editor.player.seek(0)
            self._editor.player.play()

    def _pop_up(self, tool: str) -> None:
        corner = self.buttons[tool].mapToGlobal(self.buttons[tool].rect().topLeft())
        corner.setY(corner.y() - self.menu.sizeHint().height())
        self.menu.popup(corner)

    def _ask_for_figures(self) -> None:
        # Taken now, since the window may have replaced this widget when the worker answers.
        editor, what_if, theme, window = self._editor, self._what_if, self._theme, self.window()
        player, scene = editor.player, editor.scene

        def open_dialog(figures: list[str]) -> None:
            if player.scene and player.scene.experiment == scene.experiment:
                dialog = SweepDialog(editor, figures, theme, window)
                dialog.chosen.connect(what_if.start_sweep)
                dialog.finished.connect(dialog.deleteLater)
                dialog.open()

        editor.when_done(player.worker.submit(lambda s: s.figure_names(scene)), open_dialog)
