"""A lesson as students get it. There is no field for the private notes, so none can leak."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from jumpscope.api import InputError
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.export.darkroom import Darkroom, spread
from jumpscope.engine.export.tasks import Task
from jumpscope.engine.frames import Frame
from jumpscope.engine.lessons import Lesson, Slide
from jumpscope.engine.scene import END, Scene
from jumpscope.engine.settings import settings_of

NO_PICTURE = "This scene could not be drawn."
"""All that students are told, since the reason may name the lecturer's own files."""


@dataclass(frozen=True)
class Chapter:
    """With no `scene`, `fault` says why. One that `plays` is pictured where it gets to."""

    title: str
    scene: Scene | None
    fault: str = ""
    caption: str = ""
    question: str = ""
    answer: str = ""
    equation: bool = True
    plays: bool = False

    def frames(
        self, catalog: Catalog, most: int, panel: str | None = None
    ) -> Task[tuple[list[Frame], int]]:
        """About `most` frames to scrub through, and the place of the scene's own among them."""
        if self.scene is None:
            raise InputError(self.fault)
        darkroom = Darkroom(catalog)
        trains = self.plays and catalog.experiment(self.scene.experiment).kind == "training"
        scene = yield from darkroom.ends(replace(self.scene, step=END) if trains else self.scene)
        last = yield from darkroom.span(scene)
        own = last if self.plays else scene.step
        steps = sorted({own, *(spread(last, most) if most > 1 else ())})
        frames = yield from darkroom.frames(scene, steps, panel)
        if not self.equation:
            frames = [replace(each, sheet=replace(each.sheet, formula=None)) for each in frames]
        return frames, steps.index(own)


@dataclass(frozen=True)
class Booklet:
    title: str
    summary: str
    chapters: tuple[Chapter, ...]


Warn = Callable[[str], object]


def booklet_of(lesson: Lesson, catalog: Catalog) -> Booklet:
    if not lesson.slides:
        raise InputError("the lesson has no scenes")
    chapters = []
    for slide in lesson.slides:
        try:
            scene, fault = slide.scene(catalog), ""
        except InputError as error:
            scene, fault = None, str(error)
        known = catalog.experiments.get(slide.experiment)
        title = slide.title or (known.title if known else slide.experiment)
        words = slide.caption, slide.question, slide.answer
        chapters.append(Chapter(title, scene, fault, *words, slide.equation, slide.play))
    return Booklet(lesson.title, lesson.summary, tuple(chapters))


def with_settings(lesson: Lesson, given: Mapping[str, str], catalog: Catalog) -> Lesson:
    """Each of `given` in every scene that has such a setting."""
    unused = set(given)

    def changed(slide: Slide) -> Slide:
        known = catalog.experiments.get(slide.experiment)
        settings = settings_of(known, catalog) if known else {}
        own: dict[str, str | Path] = {n: value for n, value in given.items() if n in settings}
        unused.difference_update(own)
        for name, value in own.items():  # A lesson would look for it in its own folder.
            if settings[name].control.file and Path(value).is_file():
                own[name] = Path(value).absolute()
        slide = slide.model_copy(update={"settings": slide.settings | own})
        if own:
            slide.scene(catalog)  # A refused value stops the export.
        return slide

    slides = [changed(slide) for slide in lesson.slides]
    if unused:
        raise InputError(f"no scene of the lesson has a setting {min(unused)!r}")
    return lesson.with_slides(slides)
