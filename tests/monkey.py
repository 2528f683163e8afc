"""A seeded user who clicks, drags, types and presses keys at random in the real window."""

import dataclasses
import random

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QWidget,
)

from jumpscope.engine.composer import LANES
from jumpscope.engine.studio import Studio
from jumpscope.gui.views.base import ViewWidget
from jumpscope.gui.views.roulette import Roulette

LEFT = Qt.MouseButton.LeftButton
KEYS = "Space Space Right Left Shift+Right Shift+Left Home End ] [ R N I F F C S L T Esc"
KEYS = [*KEYS.split(), "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+W", "Ctrl+Down", "Ctrl+=", "Ctrl+-"]
TYPED = ["", "0", "1", "2", "7", "0.5", "-1", "1e99", "nan", "a~~b", "<b>~</b>", "1,0,0,1", "~"]
REPLAYED_STEPS = 3000


def answer_dialogs(monkeypatch):
    """Nobody is there to choose or edit a file, and unsaved work may always go."""
    monkeypatch.setattr("jumpscope.gui.plugins.menu.open_to_edit", lambda _: None)
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_, **__: ("", ""))
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)


def alike(one, other):
    if dataclasses.is_dataclass(one):
        names = [field.name for field in dataclasses.fields(one)]
        same_kind = type(one) is type(other)
        return same_kind and all(alike(getattr(one, n), getattr(other, n)) for n in names)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(alike, one, other))
    if isinstance(one, float) or (isinstance(one, np.ndarray) and one.dtype.kind == "f"):
        same_shape = np.shape(one) == np.shape(other)
        return same_shape and np.allclose(one, other, rtol=1e-4, atol=1e-6, equal_nan=True)
    return np.array_equal(one, other)


class Monkey:
    def __init__(self, driver, seed, reload=None):
        """`reload`, if given, touches a plugin file that the window has loaded."""
        self.driver, self.window, self.player = driver, driver.window, driver.player
        self.random, self.log, self._reload = random.Random(seed), [], reload
        self.compared = 0

    def act(self):
        actions = {self.press: 8, self.click: 5, self.point: 6, self.slide: 4, self.choose: 3}
        actions |= {self.type: 2, self.resize: 0.3, self.reload: 0.2, self.tidy: 1}
        (action,) = self.random.choices(list(actions), list(actions.values()))
        self.log.append((action.__name__, action()))
        QApplication.processEvents()
        self._finish_popups()
        self.check_health()

    def check_health(self):
        """Bad input is refused with a message; nothing ever raises."""
        frame = self.player.frame
        failures = [shot.failure for shot in frame.shots] if frame else []
        for failure in [*failures, self.window.editor.refusal]:
            assert not (failure and failure.details), (failure.details, self.player.scene)
        for title, card in self.driver.stage.board.cards.items():
            text = getattr(getattr(card.widget, "view", None), "text", "")
            assert not str(text).startswith("This panel"), (title, text, self.player.scene)
        inspection = frame.sheet.inspection if frame else None
        assert not (inspection and inspection.failure), inspection

    def check_picture(self):
        """What is on screen is what a fresh start on the same scene would show."""
        player = self.player
        if player.scene is None or player.training:
            return
        player.seek(min(player.step, REPLAYED_STEPS))
        self.driver.settle()
        shown = player.frame
        scene = shown.scene

        def afresh(_):
            studio = Studio(player.catalog)
            while not studio.approach(scene):
                pass
            return studio.shoot(scene)

        job = player.worker.submit(afresh)
        self.driver.wait_until(job.done)
        fresh = {panel.title: panel for panel in job.result().sheet.panels}
        for panel in shown.sheet.panels:
            if panel.view and panel.title != LANES and fresh[panel.title].progress is None:
                assert fresh[panel.title].view is None or alike(
                    panel.view, fresh[panel.title].view
                ), (panel.title, scene)
                self.compared += 1

    def _any(self, *kinds):
        centre = self.window.centralWidget()
        found = [w for w in centre.findChildren(QWidget) if isinstance(w, kinds)]
        usable = [w for w in found if w.isVisible() and w.isEnabled()]
        return self.random.choice(usable) if usable else None

    def _inside(self, widget):
        width, height = max(widget.width(), 1), max(widget.height(), 1)
        return QPoint(self.random.randrange(width), self.random.randrange(height))

    def press(self):
        keys = self.random.choice(KEYS)
        QTest.keySequence(self.window, QKeySequence(keys))
        return keys

    def click(self):
        if (button := self._any(QAbstractButton)) is None:
            return None
        name = button.text() or button.accessibleName()
        if menu := getattr(button, "menu", lambda: None)():  # A click would wait for the menu.
            menu.popup(button.mapToGlobal(QPoint()))
        else:
            QTest.mouseClick(button, LEFT)
        return name

    def _drag(self, widget):
        if widget is not None:
            QTest.mouseMove(widget, self._inside(widget))
            QTest.mousePress(widget, LEFT, pos=self._inside(widget))
            QTest.mouseMove(widget, end := self._inside(widget))
            QTest.mouseRelease(widget, LEFT, pos=end)
        return widget and (widget.accessibleName() or type(widget).__name__)

    def point(self):
        return self._drag(self._any(ViewWidget, Roulette))

    def slide(self):
        return self._drag(self._any(QSlider))

    def choose(self):
        menu = self._any(QComboBox)
        if menu is None or not menu.count():
            return None
        index = self.random.randrange(menu.count())
        text = menu.itemText(index)
        menu.setCurrentIndex(index)
        menu.activated.emit(index)
        menu.textActivated.emit(text)
        return text

    def type(self):
        box, text = self._any(QLineEdit), self.random.choice(TYPED)
        if box is None or box.accessibleName() == "Out":  # It must not write outside the tests.
            return None
        name = box.accessibleName()
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        return name, text

    def resize(self):
        self.window.resize(*self.random.choice([(960, 600), (1280, 720), (1920, 1080)]))

    def tidy(self):
        """Random clicks close more panels than they open, and leave settings that are refused."""
        if self.player.scene is not None:
            self.player.amend(opened={}, maximised=None)
            if not self.player.shots:
                self.window.editor.load_preset({})

    def reload(self):
        if self._reload:
            self._reload()

    def _finish_popups(self):
        popup = QApplication.activePopupWidget()
        if isinstance(popup, QMenu) and popup.actions():
            action = self.random.choice(popup.actions())
            self.log.append(("menu", action.text()))
            popup.close()
            action.trigger()
        elif popup is not None:
            popup.close()
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                QTest.keyClick(dialog, Qt.Key.Key_Return)
                dialog.reject()
        self.window.activateWindow()
