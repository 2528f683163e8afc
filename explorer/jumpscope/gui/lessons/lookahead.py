"""Has the worker prepare the slides on either side whenever it has caught up with this one."""

from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from jumpscope.api import InputError
from jumpscope.engine.captions import caption_html
from jumpscope.engine.lessons import Slide
from jumpscope.gui.editor import Editor
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.lessons.staging import scene_of

if TYPE_CHECKING:
    from jumpscope.engine.studio import Studio

RESTING_SECONDS, PLAYING_SECONDS = 0.04, 0.004
"""How long the worker may stay away from the scene on screen."""


class Lookahead(QObject):
    def __init__(self, course: Course, editor: Editor) -> None:
        super().__init__(course)
        self._course, self._editor, self._player = course, editor, editor.player
        self._slides: list[Slide] = []
        self._job: Future[bool] | None = None
        self._due = False
        course.changed.connect(self._plan)
        self._player.ticked.connect(self._tick)

    @property
    def ready(self) -> bool:
        return not self._due and self._job is None

    def _plan(self) -> None:
        slides, here = self._course.slides, self._course.index
        places = (0,) if here is None else (here + 1, here - 1)
        if (wanted := [slides[n] for n in places if 0 <= n < len(slides)]) != self._slides:
            self._slides, self._due = wanted, True

    def _tick(self) -> None:
        player, job = self._player, self._job
        if job is not None and job.done():
            self._due |= job.exception() is None and not job.result()
            self._job = None
        caught_up = player.settled and player.frame and not player.frame.busy
        if self._due and self._job is None and (caught_up or player.scene is None):
            self._submit(PLAYING_SECONDS if player.playing else RESTING_SECONDS)

    def _submit(self, seconds: float) -> None:
        slides, scenes = self._slides, []
        for slide in slides:
            with suppress(InputError):  # It will say so when its turn comes.
                scene = scene_of(slide, self._editor)
                # Training loads in one piece, which would freeze a moving picture.
                trains = self._player.catalog.experiment(scene.experiment).kind == "training"
                if not (trains and self._player.playing):
                    scenes.append(scene)

        def work(studio: "Studio") -> bool:
            if ready := studio.ahead.work(scenes, seconds):
                for slide in slides:  # Formulas are slow to typeset only the first time.
                    caption_html("\n\n".join((slide.caption, slide.question, slide.answer)))
            return ready

        self._job, self._due = self._player.worker.submit(work), False
