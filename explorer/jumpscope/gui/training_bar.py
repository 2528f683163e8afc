"""The buttons over a training experiment: train, save, and go on to sampling."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from jumpscope.gui.editor import Editor
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import button, row


class TrainingBar(QWidget):
    def __init__(self, editor: Editor, actions: dict[str, QAction], theme: Theme) -> None:
        super().__init__()
        self._editor = editor
        self.open = button("Open a file…", tip="Train on your own data, or drop it here (Ctrl+O)")
        self.train = button("Train", "primary", "Start, pause or go on (Space)")
        self.train.setMinimumWidth(theme.px(84))
        self.save = button("Save model", tip="Keep the best weights so far (Ctrl+S)")
        self.sample = button("Sample from it", tip="Save the best weights so far, and explore them")
        self.open.clicked.connect(actions["open"].trigger)
        self.train.clicked.connect(actions["play"].trigger)
        self.save.clicked.connect(actions["save"].trigger)
        self.sample.clicked.connect(actions["sample"].trigger)
        layout = row(self.open, self.train, self.save, self.sample, gap=theme.px(6))
        layout.setContentsMargins(theme.margins(0, 6, 0, 6))
        self.setLayout(layout)
        editor.player.ticked.connect(self._refresh)

    def _refresh(self) -> None:
        player = self._editor.player
        if player.training:
            begun = self._editor.trainer.reached > 0
            self.train.setText("Pause" if player.playing else "Go on" if begun else "Train")
            self.train.setEnabled(bool(player.shots) and not player.at_end)
            self.save.setEnabled(begun)
            self.sample.setEnabled(begun and player.experiment.opens is not None)
