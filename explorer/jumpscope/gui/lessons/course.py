"""The open lesson, the place in it, and every change that can be made to it."""

from collections import deque
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from jumpscope.api import InputError
from jumpscope.engine.lessons import Lesson, Slide
from jumpscope.engine.lessons.capture import WORDS
from jumpscope.engine.scene import Scene
from jumpscope.gui.editor import Editor
from jumpscope.gui.lessons.staging import scene_of, show_scene, snapshot

UNDO_DEPTH = 200


class Course(QObject):
    changed = Signal()
    told = Signal(str)
    """Something that the user should know."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._player = editor, editor.player
        self.lesson: Lesson | None = None
        self.stored: Lesson | None = None
        """The lesson as the file at `path` had it."""
        self.path: Path | None = None
        self.index: int | None = None
        self.uncovered = False
        self.problem = ""
        """Why the present slide cannot be shown."""
        self.staged: Scene | None = None
        """The present slide's scene, before the user has touched it."""
        self.past: deque[tuple[Lesson, int | None]] = deque(maxlen=UNDO_DEPTH)
        self._gesture: Hashable = None

    @property
    def slides(self) -> tuple[Slide, ...]:
        return self.lesson.slides if self.lesson else ()

    @property
    def slide(self) -> Slide | None:
        """The present slide, unless the user has wandered off to another experiment."""
        if self.index is None:
            return None
        slide, scene = self.slides[self.index], self._player.scene
        showing = scene.experiment == slide.experiment if scene else self.problem
        return slide if showing else None

    @property
    def unsaved(self) -> bool:
        return self.lesson is not None and self.lesson != (self.stored or Lesson())

    def begin(self, lesson: Lesson | None, path: Path | None, stored: Lesson | None) -> None:
        """Take up a lesson, or none, leaving the screen as it is."""
        if self.lesson is None:
            self._editor.displaced.clear()
        self.lesson, self.path, self.stored = lesson, path, stored
        self.index, self.problem = None, ""
        self.past.clear()
        self.changed.emit()

    def mark_saved(self, path: Path, stored: Lesson) -> None:
        self.path, self.lesson, self.stored = path, stored, stored
        self.changed.emit()

    def go(self, index: int) -> None:
        if not 0 <= index < len(self.slides):
            return
        slide = self.slides[index]
        self.index, self.uncovered, self.problem, self._gesture = index, False, "", None
        try:
            scene = scene_of(slide, self._editor)
        except InputError as error:
            self.problem = f"This scene cannot be shown: {error}"
            self._editor.open(None)
        else:
            if not show_scene(replace(scene, from_lesson=True), self._editor, slide.play):
                self.told.emit("This is your own training, which was kept, and not the scene's.")
        self.staged = self._player.scene
        self.changed.emit()

    def forward(self) -> None:
        if self.slide and self.slide.answer and not self.uncovered:
            self.uncover()
        else:
            self.go(0 if self.index is None else self.index + 1)

    def back(self) -> None:
        if self.slide and self.uncovered:
            self.uncover(False)
        elif self.index is not None:
            self.go(max(self.index - 1, 0))

    def uncover(self, uncovered: bool = True) -> None:
        self.uncovered = uncovered
        self.changed.emit()

    def add(self) -> None:
        """Put what is on screen after the present slide, beginning a lesson if need be."""
        place = len(self.slides) if self.index is None else self.index + 1
        slide = snapshot(self._player, title=self._player.experiment.title)
        self._player.pause()
        self._arrange([*self.slides[:place], slide, *self.slides[place:]], place)

    def recapture(self) -> None:
        """Give the present slide what is on screen, and keep its words."""
        assert self.index is not None
        words = {name: getattr(self.slides[self.index], name) for name in WORDS}
        words["controls"] = tuple(n for n in words["controls"] if n in self._editor.settings)
        self.problem = ""
        self._replace(snapshot(self._player, **words))

    def reword(self, **words: Any) -> None:
        assert self.index is not None
        self._replace(self.slides[self.index].worded(**words), (self.index, *words))

    def retitle(self, title: str) -> None:
        assert self.lesson is not None
        self._commit(self.lesson.model_copy(update={"title": title}), self.index, "title")

    def move(self, start: int, stop: int) -> None:
        order = list(range(len(self.slides)))
        if stop in order:
            order.insert(stop, order.pop(start))
            index = None if self.index is None else order.index(self.index)
            self._arrange([self.slides[n] for n in order], index)

    def delete(self) -> None:
        assert self.index is not None
        place = self.index
        self._arrange([*self.slides[:place], *self.slides[place + 1 :]], None)
        self.go(min(place, len(self.slides) - 1))

    def undo(self) -> None:
        self.lesson, index = self.past.pop()
        self.index = self._gesture = None
        if index is None:
            self.changed.emit()
        else:
            self.go(index)

    def _replace(self, slide: Slide, gesture: Hashable = None) -> None:
        slides = [slide if n == self.index else old for n, old in enumerate(self.slides)]
        self._arrange(slides, self.index, gesture)

    def _arrange(self, slides: list[Slide], index: int | None, gesture: Hashable = None) -> None:
        self._commit((self.lesson or Lesson()).with_slides(slides), index, gesture)

    def _commit(self, lesson: Lesson, index: int | None, gesture: Hashable) -> None:
        """Changes of one `gesture`, such as typing a caption, are undone together."""
        if lesson != self.lesson and (gesture is None or gesture != self._gesture):
            self.past.append((self.lesson or Lesson(), self.index))
            self._gesture = gesture
        self.lesson, self.index = lesson, index
        self.changed.emit()
