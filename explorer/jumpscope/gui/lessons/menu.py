"""The Lesson menu, and when each of its entries applies."""

import tomllib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from jumpscope.engine.lessons import Lesson, shipped_lessons
from jumpscope.gui.menus import Entry
from jumpscope.gui.widgets import add_action

if TYPE_CHECKING:
    from jumpscope.gui.lessons.controller import LessonController

SAVE_KEYS = "Ctrl+S", "Ctrl+Shift+S"


def _sections(lessons: "LessonController") -> list[list[Entry]]:
    course, files, presenter = lessons.course, lessons.files, lessons.presenter

    def shift(by: int) -> None:
        assert course.index is not None
        course.move(course.index, course.index + by)

    return [
        [
            ("new", "New lesson", (), lambda: files.replace_with(Lesson())),
            ("open", "Open a lesson…", ("Ctrl+L",), files.choose),
            ("save", "Save the lesson", SAVE_KEYS, files.save),
            ("save as", "Save as…", (), files.save_as),
            ("hand out", "Save a copy without notes…", (), files.hand_out),
            ("close", "Close the lesson", (), lessons.close_lesson),
        ],
        [
            ("add", "Add scene", ("A",), lessons.add_scene),
            ("edit", "Edit the scene's words", ("F2",), lessons.toggle_editing),
            ("update", "Update the scene from the screen", ("U",), course.recapture),
            ("earlier", "Move the scene earlier", ("Ctrl+PgUp",), partial(shift, -1)),
            ("later", "Move the scene later", ("Ctrl+PgDown",), partial(shift, 1)),
            ("delete", "Delete the scene", ("Ctrl+Del",), course.delete),
            ("undo", "Undo a change to the lesson", ("Ctrl+Alt+Z",), course.undo),
        ],
        [
            ("present", "Present", ("F5", "Shift+F5"), lessons.present),
            ("forward", "Answer, or next scene", ("PgDown",), course.forward),
            ("back", "Previous scene", ("PgUp",), course.back),
            ("again", "This scene afresh", ("Backspace",), lambda: course.go(course.index or 0)),
            ("curtain", "Black screen", ("B", "."), presenter.toggle_curtain),
            ("swap", "Swap the screens", ("W",), presenter.swap_screens),
        ],
        [("keys", "List the keys", ("?", "F1"), lessons.list_keys)],
    ]


class LessonMenu(QMenu):
    def __init__(self, lessons: "LessonController") -> None:
        super().__init__("&Lesson", lessons.window.menuBar())
        self._lessons = lessons
        self.shipped: dict[str, QAction] = {}
        self.entries: dict[str, QAction] = {}
        for name, path in shipped_lessons().items():
            cover = tomllib.loads(path.read_text("utf-8"))  # Checking it would delay the window.
            self.shipped[name] = self._add(cover["title"], partial(lessons.files.open, path))
            self.shipped[name].setToolTip(cover["summary"])
        for section in _sections(lessons):
            self.addSeparator()
            for name, text, keys, act in section:
                self.entries[name] = self._add(text, act, *keys)

    def _add(self, text: str, act: Callable[[], object], *keys: str) -> QAction:
        return add_action(self, text, partial(self._lessons.attempt, act), *keys)

    def refresh(self) -> None:
        lessons, course, player = self._lessons, self._lessons.course, self._lessons.window.player
        presenting, placed = lessons.presenter.active, course.index is not None
        # A stray key in front of the room must not change the lesson.
        authoring, showing = lessons.loaded and not presenting, player.scene is not None
        allowed = {
            ("new", "open"): authoring,
            ("save", "save as", "hand out"): course.lesson is not None,
            ("close",): authoring and (course.lesson is not None or lessons.offering),
            ("add",): authoring and showing,
            ("update",): authoring and showing and placed,
            ("edit", "earlier", "later", "delete"): authoring and placed,
            ("undo",): authoring and bool(course.past),
            ("present",): lessons.loaded,
            ("forward", "back", "again"): bool(course.slides),
            ("curtain", "swap"): presenting,
        }
        for names, enabled in allowed.items():
            for name in names:
                self.entries[name].setEnabled(enabled)
        for action in self.shipped.values():
            action.setEnabled(lessons.loaded)
        # In training, the first of these keys saves the model.
        keys = SAVE_KEYS[1:] if player.training else SAVE_KEYS
        self.entries["save"].setShortcuts([QKeySequence(key) for key in keys])
