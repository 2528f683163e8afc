"""Joins lessons to the window: their menu, their widgets and presenter mode."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QBoxLayout

from jumpscope.api import InputError
from jumpscope.engine.lessons.bookmark import Bookmark
from jumpscope.gui.lessons import resuming
from jumpscope.gui.lessons.bookmarks import Bookmarks
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.lessons.files import Files
from jumpscope.gui.lessons.keys import KeyList
from jumpscope.gui.lessons.lookahead import Lookahead
from jumpscope.gui.lessons.menu import LessonMenu
from jumpscope.gui.lessons.pane import Pane
from jumpscope.gui.lessons.presenter import Presenter
from jumpscope.gui.lessons.slide_controls import SlideControls
from jumpscope.gui.lessons.strip import Offer, Strip
from jumpscope.gui.lessons.words import Words
from jumpscope.gui.widgets import discard, label

if TYPE_CHECKING:
    from jumpscope.gui.window import Window


class LessonController(QObject):
    def __init__(self, window: "Window", lesson: Path | None, remembers: bool) -> None:
        super().__init__(window)
        self.window, self._editor = window, window.editor
        self.loaded = self.editing = False
        self.offering = self._remembers = remembers
        self.course = Course(window.editor)
        self.files = Files(self.course, window.player, window)
        self.presenter = Presenter(self.course, window)
        self.lookahead = Lookahead(self.course, window.editor)
        self.bookmarks = Bookmarks(self._bookmark, self)
        self.menu = LessonMenu(self)
        self.slide_controls: SlideControls | None = None
        self._controls_shown: object = None
        self._asked_for = lesson.absolute() if lesson else None
        window.menuBar().addMenu(self.menu)
        self.course.changed.connect(self._refresh)
        self.course.told.connect(window.announce)
        self.presenter.switched.connect(self._switch)
        window.player.framed.connect(self._clear_if_failed)

    def begin(self, open_default: Callable[[], None]) -> None:
        """The plugins are in. Whatever happens, something is put on screen."""
        self.loaded, path, news = True, self._asked_for, ""
        mark = self.bookmarks.take_over(path) if self._remembers else None
        if mark or path:
            news = resuming.resume(mark or Bookmark(path=path), self.course, self._editor)
        if self.window.player.scene is None and not self.course.problem:
            open_default()
        if mark and mark.presenting and not mark.closed:
            self.presenter.start()
        if news:
            self.window.announce(news)

    def add_to_window(self, centre: QBoxLayout, middle: QBoxLayout) -> None:
        """Called whenever the window is rebuilt."""
        entries, theme = self.menu.entries, self.window.theme
        self.offer = Offer(self.menu.shipped, entries["close"], theme)
        self.strip = Strip(self.course, entries, theme)
        self.pane = Pane(self.course, self._editor, entries["edit"], theme)
        self.counter = label(role="muted")
        centre.insertWidget(0, self.offer)
        centre.insertWidget(0, self.strip)
        middle.insertWidget(0, self.pane)
        self.window.timeline.append(self.counter)
        self.slide_controls = self._controls_shown = None

    def add_to_stage(self) -> None:
        """Called whenever the window has a new stage."""
        assert self.window.stage is not None
        self.words = Words(self.course, self.window.stage, self.window.theme)
        self._refresh()

    def back_out(self) -> bool:
        """Says whether Esc was for the lesson. A panel that the user maximised comes first."""
        scene, slide = self.window.player.scene, self.course.slide
        if self.editing:
            self.toggle_editing()
            return True
        as_saved = slide.maximised if slide else None
        maximised = scene is not None and scene.maximised not in (None, as_saved)
        if maximised or not self.presenter.active:
            return False
        self.presenter.stop()
        return True

    def may_close(self) -> bool:
        return bool(self.attempt(self.files.may_close))

    def close(self) -> None:
        self.bookmarks.close()
        self.presenter.close_notes()

    def attempt(self, act: Callable[[], object]) -> object:
        try:
            return act()
        except InputError as error:
            self.window.announce(str(error), bad=True)
            return None

    def add_scene(self) -> None:
        self.course.add()
        self.editing = False
        self.toggle_editing()
        self.pane.title.selectAll()

    def toggle_editing(self) -> None:
        self.editing = not self.editing
        self._refresh()
        assert self.window.stage is not None
        (self.pane.title if self.editing else self.window.stage.board).setFocus()

    def close_lesson(self) -> None:
        self.offering = False
        self.files.replace_with(None)
        if self.course.lesson is None:
            self.window.editor.restore_displaced()

    def present(self) -> None:
        if self.course.slide is None:
            self.course.go(self.course.index or 0)
        self.presenter.start()

    def list_keys(self) -> None:
        dialog = KeyList(self.window, self.window.theme)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _bookmark(self) -> Bookmark:
        return resuming.bookmark(self.course, self.window.player, self.presenter.active)

    def _clear_if_failed(self) -> None:
        """The stage would keep the last slide's pictures up, under this one's words."""
        frame, stage = self.window.player.frame, self.window.stage
        if stage and frame and frame.scene is self.course.staged and not frame.sheet.panels:
            stage.board.draw(())

    def _switch(self) -> None:
        self.window.fit_zoom()
        self._refresh()
        assert self.window.stage is not None
        self.window.stage.board.setFocus()

    def _refresh(self) -> None:
        window, course, presenting = self.window, self.course, self.presenter.active
        self.editing &= course.index is not None and not presenting
        self.menu.refresh()
        self.offer.setVisible(self.offering and course.lesson is None and not presenting)
        self.offer.setEnabled(self.loaded)
        self.strip.setVisible(course.lesson is not None and not presenting)
        self.strip.refresh()
        self.pane.setVisible(self.editing)
        if self.editing:
            self.pane.refresh()
        window.sidebar.setVisible(not (self.editing or presenting))
        self.words.refresh()
        self.counter.setVisible(presenting and course.index is not None)
        self.counter.setText(f"{(course.index or 0) + 1} / {len(course.slides)}")
        self._show_presenting(presenting)
        name = f"{course.lesson.title} – " if course.lesson else ""
        window.setWindowTitle(f"{name}Jumpscope")

    def _show_presenting(self, presenting: bool) -> None:
        """Presenting leaves the pictures, the transport, and the controls that the slide names."""
        window, slide, scene = self.window, self.course.slide, self.window.player.scene
        wanted = (slide.experiment, slide.controls) if presenting and slide and scene else None
        assert window.stage is not None
        if wanted != self._controls_shown:
            window.stage.board.setFocus()  # Or it falls to some button, which then takes Space.
            if self.slide_controls is not None:
                discard(self.slide_controls)
            self._controls_shown = wanted
            self.slide_controls = (
                SlideControls(wanted[1], self._editor, window.theme) if wanted else None
            )
            if self.slide_controls is not None:
                window.timeline.append(self.slide_controls, before=self.counter)
        window.timeline.hide_options(presenting)
        window.stage.board.chips.setVisible(not presenting)
        window.stage.training.setVisible(window.player.training and not presenting)
        if window.form is not None:
            named = self.slide_controls is None or self.slide_controls.needs_editors
            window.form.editors.setVisible(named and window.form.has_editors)
