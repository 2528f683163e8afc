"""Replays every scene of a lesson, to find what would go wrong in class."""

from collections.abc import Iterator
from pathlib import Path

from jumpscope.api import InputError
from jumpscope.engine.captions import broken_formulas
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.frames import Failed, Frame
from jumpscope.engine.lessons.model import Slide
from jumpscope.engine.lessons.own_models import left_behind
from jumpscope.engine.lessons.reading import read_lesson
from jumpscope.engine.settings import settings_of


def check_lesson(path: str | Path, catalog: Catalog) -> list[str]:
    """A line for each fault, so none if all is well. An `InputError` if it cannot be read."""
    from jumpscope.engine.studio import Studio

    found: list[str] = []
    for number, slide in enumerate(read_lesson(path).slides, 1):
        try:
            faults = list(faults_of(slide, Studio(catalog).finish(slide.scene(catalog)), catalog))
        except InputError as error:
            faults = [str(error)]
        faults += left_behind(slide, catalog)
        name = f"scene {number}" + (f" ({slide.title})" if slide.title else "")
        found += [f"{name}: {fault}" for fault in faults]
    return found


def faults_of(slide: Slide, frame: Frame, catalog: Catalog) -> Iterator[str]:
    """What is wrong with a slide, given its finished frame."""
    yield from dict.fromkeys(shot.failure.summary for shot in frame.shots if shot.failure)
    if (inspection := frame.sheet.inspection) and inspection.failure:
        yield inspection.reason
    if panels := {panel.title: panel.view for panel in frame.sheet.panels}:
        for title in (*(slide.panels or ()), *filter(None, [slide.maximised])):
            if title not in panels:
                yield f"there is no panel {title!r}; there are {', '.join(panels)}"
    for title, view in panels.items():
        if isinstance(view, Failed):
            yield f"{title}: {view.text}"
    settings = settings_of(catalog.experiment(slide.experiment), catalog)
    for name in slide.controls:
        if name not in settings:
            yield f"the control {name!r} is not a setting of {slide.experiment}"
    for words in (slide.caption, slide.question, slide.answer, slide.notes):
        for tex in broken_formulas(words):
            yield f"the formula {tex!r:.80} cannot be typeset"
