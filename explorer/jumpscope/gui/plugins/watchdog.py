"""Offers to stop a plugin that does not come back, and shows where it was."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame

from jumpscope.gui.widgets import button, label, row, with_role

if TYPE_CHECKING:
    from jumpscope.gui.window import Window

PATIENCE_SECONDS = 3.0
LOADING_SECONDS = 10.0


class Watchdog(QFrame):
    """Floats over the foot of the panels, so that nothing moves when it appears."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        with_role(self, "toast").hide()
        self._window, self._player = window, window.player
        self.text = label()
        self.button = button("Stop", "primary", "Break out of the plugin's code (Ctrl+.)")
        self.button.clicked.connect(self.stop)
        self.setLayout(layout := row(self.text, self.button, gap=14))
        layout.setContentsMargins(16, 8, 8, 8)
        self._player.ticked.connect(self._watch)

    def stop(self) -> None:
        player = self._player
        if player.worker.stalled(0.25):
            player.playing = False
            player.worker.interrupt()
            player.changed.emit()
        elif player.playing:
            player.pause()

    def _watch(self) -> None:
        worker, window = self._player.worker, self._window
        place = worker.stalled(PATIENCE_SECONDS if worker.ready.done() else LOADING_SECONDS)
        if place and self.isHidden():
            self.text.setText(f"Still running in {place.file.name}, near line {place.line}.")
        if place and (stage := window.stage):
            self.adjustSize()
            foot = stage.mapTo(window, stage.rect().bottomLeft())
            left = foot.x() + (stage.width() - self.width()) // 2
            self.move(left, foot.y() - self.height() - window.theme.px(44))
            self.raise_()
        self.setVisible(place is not None)
