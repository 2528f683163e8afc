"""Drives the real window by mouse and keys, for tests written with pytest-qt."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QMenu, QSlider, QWidget

from jumpscope.engine.frames import Failed
from jumpscope.engine.settings import spell
from jumpscope.gui.card import Card
from jumpscope.gui.controls.base import Control
from jumpscope.gui.controls.choices import ChoiceControl, SwitchControl
from jumpscope.gui.controls.text import TypedControl
from jumpscope.gui.form import Form
from jumpscope.gui.player import SPEEDS
from jumpscope.gui.stage import Stage
from jumpscope.gui.views.canvas import Canvas
from jumpscope.gui.window import Window

TIMEOUT_MILLISECONDS = 60_000
LEFT = Qt.MouseButton.LeftButton


class Driver:
    """Each action waits until the window shows its result."""

    def __init__(self, window: Window, qtbot: Any) -> None:
        self.window, self.player, self._qtbot = window, window.player, qtbot
        window.show()
        self.wait_until(lambda: self.player.devices and window.sidebar.isVisible())
        self.activate()

    def activate(self) -> None:
        """Give the window the keys, again and again if a closing one takes them back."""

        def is_active() -> bool:
            self.window.activateWindow()
            return self.window.isActiveWindow()

        self.wait_until(is_active)

    @property
    def stage(self) -> Stage:
        assert self.window.stage is not None
        return self.window.stage

    @property
    def form(self) -> Form:
        assert self.window.form is not None
        return self.window.form

    @property
    def step(self) -> int:
        """The step on screen."""
        return self.player.step

    @property
    def problems(self) -> list[str]:
        """Every error on screen: of a setting, of a run, of the inspector, or of a panel."""
        frame = self.player.frame
        parts = (*frame.shots, frame.sheet.inspection) if frame else ()
        failures = self.window.editor.refusal, *(part.failure for part in parts if part)
        views = (card.widget.view for card in self.stage.board.cards.values() if card.widget)
        broken = [view.text for view in views if isinstance(view, Failed)]
        return [failure.summary for failure in failures if failure] + broken

    def wait_until(self, condition: Any) -> None:
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MILLISECONDS)

    def settle(self) -> None:
        """Wait for the picture to catch up; while playing, for the next one."""
        player = self.player

        def caught_up() -> bool:
            if player.has_errands:
                return False
            if player.playing and player.frame and player.scene:
                return player.frame.scene.recipes == player.scene.recipes
            return player.scene is None or player.settled

        self.wait_until(caught_up)
        QApplication.processEvents()

    def click(self, widget: QWidget, at: QPointF | None = None) -> None:
        assert widget.isVisible(), f"{widget} is not on screen"
        QTest.mouseClick(widget, LEFT, pos=widget.rect().center() if at is None else at.toPoint())
        self.settle()

    def drag(self, widget: QWidget, start: QPointF, stop: QPointF) -> None:
        QTest.mousePress(widget, LEFT, pos=start.toPoint())
        for share in (0.5, 1):
            QTest.mouseMove(widget, (start + (stop - start) * share).toPoint())
        QTest.mouseRelease(widget, LEFT, pos=stop.toPoint())
        self.settle()

    def slide(self, slider: QSlider, share: float) -> None:
        """Drag a slider to a share of its length."""
        middle = QPointF(slider.rect().center())
        self.drag(slider, middle, QPointF(share * (slider.width() - 1), middle.y()))

    def press(self, keys: str) -> None:
        """As "Space" or "Shift+Right"."""
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def open(self, experiment: str, **settings: Any) -> None:
        """Open an experiment with these settings, paused at its start."""
        self.click(self.window.sidebar.tabs[experiment])
        self.seek(0)
        for name, value in settings.items():
            self.set(name, value)

    def control(self, name: str) -> Control:
        field = self.form.fields[name]
        if field.control.setting.control.advanced and not self.form.fold.isChecked():
            self.click(self.form.fold)
        assert field.isVisible(), f"{name} does not apply to the present settings"
        return field.control

    def choose(self, menu: QComboBox, text: str) -> None:
        index = menu.findText(text)
        assert index >= 0, f"the menu has no {text!r}"
        menu.setCurrentIndex(index)
        menu.activated.emit(index)
        menu.textActivated.emit(text)
        self.settle()

    def set(self, name: str, value: Any) -> None:
        control = self.control(name)
        if isinstance(control, ChoiceControl) and control.menu.findText(str(value)) >= 0:
            self.choose(control.menu, str(value))
        elif isinstance(control, SwitchControl):
            if control.box.isChecked() != value:
                self.click(control.box, QPointF(6, control.box.height() / 2))
        elif isinstance(control, TypedControl) and spell(value).isascii():
            control.box.selectAll()
            QTest.keyClicks(control.box, spell(value))
            QTest.keyClick(control.box, Qt.Key.Key_Return)
        else:  # a file, or a special editor
            control.changed.emit(value)
        self.settle()

    def preset(self, name: str) -> None:
        self.choose(self.form.presets, name)

    def seek(self, step: int) -> None:
        self.player.seek(step)
        self.settle()

    def play_to(self, step: int) -> None:
        """Press Play at high speed, and pause at `step`, or where the run ends or fails."""
        player = self.player
        speed, player.speed = player.speed, SPEEDS[-2]
        self.click(self.window.timeline.buttons["play"])
        self.wait_until(lambda: player.step >= step or not player.playing)
        player.speed = speed
        self.seek(step)

    def finish(self) -> None:
        """Wait for the panels that fill in slowly."""
        self.wait_until(lambda: self.player.settled and not self.player.frame.busy)  # type: ignore[union-attr]

    def ask(self, tool: str, entry: str | None = None) -> None:
        """Click "why", "fork", "compare" or "sweep", and then an entry of its menu."""
        self.click(self.window.tools.buttons[tool])
        if entry is not None:
            self.pick(self.window.tools.menu, entry)

    def pick(self, menu: QMenu, entry: str) -> None:
        """Click the entry of an open menu that starts with this text."""
        texts = [action.text() for action in menu.actions()]
        found = [action for action in menu.actions() if action.text().startswith(entry)]
        assert found, f"the menu has no {entry!r}, only {texts}"
        self.click(menu, QPointF(menu.actionGeometry(found[0]).center()))
        self.activate()

    def drop(self, path: Path) -> None:
        """Drop a file on the window."""
        files, middle = QMimeData(), QPointF(self.window.rect().center())
        files.setUrls([QUrl.fromLocalFile(path)])
        gesture = Qt.DropAction.CopyAction, files, LEFT, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(middle), *gesture))
        QApplication.sendEvent(self.window, QDropEvent(middle, *gesture))
        self.settle()

    def card(self, title: str) -> Card:
        """A panel's card, opened if need be."""
        if title in self.stage.board.closed:
            self.click(self.stage.board.closed[title])
            self.wait_until(lambda: title in self.stage.board.cards)
        return self.stage.board.cards[title]

    def view(self, title: str) -> Any:
        """What a panel shows, as the plugin described it."""
        widget = self.card(title).widget
        assert widget is not None
        return widget.view

    def canvas(self, title: str) -> Canvas[Any]:
        widget = self.card(title).widget
        assert isinstance(widget, Canvas), f"{title} shows {self.view(title)}"
        return widget

    def click_at(self, title: str, x: float, y: float) -> None:
        """Click a place in a panel's own units: in a grid, a column and a row."""
        canvas = self.canvas(title)
        self.click(canvas, canvas.pixel(x, y))

    def error(self, name: str) -> str:
        """The message beside a setting."""
        return self.form.fields[name].error.text()

    def screenshot(self, path: Path | str) -> None:
        if not self.window.grab().save(str(path)):
            raise OSError(f"could not write {path}")
