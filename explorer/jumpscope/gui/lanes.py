"""The list of lanes in the sidebar. The one that is picked is the one that the form edits."""

from functools import partial

from PySide6.QtWidgets import QPushButton, QSizePolicy, QToolButton, QWidget

from jumpscope.engine.names import LANE_COLOURS, lane_names
from jumpscope.engine.scene import MAX_LANES
from jumpscope.gui.editor import Editor
from jumpscope.gui.theme import Theme
from jumpscope.gui.whatif import WhatIf
from jumpscope.gui.widgets import button, column, icon_button, label, plain_label, row, show_text


class LaneList(QWidget):
    def __init__(self, editor: Editor, what_if: WhatIf, theme: Theme) -> None:
        super().__init__()
        self._editor = editor
        self._shown: object = None
        self.names: list[QPushButton] = []
        self.closers: list[QToolButton] = []
        self.hint = label(role="caption", wrap=True)
        for lane in range(MAX_LANES):
            name = button("", "lane", "Edit and inspect this lane (L)")
            name.setIcon(theme.icon("circle-fill", LANE_COLOURS[lane]))
            name.setCheckable(True)
            name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            name.clicked.connect(partial(what_if.activate, lane))
            name.clicked.connect(self._redraw)
            closer = icon_button(theme, "x", "Close this lane", "tiny")
            closer.clicked.connect(partial(what_if.close_lane, lane))
            self.names.append(name)
            self.closers.append(closer)
        lines = (row(*pair, gap=2) for pair in zip(self.names, self.closers, strict=True))
        layout = column(*lines, self.hint)
        layout.setContentsMargins(theme.margins(0, 0, 0, 10))
        self.setLayout(layout)
        editor.player.changed.connect(self.refresh)
        editor.player.framed.connect(self.refresh)
        self.hide()

    def _redraw(self) -> None:
        self._shown = None
        self.refresh()

    def refresh(self) -> None:
        scene, frame = self._editor.player.scene, self._editor.player.frame
        if scene is None:
            self.hide()
            self._shown = None
            return
        current = frame is not None and frame.scene.recipes == scene.recipes
        shots = frame.shots if frame and len(frame.shots) == len(scene.recipes) else ()
        differs_at = shots[scene.active].differs_at if current else None
        resolved = [shot.resolved for shot in shots]
        if self._shown == (shown := (scene.recipes, scene.active, differs_at, resolved)):
            return
        self._shown = shown
        names = lane_names(scene.recipes, self._editor.settings, shots)
        for lane, (name, closer) in enumerate(zip(self.names, self.closers, strict=True)):
            name.setText(plain_label(names[lane]) if lane < len(names) else "")
            name.setChecked(lane == scene.active)
            name.setVisible(lane < len(names))
            closer.setVisible(lane < len(names))
        if scene.recipe.forked_at is None:
            show_text(self.hint, "")
        elif sum(map(scene.recipe.begins_as, scene.recipes)) < 2:
            show_text(self.hint, "That setting cannot change midway, so it holds from the start.")
        elif differs_at is not None:
            show_text(self.hint, f"It first differs at step {differs_at:,}.")
        else:
            show_text(self.hint, "No difference yet. Change a setting, and play on.")
        self.setVisible(len(names) > 1)
