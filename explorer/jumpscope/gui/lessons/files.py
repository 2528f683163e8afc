"""Opening, saving and closing lessons, with a question wherever something could be lost."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from jumpscope.api import InputError
from jumpscope.engine.lessons import SUFFIX, Lesson, read_lesson, save_lesson, shipped_lessons
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.player import Player

FILTER = f"Lessons (*{SUFFIX})"
Button = QMessageBox.StandardButton


class Files:
    """Its methods raise `InputError` for a file that cannot be read or written."""

    def __init__(self, course: Course, player: Player, window: QWidget) -> None:
        self._course, self._player, self._window = course, player, window

    def choose(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open a lesson", "", FILTER)[0]:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        read_lesson(path)  # A bad file is refused before the open one is given up.
        if self.may_close():
            lesson = read_lesson(path)
            self._course.begin(lesson, path.absolute(), lesson)
            self._course.go(0)

    def replace_with(self, lesson: Lesson | None) -> None:
        if self.may_close():
            self._course.begin(lesson, None, None)

    def may_close(self) -> bool:
        lesson = self._course.lesson
        if lesson is None or not self._course.unsaved:
            return True
        answer = self._ask(f"Save the changes to “{lesson.title}”?", Button.Save, Button.Discard)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def save(self) -> bool:
        path = self._own_path()
        if path is None:
            return self.save_as()
        if self._was_changed(path):
            question = f"{path.name} was changed after it was opened here. Replace it?"
            if self._ask(question, Button.No, Button.Yes) != Button.Yes:
                return False
        return self._save_to(path)

    def save_as(self) -> bool:
        path = self._destination("Save the lesson", "")
        return path is not None and self._save_to(path)

    def hand_out(self) -> None:
        """Save a copy that lacks the lecturer's notes and comments."""
        assert self._course.lesson is not None
        if path := self._destination("Save a copy without notes", " for students"):
            if path.resolve() == (self._course.path or Path()).resolve():
                raise InputError("that is the lesson itself, whose notes would be lost")
            copy = self._course.lesson.without_notes()
            self._course.told.emit(save_lesson(copy, path, self._player.catalog))

    def _own_path(self) -> Path | None:
        return None if self._course.path in shipped_lessons().values() else self._course.path

    def _was_changed(self, path: Path) -> bool:
        with suppress(InputError):
            return read_lesson(path) != self._course.stored
        return path.exists()

    def _save_to(self, path: Path) -> bool:
        assert self._course.lesson is not None
        news = save_lesson(self._course.lesson, path, self._player.catalog, self._course.path)
        self._course.mark_saved(path, read_lesson(path))
        self._course.told.emit(news)
        return True

    def _destination(self, title: str, ending: str) -> Path | None:
        assert self._course.lesson is not None
        stem = (
            "".join(c for c in self._course.lesson.title if c.isalnum() or c in " -_") or "lesson"
        )
        usual = self._own_path() or Path.home() / f"{stem}{SUFFIX}"
        offered = str(usual.with_stem(usual.stem + ending))
        if not (name := QFileDialog.getSaveFileName(self._window, title, offered, FILTER)[0]):
            return None
        if name.lower().endswith(SUFFIX):
            return Path(name)
        path = Path(name + SUFFIX)  # The dialog has not asked about this name.
        question = f"{path.name} exists. Replace it?"
        agreed = not path.exists() or self._ask(question, Button.No, Button.Yes) == Button.Yes
        return path if agreed else None

    def _ask(self, question: str, safe: Button, other: Button) -> int:
        buttons = safe | other | Button.Cancel
        box = QMessageBox(QMessageBox.Icon.Question, "Lesson", question, buttons, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(safe)
        answer = box.exec()
        box.deleteLater()
        return answer
