"""What goes into a bookmark, and how a window is put back from one."""

from contextlib import suppress
from dataclasses import replace

from jumpscope.api import InputError
from jumpscope.engine.lessons import Slide, capture, read_lesson
from jumpscope.engine.lessons.bookmark import Bookmark
from jumpscope.engine.scene import END
from jumpscope.gui.editor import Editor
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.lessons.staging import as_seen, scene_of, show_scene
from jumpscope.gui.player import Player


def bookmark(course: Course, player: Player, presenting: bool) -> Bookmark:
    return Bookmark(
        view=_view(player),
        opened=dict(player.scene.opened) if player.scene else {},
        path=course.path,
        draft=course.lesson if course.unsaved else None,
        index=course.index,
        presenting=presenting,
    )


def _view(player: Player) -> Slide | None:
    """Only a scene that has been drawn, and one that is quick to get back to."""
    if not (player.scene and player.frame and player.frame.scene.recipes == player.scene.recipes):
        return None
    scene = as_seen(player)
    if player.training:
        scene = replace(scene, recipes=(scene.recipe.restarted(),), step=0)
    elif player.endless:
        latest = max((edit.step for recipe in scene.recipes for edit in recipe.edits), default=0)
        scene = replace(scene, step=min(scene.step, latest + player.steps))
    panels = [title for title, shown in scene.opened.items() if shown] if scene.curated else None
    try:
        return capture(scene, player.catalog, panels, play=player.playing and not player.training)
    except InputError:
        return None


def resume(mark: Bookmark, course: Course, editor: Editor) -> str:
    """Put back as much as can be, and say what the user should know of it."""
    stored, news = None, ""
    try:
        stored = read_lesson(mark.path) if mark.path else None
    except InputError as error:
        news = f"The lesson could not be opened: {error}"
    if lesson := mark.draft or stored:
        course.begin(lesson, mark.path, stored)
    if mark.draft:
        news = f"The unsaved changes to “{mark.draft.title}” were recovered."
    if mark.index is not None and mark.index < len(course.slides):
        course.index = mark.index
    if mark.view:
        with suppress(InputError):  # Its plugin or its model has gone since.
            scene = replace(scene_of(mark.view, editor), opened=mark.opened)
            # A run that was watched to its end plays again, so that the window opens in motion.
            again = scene.step == END and course.index is None
            show_scene(replace(scene, step=0) if again else scene, editor, again or mark.view.play)
    if editor.player.scene is None:
        course.go(course.index or 0)
    course.changed.emit()
    return news
