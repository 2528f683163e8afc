"""The Export menu, and the one that a right click on a panel opens."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QContextMenuEvent
from PySide6.QtWidgets import QMenu

from jumpscope.api import InputError
from jumpscope.gui.export.exporter import Exporter
from jumpscope.gui.widgets import add_action

if TYPE_CHECKING:
    from jumpscope.gui.window import Window


class ExportMenu(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self.exporter = exporter = Exporter(window)
        self.menu, self.popup = window.menuBar().addMenu("E&xport"), QMenu(window)
        add = partial(self._add, self.menu)
        add("Picture…", partial(exporter.choose_picture, "png"), "Ctrl+E")
        add("Animation…", partial(exporter.choose_picture, "gif"), "Ctrl+Shift+E")
        self.menu.addSeparator()
        add("Copy picture", exporter.copy_picture, "Ctrl+Shift+C")
        add("Copy as Python", exporter.copy_python, "Ctrl+Shift+Y")
        self.menu.addSeparator()
        add("Samples as FASTA…", partial(exporter.save_data, "fasta"))
        add("Samples as text…", partial(exporter.save_data, "txt"))
        self.numbers = self.menu.addMenu("Numbers as CSV")
        self.menu.addSeparator()
        add("Lesson as a PDF handout…", partial(self._save_lesson, "pdf"))
        add("Lesson as a web page…", partial(self._save_lesson, "html"))
        self.numbers.aboutToShow.connect(self._list_panels)
        self.menu.aboutToShow.connect(lambda: self._enable(not exporter.runner.busy))
        self.menu.aboutToHide.connect(lambda: self._enable(True))
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.exporter.runner.cancel()
        return isinstance(event, QContextMenuEvent) and self._pop_up(event)

    def _add(self, menu: QMenu, text: str, act: Callable[[], None], *keys: str) -> QAction:
        return add_action(menu, text, partial(self._attempt, act), *keys)

    def _attempt(self, act: Callable[[], None]) -> None:
        if not self.exporter.runner.busy:
            try:
                act()
            except InputError as error:
                self.exporter.banner.show_failure(str(error))

    def _enable(self, idle: bool) -> None:
        for action in self.menu.actions():
            action.setEnabled(idle)

    def _list_panels(self) -> None:
        self.numbers.clear()
        stage, save = self._window.stage, partial(self.exporter.save_data, "csv")
        for title in stage.board.cards if stage else ():
            self._add(self.numbers, f"{title}…", partial(save, title))
        self.numbers.addSeparator()
        self._add(self.numbers, "The run's figures…", save)

    def _pop_up(self, event: QContextMenuEvent) -> bool:
        stage, exporter = self._window.stage, self.exporter
        for title, card in stage.board.cards.items() if stage else ():
            if card.isVisible() and card.rect().contains(card.mapFromGlobal(event.globalPos())):
                self.popup.clear()
                for text, act in (
                    ("Copy picture", exporter.copy_picture),
                    ("Copy numbers", exporter.copy_numbers),
                    ("Export picture…", partial(exporter.choose_picture, "png")),
                    ("Export animation…", partial(exporter.choose_picture, "gif")),
                    ("Export numbers…", partial(exporter.save_data, "csv")),
                ):
                    action = self._add(self.popup, text, partial(act, title))
                    action.setDisabled(exporter.runner.busy)
                self.popup.popup(event.globalPos())
                return True
        return False

    def _save_lesson(self, kind: str) -> None:
        if (lesson := self._window.lessons.course.lesson) is None:
            raise InputError("no lesson is open; open or make one in the Lesson menu")
        self.exporter.save_lesson(lesson, kind)
