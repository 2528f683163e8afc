"""The main window. It holds no state of its own, so a new theme simply builds it afresh."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QFileDialog,
    QMainWindow,
    QMessageBox,
    QSlider,
)

import jumpscope_assets
from jumpscope.engine.failure import Failure
from jumpscope.engine.lessons import SUFFIX
from jumpscope.engine.worker import Worker
from jumpscope.gui import preferences
from jumpscope.gui.editor import Editor
from jumpscope.gui.export.menu import ExportMenu
from jumpscope.gui.form import Form
from jumpscope.gui.housekeeping import Housekeeper
from jumpscope.gui.kept_bar import KeptBar
from jumpscope.gui.lanes import LaneList
from jumpscope.gui.lessons.controller import LessonController
from jumpscope.gui.menus import build_menus, is_available
from jumpscope.gui.opening import open_file
from jumpscope.gui.player import Player
from jumpscope.gui.plugins.menu import PluginsMenu
from jumpscope.gui.sidebar import Sidebar
from jumpscope.gui.stage import Stage
from jumpscope.gui.style import style_sheet
from jumpscope.gui.theme import Theme
from jumpscope.gui.timeline import Timeline
from jumpscope.gui.tools import Tools
from jumpscope.gui.whatif import WhatIf
from jumpscope.gui.widgets import column, discard, holder, row

DESIGN_SIZE = 1280, 720
OPENING = "dna.guidance"
ZOOM_STEP = 0.125
PRESENTING_ZOOM = 1.25
SETTLE_MILLISECONDS = 150


class Window(QMainWindow):
    def __init__(
        self,
        worker: Worker,
        opening: str = OPENING,
        lesson: Path | None = None,
        remembers: bool = False,
    ) -> None:
        """It opens on `lesson`, or where a window that `remembers` was left, or on `opening`."""
        super().__init__()
        self.setWindowTitle("Jumpscope")
        self.setWindowIcon(QIcon(str(jumpscope_assets.ICON)))
        self.setMinimumSize(900, 500)
        self.resize(*DESIGN_SIZE)
        self.player = Player(worker, self)
        self.editor = Editor(self.player, self._may_discard)
        self._housekeeper = Housekeeper(self.player)
        self.what_if = WhatIf(self.editor)
        self.commands = build_menus(self)
        self.lessons = LessonController(self, lesson, remembers)
        self.exports = ExportMenu(self)
        self.plugins = PluginsMenu(self)
        self.form: Form | None = None
        self.stage: Stage | None = None
        self.stopped_cleanly = True
        self._opening, self._lesson = opening, lesson
        self._magnification = {False: 0, True: 0}
        """The user's own steps of zoom, by whether the window is presenting."""
        self.broken: str | None = None
        self.put_off: set[str] = set()
        """The kept training that is not to be offered again by this window."""
        self._loaded = False
        self.theme = Theme(preferences.prefers_dark())
        self._resized = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._resized.timeout.connect(self.fit_zoom)
        self.player.loaded.connect(self._begin)
        self.player.opened.connect(self._build_stage)
        self.player.changed.connect(self._refresh_form)
        self.player.framed.connect(self._draw)
        self.editor.refused.connect(self._refresh_form)
        self.editor.trainer.saved.connect(lambda path: self.announce(f"Saved {path}"))
        self.plugins.reloader.replaced.connect(self._build)
        self.plugins.reloader.held_back.connect(self._warn)
        self.setAcceptDrops(True)
        self._build()

    def cycle(self, by: int) -> None:
        ids, scene = list(self.player.catalog.experiments), self.player.scene
        if ids:
            place = ids.index(scene.experiment) + by if scene else 0
            self.choose(ids[place % len(ids)])

    def back_out(self) -> None:
        if self.lessons.back_out() or self.player.scene is None:
            return
        if self.editor.scene.maximised:
            self.player.amend(maximised=None)
        else:
            self.player.amend(selection={}, inspecting=False)

    def switch_theme(self) -> None:
        preferences.remember_dark(not self.theme.dark)
        self._restyle(Theme(not self.theme.dark, self.theme.zoom))

    def magnify(self, by: int) -> None:
        """By 0, back to the usual size."""
        presenting = self.lessons.presenter.active
        steps = self._magnification[presenting] + by if by else 0
        self._magnification[presenting] = max(min(steps, 6), -2)
        self.fit_zoom()

    def fit_zoom(self) -> None:
        """Type and marks grow at half the window's rate; for a hall, at its full rate and more."""
        growth = min(self.width() / DESIGN_SIZE[0], self.height() / DESIGN_SIZE[1]) - 1
        presenting = self.lessons.presenter.active
        gain = PRESENTING_ZOOM * (1 + growth) - 1 if presenting else growth / 2
        steps = max(round(gain / ZOOM_STEP), 0) + self._magnification[presenting]
        self._restyle(Theme(self.theme.dark, 1 + steps * ZOOM_STEP))

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def choose_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Open data or a model")[0]:
            self.open_file(Path(name))

    def open_file(self, path: Path) -> None:
        if not self._loaded:
            self.player.when_done(self.player.worker.ready, lambda _: self.open_file(path))
        elif path.suffix.lower() == SUFFIX:
            self.lessons.attempt(lambda: self.lessons.files.open(path))
        else:
            open_file(self.editor, path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        files = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(files) == 1:
            self.open_file(files[0])
        else:
            self.editor.refuse(Failure(f"Drop one file at a time; these are {len(files)}."))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()
        self.lessons.presenter.curtain.resize(event.size())

    def event(self, event: QEvent) -> bool:
        # A control that was reached with Tab keeps the keys that work it.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            focus, key = self.focusWidget(), event.key()
            presses = isinstance(focus, QAbstractButton) and key == Qt.Key.Key_Space
            slides = isinstance(focus, QSlider) and key in (Qt.Key.Key_Left, Qt.Key.Key_Right)
            if presses or slides:
                event.accept()
                return True
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if (self.editor.unsaved and not self._may_discard()) or not self.lessons.may_close():
            event.ignore()
            return
        for experiment in list(self.editor.unsaved):
            self.editor.trainer.forget(experiment)
        self.lessons.close()
        self.plugins.close()
        self.hide()
        self._resized.stop()
        self.stopped_cleanly = self.player.stop()

    def _may_discard(self) -> bool:
        choices = QMessageBox.StandardButton
        answer = QMessageBox.question(
            self,
            "Unsaved training",
            "The model that you trained has not been saved. Save it first?",
            choices.Save | choices.Discard | choices.Cancel,
            choices.Save,
        )
        if self.form is not None:
            self.form.forget()
        if answer == choices.Save:
            return self.editor.trainer.save_all()
        return answer == choices.Discard

    def _begin(self) -> None:
        self._loaded = True
        self._build()
        self.lessons.begin(self.open_default)
        if self._lesson is None:
            self.plugins.open_named()

    def open_default(self) -> None:
        catalog = self.player.catalog
        if catalog.experiments:
            known = self._opening in catalog.experiments
            self.choose(self._opening if known else next(iter(catalog.experiments)))
        elif catalog.failures:
            self.choose_broken(next(iter(catalog.failures)))

    def choose(self, experiment: str) -> None:
        self.broken = None
        self.editor.open(experiment)

    def choose_broken(self, plugin: str) -> None:
        self.broken = plugin
        self.editor.open(None)

    def _restyle(self, theme: Theme) -> None:
        if theme != self.theme:
            self.theme = theme
            self._build()

    def _build(self) -> None:
        if old := self.takeCentralWidget():
            discard(old)
        self.form = self.stage = None
        self.setPalette(self.theme.palette())
        self.setStyleSheet(style_sheet(self.theme))
        self.lanes = LaneList(self.editor, self.what_if, self.theme)
        self.tools = Tools(self.editor, self.what_if, self.commands, self.theme)
        self.sidebar = Sidebar(self.player.catalog, self.lanes, self.tools, self.theme)
        self.lanes.refresh()
        self.sidebar.experiment_chosen.connect(self.choose)
        self.sidebar.failure_chosen.connect(self.choose_broken)
        self.timeline = Timeline(self.editor, self.commands, self.theme)
        self._middle = row(self.sidebar)
        layout = column(self._middle, self.timeline)
        centre = holder(layout)
        self.lessons.add_to_window(layout, self._middle)
        self.kept = KeptBar(self)
        layout.insertWidget(0, self.kept)
        self.setCentralWidget(centre)
        centre.lower()  # under whatever floats over it, such as the black screen
        self._build_stage()

    def _build_stage(self) -> None:
        """Make the form and the stage for whatever is open."""
        player, scene = self.player, self.player.scene
        if self.stage is not None:
            discard(self.stage)
        for name, action in self.commands.items():
            action.setEnabled(is_available(name, player))
        self.tools.setVisible(is_available("why", player))
        self.stage = Stage(self._title(), self.editor, self.what_if, self.commands, self.theme)
        self.stage.board.copy_asked.connect(self.plugins.edit_copy)
        self.stage.board.file_asked.connect(self.plugins.edit)
        self._middle.addWidget(self.stage, 1)
        self.form = Form(self.editor, self.what_if, self.theme) if scene else None
        self.sidebar.set_form(self.form)
        if self.form is not None:
            self.stage.place_above_panels(self.form.editors)
        else:
            self.stage.board.setVisible(self._failure() is None)
        if tab := self.sidebar.tabs.get(scene.experiment if scene else self.broken or ""):
            tab.setChecked(True)
        self.lessons.add_to_stage()
        self.stage.board.setFocus()
        self._draw()

    def _title(self) -> str:
        if self.player.scene:
            return self.player.experiment.title
        if self.broken:
            return f"The plugin {self.broken} failed to load"
        if self.player.fatal:
            return "Jumpscope could not start"
        return "No plugins are installed" if self._loaded else "Loading the models…"

    def _failure(self) -> Failure | None:
        player = self.player
        if player.scene is None:
            return player.catalog.failures.get(self.broken or "", player.fatal)
        failures = (shot.failure for shot in player.frame.shots) if player.frame else ()
        return self.editor.refusal or next(filter(None, failures), None)

    def _refresh_form(self) -> None:
        if self.form is not None and self.player.scene is not None:
            self.form.refresh()
        self._warn()

    def _draw(self) -> None:
        if self.stage is not None and (frame := self.player.frame) is not None:
            self.stage.draw(frame)
            if self.form is not None:
                self.form.show_resolved(frame.shots[frame.scene.active].resolved)
        self._warn()

    def _warn(self) -> None:
        failure = self._failure()
        placed = self.form is not None and self.form.show_failure(failure)
        placed &= not self.sidebar.isHidden()
        notices = self.player.frame.sheet.notices if self.player.frame else ()
        if self.stage is not None:
            self.stage.warn((*self.plugins.reloader.notices, *notices), None if placed else failure)
            undrawn = not (self.player.frame and self.player.frame.sheet.panels)
            self.stage.veil.setVisible(failure is not None and (undrawn or bool(self.editor.draft)))

    def announce(self, news: str, bad: bool = False) -> None:
        if self.stage is not None:
            self.stage.announce(news, bad)
