"""A scene as a still or as an animation."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PIL import Image

from jumpscope.api import InputError
from jumpscope.engine.export.darkroom import Darkroom, spread
from jumpscope.engine.export.order import FRAMES, Order
from jumpscope.engine.export.tasks import Task, in_background, part
from jumpscope.engine.frames import Frame
from jumpscope.engine.scene import Scene
from jumpscope.gui.export import rasters, vectors
from jumpscope.gui.export.figure import Figure, new_figure

T = TypeVar("T")

SHORTEST_FRAME, LONGEST_FRAME, LAST_FRAME, LONGEST_ANIMATION = 0.08, 0.8, 2.5, 10
"""In seconds."""


def still(darkroom: Darkroom, scene: Scene, order: Order) -> Task[bytes]:
    frame = yield from part(darkroom.frame(scene, order.panel), 0, 0.7)
    with new_figure(darkroom.catalog, order) as figure:
        figure.draw(frame)
        yield 0.75
        if order.kind == "pdf":
            return vectors.pdf(figure)
        if order.kind == "svg":
            return (yield from vectors.svg(figure))
        picture = yield from part(rasters.render(figure), 0.75, 0.9)
    return (yield from rasters.encoded(picture, "png"))


def gif(darkroom: Darkroom, scene: Scene, order: Order) -> Task[bytes]:
    """From step 0 to the scene's, at the pace of Play unless that would take long."""
    if scene.step == 0:
        raise InputError("an animation needs at least one step")
    steps = spread(scene.step, order.frames or FRAMES)
    frames = yield from part(darkroom.frames(scene, steps, order.panel), 0, 0.35)
    with new_figure(darkroom.catalog, order) as figure:
        yield from part(fit_axes(figure, frames), 0.35, 0.4)
        some = [frames[place] for place in spread(len(frames) - 1, 3)]
        swatches = yield from part(render_frames(figure, some, _unchanged), 0.4, 0.43)
        palette = yield from in_background(partial(rasters.Palette, swatches, figure.theme))

        def indexed(picture: Image.Image) -> Task[Image.Image]:
            return in_background(partial(palette.apply, picture))

        first, *rest = yield from part(render_frames(figure, frames, indexed), 0.43, 0.9)
    durations = [round(1000 * frame_seconds(frames))] * len(rest) + [round(1000 * LAST_FRAME)]
    options = {"save_all": True, "append_images": rest, "duration": durations, "loop": 0}
    return (yield from rasters.encoded(first, "gif", **options))


def frame_seconds(frames: Sequence[Frame]) -> float:
    played = min(frames[-1].scene.step / frames[-1].shots[0].pace, LONGEST_ANIMATION)
    return min(max(played / max(len(frames) - 1, 1), SHORTEST_FRAME), LONGEST_FRAME)


def fit_axes(figure: Figure, frames: Sequence[Frame]) -> Task[None]:
    """Widen every axis to hold all the frames. The last comes first, as it needs the most room."""
    for done, frame in enumerate(reversed(frames), 1):
        figure.draw(frame)
        yield done / len(frames)


def render_frames(
    figure: Figure, frames: Sequence[Frame], convert: Callable[[Image.Image], Task[T]]
) -> Task[list[T]]:
    converted: list[T] = []
    for done, frame in enumerate(frames):
        figure.draw(frame)
        shares = done / len(frames), (done + 1) / len(frames)
        picture = yield from part(rasters.render(figure), *shares)
        converted.append((yield from convert(picture)))
    return converted


def _unchanged(picture: Image.Image) -> Task[Image.Image]:
    return in_background(lambda: picture)
