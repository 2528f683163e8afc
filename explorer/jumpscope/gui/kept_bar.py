"""The bar along the top that offers back training which was kept on disk."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QFrame, QMessageBox, QSizePolicy

from jumpscope.api import InputError
from jumpscope.engine.training.store import KeptRun, kept_runs, size_of
from jumpscope.gui.widgets import Dropdown, button, elided, icon_button, label, row, with_role
from jumpscope.kit.data_files import DataFile, digest_of

if TYPE_CHECKING:
    from jumpscope.gui.window import Window

LOOK_MILLISECONDS = 2000


class KeptBar(QFrame):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, theme = window, window.theme
        self.runs: list[KeptRun] = []
        self._chosen = ""
        self.text, self.total = elided(""), label(role="caption")
        self.menu = Dropdown(theme, "The run to go on with, or to discard")
        self.menu.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.go_on = button("Go on", "lead", "Open it, and train from where it stopped")
        self.discard = button("Discard", "offer", "Delete what was kept of it")
        self.later = icon_button(theme, "x", "Keep it, and offer it again next time", "tiny")
        self.menu.activated.connect(lambda _: self._choose())
        self.go_on.clicked.connect(self._go_on)
        self.discard.clicked.connect(self._discard)
        self.later.clicked.connect(self._put_off)
        opening = label("Unsaved training was kept ", "group")
        parts = opening, self.text, self.menu, self.total, self.go_on, self.discard, self.later
        layout = row(*parts, gap=theme.px(6))
        layout.setContentsMargins(theme.margins(16, 4, 12, 4))
        layout.setStretchFactor(self.text, 1)
        layout.setStretchFactor(self.menu, 1)
        with_role(self, "kept").setLayout(layout)
        timer = QTimer(self, interval=LOOK_MILLISECONDS)
        timer.timeout.connect(self.refresh)
        timer.start()
        window.lessons.presenter.switched.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        window, player = self._window, self._window.player
        offering = player.devices and not window.lessons.presenter.active
        loading = player.scene and not player.settled and player.scene.recipe.resumes
        found = kept_runs() if offering else []
        runs = [run for run in found if run.name not in window.put_off and run.name != loading]
        if runs and runs != self.runs:
            self.menu.clear()
            self.menu.addItems([str(run) for run in runs])
            names = [run.name for run in runs]
            self.menu.setCurrentIndex(names.index(self._chosen) if self._chosen in names else 0)
            self.menu.setVisible(len(runs) > 1)
            self.text.setText(str(runs[0]))
            self.text.setVisible(len(runs) == 1)
            self.total.setText(f" {len(runs)} runs," * (len(runs) > 1) + f" {size_of(runs)} ")
        self.runs = runs
        self.setVisible(bool(runs))

    def _choose(self) -> KeptRun:
        """The run that is shown. The menu stays on it, however the list changes."""
        run = self.runs[self.menu.currentIndex()]
        self._chosen = run.name
        return run

    def _go_on(self) -> None:
        run = self._choose()
        self._window.lessons.attempt(lambda: self._resume(run))
        self._window.kept.refresh()

    def _resume(self, run: KeptRun) -> None:
        found = run.with_its_data(self._look_for)
        self._window.editor.resume(found)
        if found != run and self._window.stage:
            self._window.stage.announce(
                "Its data has changed or moved, so it goes on with a copy of what it began with. "
                "To start again on the file as it is now, open that file."
            )

    def _look_for(self, file: DataFile) -> Path:
        title = f"{file.path.name} has changed or moved; choose a copy of it as it was"
        chosen = QFileDialog.getOpenFileName(self._window, title, str(file.path.parent))[0]
        if not chosen or digest_of(Path(chosen)) != file.digest:
            raise InputError(
                f"The kept training needs {file.path.name} as it was when it began. Put that back, "
                "or press Go on and choose an identical copy."
            )
        return Path(chosen)

    def _discard(self) -> None:
        run, choices = self._choose(), QMessageBox.StandardButton
        question = f"Discard {run}? It cannot be brought back."
        buttons = choices.Discard | choices.Cancel
        answer = QMessageBox.question(
            self._window, "Unsaved training", question, buttons, choices.Cancel
        )
        if answer == choices.Discard:
            run.discard()
        self._window.kept.refresh()  # The window may have been rebuilt meanwhile.

    def _put_off(self) -> None:
        self._window.put_off |= {run.name for run in self.runs}
        self.refresh()
